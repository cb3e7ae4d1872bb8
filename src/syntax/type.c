/* The syntax of types. One that ends in `>` is remembered by its spelling, since imported C repeats
 * a struct of a thousand characters at every access. */
#include "base/hash.h"
#include "mlir/limits.h"
#include "syntax/check.h"
#include "syntax/held_types.h"

enum { MAX_HASHED_WORDS = 6, MAX_PROBES = 8 };

static const char opaque_llvm_types[] = "metadata token label target x86_amx x86_mmx ppc_fp128";

typedef TypeRef TypeParser(Parser *p, const char *start);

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
static TypeRef parse_angled(Parser *p, size_t keyword_length, TypeParser *parse)
{
    const char *start = p->at;
    const TypeTable *table = p->l->types;
    uint32_t hash = hash_spelling(start);
    bool is_in_text = start >= p->l->text && start < p->l->end;
    SpelledType *entry = NULL;
    for (uint32_t i = 0; is_in_text && i < MAX_PROBES; i++) {
        entry = &table->spellings[(hash + i) & table->spelling_mask];
        if (!entry->type)
            break;
        if (entry->hash == hash && entry->length <= (size_t)(p->l->end - start) &&
            memcmp(entry->at, start, entry->length) == 0) {
            tj_advance(p, entry->length);
            return entry->type;
        }
    }
    tj_advance(p, keyword_length);
    if (!tj_expect(p, '<') || !tj_descend(p->l, p->at))
        return NULL;
    TypeRef type = parse(p, start);
    p->l->depth--;
    const char *closer = p->at;
    if (!type || !tj_expect(p, '>'))
        return NULL;
    if (entry)
        *entry = (SpelledType){start, (uint32_t)(closer + 1 - start), hash, type};
    return type;
}

/* Its name is its text, with aliases resolved and white space only between words. */

static bool append_spelling(Lowerer *l, Chars *name, const char *at, const char *end)
{
    for (bool is_quoted = false; at < end;) {
        const char *next = is_quoted ? at : tj_skip_space(at);
        if (next != at) {
            if (next < end && name->count && tj_char_is(name->at[name->count - 1], CHAR_WORD) &&
                tj_char_is(*next, CHAR_WORD) && !TJ_PUSH(&l->local, *name, ' '))
                return false;
            at = next;
            continue;
        }
        Text alias = !is_quoted && (*at == '!' || *at == '#') ? tj_sigil_name_at(at) : (Text){0};
        Text body = alias.length ? tj_alias_text(l, alias) : alias;
        if (body.length) {
            if (name->count > 1 << 20)
                return tj_past_limit(l, "a type is spelled with more than a million characters");
            if (!tj_descend(l, NULL) || !append_spelling(l, name, body.at, body.at + body.length))
                return false;
            l->depth--;
            at += alias.length;
            continue;
        }
        if (is_quoted && *at == '\\' && !TJ_PUSH(&l->local, *name, *at++))
            return false;
        is_quoted ^= *at == '"' && at[-1] != '\\';
        if (!TJ_PUSH(&l->local, *name, *at++))
            return false;
    }
    return true;
}

static const char *spelling_of(Lowerer *l, const char *start, const char *end)
{
    Chars name = {0};
    return append_spelling(l, &name, start, end) && TJ_PUSH(&l->local, name, 0) ? name.at : NULL;
}

static TypeRef named_by_spelling(Lowerer *l, TypeKind kind, const char *start, const char *end)
{
    SourceType key = {.kind = kind, .name = spelling_of(l, start, end)};
    return key.name ? tj_type_intern(l, &key) : NULL;
}

static TypeRef parse_opaque(Parser *p, TypeKind kind, size_t name_length)
{
    const char *start = p->at;
    tj_advance(p, name_length);
    if (*p->at == '<' && !tj_skip_brackets(p))
        return NULL;
    return named_by_spelling(p->l, kind, start, p->at);
}

