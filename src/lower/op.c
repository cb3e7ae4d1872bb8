/* What is done for every op, from whichever source, around its row's own lowering. */
#include "lower/op.h"

#include "lower/layout.h"
#include "lower/scalable/scalable.h"
#include "lower/tensor/state.h"
#include "mlir/limits.h"
#include "mlir/strict.h"

/* Gives an array its first memory. */
#define PLACE(array, room)                                                                         \
    ((array).at = (room), (array).capacity = sizeof(room) / sizeof(__typeof__(*(room))))

/* With room for most ops, which is cheaper than growing each array. */
Operation *tj_new_operation(Arena *arena)
{
    struct Roomy {
        Operation op;
        TypedValue operands[6], results[2];
        TypeRef result_types[2];
        int64_t numbers[16];
        NamedAttr attrs[2];
        uint32_t segments[4];
        Region regions[2];
        RegionArg region_args[4];
    } *roomy = TJ_NEW(arena, struct Roomy, 1);
    if (!roomy)
        return NULL;
    Operation *op = &roomy->op;
    *op = (Operation){0};
    PLACE(op->operands, roomy->operands);
    PLACE(op->results, roomy->results);
    PLACE(op->result_types, roomy->result_types);
    PLACE(op->numbers, roomy->numbers);
    PLACE(op->attrs, roomy->attrs);
    PLACE(op->segments, roomy->segments);
    PLACE(op->regions, roomy->regions);
    PLACE(op->region_args, roomy->region_args);
    return op;
}

enum {
    SEES_FOREIGN = 1,
    SEES_VECTOR = 2,
    SEES_UNTYPED = 4,
    SEES_SCALABLE = 8,
    SEES_MAPPED = 16,
    SEES_TENSOR = 32
};

static inline unsigned kinds_of(TypeRef type)
{
    if (TJ_UNLIKELY(!type))
        return SEES_UNTYPED;
    return (type->is_native ? 0 : SEES_FOREIGN) | (type->kind == TYPE_VECTOR ? SEES_VECTOR : 0) |
           (type->is_scalable ? SEES_SCALABLE : 0) | (type->is_mapped ? SEES_MAPPED : 0) |
           (tj_is_tensor(type) ? SEES_TENSOR : 0);
}

/* Syntax that infers an operand's type cannot take a value that is defined further on. */
static bool fail_untyped(Lowerer *l, const Operation *op)
{
    const TypedValue *operand = op->operands.at;
    while (operand->type)
        operand++;
    Text name = tj_sigil_name_at(operand->data);
    return tj_error_at(l, name.at, "%.*s is not defined", (int)name.length, name.at);
}

static inline unsigned kinds_in(const Operation *op)
{
    unsigned kinds = op->def->traits & TRAIT_BUFFERS ? SEES_TENSOR : 0;
    for (uint32_t i = 0; i < op->operands.count; i++)
        kinds |= kinds_of(op->operands.at[i].type);
    for (uint32_t i = 0; i < op->result_types.count; i++)
        kinds |= kinds_of(op->result_types.at[i]);
    return kinds;
}

/* What the op has viewed or made is used until it ends. */
static bool lower_with_tensors(Lowerer *l, Operation *op, unsigned kinds)
{
    if (kinds & (SEES_FOREIGN | SEES_SCALABLE) && !(op->def->traits & TRAIT_ANY_TYPE))
        return tj_needs_rewrite(l, op->start, "tensors beside such types");
    uint32_t first = tj_num_in_use(l);
    Tensors *t = tj_tensors(l);
    if (!t)
        return false;
    if (!t->entry_slot && l->function_type && l->ir.block == ENTRY_BLOCK)
        t->entry_slot = tj_ir_raw(&l->ir, (Op){.code = OP_NOP});
    t->num_open_ops++;
    bool is_lowered = tj_lower_tensor_op(l, op);
    t->num_open_ops--;
    if (!is_lowered)
        return false;
    tj_end_uses(l, first);
    return true;
}

