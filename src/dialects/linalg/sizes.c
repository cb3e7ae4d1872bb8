/* Finds an op's trips from its operands' sizes, and checks that no subscript leaves its operand. */
#include "dialects/linalg/linalg.h"

typedef struct Trips {
    Value *at;
    uint64_t is_static; /* a bit for each loop whose trips a type gives */
    Value is_empty;     /* an I1, once it is needed */
} Trips;

static void agree_with(Lowerer *l, Trips *trips, const IndexingMap *map, const TypedValue *operand)
{
    const Value *sizes = map->rank ? tj_sizes_of(l, operand) : NULL;
    for (uint32_t dim = 0; sizes && dim < map->rank; dim++) {
        int64_t loop = map->loops[dim];
        if (loop == NO_LOOP)
            continue;
        bool is_static = operand->type->shape[dim] != DYNAMIC;
        Value known = trips->at[loop];
        if (known)
            known = tj_agree(l, known, sizes[dim], is_static && trips->is_static >> loop & 1);
        trips->at[loop] = is_static || !known ? sizes[dim] : known;
        trips->is_static |= (uint64_t)is_static << loop;
    }
}

static Value is_empty(Lowerer *l, Trips *trips, uint32_t num_loops)
{
    if (trips->is_empty)
        return trips->is_empty;
    Value any = tj_ir_const(&l->ir, TY_I1, 0);
    for (uint32_t loop = 0; loop < num_loops; loop++)
        any = tj_ir_binary(&l->ir, OP_OR, any,
                           tj_index_compare(l, ICMP_EQ, trips->at[loop], tj_i64(l, 0)));
    return trips->is_empty = any;
}

bool tj_linalg_require(Lowerer *l, Value holds, bool is_static, const char *format, Value a,
                       Value b)
{
    int64_t known, first, second;
    if (is_static && tj_is_const(l, holds, &known) && !known && tj_is_const(l, a, &first) &&
        tj_is_const(l, b, &second))
        return tj_op_error(l, format, (long)first, (long)second);
    tj_stop_unless(l, holds, format, a, b);
    return true;
}

static bool check_reach(Lowerer *l, Value is_idle, Value index, Value size, bool is_static)
{
    Value holds = tj_ir_binary(&l->ir, OP_OR, is_idle, tj_index_compare(l, ICMP_ULT, index, size));
    return tj_linalg_require(l, holds, is_static, OUT_OF_BOUNDS, index, size);
}

static bool check_subscript(Lowerer *l, Trips *trips, const IndexingMap *map,
                            const TypedValue *operand, uint32_t dim)
{
    const int64_t *form = tj_subscript_form(map, dim);
    Value least = tj_i64(l, form[map->num_loops]), most = least;
    bool is_static = operand->type->shape[dim] != DYNAMIC,
         may_be_negative = form[map->num_loops] < 0;
    for (uint32_t loop = 0; loop < map->num_loops; loop++) {
        if (!form[loop])
            continue;
        Value last = tj_index_sub(l, trips->at[loop], tj_i64(l, 1));
        Value *end = form[loop] < 0 ? &least : &most;
        *end = tj_index_add(l, *end, tj_ir_scaled(&l->ir, last, form[loop]));
        is_static &= trips->is_static >> loop & 1;
        may_be_negative |= form[loop] < 0;
    }
    const Value *sizes = tj_sizes_of(l, operand);
    Value is_idle = is_empty(l, trips, map->num_loops);
    return sizes && check_reach(l, is_idle, most, sizes[dim], is_static) &&
           (!may_be_negative || check_reach(l, is_idle, least, sizes[dim], is_static));
}

const Value *tj_linalg_trips(Lowerer *l, const Linalg *linalg)
{
    const Operation *op = linalg->op;
    Trips trips = {.at = tj_new_values(l, linalg->num_loops)};
    for (uint32_t i = 0; i < op->operands.count; i++)
        agree_with(l, &trips, linalg->maps[i], &op->operands.at[i]);
    for (uint32_t loop = 0; loop < linalg->num_loops; loop++)
        if (!trips.at[loop])
            tj_op_error(l, "needs loop %u to be a whole subscript of some operand", loop);
    for (uint32_t i = 0; i < op->operands.count && !tj_failed(l->diag); i++) {
        const IndexingMap *map = linalg->maps[i];
        for (uint32_t dim = 0; map->forms && dim < map->rank; dim++)
            if (map->loops[dim] == NO_LOOP &&
                !check_subscript(l, &trips, map, &op->operands.at[i], dim))
                return NULL;
    }
    return tj_failed(l->diag) ? NULL : trips.at;
}