/* `4x?x[8]x`. The lexer's rules do not hold here: `0x4` is two sizes. */
bool tj_parse_shape(Parser *p, int64_t *shape, uint32_t *rank, uint64_t *scalable)
{
    for (*rank = 0;; ++*rank) {
        bool is_scalable = scalable && tj_eat(p, '[');
        if (!is_scalable && *p->at != '?' && !tj_char_is(*p->at, CHAR_DIGIT))
            return true;
        if (*rank == MAX_RANK)
            return tj_past_limit(p->l, "a rank is above %d", MAX_RANK);
        int64_t *size = &shape[*rank];
        if (*p->at == '?' || (p->at[0] == '0' && p->at[1] == 'x')) {
            *size = *p->at == '?' ? DYNAMIC : 0;
            tj_advance(p, 1);
        } else if (!tj_parse_int(p, size) || *size < 0) {
            return tj_error_at(p->l, p->at, "the size before this is out of range");
        }
        if ((is_scalable && !tj_expect(p, ']')) || !tj_expect(p, 'x'))
            return false;
        if (is_scalable)
            *scalable |= (uint64_t)1 << *rank;
    }
}

static TypeRef parse_vector(Parser *p, const char *start)
{
    int64_t shape[MAX_RANK];
    uint32_t rank;
    uint64_t scalable = 0;
    TypeRef element = tj_parse_shape(p, shape, &rank, &scalable) ? tj_parse_type(p) : NULL;
    if (element && !element->bits && element->kind != TYPE_FOREIGN && element->kind != TYPE_INTEGER)
        return fail(
            tj_error_at(p->l, start, "a vector cannot hold %s", tj_type_text(p->l, element)));
    for (uint32_t i = 0; element && i < rank; i++)
        if (shape[i] <= 0)
            return fail(tj_error_at(p->l, start, "a vector's sizes must be positive constants"));
    return element ? tj_type_scalable_vector(p->l, element, rank, shape, scalable) : NULL;
}

static bool parse_stride(Parser *p, int64_t *stride)
{
    *stride = DYNAMIC;
    return tj_eat(p, '?') || (tj_parse_int(p, stride) &&
                              (*stride != DYNAMIC ||
                               tj_error_at(p->l, p->at, "the number before this is out of range")));
}

static bool parse_strides(Parser *p, const char *place, uint32_t rank, int64_t *strides)
{
    uint32_t count = 0;
    if (!tj_expect(p, '['))
        return false;
    for (; *p->at != ']' && count < rank; count++)
        if ((count && !tj_expect(p, ',')) || !parse_stride(p, &strides[count]))
            return false;
    return (count == rank && tj_eat(p, ']')) ||
           tj_error_at(p->l, place, "a memref of rank %u needs %u strides", rank, rank);
}

static bool parse_strided(Lowerer *l, const char *layout, uint32_t rank, int64_t *strides,
                          int64_t *offset)
{
    Parser *p = TJ_PARSER_AT(l, layout);
    if (!tj_expect_word(p, "strided") || !tj_expect(p, '<') ||
        !parse_strides(p, layout, rank, strides))
        return false;
    if (tj_eat(p, ',') &&
        !(tj_expect_word(p, "offset") && tj_expect(p, ':') && parse_stride(p, offset)))
        return false;
    return tj_expect(p, '>');
}

/* LLVM gives these to x86's segments and to pointers of 32 bits. Any other is ordinary memory. */
static bool check_address_space(Lowerer *l, int64_t space)
{
    return !((space >= 256 && space <= 258) || space == 270 || space == 271) ||
           tj_refuse(l, "cannot use the address space %d, which is not ordinary memory",
                     (int)space);
}

