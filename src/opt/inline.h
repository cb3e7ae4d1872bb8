/* What the inliner needs to know of a callee. */
#ifndef TJ_OPT_INLINE_H
#define TJ_OPT_INLINE_H

#include "opt/program.h"

/* Allows a function to be inlined from now on, in its present form, if it can be. */
void tj_inline_summarize(Program *program, SymbolId symbol);

#endif
