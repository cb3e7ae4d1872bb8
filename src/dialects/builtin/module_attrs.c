/* What a module says of the machine that it was made for, which must be the one compiled for. */
#include "dialects/dialect.h"
#include "syntax/extent.h"

#include <stdlib.h>

enum { WORD_BITS = 64, STACK_ALIGN_BITS = 128 };

static bool refuse(Lowerer *l, const char *what, Text text)
{
    return tj_refuse(
        l, "has %s '%.*s', which is not that of %s Linux; make the module for that target", what,
        (int)text.length, text.at, l->module->target->name);
}

/* Takes the text up to the next `-`, and that. */
static Text next_field(Text *rest)
{
    const char *dash = memchr(rest->at, '-', rest->length);
    Text field = {rest->at, dash ? (size_t)(dash - rest->at) : rest->length};
    size_t taken = field.length + (dash != NULL);
    *rest = (Text){rest->at + taken, rest->length - taken};
    return field;
}

static bool is_own_triple(const Target *target, Text triple)
{
    if (tj_word_index(next_field(&triple), target->triple_names) < 0)
        return false;
    /* Any vendor may come before the system, and only these may follow. */
    for (bool is_first = true; triple.length; is_first = false) {
        Text field = next_field(&triple);
        bool is_vendor = is_first && triple.length && !tj_text_is(field, "apple");
        if (!is_vendor && tj_word_index(field, "linux gnu musl elf none unknown pc") < 0)
            return false;
    }
    return true;
}

/* Scalars are aligned to their size, rounded up to a power of two and at most 16 bytes. */
static bool is_natural(int64_t size_bits, int64_t align_bits)
{
    int64_t natural_bits = 8;
    while (natural_bits < size_bits && natural_bits < 128)
        natural_bits *= 2;
    return align_bits == natural_bits;
}

/* The types of the spaces that have 32 bits in every layout are refused where they are used. */
static bool is_own_pointer(int64_t space, const int64_t *numbers, uint32_t count)
{
    return space == 270 || space == 271 ||
           (count >= 2 && numbers[0] == WORD_BITS && numbers[1] == WORD_BITS &&
            (count < 4 || numbers[3] == WORD_BITS));
}

/* One field of LLVM's data layout, such as "p270:32:32". */
static bool is_own_field(Text field)
{
    int64_t numbers[5] = {0};
    uint32_t count = 1;
    for (size_t i = 1; i < field.length && count <= 5; i++)
        if (field.at[i] == ':')
            count++;
        else if (tj_char_is(field.at[i], CHAR_DIGIT) && numbers[count - 1] < INT32_MAX)
            numbers[count - 1] = numbers[count - 1] * 10 + field.at[i] - '0';
    switch (field.length ? *field.at : 'e') {
    case 'e':
    case 'm':
    case 'n':
    case 'F': return true;
    case 'p': return is_own_pointer(numbers[0], numbers + 1, count - 1);
    case 'i':
    case 'f': return is_natural(numbers[0], numbers[1]);
    case 'v': return numbers[0] == numbers[1];
    case 'a': return numbers[1] <= 8;
    case 'S': return numbers[0] <= STACK_ALIGN_BITS;
    case 'A':
    case 'G':
    case 'P': return numbers[0] == 0;
    default: return false;
    }
}

static bool check_data_layout(Lowerer *l, Text layout)
{
    while (layout.length) {
        Text field = next_field(&layout);
        if (!is_own_field(field))
            return refuse(l, "the data layout", field);
    }
    return true;
}

static bool is_own_setting(Lowerer *l, Text key, Attr value)
{
    int64_t number = 0;
    if (tj_text_is(key, "dlti.endianness"))
        return tj_attr_is_string(l, value, "little");
    if (tj_text_is(key, "dlti.stack_alignment"))
        return tj_attr_int(l, value, &number) && number <= STACK_ALIGN_BITS;
    if (tj_word_index(
            key, "dlti.alloca_memory_space dlti.program_memory_space dlti.global_memory_space") >=
        0)
        return tj_attr_int(l, value, &number) && number == 0;
    return true;
}

