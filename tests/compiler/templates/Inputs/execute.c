/* Executes every template of a pack, under many choices of registers and numbers, and
 * compares the results, memory and every other register with the same function as a kernel.
 * Usage: execute PACK REFERENCE-PACK [RANDOM-ROUNDS [features]]
 * The last word leaves out the templates that need no feature. */
#include "machine.h"
#include "store/check.h"
#include "values.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TESTED, REFERENCE };
enum { RUNS_PER_ROUND = 10, NO_EDGES = -1 };

/* Each round has its own registers. After these, each operand visits every register in turn, and
 * then the choice is random. */
enum {
    ALL_APART,
    ALL_TOGETHER,
    RESULT_ON_INPUT, /* and the next three: on the first input, the second, ... */
    FIRST_SWEEP = RESULT_ON_INPUT + 4
};

/* What an input may hold without the op faulting. */
typedef enum Role { ANY_VALUE, ADDRESS, INDEX } Role;

typedef struct Case {
    const PackEntry *entry;
    const Template *t, *reference;
    uint8_t *memory;
    unsigned vector_bytes; /* of the widest register that it may use */
    bool is_branch, uses_memory;
    Role roles[MAX_INLINE_OPERANDS];
    Shape shapes[MAX_INLINE_OPERANDS];
    Register registers[MAX_INLINE_OPERANDS];
    int64_t numbers[2];
    uint64_t inputs[MAX_INLINE_OPERANDS][WORDS];
    unsigned num_runs;
} Case;

static bool fail(const Case *c, const char *what)
{
    printf("FAIL %.*s: %s; numbers %" PRId64 " %" PRId64 "; registers", (int)c->entry->key_bytes,
           c->entry->key, what, c->numbers[0], c->numbers[1]);
    for (unsigned i = 0; i < tj_template_num_operands(c->t); i++)
        printf(" %u", c->registers[i]);
    for (unsigned i = 0; i < c->t->num_inputs; i++)
        printf("; %016" PRIx64 ":%016" PRIx64, c->inputs[i][1], c->inputs[i][0]);
    printf("\n");
    return false;
}

static uint64_t *value_in(Registers *registers, Register reg)
{
    return reg < FIRST_VECTOR_REGISTER ? &registers->general[reg] : registers->vector[reg & 31];
}

static size_t register_bytes(const Case *c, Register reg)
{
    return reg < FIRST_VECTOR_REGISTER ? 8 : c->vector_bytes;
}

/* Calls the reference, or a tested kernel. `registers` holds what the other ones start with. */
static bool call(const Case *c, unsigned place, Registers *registers, uint64_t results[][WORDS])
{
    registers->vector_bytes = c->vector_bytes;
    unsigned used[2] = {0, convention.first_float};
    for (unsigned i = 0; i < c->reference->num_inputs; i++) {
        bool is_general = tj_type_is_int(c->reference->operands[i].type);
        Register reg = is_general ? convention.general_arguments[used[0]++]
                                  : FIRST_VECTOR_REGISTER + used[1]++;
        const void *value =
            i < c->t->num_inputs ? (const void *)c->inputs[i] : &c->numbers[i - c->t->num_inputs];
        memcpy(value_in(registers, reg), value, register_bytes(c, reg));
    }
    if (!machine_run(place, registers))
        return false;
    used[0] = 0;
    used[1] = convention.first_float;
    for (unsigned i = 0; i < c->reference->num_results; i++) {
        bool is_general = tj_type_is_int(c->reference->operands[c->reference->num_inputs + i].type);
        Register reg =
            is_general ? convention.general_results[used[0]++] : FIRST_VECTOR_REGISTER + used[1]++;
        memcpy(results[i], value_in(registers, reg), register_bytes(c, reg));
    }
    return true;
}

static bool run_reference(const Case *c, uint64_t results[][WORDS])
{
    return call(c, REFERENCE, &(Registers){0}, results);
}

