/* Reads a recipe in place of its op, and the op's own regions wherever the recipe has a slot for
 * one. src/gen/serve/recipe.c gives the form of a recipe. */
#include "foreign/foreign.h"
#include "syntax/extent.h"

#include <stdio.h>

/* Lowerer.foreign is the innermost of these. */
typedef struct Expansion {
    const Spelling *spelling;
    Text recipe;
    /* While one of the op's regions is read. */
    const char *terminator; /* where it is, if the region spells one */
    Ints order;
} Expansion;

static const OpDef holder_def = {.name = "tjit.recipe", .traits = TRAIT_REGIONS};

/* A recipe's names are in scope together with the program's, and with those of the recipes around
 * it, so each copy has a prefix of its own. The table of names points into it until the end. */
static Text copy_with_fresh_names(Lowerer *l, const char *text)
{
    char prefix[24];
    size_t prefix_length = (size_t)snprintf(prefix, sizeof prefix, "%%$recipe%u.", l->depth);
    size_t size_bytes = TEXT_PADDING;
    for (const char *at = text; *at; at++)
        size_bytes += *at == '%' ? prefix_length : 1;
    char *copy = tj_arena_zeroed(l->scratch, size_bytes);
    if (!copy)
        return (Text){0};
    char *out = copy;
    for (const char *at = text; *at;) {
        if (*at == '%') {
            out = mempcpy(out, prefix, prefix_length);
            at++;
            continue;
        }
        const char *end = *at == '"' ? tj_token_end(at) : at + 1;
        out = mempcpy(out, at, (size_t)(end - at));
        at = end;
    }
    return (Text){copy, (size_t)(out - copy)};
}

/* Copies the values as the types of `function`'s members from `first` to `end`. */
static bool retype_all(Lowerer *l, TypedValues *values, TypeRef function, uint32_t first,
                       uint32_t end)
{
    TypedValue *copies = TJ_NEW(&l->local, TypedValue, values->count);
    if (!copies || function->kind != TYPE_FUNCTION || values->count != end - first)
        return false;
    for (uint32_t i = 0; i < values->count; i++) {
        copies[i] = values->at[i];
        if (!tj_retype(&copies[i], function->members[first + i].type))
            return false;
    }
    values->at = copies;
    return true;
}

static bool give_results(Lowerer *l, Operation *op, TypedValues values)
{
    for (uint32_t i = 0; i < values.count; i++)
        tj_result(l, op, values.at[i]);
    return !tj_failed(l->diag);
}

static bool read_region_at(Parser *p, Operation *holder, const char *text, RegionCall *call)
{
    Region region = tj_text_region(p, text);
    region.num_args = holder->region_args.count;
    return TJ_PUSH(&p->l->local, holder->regions, region) && tj_read_region(p->l, holder, 0, call);
}

static const Answer *find_recipe(Spelling *spelling)
{
    Question question = tj_question_of(spelling);
    question.only_if_kept = true;
    const Answer *answer = tj_ask(spelling->l, &question);
    if (answer || tj_failed(spelling->l->diag))
        return answer;
    Spelling whole = *spelling;
    if (!tj_spell(&whole, "", SPELL_MARKED))
        return NULL;
    question.only_if_kept = false;
    question.detail = whole.key.at;
    question.detail_bytes = whole.key.count;
    return tj_ask(spelling->l, &question);
}

bool tj_expand_recipe(Spelling *spelling, Operation *op)
{
    Parser *p = spelling->p;
    const Answer *answer = find_recipe(spelling);
    if (!answer || answer->kind != ANSWER_TEXT)
        return answer && tj_rewrite_for(p->l, op);
    const char *text = tj_answer_text(answer);
    TypeRef own = tj_parse_answer_type(p->l, &text);
    TypeRef inner = own ? tj_parse_answer_type(p->l, &text) : NULL;
    Expansion expansion = {.spelling = spelling, .recipe = copy_with_fresh_names(p->l, text)};
    if (!inner || !expansion.recipe.at)
        return false;
    RegionCall call = {.args = {spelling->operands.at, spelling->operands.count},
                       .may_have_blocks = true};
    if (!retype_all(p->l, &call.args, inner, 0, inner->num_inputs))
        return tj_rewrite_for(p->l, op);

    Operation holder = {.def = &holder_def, .start = op->start};
    void *outer = p->l->foreign;
    p->l->foreign = &expansion;
    bool ok = read_region_at(p, &holder, expansion.recipe.at, &call);
    p->l->foreign = outer;
    if (!ok)
        return false;
    if (!retype_all(p->l, &call.yielded, own, own->num_inputs, own->num_members))
        return tj_rewrite_for(p->l, op);
    return give_results(p->l, op, call.yielded);
}

