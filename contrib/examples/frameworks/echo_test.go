package frameworks_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/labstack/echo/v5"
	"github.com/labstack/echo/v5/middleware"

	"github.com/mach/mach/contrib/internal/webtest"
	"github.com/mach/mach/json"
)

type echoSerializer struct{}

func (echoSerializer) Serialize(c *echo.Context, v any, indent string) error {
	encoder := json.NewEncoder(c.Response())
	encoder.SetIndent("", indent)
	return encoder.Encode(v)
}

// Deserialize leaves it to echo's binder to give an error its status.
func (echoSerializer) Deserialize(c *echo.Context, v any) error {
	body, err := io.ReadAll(c.Request().Body)
	if err != nil {
		return err
	}
	return json.Unmarshal(body, v)
}

func Example_echo() {
	e := echo.New()
	e.JSONSerializer = echoSerializer{}

	server := serveEcho(e)
	defer server.Close()
	fmt.Println(webtest.Post(server.URL, `{"count": 2, "name": "lamp"}`))
	// Output: 200 application/json {"name":"lamp","count":2}
}

func serveEcho(e *echo.Echo) *httptest.Server {
	e.HTTPErrorHandler = echo.DefaultHTTPErrorHandler(true) // with the cause
	e.Use(middleware.BodyLimit(webtest.BodyLimit))
	e.POST("/", func(c *echo.Context) error {
		var item webtest.Item
		if err := c.Bind(&item); err != nil {
			return err
		}
		return c.JSONPretty(http.StatusOK, item.Answer(), c.QueryParam("indent"))
	})
	return httptest.NewServer(e)
}

func TestEchoIsUnchanged(t *testing.T) {
	stock := serveEcho(echo.New())
	defer stock.Close()
	ours := serveEcho(echo.NewWithConfig(echo.Config{JSONSerializer: echoSerializer{}}))
	defer ours.Close()
	for _, query := range []string{"", "?indent=%09"} {
		webtest.Compare(t, webtest.Answers(ours.URL+query), webtest.Answers(stock.URL+query))
	}
}
