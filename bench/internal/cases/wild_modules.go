package cases

import (
	"encoding/json"
	"reflect"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/google/go-github/v93/github"
	openai "github.com/sashabaranov/go-openai"
)

// Modules returns types of real API clients, with seeded values. They have pointer
// fields, time types of their own, RawMessage, and methods that call encoding/json.
func Modules() []Case {
	return []Case{
		seeded("github-label", filled[github.Label]),
		seeded("github-repository", filled[github.Repository]),
		seeded("github-issues", filled[[]*github.Issue]),
		seeded("github-events", filled[[]github.Event]),
		seeded("lambda-gateway", filled[events.APIGatewayV2HTTPRequest]),
		seeded("lambda-kinesis", filled[events.KinesisEvent]),
		seeded("lambda-sqs", filled[events.SQSEvent]),
		seeded("openai-chunk", filled[openai.ChatCompletionStreamResponse]),
		seeded("openai-response", filled[openai.ChatCompletionResponse]),
	}
}

// filled returns a T with most of its exported fields set, as it is after a round trip.
func filled[T any](r source) T {
	var sent, received T
	r.fill(reflect.ValueOf(&sent).Elem(), 0)
	if err := json.Unmarshal(mustMarshal(&sent), &received); err != nil {
		panic(err)
	}
	return received
}

// fill sets v, which lies within depth structs.
func (r source) fill(v reflect.Value, depth int) {
	const deepest = 3
	switch t := v.Type(); {
	case t == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(r.time()))
	case t == reflect.TypeFor[json.RawMessage]():
		v.SetBytes(mustMarshal(newUser(r)))
	case t == reflect.TypeFor[[]openai.ChatMessagePart](): // a message has these or a text, never both
	case v.CanInt():
		v.SetInt(r.Int64N(1e6))
	case v.CanFloat():
		v.SetFloat(r.Float64())
	case t.Kind() == reflect.Bool:
		v.SetBool(r.flip())
	case t.Kind() == reflect.String:
		v.SetString(r.words(1 + r.IntN(4)))
	case t.Kind() == reflect.Struct:
		for _, field := range v.Fields() {
			if field.CanSet() {
				r.fill(field, depth+1)
			}
		}
	case t.Kind() == reflect.Pointer && r.IntN(5) > 0 && (depth < deepest || t.Elem().Kind() != reflect.Struct):
		v.Set(reflect.New(t.Elem()))
		r.fill(v.Elem(), depth)
	case t.Kind() == reflect.Slice && depth <= deepest:
		n := 1 + r.IntN(3)
		v.Set(reflect.MakeSlice(t, n, n))
		for i := range n {
			r.fill(v.Index(i), depth)
		}
	case t.Kind() == reflect.Map && t.Key().Kind() == reflect.String && depth <= deepest:
		v.Set(reflect.MakeMap(t))
		for range 1 + r.IntN(5) {
			value := reflect.New(t.Elem()).Elem()
			r.fill(value, depth+1)
			v.SetMapIndex(reflect.ValueOf(r.key()).Convert(t.Key()), value)
		}
	}
}
