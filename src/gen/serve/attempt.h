/* Compiles the op in hand in a process of its own. LLVM ends its process when it has no instruction
 * for an intrinsic, and offers no way to ask beforehand. */
#ifndef TJ_GEN_SERVE_ATTEMPT_H
#define TJ_GEN_SERVE_ATTEMPT_H

#include "gen/serve/session.h"

typedef struct Attempt {
    const Cpu *cpu;
    unsigned features;       /* FEATURE_ bits */
    const char *other_names; /* of further features of LLVM's, between spaces; or NULL */
} Attempt;

/* Whether the op compiles with no more than that. The session then has its template and text in
 * place of any earlier ones; otherwise it has the error, or none if LLVM crashed. */
bool tj_attempt(Session *session, Attempt attempt);

#endif
