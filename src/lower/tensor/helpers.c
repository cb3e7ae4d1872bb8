/* The small functions that make, count and free buffers. Each is built once it is needed. */
#include "lower/tensor/helpers.h"
#include "lower/stop.h"
#include "lower/tensor/globals.h"

#include <sys/mman.h>

/* Large pages take far fewer faults, and stay in the TLB. */
static void ask_for_large_pages(Lowerer *l, Value buffer, Value bytes)
{
    enum { LARGE_PAGE_BYTES = 2 << 20 };
    Value mask = tj_i64(l, -LARGE_PAGE_BYTES);
    Value first =
        tj_ir_binary(&l->ir, OP_AND, tj_offset_address(l, buffer, LARGE_PAGE_BYTES - 1), mask);
    Value length =
        tj_index_sub(l, tj_ir_binary(&l->ir, OP_AND, tj_index_add(l, buffer, bytes), mask), first);
    Guard has_any = if_word(l, length, ICMP_SGT, 0, NULL);
    tj_call_runtime(l, "madvise", TY_I32,
                    (Value[]){first, length, tj_ir_const(&l->ir, TY_I32, MADV_HUGEPAGE)}, 3);
    tj_end_guard(l, has_any);
}

static Value build_new(Lowerer *l, const Value *params)
{
    IrBuilder *b = &l->ir;
    /* No such size can be had, and adding to it does not wrap. */
    Value most = tj_i64(l, INT64_MAX / 2);
    Value bytes = tj_ir_select(b, tj_index_compare(l, ICMP_ULT, params[0], most), params[0], most);
    bytes = tj_offset_address(l, bytes, BUFFER_HEADER_BYTES + ELEMENTS_ALIGN_BYTES);
    Value buffer = tj_call_runtime(l, "malloc", TY_I64, &bytes, 1);
    tj_stop_unless(l, tj_index_compare(l, ICMP_NE, buffer, tj_i64(l, 0)),
                   "cannot get %ld bytes of memory for a tensor", params[0], params[0]);
    if (l->result->stops)
        l->result->stops->memory_site = l->result->stops->sites.count - 1;
    ask_for_large_pages(l, buffer, bytes);
    tj_ir_store(b, tj_i64(l, 1), buffer, BUFFER_OWNERS, 0);
    tj_ir_store(b, tj_i64(l, 0), buffer, BUFFER_HELD, 0);
    tj_ir_store(b, buffer, buffer, BUFFER_HOME, 0);
    return buffer;
}

static Value build_retain(Lowerer *l, const Value *params)
{
    Value owners = word_at(l, params[0], BUFFER_OWNERS);
    Guard is_counted = if_word(l, owners, ICMP_NE, 0, NULL);
    tj_ir_store(&l->ir, tj_offset_address(l, owners, 1), params[0], BUFFER_OWNERS, 0);
    tj_end_guard(l, is_counted);
    return params[0];
}

static Value build_release(Lowerer *l, const Value *params)
{
    Value owners = word_at(l, params[0], BUFFER_OWNERS);
    Guard is_counted = if_word(l, owners, ICMP_NE, 0, NULL);
    tj_ir_store(&l->ir, tj_offset_address(l, owners, -1), params[0], BUFFER_OWNERS, 0);
    Guard is_last = if_word(l, owners, ICMP_EQ, 1, NULL);
    Value held = word_at(l, params[0], BUFFER_HELD);
    tj_call_runtime(l, "free", TY_VOID, params, 1);
    Guard is_box = if_word(l, held, ICMP_NE, 0, NULL);
    tj_call_helper(l, HELPER_RELEASE, &held);
    tj_end_guard(l, is_box);
    tj_end_guard(l, is_last);
    tj_end_guard(l, is_counted);
    return 0;
}

static Value build_copy(Lowerer *l, const Value *params)
{
    Value copy = tj_call_helper(l, HELPER_NEW, &params[2]);
    tj_call_runtime(l, "memcpy", TY_VOID, (Value[]){tj_elements_of(l, copy), params[1], params[3]},
                    3);
    tj_call_helper(l, HELPER_RELEASE, params);
    return copy;
}

static Value build_own(Lowerer *l, const Value *params)
{
    Value buffer = params[0];
    Guard is_shared = if_word(l, word_at(l, buffer, BUFFER_OWNERS), ICMP_NE, 1, &buffer);
    buffer = tj_call_helper(l, HELPER_COPY, params);
    tj_end_guard(l, is_shared);
    return buffer;
}

