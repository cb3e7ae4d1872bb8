/* Finds where attributes end, keeps aliases, and decodes the simple kinds. */
#include "read/core.h"
#include "read/verify/verify.h"

/* Padded like the text, since it is read the same way. */
const char tj_unit_attr[TEXT_PADDING] = "unit";

typedef struct Alias {
    Text text;
    TypeRef type;
} Alias;

typedef struct Aliases {
    NameMap by_name;
    TJ_ARRAY(Alias) list;
} Aliases;

Text tj_sigil_name_at(const char *at)
{
    size_t length = 1;
    while (tj_char_is(at[length], CHAR_NAME))
        length++;
    return (Text){at, length};
}

static Alias find_alias(Reader *r, Text name)
{
    uint32_t index = r->aliases ? tj_map_find(&r->aliases->by_name, 0, name) : 0;
    return index ? r->aliases->list.at[index - 1] : (Alias){0};
}

const char *tj_find_alias(Reader *r, Text name)
{
    return find_alias(r, name).text.at;
}

Text tj_alias_text(Reader *r, Text name)
{
    return find_alias(r, name).text;
}

TypeRef tj_find_type_alias(Reader *r, Text name)
{
    return find_alias(r, name).type;
}

bool tj_parse_alias_definition(Reader *r)
{
    Text name = tj_sigil_name_at(r->at);
    if (!r->aliases)
        r->aliases = TJ_NEW_ZEROED(r->scratch, Aliases, 1);
    if (memchr(name.at, '.', name.length))
        return tj_error_at(r, name.at, "the name of an alias cannot have a '.'");
    if (tj_find_alias(r, name))
        return tj_error_at(r, name.at, "the alias %.*s is defined twice", (int)name.length,
                           name.at);
    tj_advance(r, name.length);
    if (!r->aliases || !tj_expect(r, '='))
        return false;
    if (*name.at == '!')
        tj_eat_word(r, "type"); /* as MLIR 14 wrote it */
    Alias alias = {.text.at = r->at};
    if (*name.at == '!')
        alias.type = tj_parse_type(r);
    else if (tj_needs_verifying(r, r->at))
        tj_verify_attr_here(r);
    else
        tj_parse_attr(r);
    if (tj_failed(r->diag))
        return false;
    alias.text.length = (size_t)(r->at - alias.text.at);
    if (*alias.text.at == *name.at && tj_find_alias(r, tj_sigil_name_at(alias.text.at)))
        alias.text = tj_alias_text(r, tj_sigil_name_at(alias.text.at));
    return TJ_PUSH(r->scratch, r->aliases->list, alias) &&
           tj_map_add(&r->aliases->by_name, r->scratch, 0, name, r->aliases->list.count);
}

static bool skip_number(Reader *r)
{
    tj_eat(r, '-');
    const char *at = r->at;
    if (!tj_char_is(*at, CHAR_DIGIT))
        return tj_expected(r, "a number");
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
    r->at = tj_skip_space(at);
    return true;
}

static bool skip_symbol(Reader *r)
{
    do {
        if (*r->at != '@' || (r->at[1] != '"' && !tj_char_is(r->at[1], CHAR_LETTER)))
            return tj_expected(r, "a symbol such as @name");
        if (*++r->at != '"')
            tj_advance(r, tj_word_at(r->at).length);
        else if (!tj_skip_string(r))
            return false;
    } while (tj_eat_text(r, "::"));
    return true;
}

static bool skip_keyword_attr(Reader *r)
{
    switch (tj_eat_one_of(r, "true false unit distinct dense array affine_map affine_set strided "
                             "loc dense_resource sparse")) {
    case -1:
        if (!tj_char_is(*r->at, CHAR_LETTER) && *r->at != '!' && *r->at != '(')
            return tj_expected(r, "an attribute");
        return tj_parse_type(r) != NULL;
    case 0:
    case 1:
    case 2: return true;
    case 3: return tj_skip_brackets(r) && (*r->at != '<' || tj_skip_brackets(r));
    default: return tj_skip_brackets(r);
    }
}

static Attr parse_hash_attr(Reader *r)
{
    Text name = tj_sigil_name_at(r->at);
    tj_advance(r, name.length);
    if (*r->at == '<' && r->at == name.at + name.length)
        return tj_skip_brackets(r) ? name.at : NULL;
    if (memchr(name.at, '.', name.length))
        return name.at;
    Attr attr = tj_find_alias(r, name);
    if (!attr)
        tj_error_at(r, name.at, "the alias %.*s is not defined before this use", (int)name.length,
                    name.at);
    return attr;
}

