package report

import (
	"bytes"
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
)

//go:embed page.html
var pageText string

var page = template.Must(template.New("page").Funcs(template.FuncMap{"image": image}).Parse(pageText))

// HTML writes a page that needs no other file and no script.
func (d Document) HTML(w io.Writer) error { return page.Execute(w, d) }

// image returns the address that holds a chart. As an image, an SVG can do nothing to the page.
func image(c Chart) (template.URL, error) {
	var svg bytes.Buffer
	err := writeSVG(&svg, c)
	return template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg.Bytes())), err
}