/* Multiplies the sizes from the last. With a `descriptor`, stores them and their strides in it. */
static Value multiply_sizes(Lowerer *l, Value rank, Value sizes, Value descriptor)
{
    TypedValue product = tj_typed(l->index, tj_i64(l, 1));
    TypedValues carried = {&product, 1};
    CountedLoop loop = tj_counting_loop(l, rank);
    if (!tj_begin_loop(l, &loop, carried))
        return 0;
    Value dim = tj_index_sub(l, tj_offset_address(l, rank, -1), loop.params[0].one);
    Value size = word_at(l, word_number(l, sizes, dim), 0);
    if (descriptor) {
        Value at = word_number(l, descriptor, dim);
        tj_ir_store(&l->ir, size, at, 8L * MEMREF_SIZES, 0);
        tj_ir_store(&l->ir, loop.params[1].one, word_number(l, at, rank), 8L * MEMREF_SIZES, 0);
    }
    product.one = tj_ir_binary(&l->ir, OP_MUL, loop.params[1].one, size);
    return tj_end_loop(l, &loop, &carried) ? carried.at->one : 0;
}

static Value build_box(Lowerer *l, const Value *params)
{
    IrBuilder *b = &l->ir;
    Value box = tj_call_helper(l, HELPER_NEW, (Value[]){tj_descriptor_bytes(l, params[2])});
    Value descriptor = tj_elements_of(l, box);
    tj_ir_store(b, tj_call_helper(l, HELPER_RETAIN, params), box, BUFFER_HELD, 0);
    tj_ir_store(b, params[0], descriptor, 8L * MEMREF_ALLOCATED, 0);
    tj_ir_store(b, params[1], descriptor, 8L * MEMREF_ALIGNED, 0);
    tj_ir_store(b, tj_i64(l, 0), descriptor, 8L * MEMREF_OFFSET, 0);
    multiply_sizes(l, params[2], params[3], descriptor);
    return box;
}

static Value build_count(Lowerer *l, const Value *params)
{
    return multiply_sizes(l, params[0], params[1], 0);
}

static void return_copied_run(Lowerer *l, Value holds, Value to, Value from, Value bytes)
{
    BlockId run = tj_ir_new_block(&l->ir), rest = tj_ir_new_block(&l->ir);
    tj_ir_branch(&l->ir, holds, tj_plain_edge(run), tj_plain_edge(rest));
    tj_ir_begin_block(&l->ir, run);
    tj_call_runtime(l, "memcpy", TY_VOID, (Value[]){to, from, bytes}, 3);
    tj_ir_return(&l->ir, (Value[]){tj_index_add(l, to, bytes)}, 1);
    tj_ir_begin_block(&l->ir, rest);
}

static Value build_gather(Lowerer *l, const Value *params)
{
    enum { TO, FROM, ELEMENT_BYTES, RANK, SIZES, STRIDES };
    Value one = tj_i64(l, 1), element_bytes = params[ELEMENT_BYTES];
    return_copied_run(l, tj_index_compare(l, ICMP_EQ, params[RANK], tj_i64(l, 0)), params[TO],
                      params[FROM], element_bytes);
    Value size = word_at(l, params[SIZES], 0), stride = word_at(l, params[STRIDES], 0);
    Value is_row = tj_ir_binary(&l->ir, OP_AND, tj_index_compare(l, ICMP_EQ, params[RANK], one),
                                tj_index_compare(l, ICMP_EQ, stride, one));
    return_copied_run(l, is_row, params[TO], params[FROM], tj_index_mul(l, size, element_bytes));
    TypedValue end = tj_typed(l->index, params[TO]);
    TypedValues carried = {&end, 1};
    CountedLoop loop = tj_counting_loop(l, size);
    if (!tj_begin_loop(l, &loop, carried))
        return 0;
    Value skipped = tj_index_mul(l, loop.params[0].one, tj_index_mul(l, stride, element_bytes));
    Value inner[] = {loop.params[1].one,
                     tj_index_add(l, params[FROM], skipped),
                     element_bytes,
                     tj_index_sub(l, params[RANK], one),
                     tj_offset_address(l, params[SIZES], 8),
                     tj_offset_address(l, params[STRIDES], 8)};
    end.one = tj_call_helper(l, HELPER_GATHER, inner);
    return tj_end_loop(l, &loop, &carried) ? carried.at->one : 0;
}

static const struct {
    char name[24];
    HelperBuilder *build;
    uint8_t num_params;
    bool has_result;
} helpers[NUM_HELPERS] = {
    [HELPER_NEW] = {"tensor.new", build_new, 1, true},
    [HELPER_RETAIN] = {"tensor.retain", build_retain, 1, true},
    [HELPER_RELEASE] = {"tensor.release", build_release, 1, false},
    [HELPER_COPY] = {"tensor.copy", build_copy, 4, true},
    [HELPER_OWN] = {"tensor.own", build_own, 4, true},
    [HELPER_BOX] = {"tensor.box", build_box, 4, true},
    [HELPER_COUNT] = {"tensor.count", build_count, 2, true},
    [HELPER_TAKE_ARENA] = {"tensor.take_arena", tj_build_take_arena, 1, true},
    [HELPER_KEEP_ARENA] = {"tensor.keep_arena", tj_build_keep_arena, 1, false},
    [HELPER_FIND_KEPT] = {"tensor.find_kept", tj_build_find_kept, 1, true},
    [HELPER_KEEP] = {"tensor.keep", tj_build_keep, 2, true},
    [HELPER_GATHER] = {"tensor.gather", build_gather, 6, true},
};

