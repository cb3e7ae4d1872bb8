/* The ops that declare, define, call and return from functions, for func and llvm alike. */
#include "lower/binding.h"
#include "lower/coerce.h"
#include "lower/lower.h"
#include "lower/scalable/scalable.h"
#include "lower/tensor/state.h"

#define MIXED_PASSING UINT64_MAX

static uint16_t log2_of(uint64_t number)
{
    return number ? (uint16_t)__builtin_ctzll(number) : 0;
}

bool tj_decode_passing(Lowerer *l, AttrWalk *walk, Passing *passing)
{
    int64_t align_bytes = 0;
    int64_t stack_align_bytes = 0;
    TypeRef copied = NULL;
    bool is_in_register = false;
    *passing = (Passing){0};
    while (tj_attr_next(l, walk)) {
        if (tj_text_is(walk->name, "llvm.signext"))
            passing->flags |= PASS_SIGN_EXTEND;
        else if (tj_text_is(walk->name, "llvm.zeroext"))
            passing->flags |= PASS_ZERO_EXTEND;
        else if (tj_text_is(walk->name, "llvm.sret"))
            passing->flags |= PASS_RESULT_ADDRESS;
        else if (tj_text_is(walk->name, "llvm.noalias"))
            passing->flags |= PASS_NO_ALIAS;
        else if (tj_text_is(walk->name, "llvm.byval"))
            copied = tj_attr_as_type(l, walk->value);
        else if (tj_text_is(walk->name, "llvm.align"))
            tj_attr_int(l, walk->value, &align_bytes);
        else if (tj_text_is(walk->name, "llvm.alignstack"))
            tj_attr_int(l, walk->value, &stack_align_bytes);
        else if (tj_text_is(walk->name, "llvm.nest"))
            passing->flags |= PASS_NEST;
        else if (tj_text_is(walk->name, "bufferization.access"))
            passing->flags |= tj_attr_is_string(l, walk->value, "read") ? PASS_READ_ONLY : 0;
        else if (tj_text_is(walk->name, "bufferization.writable"))
            passing->flags |= tj_attr_is_true(l, walk->value) ? PASS_WRITABLE : 0;
        else if (tj_text_is(walk->name, "llvm.inreg"))
            is_in_register = true;
        else if (tj_text_is(walk->name, "llvm.inalloca") ||
                 tj_text_is(walk->name, "llvm.preallocated"))
            return tj_refuse(l, "cannot pass an argument as '%.*s'", (int)walk->name.length,
                             walk->name.at);
    }
    if (is_in_register && passing->flags & PASS_RESULT_ADDRESS)
        return tj_refuse(l, "cannot pass a result's address as 'llvm.inreg'");
    if (copied && copied->size_bytes > INT32_MAX)
        return tj_past_limit(l, "a 'byval' argument is larger than 2 GiB");
    if (copied) {
        passing->flags |= PASS_BY_VALUE;
        passing->size_bytes = (uint32_t)copied->size_bytes;
        passing->align_log2 = log2_of(align_bytes ? (uint64_t)align_bytes : copied->align_bytes);
    }
    if (stack_align_bytes)
        passing->align_log2 = log2_of((uint64_t)stack_align_bytes);
    if (passing->align_log2 > 16)
        return tj_past_limit(l, "an argument is aligned to more than 64 KiB");
    return !tj_failed(l->diag);
}

/* The generic form keeps the dictionaries in two arrays. */
static bool read_passing_attrs(Lowerer *l, Operation *op, TypeRef type)
{
    uint32_t num_inputs = type->num_inputs, count = type->num_members;
    while (op->passing.count < count)
        if (!TJ_PUSH(l->scratch, op->passing, (Passing){0}))
            return false;
    for (unsigned round = 0; op->is_generic && round < 2; round++) {
        AttrWalk walk = tj_attr_walk(l, tj_find_attr(op, round ? "res_attrs" : "arg_attrs"));
        for (uint32_t i = round ? num_inputs : 0;
             i < (round ? count : num_inputs) && tj_attr_next(l, &walk); i++) {
            AttrWalk members = tj_attr_walk(l, walk.value);
            tj_decode_passing(l, &members, &op->passing.at[i]);
        }
    }
    for (uint32_t i = 0; l->widens_bools && i < count; i++)
        if (type->members[i].type == l->i1 && !(op->passing.at[i].flags & PASS_SIGN_EXTEND))
            op->passing.at[i].flags |= PASS_ZERO_EXTEND;
    if (TJ_UNLIKELY(l->is_transcript) && tj_find_attr(op, C_STRUCTS_ATTR))
        tj_pass_structs_as_c(l, type, op->passing.at);
    return !tj_failed(l->diag);
}

