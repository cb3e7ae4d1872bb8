/* The syntax of types. One that ends in `>` is remembered by its spelling, since imported C repeats
 * a struct of a thousand characters at every access. */
#include "base/hash.h"
#include "read/core.h"
#include "read/limits.h"
#include "read/verify/verify.h"

enum { MAX_HASHED_WORDS = 6, MAX_PROBES = 8 };

static const char opaque_llvm_types[] = "metadata token label target x86_amx x86_mmx ppc_fp128";

typedef TypeRef TypeParser(Reader *r, const char *start);

static TypeRef fail(bool reported)
{
    (void)reported;
    return NULL;
}

/* Of the text up to the first `>`, which is within the type. */
static inline uint32_t hash_spelling(const char *at)
{
    uint64_t hash = 0;
    for (unsigned i = 0; i < MAX_HASHED_WORDS; i++, at += sizeof hash) {
        uint64_t word = tj_eight_chars(at);
        uint64_t marked = word ^ EACH_BYTE('>');
        uint64_t closers = (marked - EACH_BYTE(1)) & ~marked & EACH_BYTE(0x80);
        if (closers)
            return (uint32_t)tj_hash_mix(hash, word & (closers ^ (closers - 1)));
        hash = tj_hash_mix(hash, word);
    }
    return (uint32_t)hash;
}

/* `parse` starts after the keyword and its `<`, and stops at the `>`. */
static TypeRef parse_angled(Reader *r, size_t keyword_length, TypeParser *parse)
{
    const char *start = r->at;
    const TypeTable *table = r->types;
    uint32_t hash = hash_spelling(start);
    bool is_in_text = start >= r->text && start < r->end;
    SpelledType *entry = NULL;
    for (uint32_t i = 0; is_in_text && i < MAX_PROBES; i++) {
        entry = &table->spellings[(hash + i) & table->spelling_mask];
        if (!entry->type)
            break;
        if (entry->hash == hash && entry->length <= (size_t)(r->end - start) &&
            memcmp(entry->at, start, entry->length) == 0) {
            tj_advance(r, entry->length);
            return entry->type;
        }
    }
    tj_advance(r, keyword_length);
    if (!tj_expect(r, '<') || !tj_descend(r))
        return NULL;
    TypeRef type = parse(r, start);
    r->depth--;
    const char *closer = r->at;
    if (!type || !tj_expect(r, '>'))
        return NULL;
    if (entry)
        *entry = (SpelledType){start, (uint32_t)(closer + 1 - start), hash, type};
    return type;
}

/* Its name is its text, with aliases resolved and white space only between words. */
typedef TJ_ARRAY(char) Chars;

static bool append_spelling(Reader *r, Chars *name, const char *at, const char *end)
{
    for (bool is_quoted = false; at < end;) {
        const char *next = is_quoted ? at : tj_skip_space(at);
        if (next != at) {
            if (next < end && name->count && tj_char_is(name->at[name->count - 1], CHAR_WORD) &&
                tj_char_is(*next, CHAR_WORD) && !TJ_PUSH(&r->local, *name, ' '))
                return false;
            at = next;
            continue;
        }
        Text alias = !is_quoted && (*at == '!' || *at == '#') ? tj_sigil_name_at(at) : (Text){0};
        Text body = alias.length ? tj_alias_text(r, alias) : alias;
        if (body.length) {
            if (name->count > 1 << 20)
                return tj_past_limit(r, "a type is spelled with more than a million characters");
            if (!tj_descend(r) || !append_spelling(r, name, body.at, body.at + body.length))
                return false;
            r->depth--;
            at += alias.length;
            continue;
        }
        if (is_quoted && *at == '\\' && !TJ_PUSH(&r->local, *name, *at++))
            return false;
        is_quoted ^= *at == '"' && at[-1] != '\\';
        if (!TJ_PUSH(&r->local, *name, *at++))
            return false;
    }
    return true;
}

static const char *spelling_of(Reader *r, const char *start, const char *end)
{
    Chars name = {0};
    return append_spelling(r, &name, start, end) && TJ_PUSH(&r->local, name, 0) ? name.at : NULL;
}

static TypeRef named_by_spelling(Reader *r, TypeKind kind, const char *start, const char *end)
{
    SourceType key = {.kind = kind, .name = spelling_of(r, start, end)};
    return key.name ? tj_type_intern(r, &key) : NULL;
}

