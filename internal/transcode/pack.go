package transcode

import (
	"strconv"

	"github.com/mach/mach/internal/pack"
)

// packSource yields values of MessagePack or kspack. Whoever walks one checks it.
type packSource struct {
	decoder pack.Decoder
	size    int // of the current value
}

func (s *packSource) place(offset int) string { return bytePlace(s.decoder.Offset() + int64(offset)) }

func (s *packSource) next() ([]byte, error) {
	s.decoder.Consume(s.size)
	value, err := s.decoder.Peek()
	if _, malformed := err.(*pack.DecodeError); malformed {
		err = faultAt(0, err)
	}
	s.size = len(value)
	return value, err
}

// packWalker hands the items of a value to a sink.
type packWalker struct {
	pack.ItemReader
	to   sink
	item pack.Item
}

func (w *packWalker) value() error {
	start := w.Offset()
	if t, ok := w.Time(); ok {
		return faultAt(start, w.to.Time(t))
	}
	c, err := w.Next(&w.item)
	if err != nil {
		return faultAt(start, err)
	}
	class := w.item.Class
	if err := w.to.Value(&w.item); err != nil {
		return faultAt(start, err)
	} else if class < pack.ClassArray {
		return nil
	}
	for index := 0; ; index++ {
		switch more, err := w.More(&c); {
		case err != nil:
			return faultAt(start, err)
		case !more:
			return faultAt(start, w.to.End(class))
		case class == pack.ClassMap:
			if err := w.member(); err != nil {
				return err
			}
		default:
			if err := w.value(); err != nil {
				return within(err, strconv.Itoa(index))
			}
		}
	}
}

func (w *packWalker) member() error {
	start := w.Offset()
	if err := w.Key(&w.item); err != nil {
		return faultAt(start, err)
	}
	key := w.item
	err := w.to.Key(&w.item)
	if err == nil {
		if err = w.value(); err == nil {
			return nil
		}
	}
	text, _ := keyText(&key) // a key that has no spelling is left blank
	return within(faultAt(start, err), string(text))
}
