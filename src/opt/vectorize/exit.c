/* Lets vector code that has made every trip go straight to what follows the scalar loop. */
#include "opt/vectorize/stage.h"

typedef struct Search {
    const Graph *graph;
    bool *escapes;
    uint32_t loop; /* of the user */
} Search;

static Value note_use(void *user, Value value)
{
    const Search *search = user;
    BlockId home = search->graph->nodes[value].block;
    if (home && search->graph->flow.cfg.blocks[home].loop != search->loop)
        search->escapes[value] = true;
    return value;
}

const bool *tj_find_escapes(Graph *graph)
{
    const Cfg *cfg = &graph->flow.cfg;
    Search search = {graph, TJ_NEW_ZEROED(&graph->scratch, bool, graph->builder.function.num_ops),
                     0};
    for (uint32_t i = 0; search.escapes && i < cfg->num_ordered; i++) {
        BlockId block = cfg->order[i];
        search.loop = cfg->blocks[block].loop;
        FOR_EACH_OP (graph, block, value)
            visit_operands(graph, value, note_use, &search);
        visit_exit(graph, block, note_use, &search);
        for (uint32_t k = 0; k < block_at(graph, block)->num_edges; k++) {
            search.loop = cfg->blocks[edges_of(graph, block)[k].target].loop;
            visit_list(graph, edges_of(graph, block)[k].args, note_use, &search);
        }
    }
    return search.escapes;
}

static bool is_passed_back(const Plan *plan, Value value)
{
    for (uint32_t i = 0; i < plan->num_params; i++)
        if (argument(plan->graph, plan->streams.shape.back_edge, i) == value)
            return true;
    return false;
}

bool tj_can_skip_loop(const Plan *plan, const bool *escapes)
{
    const Graph *graph = plan->graph;
    const Loop *loop = plan->streams.shape.loop;
    for (uint32_t i = loop->first; i < loop->end; i++) {
        List params = params_of(graph, graph->flow.cfg.order[i]);
        for (uint32_t k = 0; k < params.count; k++)
            if (escapes[params.at[k]] && !is_passed_back(plan, params.at[k]))
                return false;
        FOR_EACH_OP (graph, graph->flow.cfg.order[i], value)
            if (escapes[value] && !is_passed_back(plan, value))
                return false;
    }
    return true;
}

typedef struct Renaming {
    Value from, to;
} Renaming;

static Value rename_use(void *user, Value value)
{
    const Renaming *renaming = user;
    return value == renaming->from ? renaming->to : value;
}

/* Uses outside the loop cannot be listed. So the loop gets a copy of the value, and the value
 * itself becomes an alias of `outside`. */
static void part_from_loop(const Plan *plan, Value value, Value outside)
{
    Graph *graph = plan->graph;
    const Loop *loop = plan->streams.shape.loop;
    Renaming renaming = {value, tj_graph_add(graph, *op_at(graph, value), source_of(graph, value))};
    BlockId home = graph->nodes[value].block;
    if (!renaming.to)
        return;
    if (op_at(graph, value)->code == OP_PARAM) {
        graph->nodes[renaming.to].block = home;
        visit_list(graph, block_at(graph, home)->first, rename_use, &renaming);
    } else {
        link_before(graph, renaming.to, value);
        unlink_op(graph, value);
    }
    for (uint32_t i = loop->first; i < loop->end; i++) {
        FOR_EACH_OP (graph, graph->flow.cfg.order[i], user)
            visit_operands(graph, user, rename_use, &renaming);
        visit_exit(graph, graph->flow.cfg.order[i], rename_use, &renaming);
    }
    make_alias(graph, value, outside);
}

BlockId tj_add_loop_exit(const Plan *plan)
{
    Graph *graph = plan->graph;
    const LoopShape *shape = &plan->streams.shape;
    uint32_t first_edge = block_at(graph, shape->latch)->first_edge;
    uint32_t edge = first_edge + (shape->back_edge == first_edge);
    BlockId exit =
        tj_graph_split_edge(graph, edge, source_of(graph, terminator_of(graph, shape->latch)));
    for (uint32_t i = 0; exit && i < plan->num_params; i++) {
        Value next = argument(graph, shape->back_edge, i);
        part_from_loop(plan, next, tj_graph_add_param(graph, exit, type_of(graph, next)));
        tj_graph_add_argument(graph, edge, argument(graph, shape->back_edge, i));
    }
    return exit;
}
