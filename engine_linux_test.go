package mach_test

import (
	stdjson "encoding/json"
	"os"
	"os/exec"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/mach/mach"
	"github.com/mach/mach/internal/testkit"
	"github.com/mach/mach/json"
)

// refusals are the two ways in which systemd enforces MemoryDenyWriteExecute.
var refusals = map[string]func() error{
	"mdwe": func() error { return unix.Prctl(unix.PR_SET_MDWE, unix.PR_MDWE_REFUSE_EXEC_GAIN, 0, 0, 0) },
	"seccomp": func() error {
		const load, number, thirdArgument = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, 0, 32
		filter := []unix.SockFilter{
			{Code: load, K: number},
			{Code: unix.BPF_JMP | unix.BPF_JEQ, K: unix.SYS_MPROTECT, Jf: 3},
			{Code: load, K: thirdArgument},
			{Code: unix.BPF_JMP | unix.BPF_JSET, K: unix.PROT_EXEC, Jf: 1},
			{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)},
			{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW},
		}
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
			return err
		}
		program := &unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
		// The pointer is converted within the call, which keeps the program in place.
		if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC, uintptr(unsafe.Pointer(program))); errno != 0 {
			return errno
		}
		return nil
	},
}

// inChild runs test in a process of its own, since a refusal cannot be undone.
func inChild(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) {
		if os.Getenv("MACH_TEST_CHILD") != "" {
			test(t)
			return
		}
		testkit.NeedGenerated(t)
		if os.Getenv("MACH_TEST_EMULATED") != "" {
			t.Skip("an emulator does not pass these requests on to the kernel")
		}
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.timeout=1m", "-test.run=^"+strings.ReplaceAll(t.Name(), "/", "$/^")+"$")
		child.Env = append(os.Environ(), "MACH_TEST_CHILD=1")
		switch out, err := child.CombinedOutput(); {
		case strings.Contains(string(out), "--- SKIP"):
			t.Skipf("%s", out)
		case err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()):
			t.Fatalf("%v\n%s", err, out)
		}
	})
}

func roundTrip[T any](t *testing.T, value T) {
	t.Helper()
	want, _ := stdjson.Marshal(value)
	text, err := json.Marshal(value)
	if err != nil || string(text) != string(want) || !json.Valid(text) {
		t.Fatalf("encoded %s, %v; want %s", text, err, want)
	}
	var back T
	if err := json.Unmarshal(text, &back); err != nil || !reflect.DeepEqual(back, value) {
		t.Fatalf("decoded %+v, %v; want %+v", back, err, value)
	}
}

func TestRefusedExecutableMemory(t *testing.T) {
	type branch struct {
		Name     string
		Weights  map[string]float64
		Branches []branch
	}
	type tree struct {
		Height int
		Trunk  *branch
	}
	grown := tree{3, &branch{"a\n", map[string]float64{"w": 1.5}, []branch{{Name: "b"}, {Name: "c"}}}}
	for name, refuse := range refusals {
		run := func(when string, before func(*testing.T), generated bool) {
			inChild(t, name+"_"+when, func(t *testing.T) {
				before(t)
				if err := refuse(); err != nil {
					t.Skipf("this kernel cannot refuse so: %v", err)
				}
				roundTrip(t, grown)
				roundTrip(t, []any{"x", 2.5, map[string]any{"k": nil}})
				if e := mach.Engine(); e.Generated != generated || !generated && !strings.Contains(e.Reason, "refuses executable memory") {
					t.Errorf("the report is %q", e)
				}
			})
		}
		run("from_the_start", func(*testing.T) {}, false)
		run("before_the_kernels", func(*testing.T) { mach.Engine() }, true)
		run("before_a_nested_type", func(t *testing.T) { roundTrip(t, tree{Height: 1}) }, true)
	}
}
