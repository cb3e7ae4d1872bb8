/* Functions with tensors, where they meet a host.
 *
 * Such a function is two. The *inner* one has the body, and is what the module calls: it is given
 * an owner of each argument, and gives one of each result. The *outer* one has its name, and takes
 * and returns memrefs. It borrows its arguments, which may be strided, and its results are the
 * caller's to free. For a function that is only declared, the inner one calls the outer. */
#include "lower/kernel/kernel.h"
#include "lower/tensor/state.h"
#include "mlir/held_types.h"

/* A host sees quantized elements as their storage. */
static TypeRef host_element(Lowerer *l, TypeRef element)
{
    const Quantization *q = element->quantization;
    TypeRef stored = q ? tj_type_integer(l, q->bits, q->is_unsigned ? UNSIGNED : SIGNLESS) : NULL;
    return stored ? stored : element;
}

static TypeRef host_type(Lowerer *l, TypeRef type, bool is_strided)
{
    if (type->kind == TYPE_UNRANKED_TENSOR)
        return tj_type_intern(
            l, &(SourceType){.kind = TYPE_UNRANKED, .element = host_element(l, type->element)});
    if (type->kind != TYPE_TENSOR)
        return type;
    int64_t strides[MAX_RANK];
    for (uint32_t i = 0; i < type->rank; i++)
        strides[i] = DYNAMIC;
    return tj_type_memref(l, host_element(l, type->element), type->rank, type->shape,
                          is_strided ? strides : NULL, DYNAMIC, 0);
}

TypeRef tj_host_function_type(Lowerer *l, TypeRef function, bool is_ours)
{
    uint32_t base = l->types->stack.count;
    for (uint32_t i = 0; i < function->num_members; i++)
        if (!tj_push_member(
                l, host_type(l, function->members[i].type, i < function->num_inputs || !is_ours)))
            return NULL;
    SourceType key = {.kind = TYPE_FUNCTION, .num_inputs = function->num_inputs};
    return tj_type_of_members(l, key, base);
}

static Value word_of(Lowerer *l, Value descriptor, int64_t word)
{
    return tj_ir_load(&l->ir, TY_I64, descriptor, 8 * word, 0);
}

/* A host's elements, in a new buffer. `sizes` is the address of those and then the strides. */
static Value gather(Lowerer *l, TypeRef element, Value from, Value rank, Value sizes)
{
    Value element_bytes = tj_i64(l, (int64_t)element->size_bytes);
    Value count = tj_call_helper(l, HELPER_COUNT, (Value[]){rank, sizes});
    Value buffer = tj_call_helper(l, HELPER_NEW, (Value[]){tj_index_mul(l, count, element_bytes)});
    Value strides = tj_index_add(l, sizes, tj_ir_scaled(&l->ir, rank, 8));
    tj_call_helper(l, HELPER_GATHER,
                   (Value[]){tj_elements_of(l, buffer), from, element_bytes, rank, sizes, strides});
    return buffer;
}

static TypedValue unranked_from_host(Lowerer *l, TypeRef type, const TypedValue *memref)
{
    Value rank = memref->many[UNRANKED_RANK], descriptor = memref->many[UNRANKED_DESCRIPTOR];
    Address start =
        tj_address_step(l, (Address){word_of(l, descriptor, MEMREF_ALIGNED), 0},
                        word_of(l, descriptor, MEMREF_OFFSET), tj_i64(l, 1), type->element);
    Value sizes = tj_offset_address(l, descriptor, 8L * MEMREF_SIZES);
    Value buffer = gather(l, type->element, tj_address_value(l, start), rank, sizes);
    Value box =
        tj_call_helper(l, HELPER_BOX, (Value[]){buffer, tj_elements_of(l, buffer), rank, sizes});
    tj_call_helper(l, HELPER_RELEASE, &buffer);
    return tj_typed_of_parts(l, type, (Value[]){box, rank, tj_elements_of(l, box)});
}