static TypeRef parse_opaque(Reader *r, TypeKind kind, size_t name_length)
{
    const char *start = r->at;
    tj_advance(r, name_length);
    if (*r->at == '<' && !tj_skip_brackets(r))
        return NULL;
    return named_by_spelling(r, kind, start, r->at);
}

/* `4x?x[8]x`. The lexer's rules do not hold here: `0x4` is two sizes. */
bool tj_parse_shape(Reader *r, int64_t *shape, uint32_t *rank, uint64_t *scalable)
{
    for (*rank = 0;; ++*rank) {
        bool is_scalable = scalable && tj_eat(r, '[');
        if (!is_scalable && *r->at != '?' && !tj_char_is(*r->at, CHAR_DIGIT))
            return true;
        if (*rank == MAX_RANK)
            return tj_past_limit(r, "a rank is above %d", MAX_RANK);
        int64_t *size = &shape[*rank];
        if (*r->at == '?' || (r->at[0] == '0' && r->at[1] == 'x')) {
            *size = *r->at == '?' ? DYNAMIC : 0;
            tj_advance(r, 1);
        } else if (!tj_parse_int(r, size) || *size < 0) {
            return tj_error_at(r, r->at, "the size before this is out of range");
        }
        if ((is_scalable && !tj_expect(r, ']')) || !tj_expect(r, 'x'))
            return false;
        if (is_scalable)
            *scalable |= (uint64_t)1 << *rank;
    }
}

static TypeRef parse_vector(Reader *r, const char *start)
{
    int64_t shape[MAX_RANK];
    uint32_t rank;
    uint64_t scalable = 0;
    TypeRef element = tj_parse_shape(r, shape, &rank, &scalable) ? tj_parse_type(r) : NULL;
    if (element && !element->bits && element->kind != TYPE_FOREIGN && element->kind != TYPE_INTEGER)
        return fail(tj_error_at(r, start, "a vector cannot hold %s", tj_type_text(r, element)));
    return element ? tj_type_scalable_vector(r, element, rank, shape, scalable) : NULL;
}

static bool parse_stride(Reader *r, int64_t *stride)
{
    *stride = DYNAMIC;
    return tj_eat(r, '?') || (tj_parse_int(r, stride) &&
                              (*stride != DYNAMIC ||
                               tj_error_at(r, r->at, "the number before this is out of range")));
}

static bool parse_strides(Reader *r, const char *place, uint32_t rank, int64_t *strides)
{
    uint32_t count = 0;
    if (!tj_expect(r, '['))
        return false;
    for (; *r->at != ']' && count < rank; count++)
        if ((count && !tj_expect(r, ',')) || !parse_stride(r, &strides[count]))
            return false;
    return (count == rank && tj_eat(r, ']')) ||
           tj_error_at(r, place, "a memref of rank %u needs %u strides", rank, rank);
}

static bool parse_strided(Reader *r, Attr layout, uint32_t rank, int64_t *strides, int64_t *offset)
{
    const char *saved = tj_enter_attr(r, layout);
    if (!tj_expect_word(r, "strided") || !tj_expect(r, '<') ||
        !parse_strides(r, layout, rank, strides))
        return false;
    if (tj_eat(r, ',') &&
        !(tj_expect_word(r, "offset") && tj_expect(r, ':') && parse_stride(r, offset)))
        return false;
    if (!tj_expect(r, '>'))
        return false;
    r->at = saved;
    return true;
}

/* LLVM gives these to x86's segments and to pointers of 32 bits. Any other is ordinary memory. */
static bool check_address_space(Reader *r, int64_t space)
{
    return !((space >= 256 && space <= 258) || space == 270 || space == 271) ||
           tj_refuse(r, "cannot use the address space %d, which is not ordinary memory",
                     (int)space);
}

static TypeRef with_memory_space(Reader *r, TypeRef plain, Attr space)
{
    int64_t number = 0;
    if (!plain || !space)
        return plain;
    SourceType key = {.kind = plain->kind,
                      .element = plain->element,
                      .rank = plain->rank,
                      .shape = plain->shape,
                      .strides = plain->strides,
                      .offset = plain->offset,
                      .has_layout = plain->has_layout};
    if (tj_char_is(*space, CHAR_DIGIT)) {
        if (!tj_attr_int(r, space, &number) || tj_attr_type(r, space) == r->f64)
            return fail(tj_error_at(r, space, "expected a memory space"));
        if (!check_address_space(r, number))
            return NULL;
        key.memory_space = (uint32_t)number;
    } else if (!strchr("#\"{tf", *space)) {
        return fail(tj_error_at(r, space, "expected a memory space"));
    } else {
        const char *saved = tj_enter_attr(r, space);
        key.name = tj_parse_attr(r) ? spelling_of(r, space, r->at) : NULL;
        r->at = saved;
    }
    return tj_failed(r->diag) ? NULL : tj_type_intern(r, &key);
}