static TypeRef with_memory_space(Parser *p, TypeRef plain, Attr space)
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
                      .has_layout = plain->has_layout,
                      .is_mapped = plain->is_mapped,
                      .map = plain->map};
    if (tj_char_is(*tj_attr_text(space), CHAR_DIGIT)) {
        if (!tj_attr_int(p->l, space, &number) || tj_attr_type(p->l, space) == p->l->f64)
            return fail(tj_error_at(p->l, space, "expected a memory space"));
        if (!check_address_space(p->l, number))
            return NULL;
        key.memory_space = (uint32_t)number;
    } else if (!strchr("#\"{tf", *tj_attr_text(space))) {
        return fail(tj_error_at(p->l, space, "expected a memory space"));
    } else {
        Text whole = tj_text_extent(p->l, tj_attr_text(space));
        key.name = spelling_of(p->l, whole.at, whole.at + whole.length);
    }
    return tj_failed(p->l->diag) ? NULL : tj_type_intern(p->l, &key);
}

static bool is_memref_element(TypeRef type)
{
    return type->kind != TYPE_NONE && type->kind != TYPE_POINTER && type->kind != TYPE_FUNCTION &&
           type->kind != TYPE_STRUCT && type->kind != TYPE_ARRAY && type->kind != TYPE_TUPLE &&
           !tj_is_tensor(type);
}

static TypeRef parse_memref(Parser *p, const char *start)
{
    int64_t shape[MAX_RANK];
    int64_t strides[MAX_RANK];
    int64_t offset = 0;
    uint32_t rank = 0;
    bool is_unranked = tj_eat(p, '*');
    if (!(is_unranked ? tj_expect(p, 'x') : tj_parse_shape(p, shape, &rank, NULL)))
        return NULL;
    TypeRef element = tj_parse_type(p);
    bool has_more = element && tj_eat(p, ',');
    if (element && p->l->checked_bytes && !is_memref_element(element))
        return fail(
            tj_error_at(p->l, start, "a memref cannot hold %s", tj_type_text(p->l, element)));
    bool is_plain = !(has_more && !is_unranked && tj_eat_word(p, "offset"));
    if (!is_plain) { /* `offset: 4, strides: [2, 1]`, as MLIR 15 wrote it */
        if (!tj_expect(p, ':') || !parse_stride(p, &offset) || !tj_expect(p, ',') ||
            !tj_expect_word(p, "strides") || !tj_expect(p, ':') ||
            !parse_strides(p, start, rank, strides))
            return NULL;
        has_more = tj_eat(p, ',');
    }
    Attr space = has_more ? tj_parse_attr(p) : NULL;
    if (tj_failed(p->l->diag))
        return NULL;
    if (is_unranked)
        return with_memory_space(
            p, tj_type_intern(p->l, &(SourceType){.kind = TYPE_UNRANKED, .element = element}),
            space);
    if (is_plain && space &&
        (tj_is_word(tj_attr_text(space), "strided") ||
         tj_is_word(tj_attr_text(space), "affine_map"))) {
        Attr layout = space;
        space = tj_eat(p, ',') ? tj_parse_attr(p) : NULL;
        if (*tj_attr_text(layout) != 's')
            return with_memory_space(p, tj_memref_with_map(p->l, element, rank, shape, layout),
                                     space);
        is_plain = false;
        if (!parse_strided(p->l, tj_attr_text(layout), rank, strides, &offset))
            return NULL;
    }
    return with_memory_space(
        p, tj_type_memref(p->l, element, rank, shape, is_plain ? NULL : strides, offset, 0), space);
}

