#include "lower/plan/chain.h"

static bool run_step(Lowerer *l, const Step *step, const TypedValue *registers, TypeRef like,
                     TypedValue *results)
{
    TypedValue args[MAX_STEP_ARGS];
    for (uint32_t i = 0; i < step->num_args; i++) {
        TypeRef type = step->args[i] == NO_VALUE ? tj_type_like(l, like, step->element) : like;
        if (!type)
            return false;
        args[i] = step->args[i] == NO_VALUE ? tj_undef(l, type) : registers[step->args[i]];
    }
    Operation op = {.def = step->def, .start = step->start}, *outer = l->op;
    l->op = &op;
    bool is_built = step->body.build(l, &step->body, args, results);
    l->op = outer;
    return is_built;
}

static bool build_chain(Lowerer *l, const Body *body, const TypedValue *args, TypedValue *results)
{
    const Chain *chain = body->context;
    TypedValue registers[MAX_REGISTERS];
    for (uint32_t i = 0; i < chain->num_args; i++)
        if (chain->args[i] != NO_VALUE)
            registers[chain->args[i]] = args[i];
    for (uint32_t i = chain->num_steps; i--;)
        if (!run_step(l, &chain->steps[i], registers, args->type,
                      i ? &registers[chain->steps[i].result] : results))
            return false;
    return true;
}

static bool add_to_key(Lowerer *l, Chars *key, const void *bytes, size_t size_bytes)
{
    return tj_append(&l->local, key, (Text){bytes, size_bytes});
}

bool tj_chain_body(Lowerer *l, const Chain *chain, Body *body)
{
    *body = chain->steps[0].body;
    body->build = build_chain;
    body->context =
        tj_arena_copy(&l->local, chain, offsetof(Chain, steps) + chain->num_steps * sizeof(Step));
    body->drop_output = NULL;
    body->cost = 0;
    body->is_product = body->has_multiplicands = false;
    Chars key = {0};
    add_to_key(l, &key, chain, offsetof(Chain, args) + chain->num_args);
    for (const Step *step = chain->steps; step < chain->steps + chain->num_steps; step++) {
        uint64_t header[] = {(uintptr_t)step->body.build, step->body.key.length, step->element->id};
        add_to_key(l, &key, header, sizeof header);
        add_to_key(l, &key, &step->num_args,
                   offsetof(Step, args) - offsetof(Step, num_args) + step->num_args);
        add_to_key(l, &key, step->body.key.at, step->body.key.length);
        body->cost += step->body.cost;
    }
    body->key = (Text){key.at, key.count};
    return !tj_failed(l->diag);
}
