/* The server's side of scalable vectors and SME. */
#ifndef TJ_GEN_SERVE_SCALABLE_H
#define TJ_GEN_SERVE_SCALABLE_H

#include "gen/serve/session.h"

/* As tj_answer_op, for a function that is ordinary, streaming, or may be either. */
AnswerKind tj_answer_sve(Session *session);
AnswerKind tj_answer_streaming(Session *session);
AnswerKind tj_answer_compatible(Session *session);

/* Lowers what the stock passes cannot. Leaves a program without scalable vectors as it is. */
bool tj_lower_scalable_ops(Session *session, MlirModule module);

#endif