static Value is_dense_now(Lowerer *l, const Memref *memref, const Memref *dense, uint32_t rank)
{
    Value holds = tj_ir_const(&l->ir, TY_I1, -1);
    int64_t size;
    for (uint32_t i = 0; i < rank; i++)
        if (!tj_is_const(l, memref->sizes[i], &size) || size != 1)
            holds =
                tj_ir_binary(&l->ir, OP_AND, holds,
                             tj_index_compare(l, ICMP_EQ, memref->strides[i], dense->strides[i]));
    return holds;
}

TypedValue tj_tensor_from_memref(Lowerer *l, TypeRef type, const TypedValue *memref, LoanKind loan)
{
    if (type->kind == TYPE_UNRANKED_TENSOR)
        return unranked_from_host(l, type, memref);
    Memref given, dense;
    tj_memref_unpack(l, memref, &given);
    dense = given;
    tj_memref_set_row_major(l, &dense, type->rank);
    Value start = tj_address_value(l, tj_memref_start(l, memref));
    Value is_kept = loan == LOAN_NONE ? tj_ir_const(&l->ir, TY_I1, 0)
                                      : is_dense_now(l, &given, &dense, type->rank);
    Value changed[] = {tj_unowned_buffer(l), start};
    if (loan >= LOAN_TO_WRITE) {
        Guard lends = tj_begin_guard(l, is_kept, changed, 1);
        changed[0] = tj_call_helper(l, HELPER_NEW, (Value[]){tj_i64(l, 0)});
        tj_ir_store(&l->ir, loan == LOAN_TO_RETURN ? given.allocated : tj_i64(l, NO_HOME),
                    changed[0], BUFFER_HOME, 0);
        tj_end_guard(l, lends);
    }
    Guard copies = tj_begin_rare_guard(l, is_kept, changed, 2);
    Value words[2 * MAX_RANK];
    memcpy(words, given.sizes, type->rank * sizeof *words);
    memcpy(words + type->rank, given.strides, type->rank * sizeof *words);
    changed[0] =
        gather(l, type->element, start, tj_i64(l, type->rank), tj_words(l, words, 2 * type->rank));
    changed[1] = tj_elements_of(l, changed[0]);
    tj_end_guard(l, copies);
    dense.allocated = changed[0];
    dense.aligned = changed[1];
    return tj_memref_pack(l, type, &dense);
}

/* `pointers` are a buffer, of which this takes an owner, and an address. They become those of a
 * memref that nothing else can see. */
static void give(Lowerer *l, Value *pointers, Value bytes, bool may_go_home)
{
    IrBuilder *b = &l->ir;
    Value home = tj_ir_load(b, TY_I64, pointers[0], BUFFER_HOME, 0);
    Value is_sole = tj_index_compare(
        l, ICMP_EQ, tj_ir_load(b, TY_I64, pointers[0], BUFFER_OWNERS, 0), tj_i64(l, 1));
    Value has_home = may_go_home ? tj_index_compare(l, ICMP_NE, home, tj_i64(l, NO_HOME))
                                 : tj_index_compare(l, ICMP_EQ, home, pointers[0]);
    Guard copies = tj_begin_rare_guard(l, tj_ir_binary(b, OP_AND, is_sole, has_home), pointers, 2);
    pointers[0] = tj_call_helper(l, HELPER_COPY, (Value[]){pointers[0], pointers[1], bytes, bytes});
    pointers[1] = tj_elements_of(l, pointers[0]);
    tj_end_guard(l, copies);
    if (!may_go_home)
        return;
    home = tj_ir_load(b, TY_I64, pointers[0], BUFFER_HOME, 0);
    Guard was_lent = tj_begin_guard(l, tj_index_compare(l, ICMP_NE, home, pointers[0]), NULL, 0);
    tj_call_runtime(l, "free", TY_VOID, pointers, 1);
    tj_end_guard(l, was_lent);
    pointers[0] = home;
}

