/* Finds where attributes end, keeps aliases, and decodes the simple kinds. */
#include "syntax/check.h"

typedef struct Alias {
    Text text;
    TypeRef type;
} Alias;

typedef struct Aliases {
    NameMap by_name;
    TJ_ARRAY(Alias) list;
} Aliases;

static Alias find_alias(Lowerer *l, Text name)
{
    uint32_t index = l->aliases ? tj_map_find(&l->aliases->by_name, 0, name) : 0;
    return index ? l->aliases->list.at[index - 1] : (Alias){0};
}

const char *tj_find_alias(Lowerer *l, Text name)
{
    return find_alias(l, name).text.at;
}

Text tj_alias_text(Lowerer *l, Text name)
{
    return find_alias(l, name).text;
}

TypeRef tj_find_type_alias(Lowerer *l, Text name)
{
    return find_alias(l, name).type;
}

bool tj_parse_alias_definition(Parser *p)
{
    Text name = tj_sigil_name_at(p->at);
    if (!p->l->aliases)
        p->l->aliases = TJ_NEW_ZEROED(p->l->scratch, Aliases, 1);
    if (memchr(name.at, '.', name.length))
        return tj_error_at(p->l, name.at, "the name of an alias cannot have a '.'");
    if (tj_find_alias(p->l, name))
        return tj_error_at(p->l, name.at, "the alias %.*s is defined twice", (int)name.length,
                           name.at);
    tj_advance(p, name.length);
    if (!p->l->aliases || !tj_expect(p, '='))
        return false;
    if (*name.at == '!')
        tj_eat_word(p, "type"); /* as MLIR 14 wrote it */
    Alias alias = {.text.at = p->at};
    if (*name.at == '!')
        alias.type = tj_parse_type(p);
    else if (tj_needs_verifying(p->l, p->at))
        tj_verify_attr_here(p);
    else
        tj_parse_attr(p);
    if (tj_failed(p->l->diag))
        return false;
    alias.text.length = (size_t)(p->at - alias.text.at);
    if (*alias.text.at == *name.at && tj_find_alias(p->l, tj_sigil_name_at(alias.text.at)))
        alias.text = tj_alias_text(p->l, tj_sigil_name_at(alias.text.at));
    return TJ_PUSH(p->l->scratch, p->l->aliases->list, alias) &&
           tj_map_add(&p->l->aliases->by_name, p->l->scratch, 0, name, p->l->aliases->list.count);
}

static bool skip_number(Parser *p)
{
    tj_eat(p, '-');
    const char *at = p->at;
    if (!tj_char_is(*at, CHAR_DIGIT))
        return tj_expected(p, "a number");
    bool is_hex = at[0] == '0' && at[1] == 'x' && tj_char_is(at[2], CHAR_HEX);
    for (at += is_hex ? 2 : 0; tj_char_is(*at, is_hex ? CHAR_HEX : CHAR_DIGIT);)
        at++;
    if (*at == '.' && !is_hex) {
        while (tj_char_is(*++at, CHAR_DIGIT))
            ;
        const char *digits = (*at | 32) == 'e' ? at + 1 + (at[1] == '+' || at[1] == '-') : "";
        for (; tj_char_is(*digits, CHAR_DIGIT); at = digits)
            digits++;
    }
    p->at = tj_skip_space(at);
    return true;
}

static bool skip_symbol(Parser *p)
{
    do {
        if (*p->at != '@' || (p->at[1] != '"' && !tj_char_is(p->at[1], CHAR_LETTER)))
            return tj_expected(p, "a symbol such as @name");
        if (*++p->at != '"')
            tj_advance(p, tj_word_at(p->at).length);
        else if (!tj_skip_string(p))
            return false;
    } while (tj_eat_text(p, "::"));
    return true;
}

static bool skip_keyword_attr(Parser *p)
{
    switch (tj_eat_one_of(p, "true false unit distinct dense array affine_map affine_set strided "
                             "loc dense_resource sparse")) {
    case -1:
        if (!tj_char_is(*p->at, CHAR_LETTER) && *p->at != '!' && *p->at != '(')
            return tj_expected(p, "an attribute");
        return tj_parse_type(p) != NULL;
    case 0:
    case 1:
    case 2: return true;
    case 3: return tj_skip_brackets(p) && (*p->at != '<' || tj_skip_brackets(p));
    default: return tj_skip_brackets(p);
    }
}

static const char *parse_hash_attr(Parser *p)
{
    Text name = tj_sigil_name_at(p->at);
    tj_advance(p, name.length);
    if (*p->at == '<' && p->at == name.at + name.length)
        return tj_skip_brackets(p) ? name.at : NULL;
    if (memchr(name.at, '.', name.length))
        return name.at;
    const char *attr = tj_find_alias(p->l, name);
    if (!attr)
        tj_error_at(p->l, name.at, "the alias %.*s is not defined before this use",
                    (int)name.length, name.at);
    return attr;
}

