package machgin_test

import (
	stdjson "encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/gin-gonic/gin"
	"github.com/gin-gonic/gin/binding"
	ginjson "github.com/gin-gonic/gin/codec/json"

	"github.com/mach/mach/contrib/internal/webtest"
	"github.com/mach/mach/contrib/machgin"
	"github.com/mach/mach/json"
)

var stock = ginjson.API

var renderers = map[string]func(*gin.Context, int, any){
	"JSON":         (*gin.Context).JSON,
	"IndentedJSON": (*gin.Context).IndentedJSON,
	"PureJSON":     (*gin.Context).PureJSON,
	"AsciiJSON":    (*gin.Context).AsciiJSON,
	"JSONP":        (*gin.Context).JSONP,
	"SecureJSON":   func(c *gin.Context, status int, v any) { c.SecureJSON(status, []any{v}) },
}

var binders = map[string]func(*gin.Context, any) error{
	"BindJSON":               (*gin.Context).BindJSON,
	"ShouldBind":             (*gin.Context).ShouldBind,
	"ShouldBindBodyWithJSON": (*gin.Context).ShouldBindBodyWithJSON,
	// gin decodes a form's value as JSON if it is bound to a struct.
	"form": func(c *gin.Context, v any) error {
		body, err := c.GetRawData()
		form := struct{ Item *webtest.Item }{v.(*webtest.Item)}
		return errors.Join(err, binding.MapFormWithTag(&form, url.Values{"Item": {string(body)}}, "form"))
	},
}

// describeErrors adds to the response all that a program could learn from gin's errors.
func describeErrors(c *gin.Context) {
	c.Next()
	for _, e := range c.Errors {
		text, err := e.MarshalJSON()
		_, _ = fmt.Fprintf(c.Writer, "\n%T %s %v", e.Err, text, err)
		if syntax, ok := errors.AsType[*stdjson.SyntaxError](e.Err); ok {
			_, _ = fmt.Fprint(c.Writer, syntax.Offset)
		} else if mismatch, ok := errors.AsType[*stdjson.UnmarshalTypeError](e.Err); ok {
			_, _ = fmt.Fprint(c.Writer, *mismatch)
		}
	}
}

// answers runs a server for as long as the requests take, so that gin's globals can change.
func answers(binder, renderer string) []string {
	gin.SetMode(gin.TestMode)
	router := gin.New()
	router.POST("/", describeErrors, func(c *gin.Context) {
		c.Request.Body = http.MaxBytesReader(c.Writer, c.Request.Body, webtest.BodyLimit)
		var item webtest.Item
		if err := binders[binder](c, &item); err != nil {
			if !c.IsAborted() {
				_ = c.AbortWithError(http.StatusUnprocessableEntity, err)
			}
			return
		}
		renderers[renderer](c, http.StatusOK, item.Answer())
	})
	server := httptest.NewServer(router)
	defer server.Close()
	return webtest.Answers(server.URL + "?callback=show")
}

func compare(t *testing.T, binder, renderer string) {
	ginjson.API = stock
	want := answers(binder, renderer)
	machgin.Register(json.Config{})
	webtest.Compare(t, answers(binder, renderer), want)
}

func TestRenderingIsUnchanged(t *testing.T) {
	for renderer := range renderers {
		t.Run(renderer, func(t *testing.T) { compare(t, "BindJSON", renderer) })
	}
}

func TestBindingIsUnchanged(t *testing.T) {
	defer func() { binding.EnableDecoderUseNumber, binding.EnableDecoderDisallowUnknownFields = false, false }()
	for binder := range binders {
		for _, o := range []struct{ useNumber, strict bool }{{false, false}, {true, false}, {false, true}, {true, true}} {
			binding.EnableDecoderUseNumber, binding.EnableDecoderDisallowUnknownFields = o.useNumber, o.strict
			t.Run(fmt.Sprintf("%s%+v", binder, o), func(t *testing.T) { compare(t, binder, "JSON") })
		}
	}
}

func TestConfigApplies(t *testing.T) {
	machgin.Register(json.Config{NoEscapeHTML: true, Numbers: json.AsInt64, MaxSize: 1000})
	got := answers("BindJSON", "JSON")
	if !strings.Contains(got[0], "<lamp>") || !strings.Contains(got[1], "9007199254740993") {
		t.Errorf("%q", got[:2])
	}
	if large := got[len(got)-1]; !strings.HasPrefix(large, "400 ") || !strings.Contains(large, "1000 bytes") {
		t.Errorf("past MaxSize: %s", large)
	}
}

func TestValuesNeverShareTheInput(t *testing.T) {
	machgin.Register(json.Config{ShareInput: true})
	body, got := []byte(`"kept"`), ""
	err := ginjson.API.Unmarshal(body, &got)
	if clear(body); err != nil || got != "kept" {
		t.Errorf("%q, %v", got, err)
	}
}
