/* The func dialect, with the conventions of --convert-func-to-llvm. */
#include "read/llvm/llvm.h"
#include "read/verify/verify.h"

#define C_PREFIX "_mlir_ciface_"
#define VISIBILITIES "public private nested"

static bool parse_func(Reader *r, Operation *op)
{
    const char *visibility = r->at;
    if (tj_eat_one_of(r, VISIBILITIES) >= 0 && !tj_add_attr(r, op, "sym_visibility", visibility))
        return false;
    return tj_parse_signature(r, op, false) && tj_parse_attr_dict_with_keyword(r, op) &&
           (*r->at != '{' || r->at[1] == '-' || tj_parse_last_region(r, op));
}

static bool is_memref(TypeRef type)
{
    return type->kind == TYPE_MEMREF || type->kind == TYPE_UNRANKED;
}

/* The C interface takes memrefs by address, and returns any struct through a first address. */
typedef struct Interface {
    TypeRef type;
    TypeRef results; /* as one struct, or NULL when they are returned */
    SymbolId symbol;
} Interface;

static bool describe_interface(Reader *r, SymbolId function, TypeRef type, Interface *c)
{
    uint32_t num_results = tj_num_results(type);
    TypeRef result = num_results ? tj_function_result(type, 0) : r->none;
    bool has_struct = num_results > 1 || is_memref(result) || result->kind == TYPE_STRUCT ||
                      result->kind == TYPE_COMPLEX;
    c->results = has_struct ? tj_results_as_struct(r, type) : NULL;
    uint32_t base = r->types->stack.count;
    if (has_struct && !(c->results && tj_push_member(r, r->ptr)))
        return false;
    for (uint32_t i = 0; i < (has_struct ? type->num_inputs : type->num_members); i++)
        if (!tj_push_member(r, is_memref(type->members[i].type) ? r->ptr : type->members[i].type))
            return false;
    SourceType key = {
        .kind = TYPE_FUNCTION, .is_llvm = true, .num_inputs = type->num_inputs + has_struct};
    c->type = tj_type_of_members(r, key, base);
    const Symbol *symbol = &r->module->symbols.at[function];
    size_t length = strlen(C_PREFIX) + symbol->name_length;
    char *name = tj_arena_alloc(&r->local, length + 1);
    if (!c->type || !name)
        return false;
    memcpy(stpcpy(name, C_PREFIX), symbol->name, symbol->name_length);
    c->symbol = tj_symbol_named(r, (Text){name, length}, r->builder.source);
    return c->symbol && tj_expect_symbol_type(r, c->symbol, c->type);
}

static bool define_interface(Reader *r, SymbolId function, TypeRef type, const Interface *c)
{
    if (r->module->symbols.at[c->symbol].kind != SYMBOL_EXTERNAL)
        return tj_op_error(r, "has a C interface whose name is taken");
    r->module->symbols.at[c->symbol].flags |=
        r->module->symbols.at[function].flags & (SYMBOL_WEAK | SYMBOL_EQUIVALENT);
    tj_symbol_info(r, c->symbol)->is_declared = tj_symbol_info(r, c->symbol)->is_llvm = true;
    Val *params = tj_begin_function(r, c->symbol, c->type, NULL, CONVENTION_C);
    Val *results = TJ_NEW(&r->local, Val, tj_num_results(type));
    if (!params || !results)
        return false;
    Val *args = params + (c->results != NULL);
    for (uint32_t i = 0; i < type->num_inputs; i++)
        if (is_memref(type->members[i].type))
            args[i] = tj_load(r, type->members[i].type, args[i].one, 0, 0);
    if (!tj_call(r, tj_build_symbol(&r->builder, function, 0), type,
                 tj_symbol_info(r, function)->passing, args, results,
                 &(Manner){.effects = EFFECT_ANY}))
        return false;
    for (uint32_t i = 0; c->results && i < tj_num_results(type); i++)
        tj_store(r, results[i], params[0].one, (int64_t)c->results->members[i].offset_bytes, 0);
    return tj_return(r, (Vals){results, tj_num_results(c->type)}) && tj_end_function(r);
}

