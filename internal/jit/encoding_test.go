package jit_test

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/arch/arm64/arm64asm"

	"github.com/mach/mach/internal/jit/amd64"
	"github.com/mach/mach/internal/jit/arm64"
	. "github.com/mach/mach/internal/jit/ir"
)

const (
	x86Jumps    = "je jne jl jge jg jle jb jae ja jbe"
	x86Sets     = "sete setne setl setge setg setle setb setae seta setbe"
	x86Selects  = "cmove cmovne cmovl cmovge cmovg cmovle cmovb cmovae cmova cmovbe"
	a64Branches = "b.eq b.ne b.lt b.ge b.gt b.le b.cc b.cs b.hi b.ls cbz cbnz tbz tbnz"
)

// mnemonics has, for amd64 and for arm64, the instructions that each operation
// becomes, apart from those that fetch its operands. Every one must turn up. What
// they do to their operands is left to TestOperations.
var mnemonics = map[Op][2]string{
	OpMov:           {"mov movabs movzx movsx movsxd lea", "mov ldr ldrb ldrh ldrsb ldrsh ldrsw adr"},
	OpAcquire:       {"mov", "ldar"},
	OpStore:         {"mov", "str strb strh stur sturb sturh"},
	OpStoreText:     {"mov vmovdqu", "str strb strh stur sturb sturh"},
	OpPrefetch:      {"prefetcht0", "prfm prfum"},
	OpLea:           {"lea", "add"},
	OpAdd:           {"add lea", "add sub"},
	OpSub:           {"sub lea", "add sub"},
	OpMul:           {"imul", "mul lsl neg add"},
	OpMulWide:       {"mulx", "mul umulh"},
	OpAnd:           {"and", "and"},
	OpAndNot:        {"andn", "bic"},
	OpOr:            {"or", "orr"},
	OpXor:           {"xor", "eor"},
	OpShl:           {"shl shlx", "lsl"},
	OpShr:           {"shr shrx", "lsr"},
	OpSar:           {"sar sarx", "asr"},
	OpNeg:           {"neg", "neg"},
	OpLowBits:       {"bzhi", "lsl bic"},
	OpClearLowest:   {"blsr", "sub and"},
	OpPrefixXor:     {"vmovq vpclmullqlqdq", "eor"},
	OpTrailingZeros: {"tzcnt", "rbit clz"},
	OpLeadingZeros:  {"lzcnt", "clz"},
	OpOnesCount:     {"popcnt", "fmov cnt addv"},
	OpSwapBytes:     {"bswap", "rev"},
	OpSetIf:         {"cmp test " + x86Sets, "cmp cmn tst cset"},
	OpMovIf:         {"cmp test " + x86Selects, "cmp cmn tst csel"},
	OpIf:            {"cmp test " + x86Jumps, "cmp cmn tst " + a64Branches},
	OpJump:          {"jmp", "b br"},
	OpCall:          {"call", "bl blr"},
	OpTry:           {"call jb", "bl b.cs"},
	OpReturn:        {"ret", "ret"},
	OpSucceed:       {"clc ret", "cmn ret"},
	OpFail:          {"stc ret", "cmp ret"},
	OpExit:          {"ret", "ret"},

	OpVMov:        {"vmovdqu vmovdqu32 vbroadcasti32x4", "mov movi ldr ldur"},
	OpVStore:      {"vmovdqu vmovdqu32", "str stur"},
	OpVLoadSplit:  {"vmovdqu vinserti128", "ldr"},
	OpVStoreSplit: {"vmovdqu vextracti128", "str stur"},
	OpVFromReg:    {"vmovq", "fmov ldr"},
	OpVSetHigh:    {"vpinsrq", "mov"},
	OpVToReg:      {"vmovq vpextrq", "fmov mov"},
	OpVAnd:        {"vpand", "and"},
	OpVAndNot:     {"vpandn", "bic"},
	OpVOr:         {"vpor vpord", "orr"},
	OpVMatch:      {"vpcmpeqb kmovq", ""},
	OpVXor:        {"vpxor", "eor"},
	OpVAdd:        {"vpaddb", "add"},
	OpVSub:        {"vpsubb", "sub"},
	OpVSubFloor:   {"vpsubusb", "uqsub"},
	OpVEqual:      {"vpcmpeqb", "cmeq"},
	OpVGreater:    {"vpcmpgtb", "cmgt"},
	OpVSelect:     {"vpblendvb", "bsl bit bif"},
	OpVShuffle:    {"vpshufb", "tbl"},
	OpVLookup:     {"vpshufb", "and tbl"},
	OpVHighNibble: {"vpsrlw vpand", "ushr"},
	OpVCarry:      {"vperm2i128", "mov"},
	OpVShiftIn:    {"vpalignr", "ext"},
	OpVMask:       {"vpmovmskb", "and addp umov"},
	OpVFirst:      {"vpmovmskb tzcnt", "shrn fmov rbit clz lsr"},
	OpVIf:         {"vptest je jne", "umaxp fmov cbz cbnz"},
	OpVSub16:      {"vpsubw", "sub"},
	OpVMul16:      {"vpmullw", "mul"},
	OpVMulHigh16:  {"vpmulhuw", "umull umull2 uzp2"},
	OpVShr16:      {"vpsrlw", "ushr"},
	OpVSub64:      {"vpsubq", "sub"},
	OpVShl64:      {"vpsllq", "shl"},
	OpVShr64:      {"vpsrlq", "ushr"},
	OpVMulLow32:   {"vpmuludq", "xtn umull"},
	OpVDot8:       {"vpmaddubsw", "umull umull2 addp"},
	OpVDot16:      {"vpmaddwd", "umull umull2 addp"},
	OpVPack32:     {"vpackusdw", "uzp1"},
	OpFFromInt:    {"vpxor vcvtsi2sd", "scvtf"},
	OpFMul:        {"vmulsd", "fmul"},
	OpFDiv:        {"vdivsd", "fdiv"},
	OpFNarrow:     {"vcvtsd2ss", "fcvt"},
}

