//go:build !unix

package main

import (
	"io/fs"
	"os"
	"syscall"
)

var endingSignals = []os.Signal{os.Interrupt, syscall.SIGTERM}

// copyOwner has nothing to copy: a new file takes its owner from the system's own rules.
func copyOwner(*os.File, fs.FileInfo) {}
