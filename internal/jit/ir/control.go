package ir

// Control operations.
const (
	OpBind    Op = "bind"
	OpFunc    Op = "func"
	OpNote    Op = "note"
	OpJump    Op = "jump"
	OpIf      Op = "if"
	OpCall    Op = "call"
	OpTry     Op = "try"
	OpReturn  Op = "return"
	OpSucceed Op = "succeed"
	OpFail    Op = "fail"
	OpExit    Op = "exit"
)

// Bind places l at the next instruction.
func (b *Builder) Bind(l Label) { b.op(OpBind, l, nil, nil) }

// Note adds a comment to the listing.
func (b *Builder) Note(text string) { b.emit(Instr{Op: OpNote, Text: text}) }

// Jump goes to a label, or to the address in an [Imm], [Reg] or [Mem].
func (b *Builder) Jump(target Operand) { b.op(OpJump, target, nil, nil) }

// If jumps to target if x cond y. x is a [Reg] and y a Reg, an [Imm] or eight
// bytes of [Mem]; or x is an unsigned Mem, y an Imm that fits it, and cond is not
// a signed order unless x has eight bytes.
func (b *Builder) If(x Operand, cond Cond, y Operand, target Label) {
	b.emit(Instr{Op: OpIf, Cond: cond, Dst: target, X: x, Y: y})
}

// Call runs the kernel at a [Label] or [Imm] until its Return. A kernel neither
// calls nor exits, so at most one return address is ever on the stack.
func (b *Builder) Call(kernel Operand) { b.op(OpCall, kernel, nil, nil) }

// Try calls a kernel that ends in Succeed or Fail, and goes to failed after Fail.
func (b *Builder) Try(kernel Operand, failed Label) { b.op(OpTry, kernel, failed, nil) }

// Return leaves a kernel entered by Call.
func (b *Builder) Return() { b.op(OpReturn, nil, nil, nil) }

// Succeed leaves a kernel entered by Try or Call.
func (b *Builder) Succeed() { b.op(OpSucceed, nil, nil, nil) }

// Fail leaves a kernel entered by Try through the caller's failure label.
func (b *Builder) Fail() { b.op(OpFail, nil, nil, nil) }

// Exit returns to Go with a pointer, in an [Imm] or [Reg], that says why.
func (b *Builder) Exit(reason Operand) { b.op(OpExit, nil, reason, nil) }