static TypeRef function_of_words(Lowerer *l, uint32_t count, bool has_result)
{
    uint32_t base = l->types->stack.count;
    for (uint32_t i = 0; i < count + has_result; i++)
        if (!tj_push_member(l, l->i64))
            return NULL;
    return tj_type_of_members(l, (SourceType){.kind = TYPE_FUNCTION, .num_inputs = count}, base);
}

SymbolId tj_new_private_function(Lowerer *l, const char *name)
{
    SymbolId symbol = tj_module_add_symbol(l->module, name, strlen(name), l->ir.source);
    if (symbol)
        l->module->symbols.at[symbol].flags = SYMBOL_PRIVATE | SYMBOL_NO_INLINE;
    return symbol;
}

const Value *tj_begin_private_function(Lowerer *l, SymbolId symbol, uint32_t count, bool has_result)
{
    l->ir.source = l->module->symbols.at[symbol].source;
    TypeRef type = function_of_words(l, count, has_result);
    const TypedValue *args = type ? tj_begin_function(l, symbol, type, NULL, CONVENTION_C) : NULL;
    Value *params = args ? TJ_NEW(&l->local, Value, count) : NULL;
    for (uint32_t i = 0; params && i < count; i++)
        params[i] = args[i].one;
    return params;
}

bool tj_end_private_function(Lowerer *l, Value result)
{
    TypedValue value = tj_typed(l->i64, result);
    return tj_return(l, (TypedValues){&value, tj_num_results(l->function_type)}) &&
           tj_end_function(l);
}

void tj_put_call(Lowerer *l, Value slot, SymbolId callee, const Value *args, uint32_t count,
                 bool has_result)
{
    TypeRef type = function_of_words(l, count, has_result);
    Op call = {.code = OP_CALL,
               .type = has_result ? TY_I64 : TY_VOID,
               .effects = EFFECT_ANY,
               .a = tj_ir_symbol(&l->ir, callee, 0),
               .b = tj_ir_list(&l->ir, args, count),
               .c = type ? tj_plain_signature(l, type) : 0};
    if (!tj_failed(l->diag))
        l->ir.function.ops[slot] = call;
}

void tj_put_helper_call(Lowerer *l, Value slot, Helper helper, const Value *args)
{
    Tensors *t = tj_tensors(l);
    if (!t)
        return;
    if (!t->helpers[helper]) {
        t->helpers[helper] = tj_new_private_function(l, helpers[helper].name);
        l->module->symbols.at[t->helpers[helper]].source = l->ir.function.sources[slot];
    }
    tj_put_call(l, slot, t->helpers[helper], args, helpers[helper].num_params,
                helpers[helper].has_result);
}

Value tj_call_helper(Lowerer *l, Helper helper, const Value *args)
{
    Value slot = tj_ir_raw(&l->ir, (Op){.code = OP_NOP});
    tj_put_helper_call(l, slot, helper, args);
    return slot;
}

bool tj_define_helpers(Lowerer *l)
{
    Tensors *t = l->tensors;
    /* A helper calls only itself and those before it. */
    for (Helper helper = NUM_HELPERS; helper--;) {
        if (!t->helpers[helper] || t->defined_helpers >> helper & 1)
            continue;
        t->defined_helpers |= 1U << helper;
        const Value *params = tj_begin_private_function(
            l, t->helpers[helper], helpers[helper].num_params, helpers[helper].has_result);
        if (!params || !tj_end_private_function(l, helpers[helper].build(l, params)))
            return false;
    }
    return true;
}

bool tj_finish_tensors(Lowerer *l)
{
    if (!l->tensors->kept_arenas && !l->tensors->kept_places.count && !tj_has_stored_cells(l))
        return true;
    SymbolId function = tj_new_private_function(l, "tensor.free_globals");
    if (!function || !tj_begin_private_function(l, function, 0, false))
        return false;
    tj_release_cells(l);
    tj_free_kept(l);
    return tj_end_private_function(l, 0) && tj_define_needed_functions(l) &&
           TJ_PUSH(l->module->arena, l->module->destructors,
                   (StartupCall){function, PRIORITY_INITIALIZER});
}
