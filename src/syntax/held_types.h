/* The syntax of the types of mlir/held_types.h. Each starts after the `<` and stops at the `>`. */
#ifndef TJ_SYNTAX_HELD_TYPES_H
#define TJ_SYNTAX_HELD_TYPES_H

#include "syntax/parse.h"

TypeRef tj_parse_quantized(Parser *p, const char *start);
TypeRef tj_parse_shape_type(Parser *p, const char *start);

#endif