static bool check_passing(Lowerer *l, TypeRef type, const Passing *passing)
{
    for (uint32_t i = 0; i < type->num_members; i++)
        if ((passing[i].flags & (PASS_BY_VALUE | PASS_RESULT_ADDRESS)) &&
            !(passing[i].flags & PASS_IN_MEMORY) &&
            (i >= type->num_inputs || type->members[i].type->kind != TYPE_POINTER))
            return tj_op_error(l,
                               "has 'llvm.byval' or 'llvm.sret' on other than a pointer argument");
    return true;
}

static bool is_plain(const Passing *passing, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (passing[i].flags || passing[i].align_log2)
            return false;
    return true;
}

/* Only code that is compiled together agrees on where a static chain goes. */
static bool check_no_chain(Lowerer *l, TypeRef type, const Passing *passing)
{
    for (uint32_t i = 0; i < type->num_inputs; i++)
        if (passing[i].flags & PASS_NEST)
            return tj_refuse(l, "can pass 'llvm.nest' only straight to a function of this module");
    return true;
}

static Text name_of(const Lowerer *l, SymbolId symbol)
{
    return (Text){l->module->symbols.at[symbol].name, l->module->symbols.at[symbol].name_length};
}

/* For the calls that come before the function. */
static bool remember_passing(Lowerer *l, uint32_t scope, Text name, KnownPassing known)
{
    Hindsight *hindsight = tj_hindsight(l);
    return tj_map_find(&hindsight->callees, scope, name) ||
           (TJ_PUSH(l->scratch, hindsight->passings, known) &&
            tj_map_add(&hindsight->callees, l->scratch, scope, name, hindsight->passings.count));
}

/* Takes the attributes by which a `func.func` changes its convention. Returns whether it has any.
 */
static bool read_func_convention(Lowerer *l, Operation *op)
{
    bool is_bare = tj_find_attr(op, "llvm.bareptr") != NULL;
    Attr varargs = tj_find_attr(op, "func.varargs");
    int64_t is_variadic = 0;
    for (uint32_t i = 0; is_bare && i < op->type->num_members; i++) {
        TypeKind kind = op->type->members[i].type->kind;
        op->passing.at[i].flags |= kind == TYPE_MEMREF || kind == TYPE_UNRANKED ? PASS_BARE : 0;
    }
    if (varargs && tj_attr_int(l, varargs, &is_variadic) && is_variadic && op->type->num_inputs)
        op->passing.at[0].flags |= PASS_VARIADIC;
    return is_bare || is_variadic;
}

bool tj_announce_function(Lowerer *l, Operation *op)
{
    TypeRef type = op->type = tj_attr_as_type(l, tj_require_attr(l, op, "function_type"));
    Text name;
    if (!type || type->kind != TYPE_FUNCTION)
        return tj_op_error(l, "needs a function type");
    if (!tj_attr_name(l, tj_require_attr(l, op, "sym_name"), &name, NULL) ||
        !read_passing_attrs(l, op, type))
        return false;
    if (!type->is_llvm)
        read_func_convention(l, op);
    const Passing *passing =
        tj_arena_copy(l->scratch, op->passing.at, type->num_members * sizeof(Passing));
    name.at = tj_arena_string(l->scratch, name.at, name.length);
    return !tj_failed(l->diag) && remember_passing(l, tj_symbol_scope(l), name,
                                                   (KnownPassing){passing, type->num_members});
}

