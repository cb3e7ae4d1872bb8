/* What the names of values and blocks stand for: scopes, uses before definitions, and dominance. */
#include "ir/dominance.h"
#include "read/core.h"

typedef struct Binding {
    Val value;      /* of a single result; for several, `data` points to them */
    uint32_t count; /* 0 while the name is not in scope */
    BlockId block;
    BlockId noted_block; /* the last block whose use is in Names.uses */
    uint32_t forward;    /* the latest use that awaits the definition, plus 1; or a label */
} Binding;

typedef struct Forward {
    Val placeholder;
    const char *at; /* NULL once resolved */
    uint32_t result, next;
    BlockId block;
} Forward;

typedef struct Names {
    NameIds ids;
    TJ_ARRAY(Binding) bindings;
    TJ_ARRAY(NameId) in_scope;
    TJ_ARRAY(Label) labels;
    TJ_ARRAY(Forward) forwards;
    TJ_ARRAY(BlockUse) uses; /* each placed by its text */
    BlockId results_block;   /* see tj_define_results_in */
    bool needs_dominance;    /* without labels or early uses, scopes alone ensure it */
} Names;

bool tj_names_init(Reader *r)
{
    Names *names = r->names = TJ_NEW_ZEROED(r->scratch, Names, 1);
    if (!names)
        return false;
    return tj_name_ids_init(&names->ids, r->scratch, (size_t)(r->end - r->text)) &&
           TJ_RESERVE(r->scratch, names->bindings, 64) &&
           TJ_PUSH(r->scratch, names->bindings, (Binding){0}) &&
           TJ_PUSH(r->scratch, names->labels, (Label){0});
}

static bool name_error(Reader *r, const char *at, const char *what)
{
    return tj_error_at(r, at, "%.*s %s", (int)tj_name_at(at).length, at, what);
}

TJ_APART static NameId parse_any_name(Reader *r)
{
    Names *names = r->names;
    NameId *id = tj_take_name(r, &names->ids);
    if (id && !*id && TJ_PUSH(r->scratch, names->bindings, (Binding){0}))
        *id = names->bindings.count - 1;
    return id ? *id : 0;
}

NameId tj_parse_name(Reader *r)
{
    const char *end = r->at;
    NameId id = *r->at == '%' ? tj_peek_name(&r->names->ids, r->at, &end) : 0;
    if (!id)
        return parse_any_name(r);
    end += *end == ' ';
    if (TJ_UNLIKELY(!tj_starts_token(*end)))
        return parse_any_name(r);
    r->at = end;
    return id;
}

static bool parse_result_number(Reader *r, uint32_t *result)
{
    int64_t number = 0;
    if (r->at[0] == '#' && tj_char_is(r->at[1], CHAR_DIGIT)) {
        r->at++;
        if (!tj_parse_int(r, &number))
            return false;
    }
    *result = (uint64_t)number > UINT32_MAX ? UINT32_MAX : (uint32_t)number;
    return true;
}

static bool no_such_result(Reader *r, const char *at, uint32_t count)
{
    return tj_error_at(r, at, "%.*s has only %u result%s", (int)tj_name_at(at).length, at, count,
                       count == 1 ? "" : "s");
}

/* A definition in the entry block dominates everything. */
static inline bool needs_note(const Binding *binding, BlockId block)
{
    return binding->noted_block != block && binding->block > ENTRY_BLOCK && binding->block != block;
}

TJ_APART static bool parse_any_operand(Reader *r, Operation *op)
{
    const char *at = r->at;
    if (TJ_UNLIKELY(*at != '%'))
        return tj_expected(r, "a value such as %name");
    NameId id = parse_any_name(r);
    uint32_t result = 0;
    if (TJ_UNLIKELY(!id || (*r->at == '#' && !parse_result_number(r, &result))))
        return false;
    Binding *binding = &r->names->bindings.at[id];
    if (TJ_UNLIKELY(result >= binding->count))
        return binding->count ? no_such_result(r, at, binding->count)
                              : TJ_PUSH(r->scratch, op->operands, (Val){.data = (void *)at});
    BlockId block = r->builder.block;
    if (needs_note(binding, block)) {
        binding->noted_block = block;
        if (!TJ_PUSH(r->scratch, r->names->uses, (BlockUse){binding->block, block, at}))
            return false;
    }
    const Val *value =
        binding->count == 1 ? &binding->value : (const Val *)binding->value.data + result;
    if (TJ_UNLIKELY(value->type->is_boxed))
        tj_note_box_use(r, *value);
    return TJ_PUSH(r->scratch, op->operands, *value);
}

