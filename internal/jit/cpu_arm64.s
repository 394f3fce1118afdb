#include "textflag.h"

#define INNER_SHAREABLE $11

TEXT ·cacheType(SB), NOSPLIT, $0-8
	MRS  CTR_EL0, R0
	MOVD R0, ret+0(FP)
	RET

TEXT ·cleanData(SB), NOSPLIT, $0-32
	MOVD code_base+0(FP), R0
	MOVD code_len+8(FP), R1
	MOVD line+24(FP), R2
	CBZ  R1, done

next:
	DC   CVAU, R0
	ADD  R2, R0
	SUBS R2, R1
	BGT  next

done:
	DSB INNER_SHAREABLE
	RET

TEXT ·invalidateInstructions(SB), NOSPLIT, $0-32
	MOVD code_base+0(FP), R0
	MOVD code_len+8(FP), R1
	MOVD line+24(FP), R2
	DSB  INNER_SHAREABLE
	CBZ  R1, done

next:
	WORD $0xD50B7520 // IC IVAU, R0, which the assembler lacks
	ADD  R2, R0
	SUBS R2, R1
	BGT  next

done:
	DSB INNER_SHAREABLE
	ISB $15
	RET
