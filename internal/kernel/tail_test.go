package kernel

import (
	"math/rand/v2"
	"testing"

	"github.com/mach/mach/internal/testkit"
)

func TestEncodeBase64BesideUnreadablePages(t *testing.T) {
	check, fence := base64Encoder(t), testkit.NewFence(t, 200)
	data := randomBytes(rand.New(rand.NewPCG(6, 0)), make([]byte, 200))
	for n := 1; n < 130; n++ {
		for gap := range 40 {
			check(fence.AtStart(data)[gap:][:n])
			check(fence.AtEnd(data[:n+gap])[:n])
		}
	}
}
