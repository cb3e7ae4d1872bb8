/* Copies an op's tokens into a key. */
#include "foreign/spell.h"

#include "syntax/extent.h"
#include "syntax/parse.h"

#include <stdio.h>

/* Past these, an op is a program of its own. */
enum { MAX_NAMES = 4096, MAX_KEY_BYTES = 16 << 20 };

typedef struct Speller {
    Spelling *spelling;
    Lowerer *l;
    Parser *p;
    SpellMode mode;
    Chars text;
    uint32_t depth, braces; /* of all brackets, and of braces alone */
    uint32_t num_regions;
    bool is_in_terminator;
} Speller;

bool tj_find_value(Parser *p, const char *at, TypedValue *value)
{
    Operation holder = {.operands = {value, 0, 1}};
    Parser there = *p;
    there.at = at;
    return tj_parse_operand(&there, &holder) && value->type;
}

static bool give_up(const Speller *s)
{
    const Operation *op = s->spelling->op;
    return tj_needs_rewrite(s->l, op->start, tj_quoted_op_name(s->l, op));
}

static bool add_bytes(Speller *s, const char *bytes, size_t length)
{
    if (s->text.count + length > MAX_KEY_BYTES)
        return give_up(s);
    if (!TJ_RESERVE(&s->l->local, s->text, length + 1))
        return false;
    memcpy(s->text.at + s->text.count, bytes, length);
    s->text.count += (uint32_t)length;
    return true;
}

static bool add(Speller *s, const char *text)
{
    return add_bytes(s, text, strlen(text));
}

static bool add_number(Speller *s, const char *before, uint32_t number)
{
    char digits[10];
    char *at = digits + sizeof digits;
    do
        *--at = (char)('0' + number % 10);
    while (number /= 10);
    return add(s, before) && add_bytes(s, at, (size_t)(digits + sizeof digits - at));
}

static bool add_space(Speller *s)
{
    return !s->text.count || s->text.at[s->text.count - 1] == ' ' || add(s, " ");
}

static bool add_type(Speller *s, TypeRef type)
{
    char none[1];
    size_t length = tj_type_print(type, none, sizeof none);
    if (length > MAX_KEY_BYTES)
        return give_up(s);
    if (!TJ_RESERVE(&s->l->local, s->text, length + 1))
        return false;
    s->text.count += (uint32_t)tj_type_print(type, s->text.at + s->text.count, length + 1);
    return true;
}

static const SpelledName *find_name(const Spelling *spelling, Text name)
{
    for (uint32_t i = 0; i < spelling->names.count; i++) {
        const SpelledName *known = &spelling->names.at[i];
        if (known->name.length == name.length && memcmp(known->name.at, name.at, name.length) == 0)
            return known;
    }
    return NULL;
}

static const SpelledName *add_name(Speller *s, Text name, const TypedValue *operand)
{
    Spelling *spelling = s->spelling;
    Arena *arena = &s->l->local;
    uint32_t number =
        operand ? spelling->operands.count : spelling->names.count - spelling->operands.count;
    if (spelling->names.count == MAX_NAMES ||
        (operand && (!operand->type->is_native || tj_is_tensor(operand->type)))) {
        give_up(s);
        return NULL;
    }
    if (!TJ_PUSH(arena, spelling->names, (SpelledName){name, number, operand != NULL}) ||
        (operand && !TJ_PUSH(arena, spelling->operands, *operand)))
        return NULL;
    return &spelling->names.at[spelling->names.count - 1];
}

static bool add_value(Speller *s, Text token)
{
    if (s->is_in_terminator)
        return add(s, "%t");
    TypedValue value;
    bool is_operand = tj_find_value(s->p, token.at, &value);
    /* `%v#1` is one result of an op inside, whose name alone is renumbered. */
    const char *hash = is_operand ? NULL : memchr(token.at, '#', token.length);
    Text name = {token.at, hash ? (size_t)(hash - token.at) : token.length};
    const SpelledName *known = find_name(s->spelling, name);
    if (!known && !is_operand && s->mode == SPELL_MARKED)
        return add(s, "%body.") && add_bytes(s, token.at + 1, token.length - 1);
    if (!known && !(known = add_name(s, name, is_operand ? &value : NULL)))
        return false;
    return add_number(s, is_operand ? "%a" : "%v", known->number) &&
           add_bytes(s, name.at + name.length, token.length - name.length);
}

/* Printed from the parsed type, so that it is spelled as the operands' types are. */
static const char *add_memref(Speller *s, const char *at)
{
    Lowerer *l = s->l;
    Parser *p = TJ_PARSER_AT(l, at);
    TypeRef type = tj_parse_type(p);
    const char *next = p->at;
    if (!type || !(type->is_native || give_up(s)))
        return NULL;
    return add_type(s, type) && add_space(s) ? next : NULL;
}

static bool add_range(Speller *s, const char *at, const char *end);

static bool add_alias(Speller *s, Text token)
{
    Lowerer *l = s->l;
    const char *meaning = tj_find_alias(l, token);
    if (!meaning)
        return add_bytes(s, token.at, token.length);
    Parser *p = TJ_PARSER_AT(l, meaning);
    bool ok = *token.at == '!' ? tj_parse_type(p) != NULL : tj_parse_attr(p) != NULL;
    const char *end = p->at;
    if (!ok || !tj_descend(l, p->at))
        return false;
    ok = add_range(s, meaning, end);
    l->depth--;
    return ok;
}