static TypeRef parse_tensor(Parser *p, const char *start)
{
    int64_t shape[MAX_RANK];
    uint32_t rank = 0;
    bool is_unranked = tj_eat(p, '*');
    if (!(is_unranked ? tj_expect(p, 'x') : tj_parse_shape(p, shape, &rank, NULL)))
        return NULL;
    TypeRef element = tj_parse_type(p);
    if (!element)
        return NULL;
    bool is_of_llvm = element->kind == TYPE_POINTER || element->kind == TYPE_STRUCT ||
                      element->kind == TYPE_ARRAY;
    if (!is_of_llvm && (!is_memref_element(element) || element->kind == TYPE_MEMREF ||
                        element->kind == TYPE_UNRANKED))
        return fail(
            tj_error_at(p->l, start, "a tensor cannot hold %s", tj_type_text(p->l, element)));
    if (is_unranked)
        return tj_type_intern(p->l,
                              &(SourceType){.kind = TYPE_UNRANKED_TENSOR, .element = element});
    TypeRef plain = tj_type_tensor(p->l, element, rank, shape);
    if (!plain || !tj_eat(p, ','))
        return plain;
    Attr encoding = tj_parse_attr(p);
    Text whole = encoding ? tj_text_extent(p->l, tj_attr_text(encoding)) : (Text){0};
    const char *name = encoding ? spelling_of(p->l, whole.at, whole.at + whole.length) : NULL;
    SourceType key = {.kind = TYPE_TENSOR,
                      .element = element,
                      .rank = rank,
                      .shape = shape,
                      .strides = plain->strides,
                      .name = name};
    return name ? tj_type_intern(p->l, &key) : NULL;
}

static TypeRef parse_complex(Parser *p, const char *start)
{
    TypeRef element = tj_parse_type(p);
    if (element && element->kind != TYPE_FLOAT && element->kind != TYPE_INTEGER)
        return fail(
            tj_error_at(p->l, start, "a complex cannot hold %s", tj_type_text(p->l, element)));
    return tj_type_complex(p->l, element);
}

/* Pushes `T, U` up to the closer, which is left. */
static bool parse_members(Parser *p, TypeRef (*parse)(Parser *), char closer)
{
    if (*p->at == closer)
        return true;
    do {
        if (*p->at == '.')
            return true;
        if (!tj_push_member(p->l, parse(p)))
            return false;
    } while (tj_eat(p, ','));
    return true;
}

static bool parse_members_in_parentheses(Parser *p, TypeRef (*parse)(Parser *))
{
    return tj_expect(p, '(') && parse_members(p, parse, ')') && tj_expect(p, ')');
}

static TypeRef parse_tuple(Parser *p, const char *start)
{
    (void)start;
    uint32_t base = p->l->types->stack.count;
    if (!parse_members(p, tj_parse_type, '>'))
        return NULL;
    return tj_type_of_members(p->l, (SourceType){.kind = TYPE_TUPLE}, base);
}

static TypeRef parse_function(Parser *p)
{
    uint32_t base = p->l->types->stack.count;
    if (!tj_descend(p->l, p->at) || !parse_members_in_parentheses(p, tj_parse_type) ||
        !tj_expect_arrow(p))
        return NULL;
    SourceType key = {.kind = TYPE_FUNCTION, .num_inputs = p->l->types->stack.count - base};
    if (!(*p->at == '(' ? parse_members_in_parentheses(p, tj_parse_type)
                        : tj_push_member(p->l, tj_parse_type(p))))
        return NULL;
    p->l->depth--;
    return tj_type_of_members(p->l, key, base);
}

/* A member, an element or a parameter in the llvm dialect. */
static TypeRef parse_llvm_part(Parser *p)
{
    const char *start = p->at;
    TypeRef type = tj_parse_llvm_type(p);
    if (type && type->is_llvm && tj_needs_verifying(p->l, start))
        return fail(
            tj_error_at(p->l, start, "%s cannot be part of a type", tj_type_text(p->l, type)));
    return type;
}