static bool is_memref_element(TypeRef type)
{
    return type->kind != TYPE_NONE && type->kind != TYPE_POINTER && type->kind != TYPE_FUNCTION &&
           type->kind != TYPE_STRUCT && type->kind != TYPE_ARRAY && type->kind != TYPE_TUPLE &&
           type->kind != TYPE_TENSOR;
}

static TypeRef parse_memref(Reader *r, const char *start)
{
    int64_t shape[MAX_RANK];
    int64_t strides[MAX_RANK];
    int64_t offset = 0;
    uint32_t rank = 0;
    bool is_unranked = tj_eat(r, '*');
    if (!(is_unranked ? tj_expect(r, 'x') : tj_parse_shape(r, shape, &rank, NULL)))
        return NULL;
    TypeRef element = tj_parse_type(r);
    bool has_more = element && tj_eat(r, ',');
    if (element && r->unverified_bytes && !is_memref_element(element))
        return fail(tj_error_at(r, start, "a memref cannot hold %s", tj_type_text(r, element)));
    bool is_plain = !(has_more && !is_unranked && tj_eat_word(r, "offset"));
    if (!is_plain) { /* `offset: 4, strides: [2, 1]`, as MLIR 15 wrote it */
        if (!tj_expect(r, ':') || !parse_stride(r, &offset) || !tj_expect(r, ',') ||
            !tj_expect_word(r, "strides") || !tj_expect(r, ':') ||
            !parse_strides(r, start, rank, strides))
            return NULL;
        has_more = tj_eat(r, ',');
    }
    Attr space = has_more ? tj_parse_attr(r) : NULL;
    if (tj_failed(r->diag))
        return NULL;
    if (is_unranked)
        return with_memory_space(
            r, tj_type_intern(r, &(SourceType){.kind = TYPE_UNRANKED, .element = element}), space);
    if (is_plain && space && (tj_is_word(space, "strided") || tj_is_word(space, "affine_map"))) {
        Attr layout = space;
        space = tj_eat(r, ',') ? tj_parse_attr(r) : NULL;
        is_plain = false;
        bool is_strided =
            *layout == 's' ? parse_strided(r, layout, rank, strides, &offset)
                           : tj_layout_strides(r, layout, rank, shape, strides, &offset, &is_plain);
        if (tj_failed(r->diag))
            return NULL;
        if (!is_strided)
            return named_by_spelling(r, TYPE_FOREIGN, start, r->at + (*r->at == '>'));
    }
    return with_memory_space(
        r, tj_type_memref(r, element, rank, shape, is_plain ? NULL : strides, offset, 0), space);
}

static TypeRef parse_complex(Reader *r, const char *start)
{
    TypeRef element = tj_parse_type(r);
    if (element && element->kind != TYPE_FLOAT && element->kind != TYPE_INTEGER)
        return fail(tj_error_at(r, start, "a complex cannot hold %s", tj_type_text(r, element)));
    return tj_type_complex(r, element);
}

/* Pushes `T, U` up to the closer, which is left. */
static bool parse_members(Reader *r, TypeRef (*parse)(Reader *r), char closer)
{
    if (*r->at == closer)
        return true;
    do {
        if (*r->at == '.')
            return true;
        if (!tj_push_member(r, parse(r)))
            return false;
    } while (tj_eat(r, ','));
    return true;
}

static bool parse_members_in_parentheses(Reader *r, TypeRef (*parse)(Reader *r))
{
    return tj_expect(r, '(') && parse_members(r, parse, ')') && tj_expect(r, ')');
}

static TypeRef parse_tuple(Reader *r, const char *start)
{
    (void)start;
    uint32_t base = r->types->stack.count;
    if (!parse_members(r, tj_parse_type, '>'))
        return NULL;
    return tj_type_of_members(r, (SourceType){.kind = TYPE_TUPLE}, base);
}

