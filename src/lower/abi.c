/* Passes values into and out of functions. A function type and its parameters' attributes give one
 * machine signature, which definitions and calls share. */
#include "base/hash.h"
#include "lower/coerce.h"
#include "lower/lower.h"
#include "lower/scalable/scalable.h"
#include "lower/tensor/state.h"
#include "lower/vector/vector.h"
#include "mlir/limits.h"

typedef struct Calls {
    NameMap signatures; /* by type and convention, and the bytes of a Passing array */
    NameMap runtime;    /* by the bytes of the machine types */
    /* Of the function being defined. */
    TypeRef type; /* as its values are passed */
    const Passing *passing;
    Value result_address;
    TailCall tail; /* the latest call that asks to be one */
} Calls;

bool tj_calls_init(Lowerer *l)
{
    l->calls = TJ_NEW_ZEROED(l->scratch, Calls, 1);
    return l->calls != NULL;
}

uint64_t tj_passing_hash(const Passing *passing, uint32_t count)
{
    uint64_t hash = 0;
    for (uint32_t i = 0; passing && i < count; i++) {
        Passing one = passing[i];
        one.flags &= ~PASS_NOT_IN_SIGNATURE;
        uint64_t word;
        memcpy(&word, &one, sizeof word);
        if (word)
            hash = tj_hash_mix(tj_hash_mix(hash, i + 1), word) | 1;
    }
    return hash;
}

static Passing passing_of(const Passing *passing, uint32_t index)
{
    return passing ? passing[index] : (Passing){0};
}

TJ_APART static TypeRef extended_type(const Lowerer *l, TypeRef type, Passing passing)
{
    bool is_word = type->bits < 32 || (type->bits == 32 && !(passing.flags & PASS_ZERO_EXTEND));
    return is_word ? l->i32 : l->i64;
}

/* The type in which a value crosses the call. */
static inline TypeRef passed_type(const Lowerer *l, TypeRef type, Passing passing)
{
    if (type->kind != TYPE_INTEGER || type->bits > 64)
        return type;
    if (TJ_UNLIKELY(l->module->target->extends_words))
        return extended_type(l, type, passing);
    /* AAPCS64 has a `bool` fill its byte, and clang adds no attribute to say so. */
    if (!(passing.flags & (PASS_SIGN_EXTEND | PASS_ZERO_EXTEND)))
        return type->bits == 1 ? l->i8 : type;
    return type->bits <= 32 ? l->i32 : l->i64;
}

/* With no attribute to say, a C function is taken to declare an int8_t or an int16_t. */
static bool is_passed_signed(TypeRef type, Passing passing)
{
    return passing.flags & (PASS_SIGN_EXTEND | PASS_ZERO_EXTEND)
               ? passing.flags & PASS_SIGN_EXTEND
               : type->bits > 1 && type->signedness != UNSIGNED;
}

static AbiValue describe_part(Part part)
{
    if (part.abi & PART_HALF)
        return (AbiValue){.type = TY_F32, .size_bytes = 2};
    if (part.abi & PART_HALF_VECTOR)
        return (AbiValue){.type = tj_type_is_int(part.type) ? TY_F64 : part.type, .size_bytes = 8};
    return (AbiValue){.type = part.type, .flags = part.abi};
}

/* What is narrower than an I32 is only ever truncated, so it may count as extended. */
TJ_APART static unsigned word_flags(TypeRef type, Passing passing)
{
    bool is_extended =
        type->kind == TYPE_INTEGER && (passing.flags & PASS_SIGN_EXTEND || type->bits <= 16);
    return (is_extended ? ABI_EXTENDED : 0) | (passing.flags & PASS_UNNAMED ? ABI_UNNAMED : 0);
}

static AbiValue *describe(const Lowerer *l, AbiValue *to, TypeRef type, Passing passing)
{
    const Target *target = l->module->target;
    unsigned flags = TJ_UNLIKELY(target->extends_words || target->passes_in_words)
                         ? word_flags(type, passing)
                         : 0;
    type = passed_type(l, type, passing);
    for (uint32_t i = 0; i < type->num_parts; i++, to++) {
        *to = describe_part(type->parts[i]);
        to->align_log2 = (uint8_t)passing.align_log2;
        if (type->kind == TYPE_ARRAY && i + 1 < type->num_parts)
            to->flags |= ABI_ARRAY_NEXT;
        if (passing.flags & PASS_IN_PIECES && i + 1 < type->num_parts)
            to->flags |= ABI_PIECE_NEXT;
        to->flags |= flags;
        if (passing.flags & PASS_BY_VALUE) {
            to->flags |= target->passes_in_words ? 0 : ABI_BY_VALUE;
            to->size_bytes = passing.size_bytes;
        }
        if (passing.flags & PASS_RESULT_ADDRESS)
            to->flags |= ABI_RESULT_ADDRESS;
    }
    return to;
}

