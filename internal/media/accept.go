package media

import (
	"cmp"
	"strconv"
	"strings"
)

// closeness is how exactly a range of an Accept header names a type.
type closeness int

const (
	unrelated  closeness = iota
	sameSyntax           // application/problem+json, for application/json
	anyType              // */*
	anySubtype           // application/*
	exact
)

// rating is what an Accept header says of one type.
type rating struct {
	closeness closeness
	quality   float64
}

// weight puts a type that only shares its syntax with a range below all that the
// header really allows, whose least quality is 0.001.
func (r rating) weight() float64 {
	if r.closeness == sameSyntax {
		return r.quality / 1e4
	}
	return r.quality
}

// Choose returns the index of the offer that the lines of an Accept header prefer, or
// -1 if they allow none. Of equal qualities the more exact range wins, and then the
// earlier offer. Parameters other than q are ignored, and so are malformed ranges.
func Choose[Offer interface{ ContentType() string }](accept []string, offers []Offer) int {
	chosen, best := -1, rating{}
	for i, offer := range offers {
		r := rate(accept, Name(offer.ContentType()))
		if r.quality > 0 && cmp.Or(cmp.Compare(r.weight(), best.weight()), cmp.Compare(r.closeness, best.closeness)) > 0 {
			chosen, best = i, r
		}
	}
	return chosen
}

// rate returns the rating of the range that names the type most exactly.
func rate(accept []string, name string) rating {
	best, empty := rating{}, true
	for element := range elements(accept) {
		empty = false
		r := rating{closeness: closenessOf(Name(element), name)}
		if r.closeness == unrelated || r.closeness < best.closeness {
			continue
		}
		var valid bool
		if r.quality, valid = qualityOf(element); valid && (r.closeness > best.closeness || r.quality > best.quality) {
			best = r
		}
	}
	if empty {
		return rating{anyType, 1}
	}
	return best
}

func closenessOf(pattern, name string) closeness {
	switch {
	case pattern == name:
		return exact
	case pattern == "*/*":
		return anyType
	case strings.HasSuffix(pattern, "/*") && strings.HasPrefix(name, strings.TrimSuffix(pattern, "*")):
		return anySubtype
	case Syntax(pattern) == name:
		return sameSyntax
	}
	return unrelated
}

func qualityOf(element string) (quality float64, valid bool) {
	_, parameters, err := Parse(element)
	text, given := parameters["q"]
	if err != nil || !given {
		return 1, err == nil
	}
	quality, err = strconv.ParseFloat(text, 64)
	return quality, err == nil && 0 <= quality && quality <= 1
}