static TypeRef parse_llvm_function(Parser *p, const char *start)
{
    uint32_t base = p->l->types->stack.count;
    TypeRef result = tj_parse_llvm_type(p);
    if (result && result->kind == TYPE_FUNCTION && result->is_llvm)
        return fail(tj_error_at(p->l, start, "a function cannot return a function"));
    if (!result || !tj_expect(p, '(') || !parse_members(p, parse_llvm_part, ')'))
        return NULL;
    SourceType key = {.kind = TYPE_FUNCTION, .is_llvm = true, .is_variadic = tj_eat_text(p, "...")};
    key.num_inputs = p->l->types->stack.count - base;
    if (!tj_expect(p, ')') || (result->kind != TYPE_NONE && !tj_push_member(p->l, result)))
        return NULL;
    return tj_type_of_members(p->l, key, base);
}

static TypeRef parse_array(Parser *p, const char *start)
{
    int64_t shape[MAX_RANK];
    uint32_t rank;
    if (!tj_parse_shape(p, shape, &rank, NULL))
        return NULL;
    if (rank != 1 || shape[0] < 0)
        return fail(
            tj_error_at(p->l, start, "an array needs one constant size, as in 'array<4 x i8>'"));
    return tj_type_array(p->l, parse_llvm_part(p), (uint64_t)shape[0]);
}

static TypeRef refuse_second_body(Lowerer *l, const char *start, TypeRef named)
{
    return fail(tj_error_at(l, start, "struct \"%s\" already has another body", named->name));
}

static TypeRef parse_struct(Parser *p, const char *start)
{
    TypeRef named = NULL;
    if (*p->at == '"') {
        Text name;
        SourceType key = {.kind = TYPE_STRUCT, .is_opaque = true};
        key.name =
            tj_parse_string(p, &name) ? tj_arena_string(&p->l->local, name.at, name.length) : NULL;
        named = key.name ? tj_type_intern(p->l, &key) : NULL;
        if (named && *p->at != ',' && !p->l->types->num_open_structs &&
            tj_needs_verifying(p->l, start))
            return fail(tj_expected(p, "',' and the struct's body"));
        if (!named || !tj_eat(p, ','))
            return named;
        if (tj_eat_word(p, "opaque"))
            return named->is_opaque ? named : refuse_second_body(p->l, start, named);
    }
    uint32_t base = p->l->types->stack.count;
    SourceType key = {.kind = TYPE_STRUCT, .is_packed = tj_eat_word(p, "packed")};
    p->l->types->num_open_structs++;
    bool is_read = parse_members_in_parentheses(p, parse_llvm_part);
    p->l->types->num_open_structs--;
    TypeRef body = is_read ? tj_type_of_members(p->l, key, base) : NULL;
    if (!body || !named)
        return body;
    return tj_type_set_body(p->l, named, body) ? named : refuse_second_body(p->l, start, named);
}

/* A pointee, as MLIR 17 and older wrote it, changes nothing. */
static TypeRef parse_pointer(Parser *p, const char *start)
{
    if (p->l->options->is_strict && !tj_char_is(*p->at, CHAR_DIGIT))
        return fail(tj_error_at(p->l, start, "pointers no longer have a pointee"));
    p->l->has_older_syntax |= !tj_char_is(*p->at, CHAR_DIGIT);
    int64_t space = 0;
    bool has_space = tj_char_is(*p->at, CHAR_DIGIT) || (tj_parse_llvm_type(p) && tj_eat(p, ','));
    if ((has_space && !tj_parse_int(p, &space)) || tj_failed(p->l->diag))
        return NULL;
    if (!(uint32_t)space)
        return p->l->ptr;
    if (!check_address_space(p->l, space))
        return NULL;
    return tj_type_intern(
        p->l, &(SourceType){.kind = TYPE_POINTER, .bits = 64, .memory_space = (uint32_t)space});
}

