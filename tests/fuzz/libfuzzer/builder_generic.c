/* The generic calls, for the builder's fuzzer. An op starts from a valid pattern, and now and then
 * one of its parts is replaced by anything at all. */
#include "builder.h"

#include <stdio.h>
#include <string.h>

enum { MAX_ATTRS = 5, MAX_OP_REGIONS = 2, MAX_CALLBACKS = 4, MAX_STEPS = 8, MAX_ATTR_DEPTH = 3 };

/* Types are letters, which type_of_letter() explains. */
typedef struct RegionPattern {
    const char *arguments, *terminator, *yields;
} RegionPattern;

typedef struct Pattern {
    const char *op, *operands, *results;
    /* Each is "name=spelling". A spelling of "T" is that type, "F" a function from it to it, and
     * "@" a name for a new symbol. */
    const char *attrs[MAX_ATTRS];
    RegionPattern regions[MAX_OP_REGIONS];
    unsigned num_successors;
} Pattern;

#define SEGMENTS "operandSegmentSizes=array<i32: "

// clang-format off
static const Pattern patterns[] = {
    {"scf.for", "xxxT", "T", .regions = {{"xT", "scf.yield", "T"}}},
    {"scf.if", "b", "T", .regions = {{"", "scf.yield", "T"}, {"", "scf.yield", "T"}}},
    {"scf.while", "T", "T", .regions = {{"T", "scf.condition", "bT"}, {"T", "scf.yield", "T"}}},
    {"scf.execute_region", "", "TT", .regions = {{"", "scf.yield", "TT"}}},
    {"scf.index_switch", "x", "T", {"cases=array<i64: 3>"},
     .regions = {{"", "scf.yield", "T"}, {"", "scf.yield", "T"}}},
    {"scf.parallel", "xxx", "", {SEGMENTS "1, 1, 1, 0>"}, .regions = {{"x", "scf.reduce", ""}}},
    {"affine.for", "T", "T",
     {"lowerBoundMap=affine_map<() -> (0)>", "upperBoundMap=affine_map<() -> (9)>",
      "step=2 : index", SEGMENTS "0, 0, 1>"}, .regions = {{"xT", "affine.yield", "T"}}},
    {"affine.apply", "x", "x", .attrs = {"map=affine_map<(i) -> (i floordiv 3)>"}},
    {"memref.alloca_scope", "", "T", .regions = {{"", "memref.alloca_scope.return", "T"}}},
    {"memref.generic_atomic_rmw", "mx", "f", .regions = {{"f", "memref.atomic_yield", "f"}}},
    {"memref.alloc", "x", "m", .attrs = {SEGMENTS "1, 0>", "alignment=64"}},
    {"memref.subview", "mx", "m",
     .attrs = {SEGMENTS "1, 0, 1, 0>", "static_offsets=array<i64: 0>",
               "static_sizes=array<i64: -9223372036854775808>", "static_strides=array<i64: 1>"}},
    {"memref.extract_aligned_pointer_as_index", "m", .results = "x"},
    {"arith.constant", "", "i", .attrs = {"value=7 : i32"}},
    {"arith.constant", "", "v", .attrs = {"value=dense<1.5> : vector<4xf32>"}},
    {"llvm.mlir.constant", "", "T", .attrs = {"value=1"}},
    {"arith.addui_extended", "ii", .results = "ib"},
    {"arith.cmpi", "ii", "b", .attrs = {"predicate=2"}},
    {"vector.shuffle", "vv", "v", .attrs = {"mask=array<i64: 0, 7, -1, 2>"}},
    {"vector.extract", "v", "f", .attrs = {"static_position=array<i64: 1>"}},
    {"llvm.getelementptr", "pi", "p",
     .attrs = {"elem_type=T", "rawConstantIndices=array<i32: -2147483648>"}},
    {"llvm.atomicrmw add seq_cst", "pi", .results = "i"},
    {"llvm.load", "p", "T", .attrs = {"alignment=8", "ordering=0"}},
    {"llvm.call", "pT", "T", .attrs = {SEGMENTS "2, 0>", "op_bundle_sizes=array<i32>"}},
    {"func.call", "T", "T", .attrs = {"callee=@s1"}},
    {"llvm.mlir.addressof", "", "p", .attrs = {"global_name=@s1"}},
    {"builtin.unrealized_conversion_cast", "T", .results = "T"},
    {"cf.br", "", "", .num_successors = 1},
    {"cf.cond_br", "b", "", {SEGMENTS "1, 0, 0>"}, .num_successors = 2},
    {"llvm.switch", "i", "",
     {SEGMENTS "1, 0, 0>", "case_values=dense<4> : vector<1xi32>",
      "case_operand_segments=array<i32: 0>"}, .num_successors = 2},
    /* From here on they belong in a module. */
    {"func.func", "", "", {"sym_name=@", "function_type=F"},
     .regions = {{"T", "func.return", "T"}}},
    {"llvm.func", "", "",
     {"sym_name=@", "function_type=!llvm.func<i32 (ptr)>", "arg_attrs=[{llvm.byval = i64}]"},
     .regions = {{"p", "llvm.return", "i"}}},
    {"llvm.mlir.global", "", "",
     .attrs = {"sym_name=@", "global_type=i32", "linkage=#llvm.linkage<internal>", "value=3 : i32"}},
    {"llvm.mlir.global", "", "", {"sym_name=@", "global_type=T", "linkage=#llvm.linkage<internal>"},
     .regions = {{"", "llvm.return", "T"}}},
    {"memref.global", "", "",
     .attrs = {"sym_name=@", "type=memref<4xf32>", "initial_value=dense<2.0> : tensor<4xf32>"}},
    {"builtin.module", "", "", .regions = {{"", NULL, ""}}},
};
enum { NUM_MODULE_PATTERNS = 6 };