static uint64_t address_of_memory(const Case *c)
{
    return (uintptr_t)c->memory + MEMORY_BYTES / 2 - (uint64_t)c->numbers[HOLE_DISPLACEMENT];
}

static bool survives(Case *c, unsigned addresses, unsigned large)
{
    uint64_t results[4][WORDS];
    for (unsigned i = 0; i < c->t->num_inputs; i++) {
        /* As a mask that is every lane, and as indices the element before. */
        memset(c->inputs[i], UINT8_MAX, sizeof c->inputs[i]);
        if (!tj_type_is_int(c->t->operands[i].type))
            continue;
        c->inputs[i][0] = large >> i & 1 ? 0x10000000 : 0;
        c->inputs[i][0] = addresses >> i & 1 ? address_of_memory(c) : c->inputs[i][0];
    }
    return run_reference(c, results);
}

/* Finds by trial which inputs are addresses, and which are added to one. */
static bool find_roles(Case *c)
{
    unsigned addresses = 0;
    while (!survives(c, addresses, 0))
        if (++addresses >> c->t->num_inputs)
            return fail(c, "no choice of addresses works");
    for (unsigned i = 0; i < c->t->num_inputs; i++) {
        if (addresses >> i & 1)
            c->roles[i] = ADDRESS;
        else if (!survives(c, addresses, 1U << i))
            c->roles[i] = INDEX;
    }
    return true;
}

static bool may_share(const Case *c, unsigned earlier, unsigned later)
{
    const Operand *operand = &c->t->operands[later];
    if (convention.fills_words && later < c->t->num_inputs && operand->type == TY_F64 &&
        c->t->operands[earlier].type == TY_F32)
        return false;
    if (later < c->t->num_inputs)
        return c->roles[earlier] == ANY_VALUE && c->roles[later] == ANY_VALUE;
    return earlier < c->t->num_inputs && !(operand->avoids >> earlier & 1);
}

static Register register_like(const Operand *operand, unsigned number)
{
    if (operand->type == TY_BITS)
        return FIRST_BITS + number % NUM_BITS;
    return (tj_type_is_int(operand->type) ? 0 : FIRST_VECTOR_REGISTER) +
           number % (operand->type == TY_V512 ? 32 : convention.registers_per_class);
}

/* Often another operand's register, since that is where a template goes wrong. */
static Register any_register(const Case *c, unsigned i)
{
    if (i && random_below(i < c->t->num_inputs ? 8 : 2) == 0)
        return c->registers[random_below(i)];
    return register_like(&c->t->operands[i], random_below(32));
}

static unsigned num_sweeps(const Case *c)
{
    return c->vector_bytes == MAX_VECTOR_BYTES ? 32 : convention.registers_per_class;
}

static Register planned_register(const Case *c, unsigned i, unsigned round)
{
    const Operand *operand = &c->t->operands[i];
    if (round >= FIRST_SWEEP + num_sweeps(c))
        return any_register(c, i);
    if (round >= FIRST_SWEEP)
        return register_like(operand, round + 5 * i);
    if (round >= RESULT_ON_INPUT && i == c->t->num_inputs && round - RESULT_ON_INPUT < i)
        return c->registers[round - RESULT_ON_INPUT];
    return register_like(operand, round == ALL_TOGETHER ? 9 : 9 + i);
}

/* False if the template does not allow it. */
static bool assign(Case *c, unsigned i, Register reg)
{
    const Operand *operand = &c->t->operands[i];
    bool is_general = tj_type_is_int(operand->type);
    if (operand->tied != NOT_TIED)
        reg = c->registers[operand->tied];
    uint32_t usable = operand->allowed & (is_general ? ~convention.unusable : UINT32_MAX);
    /* The stitcher keeps k0, which cannot mask, for itself. */
    if (register_like(operand, reg & 31) != reg || !(usable >> (reg & 31) & 1) ||
        (operand->type == TY_BITS && reg == FIRST_BITS))
        return false;
    for (unsigned j = 0; j < i; j++)
        if (c->registers[j] == reg && !may_share(c, j, i))
            return false;
    c->registers[i] = reg;
    return true;
}

