/* A product of 8- or 16-bit integers into 32 bits, by the instructions of dots.c. Both inputs are
 * copied with each group as an i32, and then it is a product like any other. Sums wrap, so their
 * order cannot show.
 *
 * The instruction sees each input x as x + offset, where the offset changes its signedness. With
 * z = zero point + offset, and n points of depth, the sums therefore start from
 *
 *     start - z_spread * (total of the column - n * z_packed) - z_packed * total of the row */
#include "lower/floats/formula.h"
#include "lower/sums/sum.h"

enum { MIN_ROWS = 2, MIN_DEPTH = 8 };

static const Instruction instructions[] = {
    {SIMD_USDOT, TY_I8, true},  {SIMD_USDOT_VEX, TY_I8, true},  {SIMD_SDOT, TY_I8, false},
    {SIMD_SDOT, TY_I16, false}, {SIMD_SDOT_VEX, TY_I16, false}, {SIMD_MADD, TY_I16, false},
};

typedef struct Product {
    Dot dot;
    TypedValue zeros[2]; /* z, by input */
    TypedValue depth;
    Access row_totals;
} Product;

/* Its product with ones. */
static void total_input(const Sum *sum, Dot dot, uint32_t input, Access totals)
{
    Lowerer *l = sum->l;
    Access operands[3] = {[2] = totals}, zero = tj_scalar_access(tj_zero(l, l->i32));
    operands[input] = sum->operands[input];
    operands[!input] = tj_scalar_access(
        tj_int_const(l, l->i32, dot.instruction.lane == TY_I8 ? 0x01010101 : 0x00010001));
    Structured s = tj_map_over(sum, tj_loops_moving(sum, &totals) | sum->depth, tj_dot_body(l, dot),
                               operands, 3);
    s.body.is_product = false;
    s.start = tj_arena_copy(&l->local, &zero, sizeof zero);
    tj_emit_structured(l, &s);
}

static void total_columns(const Sum *sum, const Packing *packing, Access totals)
{
    const Product *p = packing->context;
    total_input(sum, p->dot, p->dot.packed, totals);
}

enum { START, COLUMN_TOTAL, ROW_TOTAL, SPREAD_ZERO, PACKED_ZERO, DEPTH, NUM_TERMS };

static bool build_start(Lowerer *l, const Body *body, const TypedValue *args, TypedValue *results)
{
    (void)body;
    TypedValue column = tj_apply_int(l, INT_SUB, args[COLUMN_TOTAL],
                                     tj_apply_int(l, INT_MUL, args[DEPTH], args[PACKED_ZERO]));
    TypedValue excess =
        tj_apply_int(l, INT_ADD, tj_apply_int(l, INT_MUL, args[SPREAD_ZERO], column),
                     tj_apply_int(l, INT_MUL, args[PACKED_ZERO], args[ROW_TOTAL]));
    *results = tj_apply_int(l, INT_SUB, args[START], excess);
    return !tj_failed(l->diag);
}

static bool is_zero(const Lowerer *l, TypedValue number)
{
    return !tj_known_or(l, number.one, 1);
}

/* A start that is the same in every row stays small. Any other goes to the sums. */
static void correct_start(Sum *sum, const Packing *packing, Access totals, Scratch *scratch)
{
    Lowerer *l = sum->l;
    const Product *p = packing->context;
    Access *start = tj_start_of(sum), to = *tj_sums_of(sum);
    LoopSet loops = sum->parallel & ~packing->roles.rows;
    bool is_small = start && !(tj_loops_moving(sum, start) & ~loops) && p->row_totals.scalar.type;
    if (is_small) {
        Value *strides = tj_copy_strides(sum, NULL);
        Value count = tj_make_dense(sum, loops, tj_i64(l, 1), strides);
        to.address = tj_take_scratch(l, scratch, tj_ir_scaled(&l->ir, count, GROUP_BYTES));
        to.strides = strides;
    }
    Access terms[] = {[START] = start ? *start : to,
                      [COLUMN_TOTAL] =
                          packing->total ? totals : tj_scalar_access(tj_zero(l, l->i32)),
                      [ROW_TOTAL] = p->row_totals,
                      [SPREAD_ZERO] = tj_scalar_access(p->zeros[!p->dot.packed]),
                      [PACKED_ZERO] = tj_scalar_access(p->zeros[p->dot.packed]),
                      [DEPTH] = tj_scalar_access(p->depth),
                      [NUM_TERMS] = to};
    if (!p->row_totals.scalar.type) { /* it is from before the columns were split into strips */
        Value *strides = tj_copy_strides(sum, NULL);
        memcpy(strides, p->row_totals.strides,
               (size_t)tj_first_loop(packing->roles.columns) * sizeof *strides);
        terms[ROW_TOTAL].strides = strides;
    }
    Structured s =
        tj_map_over(sum, is_small ? loops : sum->parallel,
                    (Body){build_start, .key = {"", 0}, .cost = NUM_TERMS}, terms, NUM_TERMS + 1);
    tj_emit_structured(l, &s);
    if (is_small)
        *start = to;
    else
        tj_drop_start(sum);
}

