/* Turns affine expressions into IR or into a memref's strides. */
#include "lower/affine.h"

#include "mlir/hooks.h"

bool tj_affine_add_leaf(Lowerer *l, Operation *op, AffineCode code, int64_t number)
{
    if (!TJ_RESERVE(l->scratch, op->numbers, 2))
        return false;
    int64_t *leaf = op->numbers.at + op->numbers.count;
    op->numbers.count += 2;
    leaf[0] = code;
    leaf[1] = number;
    return true;
}

bool tj_affine_add_set(Lowerer *l, Operation *op, Attr set, AffineShape *shape)
{
    if (!tj_affine_add_map(l, op, set, 0, AFFINE_BOTH, shape))
        return false;
    if (shape->num_results)
        return true;
    const int64_t always[] = {AFFINE_CONSTANT, 0, AFFINE_CONSTANT, 0, AFFINE_EQUAL};
    for (size_t i = 0; i < sizeof always / sizeof *always; i++)
        if (!tj_add_number(l, op, always[i]))
            return false;
    return true;
}

static Value divide(Lowerer *l, AffineCode code, Value a, Value divisor)
{
    if (code == AFFINE_MOD)
        return tj_index_mod(l, a, divisor);
    return (code == AFFINE_FLOOR_DIV ? tj_index_floor_div : tj_index_ceil_div)(l, a, divisor);
}

Value tj_affine_apply(Lowerer *l, AffineCode code, Value a, Value b)
{
    IrBuilder *builder = &l->ir;
    switch (code) {
    case AFFINE_ADD: return tj_index_add(l, a, b);
    case AFFINE_SUB: return tj_index_sub(l, a, b);
    case AFFINE_MUL: return tj_index_mul(l, a, b);
    case AFFINE_MIN: return tj_ir_select(builder, tj_index_compare(l, ICMP_SLT, a, b), a, b);
    case AFFINE_MAX: return tj_ir_select(builder, tj_index_compare(l, ICMP_SGT, a, b), a, b);
    case AFFINE_EQUAL: return tj_index_compare(l, ICMP_EQ, a, b);
    case AFFINE_AT_LEAST: return tj_index_compare(l, ICMP_SGE, a, b);
    case AFFINE_AT_MOST: return tj_index_compare(l, ICMP_SLE, a, b);
    case AFFINE_BOTH: return tj_ir_binary(builder, OP_AND, a, b);
    default: return divide(l, code, a, b);
    }
}

bool tj_affine_run(Lowerer *l, const Operation *op, TypedValues *values)
{
    TypedValue *stack = TJ_NEW(&l->local, TypedValue, op->numbers.count / 2);
    if (!stack)
        return false;
    uint32_t depth = 0;
    for (uint32_t i = 0; i < op->numbers.count; i++) {
        AffineCode code = (AffineCode)op->numbers.at[i];
        if (code == AFFINE_CONSTANT) {
            stack[depth++] = tj_typed(l->index, tj_i64(l, op->numbers.at[++i]));
        } else if (code == AFFINE_OPERAND) {
            uint32_t position = (uint32_t)op->numbers.at[++i];
            if (TJ_UNLIKELY(position >= op->operands.count))
                return tj_require_operands(l, op, position + 1);
            if (TJ_UNLIKELY(op->operands.at[position].type != l->index))
                return tj_check_indices(l, (TypedValues){op->operands.at + position, 1});
            stack[depth++] = op->operands.at[position];
        } else {
            depth--;
            Value value = tj_affine_apply(l, code, stack[depth - 1].one, stack[depth].one);
            stack[depth - 1] = tj_typed(code >= AFFINE_EQUAL ? l->i1 : l->index, value);
        }
    }
    *values = (TypedValues){stack, depth};
    return true;
}

bool tj_attr_permutation(Lowerer *l, Attr map, uint32_t num_dims, Ints *dims)
{
    Operation program = {0};
    AffineShape shape;
    if (!tj_affine_add_map(l, &program, map, 0, AFFINE_NONE, &shape))
        return false;
    bool ok = shape.num_dims == num_dims && shape.num_inputs == num_dims &&
              program.numbers.count == 2 * shape.num_results;
    int64_t *at = program.numbers.at;
    uint64_t seen = 0;
    for (size_t i = 0; ok && i < shape.num_results; i++) {
        bool is_dim = at[2 * i] == AFFINE_OPERAND;
        int64_t number = at[2 * i + 1];
        ok = is_dim ? !(seen >> number & 1) : number == 0;
        seen |= is_dim ? UINT64_C(1) << number : 0;
        at[i] = is_dim ? number : -1;
    }
    *dims = (Ints){at, shape.num_results};
    return ok || tj_op_error(l, "needs a map that permutes %u dimensions", num_dims);
}

/* Layouts. A linear form is a coefficient for each dimension and then a constant; whatever depends
 * on a symbol is DYNAMIC. */

