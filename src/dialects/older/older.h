/* The syntax of MLIR 15 to 21: read where its meaning is plain, and otherwise explained. */
#ifndef TJ_DIALECTS_OLDER_OLDER_H
#define TJ_DIALECTS_OLDER_OLDER_H

#include "dialects/dialect.h"

/* ops.c: the row for an op as it used to be written, or NULL. It is tried when today's row has
 * failed before reading any region, or there is none. */
const OpDef *tj_find_older_row(Text name);

/* What the first typed pointer of the op's text so far points to. NULL after an error, which says
 * that `missing` was expected if there is none. */
TypeRef tj_older_pointee(Parser *p, const Operation *op, const char *missing);

/* Gives a generic op that as its `elem_type`, if it needs one. */
bool tj_add_older_element_type(Parser *p, Operation *op, const OpSchema *schema);

/* linalg.c and tosa/older.c: more such rows. */
extern const OpDef tj_older_linalg_ops[];
extern const OpDef tj_older_tosa_ops[];

/* changes.c: adds to the error what has changed, if its line has older syntax. */
void tj_explain_older_syntax(Diag *diag, const char *text, size_t length);

#endif