Attr tj_parse_untyped_attr(Parser *p)
{
    const char *attr = p->at;
    bool is_read;
    switch (*attr) {
    case '#': return tj_text_attr(parse_hash_attr(p));
    case '"': is_read = tj_skip_string(p); break;
    case '@': is_read = skip_symbol(p); break;
    case '[':
    case '{':
    case '<': is_read = tj_skip_brackets(p); break;
    case '-':
    case '0' ... '9': is_read = skip_number(p); break;
    default: is_read = skip_keyword_attr(p);
    }
    return is_read ? tj_text_attr(attr) : NULL;
}

static bool may_have_type(const char *start)
{
    return tj_char_is(*start, CHAR_DIGIT) || *start == '-' || *start == '"' || *start == '#' ||
           memcmp(start, "dense", 5) == 0 || tj_is_word(start, "sparse");
}

Attr tj_parse_attr(Parser *p)
{
    const char *start = p->at;
    Attr attr = tj_parse_untyped_attr(p);
    if (attr == tj_text_attr(start) && *p->at == ':' && may_have_type(start) &&
        !tj_parse_colon_type(p))
        return NULL;
    return attr;
}

bool tj_parse_attr_name(Parser *p, Text *name)
{
    if (*p->at == '"')
        return tj_parse_string(p, name);
    *name = tj_word_at(p->at);
    if (!name->length)
        return tj_expected(p, "the name of an attribute");
    tj_advance(p, name->length);
    return true;
}

bool tj_parse_dictionary(Parser *p, Operation *op)
{
    /* Nearly half of the ops of imported C have this one. */
    const char *number = p->at + strlen("{alignment = ");
    if (memcmp(p->at, "{alignment = ", strlen("{alignment = ")) == 0 &&
        (*number == '1' || *number == '2' || *number == '4' || *number == '8') &&
        memcmp(number + 1, " : i64}", 7) == 0) {
        p->at = tj_skip_space(number + 8);
        return tj_add_attr(p->l, op, "alignment", tj_text_attr(number));
    }
    const char *start = p->at;
    if (!tj_expect(p, '{'))
        return false;
    if (tj_eat(p, '}'))
        return true;
    do {
        Text name;
        if (!tj_parse_attr_name(p, &name))
            return false;
        Attr value = tj_eat(p, '=') ? tj_parse_attr(p) : UNIT_ATTR;
        if (!value || !TJ_PUSH(p->l->scratch, op->attrs, (NamedAttr){name.at, name.length, value}))
            return false;
    } while (tj_eat(p, ','));
    const char *end = p->at + 1;
    return tj_expect(p, '}') && tj_verify_dictionary(p->l, start, end);
}

static TypeRef implied_type(Lowerer *l, const char *attr)
{
    if (tj_is_word(attr, "true") || tj_is_word(attr, "false"))
        return l->i1;
    const char *at = tj_skip_space(attr + (*attr == '-'));
    if (!tj_char_is(*at, CHAR_DIGIT))
        return l->none;
    while (tj_char_is(*at, CHAR_DIGIT))
        at++;
    return *at == '.' ? l->f64 : l->i64;
}

Attr tj_parse_typed_attr(Parser *p, TypeRef *type)
{
    const char *start = p->at;
    Attr attr = tj_parse_untyped_attr(p);
    if (!attr)
        *type = NULL;
    else if (attr != tj_text_attr(start))
        *type = tj_attr_type(p->l, attr);
    else
        *type = *p->at == ':' && may_have_type(start) ? tj_parse_colon_type(p)
                                                      : implied_type(p->l, start);
    return *type ? attr : NULL;
}

bool tj_text_int(Lowerer *l, const char *at, int64_t *value)
{
    if (*at > '9' && (tj_is_word(at, "true") || tj_is_word(at, "false"))) {
        *value = *at == 't';
        return true;
    }
    return tj_plain_decimal(at, value) || tj_parse_int(TJ_PARSER_AT(l, at), value);
}

bool tj_text_string(Lowerer *l, const char *at, Text *string)
{
    return tj_parse_string(TJ_PARSER_AT(l, at), string);
}

bool tj_text_name(Lowerer *l, const char *at, Text *name, Text *nested)
{
    *name = *at == '@' ? tj_word_at(at + 1) : (Text){0};
    if (name->length && !nested)
        return true;
    Parser *p = TJ_PARSER_AT(l, at + (*at == '@'));
    if (!(*at == '@' ? tj_parse_attr_name(p, name) : tj_parse_string(p, name)))
        return false;
    return !nested || !tj_eat_text(p, "::") || tj_text_name(l, p->at, nested, NULL);
}

