package frameworks_test

import (
	"fmt"
	"net"
	"testing"

	"github.com/gofiber/fiber/v3"

	"github.com/mach/mach/contrib/internal/webtest"
	"github.com/mach/mach/json"
)

var fiberConfig = fiber.Config{JSONEncoder: json.Marshal, JSONDecoder: json.Unmarshal}

func Example_fiber() {
	app := fiber.New(fiberConfig)

	url, stop := serveFiber(app, func(webtest.Item) {})
	defer stop()
	fmt.Println(webtest.Post(url, `{"count": 2, "name": "lamp"}`))
	// Output: 200 application/json; charset=utf-8 {"name":"lamp","count":2}
}

func serveFiber(app *fiber.App, keep func(webtest.Item)) (url string, stop func()) {
	app.Post("/", func(c fiber.Ctx) error {
		var item webtest.Item
		if err := c.Bind().WithAutoHandling().JSON(&item); err != nil {
			return err
		}
		keep(item)
		return c.JSON(item.Answer())
	})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		panic(err)
	}
	go func() { _ = app.Listener(listener, fiber.ListenConfig{DisableStartupMessage: true}) }()
	return "http://" + listener.Addr().String(), func() { _ = app.Shutdown() }
}

// Fiber uses a request's memory again for the next, which must not show in kept values.
func TestFiberIsUnchanged(t *testing.T) {
	run := func(config fiber.Config) (answers []string, kept string) {
		items := make(chan webtest.Item, len(webtest.Bodies))
		url, stop := serveFiber(fiber.New(config), func(item webtest.Item) { items <- item })
		defer stop()
		answers = webtest.Answers(url)
		for len(items) > 0 {
			kept += fmt.Sprintln(<-items)
		}
		return answers, kept
	}
	want, wantKept := run(fiber.Config{})
	got, gotKept := run(fiberConfig)
	webtest.Compare(t, got, want)
	if gotKept != wantKept {
		t.Errorf("kept %.300q; want %.300q", gotKept, wantKept)
	}
}
