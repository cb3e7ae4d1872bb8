/* The syntax of MLIR 15 to 21: read where its meaning is plain, and otherwise explained. */
#ifndef TJ_READ_OLDER_OLDER_H
#define TJ_READ_OLDER_OLDER_H

#include "read/core.h"

/* ops.c: the row for an op as it used to be written, or NULL. It is tried when today's row has
 * failed before reading any region, or there is none. */
const OpDef *tj_find_older_row(Text name);

/* What the first typed pointer of the op's text so far points to. NULL after an error, which says
 * that `missing`, or with NULL the attribute `elem_type`, was expected if there is none. */
TypeRef tj_older_pointee(Reader *r, const Operation *op, const char *missing);

/* changes.c: adds to the error what has changed, if its line has older syntax. */
void tj_explain_older_syntax(Diag *diag, const char *text, size_t length);

#endif
