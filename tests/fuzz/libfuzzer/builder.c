/* The libFuzzer target for the builder: its input is a list of calls. A call mostly gets handles of
 * the right type and age, so that programs compile, and sometimes any handle at all. */
#include "builder.h"

#include <stdio.h>
#include <string.h>

static const char *const type_spellings[] = {"index",
                                             "i7",
                                             "i128",
                                             "i200",
                                             "f16",
                                             "f80",
                                             "vector<4xf32>",
                                             "vector<5xi64>",
                                             "vector<3xi1>",
                                             "complex<f64>",
                                             "memref<?xf32>",
                                             "tuple<i64, i1>",
                                             "!llvm.struct<(i64, f64)>",
                                             "!llvm.array<99 x i8>"};

// clang-format off
static const char *const op_spellings[] = {
    "arith.addi", "arith.subi", "arith.muli", "arith.divsi", "arith.remui", "arith.andi",
    "arith.xori", "arith.shli", "arith.shrsi", "arith.minsi", "arith.floordivsi", "arith.cmpi slt",
    "arith.cmpi eq", "arith.addf", "arith.mulf", "arith.maximumf", "arith.cmpf ult", "arith.negf",
    "arith.select", "arith.extsi", "arith.extui", "arith.trunci", "arith.sitofp", "arith.fptoui",
    "arith.extf", "arith.bitcast", "arith.index_cast", "arith.mului_extended", "math.sqrt",
    "math.ctpop", "math.fma", "math.exp", "complex.mul", "complex.create", "llvm.ptrtoint",
    "llvm.inttoptr", "llvm.load {volatile_}", "llvm.store", "llvm.mlir.zero", "llvm.mlir.poison",
    "llvm.intr.sadd.with.overflow", "llvm.intr.fshl", "llvm.intr.memcpy {isVolatile = false}",
    "llvm.alloca {elem_type = i32}", "llvm.insertvalue {position = array<i64: 1>}",
    "llvm.extractelement", "memref.load", "memref.dim", "vector.broadcast",
    "vector.reduction {kind = #vector.kind<add>}", "vector.print"};
// clang-format on

unsigned next(Script *s)
{
    if (!s->input.size_bytes)
        return 0;
    s->input.size_bytes--;
    return *s->input.bytes++;
}

unsigned next_age(Script *s, unsigned count)
{
    unsigned byte = next(s);
    return byte >= WILD || !count ? next(s) : byte % count;
}

/* Small, or near a power of two. */
int64_t next_number(Script *s)
{
    unsigned byte = next(s);
    if (byte < 192)
        return (int64_t)byte - 32;
    return (int64_t)(((uint64_t)1 << (byte - 192)) + next(s) % 3 - 1);
}

/* Never one of the context's, since a second attempt finds more of those than the first. */
static unsigned next_wild_type(Script *s)
{
    unsigned byte = next(s);
    return byte < 32 ? byte : TJIT_TYPE_MAX - byte;
}

tjit_type context_type(Script *s, const char *spelling)
{
    tjit_type type = TJIT_TYPE_OTHER;
    if (!s->status)
        s->status = tjit_context_type(s->context, spelling, &type);
    return type;
}

tjit_op context_op(Script *s, const char *spelling)
{
    tjit_op op = NULL;
    if (!s->status)
        s->status = tjit_context_op(s->context, spelling, &op);
    return op;
}

tjit_type next_type(Script *s)
{
    unsigned byte = next(s);
    if (byte >= 192 && byte < WILD)
        return context_type(s, type_spellings[byte % COUNT_OF(type_spellings)]);
    return (tjit_type)(byte >= WILD ? next_wild_type(s) : TJIT_TYPE_I1 + byte % 8);
}

Types next_types(Script *s)
{
    Types types = {.count = next(s) % (MAX_LIST + 1)};
    for (size_t i = 0; i < types.count; i++)
        types.at[i] = next_type(s);
    return types;
}

Typed next_value(Script *s)
{
    return RECENT(s->values, next_age(s, s->values.count));
}

tjit_value value_of(Script *s, tjit_type type)
{
    unsigned byte = next(s);
    if (byte >= WILD)
        return next_value(s).value;
    for (unsigned age = byte % 8; age < s->values.count && age < POOL_SIZE; age++)
        if (RECENT(s->values, age).type == type)
            return RECENT(s->values, age).value;
    if (type >= TJIT_TYPE_I1 && type <= TJIT_TYPE_I64)
        return tjit_build_int(s->b, type, type == TJIT_TYPE_I1 ? byte & 1 : byte % 128);
    return tjit_build_load(s->b, type, tjit_build_slot(s->b, 128, 16), 0);
}

Values values_of(Script *s, const Types *types)
{
    Values values = {.count = types->count};
    for (size_t i = 0; i < values.count; i++)
        values.at[i] = value_of(s, types->at[i]);
    return values;
}