/* MLIR decides whether it is one. A body op that passes for one only makes the key less general. */
static bool may_be_terminator(const Speller *s, const char *at)
{
    Text name = *at == '%' ? (Text){0} : tj_op_name_at(at);
    Text owner = tj_op_name_at(s->spelling->op->start);
    const char *dot = owner.length ? memchr(owner.at, '.', owner.length) : NULL;
    size_t dialect_length = dot ? (size_t)(dot + 1 - owner.at) : SIZE_MAX;
    size_t yield_length = strlen("yield");
    return (name.length > dialect_length && memcmp(name.at, owner.at, dialect_length) == 0) ||
           (name.length > yield_length &&
            memcmp(name.at + name.length - yield_length, "yield", yield_length) == 0);
}

static const char *add_outline(Speller *s, const char *at)
{
    OutlinedRegion region = {.text = at, .first_op = tj_skip_space(at + 1)};
    if (*region.first_op == '^') {
        const char *colon = tj_skip_space(tj_token_end(region.first_op));
        colon = *colon == '(' ? tj_after_brackets(colon) : colon;
        region.first_op = tj_skip_space(tj_token_end(colon));
    }
    const char *end = region.first_op;
    const char *last = NULL;
    while (*end && !strchr("^})]", *end)) {
        last = end;
        end = tj_op_end(end);
    }
    if (*end != '}') {
        give_up(s);
        return NULL;
    }
    if (last && may_be_terminator(s, last)) {
        bool has_region = false;
        for (const char *token = last; token < end; token = tj_skip_space(tj_token_end(token)))
            has_region |= *token == '{' && tj_opens_region(token);
        region.terminator = has_region ? NULL : last;
    }
    s->braces++;
    bool ok =
        add(s, "{ ") && add_range(s, tj_skip_space(at + 1), region.first_op) && add(s, "... ");
    s->is_in_terminator = true;
    ok = ok && (!region.terminator || add_range(s, region.terminator, end));
    s->is_in_terminator = false;
    s->braces--;
    ok = ok && add_space(s) && add(s, "} ") && TJ_PUSH(&s->l->local, s->spelling->regions, region);
    return ok ? tj_skip_space(end + 1) : NULL;
}

static bool add_marker_if_due(Speller *s, const char *at)
{
    const Spelling *spelling = s->spelling;
    if (s->num_regions == spelling->regions.count ||
        spelling->regions.at[s->num_regions].first_op != at)
        return true;
    return add_number(s, " \"tjit.region\"() {index = ", s->num_regions++) &&
           add(s, "} : () -> () ");
}

/* Whether the token means something only with the rest of the module. */
static bool needs_module(const Speller *s, const char *at)
{
    if (s->mode == SPELL_MARKED)
        return false;
    return *at == '@' || tj_is_word(at, "dense_resource") ||
           (!s->depth && tj_is_word(at, "tensor"));
}

/* Returns the next token to add, or NULL after an error. */
static const char *add_token(Speller *s, const char *at)
{
    Text token = {at, (size_t)(tj_token_end(at) - at)};
    const char *next = tj_skip_space(at + token.length);
    if (!token.length || needs_module(s, at)) {
        give_up(s);
        return NULL;
    }
    if (tj_is_word(at, "loc") && *next == '(')
        return tj_after_brackets(next);
    if (tj_is_word(at, "memref") && *next == '<')
        return add_memref(s, at);
    if (*at == '{' && s->mode == SPELL_OUTLINE && !s->braces && tj_opens_region(at))
        return add_outline(s, at);
    s->braces += (*at == '{') - (*at == '}');
    s->depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
    bool ok = *at == '%'                 ? add_value(s, token)
              : *at == '#' || *at == '!' ? add_alias(s, token)
                                         : add_bytes(s, at, token.length);
    return ok && (next == at + token.length || add_space(s)) ? next : NULL;
}

static bool add_range(Speller *s, const char *at, const char *end)
{
    while (at && at < end)
        at = s->mode != SPELL_MARKED || add_marker_if_due(s, at) ? add_token(s, at) : NULL;
    return at != NULL;
}

static bool add_signature(Speller *s, const char *kind)
{
    const Spelling *spelling = s->spelling;
    bool ok = add(s, kind) && add(s, "(");
    for (uint32_t i = 0; ok && i < spelling->operands.count; i++)
        ok = add_number(s, i ? ", %a" : "%a", i) && add(s, ": ") &&
             add_type(s, spelling->operands.at[i].type);
    uint32_t num_results = spelling->op->num_named_results;
    return ok && add(s, ") { ") &&
           (!num_results || (add_number(s, "%r:", num_results) && add(s, " = ")));
}

bool tj_spell(Spelling *spelling, const char *kind, SpellMode mode)
{
    if (mode != SPELL_MARKED)
        *spelling = (Spelling){.l = spelling->l,
                               .p = spelling->p,
                               .op = spelling->op,
                               .end = tj_op_end(spelling->op->start)};
    Speller s = {.spelling = spelling, .l = spelling->l, .p = spelling->p, .mode = mode};
    if (!add_range(&s, spelling->op->start, spelling->end) || !add_space(&s))
        return false;
    Chars body = s.text;
    s.text = (Chars){0};
    bool ok = add_signature(&s, kind) && add_bytes(&s, body.at, body.count) && add(&s, "}");
    spelling->key = s.text;
    return ok;
}
