package cases

import "time"

// Profile is a user with 12 fields.
type Profile struct {
	ID       int64     `json:"id"`
	Login    string    `json:"login"`
	Name     string    `json:"name"`
	Email    string    `json:"email"`
	Age      int32     `json:"age"`
	Active   bool      `json:"active"`
	Balance  float64   `json:"balance"`
	Country  string    `json:"country"`
	Website  string    `json:"website"`
	Visits   int64     `json:"visits"`
	Roles    []string  `json:"roles"`
	Enrolled time.Time `json:"enrolled"`
}

// Events is a batch of log events.
type Events []Event

// Event is one line of an access log.
type Event struct {
	Time    time.Time `json:"time"`
	Level   string    `json:"level"`
	Message string    `json:"message"`
	Trace   string    `json:"trace"`
	Client  string    `json:"client"`
	Status  int32     `json:"status"`
	Latency float64   `json:"latency"`
}

// Configuration holds 40 services, each of five objects.
type Configuration struct {
	Version  int64     `json:"version"`
	Services []Service `json:"services"`
}

// Service is one program of a configuration.
type Service struct {
	Name     string   `json:"name"`
	Enabled  bool     `json:"enabled"`
	Listener Listener `json:"listener"`
	Upstream Upstream `json:"upstream"`
}

// Listener is where a service takes requests.
type Listener struct {
	Host string `json:"host"`
	Port int32  `json:"port"`
	TLS  TLS    `json:"tls"`
}

// TLS is how a listener is secured.
type TLS struct {
	Certificate string   `json:"certificate"`
	Protocols   []string `json:"protocols"`
}

// Upstream is what a service calls.
type Upstream struct {
	URL   string `json:"url"`
	Retry Retry  `json:"retry"`
}

// Retry is what follows a failed call.
type Retry struct {
	Attempts int32   `json:"attempts"`
	Backoff  float64 `json:"backoff"`
}

func newProfile(r source) Profile {
	return Profile{
		ID: r.Int64N(1e9), Login: r.key(), Name: r.name(), Email: r.email(), Age: 18 + r.Int32N(60), Active: true,
		Balance: r.decimal(1e4, 2), Country: r.pick("DE", "JP", "US"), Website: r.url(), Visits: r.Int64N(1e4),
		Roles: list(r, 2, source.word), Enrolled: r.time(),
	}
}

func newEvents(r source) Events {
	return list(r, 50, func(r source) Event {
		return Event{
			Time: r.time().Add(time.Duration(r.IntN(1000)) * time.Millisecond), Level: r.pick("info", "info", "warn", "error"),
			Message: r.words(3 + r.IntN(8)), Trace: r.hex(32), Client: r.ip(), Status: 200 + 100*r.Int32N(4), Latency: r.decimal(900, 3),
		}
	})
}

func newConfiguration(r source) Configuration {
	return Configuration{Version: r.Int64N(1e4), Services: list(r, 40, func(r source) Service {
		return Service{
			Name: r.key(), Enabled: r.flip(),
			Listener: Listener{r.ip(), 1024 + r.Int32N(6e4), TLS{"/etc/tls/" + r.key() + ".pem", []string{"h2", "http/1.1"}}},
			Upstream: Upstream{r.url(), Retry{1 + r.Int32N(5), r.decimal(4, 1)}},
		}
	})}
}
