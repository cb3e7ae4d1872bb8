/* Runs the passes over a module, callees first, so that what is inlined is already simplified. */
#include "opt/opt.h"

#include "ir/check.h"
#include "opt/inline.h"
#include "opt/passes.h"

#include <string.h>

enum { MAX_INLINE_ROUNDS = 3 };

#ifdef NDEBUG
enum { CHECKS_EACH_PASS = false };
#else
enum { CHECKS_EACH_PASS = true };
#endif

static const struct {
    const char *name;
    PassFunction *run;
} passes[NUM_PASSES] = {
#define X(id, name, function) {name, function},
    TJ_PASSES(X)
#undef X
};

typedef struct Optimizer {
    Graph graph;
    Program program;
    const OptOptions *options;
    SymbolId symbol;
} Optimizer;

uint32_t tj_opt_pass_bit(const char *name, size_t length)
{
    for (unsigned pass = 0; pass < NUM_PASSES; pass++)
        if (strlen(passes[pass].name) == length && !memcmp(passes[pass].name, name, length))
            return 1U << pass;
    return 0;
}

/* Works on a copy of the flow, so that watching does not change what later passes do. */
static void observe(Optimizer *optimizer, Pass pass)
{
    Graph copy = optimizer->graph;
    Function function = {0};
    const OptOptions *options = optimizer->options;
    copy.scratch = copy.flow_memory = (Arena){.diag = copy.scratch.diag};
    copy.flow_state = FLOW_STALE;
    if (tj_graph_store(&copy, &function, &copy.scratch)) {
        if (options->observe)
            options->observe(options->user, passes[pass].name, optimizer->symbol, &function);
        tj_check_function(optimizer->program.module, optimizer->symbol, &function, &copy.scratch);
    }
    tj_graph_free(&copy);
}

static bool run(Optimizer *optimizer, Pass pass)
{
    Graph *graph = &optimizer->graph;
    if (!is_enabled(graph, pass) || graph_failed(graph))
        return false;
    bool changed = passes[pass].run(graph);
    tj_arena_reset(&graph->scratch);
    if (changed && (CHECKS_EACH_PASS || optimizer->options->observe))
        observe(optimizer, pass);
    return changed;
}

static bool tidy_flow(Optimizer *optimizer)
{
    if (optimizer->graph.builder.function.num_blocks == ENTRY_BLOCK + 1)
        return false;
    bool changed = run(optimizer, PASS_THREAD);
    changed |= run(optimizer, PASS_MERGE);
    if (run(optimizer, PASS_SELECT))
        changed |= run(optimizer, PASS_MERGE);
    return changed;
}

static void simplify_function(Optimizer *optimizer)
{
    run(optimizer, PASS_PROMOTE);
    bool has_inlined = run(optimizer, PASS_INLINE);
    run(optimizer, PASS_SIMPLIFY);
    for (unsigned round = 1; has_inlined && round < MAX_INLINE_ROUNDS; round++) {
        bool has_promoted = run(optimizer, PASS_PROMOTE);
        has_inlined = run(optimizer, PASS_INLINE);
        if (has_promoted || has_inlined)
            run(optimizer, PASS_SIMPLIFY);
    }
    run(optimizer, PASS_DEAD);
    bool changed = tidy_flow(optimizer);
    changed |= run(optimizer, PASS_DIVIDE);
    if (changed && run(optimizer, PASS_SIMPLIFY)) {
        run(optimizer, PASS_DEAD);
        tidy_flow(optimizer);
    }
}

static void optimize_function(Optimizer *optimizer)
{
    Graph *graph = &optimizer->graph;
    Module *module = optimizer->program.module;
    Function *function = module->symbols.at[optimizer->symbol].function;
    /* After a second return, values must be where the program left them, as at -O0. */
    if (optimizer->program.summaries[optimizer->symbol].returns_twice ||
        !tj_graph_load(graph, function))
        return;
    simplify_function(optimizer);
    run(optimizer, PASS_SINK);
    if (tj_graph_store(graph, function, module->arena))
        tj_inline_summarize(&optimizer->program, optimizer->symbol);
    tj_arena_reset(&graph->scratch);
}

bool tj_optimize(Module *module, Arena *scratch, const OptOptions *options)
{
    tj_arena_reset(scratch);
    if (!options->level || tj_failed(module->diag))
        return !tj_failed(module->diag);
    Optimizer optimizer = {.options = options};
    Program *program = &optimizer.program;
    optimizer.graph.program = program;
    optimizer.graph.disabled = options->disabled;
    if (tj_graph_init(&optimizer.graph, module, scratch) &&
        tj_program_init(program, module, scratch)) {
        for (uint32_t i = 0; i < program->num_ordered && !tj_failed(module->diag); i++) {
            optimizer.symbol = program->order[i];
            optimize_function(&optimizer);
        }
        if (!tj_failed(module->diag))
            tj_program_prune(program);
    }
    tj_graph_free(&optimizer.graph);
    tj_arena_reset(scratch);
    return !tj_failed(module->diag);
}
