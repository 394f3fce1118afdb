package cases

import (
	"strings"
	"time"
)

// Unseen returns shapes that test whether speed carries over to other data.
// They are for measuring only: tuning to them would spoil them.
func Unseen() []Case {
	return []Case{
		seeded("api-client", listOf(40, newInstance)),
		seeded("kubernetes", listOf(12, newPod)),
		seeded("logs", listOf(40, newLogEvent)),
		seeded("metrics", listOf(20, newSeries)),
		seeded("integers", listOf(16, newPostings)),
		seeded("blobs", listOf(12, newAttachment)),
	}
}

// Instance is a resource as generated API clients declare it: every field is optional.
type Instance struct {
	ID          *string    `json:"id,omitempty"`
	Name        *string    `json:"name,omitempty"`
	Description *string    `json:"description,omitempty"`
	State       *string    `json:"state,omitempty"`
	Zone        *string    `json:"zone,omitempty"`
	ImageID     *string    `json:"image_id,omitempty"`
	PrivateIP   *string    `json:"private_ip,omitempty"`
	PublicIP    *string    `json:"public_ip,omitempty"`
	Cores       *int32     `json:"cores,omitempty"`
	MemoryBytes *int64     `json:"memory_bytes,omitempty"`
	HourlyCost  *float64   `json:"hourly_cost,omitempty"`
	Spot        *bool      `json:"spot,omitempty"`
	Monitored   *bool      `json:"monitored,omitempty"`
	LaunchedAt  *time.Time `json:"launched_at,omitempty"`
	StoppedAt   *time.Time `json:"stopped_at,omitempty"`
	Volumes     []*Volume  `json:"volumes,omitempty"`
}

// Volume is a disk of an instance.
type Volume struct {
	ID        *string `json:"id,omitempty"`
	Device    *string `json:"device,omitempty"`
	Gigabytes *int32  `json:"gigabytes,omitempty"`
	Encrypted *bool   `json:"encrypted,omitempty"`
}

func newInstance(r source) *Instance {
	return &Instance{
		ID: new("i-" + r.hex(17)), Name: maybe(r, r.key()), Description: maybe(r, r.words(8)),
		State: new(r.pick("running", "stopped", "pending")), Zone: maybe(r, r.key()), ImageID: maybe(r, r.hex(12)),
		PrivateIP: maybe(r, r.ip()), PublicIP: maybe(r, r.ip()), Cores: maybe(r, 1+r.Int32N(64)),
		MemoryBytes: maybe(r, r.Int64N(256)<<30), HourlyCost: maybe(r, r.decimal(9, 4)),
		Spot: maybe(r, r.flip()), Monitored: maybe(r, r.flip()), LaunchedAt: new(r.time()), StoppedAt: maybe(r, r.time()),
		Volumes: list(r, r.IntN(4), func(r source) *Volume {
			return &Volume{ID: new(r.hex(17)), Device: maybe(r, "/dev/"+r.word()), Gigabytes: maybe(r, r.Int32N(2000)), Encrypted: maybe(r, r.flip())}
		}),
	}
}

// TypeMeta is embedded in every cluster object.
type TypeMeta struct {
	Kind       string `json:"kind,omitempty"`
	APIVersion string `json:"apiVersion,omitempty"`
}

// Pod is an object in the style of Kubernetes.
type Pod struct {
	TypeMeta
	Metadata ObjectMeta `json:"metadata"`
	Spec     PodSpec    `json:"spec"`
}

// ObjectMeta names and labels an object.
type ObjectMeta struct {
	Name              string            `json:"name,omitempty"`
	Namespace         string            `json:"namespace,omitempty"`
	UID               string            `json:"uid,omitempty"`
	Generation        int64             `json:"generation,omitempty"`
	CreationTimestamp time.Time         `json:"creationTimestamp"`
	Labels            map[string]string `json:"labels,omitempty"`
	Annotations       map[string]string `json:"annotations,omitempty"`
}

// PodSpec says what a pod runs.
type PodSpec struct {
	Containers                    []Container       `json:"containers"`
	RestartPolicy                 string            `json:"restartPolicy,omitempty"`
	TerminationGracePeriodSeconds *int64            `json:"terminationGracePeriodSeconds,omitempty"`
	NodeSelector                  map[string]string `json:"nodeSelector,omitempty"`
	HostNetwork                   bool              `json:"hostNetwork,omitempty"`
}