bool tj_parse_operand(Reader *r, Operation *op)
{
    Names *names = r->names;
    const char *at = r->at;
    const char *end = at;
    Binding *binding = &names->bindings.at[*at == '%' ? tj_peek_name(&names->ids, at, &end) : 0];
    end += *end == ' ';
    if (TJ_UNLIKELY(binding->count != 1 || binding->value.type->is_boxed || *end == '#' ||
                    !tj_starts_token(*end) || op->operands.count == op->operands.capacity))
        return parse_any_operand(r, op);
    BlockId block = r->builder.block;
    if (needs_note(binding, block)) {
        if (TJ_UNLIKELY(names->uses.count == names->uses.capacity))
            return parse_any_operand(r, op);
        binding->noted_block = block;
        names->uses.at[names->uses.count++] = (BlockUse){binding->block, block, at};
    }
    op->operands.at[op->operands.count++] = binding->value;
    r->at = end;
    return true;
}

static bool add_forward(Reader *r, Val *operand, TypeRef type)
{
    Names *names = r->names;
    Forward forward = {.at = operand->data, .block = r->builder.block};
    if (!r->function_type)
        return name_error(r, forward.at, "is not defined");
    const char *saved = tj_enter_attr(r, forward.at);
    NameId id = tj_parse_name(r);
    bool is_read = id && parse_result_number(r, &forward.result);
    r->at = saved;
    Value *parts = is_read ? tj_new_val(r, operand, type) : NULL;
    if (!parts)
        return false;
    for (uint32_t i = 0; i < type->num_parts; i++)
        parts[i] = type->parts[i].is_fixed ? tj_i64(r, type->parts[i].fixed)
                                           : tj_build_forward(&r->builder, type->parts[i].type);
    forward.placeholder = *operand;
    forward.next = names->bindings.at[id].forward;
    if (!TJ_PUSH(r->scratch, names->forwards, forward))
        return false;
    names->bindings.at[id].forward = names->forwards.count;
    names->needs_dominance = true;
    return true;
}

bool tj_resolve_slowly(Reader *r, Operation *op, uint32_t index, TypeRef type)
{
    if (!type)
        return false;
    if (index >= op->operands.count)
        return tj_op_error(r, "needs at least %u operand%s", index + 1, index ? "s" : "");
    Val *operand = &op->operands.at[index];
    if (!operand->type)
        return add_forward(r, operand, type);
    return operand->type == type ||
           tj_op_error(r, "takes operand %u as %s, but that value is %s", index,
                       tj_type_text(r, type), tj_type_text(r, operand->type));
}

static bool resolve_forwards(Reader *r, Binding *binding, const Val *values)
{
    Names *names = r->names;
    for (; binding->forward; binding->forward = names->forwards.at[binding->forward - 1].next) {
        Forward *forward = &names->forwards.at[binding->forward - 1];
        if (forward->result >= binding->count)
            return no_such_result(r, forward->at, binding->count);
        const Val *value = &values[forward->result];
        TypeRef type = forward->placeholder.type;
        if (value->type != type)
            return tj_error_at(r, forward->at, "%.*s is used as %s, but defined as %s",
                               (int)tj_name_at(forward->at).length, forward->at,
                               tj_type_text(r, type), tj_type_text(r, value->type));
        if (type->is_boxed)
            tj_note_box_use(r, *value);
        for (uint32_t i = 0; i < type->num_parts; i++)
            if (!type->parts[i].is_fixed)
                tj_build_resolve(&r->builder, tj_parts(&forward->placeholder)[i],
                                 tj_parts(value)[i]);
        BlockUse use = {binding->block == forward->block ? 0 : binding->block, forward->block,
                        forward->at};
        if (!TJ_PUSH(r->scratch, names->uses, use))
            return false;
        forward->at = NULL;
    }
    return true;
}

TJ_APART static bool define_any_name(Reader *r, NameId name, const char *at, const Val *values,
                                     uint32_t count)
{
    Binding *binding = &r->names->bindings.at[name];
    if (TJ_UNLIKELY(binding->count))
        return name_error(r, at, "is already defined");
    if (!TJ_PUSH(r->scratch, r->names->in_scope, name))
        return false;
    binding->value = values[0];
    if (TJ_UNLIKELY(count > 1)) {
        binding->value.data = tj_arena_copy(&r->local, values, count * sizeof *values);
        if (!binding->value.data)
            return false;
    }
    binding->count = count;
    binding->block = binding->noted_block =
        r->builder.block ? r->builder.block : r->names->results_block;
    return TJ_LIKELY(!binding->forward) || resolve_forwards(r, binding, values);
}

