/* Runs the passes over a module, callees first, so that what is inlined is already simplified. */
#include "opt/opt.h"

#include "ir/check.h"
#include "opt/inline.h"
#include "opt/loops.h"
#include "opt/passes.h"

#include <string.h>

enum { MAX_INLINE_ROUNDS = 3, MAX_UNROLL_ROUNDS = 3, SMALL_FUNCTION_OPS = 200 };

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
    CallGraph call_graph;
    const OptOptions *options;
} Optimizer;

uint32_t tj_opt_pass_bit(const char *name, size_t length)
{
    for (unsigned pass = 0; pass < NUM_PASSES; pass++)
        if (strlen(passes[pass].name) == length && !memcmp(passes[pass].name, name, length))
            return 1U << pass;
    return 0;
}

/* Has scratch memory of its own, so that watching does not change what later passes do. */
static void observe(Optimizer *optimizer, Pass pass)
{
    Graph copy = optimizer->graph;
    Function function = {0};
    const OptOptions *options = optimizer->options;
    copy.scratch = copy.flow_memory = (Arena){.diag = copy.scratch.diag};
    copy.builder.scratch = &copy.scratch;
    copy.reachable.count = copy.reachable_capacity = 0;
    if (tj_graph_store(&copy, &function, &copy.scratch)) {
        if (options->observe)
            options->observe(options->user, passes[pass].name, optimizer->graph.symbol, &function);
        tj_check_function(optimizer->call_graph.module, optimizer->graph.symbol, &function,
                          &copy.scratch);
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

/* Returns whether it made selects. */
static bool tidy_flow(Optimizer *optimizer)
{
    if (optimizer->graph.builder.function.num_blocks == ENTRY_BLOCK + 1)
        return false;
    run(optimizer, PASS_THREAD);
    run(optimizer, PASS_MERGE);
    bool has_selects = run(optimizer, PASS_SELECT);
    if (has_selects)
        run(optimizer, PASS_MERGE);
    return has_selects;
}

/* The other loop passes can do little where every loop has a call. */
static bool has_plain_loop(const Graph *graph)
{
    const Cfg *cfg = &graph->flow.cfg;
    for (uint32_t loop = 1; graph->flow.num_blocks && loop < cfg->num_loops; loop++)
        if (cfg->loops[loop].is_innermost && !tj_loop_has_call(graph, &cfg->loops[loop]))
            return true;
    return false;
}

static void simplify_function(Optimizer *optimizer, const Summary *summary)
{
    Graph *graph = &optimizer->graph;
    if (graph->builder.function.num_blocks > ENTRY_BLOCK + 1)
        run(optimizer, PASS_MERGE);
    if (summary->may_loop)
        run(optimizer, PASS_ROTATE);
    if (summary->makes_calls)
        run(optimizer, PASS_INLINE);
    run(optimizer, PASS_PROMOTE);
    run(optimizer, PASS_SIMPLIFY);
    for (unsigned round = 1; round < MAX_INLINE_ROUNDS; round++) {
        bool changed = graph->has_new_callees && run(optimizer, PASS_INLINE);
        changed |= graph->has_new_cells && run(optimizer, PASS_PROMOTE);
        if (!changed)
            break;
        run(optimizer, PASS_SIMPLIFY);
    }
    run(optimizer, PASS_DEAD);
}

static void clean_up(Optimizer *optimizer)
{
    run(optimizer, PASS_PROMOTE);
    run(optimizer, PASS_SIMPLIFY);
    run(optimizer, PASS_DEAD);
    tidy_flow(optimizer);
}

static void unroll_loops(Optimizer *optimizer, bool may_keep_short_loops)
{
    optimizer->graph.may_keep_short_loops = may_keep_short_loops;
    optimizer->graph.has_short_loops = false;
    for (unsigned round = 0; round < MAX_UNROLL_ROUNDS && run(optimizer, PASS_UNROLL); round++) {
        if (optimizer->graph.builder.function.num_slots)
            run(optimizer, PASS_SIMPLIFY); /* so that indices become offsets of slots */
        clean_up(optimizer);
    }
}

static void vectorize_loops(Optimizer *optimizer)
{
    if (optimizer->graph.level > 1 && run(optimizer, PASS_CARRY))
        run(optimizer, PASS_MERGE);
    /* This drops the stages and the scalar loops that a known count leaves idle. */
    if (run(optimizer, PASS_VECTORIZE)) {
        run(optimizer, PASS_SIMPLIFY);
        run(optimizer, PASS_DEAD);
        run(optimizer, PASS_MERGE);
    }
    if (optimizer->graph.has_short_loops)
        unroll_loops(optimizer, false);
}

static void optimize_loops(Optimizer *optimizer)
{
    optimizer->graph.is_simplified = true;
    if (!tj_prepare_loops(&optimizer->graph))
        return;
    if (run(optimizer, PASS_ROTATE))
        clean_up(optimizer);
    unroll_loops(optimizer, is_enabled(&optimizer->graph, PASS_VECTORIZE));
    run(optimizer, PASS_HOIST);
    run(optimizer, PASS_REPEAT);
    vectorize_loops(optimizer);
    run(optimizer, PASS_REDUCE);
    if (optimizer->graph.level > 1)
        run(optimizer, PASS_SIMPLIFY);
    optimizer->graph.has_final_loops = true;
    run(optimizer, PASS_THREAD);
}

static Function *function_of(const Optimizer *optimizer)
{
    return optimizer->call_graph.module->symbols.at[optimizer->graph.symbol].function;
}

static void store_function(Optimizer *optimizer)
{
    if (!optimizer->call_graph.summaries[optimizer->graph.symbol].is_unfinished)
        run(optimizer, PASS_EXPAND);
    run(optimizer, PASS_SCHEDULE);
    run(optimizer, PASS_SINK);
    tj_graph_store(&optimizer->graph, function_of(optimizer), optimizer->call_graph.module->arena);
    tj_arena_reset(&optimizer->graph.scratch);
}

/* Only the body of a tiled kernel leaves anything to gain. */
static void tidy_kernel(Optimizer *optimizer)
{
    run(optimizer, PASS_SIMPLIFY);
    run(optimizer, PASS_DEAD);
    run(optimizer, PASS_HOIST);
    optimizer->graph.has_final_loops = true;
    store_function(optimizer);
}

/* Loops are best inlined as they were written, so those of a function that may be inlined wait. */
static void optimize_function(Optimizer *optimizer)
{
    Graph *graph = &optimizer->graph;
    Summary *summary = &optimizer->call_graph.summaries[optimizer->graph.symbol];
    /* After a second return, values must be where the program left them, as at -O0. */
    if (summary->returns_twice || !tj_graph_load(graph, function_of(optimizer)))
        return;
    if (optimizer->call_graph.module->symbols.at[graph->symbol].is_tiled) {
        tidy_kernel(optimizer);
        return;
    }
    simplify_function(optimizer, summary);
    bool has_loops = !graph_failed(graph) && has_plain_loop(graph);
    summary->has_loop = has_loops;
    graph->has_final_loops = !has_loops;
    bool is_small = graph->builder.function.num_ops <= SMALL_FUNCTION_OPS;
    if (tidy_flow(optimizer) && ((has_loops && is_small) || graph->level > 1) &&
        run(optimizer, PASS_SIMPLIFY))
        run(optimizer, PASS_DEAD);

    if (graph_failed(graph))
        return;
    if (summary->is_referenced)
        tj_inline_summarize(graph, summary);
    summary->is_unfinished = has_loops && summary->cost;
    if (has_loops && !summary->is_unfinished)
        optimize_loops(optimizer);
    store_function(optimizer);
}

static void optimize_module(Optimizer *optimizer)
{
    CallGraph *call_graph = &optimizer->call_graph;
    Graph *graph = &optimizer->graph;
    for (uint32_t i = 0; i < call_graph->num_ordered && !graph_failed(graph); i++) {
        optimizer->graph.symbol = call_graph->order[i];
        optimize_function(optimizer);
        /* Now that it can be inlined, it goes once into itself, which spares every other call. */
        const Summary *summary = &call_graph->summaries[optimizer->graph.symbol];
        if (summary->is_small_recursion && is_enabled(graph, PASS_INLINE))
            optimize_function(optimizer);
    }
    if (!graph_failed(graph))
        tj_call_graph_prune(call_graph);
    for (uint32_t i = 0; i < call_graph->num_ordered && !graph_failed(graph); i++) {
        optimizer->graph.symbol = call_graph->order[i];
        if (call_graph->summaries[optimizer->graph.symbol].is_unfinished &&
            tj_graph_load(graph, function_of(optimizer))) {
            call_graph->summaries[optimizer->graph.symbol].is_unfinished = false;
            optimize_loops(optimizer);
            store_function(optimizer);
        }
    }
}

bool tj_optimize(Module *module, Arena *scratch, const OptOptions *options)
{
    tj_arena_reset(scratch);
    if (!options->level || tj_failed(module->diag))
        return !tj_failed(module->diag);
    Optimizer optimizer = {.options = options};
    CallGraph *call_graph = &optimizer.call_graph;
    optimizer.graph.call_graph = call_graph;
    optimizer.graph.level = options->level;
    optimizer.graph.disabled =
        options->disabled | (options->level < 2 ? 1U << PASS_VECTORIZE | 1U << PASS_REPEAT : 0);
    if (tj_graph_init(&optimizer.graph, module, scratch) &&
        tj_call_graph_init(call_graph, module, scratch))
        optimize_module(&optimizer);
    tj_graph_free(&optimizer.graph);
    tj_arena_reset(scratch);
    return !tj_failed(module->diag);
}