// Container is one process of a pod.
type Container struct {
	Name   string            `json:"name"`
	Image  string            `json:"image,omitempty"`
	Args   []string          `json:"args,omitempty"`
	Ports  []int32           `json:"ports,omitempty"`
	Env    []EnvVar          `json:"env,omitempty"`
	Limits map[string]string `json:"limits,omitempty"`
}

// EnvVar is a variable of a container.
type EnvVar struct {
	Name  string `json:"name"`
	Value string `json:"value,omitempty"`
}

func newPod(r source) Pod {
	return Pod{
		Kind: "Pod", APIVersion: "v1",
		Metadata: ObjectMeta{
			Name: r.key(), Namespace: r.word(), UID: r.hex(32), Generation: r.Int64N(9), CreationTimestamp: r.time(),
			Labels: table(r, 3+r.IntN(5), source.word), Annotations: table(r, r.IntN(4), source.url),
		},
		Spec: PodSpec{
			Containers: list(r, 1+r.IntN(3), newContainer), RestartPolicy: "Always",
			TerminationGracePeriodSeconds: maybe(r, int64(30)), NodeSelector: table(r, r.IntN(2), source.word),
		},
	}
}

func newContainer(r source) Container {
	return Container{
		Name: r.word(), Image: r.word() + "@sha256:" + r.hex(64), Args: list(r, r.IntN(5), source.key),
		Ports:  list(r, r.IntN(3), func(r source) int32 { return r.Int32N(1 << 16) }),
		Env:    list(r, r.IntN(7), func(r source) EnvVar { return EnvVar{Name: strings.ToUpper(r.word()), Value: r.key()} }),
		Limits: map[string]string{"cpu": r.pick("250m", "2"), "memory": r.pick("512Mi", "4Gi")},
	}
}

// LogEvent is a line of a structured log.
type LogEvent struct {
	Time      time.Time      `json:"time"`
	Level     string         `json:"level"`
	Msg       string         `json:"msg"`
	TraceID   string         `json:"trace_id"`
	Client    string         `json:"client"`
	URL       string         `json:"url"`
	Status    int            `json:"status"`
	LatencyMS float64        `json:"latency_ms"`
	Stack     string         `json:"stack,omitempty"`
	Fields    map[string]any `json:"fields,omitempty"`
}

func newLogEvent(r source) LogEvent {
	event := LogEvent{
		Time: r.time().Add(time.Duration(r.IntN(1e9))), Level: "info", Msg: r.words(3 + r.IntN(8)), TraceID: r.hex(32),
		Client: r.ip(), URL: r.url(), Status: 200, LatencyMS: r.decimal(900, 3),
	}
	if r.IntN(5) == 0 {
		event.Level, event.Status = "error", 503
		event.Stack = strings.Join(list(r, 6, source.key), "()\n\t")
		event.Fields = map[string]any{"attempt": float64(r.IntN(5)), "retry": r.flip(), "upstream": r.word()}
	}
	return event
}

// Series is a metric whose values have few digits.
type Series struct {
	Metric string  `json:"metric"`
	Unit   string  `json:"unit"`
	Points []Point `json:"points"`
}

// Point is one reading.
type Point struct {
	T int64   `json:"t"`
	V float64 `json:"v"`
}

func newSeries(r source) Series {
	at, digits := r.time().Unix(), 1+r.IntN(3)
	return Series{Metric: r.key(), Unit: r.pick("ms", "percent"), Points: list(r, 60, func(r source) Point {
		at += 15
		return Point{T: at, V: r.decimal(100, digits)}
	})}
}

// Postings is an entry of a search index: arrays of integers of every length.
type Postings struct {
	Term      string   `json:"term"`
	Documents []uint64 `json:"documents"`
	Counts    []int    `json:"counts"`
	Deltas    []int32  `json:"deltas"`
}

func newPostings(r source) Postings {
	n := 20 + r.IntN(200)
	return Postings{
		Term:      r.word(),
		Documents: list(r, n, func(r source) uint64 { return r.Uint64() >> r.IntN(48) }),
		Counts:    list(r, n, func(r source) int { return int(r.ExpFloat64() * 8) }),
		Deltas:    list(r, n, func(r source) int32 { return int32(r.NormFloat64() * 3000) }),
	}
}

// Attachment is a file, which JSON carries in base64.
type Attachment struct {
	Name    string `json:"name"`
	Digest  []byte `json:"digest"`
	Content []byte `json:"content"`
}

func newAttachment(r source) Attachment {
	octet := func(r source) byte { return byte(r.Uint32()) }
	return Attachment{Name: r.key() + ".png", Digest: list(r, 32, octet), Content: list(r, 100+r.IntN(12000), octet)}
}