static TypeRef parse_function(Reader *r)
{
    uint32_t base = r->types->stack.count;
    if (!tj_descend(r) || !parse_members_in_parentheses(r, tj_parse_type) || !tj_expect_arrow(r))
        return NULL;
    SourceType key = {.kind = TYPE_FUNCTION, .num_inputs = r->types->stack.count - base};
    if (!(*r->at == '(' ? parse_members_in_parentheses(r, tj_parse_type)
                        : tj_push_member(r, tj_parse_type(r))))
        return NULL;
    r->depth--;
    return tj_type_of_members(r, key, base);
}

/* A member, an element or a parameter in the llvm dialect. */
static TypeRef parse_llvm_part(Reader *r)
{
    const char *start = r->at;
    TypeRef type = tj_parse_llvm_type(r);
    if (type && type->is_llvm && tj_needs_verifying(r, start))
        return fail(tj_error_at(r, start, "%s cannot be part of a type", tj_type_text(r, type)));
    return type;
}

static TypeRef parse_llvm_function(Reader *r, const char *start)
{
    uint32_t base = r->types->stack.count;
    TypeRef result = tj_parse_llvm_type(r);
    if (result && result->kind == TYPE_FUNCTION && result->is_llvm)
        return fail(tj_error_at(r, start, "a function cannot return a function"));
    if (!result || !tj_expect(r, '(') || !parse_members(r, parse_llvm_part, ')'))
        return NULL;
    SourceType key = {.kind = TYPE_FUNCTION, .is_llvm = true, .is_variadic = tj_eat_text(r, "...")};
    key.num_inputs = r->types->stack.count - base;
    if (!tj_expect(r, ')') || (result->kind != TYPE_NONE && !tj_push_member(r, result)))
        return NULL;
    return tj_type_of_members(r, key, base);
}

static TypeRef parse_array(Reader *r, const char *start)
{
    int64_t shape[MAX_RANK];
    uint32_t rank;
    if (!tj_parse_shape(r, shape, &rank, NULL))
        return NULL;
    if (rank != 1 || shape[0] < 0)
        return fail(
            tj_error_at(r, start, "an array needs one constant size, as in 'array<4 x i8>'"));
    return tj_type_array(r, parse_llvm_part(r), (uint64_t)shape[0]);
}

static TypeRef refuse_second_body(Reader *r, const char *start, TypeRef named)
{
    return fail(tj_error_at(r, start, "struct \"%s\" already has another body", named->name));
}

static TypeRef parse_struct(Reader *r, const char *start)
{
    TypeRef named = NULL;
    if (*r->at == '"') {
        Text name;
        SourceType key = {.kind = TYPE_STRUCT, .is_opaque = true};
        key.name =
            tj_parse_string(r, &name) ? tj_arena_string(&r->local, name.at, name.length) : NULL;
        named = key.name ? tj_type_intern(r, &key) : NULL;
        if (named && *r->at != ',' && !r->types->num_open_structs && tj_needs_verifying(r, start))
            return fail(tj_expected(r, "',' and the struct's body"));
        if (!named || !tj_eat(r, ','))
            return named;
        if (tj_eat_word(r, "opaque"))
            return named->is_opaque ? named : refuse_second_body(r, start, named);
    }
    uint32_t base = r->types->stack.count;
    SourceType key = {.kind = TYPE_STRUCT, .is_packed = tj_eat_word(r, "packed")};
    r->types->num_open_structs++;
    bool is_read = parse_members_in_parentheses(r, parse_llvm_part);
    r->types->num_open_structs--;
    TypeRef body = is_read ? tj_type_of_members(r, key, base) : NULL;
    if (!body || !named)
        return body;
    return tj_type_set_body(r, named, body) ? named : refuse_second_body(r, start, named);
}

/* A pointee, as MLIR 17 and older wrote it, changes nothing. */
static TypeRef parse_pointer(Reader *r, const char *start)
{
    if (r->options->is_strict && !tj_char_is(*r->at, CHAR_DIGIT))
        return fail(tj_error_at(r, start, "pointers no longer have a pointee"));
    r->has_older_syntax |= !tj_char_is(*r->at, CHAR_DIGIT);
    int64_t space = 0;
    bool has_space = tj_char_is(*r->at, CHAR_DIGIT) || (tj_parse_llvm_type(r) && tj_eat(r, ','));
    if ((has_space && !tj_parse_int(r, &space)) || tj_failed(r->diag))
        return NULL;
    if (!(uint32_t)space)
        return r->ptr;
    if (!check_address_space(r, space))
        return NULL;
    return tj_type_intern(
        r, &(SourceType){.kind = TYPE_POINTER, .bits = 64, .memory_space = (uint32_t)space});
}

