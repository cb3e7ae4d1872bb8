/* Compiles one input at each level and for each CPU, and runs none of it. Beyond what the
 * sanitizers and the IR checker catch, it requires that
 *   - no error is internal, and memory runs out only when it was made to;
 *   - the level does not decide whether a program is valid;
 *   - a failed allocation gives an error, or else the same code as without it;
 *   - after that error the same context gives the right outcome.
 * One allocation fails for each input, or each in turn if FUZZ_EVERY_FAULT is set. */
#include "harness.h"

#include "base/hash.h"
#include "faults.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct Trial {
    Input input;
    unsigned cpu;
    tjit_level level;
} Trial;

typedef struct Outcome {
    tjit_status status;
    uint64_t code_hash;
    bool lacked_memory;
    char message[256];
} Outcome;

static void require(bool holds, const char *otherwise, const Trial *trial, const Outcome *outcome)
{
    if (holds)
        return;
    (void)fprintf(stderr, "finding: %s: -O%d, CPU %u, failing request %zu, status %d: %s\n",
                  otherwise, (int)(trial->level - TJIT_O0), trial->cpu, faults.failing,
                  (int)outcome->status, outcome->message);
    abort();
}

static void note_error(void *user, const tjit_diagnostic *diagnostic)
{
    Outcome *outcome = user;
    if (diagnostic->severity == TJIT_SEVERITY_ERROR)
        (void)snprintf(outcome->message, sizeof outcome->message, "%s", diagnostic->message);
}

static void note_code(void *user, tjit_dump kind, const void *bytes, size_t size_bytes)
{
    Outcome *outcome = user;
    if (kind == TJIT_DUMP_OBJECT)
        outcome->code_hash = tj_hash_mix(outcome->code_hash, tj_hash_bytes(bytes, size_bytes));
}

static void *resolve_anything(void *user, const char *name)
{
    (void)user, (void)name;
    return (void *)abort;
}

/* Makes the context too, unless it is there already. */
static void attempt(const Trial *trial, tjit_context **context, Outcome *outcome)
{
    static const char *const cpus[][2] = {{"x86_64", "x86-64"},
                                          {"x86_64", "x86-64-v3"},
                                          {"aarch64", "generic"},
                                          {"riscv64", "rv64gc"}};
    tjit_context_options setting = {.size = sizeof setting,
                                    .target = cpus[trial->cpu % COUNT_OF(cpus)][0],
                                    .cpu = cpus[trial->cpu % COUNT_OF(cpus)][1],
                                    .store = "/dev/null",
                                    .report = note_error,
                                    .resolve = resolve_anything,
                                    .user = outcome};
    fuzz_prepare(trial->input, &setting);
    bool is_host = strcmp(setting.target, tjit_host_target()) == 0;
    tjit_compile_options options = {.size = sizeof options,
                                    .flags = is_host ? TJIT_COMPILE_GDB * (trial->level % 2)
                                                     : TJIT_COMPILE_ONLY,
                                    .level = trial->level,
                                    .dumps = TJIT_DUMP_OBJECT,
                                    .dump = note_code,
                                    .user = outcome};
    tjit_module *module = NULL;
    *outcome = (Outcome){0};
    faults.num_failed = 0;
    faults.is_counting = true;
    outcome->status = *context ? TJIT_OK : tjit_context_create(&setting, context);
    if (!outcome->status)
        outcome->status = fuzz_compile(trial->input, *context, &options, &module);
    faults.is_counting = false;
    outcome->lacked_memory = faults.num_failed;
    require(outcome->status != TJIT_ERR_INTERNAL, "an internal error", trial, outcome);
    require(!outcome->status == !!module, "the status and the module disagree", trial, outcome);
    require(outcome->status != TJIT_ERR_MEMORY || outcome->lacked_memory,
            "memory ran out, though no request failed", trial, outcome);
    tjit_module_free(module);
}

static Outcome compile_plainly(const Trial *trial)
{
    tjit_context *context = NULL;
    Outcome outcome;
    faults.num_requests = faults.failing = 0;
    attempt(trial, &context, &outcome);
    tjit_context_free(context);
    return outcome;
}

static bool is_same(const Outcome *a, const Outcome *b)
{
    return a->status == b->status && a->code_hash == b->code_hash;
}

static void compile_with_fault(const Trial *trial, size_t failing, const Outcome *expected)
{
    tjit_context *context = NULL;
    Outcome outcome;
    faults.num_requests = 0;
    faults.failing = failing;
    attempt(trial, &context, &outcome);
    if (!is_same(&outcome, expected)) {
        require(outcome.status == TJIT_ERR_MEMORY, "a failed request changed the outcome", trial,
                &outcome);
        attempt(trial, &context, &outcome);
        require(is_same(&outcome, expected), "the context did not recover", trial, &outcome);
    }
    tjit_context_free(context);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes)
{
    enum { NUM_LEVELS = 4 };
    bool fails_each = getenv("FUZZ_EVERY_FAULT");
    uint64_t choice = tj_hash_bytes(bytes, size_bytes);
    for (unsigned i = 0; i < NUM_LEVELS; i++) {
        Trial trial = {{bytes, size_bytes},
                       (uint8_t)choice + i,
                       (tjit_level)(TJIT_O0 + ((choice >> 8) + i) % NUM_LEVELS)};
        Outcome outcome = compile_plainly(&trial);
        size_t num_requests = outcome.lacked_memory ? 0 : faults.num_requests;
        require(!i || outcome.status != TJIT_ERR_INPUT, "only some levels find it invalid", &trial,
                &outcome);
        if (!i && num_requests && !fails_each)
            compile_with_fault(&trial, 1 + (choice >> 16) % num_requests, &outcome);
        for (size_t failing = 1; fails_each && failing <= num_requests; failing++)
            compile_with_fault(&trial, failing, &outcome);
        if (outcome.status)
            break;
    }
    return 0;
}
