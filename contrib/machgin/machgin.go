// Package machgin has gin bind and render JSON with mach. With the zero Config, bodies,
// errors and statuses are those that gin gives with encoding/json.
//
//	func init() { machgin.Register(json.Config{}) }
package machgin

import (
	"io"

	ginjson "github.com/gin-gonic/gin/codec/json"

	"github.com/mach/mach/json"
)

// Register makes mach the JSON codec of gin in the whole process. Call it before any
// request is served. It turns config.ShareInput off, because gin and its middleware
// pass the codec memory that they may use again.
func Register(config json.Config) {
	config.ShareInput = false
	ginjson.API = core{config}
}

type core struct{ json.Config }

func (c core) NewEncoder(w io.Writer) ginjson.Encoder { return c.Config.NewEncoder(w) }

func (c core) NewDecoder(r io.Reader) ginjson.Decoder { return c.Config.NewDecoder(r) }