/* `!llvm.vec<4 x ptr>`, of MLIR 20 and older. */
static TypeRef parse_llvm_vector(Reader *r, const char *start)
{
    if (r->options->is_strict)
        return fail(tj_error_at(r, start, "!llvm.vec is now written as a vector"));
    r->has_older_syntax = true;
    int64_t shape[MAX_RANK];
    uint32_t rank;
    TypeRef element = tj_parse_shape(r, shape, &rank, NULL) ? tj_parse_llvm_type(r) : NULL;
    if (element && !element->bits)
        return fail(tj_error_at(r, start, "a vector cannot hold %s", tj_type_text(r, element)));
    return element ? tj_type_vector(r, element, rank, shape) : NULL;
}

/* The keyword is `prefix` characters on. False if it is none of the llvm dialect's. */
static inline bool parse_llvm_keyword(Reader *r, size_t prefix, TypeRef *type)
{
    const char *word = r->at + prefix;
    if (tj_is_word(word, "ptr")) {
        const char *next = tj_skip_space(word + 3);
        if (*next == '<') {
            *type = parse_angled(r, prefix + 3, parse_pointer);
        } else {
            *type = r->ptr;
            r->at = next;
        }
    } else if (tj_is_word(word, "struct")) {
        *type = parse_angled(r, prefix + 6, parse_struct);
    } else if (tj_is_word(word, "array")) {
        *type = parse_angled(r, prefix + 5, parse_array);
    } else if (tj_is_word(word, "func")) {
        *type = parse_angled(r, prefix + 4, parse_llvm_function);
    } else if (tj_is_word(word, "vec")) {
        *type = parse_angled(r, prefix + 3, parse_llvm_vector);
    } else if (tj_is_word(word, "void")) {
        tj_advance(r, prefix + 4);
        *type = tj_type_intern(r, &(SourceType){.kind = TYPE_NONE, .is_llvm = true});
    } else {
        return false;
    }
    return true;
}

static TypeRef parse_dialect_type(Reader *r)
{
    TypeRef type;
    if (memcmp(r->at, "!llvm.", 6) == 0 && parse_llvm_keyword(r, 6, &type))
        return type;
    Text name = tj_sigil_name_at(r->at);
    if (memcmp(name.at, "!llvm.", 6) == 0 &&
        tj_word_index(tj_word_at(name.at + 6), opaque_llvm_types) < 0)
        return fail(
            tj_error_at(r, r->at, "the llvm dialect has no type %.*s", (int)name.length, name.at));
    if (memchr(name.at, '.', name.length) || name.at[name.length] == '<')
        return parse_opaque(r, TYPE_FOREIGN, name.length);
    type = tj_find_type_alias(r, name);
    if (!type)
        return fail(tj_error_at(r, r->at, "the alias %.*s is not defined before this use",
                                (int)name.length, name.at));
    tj_advance(r, name.length);
    return type;
}

static TypeRef parse_integer(Reader *r, size_t prefix, Signedness signedness)
{
    const char *at = r->at + prefix;
    uint32_t bits = 0;
    for (; tj_char_is(*at, CHAR_DIGIT) && bits <= MAX_GENERATED_INTEGER_BITS; at++)
        bits = bits * 10 + (uint32_t)(*at - '0');
    if (bits > MAX_GENERATED_INTEGER_BITS)
        return fail(tj_fail(r->diag, TJIT_ERR_RANGE, tj_source(r, r->at),
                            "an integer has at most %d bits", MAX_GENERATED_INTEGER_BITS));
    if (at == r->at + prefix || tj_char_is(*at, CHAR_WORD))
        return fail(tj_expected(r, "a type"));
    r->at = tj_skip_space(at);
    return tj_type_integer(r, bits, signedness);
}

