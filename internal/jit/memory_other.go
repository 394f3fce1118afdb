//go:build !linux && !darwin && !windows

package jit

import (
	"errors"
	"runtime"
)

var errSystem = errors.New("generated code is not enabled on " + runtime.GOOS)

func reserve(int) ([]byte, error) { return nil, errSystem }

func publish(_, _ []byte) error { return errSystem }