var backEnds = []struct {
	name        string
	width       int
	lower       func(Program, uintptr) Image
	disassemble func(*testing.T, []byte) map[int]string
	fetching    string
	reserved    *regexp.Regexp // registers that generated code must leave alone
}{
	{"amd64", amd64.Width, amd64.Lower, objdump, "mov movabs movzx vmovdqu", regexp.MustCompile(`\b([re]?[sb]pl?|[a-d]h)\b`)},
	{
		"arm64", arm64.Width, arm64.Lower, disassembleA64, "mov movk movi orr add sub ldr ldrb ldrh ldur ldurb ldurh ldursb ldursh ldursw",
		regexp.MustCompile(`\b(w?sp|[wx](18|28|29))\b`),
	},
}

// objdump returns the x86-64 instruction at each offset.
func objdump(t *testing.T, code []byte) map[int]string {
	file := filepath.Join(t.TempDir(), "code")
	if err := os.WriteFile(file, code, 0o600); err != nil {
		t.Fatal(err)
	}
	out, err := exec.CommandContext(t.Context(), "objdump", "-Dz", "-bbinary", "-mi386:x86-64", "-Mintel", "--no-show-raw-insn", file).Output()
	if err != nil && os.Getenv("CI") == "" {
		t.Skipf("no objdump for x86-64: %v", err)
	} else if err != nil {
		t.Fatal(err)
	}
	texts := map[int]string{}
	for line := range strings.Lines(string(out)) {
		address, text, _ := strings.Cut(strings.TrimSpace(line), ":\t")
		if offset, err := strconv.ParseInt(address, 16, 32); err == nil {
			texts[int(offset)] = text
		}
	}
	return texts
}

func disassembleA64(_ *testing.T, code []byte) map[int]string {
	texts := map[int]string{}
	for offset := 0; offset < len(code); offset += 4 {
		texts[offset] = "(bad)"
		if in, err := arm64asm.Decode(code[offset:]); err == nil {
			texts[offset] = strings.TrimSpace(arm64asm.GNUSyntax(in))
		}
	}
	return texts
}

// everyForm returns a program with many forms of each operation, for the address 0.
func everyForm(width int) Program {
	b, r := NewBuilder(width), rand.New(rand.NewPCG(7, 0))
	b.FullVectors = width == amd64.Width
	for op, emit := range cases {
		r := rand.New(rand.NewPCG(7, uint64(len(op))))
		count := 600
		if strings.HasPrefix(string(op), "v.") {
			count = 100
		}
		for range count {
			p := newPicker(r, b, 1<<30)
			p.target = b.Here()
			emit(p)
		}
	}
	p, here := newPicker(r, b, 1<<30), b.Here()
	for _, target := range []Operand{here, Imm(64), Imm(1 << 40)} {
		b.Call(target)
		b.Jump(target)
	}
	b.Jump(A)
	b.Jump(p.mem())
	b.Try(here, here)
	b.Mov(A, here)
	b.Return()
	b.Succeed()
	b.Fail()
	b.Exit(State)
	return b.Program()
}

func TestEncodings(t *testing.T) {
	if os.Getenv("MACH_TEST_EMULATED") != "" || strconv.IntSize < 64 {
		t.Skip("the result is the same on any machine, so a real 64-bit one is enough")
	}
	for column, backEnd := range backEnds {
		t.Run(backEnd.name, func(t *testing.T) {
			program := everyForm(backEnd.width)
			seen := map[Op][]string{}
			image := backEnd.lower(program, 0)
			texts := backEnd.disassemble(t, image.Bytes[:image.Instrs[len(program.Instrs)]])
			for i, in := range program.Instrs {
				allowed := strings.Fields(mnemonics[in.Op][column] + " " + backEnd.fetching)
				if in.Op == OpStoreText {
					allowed = append(allowed, "stp")
				}
				for offset := image.Instrs[i]; offset < image.Instrs[i+1]; offset++ {
					text, starts := texts[offset]
					if !starts && offset > image.Instrs[i] {
						continue
					}
					name, _, _ := strings.Cut(text, " ")
					if !slices.Contains(allowed, name) || backEnd.reserved.MatchString(text) {
						t.Fatalf("%v has %q in %x", in, text, image.Bytes[image.Instrs[i]:image.Instrs[i+1]])
					}
					seen[in.Op] = append(seen[in.Op], name)
				}
			}
			for op, names := range mnemonics {
				for name := range strings.FieldsSeq(names[column]) {
					if !slices.Contains(seen[op], name) {
						t.Errorf("%s never became %s", op, name)
					}
				}
			}
		})
	}
}