static TypeRef parse_rare_type(Reader *r)
{

    int format = tj_eat_one_of(r, "f16 bf16 f32 f64 f80 f128");
    if (format >= 0)
        return tj_type_float(r, (FloatFormat)format);
    Text word = tj_word_at(r->at);
    uint32_t bits = tj_small_float_bits(word);
    if (bits) {
        SourceType key = {.kind = TYPE_FLOAT, .format = FLOAT_OTHER, .bits = bits};
        tj_advance(r, word.length);
        key.name = tj_arena_string(&r->local, word.at, word.length);
        return key.name ? tj_type_intern(r, &key) : NULL;
    }
    if (tj_text_is(word, "complex"))
        return parse_angled(r, word.length, parse_complex);
    if (tj_text_is(word, "tuple"))
        return parse_angled(r, word.length, parse_tuple);
    if (tj_text_is(word, "tensor"))
        return parse_opaque(r, TYPE_TENSOR, word.length);
    return tj_eat_word(r, "none") ? r->none : fail(tj_expected(r, "a type"));
}

TJ_APART static TypeRef parse_any_type(Reader *r)
{
    switch (*r->at) {
    case '!': return parse_dialect_type(r);
    case '(': return parse_function(r);
    case 'i': return parse_integer(r, 1, SIGNLESS);
    case 'm':
        return tj_is_word(r->at, "memref") ? parse_angled(r, 6, parse_memref) : parse_rare_type(r);
    case 'v':
        return tj_is_word(r->at, "vector") ? parse_angled(r, 6, parse_vector) : parse_rare_type(r);
    case 's':
    case 'u':
        if (r->at[1] == 'i')
            return parse_integer(r, 2, *r->at == 's' ? SIGNED : UNSIGNED);
        return parse_rare_type(r);
    default: return parse_rare_type(r);
    }
}

TJ_APART static TypeRef end_type_slowly(Reader *r, const char *end, TypeRef type)
{
    r->at = tj_skip_long_space(end);
    return type;
}

static inline TypeRef end_type(Reader *r, const char *end, TypeRef type)
{
    end += *end == ' ';
    if (!tj_starts_token(*end))
        return end_type_slowly(r, end, type);
    r->at = end;
    return type;
}

/* Whether the text at `at` is the entry's, for one of at least eight characters. */
static inline bool is_spelled_as(const SpelledType *entry, const char *at)
{
    size_t last = entry->length - sizeof(uint64_t);
    for (size_t i = 0; i < last; i += sizeof(uint64_t))
        if (tj_eight_chars(entry->at + i) != tj_eight_chars(at + i))
            return false;
    return tj_eight_chars(entry->at + last) == tj_eight_chars(at + last);
}

/* A short type that ends in `>`, if the first place where it would be remembered has it. */
TJ_APART static TypeRef parse_remembered_type(Reader *r)
{
    const TypeTable *table = r->types;
    const SpelledType *entry = &table->spellings[hash_spelling(r->at) & table->spelling_mask];
    if (entry->length < sizeof(uint64_t) || entry->length > TEXT_PADDING ||
        !is_spelled_as(entry, r->at))
        return parse_any_type(r);
    return end_type(r, r->at + entry->length, entry->type);
}

#define TAKE_IF(word, type)                                                                        \
    if (tj_is_word(at, word))                                                                      \
    return end_type(r, at + strlen(word), type)

/* The commonest types come first, in a function that needs no frame. */
TypeRef tj_parse_type(Reader *r)
{
    const char *at = r->at;
    if (*at == '!') {
        if (at[strlen("!llvm.ptr")] != '<')
            TAKE_IF("!llvm.ptr", r->ptr);
        return parse_any_type(r);
    }
    if (*at == 'i') {
        TAKE_IF("i32", r->i32);
        TAKE_IF("i64", r->i64);
        TAKE_IF("index", r->index);
        TAKE_IF("i8", r->i8);
        TAKE_IF("i1", r->i1);
        TAKE_IF("i16", r->i16);
    }
    if (*at == 'm' || (*at == 'v' && tj_is_word(at, "vector")))
        return parse_remembered_type(r);
    TAKE_IF("f64", r->f64);
    TAKE_IF("f32", r->f32);
    return parse_any_type(r);
}

TypeRef tj_parse_llvm_type(Reader *r)
{
    TypeRef type;
    if (parse_llvm_keyword(r, 0, &type))
        return type;
    Text word = tj_word_at(r->at);
    if (*word.at != 'i' && *word.at != 'f' && tj_word_index(word, opaque_llvm_types) >= 0)
        return parse_opaque(r, TYPE_FOREIGN, word.length);
    return tj_parse_type(r);
}