Attr tj_parse_untyped_attr(Reader *r)
{
    Attr attr = r->at;
    bool is_read;
    switch (*attr) {
    case '#': return parse_hash_attr(r);
    case '"': is_read = tj_skip_string(r); break;
    case '@': is_read = skip_symbol(r); break;
    case '[':
    case '{':
    case '<': is_read = tj_skip_brackets(r); break;
    case '-':
    case '0' ... '9': is_read = skip_number(r); break;
    default: is_read = skip_keyword_attr(r);
    }
    return is_read ? attr : NULL;
}

static bool may_have_type(const char *start)
{
    return tj_char_is(*start, CHAR_DIGIT) || *start == '-' || *start == '"' || *start == '#' ||
           memcmp(start, "dense", 5) == 0 || tj_is_word(start, "sparse");
}

Attr tj_parse_attr(Reader *r)
{
    const char *start = r->at;
    Attr attr = tj_parse_untyped_attr(r);
    if (attr == start && *r->at == ':' && may_have_type(start) && !tj_parse_colon_type(r))
        return NULL;
    return attr;
}

bool tj_parse_attr_name(Reader *r, Text *name)
{
    if (*r->at == '"')
        return tj_parse_string(r, name);
    *name = tj_word_at(r->at);
    if (!name->length)
        return tj_expected(r, "the name of an attribute");
    tj_advance(r, name->length);
    return true;
}

bool tj_parse_dictionary(Reader *r, Operation *op)
{
    /* Nearly half of the ops of imported C have this one. */
    Attr number = r->at + strlen("{alignment = ");
    if (memcmp(r->at, "{alignment = ", strlen("{alignment = ")) == 0 &&
        (*number == '1' || *number == '2' || *number == '4' || *number == '8') &&
        memcmp(number + 1, " : i64}", 7) == 0) {
        r->at = tj_skip_space(number + 8);
        return tj_add_attr(r, op, "alignment", number);
    }
    const char *start = r->at;
    if (!tj_expect(r, '{'))
        return false;
    if (tj_eat(r, '}'))
        return true;
    do {
        Text name;
        if (!tj_parse_attr_name(r, &name))
            return false;
        Attr value = tj_eat(r, '=') ? tj_parse_attr(r) : tj_unit_attr;
        if (!value || !TJ_PUSH(r->scratch, op->attrs, (NamedAttr){name.at, name.length, value}))
            return false;
    } while (tj_eat(r, ','));
    const char *end = r->at + 1;
    return tj_expect(r, '}') && tj_verify_dictionary(r, start, end);
}

Attr tj_require_attr(Reader *r, const Operation *op, const char *name)
{
    Attr attr = tj_find_attr(op, name);
    if (!attr)
        tj_op_error(r, "needs the attribute '%s'", name);
    return attr;
}

bool tj_attr_is_present(Reader *r, Attr attr)
{
    return attr || tj_op_error(r, "lacks an attribute that it needs");
}

bool tj_attr_int(Reader *r, Attr attr, int64_t *value)
{
    *value = 0;
    if (!tj_attr_is_present(r, attr))
        return false;
    if (*attr > '9' && (tj_is_word(attr, "true") || tj_is_word(attr, "false"))) {
        *value = *attr == 't';
        return true;
    }
    const char *saved = tj_enter_attr(r, attr);
    bool is_read = tj_parse_int(r, value);
    r->at = saved;
    return is_read;
}

bool tj_attr_string(Reader *r, Attr attr, Text *string)
{
    *string = (Text){"", 0};
    if (!tj_attr_is_present(r, attr))
        return false;
    const char *saved = tj_enter_attr(r, attr);
    bool is_read = tj_parse_string(r, string);
    r->at = saved;
    return is_read;
}

TypeRef tj_attr_as_type(Reader *r, Attr attr)
{
    if (!tj_attr_is_present(r, attr))
        return NULL;
    const char *saved = tj_enter_attr(r, attr);
    TypeRef type = tj_parse_llvm_type(r);
    r->at = saved;
    return type;
}

static TypeRef implied_type(Reader *r, Attr attr)
{
    if (tj_is_word(attr, "true") || tj_is_word(attr, "false"))
        return r->i1;
    const char *at = tj_skip_space(attr + (*attr == '-'));
    if (!tj_char_is(*at, CHAR_DIGIT))
        return r->none;
    while (tj_char_is(*at, CHAR_DIGIT))
        at++;
    return *at == '.' ? r->f64 : r->i64;
}

Attr tj_parse_typed_attr(Reader *r, TypeRef *type)
{
    const char *start = r->at;
    Attr attr = tj_parse_untyped_attr(r);
    if (!attr)
        *type = NULL;
    else if (attr != start)
        *type = tj_attr_type(r, attr);
    else
        *type =
            *r->at == ':' && may_have_type(attr) ? tj_parse_colon_type(r) : implied_type(r, attr);
    return *type ? attr : NULL;
}