static SignatureId make_signature(Lowerer *l, TypeRef type, const Passing *passing,
                                  Convention convention)
{
    enum { MAX_VALUES = 1 << 16 };
    const Target *target = l->module->target;
    size_t num_parts = 0;
    bool must_store = false;
    bool has_address = false;
    for (uint32_t i = 0; i < type->num_members; i++) {
        num_parts += type->members[i].type->num_parts;
        must_store |= i >= type->num_inputs && (type->members[i].type->is_boxed ||
                                                passing_of(passing, i).flags & PASS_IN_MEMORY);
        has_address |= (passing_of(passing, i).flags & PASS_RESULT_ADDRESS) != 0;
    }
    if (num_parts > MAX_VALUES)
        return tj_past_limit(l, "a function passes more than %d machine values", MAX_VALUES);
    AbiValue *values = TJ_NEW(&l->local, AbiValue, num_parts + 2);
    if (!values)
        return 0;
    Signature signature = {.params = values + 1,
                           .results = values + 1,
                           .convention = convention,
                           .is_variadic =
                               type->is_variadic || tj_passing_has(passing, type, PASS_VARIADIC)};
    AbiValue *end = signature.params;
    for (uint32_t i = 0; i < type->num_members; i++) {
        end = describe(l, end, type->members[i].type, passing_of(passing, i));
        if (i < type->num_inputs)
            signature.results = end;
    }
    signature.num_results = (uint32_t)(end - signature.results);
    if (must_store || !target->results_fit(signature.results, signature.num_results)) {
        *--signature.params = (AbiValue){.type = TY_I64, .flags = ABI_RESULT_ADDRESS};
        signature.num_results = 0;
        has_address = true;
    }
    if (has_address && !signature.num_results && target->returns_result_address)
        signature.results[signature.num_results++] = (AbiValue){.type = TY_I64};
    signature.num_params = (uint32_t)(signature.results - signature.params);
    return tj_module_add_signature(l->module, &signature);
}

/* NULL in place of an array that changes nothing, so that later steps need not look at it. */
static const Passing *unless_plain(const Passing *passing, TypeRef type)
{
    return tj_passing_hash(passing, type->num_members) ? passing : NULL;
}

static SignatureId signature_of(Lowerer *l, TypeRef type, const Passing *passing,
                                Convention convention)
{
    if (!passing && convention == CONVENTION_C) {
        if (!type->signature)
            ((SourceType *)type)->signature = make_signature(l, type, NULL, convention);
        return type->signature;
    }
    uint32_t scope = type->id * NUM_CONVENTIONS + convention;
    Text key = passing ? (Text){(const char *)passing, type->num_members * sizeof *passing}
                       : (Text){"", 0};
    SignatureId id = tj_map_find(&l->calls->signatures, scope, key);
    if (id)
        return id;
    id = make_signature(l, type, passing, convention);
    if (passing)
        key.at = tj_arena_copy(l->scratch, key.at, key.length);
    return id && key.at && tj_map_add(&l->calls->signatures, l->scratch, scope, key, id) ? id : 0;
}

SignatureId tj_plain_signature(Lowerer *l, TypeRef type)
{
    return signature_of(l, type, NULL, CONVENTION_C);
}

/* Whether the results go through a hidden first parameter. */
static bool stores_results(Lowerer *l, SignatureId id, TypeRef type, const Passing *passing)
{
    const Signature *signature = &l->module->signatures.at[id];
    return signature->num_params && (signature->params[0].flags & ABI_RESULT_ADDRESS) &&
           tj_num_results(type) && !(passing_of(passing, 0).flags & PASS_RESULT_ADDRESS);
}

TypeRef tj_results_as_struct(Lowerer *l, TypeRef type)
{
    for (uint32_t i = 0; type->passes_scalable && i < tj_num_results(type); i++)
        if (tj_function_result(type, i)->is_scalable)
            tj_unsupported(l, "cannot return a scalable vector as a member of a struct in memory");
    uint32_t base = l->types->stack.count;
    for (uint32_t i = 0; i < tj_num_results(type); i++)
        if (!tj_push_member(l, tj_function_result(type, i)))
            return NULL;
    return tj_type_of_members(l, (SourceType){.kind = TYPE_STRUCT}, base);
}

static bool is_integer_in_vector(Part part)
{
    return part.abi & PART_HALF_VECTOR && tj_type_is_int(part.type);
}