/* `!llvm.vec<4 x ptr>`, of MLIR 20 and older. */
static TypeRef parse_llvm_vector(Parser *p, const char *start)
{
    if (p->l->options->is_strict)
        return fail(tj_error_at(p->l, start, "!llvm.vec is now written as a vector"));
    p->l->has_older_syntax = true;
    int64_t shape[MAX_RANK];
    uint32_t rank;
    TypeRef element = tj_parse_shape(p, shape, &rank, NULL) ? tj_parse_llvm_type(p) : NULL;
    if (element && !element->bits)
        return fail(
            tj_error_at(p->l, start, "a vector cannot hold %s", tj_type_text(p->l, element)));
    return element ? tj_type_vector(p->l, element, rank, shape) : NULL;
}

/* The keyword is `prefix` characters on. False if it is none of the llvm dialect's. */
static inline bool parse_llvm_keyword(Parser *p, size_t prefix, TypeRef *type)
{
    const char *word = p->at + prefix;
    if (tj_is_word(word, "ptr")) {
        const char *next = tj_skip_space(word + 3);
        if (*next == '<') {
            *type = parse_angled(p, prefix + 3, parse_pointer);
        } else {
            *type = p->l->ptr;
            p->at = next;
        }
    } else if (tj_is_word(word, "struct")) {
        *type = parse_angled(p, prefix + 6, parse_struct);
    } else if (tj_is_word(word, "array")) {
        *type = parse_angled(p, prefix + 5, parse_array);
    } else if (tj_is_word(word, "func")) {
        *type = parse_angled(p, prefix + 4, parse_llvm_function);
    } else if (tj_is_word(word, "vec")) {
        *type = parse_angled(p, prefix + 3, parse_llvm_vector);
    } else if (tj_is_word(word, "void")) {
        tj_advance(p, prefix + 4);
        *type = tj_type_intern(p->l, &(SourceType){.kind = TYPE_NONE, .is_llvm = true});
    } else {
        return false;
    }
    return true;
}

static TypeRef parse_dialect_type(Parser *p)
{
    TypeRef type;
    if (memcmp(p->at, "!llvm.", 6) == 0 && parse_llvm_keyword(p, 6, &type))
        return type;
    Text name = tj_sigil_name_at(p->at);
    if (memcmp(name.at, "!llvm.", 6) == 0 &&
        tj_word_index(tj_word_at(name.at + 6), opaque_llvm_types) < 0)
        return fail(tj_error_at(p->l, p->at, "the llvm dialect has no type %.*s", (int)name.length,
                                name.at));
    if (tj_text_is(name, "!quant.uniform"))
        return parse_angled(p, name.length, tj_parse_quantized);
    if (tj_text_is(name, "!tosa.shape"))
        return parse_angled(p, name.length, tj_parse_shape_type);
    if (memchr(name.at, '.', name.length) || name.at[name.length] == '<')
        return parse_opaque(p, TYPE_FOREIGN, name.length);
    type = tj_find_type_alias(p->l, name);
    if (!type)
        return fail(tj_error_at(p->l, p->at, "the alias %.*s is not defined before this use",
                                (int)name.length, name.at));
    tj_advance(p, name.length);
    return type;
}

static TypeRef parse_integer(Parser *p, size_t prefix, Signedness signedness)
{
    const char *at = p->at + prefix;
    uint32_t bits = 0;
    for (; tj_char_is(*at, CHAR_DIGIT) && bits <= MAX_GENERATED_INTEGER_BITS; at++)
        bits = bits * 10 + (uint32_t)(*at - '0');
    if (bits > MAX_GENERATED_INTEGER_BITS)
        return fail(tj_fail(p->l->diag, TJIT_ERR_RANGE, tj_source(p->l, p->at),
                            "an integer has at most %d bits", MAX_GENERATED_INTEGER_BITS));
    if (at == p->at + prefix || tj_char_is(*at, CHAR_WORD))
        return fail(tj_expected(p, "a type"));
    p->at = tj_skip_space(at);
    return tj_type_integer(p->l, bits, signedness);
}