static void emit_strips(Sum *sum, const Packing *packing, Access totals)
{
    const Product *p = packing->context;
    Scratch scratch = {0};
    if (packing->total || !p->row_totals.scalar.type)
        correct_start(sum, packing, totals, &scratch);
    tj_emit_sum(sum);
    tj_return_scratch(sum->l, &scratch);
}

static bool choose_instruction(const Sum *sum, Instruction *chosen)
{
    Lowerer *l = sum->l;
    uint32_t bits = 0;
    for (uint32_t i = 0; i < 2; i++) {
        TypeRef element = sum->operands[i].element;
        if (!tj_is_integer(element) || (element->bits != 8 && element->bits != 16))
            return false;
        bits = element->bits > bits ? element->bits : bits;
    }
    for (size_t i = 0; i < sizeof instructions / sizeof *instructions; i++) {
        *chosen = instructions[i];
        if (tj_type_bits((Type)chosen->lane) >= bits && tj_has_dot(l, *chosen))
            return true;
    }
    return false;
}

static Conversion conversion_of(const Sum *sum, Product *p, uint32_t input, int loop)
{
    Lowerer *l = sum->l;
    const Multiplicand *m = &sum->parts.body.multiplicands[input];
    TypeRef lane = p->dot.instruction.lane == TY_I8 ? l->i8 : l->i16;
    bool wants_unsigned = p->dot.instruction.is_unsigned && input != p->dot.packed;
    bool flips =
        sum->operands[input].element->bits == lane->bits && m->is_unsigned != wants_unsigned;
    int64_t offset = flips ? (wants_unsigned ? 1 : -1) * (1 << (lane->bits - 1)) : 0;
    TypedValue zero = m->zero_input ? sum->operands[m->zero_input].scalar
                                    : tj_int_const(l, l->i32, m->zero_point);
    p->zeros[input] = with(l, zero, INT_ADD, offset);
    return (Conversion){
        l->i32, GROUP_BYTES / (uint32_t)lane->size_bytes, loop, lane, m->is_unsigned, flips};
}

static void total_rows(const Sum *sum, const Roles *roles, Product *p, Scratch *scratch)
{
    Lowerer *l = sum->l;
    p->row_totals = tj_scalar_access(tj_zero(l, l->i32));
    if (is_zero(l, p->zeros[roles->packed]))
        return;
    Value *strides = tj_copy_strides(sum, NULL);
    Value count = tj_make_dense(sum, sum->parallel & ~roles->columns, tj_i64(l, 1), strides);
    Value address = tj_take_scratch(l, scratch, tj_ir_scaled(&l->ir, count, GROUP_BYTES));
    p->row_totals = (Access){l->i32, address, strides, {0}};
    total_input(sum, p->dot, !roles->packed, p->row_totals);
}

/* The zero points are no longer inputs. */
static void replace_body(Sum *sum, Dot dot)
{
    uint32_t count = sum->num_operands - sum->parts.num_inputs;
    memmove(sum->operands + 2, tj_sums_of(sum), count * sizeof(Access));
    sum->num_operands = 2 + count;
    sum->parts.num_inputs = 2;
    sum->parts.body = tj_dot_body(sum->l, dot);
}

bool tj_emit_narrow_integers(Sum *sum, const Roles *roles)
{
    Lowerer *l = sum->l;
    Product p = {.dot.packed = (uint8_t)roles->packed};
    Access *spread = &sum->operands[!roles->packed];
    double depth = tj_count_points(sum, sum->depth);
    if (!sum->parts.body.has_multiplicands || tj_sums_of(sum)->element != l->i32 ||
        !tj_can_pack(sum, roles) || depth < MIN_DEPTH ||
        (tj_count_points(sum, roles->rows) < MIN_ROWS &&
         !tj_is_constant_input(sum, &sum->operands[roles->packed])) ||
        !choose_instruction(sum, &p.dot.instruction))
        return false;
    int64_t group = GROUP_BYTES / tj_type_bytes((Type)p.dot.instruction.lane);
    int loop = tj_choose_grouped_loop(sum, spread, group);
    Conversion of_spread = conversion_of(sum, &p, !roles->packed, loop);
    Packing packing = {*roles, conversion_of(sum, &p, roles->packed, loop), tj_trips_of(sum, loop),
                       .emit = emit_strips, .context = &p};
    packing.total = is_zero(l, p.zeros[!roles->packed]) ? NULL : total_columns;
    p.depth = tj_int_const(l, l->i32, (int64_t)depth);
    sum->trips[loop] = tj_i64(l, tj_round_up(packing.count, group) / group);
    replace_body(sum, p.dot);
    Scratch scratch = {0};
    *spread = tj_converted(sum, &of_spread, packing.count, *spread, &scratch);
    total_rows(sum, roles, &p, &scratch);
    tj_emit_packed(sum, &packing);
    tj_return_scratch(l, &scratch);
    return true;
}