SymbolId tj_declare_function(Lowerer *l, Operation *op, unsigned flags)
{
    if (op->is_generic)
        op->type = tj_attr_as_type(l, tj_require_attr(l, op, "function_type"));
    TypeRef type = op->type;
    if (!type || type->kind != TYPE_FUNCTION)
        return tj_op_error(l, "needs a function type");
    SymbolId symbol = tj_declare_symbol(l, tj_require_attr(l, op, "sym_name"), type);
    if (!symbol || !read_passing_attrs(l, op, type) || !check_passing(l, type, op->passing.at) ||
        !tj_read_function_mode(l, op, symbol))
        return 0;
    l->module->symbols.at[symbol].flags |= (uint16_t)flags;
    bool has_own_convention = !type->is_llvm && op->attrs.count > 1 && read_func_convention(l, op);
    if (has_own_convention && type->passes_tensors)
        return tj_refuse(l, "cannot pass tensors as bare pointers or to a variadic function");
    SymbolInfo *info = tj_symbol_info(l, symbol);
    info->has_body = !tj_region_is_empty(op, 0);
    if (!is_plain(op->passing.at, type->num_members))
        info->passing =
            tj_arena_copy(l->scratch, op->passing.at, type->num_members * sizeof(Passing));
    uint64_t hash = tj_passing_hash(info->passing, type->num_inputs);
    if (info->is_called_early && (has_own_convention || (hash && hash != info->early_passing))) {
        Hindsight *hindsight = tj_hindsight(l);
        hindsight->is_news |= !tj_map_find(&hindsight->callees, info->scope, name_of(l, symbol));
        remember_passing(l, info->scope, name_of(l, symbol),
                         (KnownPassing){info->passing, type->num_members});
    }
    return tj_failed(l->diag) ? 0 : symbol;
}

bool tj_check_native(Lowerer *l, const Operation *op, TypeRef function)
{
    for (uint32_t i = 0; i < function->num_members; i++)
        if (!function->members[i].type->is_native)
            return tj_refuse_type(l, op->start, function->members[i].type);
    return true;
}

/* The body goes in a function of its own, which is like the outer one. */
static SymbolId make_inner_function(Lowerer *l, SymbolId symbol)
{
    enum { HINTS = SYMBOL_NO_INLINE | SYMBOL_ALWAYS_INLINE | SYMBOL_COLD };
    SymbolId id = tj_inner_function(l, symbol);
    Symbol *inner = &l->module->symbols.at[id];
    const Symbol *outer = &l->module->symbols.at[symbol];
    inner->flags |= outer->flags & HINTS;
    inner->mode = outer->mode;
    inner->source = outer->source;
    const SymbolInfo *info = tj_symbol_info(l, symbol);
    if (l->tensors)
        l->tensors->has_lent_memory |= tj_passing_has(info->passing, info->type, PASS_WRITABLE);
    return id;
}

bool tj_define_function(Lowerer *l, Operation *op, SymbolId symbol)
{
    if (!symbol)
        return false;
    if (tj_region_is_empty(op, 0))
        return (op->is_generic || !op->regions.count || tj_op_error(l, "has an empty body")) &&
               check_no_chain(l, op->type, op->passing.at) &&
               (!l->options->binding || tj_define_callback(l, symbol)) &&
               (!op->type->passes_tensors || tj_declare_outer_function(l, symbol));
    if (l->options->skips_bodies)
        return true;
    TypeRef type = op->type;
    if (!tj_check_native(l, op, type))
        return false;
    SymbolId defined = type->passes_tensors ? make_inner_function(l, symbol) : symbol;
    const SymbolInfo *info = tj_symbol_info(l, symbol);
    TypedValue *args = tj_begin_function(l, defined, type, info->passing, info->convention);
    if (args && type->passes_tensors)
        tj_share_tensors(l, (TypedValues){args, type->num_inputs});
    RegionCall body = {.args = {args, type->num_inputs},
                       .terminator = type->is_llvm ? "llvm.return" : "func.return",
                       .may_have_blocks = true,
                       .is_isolated = true};
    return args && tj_read_region(l, op, 0, &body) && tj_end_function(l) &&
           (defined == symbol || tj_define_outer_function(l, symbol));
}

bool tj_check_return(Lowerer *l, const Operation *op)
{
    TypeRef type = l->function_type;
    if (!type)
        return tj_op_error(l, "must be in a function");
    if (op->operands.count != tj_num_results(type))
        return tj_op_error(l, "has %u operand%s, but its function returns %u", op->operands.count,
                           op->operands.count == 1 ? "" : "s", tj_num_results(type));
    for (uint32_t i = 0; i < op->operands.count; i++)
        if (op->operands.at[i].type != tj_function_result(type, i))
            return tj_op_error(l, "gives %s as result %u, but its function returns %s",
                               tj_type_text(l, op->operands.at[i].type), i,
                               tj_type_text(l, tj_function_result(type, i)));
    return true;
}

bool tj_lower_return(Lowerer *l, Operation *op)
{
    return tj_check_return(l, op) && tj_return(l, tj_operands_from(op, 0));
}

