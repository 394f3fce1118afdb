package cases

// Canada is the canada document: the country's outline in GeoJSON.
type Canada struct {
	Type     string    `json:"type"`
	Features []Feature `json:"features"`
}

// Feature is a named shape.
type Feature struct {
	Type       string            `json:"type"`
	Properties FeatureProperties `json:"properties"`
	Geometry   Polygon           `json:"geometry"`
}

// FeatureProperties names a shape.
type FeatureProperties struct {
	Name string `json:"name"`
}

// Polygon is a list of rings of longitude and latitude.
type Polygon struct {
	Type        string         `json:"type"`
	Coordinates [][][2]float64 `json:"coordinates"`
}