static Value half_as_f32(Lowerer *l, Value half)
{
    IrBuilder *b = &l->ir;
    Value bits = tj_ir_unary(b, OP_ZEXT, TY_I32, half);
    uint32_t padding = l->module->target->half_padding;
    if (padding)
        bits = tj_ir_binary(b, OP_OR, bits, tj_ir_const(b, TY_I32, (int32_t)padding));
    return tj_ir_unary(b, OP_BITCAST, TY_F32, bits);
}

static Value *send(Lowerer *l, Value *to, TypedValue value, Passing passing)
{
    IrBuilder *b = &l->ir;
    if (passed_type(l, value.type, passing) != value.type)
        value = tj_int_cast(l, value, passed_type(l, value.type, passing),
                            is_passed_signed(value.type, passing));
    if (TJ_UNLIKELY(passing.flags & PASS_BY_VALUE) && l->module->target->passes_in_words) {
        *to = tj_frame_memory(l, passing.size_bytes, 1U << passing.align_log2);
        tj_copy_bytes(l, *to, value.one, passing.size_bytes);
        return to + 1;
    }
    for (uint32_t i = 0; i < value.type->num_parts; i++) {
        Value part = tj_parts(&value)[i];
        if (value.type->parts[i].abi & PART_HALF)
            part = half_as_f32(l, part);
        else if (is_integer_in_vector(value.type->parts[i]))
            part = tj_ir_unary(b, OP_BITCAST, TY_F64, tj_ir_unary(b, OP_ZEXT, TY_I64, part));
        *to++ = part;
    }
    return to;
}

/* The machine values are consecutive, from `*next` on. */
static TypedValue receive(Lowerer *l, Value *next, TypeRef type)
{
    IrBuilder *b = &l->ir;
    TypedValue value;
    Value *parts = tj_new_typed(l, &value, type);
    tj_count_passed(l, type);
    for (uint32_t i = 0; parts && i < type->num_parts && !tj_failed(l->diag); i++) {
        Value part = (*next)++;
        if (type->parts[i].abi & PART_HALF)
            part = tj_ir_unary(b, OP_BITCAST, TY_I32, part);
        else if (is_integer_in_vector(type->parts[i]))
            part = tj_ir_unary(b, OP_BITCAST, TY_I64, part);
        parts[i] = type->parts[i].is_fixed ? tj_i64(l, type->parts[i].fixed)
                                           : tj_ir_unary(b, OP_TRUNC, type->parts[i].type, part);
    }
    return value;
}

static TypeRef as_passed(Lowerer *l, TypeRef function, const Passing *passing)
{
    bool is_coerced =
        function->is_widened_in_calls || tj_passing_has(passing, function, PASS_COERCED);
    if (TJ_LIKELY(!function->passes_scalable))
        return TJ_UNLIKELY(is_coerced) ? tj_coerced_function(l, function, passing) : function;
    if (!is_coerced)
        return tj_scalable_passed_type(l, function);
    tj_refuse(l, "cannot pass scalable vectors beside bare pointers, C's structs or vectors of "
                 "under 8 bytes");
    return NULL;
}

/* Between the type `own` and how it is passed, one of which is `to`: its members from `first` on.
 */
static TypedValue *convert(Lowerer *l, TypeRef own, TypedValues values, TypeRef to, uint32_t first)
{
    return own->passes_scalable ? tj_scalable_pass(l, values.at, values.count, to, first)
                                : tj_coerce_all(l, values, to, first);
}

TypedValue *tj_begin_function(Lowerer *l, SymbolId symbol, TypeRef type, const Passing *passing,
                              Convention convention)
{
    l->function = symbol;
    if (l->vectors)
        tj_forget_vectors(l);
    TypeRef passed = as_passed(l, type, passing);
    SignatureId id = passed ? signature_of(l, passed, unless_plain(passing, type), convention) : 0;
    TypedValue *args = TJ_NEW(&l->local, TypedValue, type->num_inputs);
    if (!id || !args)
        return NULL;
    l->function_type = type;
    l->calls->type = passed;
    l->calls->passing = passing;
    l->calls->result_address = 0;
    l->calls->tail = (TailCall){0};
    tj_ir_begin(&l->ir, id);
    const Signature *signature = &l->module->signatures.at[id];
    Value next = l->ir.function.num_ops + stores_results(l, id, passed, passing);
    for (uint32_t i = 0; i < signature->num_params; i++) {
        Value param = tj_ir_param(&l->ir, signature->params[i].type);
        if (signature->params[i].flags & ABI_RESULT_ADDRESS)
            l->calls->result_address = param;
    }
    for (uint32_t i = 0; i < passed->num_inputs && !tj_failed(l->diag); i++) {
        if (passing_of(passing, i).flags & PASS_NO_ALIAS &&
            passed->members[i].type->kind == TYPE_POINTER)
            l->ir.function.ops[next].aux = PARAM_NO_ALIAS;
        args[i] = receive(l, &next, passed->members[i].type);
    }
    if (TJ_UNLIKELY(passed != type))
        return convert(l, type, (TypedValues){args, passed->num_inputs}, type, 0);
    return tj_failed(l->diag) ? NULL : args;
}

