/* Ops and types by their spelling, which is checked once and kept by the context. */
#include "base/hash.h"
#include "dialects/dialects.h"
#include "dialects/older/older.h"
#include "front/builder/builder.h"
#include "syntax/parse.h"

enum { OP_SCOPE, TYPE_SCOPE };

Handles *tj_handles(tjit_context *context)
{
    if (context->handles)
        return context->handles;
    context->handles = TJ_NEW_ZEROED(&context->lasting, Handles, 1);
    /* So that two contexts' handles differ too. */
    if (context->handles)
        context->handles->serial = (uint32_t)tj_hash_mix(0, (uintptr_t)context);
    return context->handles;
}

static bool expect_end(Parser *p)
{
    return !*p->at || tj_expected(p, "the end of the spelling");
}

/* The op's enum that is declared next after `*position`. */
static const AttrSchema *next_enum(const OpSchema *schema, int *position)
{
    const AttrSchema *found = NULL;
    for (uint32_t i = 0; schema && i < schema->num_attrs; i++) {
        const AttrSchema *attr = &tj_schema_attrs(schema)[i];
        const AttrRule *rule = tj_schema_rule(attr->rule);
        if (rule->words && rule->bits && attr->position > *position &&
            (!found || attr->position < found->position))
            found = attr;
    }
    *position = found ? found->position : *position;
    return found;
}

/* MLIR puts `_` before a case that is a keyword of C++. */
static int parse_case(Parser *p, const char *words)
{
    Text word = tj_word_at(p->at);
    const char *rest = words;
    for (int index = 0; *rest; index++) {
        Text known = tj_next_word(&rest);
        if (tj_same_text(known, word) ||
            (*known.at == '_' && tj_same_text((Text){known.at + 1, known.length - 1}, word))) {
            tj_advance(p, word.length);
            return index;
        }
    }
    tj_error_at(p->l, NULL, "expected one of: %s", words);
    return -1;
}

/* Each word is a case of the op's next enum, and becomes an entry of `attrs`. */
static bool parse_cases(Parser *p, struct tjit_op_handle *op, Chars *attrs)
{
    Arena *arena = p->l->scratch;
    for (int position = -1; tj_char_is(*p->at, CHAR_LETTER);) {
        const AttrSchema *attr = next_enum(op->schema, &position);
        if (!attr)
            return expect_end(p);
        const AttrRule *rule = tj_schema_rule(attr->rule);
        const char *name = tj_schema_text(attr->name);
        int index = parse_case(p, tj_schema_text(rule->words));
        if (index < 0 || !tj_append_string(arena, attrs, attrs->count ? ", " : "{") ||
            !tj_append_string(arena, attrs, name) || !tj_append_string(arena, attrs, " = ") ||
            !tj_append_integer(arena, attrs, index) ||
            !tj_append_string(arena, attrs, rule->bits == 32 ? " : i32" : ""))
            return false;
        op->predicate = strcmp(name, "predicate") == 0 ? index : op->predicate;
    }
    return true;
}

/* What follows the name, as one dictionary. */
static bool parse_attrs(Parser *p, struct tjit_op_handle *op, Chars *attrs)
{
    Arena *arena = p->l->scratch;
    if (!parse_cases(p, op, attrs))
        return false;
    const char *dictionary = p->at;
    Operation holder = {0};
    if (*dictionary == '{' && !tj_parse_dictionary(p, &holder))
        return false;
    if (!holder.attrs.count)
        return expect_end(p) && (!attrs->count || tj_append_string(arena, attrs, "}"));
    op->predicate = NO_PREDICATE;
    return expect_end(p) && tj_append_string(arena, attrs, attrs->count ? ", " : "{") &&
           tj_append_string(arena, attrs, dictionary + 1);
}

static void find_opcode(struct tjit_op_handle *op)
{
    enum { INTS = 1 << TY_I32 | 1 << TY_I64, FLOATS = 1 << TY_F32 | 1 << TY_F64 };
    const OpDef *def = op->def;
    if (!def || def->num_operands != 2 || (op->attrs && op->predicate == NO_PREDICATE))
        return;
    if (op->predicate != NO_PREDICATE)
        op->code = tj_family(def) == FAMILY_INT_COMPARE ? OP_ICMP : OP_FCMP;
    else if (tj_family(def) == FAMILY_INT && def->code <= INT_MUL)
        op->code = OP_ADD + def->code - INT_ADD;
    else if (tj_family(def) == FAMILY_INT && def->code >= INT_AND && def->code <= INT_ASHR)
        op->code = OP_AND + def->code - INT_AND;
    else if (tj_family(def) == FAMILY_FLOAT && def->code <= FP_DIV)
        op->code = OP_FADD + def->code - FP_ADD;
    else
        return;
    op->plain_types = op->code < OP_FADD || op->code == OP_ICMP ? INTS : FLOATS;
}

