/* A body that sees one of its indices moved on by a further input. */
#include "lower/kernel/threads.h"
#include "lower/vector/vector.h"

/* The start of the key, which the inner body's own key follows. */
typedef struct ShiftKey {
    BodyBuilder *build;
    uint32_t num_inputs, num_outputs, num_loops, loop;
} ShiftKey;

typedef struct Shifted {
    ShiftKey head;
    Body inner;
} Shifted;

static bool build_shifted(Lowerer *l, const Body *body, const TypedValue *args, TypedValue *results)
{
    const Shifted *shifted = body->context;
    const ShiftKey *head = &shifted->head;
    uint32_t num_later = head->num_outputs + head->num_loops;
    TypedValue *inner = TJ_NEW(&l->local, TypedValue, head->num_inputs + num_later);
    if (!inner)
        return false;
    memcpy(inner, args, head->num_inputs * sizeof *args);
    memcpy(inner + head->num_inputs, args + head->num_inputs + 1, num_later * sizeof *args);
    TypedValue *index = &inner[head->num_inputs + head->num_outputs + head->loop];
    TypedValue shift = args[head->num_inputs];
    if (shift.type != index->type)
        shift = tj_apply(l, FAMILY_CAST, CAST_SIGNED, index->type, (TypedValues){&shift, 1});
    *index = tj_apply_int(l, INT_ADD, *index, shift);
    return !tj_failed(l->diag) && shifted->inner.build(l, &shifted->inner, inner, results);
}

bool tj_shift_index(Lowerer *l, Structured *s, uint32_t loop, TypedValue shift)
{
    Shifted shifted = {{s->body.build, s->num_inputs, s->num_outputs, s->num_loops, loop}, s->body};
    Access *operands = TJ_NEW(&l->local, Access, s->num_inputs + 1 + s->num_outputs);
    Chars key = {0};
    if (!operands ||
        !tj_append(&l->local, &key, (Text){(const char *)&shifted.head, sizeof shifted.head}) ||
        !tj_append(&l->local, &key, s->body.key))
        return false;
    memcpy(operands, s->operands, s->num_inputs * sizeof *operands);
    operands[s->num_inputs] = tj_scalar_access(shift);
    memcpy(operands + s->num_inputs + 1, s->operands + s->num_inputs,
           s->num_outputs * sizeof *operands);
    s->operands = operands;
    s->num_inputs++;
    s->body.build = build_shifted;
    s->body.context = tj_arena_copy(&l->local, &shifted, sizeof shifted);
    s->body.key = (Text){key.at, key.count};
    s->body.is_product = s->body.has_multiplicands = false;
    return s->body.context != NULL;
}
