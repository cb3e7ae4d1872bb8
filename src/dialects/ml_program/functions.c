/* The functions of ml_program, which are `func.func`s by other names. A subgraph's ops run in the
 * order that they are written, so each value must be defined before it is used. */
#include "dialects/dialect.h"
#include "dialects/func/func.h"

static bool lower_end(Lowerer *l, Operation *op)
{
    const char *parent = op->def->code ? "ml_program.subgraph" : "ml_program.func";
    const Operation *owner = l->region->owner;
    if (!owner || !owner->def || strcmp(owner->def->name, parent) != 0)
        return tj_op_error(l, "must be directly in an '%s'", parent);
    return tj_lower_func_return(l, op);
}

const OpDef tj_ml_program_function_ops[] = {
    {"ml_program.func", tj_parse_func, tj_lower_func, 0, TRAIT_IN_MODULE | TRAIT_REGIONS, 0},
    {"ml_program.subgraph", tj_parse_func, tj_lower_func, 0, TRAIT_IN_MODULE | TRAIT_REGIONS, 0},
    {"ml_program.return", tj_parse_typed_operands, lower_end, VARIADIC, TRAIT_ENDS_BLOCK, false},
    {"ml_program.output", tj_parse_typed_operands, lower_end, VARIADIC, TRAIT_ENDS_BLOCK, true},
    {0},
};
