package main

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// writeTo has write fill the named output. A regular file changes only if write succeeds.
func (p *process) writeTo(name string, write func(io.Writer) error) error {
	if name == standardStream {
		return write(p.stdout)
	}
	old, err := os.Stat(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return named(name, err)
	}
	path, err := followLinks(name)
	if err != nil {
		return named(name, err)
	}
	descriptor := isDescriptor(path)
	for _, stream := range []io.Writer{p.stdout, p.stderr} {
		if descriptor && os.SameFile(old, statOf(stream)) { // opened again, it would have an offset of its own
			return write(stream)
		}
	}
	if old != nil {
		// This also refuses a file that the user may not write, which a rename would not.
		file, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return named(name, err)
		} else if descriptor || !old.Mode().IsRegular() {
			return cmp.Or(write(file), file.Close())
		}
		_ = file.Close() // nothing was written
	}

	defer p.draft.discard()
	file, err := p.draft.create(path, old)
	if err != nil {
		return named(name, err)
	}
	if err := write(file); err != nil {
		if e, ok := errors.AsType[*fs.PathError](err); ok && e.Path == file.Name() {
			return named(name, e)
		}
		return err
	}
	return named(name, p.draft.replace(path))
}

// followLinks returns the file that name leads to, which need not exist yet. It stops at
// the name of a descriptor.
func followLinks(name string) (string, error) {
	const maxLinks = 255
	for range maxLinks {
		dir, base := filepath.Split(name)
		dir, err := filepath.EvalSymlinks(cmp.Or(dir, "."))
		if err != nil {
			return "", err
		}
		name = filepath.Join(dir, base)
		target, err := os.Readlink(name)
		if err != nil || isDescriptor(name) {
			return name, nil
		}
		if name = target; !filepath.IsAbs(target) {
			name = dir + string(filepath.Separator) + target // Join would resolve ".." without regard to links
		}
	}
	return "", errors.New("too many links")
}

// isDescriptor reports whether path stands for a file that is already open, as /dev/stdout does.
func isDescriptor(path string) bool {
	inProc, _ := filepath.Match("/proc/*/fd/*", path)
	return inProc || filepath.Dir(path) == "/dev/fd"
}

// draft is the file that takes the place of the output once it is complete.
type draft struct {
	mu        sync.Mutex // a signal may discard it at any time
	file      *os.File
	discarded bool
}

var errInterrupted = errors.New("interrupted")

// create starts a draft beside path, with the owner and permissions of old if that is not nil.
func (d *draft) create(path string, old fs.FileInfo) (*os.File, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.discarded {
		return nil, errInterrupted
	}
	mode := fs.FileMode(0o666)
	if old != nil {
		mode = 0o600
	}
	file, err := os.OpenFile(filepath.Join(filepath.Dir(path), ".mach-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if d.file = file; err != nil || old == nil {
		return file, err
	}
	copyOwner(file, old)
	return file, file.Chmod(old.Mode().Perm())
}

func (d *draft) replace(path string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.discarded {
		return errInterrupted
	}
	if err := cmp.Or(d.file.Sync(), d.file.Close()); err != nil {
		return err
	}
	if err := os.Rename(d.file.Name(), path); err != nil {
		return err
	}
	d.file = nil
	return nil
}

// discard removes the draft if there is one, and lets no other be made.
func (d *draft) discard() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.file != nil { // another error is already on its way to the user
		_ = d.file.Close()
		_ = os.Remove(d.file.Name())
	}
	d.file, d.discarded = nil, true
}