TypeRef tj_attr_type(Reader *r, Attr attr)
{
    TypeRef type = NULL;
    if (!tj_attr_is_present(r, attr))
        return NULL;
    const char *saved = tj_enter_attr(r, attr);
    tj_parse_typed_attr(r, &type);
    r->at = saved;
    return type;
}

/* Past `#dialect.name<`, `#dialect<name` or `<`. */
static const char *inside(Attr attr)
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

int tj_attr_enum(Reader *r, Attr attr, const char *words)
{
    if (!tj_attr_is_present(r, attr))
        return -1;
    const char *at = inside(attr);
    int index = tj_word_index(tj_word_at(at + (*at == '"')), words);
    int64_t number;
    if (index < 0 && tj_char_is(*at, CHAR_DIGIT) && tj_attr_int(r, at, &number)) {
        int64_t last = 0;
        for (const char *space = words; *space; space++)
            last += *space == ' ';
        index = number >= 0 && number <= last ? (int)number : -1;
    }
    if (index < 0)
        tj_error_at(r, at, "expected one of: %s", words);
    return index;
}

unsigned tj_attr_flags(Reader *r, Attr attr, const char *words)
{
    int64_t flags = 0;
    if (!attr || (tj_char_is(*attr, CHAR_DIGIT) && tj_attr_int(r, attr, &flags)))
        return (unsigned)flags;
    for (const char *at = inside(attr);; at = tj_skip_space(at + 1)) {
        Text word = tj_word_at(at);
        int index = tj_word_index(word, words);
        flags |= index < 0 ? 0 : (int64_t)1 << index;
        at = tj_skip_space(at + word.length);
        if (!word.length || (*at != ',' && *at != '|'))
            return (unsigned)flags;
    }
}

AttrWalk tj_attr_walk(Reader *r, Attr attr)
{
    if (!attr)
        return (AttrWalk){0};
    if (*attr == '[' || *attr == '{')
        return (AttrWalk){.at = tj_skip_space(attr + 1), .closer = (char)(*attr + 2)};
    if (inside(attr) == attr) {
        tj_error_at(r, attr, "expected an array or a dictionary");
        return (AttrWalk){0};
    }
    return (AttrWalk){.at = inside(attr), .closer = '>'};
}

/* A dialect's own syntax may hold any tokens, so there an item runs to the next comma. */
static Attr parse_free_item(Reader *r)
{
    Attr value = *r->at == '#' ? tj_find_alias(r, tj_sigil_name_at(r->at)) : NULL;
    value = value ? value : r->at;
    while (*r->at && !strchr(",>)]}", *r->at)) {
        if (*r->at == '"' || strchr("([{<", *r->at)) {
            if (!(*r->at == '"' ? tj_skip_string(r) : tj_skip_brackets(r)))
                return NULL;
        } else if (!tj_eat_text(r, "->")) {
            tj_advance(r, 1);
        }
    }
    return value;
}

static Attr parse_item(Reader *r, AttrWalk *walk)
{
    walk->name = (Text){"", 0};
    if (walk->closer == ']')
        return tj_parse_attr(r);
    if (walk->closer == '}') {
        if (!tj_parse_attr_name(r, &walk->name))
            return NULL;
        return tj_eat(r, '=') ? tj_parse_attr(r) : tj_unit_attr;
    }
    Text word = tj_word_at(r->at);
    if (word.length && *tj_skip_space(r->at + word.length) == '=') {
        walk->name = word;
        tj_advance(r, word.length);
        tj_advance(r, 1);
    }
    return parse_free_item(r);
}

bool tj_attr_next(Reader *r, AttrWalk *walk)
{
    if (!walk->at || *walk->at == walk->closer)
        return false;
    const char *saved = tj_enter_attr(r, walk->at);
    walk->value = parse_item(r, walk);
    bool is_read = walk->value && (*r->at == walk->closer || tj_expect(r, ','));
    walk->at = is_read ? r->at : NULL;
    r->at = saved;
    return is_read;
}

uint32_t tj_attr_length(Reader *r, Attr attr)
{
    uint32_t length = 0;
    for (AttrWalk walk = tj_attr_walk(r, attr); tj_attr_next(r, &walk);)
        length++;
    return length;
}

Attr tj_attr_member(Reader *r, Attr attr, const char *name)
{
    for (AttrWalk walk = tj_attr_walk(r, attr); tj_attr_next(r, &walk);)
        if (tj_text_is(walk.name, name))
            return walk.value;
    return NULL;
}
