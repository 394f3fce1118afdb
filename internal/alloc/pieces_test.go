package alloc

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestPiecesAgreeWithOneCopy(t *testing.T) {
	sizes := []int{0, 1, Piece - 1, Piece, Piece + 1, 2*Piece + 7}
	noise := make([]byte, 2*slices.Max(sizes))
	if _, err := rand.NewChaCha8([32]byte{}).Read(noise); err != nil {
		t.Fatal(err)
	}
	for _, held := range sizes {
		if text := make([]byte, held); IndexByte(text, 1) != -1 || IndexByte(append(text, 1, 1), 1) != held {
			t.Errorf("IndexByte is wrong after %d other bytes", held)
		}
		for _, added := range sizes {
			for _, spare := range []int{0, added} {
				want, text := noise[:held+added], noise[held:held+added]
				start := func() []byte { return append(make([]byte, 0, held+spare), noise[:held]...) }

				appended, grown, buffer := Append(start(), text), Grow(start(), added), bytes.NewBuffer(start())
				read := len(buffer.Next(held / 2))
				Write(buffer, text)
				for name, right := range map[string]bool{
					"Append":         bytes.Equal(appended, want),
					"spare capacity": len(bytes.Trim(appended[len(appended):cap(appended)], "\x00")) == 0,
					"Grow":           bytes.Equal(grown, noise[:held]) && cap(grown) >= held+added,
					"Write":          bytes.Equal(buffer.Bytes(), want[read:]),
				} {
					if !right {
						t.Errorf("%s is wrong for %d bytes with room for %d, and %d more", name, held, spare, added)
					}
				}
			}
		}
	}
}

func TestInsertAndDeleteAcrossPieces(t *testing.T) {
	const piece = Piece / 8
	for _, length := range []int{0, 1, piece, piece + 1, 2*piece + 7} {
		list := make([]uint64, length)
		for i := range list {
			list[i] = uint64(i) + 1
		}
		for _, at := range []int{0, min(1, length), length / 2, length} {
			longer := Insert(slices.Clone(list), at, 1<<40)
			if !slices.Equal(longer, slices.Insert(slices.Clone(list), at, 1<<40)) {
				t.Errorf("Insert is wrong at %d of %d", at, length)
			}
			if shorter := Delete(longer, at); !slices.Equal(shorter, list) || longer[length] != 0 {
				t.Errorf("Delete is wrong at %d of %d", at, length+1)
			}
		}
	}
}
