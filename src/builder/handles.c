/* Ops and types by their spelling, which is checked once and kept by the context. */
#include "base/hash.h"
#include "builder/builder.h"

#include <stdio.h>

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

static char *padded_copy(Arena *arena, Text text)
{
    char *copy = tj_arena_zeroed(arena, text.length + TEXT_PADDING);
    return copy ? memcpy(copy, text.at, text.length) : NULL;
}

static bool expect_end(Reader *r)
{
    return !*r->at || tj_expected(r, "the end of the spelling");
}

static bool parse_predicate(Reader *r, struct tjit_op_handle *op)
{
    op->predicate = tj_eat_one_of(
        r, op->def->lower == tj_lower_int_compare
               ? "eq ne slt sle sgt sge ult ule ugt uge"
               : "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true");
    return op->predicate >= 0 || tj_expected(r, "a predicate");
}

/* Its texts are still those of the cursor. */
static bool parse_op(Reader *r, struct tjit_op_handle *op)
{
    enum { STRUCTURAL = OP_ENDS_BLOCK | OP_IN_MODULE | OP_HAS_REGIONS | OP_HAS_SUCCESSORS };
    Text name = tj_word_at(r->at);
    if (!name.length || !memchr(name.at, '.', name.length))
        return tj_expected(r, "an op's whole name, such as arith.addi");
    const OpDef *def = op->def = tj_find_row(name);
    op->name = name.at;
    op->name_length = (int)name.length;
    if ((def && def->traits & STRUCTURAL) || strchr(name.at, '@'))
        return tj_fail(r->diag, TJIT_ERR_UNSUPPORTED, TJ_NO_SOURCE,
                       "'%.*s' has regions, ends a block or names a symbol; the builder has calls "
                       "of its own for these",
                       op->name_length, name.at);
    tj_advance(r, name.length);
    if (*r->at == '{') {
        op->attrs = r->at;
        return tj_parse_dictionary(r, &(Operation){0}) && expect_end(r);
    }
    bool compares =
        def && (def->lower == tj_lower_int_compare || def->lower == tj_lower_float_compare);
    return (!compares || parse_predicate(r, op)) && expect_end(r);
}

static void find_opcode(struct tjit_op_handle *op)
{
    enum { INTS = 1 << TY_I32 | 1 << TY_I64, FLOATS = 1 << TY_F32 | 1 << TY_F64 };
    const OpDef *def = op->def;
    if (!def || def->num_operands != 2 || op->attrs)
        return;
    if (op->predicate != NO_PREDICATE)
        op->code = def->lower == tj_lower_int_compare ? OP_ICMP : OP_FCMP;
    else if (def->lower == tj_lower_int && def->code <= INT_MUL)
        op->code = OP_ADD + def->code - INT_ADD;
    else if (def->lower == tj_lower_int && def->code >= INT_AND && def->code <= INT_ASHR)
        op->code = OP_AND + def->code - INT_AND;
    else if (def->lower == tj_lower_float && def->code <= FP_DIV)
        op->code = OP_FADD + def->code - FP_ADD;
    else
        return;
    op->plain_types = op->code < OP_FADD || op->code == OP_ICMP ? INTS : FLOATS;
}

static bool add_op(tjit_context *context, Reader *r, Text spelling)
{
    Arena *arena = &context->lasting;
    const char *start = r->at;
    struct tjit_op_handle op = {.context = context, .predicate = NO_PREDICATE};
    const char *kept = parse_op(r, &op) ? padded_copy(arena, spelling) : NULL;
    if (!kept)
        return false;
    find_opcode(&op);
    op.name = kept + (op.name - start);
    op.attrs = op.attrs ? kept + (op.attrs - start) : NULL;
    if (op.predicate != NO_PREDICATE) {
        char attrs[32];
        int length = snprintf(attrs, sizeof attrs, "{predicate = %d}", op.predicate);
        op.attrs = padded_copy(arena, (Text){attrs, (size_t)length});
    }
    Handles *handles = context->handles;
    tjit_op handle = tj_arena_copy(arena, &op, sizeof op);
    return !tj_failed(r->diag) && TJ_PUSH(arena, handles->ops, handle) &&
           tj_map_add(&handles->by_spelling, arena, OP_SCOPE, (Text){kept, spelling.length},
                      handles->ops.count);
}

static bool add_type(tjit_context *context, Reader *r, Text spelling)
{
    Arena *arena = &context->lasting;
    Handles *handles = context->handles;
    const char *kept = tj_parse_type(r) && expect_end(r) ? padded_copy(arena, spelling) : NULL;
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
    Reader *r = &lowering.reader;
    const char *text =
        tj_lowering_init(&lowering, context, &context->module_arena, &context->scratch)
            ? padded_copy(&context->scratch, spelling)
            : NULL;
    if (text) {
        r->at = text;
        r->end = r->text = text + spelling.length;
        (scope == OP_SCOPE ? add_op : add_type)(context, r, spelling);
    }
    tj_arena_free(&r->local);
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
