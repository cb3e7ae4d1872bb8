/* Makes a structured op a call of a private function, which equal ops share. All that is known of
 * the op is in the function's code and in its key, and the rest is its parameters. */
#include "lower/kernel/nest.h"

#include <stdio.h>

enum {
    MAX_SHARED_PARAMS = 32, /* how many are searched for a value that is passed already */
    /* A constant scalar may make the body cheaper, but ops that differ in one share no kernel. */
    SPECIALIZED_ITERATIONS = 1024,
};

/* A value of the op. */
typedef struct Term {
    int64_t number; /* a constant's bits, or the index of a parameter */
    uint32_t type;  /* SourceType.id */
    uint32_t is_constant;
} Term;

/* The start of a key. Then come the terms, and the body's own key. */
typedef struct Header {
    KernelWriter *write;
    BodyBuilder *build;
    uint32_t num_loops, num_inputs, num_outputs;
    uint16_t may_overlap, has_start;
} Header;

typedef struct Kernel {
    SymbolId symbol;
    TypeRef type;
    KernelWriter *write;
    Structured structured; /* with the caller's values */
    const Term *terms;
    const OpDef *def; /* of the first op that called it */
    const char *start;
} Kernel;

typedef struct Kernels {
    NameMap symbols; /* by key */
    TJ_ARRAY(Kernel) undefined;
    /* Of the op at hand. */
    Chars key;
    TJ_ARRAY(TypedValue) args;
} Kernels;

static bool build_copy(Lowerer *l, const Body *body, const TypedValue *args, TypedValue *results)
{
    (void)l, (void)body;
    results[0] = args[0];
    return true;
}

Body tj_copying_body(void)
{
    return (Body){.build = build_copy, .key = {"", 0}};
}

static bool add_to_key(Lowerer *l, const void *bytes, size_t size_bytes)
{
    Chars *key = &l->kernels->key;
    if (!size_bytes || !TJ_RESERVE(l->scratch, *key, size_bytes))
        return !size_bytes;
    memcpy(key->at + key->count, bytes, size_bytes);
    key->count += (uint32_t)size_bytes;
    return true;
}

/* A value that comes twice is passed once, so the kernel knows that the two are equal. */
static uint32_t find_argument(const Kernels *kernels, TypedValue value)
{
    for (uint32_t i = 0; i < kernels->args.count && i < MAX_SHARED_PARAMS; i++)
        if (kernels->args.at[i].type == value.type && value.type->num_parts == 1 &&
            kernels->args.at[i].one == value.one)
            return i;
    return kernels->args.count;
}

static bool add_term(Lowerer *l, TypedValue value, bool may_be_constant)
{
    Kernels *kernels = l->kernels;
    Term term = {.type = value.type->id};
    term.is_constant =
        may_be_constant && value.type->num_parts == 1 && tj_is_const(l, value.one, &term.number);
    if (!term.is_constant) {
        term.number = find_argument(kernels, value);
        if (term.number == kernels->args.count && !TJ_PUSH(l->scratch, kernels->args, value))
            return false;
    }
    return add_to_key(l, &term, sizeof term);
}

static bool add_numbers(Lowerer *l, const Value *numbers, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (!add_term(l, tj_typed(l->i64, numbers[i]), true))
            return false;
    return true;
}

/* The trips, and then for each operand its kind and either its scalar or its address and strides.
 */
static bool make_key(Lowerer *l, const Structured *s, KernelWriter *write)
{
    Header header = {write,          s->body.build,  s->num_loops,    s->num_inputs,
                     s->num_outputs, s->may_overlap, s->start != NULL};
    bool specializes =
        s->body.build != build_copy && tj_count_iterations(l, s) >= SPECIALIZED_ITERATIONS;
    l->kernels->key.count = l->kernels->args.count = 0;
    bool ok = add_to_key(l, &header, sizeof header) && add_numbers(l, s->trips, s->num_loops);
    for (uint32_t i = 0; ok && i < s->num_inputs + s->num_outputs; i++) {
        const Access *access = &s->operands[i];
        Term kind = {access->scalar.type != NULL, access->element->id, true};
        ok = add_to_key(l, &kind, sizeof kind) &&
             (access->scalar.type ? add_term(l, access->scalar, specializes)
                                  : add_term(l, tj_typed(l->i64, access->address), false) &&
                                        add_numbers(l, access->strides, s->num_loops));
    }
    ok = ok && (!s->start || add_term(l, s->start->scalar, true));
    return ok && add_to_key(l, s->body.key.at, s->body.key.length);
}

/* It is named after the op, for debuggers and profiles. */
static SymbolId add_kernel(Lowerer *l, const Structured *structured, KernelWriter *write,
                           TypeRef type)
{
    Kernels *kernels = l->kernels;
    char name[64];
    const OpDef *def = l->op ? l->op->def : NULL;
    (void)snprintf(name, sizeof name, "%.48s.%u", def ? def->name : "kernel",
                   kernels->symbols.count);
    SymbolId symbol = tj_module_add_symbol(l->module, name, strlen(name), l->ir.source);
    const char *key = tj_arena_copy(l->scratch, kernels->key.at, kernels->key.count);
    if (!symbol || !key ||
        !tj_map_add(&kernels->symbols, l->scratch, 0, (Text){key, kernels->key.count}, symbol))
        return 0;
    l->module->symbols.at[symbol].flags = SYMBOL_PRIVATE | SYMBOL_NO_INLINE;
    l->module->symbols.at[symbol].is_kernel = true;
    const Term *terms = (const void *)(key + sizeof(Header));
    Kernel kernel = {symbol, type, write, *structured, terms, def, l->op ? l->op->start : NULL};
    return TJ_PUSH(l->scratch, kernels->undefined, kernel) ? symbol : 0;
}

