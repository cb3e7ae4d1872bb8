/* The llvm dialect's matrix intrinsics. A matrix is a flat vector, column after column. */
#include "dialects/dialect.h"
#include "lower/vector/vector.h"

typedef struct Matrix {
    int64_t rows, columns;
    TypeRef column;
} Matrix;

static bool find_matrix(Lowerer *l, const Operation *op, TypeRef type, const char *rows,
                        const char *columns, Matrix *matrix)
{
    if (!tj_check_row(l, type) || !tj_attr_int(l, tj_require_attr(l, op, rows), &matrix->rows) ||
        !tj_attr_int(l, tj_require_attr(l, op, columns), &matrix->columns))
        return false;
    int64_t count;
    if (matrix->rows < 1 || __builtin_mul_overflow(matrix->rows, matrix->columns, &count) ||
        (uint64_t)count != type->count)
        return tj_op_error(l, "has %s and %s that do not fill %s", rows, columns,
                           tj_type_text(l, type));
    matrix->column = tj_row_type(l, type->element, (uint64_t)matrix->rows);
    return matrix->column != NULL;
}

static bool parse_transpose(Parser *p, Operation *op)
{
    return tj_parse_conversion(p, op, "into");
}

static bool lower_transpose(Lowerer *l, Operation *op)
{
    TypedValue source = op->operands.at[0];
    Matrix m;
    if (!find_matrix(l, op, source.type, "rows", "columns", &m))
        return false;
    int64_t *picks = tj_new_picks(l, source.type);
    for (int64_t i = 0; picks && i < m.rows * m.columns; i++)
        picks[i] = i % m.columns * m.rows + i / m.columns;
    return tj_result(l, op, tj_pick(l, source.type, source, source, picks));
}

static bool parse_multiply(Parser *p, Operation *op)
{
    return tj_parse_operands(p, op) && tj_parse_attr_dict(p, op) && tj_expect(p, ':') &&
           tj_parse_function_type(p, op, 0);
}

static bool lower_multiply(Lowerer *l, Operation *op)
{
    TypedValue left = op->operands.at[0];
    TypedValue right = op->operands.at[1];
    TypeRef type = tj_result_type(l, op);
    Matrix a, b, product;
    if (!find_matrix(l, op, left.type, "lhs_rows", "lhs_columns", &a) ||
        !find_matrix(l, op, right.type, "lhs_columns", "rhs_columns", &b) ||
        !find_matrix(l, op, type, "lhs_rows", "rhs_columns", &product) ||
        !tj_check_type(l, right.type->element, left.type->element) ||
        !tj_check_type(l, type->element, left.type->element))
        return false;
    bool is_float = type->element->kind == TYPE_FLOAT;
    TypedValue result = tj_undef(l, type);
    for (int64_t j = 0; j < b.columns; j++) {
        TypedValue sum = {0};
        for (int64_t k = 0; k < a.columns; k++) {
            TypedValue factor =
                tj_splat(l, a.column, tj_get_lane(l, right, (uint32_t)(j * b.rows + k)));
            TypedValue term = tj_apply_combiner(l, is_float ? COMBINE_MULF : COMBINE_MULI,
                                                tj_pick_run(l, a.column, left, k * a.rows), factor);
            sum =
                k ? tj_apply_combiner(l, is_float ? COMBINE_ADDF : COMBINE_ADDI, sum, term) : term;
        }
        result = sum.type ? tj_place_run(l, result, sum, j * a.rows) : result;
    }
    return tj_result(l, op, result);
}

/* The row's code is 1 for a store, whose matrix comes before the address and the stride. */
static bool parse_access(Parser *p, Operation *op)
{
    uint32_t address = op->def->code;
    if (!tj_parse_operands(p, op) || !tj_expect(p, ',') || !tj_expect(p, '<') ||
        !tj_expect_word(p, "stride") || !tj_expect(p, '=') || !tj_parse_operand(p, op) ||
        !tj_expect(p, '>') || !tj_parse_attr_dict(p, op) ||
        !tj_require_operands(p->l, op, address + 2))
        return false;
    TypeRef matrix = tj_parse_colon_type(p);
    return (address ? tj_resolve(p, op, 0, matrix) : tj_add_result_type(p->l, op, matrix)) &&
           tj_expect_word(p, address ? "to" : "from") &&
           tj_resolve(p, op, address, tj_parse_type(p)) && tj_expect_word(p, "stride") &&
           tj_resolve(p, op, address + 1, tj_parse_type(p));
}

static bool lower_access(Lowerer *l, Operation *op)
{
    bool is_store = op->def->code;
    const TypedValue *memory = op->operands.at + is_store;
    TypeRef type = is_store ? op->operands.at[0].type : tj_result_type(l, op);
    Matrix m;
    int64_t is_volatile;
    if (!find_matrix(l, op, type, "rows", "columns", &m) ||
        !tj_check_type(l, memory[0].type, l->ptr) || !tj_check_integer(l, memory[1].type) ||
        !tj_attr_int(l, tj_require_attr(l, op, "isVolatile"), &is_volatile))
        return false;
    unsigned effects = is_volatile ? EFFECT_ORDERED : 0;
    Value stride = tj_int_cast(l, memory[1], l->i64, false).one;
    TypedValue matrix = is_store ? op->operands.at[0] : tj_undef(l, type);
    for (int64_t j = 0; j < m.columns; j++) {
        Address at =
            tj_address_step(l, (Address){memory[0].one, 0}, tj_i64(l, j), stride, type->element);
        if (is_store)
            tj_store(l, tj_pick_run(l, m.column, matrix, j * m.rows), at.base, at.offset, effects);
        else
            matrix = tj_place_run(l, matrix, tj_load(l, m.column, at.base, at.offset, effects),
                                  j * m.rows);
    }
    return is_store || tj_result(l, op, matrix);
}

const OpDef tj_llvm_matrix_ops[] = {
    {"llvm.intr.matrix.transpose", parse_transpose, lower_transpose, 1, TRAIT_LLVM, 0},
    {"llvm.intr.matrix.multiply", parse_multiply, lower_multiply, 2, TRAIT_LLVM, 0},
    {"llvm.intr.matrix.column.major.load", parse_access, lower_access, 2, TRAIT_LLVM, 0},
    {"llvm.intr.matrix.column.major.store", parse_access, lower_access, 3, TRAIT_LLVM, 1},
    {0},
};
