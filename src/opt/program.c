/* Counts calls, orders functions by who uses whom, and drops those that nothing uses. */
#include "opt/program.h"

#include <string.h>

typedef struct Visit {
    SymbolId symbol;
    uint32_t next; /* the op or address to look at */
} Visit;

static void find_library_functions(Program *program)
{
    static const struct {
        char name[15];
        uint8_t role;
    } known[] = {{"malloc", ROLE_ALLOCATE},        {"calloc", ROLE_ALLOCATE},
                 {"aligned_alloc", ROLE_ALLOCATE}, {"memcpy", ROLE_COPY},
                 {"memmove", ROLE_COPY},           {"memset", ROLE_FILL}};
    const Module *module = program->module;
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        SymbolId id = tj_module_find_symbol(module, known[i].name, strlen(known[i].name));
        if (id && module->symbols.at[id].kind == SYMBOL_EXTERNAL)
            program->summaries[id].role = known[i].role;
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

static void count_calls(Program *program, SymbolId caller, const Function *function)
{
    Summary *summary = &program->summaries[caller];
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
        Summary *callee = &program->summaries[function->ops[op->a].b];
        callee->num_calls++;
        callee->may_be_hot |= value >= loops.first && value < loops.end;
    }
}

/* The next symbol that a symbol refers to, or 0. */
static SymbolId next_reference(Program *program, Visit *visit)
{
    const Symbol *symbol = &program->module->symbols.at[visit->symbol];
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
        program->summaries[target].is_address_taken = true;
        return target;
    } else if (symbol->kind == SYMBOL_ALIAS && !visit->next++) {
        return symbol->alias.symbol;
    }
    return 0;
}

static void reach(Program *program, SymbolId root)
{
    uint32_t depth = 0;
    for (SymbolId next = root; next || depth;) {
        if (next && next < program->num_symbols && !program->summaries[next].is_reached) {
            program->summaries[next].is_reached = true;
            program->stack[depth++] = (Visit){next, 0};
        } else if (!next) {
            SymbolId done = program->stack[--depth].symbol;
            const Symbol *symbol = &program->module->symbols.at[done];
            if (symbol->kind == SYMBOL_FUNCTION && symbol->function)
                program->order[program->num_ordered++] = done;
        }
        next = depth ? next_reference(program, &program->stack[depth - 1]) : 0;
        if (next < program->num_symbols)
            program->summaries[next].is_referenced = true;
    }
}

void tj_program_prune(Program *program)
{
    const Module *module = program->module;
    Symbol *symbols = module->symbols.at;
    program->num_ordered = 0;
    for (SymbolId id = 1; id < program->num_symbols; id++)
        program->summaries[id].is_reached = false;
    for (SymbolId id = 1; id < program->num_symbols; id++)
        if (symbols[id].kind != SYMBOL_FUNCTION ||
            (symbols[id].flags & (SYMBOL_PRIVATE | SYMBOL_KEEP)) != SYMBOL_PRIVATE)
            reach(program, id);
    for (uint32_t i = 0; i < module->constructors.count; i++)
        reach(program, module->constructors.at[i].function);
    for (uint32_t i = 0; i < module->destructors.count; i++)
        reach(program, module->destructors.at[i].function);
    for (SymbolId id = 1; id < program->num_symbols; id++)
        if (!program->summaries[id].is_reached)
            symbols[id].function = NULL;
}

bool tj_program_init(Program *program, Module *module, Arena *arena)
{
    uint32_t count = module->symbols.count;
    *program = (Program){.module = module,
                         .summaries = TJ_NEW_ZEROED(arena, Summary, count),
                         .num_symbols = count,
                         .order = TJ_NEW(arena, SymbolId, count),
                         .stack = TJ_NEW(arena, Visit, count)};
    if (!program->summaries || !program->order || !program->stack)
        return false;
    if (!module->has_own_library)
        find_library_functions(program);
    tj_program_prune(program);
    for (uint32_t i = 0; i < program->num_ordered; i++)
        count_calls(program, program->order[i], module->symbols.at[program->order[i]].function);
    return true;
}