bool tj_call_kernel(Lowerer *l, const Structured *structured, KernelWriter *write)
{
    if (!l->kernels && !(l->kernels = TJ_NEW_ZEROED(l->scratch, Kernels, 1)))
        return false;
    Kernels *kernels = l->kernels;
    if (!make_key(l, structured, write))
        return false;
    TypedValues args = {kernels->args.at, kernels->args.count};
    TypeRef type = tj_call_type(l, args, NULL, 0, false);
    SymbolId symbol =
        tj_map_find(&kernels->symbols, 0, (Text){kernels->key.at, kernels->key.count});
    if (!type || !(symbol || (symbol = add_kernel(l, structured, write, type))))
        return false;
    return tj_call(l, tj_ir_symbol(&l->ir, symbol, 0), type, NULL, args.at, NULL,
                   &(Manner){.effects = EFFECT_ANY});
}

/* A call would have to retain a tensor, and could not pass a scalable vector from every mode. */
static bool can_pass_scalars(const Structured *structured)
{
    for (uint32_t i = 0; i < structured->num_inputs; i++) {
        TypeRef type = structured->operands[i].scalar.type;
        if (type && (tj_is_tensor(type) || type->is_scalable))
            return false;
    }
    return true;
}

static bool call_kernels(Lowerer *l, const Structured *structured)
{
    Structured likely = *structured;
    Value is_likely = tj_assume_unit_strides(l, &likely);
    Branches branches;
    if (tj_begin_then(l, &branches, is_likely))
        tj_call_kernel(l, &likely, tj_write_structured);
    if (tj_begin_else(l, &branches))
        tj_call_kernel(l, structured, tj_write_structured);
    tj_end_branches(l, &branches);
    return !tj_failed(l->diag);
}

bool tj_emit_kernel(Lowerer *l, const Structured *structured)
{
    for (uint32_t loop = 0; loop < structured->num_loops; loop++)
        if (tj_known_or(l, structured->trips[loop], 1) <= 0)
            return !tj_failed(l->diag);
    Structured simple;
    if (tj_failed(l->diag) || !tj_simplify_structured(l, structured, &simple))
        return false;
    if (tj_write_if_tiny(l, &simple))
        return !tj_failed(l->diag);
    if (can_pass_scalars(&simple))
        return call_kernels(l, &simple);
    tj_write_plain_loops(l, &simple, 0);
    return !tj_failed(l->diag);
}

/* Reads a key's terms in the order of make_key. */
typedef struct Receiver {
    Lowerer *l;
    const Term *next;
    const TypedValue *params;
} Receiver;

static TypedValue receive(Receiver *r, TypeRef type)
{
    const Term *term = r->next++;
    if (!term->is_constant)
        return r->params[term->number];
    return tj_typed(type, tj_ir_const(&r->l->ir, (Type)type->machine, term->number));
}

static const Value *receive_numbers(Receiver *r, Value *numbers, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        numbers[i] = receive(r, r->l->i64).one;
    return numbers;
}

static bool receive_structured(Receiver *r, Structured *s)
{
    uint32_t count = s->num_inputs + s->num_outputs;
    Access *operands = tj_arena_copy(&r->l->local, s->operands, count * sizeof *operands);
    Value *numbers = TJ_NEW_ZEROED(&r->l->local, Value, (1 + count) * s->num_loops);
    if (!operands || !numbers)
        return false;
    s->operands = operands;
    s->trips = receive_numbers(r, numbers, s->num_loops);
    for (Access *access = operands; access < operands + count; access++) {
        numbers += s->num_loops;
        r->next++;
        if (access->scalar.type) {
            *access = tj_scalar_access(receive(r, access->scalar.type));
            continue;
        }
        access->address = receive(r, r->l->i64).one;
        access->strides = receive_numbers(r, numbers, s->num_loops);
    }
    if (!s->start)
        return true;
    Access start = tj_scalar_access(receive(r, s->start->scalar.type));
    return (s->start = tj_arena_copy(&r->l->local, &start, sizeof start));
}

static bool define_kernel(Lowerer *l, Kernel kernel)
{
    Operation *outer = l->op;
    uint32_t source = l->ir.source;
    Operation op = {.def = kernel.def, .start = kernel.start};
    l->op = &op;
    l->ir.source = l->module->symbols.at[kernel.symbol].source;
    Receiver receiver = {l, kernel.terms,
                         tj_begin_function(l, kernel.symbol, kernel.type, NULL, CONVENTION_C)};
    bool ok = receiver.params && receive_structured(&receiver, &kernel.structured);
    if (ok) {
        bool is_tiled = kernel.write(l, &kernel.structured);
        l->module->symbols.at[kernel.symbol].is_tiled = is_tiled;
        ok = !tj_failed(l->diag) && tj_return(l, (TypedValues){0}) && tj_end_function(l);
    }
    l->op = outer;
    l->ir.source = source;
    return ok;
}

bool tj_define_kernels(Lowerer *l)
{
    Kernels *kernels = l->kernels;
    for (uint32_t i = 0; kernels && i < kernels->undefined.count; i++)
        if (!define_kernel(l, kernels->undefined.at[i]))
            return false;
    if (kernels)
        kernels->undefined.count = 0;
    return !tj_failed(l->diag);
}
