/* The grammar of attributes and locations, which reading them only skips. These checks may be too
 * strict without harm: MLIR then judges the text, and what it prints is not checked again. */
#ifndef TJ_SYNTAX_CHECK_H
#define TJ_SYNTAX_CHECK_H

#include "mlir/hooks.h"
#include "mlir/verify.h"
#include "syntax/parse.h"

/* check_attr.c: any attribute, with all that it holds. */
bool tj_verify_attr_here(Parser *p);
/* Items between commas, from after the opening bracket. */
bool tj_verify_list(Parser *p, bool (*verify)(Parser *p), char closer);
/* From the `(` after `loc`. Its aliases may be defined later, which tj_verify_end checks. */
bool tj_verify_location(Parser *p);
bool tj_verify_end(Lowerer *l);
/* The dictionary from `start` to `end`, of the current op or one of its parameters. */
bool tj_verify_dictionary(Lowerer *l, const char *start, const char *end);

/* check_elements.c: as tj_text_elements_type. */
TypeRef tj_verify_elements_here(Parser *p, TypeRef memref, Shape *shape);

/* check_dialect_attr.c: `#dialect.name<...>` or `#dialect<name ...>`. */
bool tj_verify_dialect_attr(Parser *p);
/* `<a, b>`, as the body of the attribute `name`, such as "arith.fastmath". */
bool tj_verify_body(Parser *p, const char *name);

/* check_field.c: whether the value at the cursor, which stays, is of the kind for the field `name`.
 */
bool tj_verify_field(Parser *p, Text name);

#endif