void add_value(Script *s, tjit_type type, tjit_value value)
{
    if (value)
        ADD(s->values, (Typed){value, type});
}

void add_arguments(Script *s, tjit_block block, const Types *types)
{
    for (size_t i = 0; i < types->count; i++)
        add_value(s, types->at[i], tjit_build_argument(s->b, block, i));
}

static Symbol declare(Script *s, uint32_t flags)
{
    char name[16];
    (void)snprintf(name, sizeof name, "s%u", s->symbols.count);
    Symbol symbol = {.params = next_types(s)};
    symbol.result = next(s) % 4 ? next_type(s) : TJIT_TYPE_NONE;
    symbol.symbol =
        tjit_build_declare(s->b, name, flags, symbol.result, symbol.params.at, symbol.params.count);
    return ADD(s->symbols, symbol);
}

void begin_function(Script *s)
{
    Symbol symbol = declare(s, next(s) & (TJIT_SYMBOL_PRIVATE | TJIT_SYMBOL_NO_INLINE));
    s->values.count = s->blocks.count = s->num_entered = 0;
    s->result = symbol.result;
    add_arguments(s, tjit_build_function(s->b, symbol.symbol), &symbol.params);
}

static void build_return(Script *s)
{
    tjit_build_return(s->b, s->result == TJIT_TYPE_NONE ? NULL : value_of(s, s->result));
}

bool enter_next_block(Script *s)
{
    if (s->num_entered == s->blocks.count)
        return false;
    const Block *block = &s->blocks.at[s->num_entered++ % POOL_SIZE];
    tjit_build_enter(s->b, block->block);
    s->values.count -= next(s) % 2 ? 0 : s->values.count; /* they may not dominate this block */
    add_arguments(s, block->block, &block->types);
    return true;
}

void end_region(Script *s)
{
    Region *region = &s->regions[s->num_regions - 1];
    Values values = values_of(s, &region->yields);
    s->values.count = region->num_values;
    if (region->needs_else) {
        region->needs_else = false;
        tjit_build_else(s->b, values.at, values.count);
        return;
    }
    add_arguments(s, tjit_build_end(s->b, values.at, values.count), &region->yields);
    s->num_regions--;
}

void end_function(Script *s)
{
    while (s->num_regions)
        end_region(s);
    while (s->forwards.count)
        resolve_forward(s);
    do
        build_return(s);
    while (enter_next_block(s));
}

static void begin_region(Script *s, bool is_loop)
{
    if (s->num_regions == MAX_REGIONS)
        return;
    Region *region = &s->regions[s->num_regions++];
    *region = (Region){s->values.count, !is_loop, next_types(s)};
    if (!is_loop) {
        tjit_build_if(s->b, value_of(s, TJIT_TYPE_I1));
        return;
    }
    tjit_type type = next_type(s);
    Values bounds = values_of(s, &(Types){{type, type, type}, 3});
    Values carried = values_of(s, &region->yields);
    tjit_block body =
        tjit_build_for(s->b, bounds.at[0], bounds.at[1], bounds.at[2], carried.at, carried.count);
    add_value(s, type, tjit_build_argument(s->b, body, 0));
    for (size_t i = 0; i < carried.count; i++)
        add_value(s, region->yields.at[i], tjit_build_argument(s->b, body, i + 1));
}

tjit_edge next_edge(Script *s, Values *arguments, bool is_new)
{
    if (is_new) {
        Block block = {.types = next_types(s)};
        block.block = tjit_build_block(s->b, next(s) % 2, block.types.at, block.types.count);
        ADD(s->blocks, block);
    }
    const Block *block = &RECENT(s->blocks, is_new ? 0 : next_age(s, s->blocks.count));
    *arguments = values_of(s, &block->types);
    return (tjit_edge){block->block, arguments->at, arguments->count};
}

static void build_terminator(Script *s)
{
    Values arguments[MAX_LIST + 1];
    tjit_case cases[MAX_LIST];
    unsigned kind = next(s);
    size_t count = kind % 5 == 2 ? next(s) % MAX_LIST : kind % 5 == 1;
    tjit_edge edge = next_edge(s, arguments, s->num_entered == s->blocks.count);
    for (size_t i = 0; i < count; i++) {
        cases[i].value = next_number(s);
        cases[i].edge = next_edge(s, &arguments[i + 1], next(s) % 2);
    }
    switch (kind % 5) {
    case 0: tjit_build_jump(s->b, edge); break;
    case 1: tjit_build_branch(s->b, value_of(s, TJIT_TYPE_I1), edge, cases[0].edge); break;
    case 2: tjit_build_switch(s->b, next_value(s).value, edge, cases, count); break;
    case 3: build_return(s); break;
    default: tjit_build_unreachable(s->b);
    }
    if (kind < WILD)
        enter_next_block(s);
}