/* Its descriptor is from malloc too, as that of any unranked result is. */
static TypedValue unranked_to_host(Lowerer *l, TypeRef type, const TypedValue *tensor,
                                   bool may_go_home)
{
    Value rank = tensor->many[TENSOR_RANK], bytes = tj_descriptor_bytes(l, rank);
    Value descriptor = tj_call_runtime(l, "malloc", TY_I64, &bytes, 1);
    tj_call_runtime(l, "memcpy", TY_VOID,
                    (Value[]){descriptor, tensor->many[TENSOR_DESCRIPTOR], bytes}, 3);
    Value pointers[] = {word_of(l, descriptor, MEMREF_ALLOCATED),
                        word_of(l, descriptor, MEMREF_ALIGNED)};
    tj_call_helper(l, HELPER_RETAIN, pointers);
    tj_call_helper(l, HELPER_RELEASE, &tensor->many[TENSOR_BUFFER]);
    Value count = tj_call_helper(
        l, HELPER_COUNT, (Value[]){rank, tj_offset_address(l, descriptor, 8L * MEMREF_SIZES)});
    give(l, pointers, tj_index_mul(l, count, tj_i64(l, (int64_t)type->element->size_bytes)),
         may_go_home);
    tj_ir_store(&l->ir, pointers[0], descriptor, 8L * MEMREF_ALLOCATED, 0);
    tj_ir_store(&l->ir, pointers[1], descriptor, 8L * MEMREF_ALIGNED, 0);
    return tj_typed_of_parts(l, type, (Value[]){rank, descriptor});
}

static TypedValue to_host(Lowerer *l, TypeRef type, const TypedValue *tensor, bool may_go_home)
{
    if (type->kind == TYPE_UNRANKED)
        return unranked_to_host(l, type, tensor, may_go_home);
    Memref memref;
    tj_memref_unpack(l, tensor, &memref);
    Value count = tj_memref_set_row_major(l, &memref, type->rank);
    Value pointers[] = {memref.allocated, memref.aligned};
    give(l, pointers, tj_index_mul(l, count, tj_i64(l, (int64_t)type->element->size_bytes)),
         may_go_home);
    memref.allocated = pointers[0];
    memref.aligned = pointers[1];
    return tj_memref_pack(l, type, &memref);
}

TypedValue tj_tensor_as_memref(Lowerer *l, TypeRef type, const TypedValue *tensor)
{
    return tj_typed_of_parts(l, type,
                             tensor->many + (type->kind == TYPE_UNRANKED ? TENSOR_RANK : 0));
}

static void free_memref(Lowerer *l, const TypedValue *memref, bool frees_elements)
{
    if (frees_elements)
        tj_call_runtime(l, "free", TY_VOID,
                        (Value[]){tj_memref_pointer(l, memref, MEMREF_ALLOCATED)}, 1);
    if (memref->type->kind == TYPE_UNRANKED)
        tj_call_runtime(l, "free", TY_VOID, &memref->many[UNRANKED_DESCRIPTOR], 1);
}

static bool has_flag(const Passing *passing, uint32_t index, unsigned flag)
{
    return passing && passing[index].flags & flag;
}

bool tj_call_outer(Lowerer *l, Value callee, TypeRef type, const Passing *passing,
                   const TypedValue *args, TypedValue *results, bool frees_results)
{
    TypeRef host = tj_host_function_type(l, type, false);
    TypedValue *passed = TJ_NEW(&l->local, TypedValue, type->num_inputs);
    if (!host || !passed)
        return false;
    for (uint32_t i = 0; i < type->num_inputs; i++) {
        TypeRef wanted = host->members[i].type;
        passed[i] = !tj_is_tensor(args[i].type) ? args[i]
                    : has_flag(passing, i, PASS_READ_ONLY)
                        ? tj_tensor_as_memref(l, wanted, &args[i])
                        : to_host(l, wanted, &args[i], false);
    }
    if (!tj_call(l, callee, host, passing, passed, results, &(Manner){.effects = EFFECT_ANY}))
        return false;
    /* A result may be an argument's memory, so it is copied before that is freed. */
    for (uint32_t i = 0; i < tj_num_results(type); i++) {
        TypedValue memref = results[i];
        if (!tj_is_tensor(tj_function_result(type, i)))
            continue;
        results[i] = tj_tensor_from_memref(l, tj_function_result(type, i), &memref, LOAN_NONE);
        free_memref(l, &memref, frees_results);
    }
    for (uint32_t i = 0; i < type->num_inputs; i++) {
        if (tj_is_tensor(args[i].type) && has_flag(passing, i, PASS_READ_ONLY))
            tj_call_helper(l, HELPER_RELEASE, &args[i].many[TENSOR_BUFFER]);
        else if (tj_is_tensor(args[i].type))
            free_memref(l, &passed[i], true);
    }
    return !tj_failed(l->diag);
}