static bool add_op(tjit_context *context, Parser *p, Text spelling)
{
    Arena *arena = &context->lasting;
    Text name = tj_word_at(p->at);
    if (!name.length || !memchr(name.at, '.', name.length))
        return tj_expected(p, "an op's whole name, such as arith.addi");
    tj_advance(p, name.length);
    struct tjit_op_handle op = {.context = context,
                                .def = tj_find_row(name),
                                .schema = tj_find_schema(name),
                                .name_length = (int)name.length,
                                .predicate = NO_PREDICATE};
    op.def = op.def || op.schema ? op.def : tj_find_older_row(name);
    for (uint32_t i = 0; op.schema && i < op.schema->num_attrs; i++)
        op.needs_attrs |= tj_schema_attrs(op.schema)[i].flags & SCHEMA_REQUIRED;
    Chars attrs = {0};
    if (!parse_attrs(p, &op, &attrs) || !(op.name = tj_padded_copy(arena, spelling)))
        return false;
    op.attrs = attrs.count ? tj_padded_copy(arena, (Text){attrs.at, attrs.count}) : NULL;
    find_opcode(&op);
    Handles *handles = context->handles;
    tjit_op handle = tj_arena_copy(arena, &op, sizeof op);
    return !tj_failed(p->l->diag) && TJ_PUSH(arena, handles->ops, handle) &&
           tj_map_add(&handles->by_spelling, arena, OP_SCOPE, (Text){op.name, spelling.length},
                      handles->ops.count);
}

static bool add_type(tjit_context *context, Parser *p, Text spelling)
{
    Arena *arena = &context->lasting;
    Handles *handles = context->handles;
    const char *kept = tj_parse_type(p) && expect_end(p) ? tj_padded_copy(arena, spelling) : NULL;
    return kept && TJ_PUSH(arena, handles->types, kept) &&
           tj_map_add(&handles->by_spelling, arena, TYPE_SCOPE, (Text){kept, spelling.length},
                      handles->types.count);
}

/* 1 + its index, or 0 after an error. */
static uint32_t look_up(tjit_context *context, uint32_t scope, const char *spelled, bool has_place)
{
    tj_context_begin_call(context);
    if (!spelled || !has_place)
        return tj_fail(&context->diag, TJIT_ERR_ARGUMENT, TJ_NO_SOURCE,
                       "a look-up needs a spelling and a place for the handle");
    Text spelling = {spelled, strlen(spelled)};
    const Handles *handles = tj_handles(context);
    uint32_t number = handles ? tj_map_find(&handles->by_spelling, scope, spelling) : 0;
    if (number || !handles)
        return number;
    Lowering lowering = {0};
    Lowerer *l = &lowering.lowerer;
    const char *text =
        tj_lowering_init(&lowering, context, &context->module_arena, &context->scratch)
            ? tj_padded_copy(&context->scratch, spelling)
            : NULL;
    if (text)
        (scope == OP_SCOPE ? add_op : add_type)(context, TJ_PARSER_AT(l, text), spelling);
    tj_arena_free(&l->local);
    tj_store_end_module(context->store);
    return tj_failed(&context->diag) ? 0 : tj_map_find(&handles->by_spelling, scope, spelling);
}

tjit_status tjit_context_op(tjit_context *context, const char *spelling, tjit_op *out)
{
    uint32_t number = context ? look_up(context, OP_SCOPE, spelling, out != NULL) : 0;
    if (out)
        *out = number ? context->handles->ops.at[number - 1] : NULL;
    return context ? tj_context_end_call(context, NULL) : TJIT_ERR_ARGUMENT;
}

tjit_status tjit_context_type(tjit_context *context, const char *spelling, tjit_type *out)
{
    uint32_t number = context ? look_up(context, TYPE_SCOPE, spelling, out != NULL) : 0;
    if (out)
        *out = number ? (tjit_type)(FIRST_CONTEXT_TYPE + number - 1) : TJIT_TYPE_OTHER;
    return context ? tj_context_end_call(context, NULL) : TJIT_ERR_ARGUMENT;
}

int tjit_op_is_built_in(tjit_op op)
{
    return op && op->def && op->schema;
}

const char *tjit_op_attr_name(tjit_op op, size_t index)
{
    const OpSchema *schema = op ? op->schema : NULL;
    for (uint32_t i = 0; schema && i < schema->num_attrs; i++) {
        const AttrSchema *attr = &tj_schema_attrs(schema)[i];
        if (!(attr->flags & SCHEMA_INERT) && !index--)
            return tj_schema_text(attr->name);
    }
    return schema && schema->num_segments && !index ? "operandSegmentSizes" : NULL;
}
