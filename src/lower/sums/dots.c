/* Bodies for the instructions that multiply a *group* of two or four lanes and add the products to
 * one sum. Each group is an element of 32 bits, of the type of the sums. */
#include "lower/floats/formula.h"
#include "lower/sums/sum.h"

/* An instruction that exists for the widest register exists for all. */
bool tj_has_dot(Lowerer *l, Instruction instruction)
{
    return tj_row_type(l, l->i32, BLOCK_BYTES / GROUP_BYTES) && /* which starts Simd */
           tj_simd_has(tj_simd_of(l), instruction.code, (Type)instruction.lane,
                       tj_simd_register(l->module, MAX_VECTOR_BYTES));
}

static TypedValue add_dots(Lowerer *l, Instruction how, TypedValue sums, TypedValue a, TypedValue b)
{
    TypedValue result;
    Value *parts = tj_new_typed(l, &result, sums.type);
    Simd *s = tj_simd_of(l);
    for (uint32_t i = 0; parts && i < sums.type->num_parts; i++) {
        Value inputs[] = {tj_parts(&sums)[i], tj_parts(&a)[i], tj_parts(&b)[i]};
        Type reg = tj_simd_type(s, inputs[0]);
        if (how.code == SIMD_MADD)
            inputs[1] = tj_simd(s, SIMD_MADD, TY_I16, reg, inputs + 1);
        parts[i] = how.code == SIMD_MADD ? tj_simd(s, SIMD_ADD, TY_I32, reg, inputs)
                                         : tj_simd(s, how.code, (Type)how.lane, reg, inputs);
    }
    return parts ? result : sums;
}

static bool build_dot(Lowerer *l, const Body *body, const TypedValue *args, TypedValue *results)
{
    const Dot *dot = body->context;
    bool is_scalar = args->type->kind != TYPE_VECTOR;
    TypeRef type = is_scalar ? tj_row_type(l, args->type, BLOCK_BYTES / GROUP_BYTES) : args->type;
    TypedValue rows[3];
    for (unsigned i = 0; type && i < 3; i++)
        rows[i] = is_scalar ? tj_splat(l, type, args[i]) : args[i];
    if (!type || tj_failed(l->diag))
        return false;
    TypedValue sums = add_dots(l, dot->instruction, rows[2], rows[!dot->packed], rows[dot->packed]);
    *results = is_scalar ? tj_get_lane(l, sums, 0) : sums;
    return !tj_failed(l->diag);
}

Body tj_dot_body(Lowerer *l, Dot dot)
{
    const char *kept = tj_arena_copy(&l->local, &dot, sizeof dot);
    return (Body){.build = build_dot,
                  .context = kept,
                  .key = {kept, sizeof dot},
                  .cost = dot.instruction.code == SIMD_MADD ? 2 : 1,
                  .reads_outputs = true,
                  .is_product = true,
                  .is_order_free = true,
                  .fold = dot.instruction.code == SIMD_BFDOT ? COMBINE_ADDF : COMBINE_ADDI};
}

/* The one that fills its groups best, and of equals the one that the spread input lies along. */
int tj_choose_grouped_loop(const Sum *sum, const Access *spread, int64_t group)
{
    int best = NO_LOOP;
    double most = 0;
    FOR_EACH_LOOP (loop, sum->depth) {
        int64_t trips = tj_trips_of(sum, loop);
        double share = (double)trips / (double)tj_round_up(trips, group) +
                       (tj_stride_of(sum, spread, loop) == 1 ? 0.01 : 0);
        if (share > most) {
            best = loop;
            most = share;
        }
    }
    return best;
}