static int64_t combine_coefficients(AffineCode code, int64_t a, int64_t b)
{
    if (code == AFFINE_MUL && (a == 0 || b == 0))
        return 0;
    if (a == DYNAMIC || b == DYNAMIC)
        return DYNAMIC;
    if (code == AFFINE_MUL)
        return (int64_t)((uint64_t)a * (uint64_t)b);
    return (int64_t)(code == AFFINE_ADD ? (uint64_t)a + (uint64_t)b : (uint64_t)a - (uint64_t)b);
}

static bool has_no_dims(const int64_t *form, uint32_t rank)
{
    for (uint32_t i = 0; i < rank; i++)
        if (form[i])
            return false;
    return true;
}

/* Leaves the result in `a`. False if it is not linear. */
static bool combine_forms(AffineCode code, int64_t *a, const int64_t *b, uint32_t rank)
{
    if (code == AFFINE_ADD || code == AFFINE_SUB) {
        for (uint32_t i = 0; i <= rank; i++)
            a[i] = combine_coefficients(code, a[i], b[i]);
        return true;
    }
    bool is_a_scale = has_no_dims(a, rank);
    if (code != AFFINE_MUL || (!is_a_scale && !has_no_dims(b, rank)))
        return false;
    int64_t scale = is_a_scale ? a[rank] : b[rank];
    for (uint32_t i = 0; i <= rank; i++)
        a[i] = combine_coefficients(code, is_a_scale ? b[i] : a[i], scale);
    return true;
}

const int64_t *tj_affine_linear_forms(Lowerer *l, const Operation *program, uint32_t rank)
{
    size_t width = (size_t)rank + 1;
    int64_t *stack = TJ_NEW(&l->local, int64_t, program->numbers.count / 2 * width);
    int64_t *top = stack;
    for (uint32_t i = 0; stack && i < program->numbers.count; i++) {
        AffineCode code = (AffineCode)program->numbers.at[i];
        if (code > AFFINE_OPERAND) {
            top -= width;
            if (!combine_forms(code, top - width, top, rank))
                return NULL;
            continue;
        }
        int64_t number = program->numbers.at[++i];
        memset(top, 0, width * sizeof *top);
        if (code == AFFINE_OPERAND && number < rank)
            top[number] = 1;
        else
            top[rank] = code == AFFINE_CONSTANT ? number : DYNAMIC;
        top += width;
    }
    return stack;
}

static bool is_identity_map(const Operation *program, uint32_t rank)
{
    if (program->numbers.count != 2 * rank)
        return false;
    for (size_t i = 0; i < rank; i++)
        if (program->numbers.at[2 * i] != AFFINE_OPERAND ||
            program->numbers.at[2 * i + 1] != (int64_t)i)
            return false;
    return true;
}

static const LayoutMap *keep_map(Lowerer *l, Attr map, const Operation *program, AffineShape shape)
{
    Arena *arena = l->module->arena;
    Text text = tj_text_extent(l, tj_attr_text(map));
    uint32_t length = program->numbers.count;
    LayoutMap kept = {
        .spelling = tj_arena_string(arena, text.at, text.length),
        .program =
            length ? tj_arena_copy(arena, program->numbers.at, length * sizeof(int64_t)) : NULL,
        .length = length,
        .num_symbols = shape.num_inputs - shape.num_dims,
        .num_results = shape.num_results};
    return tj_failed(l->diag) ? NULL : tj_arena_copy(arena, &kept, sizeof kept);
}

TypeRef tj_memref_with_map(Lowerer *l, TypeRef element, uint32_t rank, const int64_t *shape,
                           Attr map)
{
    Operation program = {0};
    AffineShape map_shape;
    if (!element || !tj_affine_add_map(l, &program, map, 0, AFFINE_NONE, &map_shape))
        return NULL;
    if (map_shape.num_dims != rank) {
        tj_error_at(l, map, "the layout has %u dimensions, but the memref has %u",
                    map_shape.num_dims, rank);
        return NULL;
    }
    if (is_identity_map(&program, rank))
        return tj_type_memref(l, element, rank, shape, NULL, 0, 0);
    const int64_t *form =
        map_shape.num_results == 1 ? tj_affine_linear_forms(l, &program, rank) : NULL;
    if (form && map_shape.num_inputs == rank)
        return tj_type_memref(l, element, rank, shape, form, form[rank], 0);
    int64_t unknown[MAX_RANK];
    for (uint32_t i = 0; i < rank; i++)
        unknown[i] = DYNAMIC;
    SourceType key = {.kind = TYPE_MEMREF,
                      .element = element,
                      .rank = rank,
                      .shape = shape,
                      .strides = form ? form : unknown,
                      .offset = form ? form[rank] : 0,
                      .has_layout = true,
                      .is_mapped = !form,
                      .map = keep_map(l, map, &program, map_shape)};
    return key.map ? tj_type_intern(l, &key) : NULL;
}
