/* Builds a switch from compares and jump tables: dense runs of cases become tables, and a binary
 * search picks among the runs. */
#include "ir/build.h"

#include <stdlib.h>

enum {
    MIN_TABLE_CASES = 4,
    MAX_ENTRIES_PER_CASE = 6,
    MAX_CHAIN = 3 /* this many runs are tested in turn rather than halved */
};

/* Cases [first, end): one case, or a table. */
typedef struct Run {
    uint32_t first, end;
} Run;

typedef struct Switch {
    IrBuilder *builder;
    Value selector;
    Type type;
    const SwitchCase *cases;
    const Successor *successors;
} Switch;

static int compare_cases(const void *left, const void *right)
{
    const SwitchCase *a = left;
    const SwitchCase *b = right;
    if (a->value != b->value)
        return a->value < b->value ? -1 : 1;
    return (a->successor > b->successor) - (a->successor < b->successor);
}

static uint32_t sort_unique(SwitchCase *cases, uint32_t count)
{
    qsort(cases, count, sizeof *cases, compare_cases);
    uint32_t kept = 1;
    for (uint32_t i = 1; i < count; i++)
        if (cases[i].value != cases[kept - 1].value)
            cases[kept++] = cases[i];
    return kept;
}

static uint64_t distance(const SwitchCase *cases, uint32_t from, uint32_t to)
{
    return (uint64_t)cases[to].value - (uint64_t)cases[from].value;
}

static uint32_t find_runs(const SwitchCase *cases, uint32_t num_cases, Run *runs)
{
    uint32_t count = 0;
    for (uint32_t first = 0; first < num_cases;) {
        uint32_t end = first + 1;
        while (end < num_cases &&
               distance(cases, first, end) <
                   (uint64_t)(end - first + MIN_TABLE_CASES) * MAX_ENTRIES_PER_CASE)
            end++;
        if (end - first < MIN_TABLE_CASES)
            end = first + 1;
        runs[count++] = (Run){first, end};
        first = end;
    }
    return count;
}

static bool same_destination(const Successor *a, const Successor *b)
{
    return a->block == b->block && a->num_args == b->num_args &&
           (!a->num_args || a->args == b->args);
}

static void build_table(const Switch *s, Run run, Value index)
{
    IrBuilder *builder = s->builder;
    uint32_t num_entries = (uint32_t)distance(s->cases, run.first, run.end - 1) + 1;
    uint32_t *entries = TJ_NEW_ZEROED(builder->scratch, uint32_t, num_entries);
    Successor *edges = TJ_NEW(builder->scratch, Successor, run.end - run.first + 1);
    if (!entries || !edges)
        return;
    uint32_t num_edges = 0;
    if (num_entries > run.end - run.first)
        edges[num_edges++] = s->successors[0]; /* for the gaps */
    for (uint32_t i = run.first; i < run.end; i++) {
        const Successor *successor = &s->successors[s->cases[i].successor];
        if (!num_edges || !same_destination(&edges[num_edges - 1], successor))
            edges[num_edges++] = *successor;
        entries[distance(s->cases, run.first, i)] = num_edges - 1;
    }
    if (num_edges == 1) {
        tj_ir_jump(builder, edges[0]);
        return;
    }
    Op op = {.code = OP_TABLE, .a = tj_ir_unary(builder, OP_ZEXT, TY_I64, index)};
    op.c = tj_ir_list(builder, entries, num_entries);
    tj_ir_terminator(builder, op, edges, num_edges);
}

static Value compare_with(const Switch *s, Value value, IntPredicate predicate, int64_t bound)
{
    return tj_ir_compare(s->builder, OP_ICMP, predicate, value,
                         tj_ir_const(s->builder, s->type, bound));
}

static void build_run(const Switch *s, Run run, Successor otherwise)
{
    IrBuilder *builder = s->builder;
    const SwitchCase *first = &s->cases[run.first];
    if (run.end - run.first == 1) {
        tj_ir_branch(builder, compare_with(s, s->selector, ICMP_EQ, first->value),
                     s->successors[first->successor], otherwise);
        return;
    }
    Value index =
        tj_ir_binary(builder, OP_SUB, s->selector, tj_ir_const(builder, s->type, first->value));
    Value inside =
        compare_with(s, index, ICMP_ULE, (int64_t)distance(s->cases, run.first, run.end - 1));
    Successor edges[] = {{.block = tj_ir_new_block(builder)}, otherwise};
    tj_ir_terminator(builder, (Op){.code = OP_BRANCH, .aux = BRANCH_LIKELY, .a = inside}, edges, 2);
    tj_ir_begin_block(builder, edges[0].block);
    build_table(s, run, index);
}

// NOLINTNEXTLINE(misc-no-recursion): each level halves the runs
static void build_search(const Switch *s, const Run *runs, uint32_t count)
{
    IrBuilder *builder = s->builder;
    if (count <= MAX_CHAIN) {
        for (uint32_t i = 0; i + 1 < count; i++) {
            BlockId next = tj_ir_new_block(builder);
            build_run(s, runs[i], (Successor){.block = next});
            tj_ir_begin_block(builder, next);
        }
        build_run(s, runs[count - 1], s->successors[0]);
        return;
    }
    uint32_t half = count / 2;
    BlockId low = tj_ir_new_block(builder);
    BlockId high = tj_ir_new_block(builder);
    Value is_low = compare_with(s, s->selector, ICMP_SLT, s->cases[runs[half].first].value);
    tj_ir_branch(builder, is_low, (Successor){.block = low}, (Successor){.block = high});
    tj_ir_begin_block(builder, low);
    build_search(s, runs, half);
    tj_ir_begin_block(builder, high);
    build_search(s, runs + half, count - half);
}

void tj_ir_switch(IrBuilder *builder, Value selector, SwitchCase *cases, uint32_t num_cases,
                  const Successor *successors, uint32_t num_successors)
{
    if (!num_cases || num_successors == 1) {
        tj_ir_jump(builder, successors[0]);
        return;
    }
    num_cases = sort_unique(cases, num_cases);
    Run *runs = TJ_NEW(builder->scratch, Run, num_cases);
    if (!runs)
        return;
    Switch s = {builder, selector, tj_ir_type(builder, selector), cases, successors};
    build_search(&s, runs, find_runs(cases, num_cases, runs));
}
