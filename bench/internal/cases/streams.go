package cases

// A StreamCase is a named Stream.
type StreamCase = Named[Stream]

// A Stream is the messages that pass through one encoder or decoder.
type Stream struct {
	Values []any // pointers to one type
	Target Target
}

// Streams returns single small messages, as in an HTTP body, and long streams.
func Streams(dir Testdata) []StreamCase {
	return []StreamCase{
		seededStream("one-user", 1, newUser),
		seededStream("one-person", 1, newPerson),
		seededStream("one-nested", 1, newOrder),
		seededStream("ndjson-users", 5000, newUser),
		seededStream("ndjson-nested", 2000, newOrder),
		{"ndjson-tweets", func() (Stream, error) {
			s, err := TwitterCase(dir).Load()
			if err != nil {
				return Stream{}, err
			}
			return streamOf(s.Value.(*Twitter).Statuses), nil
		}},
	}
}

func seededStream[T any](name string, n int, generate func(source) T) StreamCase {
	return StreamCase{name, func() (Stream, error) { return streamOf(list(newSource(), n, generate)), nil }}
}

func streamOf[T any](messages []T) Stream {
	s := Stream{Target: Zeroed[T]}
	for i := range messages {
		s.Values = append(s.Values, &messages[i])
	}
	return s
}