TypeRef tj_text_as_type(Lowerer *l, const char *at)
{
    return tj_parse_llvm_type(TJ_PARSER_AT(l, at));
}

TypeRef tj_text_type(Lowerer *l, const char *at)
{
    TypeRef type = NULL;
    tj_parse_typed_attr(TJ_PARSER_AT(l, at), &type);
    return type;
}

const char *tj_text_inside(const char *attr)
{
    Text name = *attr == '#' ? tj_sigil_name_at(attr) : (Text){attr, 0};
    const char *at = attr + name.length;
    if (*at != '<')
        return attr;
    at = tj_skip_space(at + 1);
    if (!name.length || memchr(name.at, '.', name.length))
        return at;
    at = tj_skip_space(at + tj_word_at(at).length);
    return *at == '<' ? tj_skip_space(at + 1) : at;
}

unsigned tj_text_flags(const char *attr, const char *words)
{
    unsigned flags = 0;
    for (const char *at = tj_text_inside(attr);; at = tj_skip_space(at + 1)) {
        Text word = tj_word_at(at);
        int index = tj_word_index(word, words);
        flags |= index < 0 ? 0 : 1U << index;
        at = tj_skip_space(at + word.length);
        if (!word.length || (*at != ',' && *at != '|'))
            return flags;
    }
}

AttrWalk tj_text_walk(Lowerer *l, const char *at)
{
    if (*at == '[' || *at == '{')
        return (AttrWalk){.at = tj_skip_space(at + 1), .closer = (char)(*at + 2)};
    if (tj_text_inside(at) == at) {
        tj_error_at(l, at, "expected an array or a dictionary");
        return (AttrWalk){0};
    }
    return (AttrWalk){.at = tj_text_inside(at), .closer = '>'};
}

/* A dialect's own syntax may hold any tokens, so there an item runs to the next comma. */
static Attr parse_free_item(Parser *p)
{
    const char *value = *p->at == '#' ? tj_find_alias(p->l, tj_sigil_name_at(p->at)) : NULL;
    value = value ? value : p->at;
    while (*p->at && !strchr(",>)]}", *p->at)) {
        if (*p->at == '"' || strchr("([{<", *p->at)) {
            if (!(*p->at == '"' ? tj_skip_string(p) : tj_skip_brackets(p)))
                return NULL;
        } else if (!tj_eat_text(p, "->")) {
            tj_advance(p, 1);
        }
    }
    return tj_text_attr(value);
}

static Attr parse_item(Parser *p, AttrWalk *walk)
{
    walk->name = (Text){"", 0};
    if (walk->closer == ']')
        return tj_parse_attr(p);
    if (walk->closer == '}') {
        if (!tj_parse_attr_name(p, &walk->name))
            return NULL;
        return tj_eat(p, '=') ? tj_parse_attr(p) : UNIT_ATTR;
    }
    Text word = tj_word_at(p->at);
    if (word.length && *tj_skip_space(p->at + word.length) == '=') {
        walk->name = word;
        tj_advance(p, word.length);
        tj_advance(p, 1);
    }
    return parse_free_item(p);
}

bool tj_text_next(Lowerer *l, AttrWalk *walk)
{
    Parser *p = TJ_PARSER_AT(l, walk->at);
    walk->value = parse_item(p, walk);
    bool is_read = walk->value && (*p->at == walk->closer || tj_expect(p, ','));
    walk->at = is_read ? p->at : NULL;
    return is_read;
}

Text tj_text_extent(Lowerer *l, const char *at)
{
    Parser *p = TJ_PARSER_AT(l, at);
    const char *end = tj_parse_attr(p) ? p->at : at;
    while (end > at && tj_char_is(end[-1], CHAR_SPACE))
        end--;
    return (Text){at, (size_t)(end - at)};
}

static bool expect_end(Parser *p, const char *end)
{
    return p->at == end || tj_expected(p, "the end of the spelling");
}

Attr tj_spelled_attr(Lowerer *l, Text spelling)
{
    const char *text = tj_padded_copy(l->scratch, spelling);
    if (!text)
        return NULL;
    Parser *p = TJ_PARSER_AT(l, tj_skip_space(text));
    Attr attr = tj_attr_here(p);
    return tj_verify_attr_here(p) && expect_end(p, text + spelling.length) ? attr : NULL;
}

TypeRef tj_spelled_type(Lowerer *l, Text spelling)
{
    const char *text = tj_padded_copy(&l->local, spelling);
    Parser *p = TJ_PARSER_AT(l, text ? tj_skip_space(text) : NULL);
    TypeRef type = text ? tj_parse_type(p) : NULL;
    return type && expect_end(p, text + spelling.length) ? type : NULL;
}
