package ir

import (
	"fmt"
	"strconv"
	"strings"
)

func (r Reg) String() string {
	switch {
	case r < firstTemp:
		return [...]string{"cursor", "limit", "base", "frame", "a", "b"}[r]
	case r == State:
		return "state"
	}
	return fmt.Sprintf("t%d", r-firstTemp)
}

func (i Imm) String() string {
	if -4096 <= i && i <= 4096 {
		return strconv.Itoa(int(i))
	}
	return fmt.Sprintf("%#x", uint64(i))
}

func (m Mem) String() string {
	kind, index := "u", ""
	if m.Signed {
		kind = "s"
	}
	if m.Scale != 0 {
		index = fmt.Sprintf("+%v*%d", m.Index, m.Scale)
	}
	return fmt.Sprintf("%s%d[%v%s%+d]", kind, 8*m.Size, m.Base, index, m.Disp)
}

func (l Label) String() string { return fmt.Sprintf("L%d", l) }

func (v Vec) String() string {
	switch {
	case v.Full:
		return fmt.Sprintf("f%d", v.N)
	case v.Wide:
		return fmt.Sprintf("w%d", v.N)
	}
	return fmt.Sprintf("v%d", v.N)
}

func (l Lanes) String() string {
	if l == Splat(l[0]) {
		return fmt.Sprintf("{%02x...}", l[0])
	}
	return fmt.Sprintf("{%x}", l[:])
}

func (c Cond) String() string {
	return [...]string{"eq", "ne", "lt", "ge", "gt", "le", "below", "above.eq", "above", "below.eq", "any", "none"}[c]
}

// String returns the instruction as a listing shows it.
func (in Instr) String() string {
	name := string(in.Op)
	switch in.Op {
	case OpBind:
		return in.Dst.String() + ":"
	case OpNote:
		return "; " + in.Text
	case OpIf, OpVIf, OpSetIf, OpMovIf:
		name += "." + in.Cond.String()
	}
	var operands []string
	for _, o := range []Operand{in.Dst, in.X, in.Y, in.Z} {
		if o != nil {
			operands = append(operands, o.String())
		}
	}
	if in.Text != "" {
		operands = append(operands, strconv.Quote(in.Text))
	}
	return strings.TrimSpace(name + " " + strings.Join(operands, ", "))
}
