//go:build machcover

package ir

import (
	"fmt"
	"regexp"
	"runtime"
	"strings"
)

// plumbing matches the functions that emit on behalf of their caller: those of this
// package, and the formats' helpers for an exit.
var plumbing = regexp.MustCompile(`/jit/ir\.|\.(exit|leave|ask)(\.func\d+)*$`)

// withOrigin gives a branch or an exit, as its Text, the line of the emitter that made it.
func withOrigin(in Instr) Instr {
	if in.Op != OpIf && in.Op != OpTry && in.Op != OpExit {
		return in
	}
	var callers [16]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(1, callers[:])])
	frame, more := frames.Next()
	for more && plumbing.MatchString(frame.Function) {
		frame, more = frames.Next()
	}
	in.Text = fmt.Sprintf("%s:%d", frame.File[max(0, strings.LastIndex(frame.File, "internal/")):], frame.Line)
	return in
}