SymbolId tj_inner_function(Lowerer *l, SymbolId symbol)
{
    SymbolInfo *info = tj_symbol_info(l, symbol);
    if (!info->inner && tj_tensors(l)) {
        Symbol outer = l->module->symbols.at[symbol];
        info->inner = tj_module_add_symbol(l->module, outer.name, outer.name_length, outer.source);
        l->module->symbols.at[info->inner].flags |= info->inner ? SYMBOL_PRIVATE : 0;
        if (info->is_declared && !info->has_body)
            TJ_PUSH(l->scratch, l->tensors->adapters, symbol);
    }
    return info->inner;
}

bool tj_declare_outer_function(Lowerer *l, SymbolId symbol)
{
    return !tj_symbol_info(l, symbol)->inner ||
           (TJ_PUSH(l->scratch, l->tensors->adapters, symbol) && tj_define_needed_functions(l));
}

bool tj_define_outer_function(Lowerer *l, SymbolId symbol)
{
    const SymbolInfo info = *tj_symbol_info(l, symbol);
    TypeRef type = info.type, host = tj_host_function_type(l, type, true);
    TypedValue *args =
        host ? tj_begin_function(l, symbol, host, info.passing, info.convention) : NULL;
    TypedValue *results = TJ_NEW(&l->local, TypedValue, tj_num_results(type));
    if (!args || !results)
        return false;
    bool lends = false;
    for (uint32_t i = 0; i < type->num_inputs; i++) {
        bool is_writable = has_flag(info.passing, i, PASS_WRITABLE);
        lends |= is_writable;
        if (tj_is_tensor(type->members[i].type))
            args[i] = tj_tensor_from_memref(l, type->members[i].type, &args[i],
                                            is_writable ? LOAN_TO_RETURN : LOAN_TO_READ);
    }
    Manner manner = {.effects = EFFECT_ANY, .convention = info.convention};
    if (!tj_call(l, tj_ir_symbol(&l->ir, info.inner, 0), type, info.passing, args, results,
                 &manner))
        return false;
    for (uint32_t i = 0; i < tj_num_results(type); i++)
        if (tj_is_tensor(results[i].type))
            results[i] = to_host(l, tj_function_result(host, i), &results[i], lends);
    return tj_return(l, (TypedValues){results, tj_num_results(type)}) && tj_end_function(l);
}

static bool define_adapter(Lowerer *l, SymbolId symbol)
{
    const SymbolInfo info = *tj_symbol_info(l, symbol);
    l->ir.source = l->module->symbols.at[symbol].source;
    TypedValue *args = tj_begin_function(l, info.inner, info.type, info.passing, CONVENTION_C);
    TypedValue *results = TJ_NEW(&l->local, TypedValue, tj_num_results(info.type));
    return args && results &&
           tj_call_outer(l, tj_ir_symbol(&l->ir, symbol, 0), info.type, info.passing, args, results,
                         info.is_callback) &&
           tj_return(l, (TypedValues){results, tj_num_results(info.type)}) && tj_end_function(l);
}

static bool define_all(Lowerer *l)
{
    Tensors *t = l->tensors;
    while (t && t->adapters.count)
        if (!define_adapter(l, t->adapters.at[--t->adapters.count]))
            return false;
    return (!l->kernels || tj_define_kernels(l)) && (!l->tensors || tj_define_helpers(l));
}

bool tj_define_needed_functions(Lowerer *l)
{
    if (l->is_defining_needed)
        return true;
    Operation *outer = l->op;
    uint32_t source = l->ir.source;
    Operation stand_in = {.start = "func.func"};
    l->op = outer ? outer : &stand_in;
    l->is_defining_needed = true;
    bool are_defined = define_all(l);
    l->is_defining_needed = false;
    l->op = outer;
    l->ir.source = source;
    return are_defined;
}