static bool define_by_interface(Reader *r, SymbolId function, TypeRef type, const Interface *c)
{
    r->module->symbols.at[function].flags |= SYMBOL_PRIVATE;
    Val *params =
        tj_begin_function(r, function, type, tj_symbol_info(r, function)->passing, CONVENTION_C);
    Val *args = TJ_NEW(&r->local, Val, c->type->num_inputs);
    Val *results = TJ_NEW(&r->local, Val, tj_num_results(type));
    if (!params || !args || !results)
        return false;
    Val *arg = args;
    if (c->results)
        *arg++ =
            tj_val(r->ptr, tj_frame_memory(r, c->results->size_bytes, c->results->align_bytes));
    for (const Val *param = params; param < params + type->num_inputs; param++, arg++) {
        *arg = *param;
        if (is_memref(param->type)) {
            *arg = tj_val(r->ptr, tj_frame_memory(r, param->type->size_bytes, 8));
            tj_store(r, *param, arg->one, 0, 0);
        }
    }
    if (!tj_call(r, tj_build_symbol(&r->builder, c->symbol, 0), c->type, NULL, args, results,
                 &(Manner){.effects = EFFECT_ANY}))
        return false;
    for (uint32_t i = 0; c->results && i < tj_num_results(type); i++)
        results[i] = tj_load(r, tj_function_result(type, i), args[0].one,
                             (int64_t)c->results->members[i].offset_bytes, 0);
    return tj_return(r, (Vals){results, tj_num_results(type)}) && tj_end_function(r);
}

static bool read_llvm_attrs(Reader *r, const Operation *op, SymbolId symbol)
{
    int convention = tj_llvm_convention(r, op);
    if (convention > CONVENTION_C && convention != CONVENTION_TAIL)
        return tj_refuse(r, "cannot have another calling convention than C's; use 'llvm.func'");
    return tj_llvm_read_function_attrs(r, op, symbol);
}

static bool lower_func(Reader *r, Operation *op)
{
    Attr attr = tj_find_attr(op, "sym_visibility");
    int visibility = attr ? tj_attr_enum(r, attr, VISIBILITIES) : 0;
    bool has_body = !tj_region_is_empty(op, 0);
    bool is_private = visibility && has_body && !tj_find_attr(op, "llvm.linkage");
    SymbolId symbol = tj_declare_function(r, op, is_private ? SYMBOL_PRIVATE : 0);
    bool has_more_attrs = op->attrs.count > 1U + (attr != NULL);
    if (!symbol || (has_more_attrs && !read_llvm_attrs(r, op, symbol)) ||
        !tj_define_function(r, op, symbol))
        return false;
    if (op->type->is_llvm)
        return tj_op_error(r, "needs a builtin function type");
    if (!has_body && !visibility)
        return tj_op_error(r, "without a body must be 'private'");
    Interface c;
    if (!tj_find_attr(op, "llvm.emit_c_interface") ||
        (!has_body && tj_find_attr(op, "llvm.bareptr")))
        return true;
    return tj_check_native(r, op, op->type) && describe_interface(r, symbol, op->type, &c) &&
           (has_body ? define_interface : define_by_interface)(r, symbol, op->type, &c);
}

/* An unranked memref's descriptor is in its maker's frame. So it is returned on the heap, and the
 * caller moves it to its own frame. */
static Val move_descriptor(Reader *r, Val memref, bool to_heap)
{
    Builder *b = &r->builder;
    Value rank = memref.many[0];
    Value size = tj_offset_address(r, tj_build_binary(b, OP_SHL, rank, tj_i64(r, 4)), 24);
    r->num_scoped_allocas += !to_heap;
    Value copy = to_heap ? tj_call_runtime(r, "malloc", TY_I64, &size, 1)
                         : tj_build_raw(b, (Op){.code = OP_ALLOCA,
                                                .type = TY_I64,
                                                .effects = EFFECT_ORDERED,
                                                .a = tj_offset_address(r, size, 8)});
    tj_call_runtime(r, "memcpy", TY_VOID, (Value[]){copy, memref.many[1], size}, 3);
    if (!to_heap)
        tj_call_runtime(r, "free", TY_VOID, &memref.many[1], 1);
    return tj_val_of_parts(r, memref.type, (Value[]){rank, copy});
}

