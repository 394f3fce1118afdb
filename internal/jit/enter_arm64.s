#include "funcdata.h"

// The stack check of this function is where a goroutine that runs generated
// code is preempted, so it has a frame and is not NOSPLIT. Generated code leaves
// the stack alone: it exits through R19, with its reason in R16.
TEXT ·enter(SB), 0, $16-24
	NO_LOCAL_POINTERS
	MOVD m+0(FP), R12
	MOVD pc+8(FP), R16
	LDP  0(R12), (R0, R1)
	LDP  16(R12), (R2, R3)
	LDP  32(R12), (R4, R5)
	LDP  48(R12), (R6, R7)
	LDP  64(R12), (R8, R9)
	LDP  80(R12), (R10, R11)
	ADR  exited, R19
	CALL (R16)

exited:
	STP  (R0, R1), 0(R12)
	STP  (R2, R3), 16(R12)
	STP  (R4, R5), 32(R12)
	STP  (R6, R7), 48(R12)
	STP  (R8, R9), 64(R12)
	STP  (R10, R11), 80(R12)
	MOVD R16, ret+16(FP)
	RET