static bool load_round(Case *c, unsigned round)
{
    unsigned count = tj_template_num_operands(c->t);
    Type type = c->t->num_inputs ? c->t->operands[0].type : TY_I64;
    for (unsigned attempt = 0; attempt < 10000; attempt++) {
        unsigned chosen = 0;
        for (unsigned tries = 0; chosen < count && tries < 200; tries++)
            chosen += (attempt % 2 == 0 && assign(c, chosen, planned_register(c, chosen, round))) ||
                      assign(c, chosen, any_register(c, chosen));
        for (unsigned i = 0; i < 2; i++)
            c->numbers[i] = random_number(&c->t->numbers[i], round, type);
        if (chosen < count)
            continue;
        if (machine_load(TESTED, c->t, c->registers, c->numbers))
            return true;
        if (!c->t->numbers[HOLE_IMMEDIATE].by_trial)
            return fail(c, "a number in its range does not fit");
    }
    return fail(c, "no registers and numbers suit it");
}

/* `edges` numbers a pair of edge values, for the first two inputs. */
static void choose_values(Case *c, Registers *registers, int edges)
{
    for (unsigned reg = 0; reg < NUM_REGISTERS; reg++)
        for (size_t i = 0; i < register_bytes(c, reg) / 8; i++)
            value_in(registers, reg)[i] = random_bits();
    registers->vector_bytes = c->vector_bytes;
    uint64_t near = (uint64_t)c->numbers[HOLE_IMMEDIATE];
    uint64_t value[WORDS];
    for (unsigned at = 0; at < MEMORY_BYTES && c->uses_memory; at += 8) {
        random_value(TY_I8 + random_below(6), near, value);
        memcpy(c->memory + at, value, 8);
    }
    for (unsigned i = 0; i < c->t->num_inputs; i++) {
        random_value(c->t->operands[i].type, near, value);
        if (edges != NO_EDGES && i < 2)
            make_edge(c->t->operands[i].type, i ? edges / NUM_EDGES : edges % NUM_EDGES, value);
        if (c->uses_memory && tj_type_is_vector(c->t->operands[i].type) && random_below(2))
            small_lanes(value);
        if (convention.fills_words && c->t->operands[i].type == TY_F32)
            value[0] |= (uint64_t)UINT32_MAX << 32;
        near = random_below(2) ? value[0] : near;
        if (c->roles[i] != ANY_VALUE)
            value[0] =
                c->roles[i] == ADDRESS ? address_of_memory(c) : (uint64_t)random_below(9) - 4;
        memcpy(value_in(registers, c->registers[i]), value, register_bytes(c, c->registers[i]));
    }
    /* Inputs that share a register have the last one's value. */
    for (unsigned i = 0; i < c->t->num_inputs; i++)
        memcpy(c->inputs[i], value_in(registers, c->registers[i]),
               register_bytes(c, c->registers[i]));
}

/* A result that comes from no input is a clock's, which the reference has read just before. */
static bool is_right(const Case *c, unsigned i, const uint64_t *result, const uint64_t *expected)
{
    if (!c->t->num_inputs && c->t->effects)
        return *result - *expected < UINT64_C(1) << 40;
    Type type = c->t->operands[c->t->num_inputs + i].type;
    bool is_filled = type == TY_F32 ? *result >> 32 == UINT32_MAX
                                    : type != TY_I32 || c->t->kind == TEMPLATE_KERNEL ||
                                          (int64_t)*result == (int32_t)*result;
    if (convention.fills_words && !is_filled)
        return false;
    return same_result(c->shapes[i], result, expected);
}

/* A clock is read just after the reference's, so it may only be a little ahead. */
#define MAX_TICKS_APART (UINT64_C(1) << 38)

static bool is_clock(const Template *t)
{
    return !t->num_inputs && t->num_results == 1 && t->effects & EFFECT_KEPT;
}

