/* What the builders of helpers share. */
#ifndef TJ_LOWER_TENSOR_HELPERS_H
#define TJ_LOWER_TENSOR_HELPERS_H

#include "lower/tensor/state.h"

typedef Value HelperBuilder(Lowerer *l, const Value *params);

/* kept.c */
HelperBuilder tj_build_take_arena, tj_build_keep_arena, tj_build_find_kept, tj_build_keep;
void tj_free_kept(Lowerer *l);

static inline Value word_at(Lowerer *l, Value address, int64_t offset)
{
    return tj_ir_load(&l->ir, TY_I64, address, offset, 0);
}

static inline Value word_number(Lowerer *l, Value words, Value index)
{
    return tj_index_add(l, words, tj_ir_scaled(&l->ir, index, sizeof(int64_t)));
}

static inline Guard if_word(Lowerer *l, Value value, IntPredicate predicate, int64_t number,
                            Value *changed)
{
    return tj_begin_guard(l, tj_index_compare(l, predicate, value, tj_i64(l, number)), changed,
                          changed != NULL);
}

static inline void return_if(Lowerer *l, Value holds, Value result)
{
    BlockId leave = tj_ir_new_block(&l->ir), rest = tj_ir_new_block(&l->ir);
    tj_ir_branch(&l->ir, holds, tj_plain_edge(leave), tj_plain_edge(rest));
    tj_ir_begin_block(&l->ir, leave);
    tj_ir_return(&l->ir, &result, result != 0);
    tj_ir_begin_block(&l->ir, rest);
}

#endif
