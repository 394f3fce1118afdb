//go:build !unix

package machine

import "time"

// CPUTime is known on Unix systems only.
func CPUTime() (used time.Duration, known bool) { return 0, false }
