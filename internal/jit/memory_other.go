//go:build !linux

package jit

import "errors"

func reserve(int) ([]byte, error) { return nil, errors.ErrUnsupported }

func publish(_, _ []byte) error { return errors.ErrUnsupported }
