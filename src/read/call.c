/* The ops that declare, define, call and return from functions, for func and llvm alike. */
#include "read/core.h"
#include "read/scalable/scalable.h"
#include "read/verify/verify.h"

#define MIXED_PASSING UINT64_MAX

static uint16_t log2_of(uint64_t number)
{
    return number ? (uint16_t)__builtin_ctzll(number) : 0;
}

static bool decode_passing(Reader *r, AttrWalk *walk, Passing *passing)
{
    int64_t align_bytes = 0;
    int64_t stack_align_bytes = 0;
    TypeRef copied = NULL;
    bool is_in_register = false;
    *passing = (Passing){0};
    while (tj_attr_next(r, walk)) {
        if (tj_text_is(walk->name, "llvm.signext"))
            passing->flags |= PASS_SIGN_EXTEND;
        else if (tj_text_is(walk->name, "llvm.zeroext"))
            passing->flags |= PASS_ZERO_EXTEND;
        else if (tj_text_is(walk->name, "llvm.sret"))
            passing->flags |= PASS_RESULT_ADDRESS;
        else if (tj_text_is(walk->name, "llvm.noalias"))
            passing->flags |= PASS_NO_ALIAS;
        else if (tj_text_is(walk->name, "llvm.byval"))
            copied = tj_attr_as_type(r, walk->value);
        else if (tj_text_is(walk->name, "llvm.align"))
            tj_attr_int(r, walk->value, &align_bytes);
        else if (tj_text_is(walk->name, "llvm.alignstack"))
            tj_attr_int(r, walk->value, &stack_align_bytes);
        else if (tj_text_is(walk->name, "llvm.nest"))
            passing->flags |= PASS_NEST;
        else if (tj_text_is(walk->name, "llvm.inreg"))
            is_in_register = true;
        else if (tj_text_is(walk->name, "llvm.inalloca") ||
                 tj_text_is(walk->name, "llvm.preallocated"))
            return tj_refuse(r, "cannot pass an argument as '%.*s'", (int)walk->name.length,
                             walk->name.at);
    }
    if (is_in_register && passing->flags & PASS_RESULT_ADDRESS)
        return tj_refuse(r, "cannot pass a result's address as 'llvm.inreg'");
    if (copied && copied->size_bytes > INT32_MAX)
        return tj_past_limit(r, "a 'byval' argument is larger than 2 GiB");
    if (copied) {
        passing->flags |= PASS_BY_VALUE;
        passing->size_bytes = (uint32_t)copied->size_bytes;
        passing->align_log2 = log2_of(align_bytes ? (uint64_t)align_bytes : copied->align_bytes);
    }
    if (stack_align_bytes)
        passing->align_log2 = log2_of((uint64_t)stack_align_bytes);
    if (passing->align_log2 > 16)
        return tj_past_limit(r, "an argument is aligned to more than 64 KiB");
    return !tj_failed(r->diag);
}

/* `type` is NULL in a call, whose attributes MLIR does not check against types. */
static bool parse_passing(Reader *r, Operation *op, TypeRef type, bool is_result)
{
    Passing passing = {0};
    if (*r->at == '{' && !tj_eat_text(r, "{llvm.noundef}")) {
        AttrWalk walk = tj_attr_walk(r, r->at);
        if (!decode_passing(r, &walk, &passing) || !tj_verify_dictionary(r, r->at, walk.at + 1))
            return false;
        Text dictionary = {r->at, (size_t)(walk.at + 1 - r->at)};
        if (type && !tj_verify_parameter(r, dictionary, type, is_result))
            return false;
        r->at = tj_skip_space(walk.at + 1);
    }
    return TJ_PUSH(r->scratch, op->passing, passing);
}

