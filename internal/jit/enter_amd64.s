#include "funcdata.h"

// The stack check of this function is where a goroutine that runs generated
// code is preempted, so it has a frame and is not NOSPLIT. Two return addresses
// fit in the guard space below the frame. The ABI wrapper restores R14 and X15.
TEXT ·enter(SB), 0, $16-24
	NO_LOCAL_POINTERS
	MOVQ m+0(FP), R15
	MOVQ pc+8(FP), DX
	MOVQ 0(R15), SI
	MOVQ 8(R15), R12
	MOVQ 16(R15), DI
	MOVQ 24(R15), R13
	MOVQ 32(R15), AX
	MOVQ 40(R15), CX
	MOVQ 48(R15), BX
	MOVQ 56(R15), R8
	MOVQ 64(R15), R9
	MOVQ 72(R15), R10
	MOVQ 80(R15), R11
	MOVQ 88(R15), R14
	CALL DX
	VZEROUPPER
	MOVQ SI, 0(R15)
	MOVQ R12, 8(R15)
	MOVQ DI, 16(R15)
	MOVQ R13, 24(R15)
	MOVQ AX, 32(R15)
	MOVQ CX, 40(R15)
	MOVQ BX, 48(R15)
	MOVQ R8, 56(R15)
	MOVQ R9, 64(R15)
	MOVQ R10, 72(R15)
	MOVQ R11, 80(R15)
	MOVQ R14, 88(R15)
	MOVQ DX, ret+16(FP)
	RET