/* Forgets the call that asked to be a tail call. Fails if it had to be one. */
static bool give_up_tail_call(Lowerer *l)
{
    TailCall tail = l->calls->tail;
    l->calls->tail = (TailCall){0};
    return !tail.is_required ||
           tj_fail(l->diag, TJIT_ERR_INPUT, l->ir.function.sources[tail.call],
                   "a 'musttail' call must be followed by the return of its result");
}

bool tj_return(Lowerer *l, TypedValues values)
{
    Calls *calls = l->calls;
    TypeRef type = calls->type;
    if (TJ_UNLIKELY(l->tensors) && l->region && !l->is_defining_needed) {
        tj_end_loans(l, l->region, false);
        tj_take_tensors(l, values);
    }
    if (TJ_UNLIKELY(calls->tail.call) && tj_make_tail_call(l, &calls->tail, values)) {
        calls->tail = (TailCall){0};
        return !tj_failed(l->diag);
    }
    if (TJ_UNLIKELY(type != l->function_type) &&
        !(values.at = convert(l, l->function_type, values, type, type->num_inputs)))
        return false;
    SignatureId id = l->ir.function.signature;
    uint32_t count = l->module->signatures.at[id].num_results;
    Value *machine = TJ_NEW(&l->local, Value, count + 1);
    if (!machine)
        return false;
    machine[0] = calls->result_address;
    if (stores_results(l, id, type, calls->passing)) {
        TypeRef layout = tj_results_as_struct(l, type);
        for (uint32_t i = 0; layout && i < values.count; i++)
            tj_store(l, values.at[i], machine[0], (int64_t)layout->members[i].offset_bytes, 0);
    } else {
        Value *end = machine;
        for (uint32_t i = 0; i < values.count; i++)
            end = send(l, end, values.at[i], passing_of(calls->passing, type->num_inputs + i));
    }
    if (!tj_failed(l->diag))
        tj_ir_return(&l->ir, machine, count);
    return !tj_failed(l->diag);
}

bool tj_end_function(Lowerer *l)
{
    if (tj_failed(l->diag) || !give_up_tail_call(l) || !tj_llvm_finish_function(l) ||
        !tj_check_dominance(l) || (l->tensors && !tj_plan_function(l)))
        return false;
    Function *function = tj_ir_finish(&l->ir, l->module->arena);
    if (!function)
        return false;
    Symbol *symbol = &l->module->symbols.at[l->function];
    symbol->kind = SYMBOL_FUNCTION;
    symbol->function = function;
    l->function_type = NULL;
    l->function = 0;
    return !(l->tensors || l->kernels) || tj_define_needed_functions(l);
}

/* Whether the call may be a tail call. Fails if it must be and cannot. */
static bool admit_tail_call(Lowerer *l, TypeRef type, const Manner *manner, bool is_stored)
{
    const char *obstacle =
        manner->passes_copies
            ? "an argument is passed by the address of a copy in the caller's frame"
            : tj_tail_call_obstacle(l, type, manner->signature);
    if (manner->tail == TAIL_ALWAYS && obstacle)
        return tj_refuse(l, "cannot be a 'musttail' call: %s", obstacle);
    return give_up_tail_call(l) && !obstacle && (manner->tail == TAIL_ALWAYS || !is_stored);
}

