/* Reads regions and their blocks into the function's graph. */
#include "read/core.h"
#include "read/limits.h"
#include "read/verify/verify.h"

bool tj_check_types(Reader *r, Vals values, const TypeRef *types, uint32_t count, const char *what)
{
    if (values.count != count)
        return tj_op_error(r, "needs %u %s, not %u", count, what, values.count);
    for (uint32_t i = 0; i < count; i++)
        if (values.at[i].type != types[i])
            return tj_op_error(r, "needs %s as number %u of its %s, not %s",
                               tj_type_text(r, types[i]), i, what,
                               tj_type_text(r, values.at[i].type));
    return true;
}

Successor tj_edge(Reader *r, BlockId block, Vals values)
{
    Successor edge = {.block = block};
    size_t num_parts = 0;
    for (uint32_t i = 0; i < values.count; i++) {
        if (!tj_count_passed(r, values.at[i].type))
            return edge;
        num_parts += values.at[i].type->num_parts;
    }
    Value *args = num_parts ? TJ_NEW(&r->local, Value, num_parts) : NULL;
    for (const Val *value = values.at; args && value < values.at + values.count; value++)
        for (uint32_t k = 0; k < value->type->num_parts; k++)
            if (!value->type->parts[k].is_fixed)
                args[edge.num_args++] = tj_parts(value)[k];
    edge.args = args;
    return edge;
}

static void copy_boxes(Reader *r, Val *params, uint32_t count)
{
    for (Val *param = params; param < params + count; param++)
        if (param->type->is_boxed)
            *param = tj_load(r, param->type, param->one, 0, 0);
}

bool tj_begin_block(Reader *r, BlockId block, Val *params, uint32_t count)
{
    uint32_t num_boxed = 0;
    bool has_fixed = false;
    tj_build_begin_block(&r->builder, block);
    for (Val *param = params; param < params + count; param++) {
        TypeRef type = param->type;
        Value *parts = tj_new_val(r, param, type);
        if (!parts || !tj_count_passed(r, type))
            return false;
        for (uint32_t k = 0; k < type->num_parts; k++) {
            has_fixed |= type->parts[k].is_fixed;
            if (!type->parts[k].is_fixed)
                parts[k] = tj_build_param(&r->builder, type->parts[k].type);
        }
        num_boxed += type->is_boxed;
    }
    /* Constants may not lie among the parameters. */
    for (uint32_t i = 0; has_fixed && i < count; i++)
        tj_fix_parts(r, &params[i]);
    /* The memory that an edge passes may be written again while the parameter lives, so the block
     * takes a copy. It may also be the copy of another of its parameters, so several take two. */
    for (uint32_t round = 0; round < num_boxed && round < 2; round++)
        copy_boxes(r, params, count);
    return true;
}

Successor tj_successor_edge(Reader *r, const Operation *op, uint32_t index, Vals values)
{
    if (index >= op->successors.count) {
        tj_op_error(r, "needs at least %u successor%s", index + 1, index ? "s" : "");
        return (Successor){0};
    }
    uint32_t label = op->successors.at[index].label;
    BlockId block = tj_label(r, label)->block;
    if (!block)
        tj_op_error(r, "cannot branch to the entry block of its region");
    tj_check_label_types(r, label, values, op->start);
    return tj_edge(r, block, values);
}

static bool same_types(Vals a, Vals b)
{
    for (uint32_t i = 0; i < a.count && i < b.count; i++)
        if (a.at[i].type != b.at[i].type)
            return false;
    return a.count == b.count;
}

bool tj_yield(Reader *r, Vals values)
{
    RegionCall *call = r->region;
    if (!call ||
        (call->terminator && r->op->def && strcmp(call->terminator, r->op->def->name) != 0))
        return tj_op_error(r, "cannot end this region; use '%s'", call ? call->terminator : "}");
    if (call->has_yielded && !same_types(call->yielded, values))
        return tj_op_error(r, "yields other types than an earlier yield of its region");
    if (!call->has_yielded)
        call->yielded =
            (Vals){tj_arena_copy(&r->local, values.at, values.count * sizeof(Val)), values.count};
    call->has_yielded = call->is_block_ended = true;
    if (!tj_skip_location(r))
        return false;
    if (call->may_have_blocks && (call->has_labels || *r->at != '}')) {
        if (!call->exit)
            call->exit = tj_build_new_block(&r->builder);
        tj_build_jump(&r->builder, tj_edge(r, call->exit, values));
    }
    return call->yielded.at != NULL;
}

