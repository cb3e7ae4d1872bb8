/* Arenas, which calls take in turn, and buffers that all calls share. Each is kept in a word of the
 * module's data, which only atomic ops touch. */
#include "lower/tensor/kept.h"

#include "lower/tensor/helpers.h"
#include "runtime/binding.h"

/* For calls that nest, for the host's threads, and for each of ours. */
static int64_t num_kept_arenas(const Lowerer *l)
{
    return 8 + (int64_t)l->options->num_threads;
}

static SymbolId add_words(Lowerer *l, uint64_t count)
{
    SymbolId id = tj_module_add_data(
        l->module, (Data){.size_bytes = count * sizeof(int64_t), .align_bytes = 8});
    l->module->symbols.at[id].flags &= ~SYMBOL_READ_ONLY;
    return id;
}

static Value kept_arena(Lowerer *l, Value index)
{
    Tensors *t = l->tensors;
    if (!t->kept_arenas)
        t->kept_arenas = add_words(l, (uint64_t)num_kept_arenas(l));
    return word_number(l, tj_ir_symbol(&l->ir, t->kept_arenas, 0), index);
}

/* What the word was. If that is `old`, it is now `new`. */
static Value exchange(Lowerer *l, Value address, Value old, Value new)
{
    return tj_typed_template(l, "memref.compare_and_swap", l->i64, NULL,
                             (Value[]){address, old, new});
}

/* Whether the word was `old`, and so is now `new`. */
static Value swaps(Lowerer *l, Value address, Value old, Value new)
{
    return tj_index_compare(l, ICMP_EQ, exchange(l, address, old, new), old);
}

/* What the word was, if this has made it 0; or else 0. */
static Value swapped_out(Lowerer *l, Value address)
{
    Value seen = tj_ir_load(&l->ir, TY_I64, address, 0, EFFECT_ORDERED), zero = tj_i64(l, 0);
    return tj_ir_select(&l->ir, swaps(l, address, seen, zero), seen, zero);
}

static void tell_binding(Lowerer *l, const char *function, Value block)
{
    if (l->options->binding)
        tj_call_runtime(l, function, TY_VOID, &block, 1);
}

/* An arena has its size where a box has what it holds. A new one replaces one that is too small. */
Value tj_build_take_arena(Lowerer *l, const Value *params)
{
    CountedLoop loop = tj_counting_loop(l, tj_i64(l, num_kept_arenas(l)));
    if (!tj_begin_loop(l, &loop, (TypedValues){0}))
        return 0;
    Value place = kept_arena(l, loop.params[0].one);
    Value kept = swapped_out(l, place);
    Guard has_one = if_word(l, kept, ICMP_NE, 0, NULL);
    tell_binding(l, BINDING_TAKE, kept);
    return_if(l, tj_index_compare(l, ICMP_UGE, word_at(l, kept, BUFFER_HELD), params[0]), kept);
    tj_call_helper(l, HELPER_KEEP_ARENA, &kept);
    tj_end_guard(l, has_one);
    tj_end_loop(l, &loop, &(TypedValues){0});
    tj_call_runtime(l, "free", TY_VOID, (Value[]){swapped_out(l, kept_arena(l, tj_i64(l, 0)))}, 1);
    Value arena = tj_call_helper(l, HELPER_NEW, params);
    tj_ir_store(&l->ir, params[0], arena, BUFFER_HELD, 0);
    tell_binding(l, BINDING_TAKE, arena);
    return arena;
}

Value tj_build_keep_arena(Lowerer *l, const Value *params)
{
    tell_binding(l, BINDING_KEEP, params[0]);
    CountedLoop loop = tj_counting_loop(l, tj_i64(l, num_kept_arenas(l)));
    if (!tj_begin_loop(l, &loop, (TypedValues){0}))
        return 0;
    return_if(l, swaps(l, kept_arena(l, loop.params[0].one), tj_i64(l, 0), params[0]), 0);
    tj_end_loop(l, &loop, &(TypedValues){0});
    tj_call_runtime(l, "free", TY_VOID, params, 1);
    return 0;
}

Value tj_build_find_kept(Lowerer *l, const Value *params)
{
    return exchange(l, params[0], tj_i64(l, 0), tj_i64(l, 0));
}

