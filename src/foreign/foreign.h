/* The ways to read an op that has no row: a template or a recipe. */
#ifndef TJ_FOREIGN_FOREIGN_H
#define TJ_FOREIGN_FOREIGN_H

#include "foreign/spell.h"
#include "syntax/parse.h"

/* Reads an op that has no row, or was declined. The cursor is at op->start, and `op` is empty but
 * for that, is_generic and num_named_results. Leaves the cursor after the op, before any location,
 * with a tj_result for each result. */
bool tj_read_foreign(Parser *p, Operation *op);
/* The same for an op from any other source, which is whole, and whose name is at op->start. Ops
 * with the same `form`, unless it is NULL, have the same name and attributes. */
bool tj_lower_foreign(Lowerer *l, Operation *op, const void *form);

/* Whether an op of this name, here, can mean something without the rest of its module. */
bool tj_may_stand_alone(const Lowerer *l, Text name);
/* Whether a module's `transform` ops are passed over. They say how to compile a program, and are no
 * part of it, unless the user's passes apply them. */
bool tj_drops_scripts(const Lowerer *l);
/* machine_op.c */
bool tj_is_machine_op(Text name);
bool tj_use_machine_op(Spelling *spelling, Operation *op, Text name);

/* The question whose key is the spelling's. */
Question tj_question_of(const Spelling *spelling);
/* Asks the store. An answer that the generator failed is an error, and gives NULL. */
const Answer *tj_ask(Lowerer *l, const Question *question);
/* Fails so that MLIR rewrites the whole module, because of this op. */
bool tj_rewrite_for(Lowerer *l, const Operation *op);
/* unknown.c: fails for a name that is surely misspelt, so that no generator is asked about it. */
bool tj_check_op_name(Lowerer *l, const Operation *op);

/* Parses the type at `*text`, in an answer, and moves past it. */
TypeRef tj_parse_answer_type(Lowerer *l, const char **text);
/* The value as another type of the same parts; false, with no error, if they differ. */
bool tj_retype(TypedValue *value, TypeRef type);

/* Makes each integer operand that is a constant here one in the key: of the type `only`, or with
 * NULL of any. False if there is none. */
bool tj_spell_constants(Spelling *spelling, TypeRef only);

/* Asks for the template of the spelling's key, and uses it. */
bool tj_use_spelling(const Spelling *spelling, Operation *op);
/* Uses an answer's template if the CPU has its features, and gives the op its results. */
bool tj_use_template(const Spelling *spelling, Operation *op, const Template *t, TypeRef type);

/* Expands an op whose spelling is an outline. */
bool tj_expand_recipe(Spelling *spelling, Operation *op);
/* Whether the op is a part of the recipe being expanded, or ends one of its regions. */
bool tj_is_recipe_op(const Lowerer *l, const Operation *op);
bool tj_read_recipe_op(Parser *p, Operation *op);

/* scalable.c */
/* Whether an op that is spelled for the store is one for tj_read_scalable_op. */
bool tj_is_scalable_spelling(const Spelling *spelling);
bool tj_read_scalable_op(Spelling *spelling, Operation *op);

/* A type of another dialect that is built in, as an i8 that holds nothing. */
#define ML_PROGRAM_TOKEN "!ml_program.token"

#endif