bool tj_lower_yield(Reader *r, Operation *op)
{
    return tj_yield(r, tj_operands_from(op, 0));
}

typedef struct BlockArgs {
    TJ_ARRAY(RegionArg) names;
    TJ_ARRAY(Val) values;
} BlockArgs;

/* `(%a: T, %b: U):`, after a label. */
static bool parse_block_args(Reader *r, BlockArgs *args)
{
    if (tj_eat(r, '(') && !tj_eat(r, ')')) {
        do {
            RegionArg arg = {.name = r->at};
            if (*r->at != '%')
                return tj_expected(r, "an argument such as %name");
            arg.id = tj_parse_name(r);
            arg.type = arg.id ? tj_parse_colon_type(r) : NULL;
            if (!arg.type || !tj_skip_location(r) || !TJ_PUSH(&r->local, args->names, arg) ||
                !TJ_PUSH(&r->local, args->values, (Val){.type = arg.type}))
                return false;
            if (!arg.type->is_native)
                return tj_refuse_type(r, arg.name, arg.type);
        } while (tj_eat(r, ','));
        if (!tj_expect(r, ')'))
            return false;
    }
    return tj_expect(r, ':');
}

static bool bind_args(Reader *r, const RegionArg *names, uint32_t count, Vals values)
{
    const char *saved = r->at;
    if (count != values.count)
        return tj_op_error(r, "needs %u argument%s on its region, not %u", values.count,
                           values.count == 1 ? "" : "s", count);
    for (uint32_t i = 0; i < count; i++) {
        if (names[i].type && names[i].type != values.at[i].type)
            return tj_error_at(r, names[i].name, "this argument must be %s, not %s",
                               tj_type_text(r, values.at[i].type), tj_type_text(r, names[i].type));
        r->at = names[i].name;
        NameId name = names[i].id ? names[i].id : tj_parse_name(r);
        if (!name || !tj_define_name(r, name, names[i].name, &values.at[i], 1))
            return false;
    }
    r->at = saved;
    return true;
}

static bool read_entry_label(Reader *r, const Operation *op, const Region *region)
{
    if (region->num_args)
        return bind_args(r, op->region_args.at + region->first_arg, region->num_args,
                         r->region->args);
    BlockArgs args = {0};
    if (*r->at == '^') {
        uint32_t label = tj_parse_label(r, true);
        if (!label || !parse_block_args(r, &args))
            return false;
        tj_label(r, label)->is_defined = true;
    }
    return bind_args(r, args.names.at, args.names.count, r->region->args);
}

static bool read_label(Reader *r)
{
    const char *at = r->at;
    BlockArgs args = {0};
    uint32_t id = tj_parse_label(r, false);
    if (!id || !parse_block_args(r, &args))
        return false;
    Label *label = tj_label(r, id);
    if (label->is_defined)
        return tj_error_at(r, at, "this block is already defined");
    label->is_defined = r->region->has_labels = true;
    r->region->is_block_ended = false;
    r->builder.source = tj_source(r, at);
    if (!args.values.count && !label->num_types) {
        label->has_types = true;
        tj_build_begin_block(&r->builder, label->block);
        return true;
    }
    Vals values = {args.values.at, args.values.count};
    return tj_check_label_types(r, id, values, at) &&
           tj_begin_block(r, label->block, args.values.at, args.values.count) &&
           bind_args(r, args.names.at, args.names.count, values);
}

/* Only custom syntax supplies a terminator that is left out. */
static bool may_end_silently(const Reader *r, const RegionCall *call)
{
    return call->may_omit_yield && !call->has_labels &&
           !(call->owner->is_generic && call->terminator && r->unverified_bytes);
}