static const char *const texts[] = {
    "arith.addi %a, %a : i32",
    "arith.mulsi_extended %a, %b#0 : i32",
    "scf.for %i = %a to %b#0 step %b#1 iter_args(%s = %a) -> i32 : i32 { scf.yield %i : i32 }",
    "scf.execute_region -> i32 { cf.br ^x(%a : i32) ^x(%y: i32): scf.yield %y : i32 }",
    "\"arith.subi\"(%a, %b#1) : (i32, i32) -> i32",
    "func.call @s1(%a) : (i32) -> i32",
    "scf.yield %a : i32",
    "func.return",
    "cf.br ^nowhere"};

static const char *const spelled_types[] = {
    "tensor<4xf32>", "tensor<2x2xi1>", "vector<4xf32>", "memref<4xf32>", "i0", "f128", "none",
    "!llvm.struct<\"s\", (ptr, i8)>", "memref<2x?xi8, strided<[?, 1], offset: ?>>", "(i32) -> i32"};
// clang-format on

static bool is_wild(Script *s)
{
    return next(s) >= WILD - 10;
}

/* Now and then with one character changed. */
static const char *next_spelling(Script *s, const char *valid, char (*buffer)[128])
{
    if (!is_wild(s))
        return valid;
    (void)snprintf(*buffer, sizeof *buffer, "%s", valid);
    size_t at = next(s) % strlen(*buffer);
    (*buffer)[at] = (char)next(s);
    return *buffer;
}

static tjit_type next_any_type(Script *s)
{
    char buffer[128];
    unsigned kind = next(s);
    if (kind % 4 < 2)
        return next_type(s);
    if (kind % 4 == 2)
        return tjit_build_type(
            s->b, next_spelling(s, spelled_types[kind / 4 % COUNT_OF(spelled_types)], &buffer));
    Types params = next_types(s), results = next_types(s);
    return tjit_build_function_type(s->b, params.at, params.count, results.at, results.count);
}

static tjit_type type_of_letter(Script *s, char letter, tjit_type chosen)
{
    switch (letter) {
    case 'b': return TJIT_TYPE_I1;
    case 'i': return TJIT_TYPE_I32;
    case 'f': return TJIT_TYPE_F32;
    case 'p': return TJIT_TYPE_POINTER;
    case 'x': return context_type(s, "index");
    case 'v': return context_type(s, "vector<4xf32>");
    case 'm': return context_type(s, "memref<?xf32>");
    default: return chosen;
    }
}

static Types types_of(Script *s, const char *letters, tjit_type chosen)
{
    if (is_wild(s))
        return next_types(s);
    Types types = {.count = strlen(letters)};
    for (size_t i = 0; i < types.count; i++)
        types.at[i] = type_of_letter(s, letters[i], chosen);
    return types;
}

static const Pattern *next_pattern(Script *s)
{
    return &patterns[next(s) % COUNT_OF(patterns)];
}

static tjit_attr next_attr(Script *s, unsigned depth)
{
    static const char *const names[] = {"llvm.byval", "llvm.signext", "llvm.align"};
    unsigned kind = next(s);
    size_t count = kind / 8 % (COUNT_OF(names) + 1);
    tjit_attr items[COUNT_OF(names)];
    tjit_type type = next_any_type(s);
    size_t size_bytes = next(s) % 33;
    size_bytes = size_bytes < s->input.size_bytes ? size_bytes : s->input.size_bytes;
    const char *bytes = (const char *)s->input.bytes;
    switch (kind % (depth < MAX_ATTR_DEPTH ? 8 : 6)) {
    case 0: return tjit_build_int_attr(s->b, type, next_number(s));
    case 1: return tjit_build_data_attr(s->b, kind / 8 % 5, type, bytes, size_bytes);
    case 2: return tjit_build_string_attr(s->b, bytes, size_bytes);
    case 3: return tjit_build_symbol_attr(s->b, bytes, size_bytes);
    case 4: return tjit_build_type_attr(s->b, type);
    case 5: {
        const char *entry = next_pattern(s)->attrs[count];
        return tjit_build_attr(s->b, entry ? strchr(entry, '=') + 1 : "unit");
    }
    default:
        for (size_t i = 0; i < count; i++)
            items[i] = next_attr(s, depth + 1);
        return kind & 1 ? tjit_build_list_attr(s->b, items, count)
                        : tjit_build_dictionary(s->b, names, items, count);
    }
}

