/* The ways to read an op that has no row: a template, a kernel for any shape, or a recipe. */
#ifndef TJ_READ_FOREIGN_FOREIGN_H
#define TJ_READ_FOREIGN_FOREIGN_H

#include "read/dialect.h"
#include "read/foreign/spell.h"

/* The question whose key is the spelling's. */
Question tj_question_of(const Spelling *spelling);
/* Asks the store. An answer that the generator failed is an error, and gives NULL. */
const Answer *tj_ask(Reader *r, const Question *question);
/* Fails so that MLIR rewrites the whole module, because of this op. */
bool tj_rewrite_for(Reader *r, const Operation *op);

/* Parses the type at `*text`, in an answer, and moves past it. */
TypeRef tj_parse_answer_type(Reader *r, const char **text);
/* The value as another type of the same parts; false, with no error, if they differ. */
bool tj_retype(Val *value, TypeRef type);

/* Leaves the key padded with zeros, as text to be read must be. */
bool tj_add_to_key(Reader *r, Chars *key, const char *bytes, size_t length);
/* Makes each integer operand that is a constant here one in the key: of the type `only`, or with
 * NULL of any. False if there is none. */
bool tj_spell_constants(Spelling *spelling, TypeRef only);

/* Asks for the template of the spelling's key, and uses it. */
bool tj_use_spelling(const Spelling *spelling, Operation *op);
/* Uses the answer's template, and gives the op its results. */
bool tj_use_template(const Spelling *spelling, Operation *op, const Answer *answer, TypeRef type);

/* Whether the operands' static sizes agree, by the rules that follow an answer's type. */
bool tj_shapes_agree(const Spelling *spelling, const char *rules);

/* Expands an op whose spelling is an outline. */
bool tj_expand_recipe(Spelling *spelling, Operation *op);
/* Whether the op is a part of the recipe being expanded, or ends one of its regions. */
bool tj_is_recipe_op(const Reader *r, const Operation *op);
bool tj_read_recipe_op(Reader *r, Operation *op);

#endif