Value tj_build_keep(Lowerer *l, const Value *params)
{
    tell_binding(l, BINDING_KEEP, params[1]);
    Value first = exchange(l, params[0], tj_i64(l, 0), params[1]);
    return_if(l, tj_index_compare(l, ICMP_EQ, first, tj_i64(l, 0)), params[1]);
    tj_call_runtime(l, "free", TY_VOID, &params[1], 1);
    return first;
}

/* A module that never ran calls nothing as it is freed. */
static void free_word(Lowerer *l, Value address)
{
    Value buffer = swapped_out(l, address);
    Guard has_one = if_word(l, buffer, ICMP_NE, 0, NULL);
    tj_call_runtime(l, "free", TY_VOID, &buffer, 1);
    tj_end_guard(l, has_one);
}

void tj_free_kept(Lowerer *l)
{
    const Tensors *t = l->tensors;
    CountedLoop loop = tj_counting_loop(l, tj_i64(l, num_kept_arenas(l)));
    if (t->kept_arenas && tj_begin_loop(l, &loop, (TypedValues){0})) {
        free_word(l, kept_arena(l, loop.params[0].one));
        tj_end_loop(l, &loop, &(TypedValues){0});
    }
    for (uint32_t i = 0; i < t->kept_places.count; i++)
        free_word(l, tj_ir_symbol(&l->ir, t->kept_places.at[i], 0));
}

Value tj_take_scratch(Lowerer *l, Scratch *scratch, Value size_bytes)
{
    int64_t known;
    bool is_kept = tj_is_const(l, size_bytes, &known) && (uint64_t)known <= MAX_KEPT_BYTES;
    Value buffer = tj_call_helper(l, is_kept ? HELPER_TAKE_ARENA : HELPER_NEW, &size_bytes);
    scratch->is_kept[scratch->count] = is_kept;
    scratch->buffers[scratch->count++] = buffer;
    return tj_elements_of(l, buffer);
}

void tj_return_scratch(Lowerer *l, const Scratch *scratch)
{
    for (uint32_t i = scratch->count; i--;)
        tj_call_helper(l, scratch->is_kept[i] ? HELPER_KEEP_ARENA : HELPER_RELEASE,
                       &scratch->buffers[i]);
}

static SymbolId place_for(Lowerer *l, Text key)
{
    Tensors *t = tj_tensors(l);
    SymbolId id = t ? tj_map_find(&t->kept_by_key, 0, key) : 0;
    if (id || !t)
        return id;
    id = add_words(l, 1);
    key.at = tj_arena_copy(l->scratch, key.at, key.length);
    return id && key.at && tj_map_add(&t->kept_by_key, l->scratch, 0, key, id) &&
                   TJ_PUSH(l->scratch, t->kept_places, id)
               ? id
               : 0;
}

Value tj_begin_kept(Lowerer *l, Kept *kept, Text key, int64_t size_bytes)
{
    kept->place = tj_ir_symbol(&l->ir, place_for(l, key), 0);
    kept->buffer = tj_call_helper(l, HELPER_FIND_KEPT, &kept->place);
    kept->guard = if_word(l, kept->buffer, ICMP_EQ, 0, &kept->buffer);
    kept->buffer = tj_call_helper(l, HELPER_NEW, (Value[]){tj_i64(l, size_bytes)});
    return tj_elements_of(l, kept->buffer);
}

Value tj_end_kept(Lowerer *l, Kept *kept)
{
    kept->buffer = tj_call_helper(l, HELPER_KEEP, (Value[]){kept->place, kept->buffer});
    tj_end_guard(l, kept->guard);
    return tj_elements_of(l, kept->buffer);
}

void tj_note_copied_constant(Lowerer *l, SymbolId constant)
{
    const Symbol *symbol = &l->module->symbols.at[constant];
    if (!tj_symbol_is_apart(symbol))
        return;
    Value args[] = {tj_ir_symbol(&l->ir, constant, 0),
                    tj_i64(l, (int64_t)symbol->data->size_bytes)};
    Value hook = tj_runtime_symbol(l, TJIT_WEIGHTS_COPIED);
    if (tj_failed(l->diag))
        return;
    l->module->symbols.at[tj_ir_op(&l->ir, hook)->b].flags |= SYMBOL_OPTIONAL;
    Guard is_there = if_word(l, hook, ICMP_NE, 0, NULL);
    tj_call_runtime(l, TJIT_WEIGHTS_COPIED, TY_VOID, args, 2);
    tj_end_guard(l, is_there);
}
