/* What the names of values and blocks stand for: scopes, and uses before definitions. */
#include "ir/dominance.h"
#include "syntax/check.h"

typedef struct Binding {
    TypedValue value; /* of a single result; for several, `data` points to them */
    uint32_t count;   /* 0 while the name is not in scope */
    BlockId block;
    BlockId noted_block; /* the last block whose use is in Names.uses */
    uint32_t forward;    /* the latest use that awaits the definition, plus 1; or a label */
} Binding;

typedef struct Forward {
    TypedValue placeholder;
    const char *at; /* NULL once resolved */
    uint32_t result, next;
    BlockId block;
} Forward;

typedef struct Names {
    NameIds ids;
    TJ_ARRAY(Binding) bindings;
    TJ_ARRAY(NameId) in_scope;
    TJ_ARRAY(Forward) forwards;
} Names;

static bool name_error(Lowerer *l, const char *at, const char *what)
{
    return tj_error_at(l, at, "%.*s %s", (int)tj_name_at(at).length, at, what);
}

static void blame_use(Lowerer *l, const void *place)
{
    name_error(l, place, "does not dominate this use: some path gets here first");
}

bool tj_names_init(Parser *p, size_t text_bytes)
{
    Arena *arena = p->l->scratch;
    Names *names = p->names = TJ_NEW_ZEROED(arena, Names, 1);
    if (!p->l->blame_use)
        p->l->blame_use = blame_use;
    return names && tj_name_ids_init(&names->ids, arena, text_bytes) &&
           TJ_RESERVE(arena, names->bindings, 64) && TJ_PUSH(arena, names->bindings, (Binding){0});
}

TJ_APART static NameId parse_any_name(Parser *p)
{
    Names *names = p->names;
    NameId *id = tj_take_name(p, &names->ids);
    if (id && !*id && TJ_PUSH(p->l->scratch, names->bindings, (Binding){0}))
        *id = names->bindings.count - 1;
    return id ? *id : 0;
}

NameId tj_parse_name(Parser *p)
{
    const char *end = p->at;
    NameId id = *p->at == '%' ? tj_peek_name(&p->names->ids, p->at, &end) : 0;
    if (!id)
        return parse_any_name(p);
    end += *end == ' ';
    if (TJ_UNLIKELY(!tj_starts_token(*end)))
        return parse_any_name(p);
    p->at = end;
    return id;
}

static bool parse_result_number(Parser *p, uint32_t *result)
{
    int64_t number = 0;
    if (p->at[0] == '#' && tj_char_is(p->at[1], CHAR_DIGIT)) {
        p->at++;
        if (!tj_parse_int(p, &number))
            return false;
    }
    *result = (uint64_t)number > UINT32_MAX ? UINT32_MAX : (uint32_t)number;
    return true;
}

static bool no_such_result(Lowerer *l, const char *at, uint32_t count)
{
    return tj_error_at(l, at, "%.*s has only %u result%s", (int)tj_name_at(at).length, at, count,
                       count == 1 ? "" : "s");
}

TJ_APART static bool parse_any_operand(Parser *p, Operation *op)
{
    const char *at = p->at;
    if (TJ_UNLIKELY(*at != '%'))
        return tj_expected(p, "a value such as %name");
    NameId id = parse_any_name(p);
    uint32_t result = 0;
    if (TJ_UNLIKELY(!id || (*p->at == '#' && !parse_result_number(p, &result))))
        return false;
    Binding *binding = &p->names->bindings.at[id];
    if (TJ_UNLIKELY(result >= binding->count))
        return binding->count
                   ? no_such_result(p->l, at, binding->count)
                   : TJ_PUSH(p->l->scratch, op->operands, (TypedValue){.data = (void *)at});
    BlockId block = p->l->ir.block;
    if (tj_needs_note(p->l, binding->block, binding->noted_block)) {
        binding->noted_block = block;
        if (!TJ_PUSH(p->l->scratch, p->l->uses, (BlockUse){binding->block, block, at}))
            return false;
    }
    const TypedValue *value =
        binding->count == 1 ? &binding->value : (const TypedValue *)binding->value.data + result;
    if (TJ_UNLIKELY(value->type->is_boxed))
        tj_note_box_use(p->l, *value);
    return TJ_PUSH(p->l->scratch, op->operands, *value);
}

bool tj_parse_operand(Parser *p, Operation *op)
{
    Names *names = p->names;
    const char *at = p->at;
    const char *end = at;
    Binding *binding = &names->bindings.at[*at == '%' ? tj_peek_name(&names->ids, at, &end) : 0];
    end += *end == ' ';
    if (TJ_UNLIKELY(binding->count != 1 || binding->value.type->is_boxed || *end == '#' ||
                    !tj_starts_token(*end) || op->operands.count == op->operands.capacity))
        return parse_any_operand(p, op);
    BlockId block = p->l->ir.block;
    if (tj_needs_note(p->l, binding->block, binding->noted_block)) {
        if (TJ_UNLIKELY(p->l->uses.count == p->l->uses.capacity))
            return parse_any_operand(p, op);
        binding->noted_block = block;
        p->l->uses.at[p->l->uses.count++] = (BlockUse){binding->block, block, at};
    }
    op->operands.at[op->operands.count++] = binding->value;
    p->at = end;
    return true;
}

