/* Checks the layout of blocks, the types of operands, and that definitions dominate uses. */
#include "ir/check.h"

#include "ir/cfg.h"

typedef struct Checker {
    const Module *module;
    const Function *function;
    const char *name;
    Cfg cfg;
    Dominators dominators;
    BlockId *block_of;
    Value at; /* the op being checked */
} Checker;

static bool require(const Checker *checker, bool holds, const char *rule)
{
    return holds ||
           tj_fail(checker->module->diag, TJIT_ERR_INTERNAL,
                   checker->function->sources[checker->at],
                   "internal error: broken IR in @%s at %%%u (%s): %s", checker->name, checker->at,
                   tj_opcodes[checker->function->ops[checker->at].code].name, rule);
}

static Type type_of(const Checker *checker, Value value)
{
    return checker->function->ops[value].type;
}

static bool check_use(const Checker *checker, Value value)
{
    const Function *function = checker->function;
    if (!require(checker, value && value < function->num_ops && type_of(checker, value) != TY_VOID,
                 "an operand is not a value"))
        return false;
    const Op *op = &function->ops[value];
    if (tj_op_is(op, IS_FLOATING))
        return require(checker, op->code != OP_ALIAS && op->code != OP_NOP, "an operand is gone") &&
               require(checker, op->code != OP_SLOT || op->b < function->num_slots, "no such slot");
    BlockId home = checker->block_of[value];
    BlockId here = checker->block_of[checker->at];
    bool dominates =
        home == here ? value < checker->at : home && tj_dominates(&checker->dominators, home, here);
    return require(checker, dominates, "an operand does not dominate its use");
}

static bool check_list(const Checker *checker, ListId id)
{
    List list = tj_list(checker->function, id);
    for (uint32_t i = 0; i < list.count; i++)
        if (!check_use(checker, list.at[i]))
            return false;
    return true;
}

static bool matches_abi(const Checker *checker, ListId id, const AbiValue *values, uint32_t count)
{
    List list = tj_list(checker->function, id);
    for (uint32_t i = 0; i < list.count && i < count; i++)
        if (type_of(checker, list.at[i]) != values[i].type)
            return false;
    return list.count == count;
}

static bool matches_template(const Checker *checker, const Op *op)
{
    const Template *template = checker->module->templates.at[op->c].template;
    List list = tj_list(checker->function, op->b);
    for (uint32_t i = 0; i < list.count && i < template->num_inputs; i++)
        if ((type_of(checker, list.at[i]) >= TY_F32) != (template->operands[i].type >= TY_F32))
            return false;
    return list.count == template->num_inputs;
}

static bool is_well_typed(const Checker *checker, const Op *op)
{
    const Signature *signatures = checker->module->signatures.at;
    unsigned num_values = tj_opcodes[op->code].num_values;
    Type type = op->type;
    Type a = num_values > 0 ? type_of(checker, op->a) : TY_VOID;
    Type b = num_values > 1 ? type_of(checker, op->b) : TY_VOID;
    if (op->code >= OP_ADD && op->code <= OP_ROTR)
        return a == type && b == type && tj_type_is_int(type) &&
               (type != TY_I1 || (op->code >= OP_AND && op->code <= OP_XOR));
    if (op->code >= OP_FADD && op->code <= OP_FNEG)
        return a == type && (b == type || op->code == OP_FNEG) && type >= TY_F32;
    switch (op->code) {
    case OP_RESULT: return op[-1].code == OP_RESULT ? op[-1].a == op->a : op->a == checker->at - 1;
    case OP_ICMP:
        return type == TY_I1 && a == b && tj_type_is_int(a) && (a != TY_I1 || op->aux <= ICMP_NE);
    case OP_FCMP: return type == TY_I1 && a == b && a >= TY_F32;
    case OP_SELECT: return a == TY_I1 && b == type && type_of(checker, op->c) == type;
    case OP_TRUNC: return tj_type_is_int(a) && type < a;
    case OP_SEXT:
    case OP_ZEXT: return tj_type_is_int(type) && a < type;
    case OP_FREEZE: return a == type;
    case OP_BITCAST: return a != type && tj_type_bits(a) == tj_type_bits(type);
    case OP_LOAD: return a == TY_I64 && type > TY_I1;
    case OP_STORE: return a == TY_I64 && b > TY_I1;
    case OP_TEMPLATE: return matches_template(checker, op);
    case OP_CALL:
    case OP_INVOKE:
    case OP_TAIL_CALL:
        return a == TY_I64 &&
               matches_abi(checker, op->b, signatures[op->c].params, signatures[op->c].num_params);
    case OP_BRANCH: return a == TY_I1;
    case OP_RETURN: {
        const Signature *own = &signatures[checker->function->signature];
        return matches_abi(checker, op->b, own->results, own->num_results);
    }
    default: return true;
    }
}

