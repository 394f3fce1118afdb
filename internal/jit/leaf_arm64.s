#include "textflag.h"

TEXT ·enterLeaf(SB), NOSPLIT|NOFRAME, $0-24
	JMP ·enter(SB)