static bool call(Lowerer *l, Value callee, TypeRef type, const Passing *passing,
                 const TypedValue *args, TypedValue *results, Manner *manner)
{
    SignatureId id = manner->signature = signature_of(l, type, passing, manner->convention);
    Value *machine = TJ_NEW(&l->local, Value, l->module->signatures.at[id].num_params);
    if (!id || !machine)
        return false;
    Value *end = machine;
    TypeRef layout = stores_results(l, id, type, passing) ? tj_results_as_struct(l, type) : NULL;
    bool is_tail = TJ_UNLIKELY(manner->tail) && admit_tail_call(l, type, manner, layout != NULL);
    if (layout)
        *end++ = is_tail ? l->calls->result_address
                         : tj_frame_memory(l, layout->size_bytes, layout->align_bytes);
    for (uint32_t i = 0; i < type->num_inputs && tj_count_passed(l, args[i].type); i++)
        end = send(l, end, args[i], passing_of(passing, i));
    if (tj_failed(l->diag))
        return false;
    IrBuilder *builder = &l->ir;
    if (is_tail)
        l->calls->tail = (TailCall){.call = builder->function.num_ops,
                                    .block = builder->block,
                                    .is_required = manner->tail == TAIL_ALWAYS};
    Value next = manner->unwind ? tj_ir_invoke(builder, callee, id, machine, manner->unwind)
                                : tj_ir_call(builder, callee, id, machine, manner->effects);
    for (uint32_t i = 0; i < tj_num_results(type); i++) {
        TypeRef result = tj_function_result(type, i);
        results[i] =
            layout ? tj_load(l, result, machine[0], (int64_t)layout->members[i].offset_bytes, 0)
                   : receive(l, &next, result);
    }
    return !tj_failed(l->diag);
}

static bool call_converted(Lowerer *l, Value callee, TypeRef type, TypeRef passed,
                           const Passing *passing, const TypedValue *args, TypedValue *results,
                           Manner *manner)
{
    args = passed ? convert(l, type, (TypedValues){args, type->num_inputs}, passed, 0) : NULL;
    if (!args || !call(l, callee, passed, passing, args, results, manner))
        return false;
    const TypedValue *values =
        convert(l, type, (TypedValues){results, tj_num_results(type)}, type, type->num_inputs);
    for (uint32_t i = 0; values && i < tj_num_results(type); i++)
        results[i] = values[i];
    return values != NULL;
}

static bool passes_copies(const Lowerer *l, TypeRef type, TypeRef passed, const Passing *passing)
{
    for (uint32_t i = 0; l->module->target->passes_in_words && i < type->num_inputs; i++)
        if (passing_of(passing, i).flags & PASS_BY_VALUE ||
            (passed->members[i].type == l->ptr && type->members[i].type != l->ptr &&
             type->members[i].type->kind != TYPE_MEMREF))
            return true;
    return false;
}

bool tj_call(Lowerer *l, Value callee, TypeRef type, const Passing *passing, const TypedValue *args,
             TypedValue *results, Manner *manner)
{
    passing = unless_plain(passing, type);
    TypeRef passed = as_passed(l, type, passing);
    if (TJ_UNLIKELY(manner->tail) && passed)
        manner->passes_copies = passes_copies(l, type, passed, passing);
    if (!(TJ_LIKELY(passed == type)
              ? call(l, callee, type, passing, args, results, manner)
              : call_converted(l, callee, type, passed, passing, args, results, manner)))
        return false;
    if (TJ_UNLIKELY(manner->tail)) {
        l->calls->tail.end = l->ir.function.num_ops;
        l->calls->tail.result = tj_num_results(type) ? results[0] : (TypedValue){0};
    }
    return true;
}

TypeRef tj_call_type(Lowerer *l, TypedValues args, const TypeRef *results, uint32_t num_results,
                     bool is_variadic)
{
    uint32_t base = l->types->stack.count;
    for (uint32_t i = 0; i < args.count + num_results; i++)
        if (!tj_push_member(l, i < args.count ? args.at[i].type : results[i - args.count]))
            return NULL;
    SourceType key = {.kind = TYPE_FUNCTION, .num_inputs = args.count, .is_variadic = is_variadic};
    return tj_type_of_members(l, key, base);
}

Value tj_call_runtime(Lowerer *l, const char *name, Type result, const Value *args, uint32_t count)
{
    AbiValue *values = TJ_NEW_ZEROED(&l->local, AbiValue, count + 1);
    if (!values || tj_failed(l->diag))
        return 0;
    for (uint32_t i = 0; i <= count; i++)
        values[i].type = i < count ? tj_ir_type(&l->ir, args[i]) : result;
    Text key = {(const char *)values, (count + 1) * sizeof *values};
    SignatureId id = tj_map_find(&l->calls->runtime, 0, key);
    if (!id) {
        Signature signature = {.params = values, .results = values + count};
        signature.num_params = count;
        signature.num_results = result != TY_VOID;
        id = tj_module_add_signature(l->module, &signature);
        key.at = tj_arena_copy(l->scratch, key.at, key.length);
        if (!id || !key.at || !tj_map_add(&l->calls->runtime, l->scratch, 0, key, id))
            return 0;
    }
    return tj_ir_call(&l->ir, tj_runtime_symbol(l, name), id, args, EFFECT_ANY);
}
