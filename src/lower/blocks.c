/* Blocks that ops branch to, values that are used before they are defined, and dominance. */
#include "lower/lower.h"

uint32_t tj_new_label(Lowerer *l, const char *at, bool is_entry)
{
    if (!is_entry && !(l->function_type && (l->region->may_have_blocks || l->is_transcript)))
        return tj_error_at(l, at, "this region may have only one block");
    Label label = {.at = at, .block = is_entry ? 0 : tj_ir_new_block(&l->ir)};
    l->needs_dominance |= !is_entry;
    return TJ_PUSH(l->scratch, l->labels, label) ? l->labels.count - 1 : 0;
}

bool tj_check_label_types(Lowerer *l, uint32_t id, TypedValues values, const void *at)
{
    Label *label = tj_label(l, id);
    if (!values.count && !label->num_types) {
        label->has_types = true;
        return true;
    }
    if (!label->has_types) {
        TypeRef *types = TJ_NEW(&l->local, TypeRef, values.count);
        for (uint32_t i = 0; types && i < values.count; i++)
            types[i] = values.at[i].type;
        label->types = types;
        label->num_types = types ? values.count : 0;
        label->has_types = true;
        return types != NULL;
    }
    Text name = label->at ? tj_sigil_name_at(label->at) : tj_text_of("a block");
    if (values.count != label->num_types)
        return tj_error_at(l, at, "%.*s has %u argument%s here, but %u earlier", (int)name.length,
                           name.at, values.count, values.count == 1 ? "" : "s", label->num_types);
    for (uint32_t i = 0; i < values.count; i++)
        if (values.at[i].type != label->types[i])
            return tj_error_at(l, at, "argument %u of %.*s is %s here, but %s earlier", i,
                               (int)name.length, name.at, tj_type_text(l, values.at[i].type),
                               tj_type_text(l, label->types[i]));
    return true;
}

bool tj_begin_label(Lowerer *l, uint32_t id, TypedValue *args, uint32_t count, const void *at)
{
    Label *label = tj_label(l, id);
    if (label->is_defined)
        return tj_error_at(l, at, "this block is already defined");
    label->is_defined = true;
    if (count || label->num_types)
        return tj_check_label_types(l, id, (TypedValues){args, count}, at) &&
               tj_begin_block(l, label->block, args, count);
    label->has_types = true;
    tj_ir_begin_block(&l->ir, label->block);
    return true;
}

bool tj_make_placeholder(Lowerer *l, TypedValue *placeholder, TypeRef type)
{
    Value *parts = tj_new_typed(l, placeholder, type);
    for (uint32_t i = 0; parts && i < type->num_parts; i++)
        parts[i] = type->parts[i].is_fixed ? tj_i64(l, type->parts[i].fixed)
                                           : tj_ir_forward(&l->ir, type->parts[i].type);
    l->needs_dominance = true;
    return parts != NULL;
}

bool tj_fill_placeholder(Lowerer *l, const TypedValue *placeholder, const TypedValue *value,
                         BlockUse use)
{
    TypeRef type = value->type;
    if (type->is_boxed)
        tj_note_box_use(l, *value);
    for (uint32_t i = 0; i < type->num_parts; i++)
        if (!type->parts[i].is_fixed)
            tj_ir_resolve(&l->ir, tj_parts(placeholder)[i], tj_parts(value)[i]);
    use.definition = use.definition == use.block ? 0 : use.definition;
    return TJ_PUSH(l->scratch, l->uses, use);
}

bool tj_check_dominance(Lowerer *l)
{
    uint32_t num_uses = l->needs_dominance ? l->uses.count : 0;
    l->uses.count = 0;
    l->needs_dominance = false;
    l->results_block = 0;
    const BlockUse *use = tj_find_undominated(&l->ir.function, l->uses.at, num_uses, &l->local);
    if (use)
        l->blame_use(l, use->place);
    return !tj_failed(l->diag);
}