static bool read_blocks(Reader *r, RegionCall *call)
{
    for (;;) {
        char next = *r->at;
        if (next == '}' || next == '^') {
            if (!call->is_block_ended && !(next == '}' && may_end_silently(r, call)))
                return tj_error_at(r, r->at,
                                   "the block before this needs a terminator, such as '%s'",
                                   call->terminator ? call->terminator : "cf.br");
            if (next == '}')
                return true;
            if (!read_label(r))
                return false;
        } else if (TJ_UNLIKELY(call->is_block_ended)) {
            return tj_expected(r, "'}' or a block after the terminator");
        } else if (!tj_read_op(r)) {
            return false;
        }
    }
}

/* Where the yields meet. If there are none, nothing gets there, and the results are undefined. */
static bool begin_exit(Reader *r, RegionCall *call)
{
    const Operation *op = call->owner;
    if (call->exit)
        return tj_begin_block(r, call->exit, (Val *)call->yielded.at, call->yielded.count);
    if (r->builder.block || !call->parent)
        return true;
    if (!call->may_have_blocks)
        return tj_op_error(r, "needs its region to end with '%s'",
                           call->terminator ? call->terminator : "yield");
    Val *values = TJ_NEW(&r->local, Val, op->result_types.count);
    tj_build_begin_block(&r->builder, tj_build_new_block(&r->builder));
    for (uint32_t i = 0; values && i < op->result_types.count; i++)
        values[i] = tj_undef(r, op->result_types.at[i]);
    call->yielded = (Vals){values, op->result_types.count};
    return values != NULL;
}

/* A region that was not skipped is at the cursor, which then moves past it. */
static void leave_region(Reader *r, const Region *region, const char *saved)
{
    if (saved == region->text)
        tj_advance(r, 1);
    else
        r->at = saved;
    r->depth--;
}

/* For the rules of verify/affine.c. A foreign op's region counts as a function's. */
static bool note_nesting(Reader *r, RegionCall *call, const Region *region)
{
    if (!call->parent && r->verifier)
        r->verifier->affine_inputs.count = 0;
    if (!call->parent || !region->first_value)
        call->first_nested = UINT32_MAX;
    else if (call->parent->first_nested == UINT32_MAX)
        call->first_nested = region->first_value;
    else
        call->first_nested = call->parent->first_nested;
    for (uint32_t i = 0; i < call->num_dimensions; i++)
        if (!tj_note_affine_input(r, call->args.at[i].one, false))
            return false;
    return true;
}

bool tj_read_region(Reader *r, Operation *op, uint32_t index, RegionCall *call)
{
    if (index >= op->regions.count)
        return tj_op_error(r, "needs %u region%s", index + 1, index ? "s" : "");
    const Region *region = &op->regions.at[index];
    uint32_t source = r->builder.source;
    const char *saved = tj_enter_attr(r, region->text);
    if (tj_failed(r->diag) || !tj_descend(r) || !tj_expect(r, '{'))
        return false;
    call->owner = op;
    call->parent = r->region;
    call->yielded = (Vals){op->operands.at, 0};
    call->exit = 0;
    call->has_yielded = call->has_labels = call->is_block_ended = false;
    r->region = call;
    tj_open_scope(r, call);
    bool is_read = note_nesting(r, call, region) && read_entry_label(r, op, region) &&
                   read_blocks(r, call) && tj_close_scope(r, call);
    r->region = call->parent;
    r->builder.source = source;
    if (!is_read)
        return false;
    leave_region(r, region, saved);
    return !r->function_type || call->lower || begin_exit(r, call);
}

bool tj_region_is_empty(const Operation *op, uint32_t index)
{
    return index >= op->regions.count || *tj_skip_space(op->regions.at[index].text + 1) == '}';
}

bool tj_read_module_region(Reader *r, const Region *region)
{
    const char *saved = tj_enter_attr(r, region->text);
    if (!tj_descend(r) || !tj_expect(r, '{'))
        return false;
    if (*r->at == '^' && !(tj_parse_name(r) && tj_expect(r, ':')))
        return false;
    while (*r->at != '}') {
        if (!tj_read_op(r))
            return false;
        tj_arena_reset(&r->local);
    }
    leave_region(r, region, saved);
    return true;
}
