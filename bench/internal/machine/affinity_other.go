//go:build !linux

package machine

import "errors"

// Pin works on Linux only.
func Pin([]int) error { return errors.New("CPU affinity needs Linux") }

func affinity() []int { return nil }