static bool fits_variadic(TypeRef call, TypeRef callee)
{
    if (callee->kind != TYPE_FUNCTION || call->num_inputs < callee->num_inputs ||
        tj_num_results(call) != tj_num_results(callee))
        return false;
    for (uint32_t i = 0; i < callee->num_members; i++)
        if (callee->members[i].type != (i < callee->num_inputs
                                            ? call->members[i].type
                                            : tj_function_result(call, i - callee->num_inputs)))
            return false;
    return true;
}

/* As in LLVM, an attribute counts whether it is on the call or on the callee. */
static void merge_passing(Lowerer *l, Operation *op, SymbolId symbol, TypeRef callee)
{
    SymbolInfo *info = tj_symbol_info(l, symbol);
    const Hindsight *hindsight = tj_hindsight(l);
    KnownPassing known = {info->passing, callee->num_members};
    if (!info->is_declared) {
        uint32_t index = tj_map_find(&hindsight->callees, info->scope, name_of(l, symbol));
        known = index ? hindsight->passings.at[index - 1] : (KnownPassing){0};
        uint64_t hash = tj_passing_hash(op->passing.at, callee->num_inputs);
        info->early_passing =
            info->is_called_early && info->early_passing != hash ? MIXED_PASSING : hash;
        info->is_called_early = true;
    }
    uint32_t count = callee->is_variadic ? callee->num_inputs : callee->num_members;
    for (uint32_t i = 0; known.passing && i < known.count && i < count; i++)
        if (!tj_passing_hash(&op->passing.at[i], 1))
            op->passing.at[i] = known.passing[i];
}

static bool returns_twice(Lowerer *l, SymbolId symbol)
{
    Text name = name_of(l, symbol);
    if (tj_symbol_info(l, symbol)->returns_twice)
        return true;
    for (; *name.at == '_'; name.length--)
        name.at++;
    return (*name.at == 's' || *name.at == 'v' || *name.at == 'g') &&
           tj_word_index(name, "setjmp sigsetjmp savectx vfork getcontext") >= 0;
}

/* A function that is a value may be a host's, and so is an outer one. */
static bool call_with_tensors(Lowerer *l, Operation *op, Call *call, TypeRef type)
{
    tj_take_tensors(l, call->args);
    bool is_called =
        call->symbol ? tj_call(l, tj_ir_symbol(&l->ir, tj_inner_function(l, call->symbol), 0), type,
                               op->passing.at, call->args.at, op->results.at, &call->manner)
                     : tj_call_outer(l, call->address, type, op->passing.at, call->args.at,
                                     op->results.at, true);
    if (is_called)
        tj_share_tensors(l, (TypedValues){op->results.at, op->results.count});
    return is_called;
}

bool tj_lower_call(Lowerer *l, Operation *op, Call *call)
{
    uint32_t num_results = op->result_types.count;
    TypeRef type =
        tj_call_type(l, call->args, op->result_types.at, num_results, call->variadic != NULL);
    if (!type || !read_passing_attrs(l, op, type))
        return false;
    if (call->variadic && !fits_variadic(type, call->variadic))
        return tj_op_error(l, "has arguments or results that do not fit %s",
                           tj_type_text(l, call->variadic));
    if (TJ_UNLIKELY(l->tensors))
        l->tensors->num_calls++;
    Value callee = call->address;
    call->manner.effects |= EFFECT_ANY;
    if (call->symbol) {
        TypeRef declared = call->variadic ? call->variadic : type;
        if (!tj_expect_symbol_type(l, call->symbol, declared))
            return false;
        merge_passing(l, op, call->symbol, declared);
        callee = tj_ir_symbol(&l->ir, call->symbol, 0);
        call->manner.effects |= returns_twice(l, call->symbol) ? EFFECT_RETURNS_TWICE : 0;
    } else if (!check_no_chain(l, type, op->passing.at)) {
        return false;
    }
    if (!check_passing(l, type, op->passing.at) ||
        !TJ_RESERVE(l->scratch, op->results, num_results))
        return false;
    op->results.count = num_results;
    if (call->variadic && l->module->target->passes_in_words)
        for (uint32_t i = call->variadic->num_inputs; i < type->num_inputs; i++)
            op->passing.at[i].flags |= PASS_UNNAMED;
    if (TJ_UNLIKELY(type->passes_tensors))
        return call_with_tensors(l, op, call, type);
    return tj_call(l, callee, type, op->passing.at, call->args.at, op->results.at, &call->manner);
}