void tj_define_results_in(Reader *r, BlockId block)
{
    r->names->results_block = block;
}

bool tj_define_name(Reader *r, NameId name, const char *at, const Val *values, uint32_t count)
{
    Names *names = r->names;
    Binding *binding = &names->bindings.at[name];
    if (TJ_UNLIKELY(count != 1 || binding->count || binding->forward || !r->builder.block ||
                    names->in_scope.count == names->in_scope.capacity))
        return define_any_name(r, name, at, values, count);
    names->in_scope.at[names->in_scope.count++] = name;
    *binding = (Binding){*values, 1, r->builder.block, r->builder.block, 0};
    return true;
}

uint32_t tj_parse_label(Reader *r, bool is_entry)
{
    const char *at = r->at;
    if (*at != '^' || !r->region)
        return tj_expected(r, r->region ? "a block such as ^name" : "an op");
    NameId id = parse_any_name(r);
    if (!id)
        return 0;
    Names *names = r->names;
    uint32_t known = names->bindings.at[id].forward;
    if (known >= r->region->first_label)
        return known;
    if (!is_entry && !(r->function_type && r->region->may_have_blocks))
        return tj_error_at(r, at, "this region may have only one block");
    Label label = {.name = id, .shadowed = known, .at = at};
    label.block = is_entry ? 0 : tj_build_new_block(&r->builder);
    names->needs_dominance |= !is_entry;
    if (!TJ_PUSH(r->scratch, names->labels, label))
        return 0;
    return names->bindings.at[id].forward = names->labels.count - 1;
}

Label *tj_label(Reader *r, uint32_t label)
{
    return &r->names->labels.at[label];
}

bool tj_check_label_types(Reader *r, uint32_t id, Vals values, const char *at)
{
    Label *label = tj_label(r, id);
    if (!values.count && !label->num_types) {
        label->has_types = true;
        return true;
    }
    if (!label->has_types) {
        TypeRef *types = TJ_NEW(&r->local, TypeRef, values.count);
        for (uint32_t i = 0; types && i < values.count; i++)
            types[i] = values.at[i].type;
        label->types = types;
        label->num_types = types ? values.count : 0;
        label->has_types = true;
        return types != NULL;
    }
    int length = (int)tj_name_at(label->at).length;
    if (values.count != label->num_types)
        return tj_error_at(r, at, "%.*s has %u argument%s here, but %u earlier", length, label->at,
                           values.count, values.count == 1 ? "" : "s", label->num_types);
    for (uint32_t i = 0; i < values.count; i++)
        if (values.at[i].type != label->types[i])
            return tj_error_at(r, at, "argument %u of %.*s is %s here, but %s earlier", i, length,
                               label->at, tj_type_text(r, values.at[i].type),
                               tj_type_text(r, label->types[i]));
    return true;
}

void tj_open_scope(Reader *r, RegionCall *call)
{
    call->first_label = r->names->labels.count;
    call->first_name = r->names->in_scope.count;
}

bool tj_close_scope(Reader *r, const RegionCall *call)
{
    Names *names = r->names;
    for (uint32_t i = call->first_label; i < names->labels.count; i++) {
        const Label *label = &names->labels.at[i];
        if (!label->is_defined)
            return name_error(r, label->at, "is not a block of this region");
        names->bindings.at[label->name].forward = label->shadowed;
    }
    names->labels.count = call->first_label;
    while (names->in_scope.count > call->first_name)
        names->bindings.at[names->in_scope.at[--names->in_scope.count]].count = 0;
    return true;
}

bool tj_check_dominance(Reader *r)
{
    Names *names = r->names;
    for (uint32_t i = 0; i < names->forwards.count; i++)
        if (names->forwards.at[i].at)
            return name_error(r, names->forwards.at[i].at, "is not defined");
    uint32_t num_uses = names->needs_dominance ? names->uses.count : 0;
    names->forwards.count = names->uses.count = 0;
    names->needs_dominance = false;
    names->results_block = 0;
    const BlockUse *use =
        tj_find_undominated(&r->builder.function, names->uses.at, num_uses, &r->local);
    return use ? name_error(r, use->place, "does not dominate this use: some path gets here first")
               : !tj_failed(r->diag);
}