static bool check_registers(const Case *c, Registers *before, Registers *after,
                            uint64_t expected[][WORDS])
{
    RegisterSet written = c->t->clobbers;
    for (unsigned i = c->t->num_inputs; i < tj_template_num_operands(c->t); i++)
        written |= UINT64_C(1) << c->registers[i];
    for (unsigned reg = 0; reg < NUM_REGISTERS; reg++)
        if (!(written >> reg & 1) &&
            memcmp(value_in(before, reg), value_in(after, reg), register_bytes(c, reg)) != 0)
            return fail(c, "it changed another register");
    if (is_clock(c->t))
        return *value_in(after, c->registers[0]) - expected[0][0] < MAX_TICKS_APART ||
               fail(c, "it does not tell the time");
    for (unsigned i = 0; i < c->t->num_results; i++)
        if (!is_right(c, i, value_in(after, c->registers[c->t->num_inputs + i]), expected[i]))
            return fail(c, "a result is wrong");
    return after->taken == (c->is_branch && expected[0][0] & 1) || fail(c, "it went the wrong way");
}

static bool check_kernel(const Case *c, Registers *before, Registers *after,
                         uint64_t results[][WORDS], uint64_t expected[][WORDS])
{
    for (unsigned reg = 0; reg < NUM_REGISTERS; reg++)
        if (convention.callee_saved >> reg & 1 && *value_in(before, reg) != *value_in(after, reg))
            return fail(c, "it changed a callee-saved register");
    for (unsigned i = 0; i < c->t->num_results; i++)
        if (!is_right(c, i, results[i], expected[i]))
            return fail(c, "a result is wrong");
    return true;
}

static bool run_once(Case *c, int edges)
{
    Registers before = {0};
    uint64_t expected[4][WORDS] = {0};
    uint8_t memory_before[MEMORY_BYTES];
    uint8_t memory_expected[MEMORY_BYTES];
    choose_values(c, &before, edges);
    memcpy(memory_before, c->memory, MEMORY_BYTES);
    if (!run_reference(c, expected))
        return c->t->effects & EFFECT_TRAPS || fail(c, "it traps and does not say so");
    memcpy(memory_expected, c->memory, MEMORY_BYTES);
    memcpy(c->memory, memory_before, MEMORY_BYTES);
    Registers after = before;
    uint64_t results[4][WORDS] = {0};
    bool is_kernel = c->t->kind == TEMPLATE_KERNEL;
    if (!(is_kernel ? call(c, TESTED, &after, results) : machine_run(TESTED, &after)))
        return fail(c, "it faulted");
    c->num_runs++;
    if (memcmp(c->memory, c->t->effects & EFFECT_WRITES ? memory_expected : memory_before,
               MEMORY_BYTES) != 0)
        return fail(c, "memory is wrong");
    return is_kernel ? check_kernel(c, &before, &after, results, expected)
                     : check_registers(c, &before, &after, expected);
}

static bool is_callable(const Template *kernel)
{
    unsigned count[2] = {0};
    for (unsigned i = 0; i < kernel->num_inputs; i++)
        count[!tj_type_is_int(kernel->operands[i].type)]++;
    return !kernel->by_address && count[0] <= convention.num_general_arguments && count[1] <= 8;
}

static bool run_rounds(Case *c, unsigned num_random_rounds)
{
    unsigned num_rounds = FIRST_SWEEP + num_sweeps(c) + num_random_rounds;
    for (unsigned round = 0; round < num_rounds; round++) {
        if (!load_round(c, round))
            return false;
        for (int edges = 0; round == ALL_APART && edges < NUM_EDGES * NUM_EDGES; edges++)
            if (!run_once(c, edges))
                return false;
        for (unsigned run = 0; run < RUNS_PER_ROUND; run++)
            if (!run_once(c, NO_EDGES))
                return false;
    }
    return true;
}

