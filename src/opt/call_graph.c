/* Counts calls, orders functions by who uses whom, and drops those that nothing uses. */
#include "opt/call_graph.h"

#include <string.h>

typedef struct Visit {
    SymbolId symbol;
    uint32_t next; /* the op or address to look at */
} Visit;

static void find_library_functions(CallGraph *call_graph)
{
    static const struct {
        char name[15];
        uint8_t role;
    } known[] = {{"malloc", ROLE_ALLOCATE},        {"calloc", ROLE_ALLOCATE},
                 {"aligned_alloc", ROLE_ALLOCATE}, {"memcpy", ROLE_COPY},
                 {"memmove", ROLE_COPY},           {"memset", ROLE_FILL}};
    const Module *module = call_graph->module;
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        SymbolId id = tj_module_find_symbol(module, known[i].name, strlen(known[i].name));
        if (id && module->symbols.at[id].kind == SYMBOL_EXTERNAL)
            call_graph->summaries[id].role = known[i].role;
    }
}

/* The ops from the first target of an edge that leads back in the text to the last source of one.
 * Every loop lies among them. */
static Block span_of_loops(const Function *function)
{
    Block span = {.first = UINT32_MAX};
    for (const Block *block = function->blocks; block < function->blocks + function->num_blocks;
         block++) {
        for (uint32_t i = 0; i < block->num_edges; i++) {
            Value target = function->blocks[function->edges[block->first_edge + i].target].first;
            if (target > block->first)
                continue;
            span.first = target < span.first ? target : span.first;
            span.end = block->end > span.end ? block->end : span.end;
        }
    }
    return span;
}

static void count_calls(CallGraph *call_graph, SymbolId caller, const Function *function)
{
    Summary *summary = &call_graph->summaries[caller];
    Block loops = span_of_loops(function);
    summary->may_loop = loops.end != 0;
    for (Value value = 1; value < function->num_ops; value++) {
        const Op *op = &function->ops[value];
        if (!tj_op_is(op, IS_CALL))
            continue;
        summary->makes_calls = true;
        summary->returns_twice |= (op->effects & EFFECT_RETURNS_TWICE) != 0;
        if (function->ops[op->a].code != OP_SYMBOL)
            continue;
        Summary *callee = &call_graph->summaries[function->ops[op->a].b];
        callee->num_calls++;
        callee->may_be_hot |= value >= loops.first && value < loops.end;
    }
}

/* The next symbol that a symbol refers to, or 0. */
static SymbolId next_reference(CallGraph *call_graph, Visit *visit)
{
    const Symbol *symbol = &call_graph->module->symbols.at[visit->symbol];
    if (symbol->kind == SYMBOL_FUNCTION && symbol->function) {
        const Function *function = symbol->function;
        for (Value value = visit->next; value < function->num_ops; value++) {
            if (function->ops[value].code == OP_SYMBOL) {
                visit->next = value + 1;
                return function->ops[value].b;
            }
        }
    } else if (symbol->kind == SYMBOL_DATA && symbol->data &&
               visit->next < symbol->data->num_addresses) {
        SymbolId target = symbol->data->addresses[visit->next++].symbol;
        call_graph->summaries[target].is_address_taken = true;
        return target;
    } else if (symbol->kind == SYMBOL_ALIAS && !visit->next++) {
        return symbol->alias.symbol;
    }
    return 0;
}

static void reach(CallGraph *call_graph, SymbolId root)
{
    uint32_t depth = 0;
    for (SymbolId next = root; next || depth;) {
        if (next && next < call_graph->num_symbols && !call_graph->summaries[next].is_reached) {
            call_graph->summaries[next].is_reached = true;
            call_graph->stack[depth++] = (Visit){next, 0};
        } else if (!next) {
            SymbolId done = call_graph->stack[--depth].symbol;
            const Symbol *symbol = &call_graph->module->symbols.at[done];
            if (symbol->kind == SYMBOL_FUNCTION && symbol->function)
                call_graph->order[call_graph->num_ordered++] = done;
        }
        next = depth ? next_reference(call_graph, &call_graph->stack[depth - 1]) : 0;
        if (next < call_graph->num_symbols)
            call_graph->summaries[next].is_referenced = true;
    }
}

void tj_call_graph_prune(CallGraph *call_graph)
{
    const Module *module = call_graph->module;
    Symbol *symbols = module->symbols.at;
    call_graph->num_ordered = 0;
    for (SymbolId id = 1; id < call_graph->num_symbols; id++)
        call_graph->summaries[id].is_reached = false;
    for (SymbolId id = 1; id < call_graph->num_symbols; id++)
        if (symbols[id].kind != SYMBOL_FUNCTION ||
            (symbols[id].flags & (SYMBOL_PRIVATE | SYMBOL_KEEP)) != SYMBOL_PRIVATE)
            reach(call_graph, id);
    for (uint32_t i = 0; i < module->constructors.count; i++)
        reach(call_graph, module->constructors.at[i].function);
    for (uint32_t i = 0; i < module->destructors.count; i++)
        reach(call_graph, module->destructors.at[i].function);
    for (SymbolId id = 1; id < call_graph->num_symbols; id++)
        if (!call_graph->summaries[id].is_reached)
            symbols[id].function = NULL;
}

bool tj_call_graph_init(CallGraph *call_graph, Module *module, Arena *arena)
{
    uint32_t count = module->symbols.count;
    *call_graph = (CallGraph){.module = module,
                              .summaries = TJ_NEW_ZEROED(arena, Summary, count),
                              .num_symbols = count,
                              .order = TJ_NEW(arena, SymbolId, count),
                              .stack = TJ_NEW(arena, Visit, count)};
    if (!call_graph->summaries || !call_graph->order || !call_graph->stack)
        return false;
    if (!module->has_own_library)
        find_library_functions(call_graph);
    tj_call_graph_prune(call_graph);
    for (uint32_t i = 0; i < call_graph->num_ordered; i++)
        count_calls(call_graph, call_graph->order[i],
                    module->symbols.at[call_graph->order[i]].function);
    return true;
}
