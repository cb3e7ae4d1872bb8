/* Remembers how some of a function's latest rows were made. Forgetting one only costs speed. */
#include "lower/vector/vector.h"

bool tj_prepare_vectors(Lowerer *l)
{
    VectorState *state = l->vectors ? NULL : TJ_NEW_ZEROED(l->scratch, VectorState, 1);
    if (state) {
        state->simd.ir = &l->ir;
        state->simd.arena = &l->local;
        l->vectors = state;
    }
    return l->vectors != NULL;
}

void tj_forget_vectors(Lowerer *l)
{
    VectorState *state = l->vectors;
    state->simd.scanned = state->simd.last_write = 0;
    state->last_picks.picks = NULL;
    if (state->knows_rows)
        memset(state->rows, 0, sizeof state->rows);
    state->knows_rows = false;
}

void tj_remember_row(Lowerer *l, RowOrigin known)
{
    VectorState *state = l->vectors;
    state->knows_rows = true;
    if (known.row.parts)
        state->rows[known.row.parts[0] % NUM_ROW_ORIGINS] = known;
}

RowOrigin tj_recall_row(Lowerer *l, Row row)
{
    VectorState *state = l->vectors;
    const RowOrigin *known = row.parts ? &state->rows[row.parts[0] % NUM_ROW_ORIGINS] : NULL;
    bool is_same =
        known && known->row.length == row.length && known->row.lane == row.lane &&
        !memcmp(known->row.parts, row.parts, tj_row_num_parts(&state->simd, row) * sizeof(Value));
    return is_same ? *known : (RowOrigin){0};
}