/* The generic form keeps the dictionaries in two arrays. */
static bool read_passing_attrs(Reader *r, Operation *op, uint32_t num_inputs, uint32_t count)
{
    while (op->passing.count < count)
        if (!TJ_PUSH(r->scratch, op->passing, (Passing){0}))
            return false;
    for (unsigned round = 0; op->is_generic && round < 2; round++) {
        AttrWalk walk = tj_attr_walk(r, tj_find_attr(op, round ? "res_attrs" : "arg_attrs"));
        for (uint32_t i = round ? num_inputs : 0;
             i < (round ? count : num_inputs) && tj_attr_next(r, &walk); i++) {
            AttrWalk members = tj_attr_walk(r, walk.value);
            decode_passing(r, &members, &op->passing.at[i]);
        }
    }
    return !tj_failed(r->diag);
}

static bool check_passing(Reader *r, TypeRef type, const Passing *passing)
{
    for (uint32_t i = 0; i < type->num_members; i++)
        if ((passing[i].flags & (PASS_BY_VALUE | PASS_RESULT_ADDRESS)) &&
            !(passing[i].flags & PASS_IN_MEMORY) &&
            (i >= type->num_inputs || type->members[i].type->kind != TYPE_POINTER))
            return tj_op_error(r,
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
static bool check_no_chain(Reader *r, TypeRef type, const Passing *passing)
{
    for (uint32_t i = 0; i < type->num_inputs; i++)
        if (passing[i].flags & PASS_NEST)
            return tj_refuse(r, "can pass 'llvm.nest' only straight to a function of this module");
    return true;
}

static bool parse_parameter(Reader *r, Operation *op)
{
    RegionArg arg = {.name = *r->at == '%' ? r->at : NULL};
    if (op->passing.count && (arg.name != NULL) != (op->region_args.count != 0))
        return tj_error_at(r, r->at, "name either every argument of a function or none");
    arg.id = arg.name ? tj_parse_name(r) : 0;
    if (arg.name && !(arg.id && tj_expect(r, ':')))
        return false;
    arg.type = tj_parse_type(r);
    return tj_push_member(r, arg.type) && parse_passing(r, op, arg.type, false) &&
           tj_skip_location(r) && (!arg.name || TJ_PUSH(r->scratch, op->region_args, arg));
}

/* After the arrow: `T` or `(T {attrs}, U)`. */
static bool parse_results(Reader *r, Operation *op)
{
    if (!tj_eat(r, '('))
        return tj_add_result_type(r, op, tj_parse_type(r)) &&
               TJ_PUSH(r->scratch, op->passing, (Passing){0});
    if (tj_eat(r, ')'))
        return true;
    do {
        TypeRef type = tj_parse_type(r);
        if (!tj_add_result_type(r, op, type) ||
            !parse_passing(r, op, r->region ? NULL : type, true))
            return false;
    } while (tj_eat(r, ','));
    return tj_expect(r, ')');
}

bool tj_parse_signature(Reader *r, Operation *op, bool is_llvm)
{
    SourceType key = {.kind = TYPE_FUNCTION, .is_llvm = is_llvm};
    uint32_t base = r->types->stack.count;
    if (!tj_parse_symbol_attr(r, op, "sym_name") || !tj_expect(r, '('))
        return false;
    for (bool has_more = *r->at != ')'; has_more; has_more = !key.is_variadic && tj_eat(r, ',')) {
        key.is_variadic = is_llvm && tj_eat_text(r, "...");
        if (!key.is_variadic && !parse_parameter(r, op))
            return false;
    }
    key.num_inputs = op->passing.count;
    if (!tj_expect(r, ')') || (tj_eat_text(r, "->") && !parse_results(r, op)))
        return false;
    for (uint32_t i = 0; i < op->result_types.count; i++)
        if (!(is_llvm && op->result_types.at[i]->kind == TYPE_NONE) &&
            !tj_push_member(r, op->result_types.at[i]))
            return false;
    op->result_types.count = 0;
    op->type = tj_type_of_members(r, key, base);
    return op->type != NULL;
}

static Text name_of(const Reader *r, SymbolId symbol)
{
    return (Text){r->module->symbols.at[symbol].name, r->module->symbols.at[symbol].name_length};
}

/* Calls that came first have passed their arguments in another way. */
static bool remember_passing(Reader *r, SymbolId symbol, const SymbolInfo *info)
{
    Hindsight *hindsight = tj_hindsight(r);
    if (tj_map_find(&hindsight->callees, info->scope, name_of(r, symbol)))
        return true;
    hindsight->is_news = true;
    return TJ_PUSH(r->scratch, hindsight->passings,
                   (KnownPassing){info->passing, info->type->num_members}) &&
           tj_map_add(&hindsight->callees, r->scratch, info->scope, name_of(r, symbol),
                      hindsight->passings.count);
}

/* Takes the attributes by which a `func.func` changes its convention. Returns whether it has any.
 */
static bool read_func_convention(Reader *r, Operation *op)
{
    bool is_bare = tj_find_attr(op, "llvm.bareptr") != NULL;
    Attr varargs = tj_find_attr(op, "func.varargs");
    int64_t is_variadic = 0;
    for (uint32_t i = 0; is_bare && i < op->type->num_members; i++) {
        TypeKind kind = op->type->members[i].type->kind;
        op->passing.at[i].flags |= kind == TYPE_MEMREF || kind == TYPE_UNRANKED ? PASS_BARE : 0;
    }
    if (varargs && tj_attr_int(r, varargs, &is_variadic) && is_variadic && op->type->num_inputs)
        op->passing.at[0].flags |= PASS_VARIADIC;
    return is_bare || is_variadic;
}

SymbolId tj_declare_function(Reader *r, Operation *op, unsigned flags)
{
    if (op->is_generic)
        op->type = tj_attr_as_type(r, tj_require_attr(r, op, "function_type"));
    TypeRef type = op->type;
    if (!type || type->kind != TYPE_FUNCTION)
        return tj_op_error(r, "needs a function type");
    SymbolId symbol = tj_declare_symbol(r, tj_require_attr(r, op, "sym_name"), type);
    if (!symbol || !read_passing_attrs(r, op, type->num_inputs, type->num_members) ||
        !check_passing(r, type, op->passing.at) || !tj_read_function_mode(r, op, symbol))
        return 0;
    r->module->symbols.at[symbol].flags |= (uint16_t)flags;
    bool has_own_convention = !type->is_llvm && op->attrs.count > 1 && read_func_convention(r, op);
    SymbolInfo *info = tj_symbol_info(r, symbol);
    if (!is_plain(op->passing.at, type->num_members))
        info->passing =
            tj_arena_copy(r->scratch, op->passing.at, type->num_members * sizeof(Passing));
    uint64_t hash = tj_passing_hash(info->passing, type->num_inputs);
    if (info->is_called_early && (has_own_convention || (hash && hash != info->early_passing)))
        remember_passing(r, symbol, info);
    return tj_failed(r->diag) ? 0 : symbol;
}

bool tj_check_native(Reader *r, const Operation *op, TypeRef function)
{
    for (uint32_t i = 0; i < function->num_members; i++)
        if (!function->members[i].type->is_native)
            return tj_refuse_type(r, op->start, function->members[i].type);
    return true;
}

bool tj_define_function(Reader *r, Operation *op, SymbolId symbol)
{
    if (!symbol)
        return false;
    if (tj_region_is_empty(op, 0))
        return (op->is_generic || !op->regions.count || tj_op_error(r, "has an empty body")) &&
               check_no_chain(r, op->type, op->passing.at);
    TypeRef type = op->type;
    if (!tj_check_native(r, op, type))
        return false;
    const SymbolInfo *info = tj_symbol_info(r, symbol);
    Val *args = tj_begin_function(r, symbol, type, info->passing, info->convention);
    RegionCall body = {.args = {args, type->num_inputs},
                       .terminator = type->is_llvm ? "llvm.return" : "func.return",
                       .may_have_blocks = true,
                       .is_isolated = true};
    return args && tj_read_region(r, op, 0, &body) && tj_end_function(r);
}

bool tj_check_return(Reader *r, const Operation *op)
{
    TypeRef type = r->function_type;
    if (!type)
        return tj_op_error(r, "must be in a function");
    if (op->operands.count != tj_num_results(type))
        return tj_op_error(r, "has %u operand%s, but its function returns %u", op->operands.count,
                           op->operands.count == 1 ? "" : "s", tj_num_results(type));
    for (uint32_t i = 0; i < op->operands.count; i++)
        if (op->operands.at[i].type != tj_function_result(type, i))
            return tj_op_error(r, "gives %s as result %u, but its function returns %s",
                               tj_type_text(r, op->operands.at[i].type), i,
                               tj_type_text(r, tj_function_result(type, i)));
    return true;
}

bool tj_lower_return(Reader *r, Operation *op)
{
    return tj_check_return(r, op) && tj_return(r, tj_operands_from(op, 0));
}

bool tj_parse_call_type(Reader *r, Operation *op, uint32_t first)
{
    if (*r->at != '(')
        return tj_parse_function_type(r, op, first);
    tj_advance(r, 1);
    for (uint32_t i = first; i < op->operands.count; i++) {
        if (i > first && !tj_eat(r, ','))
            return tj_expected(r, "',' and a type for each further argument");
        if (!tj_resolve(r, op, i, tj_parse_type(r)) || !parse_passing(r, op, NULL, false))
            return false;
    }
    return tj_expect(r, ')') && tj_expect_arrow(r) && parse_results(r, op);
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
static void merge_passing(Reader *r, Operation *op, SymbolId symbol, TypeRef callee)
{
    SymbolInfo *info = tj_symbol_info(r, symbol);
    const Hindsight *hindsight = tj_hindsight(r);
    KnownPassing known = {info->passing, callee->num_members};
    if (!info->is_declared) {
        uint32_t index = tj_map_find(&hindsight->callees, info->scope, name_of(r, symbol));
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

static bool returns_twice(Reader *r, SymbolId symbol)
{
    Text name = name_of(r, symbol);
    if (tj_symbol_info(r, symbol)->returns_twice)
        return true;
    for (; *name.at == '_'; name.length--)
        name.at++;
    return (*name.at == 's' || *name.at == 'v' || *name.at == 'g') &&
           tj_word_index(name, "setjmp sigsetjmp savectx vfork getcontext") >= 0;
}

bool tj_lower_call(Reader *r, Operation *op, Call *call)
{
    uint32_t num_results = op->result_types.count;
    TypeRef type =
        tj_call_type(r, call->args, op->result_types.at, num_results, call->variadic != NULL);
    if (!type || !read_passing_attrs(r, op, type->num_inputs, type->num_members))
        return false;
    if (call->variadic && !fits_variadic(type, call->variadic))
        return tj_op_error(r, "has arguments or results that do not fit %s",
                           tj_type_text(r, call->variadic));
    Value callee = call->address;
    call->manner.effects |= EFFECT_ANY;
    if (call->symbol) {
        TypeRef declared = call->variadic ? call->variadic : type;
        if (!tj_expect_symbol_type(r, call->symbol, declared))
            return false;
        merge_passing(r, op, call->symbol, declared);
        callee = tj_build_symbol(&r->builder, call->symbol, 0);
        call->manner.effects |= returns_twice(r, call->symbol) ? EFFECT_RETURNS_TWICE : 0;
    } else if (!check_no_chain(r, type, op->passing.at)) {
        return false;
    }
    if (!check_passing(r, type, op->passing.at) ||
        !TJ_RESERVE(r->scratch, op->results, num_results))
        return false;
    op->results.count = num_results;
    return tj_call(r, callee, type, op->passing.at, call->args.at, op->results.at, &call->manner);
}