/* `key` is a type or a string. Types of other dialects never reach memory as themselves. */
static bool is_own_entry(Lowerer *l, Text key, Attr value, bool has_triple)
{
    int64_t bits = 0;
    Ints ints;
    if (*key.at == '"')
        return is_own_setting(l, (Text){key.at + 1, key.length - 2}, value);
    if (tj_text_is(key, "index"))
        return tj_attr_int(l, value, &bits) && bits == WORD_BITS;
    const char *digits = key.at + strcspn(key.at, "0123456789 =,");
    bits = strtol(digits, NULL, 10);
    if (tj_is_word(key.at, "!llvm.ptr"))
        return tj_attr_ints(l, value, &ints) && is_own_pointer(bits, ints.at, ints.count);
    bool is_struct = tj_is_word(key.at, "!llvm.struct");
    if (*key.at == '!' && !is_struct)
        return true;
    if (!tj_attr_ints(l, value, &ints) || !ints.count)
        return false;
    /* MLIR's importer writes this for LLVM IR that names neither a layout nor a target. */
    bool is_unstated = !has_triple && tj_text_is(key, "i64") && ints.count == 2 &&
                       ints.at[0] == 32 && ints.at[1] == 64;
    return is_struct ? ints.at[0] <= 8 : is_unstated || is_natural(bits, ints.at[0]);
}

/* At `key = value` or `#dlti.dl_entry<key, value>`. */
static bool check_entry(Parser *p, bool has_triple)
{
    bool is_wrapped = tj_eat_text(p, "#dlti.dl_entry");
    if (is_wrapped && !tj_expect(p, '<'))
        return false;
    Text key = {p->at, 0};
    /* Not read as a type, since it may be one that no program can use. */
    p->at = tj_skip_space(tj_token_end(p->at));
    if (*p->at == '<' && !tj_skip_brackets(p))
        return false;
    for (key.length = (size_t)(p->at - key.at); key.length && key.at[key.length - 1] <= ' ';)
        key.length--;
    if (key.length < (*key.at == '"' ? 2U : 1U))
        return tj_error_at(p->l, key.at, "expected a type or a string");
    Attr value = tj_expect(p, is_wrapped ? ',' : '=') ? tj_parse_attr(p) : NULL;
    if (!value || (is_wrapped && !tj_expect(p, '>')))
        return false;
    return is_own_entry(p->l, key, value, has_triple) || refuse(p->l, "a data layout for", key);
}

static bool check_spec(Lowerer *l, Attr spec, bool has_triple)
{
    Parser *p = TJ_PARSER_AT(l, tj_attr_text(spec));
    if (tj_eat_text(p, "#dlti.dl_spec") && tj_expect(p, '<') && *p->at != '>')
        while (check_entry(p, has_triple) && tj_eat(p, ','))
            continue;
    return !tj_failed(l->diag);
}

/* A C++ library's headers declare a symbol this way, to no effect on the code. */
static bool check_assembly(Lowerer *l, Attr lines)
{
    Text line;
    for (AttrWalk walk = tj_attr_walk(l, lines);
         tj_attr_next(l, &walk) && tj_attr_string(l, walk.value, &line);) {
        bool declares = line.length > strlen(".globl ") &&
                        memcmp(line.at, ".globl ", strlen(".globl ")) == 0 &&
                        !memchr(line.at, ';', line.length) && !memchr(line.at, '\n', line.length);
        if (line.length && !declares)
            return tj_refuse(l, "has assembly outside any function, which is not supported");
    }
    return !tj_failed(l->diag);
}

bool tj_check_module_attrs(Lowerer *l, const Operation *op)
{
    Text triple = {0};
    Text layout = {0};
    Attr attr = tj_find_attr(op, "llvm.target_triple");
    if (attr && tj_attr_string(l, attr, &triple) && triple.length &&
        !is_own_triple(l->module->target, triple))
        return refuse(l, "the target triple", triple);
    attr = tj_find_attr(op, "llvm.data_layout");
    if (attr && !(tj_attr_string(l, attr, &layout) && check_data_layout(l, layout)))
        return false;
    attr = tj_find_attr(op, "dlti.dl_spec");
    return (!attr || check_spec(l, attr, triple.length != 0)) &&
           check_assembly(l, tj_find_attr(op, "llvm.module_asm"));
}