/* Its inputs pass through registers of their own on their way to the convention's. */
static bool run_kernel(Case *c)
{
    for (unsigned i = 0; i < c->t->num_inputs; i++)
        c->registers[i] = register_like(&c->t->operands[i], i);
    if (!machine_load(TESTED, c->t, NULL, c->numbers))
        return fail(c, "it cannot be linked");
    for (int run = 0; run < 2 * NUM_EDGES * NUM_EDGES; run++)
        if (!run_once(c, run % 2 ? NO_EDGES : run / 2))
            return false;
    return true;
}

/* One that leaves the upper halves alone is run beside SSE instructions, as it may be. */
static unsigned vector_bytes_of(const Template *t)
{
    const CpuFamily *family = &TJ_HOST(cpus);
    const Cpu *best = &family->levels[family->num_levels - 1];
    bool needs_best = tj_with_implied_features(family, t->features) & best->added_features;
    unsigned size_bytes = !best->vector_bytes ? 8 : needs_best ? best->vector_bytes : 16;
    for (unsigned i = 0; i < tj_template_num_operands(t); i++)
        if (t->operands[i].type == TY_V256 && size_bytes < 32)
            size_bytes = 32;
    return size_bytes;
}

static bool test_template(Case *c, unsigned num_rounds)
{
    if (!c->reference || !is_callable(c->reference) ||
        !machine_load(REFERENCE, c->reference, NULL, c->numbers))
        return fail(c, "it has no reference that can be called");
    c->vector_bytes = vector_bytes_of(c->t);
    c->is_branch = c->reference->num_results > c->t->num_results;
    c->uses_memory = c->t->effects & (EFFECT_READS | EFFECT_WRITES);
    result_shapes(c->t, c->shapes);
    if (c->uses_memory && !find_roles(c))
        return false;
    if (!(c->t->kind == TEMPLATE_KERNEL ? run_kernel(c) : run_rounds(c, num_rounds)))
        return false;
    return c->num_runs || fail(c, "it never ran");
}

static const Pack *read_pack(const char *path)
{
    enum { MOST_BYTES = 1 << 24 };
    FILE *file = fopen(path, "rb");
    void *bytes = malloc(MOST_BYTES);
    const char *fault = file && bytes ? tj_pack_check(bytes, fread(bytes, 1, MOST_BYTES, file))
                                      : "it cannot be read";
    if (fault || fclose(file) != 0) {
        printf("FAIL %s: %s\n", path, fault ? fault : "it cannot be closed");
        exit(2);
    }
    return bytes;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    const Pack *pack = read_pack(argv[1]);
    const Pack *references = read_pack(argv[2]);
    unsigned num_rounds = argc > 3 ? (unsigned)strtoul(argv[3], NULL, 10) : 4;
    if (!tj_cpu_runs_here(tj_cpu_of_pack(pack)))
        return puts("this CPU cannot run the pack") < 0;
    uint8_t *memory = machine_open();
    unsigned num_templates = 0;
    unsigned num_failures = 0;
    unsigned num_skipped = 0;
    uint64_t num_runs = 0;
    for (const PackEntry *e = tj_pack_next(pack, NULL); e; e = tj_pack_next(pack, e)) {
        const Template *t = tj_pack_find(pack, e->key, e->key_bytes);
        if (tj_missing_features(&TJ_HOST(cpus), t->features)) {
            num_skipped++;
            continue;
        }
        if (argc > 4 && !t->features)
            continue;
        for (; t; t = tj_template_next(t), num_templates++) {
            Case c = {.entry = e,
                      .t = t,
                      .reference = tj_pack_find(references, e->key, e->key_bytes),
                      .memory = memory};
            num_failures += !test_template(&c, num_rounds);
            num_runs += c.num_runs;
        }
    }
    if (num_skipped)
        printf("skipped %u that need features which this CPU lacks\n", num_skipped);
    printf("%u templates, %" PRIu64 " runs, %u failures\n", num_templates, num_runs, num_failures);
    return num_failures || !num_templates;
}