static tjit_attr attr_of(Script *s, const char *spelling, tjit_type chosen)
{
    char buffer[128];
    if (is_wild(s))
        return next_attr(s, 0);
    if (strcmp(spelling, "T") == 0)
        return tjit_build_type_attr(s->b, chosen);
    if (strcmp(spelling, "F") == 0)
        return tjit_build_type_attr(s->b, tjit_build_function_type(s->b, &chosen, 1, &chosen, 1));
    if (strcmp(spelling, "@") != 0)
        return tjit_build_attr(s->b, next_spelling(s, spelling, &buffer));
    unsigned byte = next(s);
    int length = snprintf(buffer, sizeof buffer, "%c%u", byte < 192 ? 'n' : 's', byte % 64);
    return tjit_build_string_attr(s->b, buffer, (size_t)length);
}

/* Sometimes one is missing, or there is another of the op's own. */
static tjit_attr attrs_of(Script *s, const Pattern *pattern, tjit_op op, tjit_type chosen)
{
    char kept[MAX_ATTRS][32];
    const char *names[MAX_ATTRS + 1];
    tjit_attr values[MAX_ATTRS + 1];
    size_t count = 0;
    for (; count < MAX_ATTRS && pattern->attrs[count]; count++) {
        const char *entry = pattern->attrs[count];
        int length = (int)strcspn(entry, "=");
        (void)snprintf(kept[count], sizeof *kept, "%.*s", length, entry);
        names[count] = kept[count];
        values[count] = attr_of(s, entry + length + 1, chosen);
    }
    count -= count && is_wild(s);
    if (is_wild(s)) {
        names[count] = tjit_op_attr_name(op, next(s) % 32);
        values[count++] = next_attr(s, 0);
    }
    return count ? tjit_build_dictionary(s->b, names, values, count) : NULL;
}

static void add_results(Script *s, const Types *types)
{
    for (size_t i = 0; i < types->count; i++)
        add_value(s, types->at[i], tjit_build_result(s->b, i));
}

/* Built in a way that a global's initializer allows too. */
static Values undefined_values(Script *s, const Types *types)
{
    Values values = {.count = types->count};
    for (size_t i = 0; i < values.count; i++)
        values.at[i] = tjit_build_operation(
            s->b, &(tjit_operation){sizeof(tjit_operation), .op = context_op(s, "llvm.mlir.undef"),
                                    .result_types = &types->at[i], .num_results = 1});
    return values;
}

typedef struct Body {
    Script *outer;
    const RegionPattern *pattern;
    Types arguments, yields;
    Input input;
    bool is_function;
} Body;

/* It may be called again, so it works on a copy of the script. */
static void build_body(void *user, tjit_builder *builder, size_t index, tjit_block entry)
{
    (void)index;
    const Body *body = user;
    Script copy = *body->outer, *s = &copy;
    s->input = body->input;
    s->num_callbacks++;
    s->num_regions = s->num_entered = s->blocks.count = s->forwards.count = 0;
    s->values.count = body->is_function ? 0 : s->values.count;
    unsigned choice = next(s);
    bool is_plain = choice & 64;
    if (!is_plain && entry)
        add_arguments(s, entry, &body->arguments);
    for (unsigned i = 0; i < choice % MAX_STEPS && s->input.size_bytes; i++)
        (is_plain || !entry ? build_operation : step)(s);
    while (s->num_regions && choice < WILD)
        end_region(s);
    for (bool is_open = body->pattern->terminator; is_open; is_open = enter_next_block(s)) {
        Values yields = (is_plain ? undefined_values : values_of)(s, &body->yields);
        tjit_build_operation(
            builder, &(tjit_operation){sizeof(tjit_operation), TJIT_OPERATION_HOST_TYPES,
                                       context_op(s, body->pattern->terminator),
                                       .operands = yields.at, .num_operands = yields.count});
    }
    body->outer->status = s->status;
}