static inline bool lower_by_row(Lowerer *l, Operation *op, unsigned kinds)
{
    if (TJ_UNLIKELY(kinds & SEES_MAPPED) && !tj_admit_mapped(l, op))
        return false;
    if (TJ_UNLIKELY(kinds & SEES_TENSOR))
        return lower_with_tensors(l, op, kinds);
    if (TJ_UNLIKELY(kinds & (SEES_FOREIGN | SEES_SCALABLE)) && !(op->def->traits & TRAIT_ANY_TYPE))
        return kinds & SEES_SCALABLE ? tj_lower_scalable(l, op) : tj_decline(l);
    if ((kinds & SEES_VECTOR) && (op->def->traits & TRAIT_ELEMENTWISE))
        return tj_lower_elementwise(l, op);
    return op->def->lower(l, op);
}

bool tj_lower_op(Lowerer *l, Operation *op)
{
    return lower_by_row(l, op, kinds_in(op));
}

bool tj_lower_with_care(Lowerer *l, Operation *op)
{
    const OpDef *def = op->def;
    unsigned kinds = kinds_in(op);
    if (TJ_UNLIKELY(kinds & SEES_UNTYPED))
        return fail_untyped(l, op);
    if (TJ_UNLIKELY(def->num_operands != VARIADIC &&
                    op->operands.count != (uint8_t)def->num_operands))
        return tj_op_error(l, "takes %d operand%s, not %u", def->num_operands,
                           def->num_operands == 1 ? "" : "s", op->operands.count);
    if (TJ_UNLIKELY(l->region && l->region->lower))
        return l->region->lower(l, op);
    uint32_t num_ops = l->ir.function.num_ops;
    if (!lower_by_row(l, op, kinds))
        return false;
    bool is_simple = l->function_type && !op->regions.count &&
                     !(kinds & SEES_TENSOR); /* a region's ops count themselves */
    return (!is_simple || tj_count_expansion(l, l->ir.function.num_ops - num_ops)) &&
           (op->def != def || tj_verify_op(l, op));
}

bool tj_check_each_result(Lowerer *l, const Operation *op)
{
    if (op->results.count != op->result_types.count)
        return tj_op_error(l, "has %u result%s, not %u", op->results.count,
                           op->results.count == 1 ? "" : "s", op->result_types.count);
    for (uint32_t i = 0; i < op->results.count; i++)
        if (TJ_UNLIKELY(op->results.at[i].type != op->result_types.at[i]))
            return tj_op_error(l, "gives %s as result %u, not %s",
                               tj_type_text(l, op->results.at[i].type), i,
                               tj_type_text(l, op->result_types.at[i]));
    return true;
}

bool tj_lower_generic(Lowerer *l, Operation *op)
{
    return (!op->attrs.count || tj_find_segments(l, op)) && tj_lower_checked(l, op) &&
           (!op->result_types.count || tj_check_results(l, op));
}

bool tj_misplace(Lowerer *l)
{
    return l->region ? tj_unsupported(l, "must be directly in a module")
                     : tj_unsupported(
                           l, "must be inside a function, such as 'func.func @main() { ... }'");
}

bool tj_check_structure(Lowerer *l, const Operation *op)
{
    if (op->regions.count && !(op->def->traits & TRAIT_REGIONS))
        return tj_op_error(l, "takes no regions");
    return !op->successors.count || op->def->traits & TRAIT_SUCCESSORS ||
           tj_op_error(l, "takes no successors");
}

bool tj_check_lowered(Lowerer *l, const void *at, Text name)
{
    if (!tj_needs_verifying(l, at) || tj_text_is(name, "module"))
        return true;
    for (const char *prefixes = LOWERED_OPS; *prefixes;) {
        Text prefix = tj_next_word(&prefixes);
        if (name.length >= prefix.length && memcmp(name.at, prefix.at, prefix.length) == 0)
            return true;
    }
    l->result->is_final = true;
    return tj_error_at(l, at, "'%.*s' " NOT_LOWERED "%s", (int)name.length, name.at,
                       tj_option(l->diag, OPTION_STRICT));
}

bool tj_check_operand(Lowerer *l, const Operation *op, uint32_t index, TypeRef type)
{
    if (!type)
        return false;
    if (index >= op->operands.count)
        return tj_op_error(l, "needs at least %u operand%s", index + 1, index ? "s" : "");
    return op->operands.at[index].type == type ||
           tj_op_error(l, "takes operand %u as %s, but that value is %s", index,
                       tj_type_text(l, type), tj_type_text(l, op->operands.at[index].type));
}
