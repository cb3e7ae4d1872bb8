/* The llvm dialect's matrix intrinsics. A matrix is a flat vector, column after column. */
#include "read/vector/vector.h"

typedef struct Matrix {
    int64_t rows, columns;
    TypeRef column;
} Matrix;

static bool find_matrix(Reader *r, const Operation *op, TypeRef type, const char *rows,
                        const char *columns, Matrix *matrix)
{
    if (!tj_check_row(r, type) || !tj_attr_int(r, tj_require_attr(r, op, rows), &matrix->rows) ||
        !tj_attr_int(r, tj_require_attr(r, op, columns), &matrix->columns))
        return false;
    int64_t count;
    if (matrix->rows < 1 || __builtin_mul_overflow(matrix->rows, matrix->columns, &count) ||
        (uint64_t)count != type->count)
        return tj_op_error(r, "has %s and %s that do not fill %s", rows, columns,
                           tj_type_text(r, type));
    matrix->column = tj_row_type(r, type->element, (uint64_t)matrix->rows);
    return matrix->column != NULL;
}

static bool parse_transpose(Reader *r, Operation *op)
{
    return tj_parse_conversion(r, op, "into");
}

static bool lower_transpose(Reader *r, Operation *op)
{
    Val source = op->operands.at[0];
    Matrix m;
    if (!find_matrix(r, op, source.type, "rows", "columns", &m))
        return false;
    int64_t *picks = tj_new_picks(r, source.type);
    for (int64_t i = 0; picks && i < m.rows * m.columns; i++)
        picks[i] = i % m.columns * m.rows + i / m.columns;
    return tj_result(r, op, tj_pick(r, source.type, source, source, picks));
}

static bool parse_multiply(Reader *r, Operation *op)
{
    return tj_parse_operands(r, op) && tj_parse_attr_dict(r, op) && tj_expect(r, ':') &&
           tj_parse_function_type(r, op, 0);
}

static bool lower_multiply(Reader *r, Operation *op)
{
    Val left = op->operands.at[0];
    Val right = op->operands.at[1];
    TypeRef type = tj_result_type(r, op);
    Matrix a, b, product;
    if (!find_matrix(r, op, left.type, "lhs_rows", "lhs_columns", &a) ||
        !find_matrix(r, op, right.type, "lhs_columns", "rhs_columns", &b) ||
        !find_matrix(r, op, type, "lhs_rows", "rhs_columns", &product) ||
        !tj_check_type(r, right.type->element, left.type->element) ||
        !tj_check_type(r, type->element, left.type->element))
        return false;
    bool is_float = type->element->kind == TYPE_FLOAT;
    Val result = tj_undef(r, type);
    for (int64_t j = 0; j < b.columns; j++) {
        Val sum = {0};
        for (int64_t k = 0; k < a.columns; k++) {
            Val factor = tj_splat(r, a.column, tj_get_lane(r, right, (uint32_t)(j * b.rows + k)));
            Val term = tj_apply_combiner(r, is_float ? COMBINE_MULF : COMBINE_MULI,
                                         tj_pick_run(r, a.column, left, k * a.rows), factor);
            sum =
                k ? tj_apply_combiner(r, is_float ? COMBINE_ADDF : COMBINE_ADDI, sum, term) : term;
        }
        result = sum.type ? tj_place_run(r, result, sum, j * a.rows) : result;
    }
    return tj_result(r, op, result);
}

/* The row's code is 1 for a store, whose matrix comes before the address and the stride. */
static bool parse_access(Reader *r, Operation *op)
{
    uint32_t address = op->def->code;
    if (!tj_parse_operands(r, op) || !tj_expect(r, ',') || !tj_expect(r, '<') ||
        !tj_expect_word(r, "stride") || !tj_expect(r, '=') || !tj_parse_operand(r, op) ||
        !tj_expect(r, '>') || !tj_parse_attr_dict(r, op) ||
        !tj_require_operands(r, op, address + 2))
        return false;
    TypeRef matrix = tj_parse_colon_type(r);
    return (address ? tj_resolve(r, op, 0, matrix) : tj_add_result_type(r, op, matrix)) &&
           tj_expect_word(r, address ? "to" : "from") &&
           tj_resolve(r, op, address, tj_parse_type(r)) && tj_expect_word(r, "stride") &&
           tj_resolve(r, op, address + 1, tj_parse_type(r));
}

static bool lower_access(Reader *r, Operation *op)
{
    bool is_store = op->def->code;
    const Val *memory = op->operands.at + is_store;
    TypeRef type = is_store ? op->operands.at[0].type : tj_result_type(r, op);
    Matrix m;
    int64_t is_volatile;
    if (!find_matrix(r, op, type, "rows", "columns", &m) ||
        !tj_check_type(r, memory[0].type, r->ptr) || !tj_check_integer(r, memory[1].type) ||
        !tj_attr_int(r, tj_require_attr(r, op, "isVolatile"), &is_volatile))
        return false;
    unsigned effects = is_volatile ? EFFECT_ORDERED : 0;
    Value stride = tj_int_cast(r, memory[1], r->i64, false).one;
    Val matrix = is_store ? op->operands.at[0] : tj_undef(r, type);
    for (int64_t j = 0; j < m.columns; j++) {
        Address at =
            tj_address_step(r, (Address){memory[0].one, 0}, tj_i64(r, j), stride, type->element);
        if (is_store)
            tj_store(r, tj_pick_run(r, m.column, matrix, j * m.rows), at.base, at.offset, effects);
        else
            matrix = tj_place_run(r, matrix, tj_load(r, m.column, at.base, at.offset, effects),
                                  j * m.rows);
    }
    return is_store || tj_result(r, op, matrix);
}

const OpDef tj_llvm_matrix_ops[] = {
    {"llvm.intr.matrix.transpose", parse_transpose, lower_transpose, 1, 0, 0},
    {"llvm.intr.matrix.multiply", parse_multiply, lower_multiply, 2, 0, 0},
    {"llvm.intr.matrix.column.major.load", parse_access, lower_access, 2, 0, 0},
    {"llvm.intr.matrix.column.major.store", parse_access, lower_access, 3, 0, 1},
    {0},
};