/* Declares the names that the op's own syntax gives to the region's arguments. */
static bool name_arguments(Lowerer *l, const Spelling *spelling, Ints numbers, Operation *holder)
{
    for (uint32_t i = 0; i < numbers.count; i++) {
        const SpelledName *name = spelling->names.at;
        const SpelledName *end = name + spelling->names.count;
        while (name < end && (name->is_operand || name->number != numbers.at[i]))
            name++;
        if (name == end)
            return tj_rewrite_for(l, spelling->op);
        if (!TJ_PUSH(&l->local, holder->region_args, (RegionArg){.name = name->name.at}))
            return false;
    }
    return true;
}

/* The body was not there when the recipe was made, so what it yields is checked now. */
static bool take_yield(Lowerer *l, const Spelling *spelling, Operation *slot, TypeRef type,
                       TypedValues yielded)
{
    if (yielded.count != tj_num_results(type) || yielded.count != slot->result_types.count)
        return tj_rewrite_for(l, spelling->op);
    for (uint32_t i = 0; i < yielded.count; i++) {
        TypedValue value = yielded.at[i];
        if (value.type != tj_function_result(type, i) ||
            !tj_retype(&value, slot->result_types.at[i]))
            return tj_rewrite_for(l, spelling->op);
        tj_result(l, slot, value);
    }
    return !tj_failed(l->diag);
}

static bool fill_slot(Lowerer *l, Operation *slot, Expansion *expansion)
{
    const Spelling *spelling = expansion->spelling;
    int64_t index;
    Ints names;
    Text terminator;
    TypeRef type = tj_attr_as_type(l, tj_find_attr(slot, "type"));
    if (!type || !tj_attr_int(l, tj_find_attr(slot, "index"), &index) ||
        !tj_attr_ints(l, tj_find_attr(slot, "names"), &names) ||
        !tj_attr_ints(l, tj_find_attr(slot, "order"), &expansion->order) ||
        !tj_attr_string(l, tj_find_attr(slot, "terminator"), &terminator))
        return false;
    RegionCall call = {.args = tj_operands_from(slot, 0), .may_omit_yield = true};
    if ((uint64_t)index >= spelling->regions.count ||
        !retype_all(l, &call.args, type, 0, type->num_inputs))
        return tj_rewrite_for(l, spelling->op);

    const OutlinedRegion *region = &spelling->regions.at[index];
    Operation holder = {.def = &holder_def, .start = spelling->op->start};
    if (*tj_skip_space(region->text + 1) != '^' && !name_arguments(l, spelling, names, &holder))
        return false;
    Text last = region->terminator ? tj_op_name_at(region->terminator) : (Text){"", 0};
    bool is_spelled =
        last.length == terminator.length && memcmp(last.at, terminator.at, last.length) == 0;
    expansion->terminator = is_spelled ? region->terminator : NULL;
    return read_region_at(spelling->p, &holder, region->text, &call) &&
           take_yield(l, spelling, slot, type, call.yielded);
}

/* Its syntax is not known, but the recipe says in which order that names the operands. */
static bool read_terminator(Parser *p, Operation *op, const Expansion *expansion)
{
    const char *end = tj_op_end(op->start);
    Ints order = expansion->order;
    TypedValue *values = TJ_NEW_ZEROED(&p->l->local, TypedValue, order.count);
    uint32_t count = 0;
    for (const char *at = op->start; values && at < end; at = tj_skip_space(tj_token_end(at))) {
        if (*at != '%')
            continue;
        if (count == order.count || (uint64_t)order.at[count] >= order.count ||
            !tj_find_value(p, at, &values[order.at[count]]))
            return tj_rewrite_for(p->l, op);
        count++;
    }
    for (uint32_t i = 0; values && i < order.count; i++)
        if (!values[i].type)
            return tj_rewrite_for(p->l, op);
    p->at = end;
    return values && tj_yield(p->l, (TypedValues){values, count});
}

static bool is_in_recipe(const Expansion *expansion, const char *at)
{
    return (uintptr_t)at - (uintptr_t)expansion->recipe.at < expansion->recipe.length;
}

bool tj_is_recipe_op(const Lowerer *l, const Operation *op)
{
    const Expansion *expansion = l->foreign;
    return expansion &&
           (op->start == expansion->terminator ||
            (is_in_recipe(expansion, op->start) && strncmp(op->start, "\"tjit.", 6) == 0));
}

bool tj_read_recipe_op(Parser *p, Operation *op)
{
    Expansion *expansion = p->l->foreign;
    if (op->start == expansion->terminator)
        return read_terminator(p, op, expansion);
    Text name;
    if (!tj_parse_string(p, &name) || !tj_parse_operands_in(p, op, '(', NULL) ||
        !tj_parse_attr_dict(p, op) || !tj_expect(p, ':') || !tj_parse_function_type(p, op, 0))
        return false;
    return tj_text_is(name, "tjit.yield") ? tj_yield(p->l, tj_operands_from(op, 0))
                                          : fill_slot(p->l, op, expansion);
}
