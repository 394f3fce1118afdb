//go:build machcover

package jit

import (
	"os"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/mach/mach/internal/jit/ir"
)

// Go's coverage shows which emitters ran. This build shows which of the code that they
// emitted ran: each process leaves a file in the directory MACH_COVER, with a line
// "0 origin outcome" for each exit and for each way out of a branch. Generated code turns
// the 0 into a 1. The file is mapped, so it is complete however the process ends.

const (
	probeWords = 1
	reportSize = 1 << 20
)

var report struct {
	sync.Mutex
	free  []byte
	flags map[string]*byte
}

func mapReport() ([]byte, error) {
	f, err := os.CreateTemp(os.Getenv("MACH_COVER"), "probes")
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // nothing is written through f
	if err := f.Truncate(reportSize); err != nil {
		return nil, err
	}
	return unix.Mmap(int(f.Fd()), 0, reportSize, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
}

// flagOf returns the first byte of the report's line for an event.
func flagOf(event string) *byte {
	report.Lock()
	defer report.Unlock()
	if report.flags == nil {
		var err error
		if report.free, err = mapReport(); err != nil {
			panic("jit: cannot report coverage: " + err.Error())
		}
		report.flags = map[string]*byte{}
	}
	if report.flags[event] == nil {
		report.flags[event] = &report.free[0]
		report.free = report.free[copy(report.free, "0 "+event+"\n"):]
	}
	return report.flags[event]
}

// withProbes makes each branch and exit set its flag. No register changes, and the IR has
// no flags to disturb.
func withProbes(p ir.Program) ir.Program {
	probed := ir.Program{Labels: p.Labels}
	emit := func(in ...ir.Instr) { probed.Instrs = append(probed.Instrs, in...) }
	probe := func(event string) {
		spill := ir.At(ir.State, unsafe.Offsetof(Machine{}.probeSpill))
		emit(
			ir.Instr{Op: ir.OpStore, Dst: spill, X: ir.A},
			ir.Instr{Op: ir.OpMov, Dst: ir.A, X: ir.Addr(flagOf(event))},
			ir.Instr{Op: ir.OpStore, Dst: ir.Byte(ir.A, 0), X: ir.Imm('1')},
			ir.Instr{Op: ir.OpMov, Dst: ir.A, X: spill},
		)
	}
	for _, in := range p.Instrs {
		target := &in.Dst
		switch in.Op {
		case ir.OpTry:
			target = &in.X
		case ir.OpIf:
		case ir.OpExit:
			probe(in.Text + " exit")
			fallthrough
		default:
			emit(in)
			continue
		}
		taken, past, onward := ir.Label(probed.Labels), ir.Label(probed.Labels+1), *target
		probed.Labels, *target = probed.Labels+2, taken
		emit(in)
		probe(in.Text + " passed")
		emit(ir.Instr{Op: ir.OpJump, Dst: past}, ir.Instr{Op: ir.OpBind, Dst: taken})
		probe(in.Text + " taken")
		emit(ir.Instr{Op: ir.OpJump, Dst: onward}, ir.Instr{Op: ir.OpBind, Dst: past})
	}
	return probed
}