static bool check_op(const Checker *checker, const Block *block)
{
    const Op *op = &checker->function->ops[checker->at];
    for (unsigned i = 0; i < tj_opcodes[op->code].num_values; i++)
        if (!check_use(checker, op->in[i]))
            return false;
    return (!tj_op_is(op, HAS_LIST) || check_list(checker, op->b)) &&
           require(checker, tj_op_is(op, IS_TERMINATOR) == (checker->at == block->end - 1),
                   "a block has one terminator, at its end") &&
           require(checker,
                   op->code != OP_PARAM || checker->at == block->first || op[-1].code == OP_PARAM,
                   "parameters come first") &&
           require(checker, is_well_typed(checker, op), "its operands do not fit it");
}

static bool check_edge(const Checker *checker, const Edge *edge)
{
    const Function *function = checker->function;
    List args = tj_list(function, edge->args);
    const Op *params = &function->ops[function->blocks[edge->target].first];
    if (!check_list(checker, edge->args))
        return false;
    uint32_t i = 0;
    while (i < args.count && params[i].code == OP_PARAM &&
           params[i].type == type_of(checker, args.at[i]))
        i++;
    bool is_invoke = function->ops[checker->at].code == OP_INVOKE;
    return require(checker,
                   is_invoke == (params->code == OP_RECEIVE) &&
                       (!is_invoke || checker->cfg.blocks[edge->target].num_preds == 1),
                   "only an invoke's own blocks start with a receive") &&
           require(checker, i == args.count && params[i].code != OP_PARAM,
                   "arguments differ from the successor's parameters");
}

static bool has_right_edges(const Function *function, const Block *block)
{
    const Op *last = &function->ops[block->end - 1];
    if (last->code != OP_TABLE)
        return block->num_edges ==
               (last->code == OP_BRANCH || last->code == OP_INVOKE ? 2U : last->code == OP_JUMP);
    List table = tj_list(function, last->c);
    for (uint32_t i = 0; i < table.count; i++)
        if (table.at[i] >= block->num_edges)
            return false;
    return table.count > 0;
}

static bool check_block(Checker *checker, const Block *block)
{
    for (checker->at = block->first; checker->at < block->end; checker->at++)
        if (!check_op(checker, block))
            return false;
    checker->at = block->end - 1;
    for (uint32_t i = 0; i < block->num_edges; i++)
        if (!check_edge(checker, &checker->function->edges[block->first_edge + i]))
            return false;
    return require(checker, has_right_edges(checker->function, block), "wrong number of edges");
}

bool tj_check_function(const Module *module, SymbolId symbol, const Function *function,
                       Arena *scratch)
{
    Checker checker = {.module = module,
                       .function = function,
                       .name = module->symbols.at[symbol].name,
                       .block_of = TJ_NEW_ZEROED(scratch, BlockId, function->num_ops)};
    const Cfg *cfg = &checker.cfg;
    if (!checker.block_of || !tj_cfg_compute(&checker.cfg, function, scratch) ||
        !tj_dominators_compute(&checker.dominators, cfg, function, scratch) ||
        !require(&checker, !cfg->blocks[ENTRY_BLOCK].num_preds, "an edge leads to the entry"))
        return false;
    for (uint32_t i = 0; i < cfg->num_ordered; i++) {
        const Block *block = &function->blocks[cfg->order[i]];
        if (!require(&checker, block->first < block->end, "a reachable block is empty"))
            return false;
        for (Value value = block->first; value < block->end; value++)
            checker.block_of[value] = cfg->order[i];
    }
    for (uint32_t i = 0; i < cfg->num_ordered; i++)
        if (!check_block(&checker, &function->blocks[cfg->order[i]]))
            return false;
    return true;
}
