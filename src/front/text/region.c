/* The blocks of a region, with their labels and arguments. */
#include "front/text/text.h"

typedef struct BlockArgs {
    TJ_ARRAY(RegionArg) names;
    TJ_ARRAY(TypedValue) values;
} BlockArgs;

/* `(%a: T, %b: U):`, after a label. */
static bool parse_block_args(Parser *p, BlockArgs *args)
{
    if (tj_eat(p, '(') && !tj_eat(p, ')')) {
        do {
            RegionArg arg = {.name = p->at};
            if (*p->at != '%')
                return tj_expected(p, "an argument such as %name");
            arg.id = tj_parse_name(p);
            arg.type = arg.id ? tj_parse_colon_type(p) : NULL;
            if (!arg.type || !tj_skip_location(p) || !TJ_PUSH(&p->l->local, args->names, arg) ||
                !TJ_PUSH(&p->l->local, args->values, (TypedValue){.type = arg.type}))
                return false;
            if (!arg.type->is_native)
                return tj_refuse_type(p->l, arg.name, arg.type);
        } while (tj_eat(p, ','));
        if (!tj_expect(p, ')'))
            return false;
    }
    return tj_expect(p, ':');
}

static bool bind_args(Parser *p, const RegionArg *names, uint32_t count, const TypedValue *values)
{
    Parser at_name = *p;
    for (uint32_t i = 0; i < count; i++) {
        at_name.at = names[i].name;
        NameId name = names[i].id ? names[i].id : tj_parse_name(&at_name);
        if (!name || !tj_define_name(p, name, names[i].name, &values[i], 1))
            return false;
    }
    return true;
}

static bool bind_entry_args(Parser *p, const RegionArg *names, uint32_t count)
{
    if (!tj_check_region_args(p->l, count))
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (names[i].type && !tj_check_region_arg(p->l, names[i].name, i, names[i].type))
            return false;
    return bind_args(p, names, count, p->l->region->args.at);
}

static bool read_label(Parser *p)
{
    Lowerer *l = p->l;
    const char *at = p->at;
    BlockArgs args = {0};
    tj_next_block(l);
    uint32_t id = tj_parse_label(p, false);
    if (!id || !parse_block_args(p, &args))
        return false;
    l->ir.source = tj_source(l, at);
    return tj_begin_label(l, id, args.values.at, args.values.count, at) &&
           (!args.names.count || bind_args(p, args.names.at, args.names.count, args.values.at));
}

static bool read_entry_label(Parser *p, const Operation *op, const Region *region)
{
    if (region->num_args)
        return bind_entry_args(p, op->region_args.at + region->first_arg, region->num_args);
    BlockArgs args = {0};
    if (*p->at == '^') {
        uint32_t label = tj_parse_label(p, true);
        if (!label || !parse_block_args(p, &args))
            return false;
        tj_label(p->l, label)->is_defined = true;
    }
    return bind_entry_args(p, args.names.at, args.names.count);
}

/* Only custom syntax supplies a terminator that is left out. */
static bool may_end_silently(const Lowerer *l, const RegionCall *call)
{
    return call->may_omit_yield && !call->has_labels &&
           !(call->owner->is_generic && call->terminator && l->checked_bytes);
}

static bool read_blocks(Parser *p, RegionCall *call)
{
    for (;;) {
        char next = *p->at;
        if (next == '}' || next == '^') {
            if (!call->is_block_ended && !(next == '}' && may_end_silently(p->l, call)))
                return tj_lack_terminator(p->l, p->at);
            if (next == '}')
                return true;
            if (!read_label(p))
                return false;
        } else if (TJ_UNLIKELY(call->is_block_ended)) {
            return tj_expected(p, "'}' or a block after the terminator");
        } else if (!tj_read_op(p)) {
            return false;
        }
    }
}

static bool read_module_body(Parser *p)
{
    if (*p->at == '^' && !(tj_parse_name(p) && tj_expect(p, ':')))
        return false;
    while (*p->at != '}') {
        if (!tj_read_op(p))
            return false;
        tj_arena_reset(&p->l->local);
    }
    return true;
}

static bool read_body(Parser *p, const Operation *op, const Region *region, RegionCall *call)
{
    uint32_t scope = tj_open_scope(p, call);
    return read_entry_label(p, op, region) && read_blocks(p, call) &&
           tj_close_scope(p, call, scope);
}

bool tj_read_text_region(Lowerer *l, const Operation *op, const Region *region, RegionCall *call)
{
    (void)l;
    Parser *p = region->source;
    const char *after = p->at;
    p->at = region->at;
    if (!tj_expect(p, '{') || !(call ? read_body(p, op, region, call) : read_module_body(p)))
        return false;
    /* A region that was not skipped is at the cursor, which then moves past it. */
    if (after == region->at)
        tj_advance(p, 1);
    else
        p->at = after;
    return true;
}