static TypeRef parse_rare_type(Parser *p)
{

    int format = tj_eat_one_of(p, "f16 bf16 f32 f64 f80 f128");
    if (format >= 0)
        return tj_type_float(p->l, (FloatFormat)format);
    Text word = tj_word_at(p->at);
    if (tj_small_float_bits(word)) {
        tj_advance(p, word.length);
        const char *name = tj_arena_string(&p->l->local, word.at, word.length);
        return name ? tj_type_small_float(p->l, name) : NULL;
    }
    if (tj_text_is(word, "complex"))
        return parse_angled(p, word.length, parse_complex);
    if (tj_text_is(word, "tuple"))
        return parse_angled(p, word.length, parse_tuple);
    if (tj_text_is(word, "tensor"))
        return parse_angled(p, word.length, parse_tensor);
    return tj_eat_word(p, "none") ? p->l->none : fail(tj_expected(p, "a type"));
}

TJ_APART static TypeRef parse_any_type(Parser *p)
{
    switch (*p->at) {
    case '!': return parse_dialect_type(p);
    case '(': return parse_function(p);
    case 'i': return parse_integer(p, 1, SIGNLESS);
    case 'm':
        return tj_is_word(p->at, "memref") ? parse_angled(p, 6, parse_memref) : parse_rare_type(p);
    case 'v':
        return tj_is_word(p->at, "vector") ? parse_angled(p, 6, parse_vector) : parse_rare_type(p);
    case 's':
    case 'u':
        if (p->at[1] == 'i')
            return parse_integer(p, 2, *p->at == 's' ? SIGNED : UNSIGNED);
        return parse_rare_type(p);
    default: return parse_rare_type(p);
    }
}

TJ_APART static TypeRef end_type_slowly(Parser *p, const char *end, TypeRef type)
{
    p->at = tj_skip_long_space(end);
    return type;
}

static inline TypeRef end_type(Parser *p, const char *end, TypeRef type)
{
    end += *end == ' ';
    if (!tj_starts_token(*end))
        return end_type_slowly(p, end, type);
    p->at = end;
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
TJ_APART static TypeRef parse_remembered_type(Parser *p)
{
    const TypeTable *table = p->l->types;
    const SpelledType *entry = &table->spellings[hash_spelling(p->at) & table->spelling_mask];
    if (entry->length < sizeof(uint64_t) || entry->length > TEXT_PADDING ||
        !is_spelled_as(entry, p->at))
        return parse_any_type(p);
    return end_type(p, p->at + entry->length, entry->type);
}

#define TAKE_IF(word, type)                                                                        \
    if (tj_is_word(at, word))                                                                      \
    return end_type(p, at + strlen(word), type)

/* The commonest types come first, in a function that needs no frame. */
TypeRef tj_parse_type(Parser *p)
{
    const char *at = p->at;
    if (*at == '!') {
        if (at[strlen("!llvm.ptr")] != '<')
            TAKE_IF("!llvm.ptr", p->l->ptr);
        return parse_any_type(p);
    }
    if (*at == 'i') {
        TAKE_IF("i32", p->l->i32);
        TAKE_IF("i64", p->l->i64);
        TAKE_IF("index", p->l->index);
        TAKE_IF("i8", p->l->i8);
        TAKE_IF("i1", p->l->i1);
        TAKE_IF("i16", p->l->i16);
    }
    if (*at == 'm' || (*at == 'v' && tj_is_word(at, "vector")))
        return parse_remembered_type(p);
    TAKE_IF("f64", p->l->f64);
    TAKE_IF("f32", p->l->f32);
    return parse_any_type(p);
}

TypeRef tj_parse_llvm_type(Parser *p)
{
    TypeRef type;
    if (parse_llvm_keyword(p, 0, &type))
        return type;
    Text word = tj_word_at(p->at);
    if (*word.at != 'i' && *word.at != 'f' && tj_word_index(word, opaque_llvm_types) >= 0)
        return parse_opaque(p, TYPE_FOREIGN, word.length);
    return tj_parse_type(p);
}
