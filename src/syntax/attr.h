/* The syntax of attributes. Reading one only finds its end; mlir/attr.h decodes the few that
 * matter. */
#ifndef TJ_SYNTAX_ATTR_H
#define TJ_SYNTAX_ATTR_H

#include "syntax/lex.h"

/* For custom syntax: the keyword, number or symbol at the cursor, as an attribute. */
static inline Attr tj_attr_here(const Parser *p)
{
    return tj_text_attr(p->at);
}

/* Any attribute, with its `: type` if it has one. */
Attr tj_parse_attr(Parser *p);
/* The same without a `: type`, where a colon that follows belongs to the op. */
Attr tj_parse_untyped_attr(Parser *p);
/* The same as tj_parse_attr and then tj_attr_type, in one pass. */
Attr tj_parse_typed_attr(Parser *p, TypeRef *type);
/* A word or a string. */
bool tj_parse_attr_name(Parser *p, Text *name);
/* `{name = value, ...}`, added to the op. */
bool tj_parse_dictionary(Parser *p, Operation *op);
/* One number as `type`, in type->size_bytes. */
bool tj_parse_literal(Parser *p, TypeRef type, uint8_t *bytes);

static inline bool tj_parse_attr_dict(Parser *p, Operation *op) /* optional */
{
    return *p->at != '{' || tj_parse_dictionary(p, op);
}

static inline bool tj_parse_attr_dict_with_keyword(Parser *p, Operation *op) /* optional */
{
    return !tj_eat_word(p, "attributes") || tj_parse_dictionary(p, op);
}

/* The attribute, which is checked, or the type that is all of `spelling`. NULL after an error. */
Attr tj_spelled_attr(Lowerer *l, Text spelling);
TypeRef tj_spelled_type(Lowerer *l, Text spelling);

bool tj_parse_alias_definition(Parser *p);
/* What `#name` or `!name` stands for; NULL or empty if it is not an alias defined so far. `name`
 * includes the sigil. */
const char *tj_find_alias(Lowerer *l, Text name);
Text tj_alias_text(Lowerer *l, Text name);
TypeRef tj_find_type_alias(Lowerer *l, Text name);

#endif