static tjit_region region_of(Script *s, const RegionPattern *pattern, tjit_type chosen, Body *body)
{
    *body = (Body){.outer = s, .pattern = pattern};
    body->arguments = types_of(s, pattern->arguments, chosen);
    body->yields = types_of(s, pattern->yields, chosen);
    size_t size_bytes = next(s);
    size_bytes = size_bytes < s->input.size_bytes ? size_bytes : s->input.size_bytes;
    body->input = (Input){s->input.bytes, s->num_callbacks < MAX_CALLBACKS ? size_bytes : 0};
    s->input = (Input){s->input.bytes + size_bytes, s->input.size_bytes - size_bytes};
    bool is_stated = next(s) % 2;
    return (tjit_region){is_wild(s) ? NULL : build_body, body,
                         is_stated ? body->arguments.at : NULL,
                         is_stated ? body->arguments.count : 0};
}

static tjit_block next_successor(Script *s, Values *operands)
{
    Values arguments;
    tjit_edge edge = next_edge(s, &arguments, next(s) % 2 == 0);
    for (size_t i = 0; i < arguments.count && operands->count < MAX_LIST; i++)
        operands->at[operands->count++] = arguments.at[i];
    return edge.block;
}

void build_operation(Script *s)
{
    const Pattern *pattern = next_pattern(s);
    bool is_in_module = pattern >= patterns + COUNT_OF(patterns) - NUM_MODULE_PATTERNS;
    bool ends_function = is_in_module && !s->num_callbacks && !is_wild(s);
    if (ends_function)
        end_function(s);
    tjit_type chosen = is_wild(s) ? next_any_type(s) : next_type(s);
    Types operand_types = types_of(s, pattern->operands, chosen);
    Types results = types_of(s, pattern->results, chosen);
    Values operands = values_of(s, &operand_types);
    tjit_block successors[2];
    tjit_region regions[MAX_OP_REGIONS];
    Body bodies[MAX_OP_REGIONS];
    tjit_operation operation = {.size = sizeof operation,
                                .flags = next(s) % 2 ? 0 : TJIT_OPERATION_HOST_TYPES,
                                .op = context_op(s, (is_wild(s) ? next_pattern(s) : pattern)->op),
                                .operands = operands.at,
                                .result_types = results.at,
                                .num_results = results.count,
                                .successors = successors,
                                .regions = regions};
    operation.attrs = attrs_of(s, pattern, operation.op, chosen);
    while (operation.num_successors < pattern->num_successors)
        successors[operation.num_successors++] = next_successor(s, &operands);
    operation.num_operands = operands.count;
    for (size_t i = 0; i < MAX_OP_REGIONS && pattern->regions[i].arguments; i++) {
        regions[operation.num_regions++] = region_of(s, &pattern->regions[i], chosen, &bodies[i]);
        bodies[i].is_function = is_in_module;
    }
    if (is_wild(s))
        tjit_build_announce(s->b, &operation);
    if (!is_wild(s))
        tjit_build_operation(s->b, &operation);
    add_results(s, &results);
    if (pattern->num_successors)
        enter_next_block(s);
    if (ends_function)
        begin_function(s);
}

static void build_text(Script *s)
{
    static const char *const names[] = {"%a", "%b", "%b"};
    char buffer[128];
    const char *text = next_spelling(s, texts[next(s) % COUNT_OF(texts)], &buffer);
    Types types = types_of(s, "iii", TJIT_TYPE_NONE);
    Values values = values_of(s, &types);
    size_t count = values.count < COUNT_OF(names) ? values.count : COUNT_OF(names);
    add_value(s, TJIT_TYPE_I32, tjit_build_text(s->b, text, names, values.at, count));
    if (is_wild(s))
        add_value(s, TJIT_TYPE_I32, tjit_build_result(s->b, next(s) % 3));
}

static void build_forward(Script *s)
{
    tjit_type type = next_type(s);
    Typed forward = {tjit_build_forward(s->b, type), type};
    ADD(s->forwards, forward);
    add_value(s, type, forward.value);
}

void resolve_forward(Script *s)
{
    Typed forward = RECENT(s->forwards, 0);
    s->forwards.count -= s->forwards.count != 0;
    tjit_build_resolve(s->b, forward.value,
                       next(s) % 2 ? value_of(s, forward.type)
                                   : tjit_build_undefined(s->b, forward.type));
}

void build_generic_extra(Script *s, unsigned kind)
{
    static const char *const files[] = {NULL, "", "a.c", "b.c"};
    char name[16];
    switch (kind % 8) {
    case 0: build_forward(s); break;
    case 1: resolve_forward(s); break;
    case 2: {
        unsigned choice = next(s);
        tjit_build_location(s->b, files[choice % COUNT_OF(files)], (uint32_t)next_number(s),
                            choice / 4);
        break;
    }
    case 3:
        (void)snprintf(name, sizeof name, "s%u", next(s));
        add_value(s, TJIT_TYPE_POINTER, tjit_build_address(s->b, tjit_build_external(s->b, name)));
        break;
    default: build_text(s);
    }
}
