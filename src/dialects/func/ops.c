/* The func dialect, with the conventions of --convert-func-to-llvm. */
#include "dialects/func/func.h"
#include "dialects/llvm/llvm.h"
#include "lower/tensor/state.h"

#define C_PREFIX "_mlir_ciface_"
#define VISIBILITIES "public private nested"

bool tj_parse_func(Parser *p, Operation *op)
{
    const char *visibility = p->at;
    if (tj_eat_one_of(p, VISIBILITIES) >= 0 &&
        !tj_add_attr(p->l, op, "sym_visibility", tj_text_attr(visibility)))
        return false;
    return tj_parse_signature(p, op, false) && tj_parse_attr_dict_with_keyword(p, op) &&
           (*p->at != '{' || p->at[1] == '-' || tj_parse_last_region(p, op));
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

static bool describe_interface(Lowerer *l, SymbolId function, TypeRef type, Interface *c)
{
    uint32_t num_results = tj_num_results(type);
    TypeRef result = num_results ? tj_function_result(type, 0) : l->none;
    bool has_struct = num_results > 1 || is_memref(result) || result->kind == TYPE_STRUCT ||
                      result->kind == TYPE_COMPLEX;
    c->results = has_struct ? tj_results_as_struct(l, type) : NULL;
    uint32_t base = l->types->stack.count;
    if (has_struct && !(c->results && tj_push_member(l, l->ptr)))
        return false;
    for (uint32_t i = 0; i < (has_struct ? type->num_inputs : type->num_members); i++)
        if (!tj_push_member(l, is_memref(type->members[i].type) ? l->ptr : type->members[i].type))
            return false;
    SourceType key = {
        .kind = TYPE_FUNCTION, .is_llvm = true, .num_inputs = type->num_inputs + has_struct};
    c->type = tj_type_of_members(l, key, base);
    const Symbol *symbol = &l->module->symbols.at[function];
    size_t length = strlen(C_PREFIX) + symbol->name_length;
    char *name = tj_arena_alloc(&l->local, length + 1);
    if (!c->type || !name)
        return false;
    memcpy(stpcpy(name, C_PREFIX), symbol->name, symbol->name_length);
    c->symbol = tj_symbol_named(l, (Text){name, length}, l->ir.source);
    return c->symbol && tj_expect_symbol_type(l, c->symbol, c->type);
}

static bool define_interface(Lowerer *l, SymbolId function, TypeRef type, const Interface *c)
{
    if (l->module->symbols.at[c->symbol].kind != SYMBOL_EXTERNAL)
        return tj_op_error(l, "has a C interface whose name is taken");
    l->module->symbols.at[c->symbol].flags |=
        l->module->symbols.at[function].flags & (SYMBOL_WEAK | SYMBOL_EQUIVALENT);
    tj_symbol_info(l, c->symbol)->is_declared = tj_symbol_info(l, c->symbol)->is_llvm = true;
    TypedValue *params = tj_begin_function(l, c->symbol, c->type, NULL, CONVENTION_C);
    TypedValue *results = TJ_NEW(&l->local, TypedValue, tj_num_results(type));
    if (!params || !results)
        return false;
    TypedValue *args = params + (c->results != NULL);
    for (uint32_t i = 0; i < type->num_inputs; i++)
        if (is_memref(type->members[i].type))
            args[i] = tj_load(l, type->members[i].type, args[i].one, 0, 0);
    if (!tj_call(l, tj_ir_symbol(&l->ir, function, 0), type, tj_symbol_info(l, function)->passing,
                 args, results, &(Manner){.effects = EFFECT_ANY}))
        return false;
    for (uint32_t i = 0; c->results && i < tj_num_results(type); i++)
        tj_store(l, results[i], params[0].one, (int64_t)c->results->members[i].offset_bytes, 0);
    return tj_return(l, (TypedValues){results, tj_num_results(c->type)}) && tj_end_function(l);
}

static bool define_by_interface(Lowerer *l, SymbolId function, TypeRef type, const Interface *c)
{
    l->module->symbols.at[function].flags |= SYMBOL_PRIVATE;
    TypedValue *params =
        tj_begin_function(l, function, type, tj_symbol_info(l, function)->passing, CONVENTION_C);
    TypedValue *args = TJ_NEW(&l->local, TypedValue, c->type->num_inputs);
    TypedValue *results = TJ_NEW(&l->local, TypedValue, tj_num_results(type));
    if (!params || !args || !results)
        return false;
    TypedValue *arg = args;
    if (c->results)
        *arg++ =
            tj_typed(l->ptr, tj_frame_memory(l, c->results->size_bytes, c->results->align_bytes));
    for (const TypedValue *param = params; param < params + type->num_inputs; param++, arg++) {
        *arg = *param;
        if (is_memref(param->type)) {
            *arg = tj_typed(l->ptr, tj_frame_memory(l, param->type->size_bytes, 8));
            tj_store(l, *param, arg->one, 0, 0);
        }
    }
    if (!tj_call(l, tj_ir_symbol(&l->ir, c->symbol, 0), c->type, NULL, args, results,
                 &(Manner){.effects = EFFECT_ANY}))
        return false;
    for (uint32_t i = 0; c->results && i < tj_num_results(type); i++)
        results[i] = tj_load(l, tj_function_result(type, i), args[0].one,
                             (int64_t)c->results->members[i].offset_bytes, 0);
    return tj_return(l, (TypedValues){results, tj_num_results(type)}) && tj_end_function(l);
}

static bool read_llvm_attrs(Lowerer *l, const Operation *op, SymbolId symbol)
{
    int convention = tj_llvm_convention(l, op);
    if (convention > CONVENTION_C && convention != CONVENTION_TAIL)
        return tj_refuse(l, "cannot have another calling convention than C's; use 'llvm.func'");
    return tj_llvm_read_function_attrs(l, op, symbol);
}

bool tj_lower_func(Lowerer *l, Operation *op)
{
    Attr attr = tj_find_attr(op, "sym_visibility");
    int visibility = attr ? tj_attr_enum(l, attr, VISIBILITIES) : 0;
    bool has_body = !tj_region_is_empty(op, 0);
    bool is_private = visibility && has_body && !tj_find_attr(op, "llvm.linkage");
    SymbolId symbol = tj_declare_function(l, op, is_private ? SYMBOL_PRIVATE : 0);
    bool has_more_attrs = op->attrs.count > 1U + (attr != NULL);
    if (!symbol || (has_more_attrs && !read_llvm_attrs(l, op, symbol)) ||
        !tj_define_function(l, op, symbol))
        return false;
    if (op->type->is_llvm)
        return tj_op_error(l, "needs a builtin function type");
    if (!has_body && !visibility)
        return tj_op_error(l, "without a body must be 'private'");
    Interface c;
    if (!tj_find_attr(op, "llvm.emit_c_interface") ||
        (!has_body && tj_find_attr(op, "llvm.bareptr")) || tj_symbol_info(l, symbol)->is_callback)
        return true;
    if (!tj_check_native(l, op, op->type))
        return false;
    TypeRef type =
        op->type->passes_tensors ? tj_host_function_type(l, op->type, has_body) : op->type;
    return type && describe_interface(l, symbol, type, &c) &&
           (has_body ? define_interface : define_by_interface)(l, symbol, type, &c);
}

/* An unranked memref's descriptor is in its maker's frame. So it is returned on the heap, and the
 * caller moves it to its own frame. */
static TypedValue move_descriptor(Lowerer *l, TypedValue memref, bool to_heap)
{
    IrBuilder *b = &l->ir;
    Value rank = memref.many[0];
    Value size = tj_offset_address(l, tj_ir_binary(b, OP_SHL, rank, tj_i64(l, 4)), 24);
    l->num_scoped_allocas += !to_heap;
    Value copy = to_heap ? tj_call_runtime(l, "malloc", TY_I64, &size, 1)
                         : tj_ir_raw(b, (Op){.code = OP_ALLOCA,
                                             .type = TY_I64,
                                             .effects = EFFECT_ORDERED,
                                             .a = tj_offset_address(l, size, 8)});
    tj_call_runtime(l, "memcpy", TY_VOID, (Value[]){copy, memref.many[1], size}, 3);
    if (!to_heap)
        tj_call_runtime(l, "free", TY_VOID, &memref.many[1], 1);
    return tj_typed_of_parts(l, memref.type, (Value[]){rank, copy});
}

static bool move_descriptors(Lowerer *l, TypedValue *values, uint32_t count, bool to_heap)
{
    for (uint32_t i = 0; i < count; i++)
        if (values[i].type->kind == TYPE_UNRANKED)
            values[i] = move_descriptor(l, values[i], to_heap);
    return !tj_failed(l->diag);
}

bool tj_lower_func_return(Lowerer *l, Operation *op)
{
    if (l->region->parent || !l->function_type)
        return tj_op_error(l, "must be directly in its function; use '%s' here",
                           l->region->terminator ? l->region->terminator : "yield");
    if (l->function_type->is_llvm && tj_needs_verifying(l, op->start))
        return tj_op_error(l, "cannot end an 'llvm.func'; use 'llvm.return'");
    return tj_check_return(l, op) &&
           move_descriptors(l, op->operands.at, op->operands.count, true) &&
           tj_return(l, tj_operands_from(op, 0));
}

static bool check_prefix(Lowerer *l, const Operation *op)
{
    return tj_starts_with(tj_word_at(op->start), "func.") ||
           (!l->region->parent && l->function_type && !l->function_type->is_llvm) ||
           !tj_needs_verifying(l, op->start) ||
           tj_op_error(l, "can leave out 'func.' only directly in a 'func.func'");
}

static bool parse_call(Parser *p, Operation *op)
{
    return check_prefix(p->l, op) && tj_parse_symbol_attr(p, op, "callee") &&
           tj_parse_operands_in(p, op, '(', NULL) && tj_parse_attr_dict(p, op) &&
           tj_expect(p, ':') && tj_parse_function_type(p, op, 0);
}

static bool lower_call(Lowerer *l, Operation *op)
{
    Call call = {.symbol = tj_use_symbol(l, tj_require_attr(l, op, "callee"), NULL),
                 .args = tj_operands_from(op, 0)};
    return call.symbol && tj_lower_call(l, op, &call) &&
           move_descriptors(l, op->results.at, op->results.count, false);
}

static TypeRef callee_type(Lowerer *l, const Operation *op)
{
    return tj_call_type(l, tj_operands_from(op, 1), op->result_types.at, op->result_types.count,
                        false);
}

static bool parse_call_indirect(Parser *p, Operation *op)
{
    return check_prefix(p->l, op) && tj_parse_operand(p, op) &&
           tj_parse_operands_in(p, op, '(', NULL) && tj_parse_attr_dict(p, op) &&
           tj_expect(p, ':') && tj_parse_function_type(p, op, 1) &&
           tj_resolve(p, op, 0, callee_type(p->l, op));
}

static bool lower_call_indirect(Lowerer *l, Operation *op)
{
    bool is_address = l->is_lenient && op->operands.count && op->operands.at->type == l->ptr;
    if (!is_address && !tj_check_operand(l, op, 0, callee_type(l, op)))
        return false;
    Call call = {.address = op->operands.at[0].one, .args = tj_operands_from(op, 1)};
    return tj_lower_call(l, op, &call) &&
           move_descriptors(l, op->results.at, op->results.count, false);
}

static bool parse_constant(Parser *p, Operation *op)
{
    return check_prefix(p->l, op) && tj_parse_attr_dict(p, op) &&
           tj_parse_symbol_attr(p, op, "value") && tj_parse_result_only(p, op);
}

static bool lower_constant(Lowerer *l, Operation *op)
{
    TypeRef type = tj_result_type(l, op);
    bool is_address = l->is_lenient && type == l->ptr;
    if (type->kind != TYPE_FUNCTION && !is_address)
        return tj_op_error(l, "needs a function type, not %s", tj_type_text(l, type));
    SymbolId symbol = tj_use_symbol(l, tj_require_attr(l, op, "value"), is_address ? NULL : type);
    tj_symbol_info(l, symbol)->uses |= USED_AS_VALUE;
    return symbol && tj_result(l, op, tj_typed(type, tj_ir_symbol(&l->ir, symbol, 0)));
}

const OpDef tj_func_ops[] = {
    {"func.func", tj_parse_func, tj_lower_func, 0, TRAIT_IN_MODULE | TRAIT_REGIONS, 0},
    {"func.return", tj_parse_typed_operands, tj_lower_func_return, VARIADIC, TRAIT_ENDS_BLOCK, 0},
    {"func.call", parse_call, lower_call, VARIADIC, 0, 0},
    {"func.call_indirect", parse_call_indirect, lower_call_indirect, VARIADIC, 0, 0},
    {"func.constant", parse_constant, lower_constant, 0, 0, 0},
    {0},
};

static bool verify_function(Lowerer *l, const Operation *op)
{
    if (op->is_generic)
        return tj_verify_parameter_lists(l, op);
    /* The attributes of custom syntax have names that are not in the text. */
    for (const NamedAttr *attr = op->attrs.at; attr < op->attrs.at + op->attrs.count; attr++) {
        Text name = {attr->name, attr->length};
        if (tj_needs_verifying(l, name.at) &&
            tj_word_index(name, "sym_name sym_visibility function_type") >= 0)
            return tj_op_error(l, "has '%.*s' from its syntax", (int)name.length, name.at);
    }
    return true;
}

const OpRule tj_func_rules[] = {
    {"func.func", verify_function},
    {0},
};