static bool move_descriptors(Reader *r, Val *values, uint32_t count, bool to_heap)
{
    for (uint32_t i = 0; i < count; i++)
        if (values[i].type->kind == TYPE_UNRANKED)
            values[i] = move_descriptor(r, values[i], to_heap);
    return !tj_failed(r->diag);
}

static bool lower_return(Reader *r, Operation *op)
{
    if (r->region->parent || !r->function_type)
        return tj_op_error(r, "must be directly in its function; use '%s' here",
                           r->region->terminator ? r->region->terminator : "yield");
    if (r->function_type->is_llvm && tj_needs_verifying(r, op->start))
        return tj_op_error(r, "cannot end an 'llvm.func'; use 'llvm.return'");
    return tj_check_return(r, op) &&
           move_descriptors(r, op->operands.at, op->operands.count, true) &&
           tj_return(r, tj_operands_from(op, 0));
}

static bool check_prefix(Reader *r, const Operation *op)
{
    return *op->start == 'f' ||
           (!r->region->parent && r->function_type && !r->function_type->is_llvm) ||
           !tj_needs_verifying(r, op->start) ||
           tj_op_error(r, "can leave out 'func.' only directly in a 'func.func'");
}

static bool parse_call(Reader *r, Operation *op)
{
    return check_prefix(r, op) && tj_parse_symbol_attr(r, op, "callee") &&
           tj_parse_operands_in(r, op, '(', NULL) && tj_parse_attr_dict(r, op) &&
           tj_expect(r, ':') && tj_parse_function_type(r, op, 0);
}

static bool lower_call(Reader *r, Operation *op)
{
    Call call = {.symbol = tj_use_symbol(r, tj_require_attr(r, op, "callee"), NULL),
                 .args = tj_operands_from(op, 0)};
    return call.symbol && tj_lower_call(r, op, &call) &&
           move_descriptors(r, op->results.at, op->results.count, false);
}

static TypeRef callee_type(Reader *r, const Operation *op)
{
    return tj_call_type(r, tj_operands_from(op, 1), op->result_types.at, op->result_types.count,
                        false);
}

static bool parse_call_indirect(Reader *r, Operation *op)
{
    return check_prefix(r, op) && tj_parse_operand(r, op) &&
           tj_parse_operands_in(r, op, '(', NULL) && tj_parse_attr_dict(r, op) &&
           tj_expect(r, ':') && tj_parse_function_type(r, op, 1) &&
           tj_resolve(r, op, 0, callee_type(r, op));
}

static bool lower_call_indirect(Reader *r, Operation *op)
{
    if (!tj_resolve(r, op, 0, callee_type(r, op)))
        return false;
    Call call = {.address = op->operands.at[0].one, .args = tj_operands_from(op, 1)};
    return tj_lower_call(r, op, &call) &&
           move_descriptors(r, op->results.at, op->results.count, false);
}

static bool parse_constant(Reader *r, Operation *op)
{
    return check_prefix(r, op) && tj_parse_attr_dict(r, op) &&
           tj_parse_symbol_attr(r, op, "value") && tj_parse_result_only(r, op);
}

static bool lower_constant(Reader *r, Operation *op)
{
    TypeRef type = tj_result_type(r, op);
    if (type->kind != TYPE_FUNCTION)
        return tj_op_error(r, "needs a function type, not %s", tj_type_text(r, type));
    SymbolId symbol = tj_use_symbol(r, tj_require_attr(r, op, "value"), type);
    tj_symbol_info(r, symbol)->uses |= USED_AS_VALUE;
    return symbol && tj_result(r, op, tj_val(type, tj_build_symbol(&r->builder, symbol, 0)));
}

const OpDef tj_func_ops[] = {
    {"func.func", parse_func, lower_func, 0, OP_IN_MODULE | OP_HAS_REGIONS, 0},
    {"func.return", tj_parse_typed_operands, lower_return, VARIADIC, OP_ENDS_BLOCK, 0},
    {"func.call", parse_call, lower_call, VARIADIC, 0, 0},
    {"func.call_indirect", parse_call_indirect, lower_call_indirect, VARIADIC, 0, 0},
    {"func.constant", parse_constant, lower_constant, 0, 0, 0},
    {0},
};