static bool add_forward(Parser *p, TypedValue *operand, TypeRef type)
{
    Lowerer *l = p->l;
    Names *names = p->names;
    Forward forward = {.at = operand->data, .block = l->ir.block};
    if (!l->function_type)
        return name_error(l, forward.at, "is not defined");
    Parser at_use = *p;
    at_use.at = forward.at;
    NameId id = tj_parse_name(&at_use);
    if (!id || !parse_result_number(&at_use, &forward.result) ||
        !tj_make_placeholder(l, operand, type))
        return false;
    forward.placeholder = *operand;
    forward.next = names->bindings.at[id].forward;
    if (!TJ_PUSH(l->scratch, names->forwards, forward))
        return false;
    names->bindings.at[id].forward = names->forwards.count;
    return true;
}

bool tj_resolve_slowly(Parser *p, Operation *op, uint32_t index, TypeRef type)
{
    if (type && index < op->operands.count && !op->operands.at[index].type)
        return add_forward(p, &op->operands.at[index], type);
    return tj_check_operand(p->l, op, index, type);
}

static bool resolve_forwards(Parser *p, Binding *binding, const TypedValue *values)
{
    Lowerer *l = p->l;
    Names *names = p->names;
    for (; binding->forward; binding->forward = names->forwards.at[binding->forward - 1].next) {
        Forward *forward = &names->forwards.at[binding->forward - 1];
        if (forward->result >= binding->count)
            return no_such_result(l, forward->at, binding->count);
        const TypedValue *value = &values[forward->result];
        TypeRef type = forward->placeholder.type;
        if (value->type != type)
            return tj_error_at(l, forward->at, "%.*s is used as %s, but defined as %s",
                               (int)tj_name_at(forward->at).length, forward->at,
                               tj_type_text(l, type), tj_type_text(l, value->type));
        if (!tj_fill_placeholder(l, &forward->placeholder, value,
                                 (BlockUse){binding->block, forward->block, forward->at}))
            return false;
        forward->at = NULL;
    }
    return true;
}

TJ_APART static bool define_any_name(Parser *p, NameId name, const char *at,
                                     const TypedValue *values, uint32_t count)
{
    Binding *binding = &p->names->bindings.at[name];
    if (TJ_UNLIKELY(binding->count))
        return name_error(p->l, at, "is already defined");
    if (!TJ_PUSH(p->l->scratch, p->names->in_scope, name))
        return false;
    binding->value = values[0];
    if (TJ_UNLIKELY(count > 1)) {
        binding->value.data = tj_arena_copy(&p->l->local, values, count * sizeof *values);
        if (!binding->value.data)
            return false;
    }
    binding->count = count;
    binding->block = binding->noted_block = tj_defining_block(p->l);
    return TJ_LIKELY(!binding->forward) || resolve_forwards(p, binding, values);
}

bool tj_define_name(Parser *p, NameId name, const char *at, const TypedValue *values,
                    uint32_t count)
{
    Names *names = p->names;
    Binding *binding = &names->bindings.at[name];
    if (TJ_UNLIKELY(count != 1 || binding->count || binding->forward || !p->l->ir.block ||
                    names->in_scope.count == names->in_scope.capacity))
        return define_any_name(p, name, at, values, count);
    names->in_scope.at[names->in_scope.count++] = name;
    *binding = (Binding){*values, 1, p->l->ir.block, p->l->ir.block, 0};
    return true;
}

uint32_t tj_parse_label(Parser *p, bool is_entry)
{
    Lowerer *l = p->l;
    const char *at = p->at;
    if (*at != '^' || !l->region)
        return tj_expected(p, l->region ? "a block such as ^name" : "an op");
    NameId id = parse_any_name(p);
    if (!id)
        return 0;
    uint32_t known = p->names->bindings.at[id].forward;
    if (known && known >= l->region->first_label)
        return known;
    uint32_t label = tj_new_label(l, at, is_entry);
    tj_label(l, label)->name = id;
    tj_label(l, label)->shadowed = known;
    return p->names->bindings.at[id].forward = label;
}

uint32_t tj_open_scope(Parser *p, RegionCall *call)
{
    call->first_label = p->l->labels.count;
    return p->names->in_scope.count;
}

bool tj_check_forwards(Parser *p)
{
    Names *names = p->names;
    for (uint32_t i = 0; i < names->forwards.count; i++)
        if (names->forwards.at[i].at)
            return name_error(p->l, names->forwards.at[i].at, "is not defined");
    names->forwards.count = 0;
    return true;
}

bool tj_close_scope(Parser *p, const RegionCall *call, uint32_t scope)
{
    Lowerer *l = p->l;
    Names *names = p->names;
    for (uint32_t i = call->first_label; i < l->labels.count; i++) {
        const Label *label = tj_label(l, i);
        if (!label->is_defined)
            return name_error(l, label->at, "is not a block of this region");
        names->bindings.at[label->name].forward = label->shadowed;
    }
    l->labels.count = call->first_label;
    while (names->in_scope.count > scope)
        names->bindings.at[names->in_scope.at[--names->in_scope.count]].count = 0;
    return call->parent || tj_check_forwards(p);
}