static void build_op(Script *s)
{
    char spelling[64] = "";
    unsigned index = next(s);
    for (size_t i = 0; index >= WILD && i + 1 < sizeof spelling && (!i || spelling[i - 1]); i++)
        spelling[i] = (char)next(s);
    const char *name = index >= WILD ? spelling : op_spellings[index % COUNT_OF(op_spellings)];
    tjit_op op = context_op(s, name);
    unsigned shape = next(s);
    Typed first = next_value(s);
    Values operands = {{first.value}, (shape + 2) % 4};
    for (size_t i = 1; i < operands.count; i++)
        operands.at[i] = shape & 4 ? next_value(s).value : value_of(s, first.type);
    tjit_type type = shape & 8 ? next_type(s) : TJIT_TYPE_NONE;
    tjit_type guess = strstr(name, "cmp") ? TJIT_TYPE_I1 : first.type;
    add_value(s, shape & 8 ? type : guess,
              tjit_build_op(s->b, op, type, operands.at, operands.count));
}

static void build_call(Script *s)
{
    Symbol callee = RECENT(s->symbols, next_age(s, s->symbols.count));
    unsigned kind = next(s);
    if (kind % 4 == 1)
        callee.params = next_types(s);
    Values arguments = values_of(s, &callee.params);
    tjit_value address =
        kind & 4 ? value_of(s, TJIT_TYPE_POINTER) : tjit_build_address(s->b, callee.symbol);
    add_value(s, callee.result,
              tjit_build_call(s->b, address, callee.result, arguments.at, arguments.count));
}

static tjit_value build_address(Script *s)
{
    unsigned kind = next(s);
    int64_t number = next_number(s);
    size_t align_bytes = kind >= WILD ? (size_t)next_number(s) : (size_t)1 << kind / 32;
    char name[16];
    (void)snprintf(name, sizeof name, "g%zu", s->input.size_bytes);
    const void *bytes = (size_t)number <= s->input.size_bytes ? s->input.bytes : NULL;
    switch (kind % 4) {
    case 0: return tjit_build_slot(s->b, (size_t)number, align_bytes);
    case 1: return tjit_build_pointer(s->b, (const void *)(uintptr_t)number);
    case 2:
        return tjit_build_address(
            s->b, tjit_build_global(s->b, name, next(s) & 9, bytes, (size_t)number, align_bytes));
    default: {
        tjit_value index = next_value(s).value;
        return tjit_build_element(s->b, value_of(s, TJIT_TYPE_POINTER), index, number);
    }
    }
}

static void build_value(Script *s, unsigned kind)
{
    tjit_type type = next_type(s);
    int64_t number = next_number(s);
    tjit_value value = NULL;
    switch (kind % 5) {
    case 0: value = tjit_build_int(s->b, type, number); break;
    case 1: value = tjit_build_float(s->b, type, (double)number / 4); break;
    case 2: value = tjit_build_member(s->b, next_value(s).value, (size_t)number); break;
    case 3: value = tjit_build_load(s->b, type, value_of(s, TJIT_TYPE_POINTER), number); break;
    default: {
        tjit_value stored = value_of(s, type);
        tjit_build_store(s->b, stored, value_of(s, TJIT_TYPE_POINTER), number);
    }
    }
    add_value(s, type, value);
}

void step(Script *s)
{
    unsigned kind = next(s);
    switch (kind % 16) {
    case 0: add_value(s, TJIT_TYPE_POINTER, build_address(s)); break;
    case 1: build_call(s); break;
    case 2: build_terminator(s); break;
    case 3: begin_region(s, kind & 16); break;
    case 4:
        if (s->num_regions)
            end_region(s);
        else if (kind >= 240)
            tjit_build_end(s->b, NULL, 0);
        break;
    case 5:
        if (kind & 16) {
            declare(s, next(s));
            break;
        }
        if (kind < 224)
            end_function(s);
        begin_function(s);
        break;
    case 6 ... 9: build_value(s, kind / 16); break;
    case 12:
    case 13: build_operation(s); break;
    case 14: build_generic_extra(s, kind / 16); break;
    default: build_op(s);
    }
}

void fuzz_prepare(Input input, tjit_context_options *options)
{
    (void)input, (void)options;
}

tjit_status fuzz_compile(Input input, tjit_context *context, const tjit_compile_options *options,
                         tjit_module **module)
{
    Script s = {.input = input, .context = context};
    s.status = tjit_builder_create(context, &s.b);
    if (s.status)
        return s.status;
    if (input.size_bytes % 4 == 1)
        tjit_builder_keep_text(s.b, 1);
    begin_function(&s);
    while (s.input.size_bytes && !s.status)
        step(&s);
    end_function(&s);
    tjit_status earlier = tjit_builder_error(s.b)->status;
    if (s.status && earlier == TJIT_ERR_MEMORY)
        s.status = earlier;
    else if (!s.status)
        s.status = tjit_builder_compile(s.b, options, module);
    tjit_builder_free(s.b);
    return s.status;
}
