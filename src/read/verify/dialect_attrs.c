/* The attributes of the dialects that the reader knows. Any other's need only balance. */
#include "read/verify/verify.h"

typedef enum Form {
    BARE,
    KEYWORD, /* <one of the words> */
    FLAGS,   /* <some, of, them> */
    FIELDS,  /* <word = value, ...> */
    FREE,
} Form;

typedef struct Row {
    const char *name; /* one that ends in `_` stands for all that start so */
    Form form;
    const char *words;    /* NULL for any, where they change with each release */
    const char *required; /* of FIELDS */
    const char *values;   /* of FIELDS that are all keywords */
} Row;

#define FAST_MATH "none reassoc nnan ninf nsz arcp contract afn fast"

// clang-format off
static const Row rows[] = {
    {"arith.fastmath", FLAGS, .words = FAST_MATH},
    {"arith.overflow", FLAGS, .words = "none nsw nuw"},
    {"llvm.fastmath", FLAGS, .words = FAST_MATH},
    {"llvm.overflow", FLAGS, .words = "none nsw nuw"},
    {"llvm.linkage", KEYWORD, .words = "external available_externally internal private extern_weak "
                                       "linkonce linkonce_odr weak weak_odr appending common"},
    {"llvm.cconv", .form = KEYWORD},
    {"llvm.tailcallkind", KEYWORD, .words = "none notail musttail tail"},
    {"llvm.uwtableKind", KEYWORD, .words = "none sync async"},
    {"llvm.framePointerKind", KEYWORD, .words = "none non-leaf all reserved non-leaf-no-reserve"},
    {"llvm.memory_effects", FIELDS,
     "other argMem inaccessibleMem errnoMem targetMem0 targetMem1", "other argMem inaccessibleMem",
     "none read write readwrite"},
    {"llvm.tbaa_root", FIELDS, .words = "id"},
    {"llvm.tbaa_type_desc", FIELDS, "id members", .required = "id members"},
    {"llvm.tbaa_tag", FIELDS, "base_type access_type offset constant",
     .required = "base_type access_type offset"},
    {"llvm.access_group", FIELDS, "id", .required = "id"},
    {"llvm.alias_scope", FIELDS, "id domain description", .required = "id domain"},
    {"llvm.alias_scope_domain", FIELDS, "id description", .required = "id"},
    {"llvm.blockaddress", FIELDS, "function tag", .required = "function tag"},
    {"llvm.blocktag", FIELDS, "id", .required = "id"},
    {"llvm.dereferenceable", FIELDS, "bytes mayBeNull", .required = "bytes"},
    {"llvm.vscale_range", FIELDS, "minRange maxRange", .required = "minRange maxRange"},
    {"llvm.loop_annotation", FIELDS,
     .words = "disableNonforced vectorize interleave unroll unrollAndJam licm distribute pipeline "
              "peeled unswitch mustProgress isVectorized startLoc endLoc parallelAccesses"},
    {"llvm.loop_", .form = FIELDS},
    {"llvm.di_null_type", .form = BARE},
    {"llvm.di_void_result_type", .form = BARE}, /* MLIR 16 */
    {"llvm.di_file", .form = FREE},
    {"llvm.di_expression", .form = FREE},
    {"llvm.di_", .form = FIELDS},
    {"llvm.poison", .form = BARE},
    {"llvm.undef", .form = BARE},
    {"llvm.zero", .form = BARE},
    {"ub.poison", .form = BARE},
    {"index.cmp_predicate", KEYWORD, .words = "eq ne slt sle sgt sge ult ule ugt uge"},
    {"vector.iterator_type", KEYWORD, .words = "parallel reduction"},
    {"vector.kind", KEYWORD, .words = "add mul minui minsi minnumf maxui maxsi maxnumf and or xor "
                                      "maximumf minimumf minf maxf"},
    {"vector.punctuation", KEYWORD, .words = "no_punctuation newline comma open close"},
};

static const char free_llvm_attrs[] =
    "target_features address_space cgprofile_entry comdat constant_range dependent_libraries "
    "dso_local_equivalent mlir.module_flag mlir.workgroup_attribution mmra_tag profile_summary "
    "profile_summary_detailed target tbaa_member vec_type_hint loopopts";
// clang-format on

typedef struct Name {
    Text dialect, mnemonic;
    bool is_inside; /* `#dialect<mnemonic ...>` */
} Name;

static Name name_of(Attr attr)
{
    Text whole = tj_word_at(attr + (*attr == '#'));
    const char *end = whole.at + whole.length;
    const char *dot = memchr(whole.at, '.', whole.length);
    if (!dot)
        return (Name){whole, tj_word_at(*end == '<' ? tj_skip_space(end + 1) : end), true};
    return (Name){{whole.at, (size_t)(dot - whole.at)}, {dot + 1, (size_t)(end - dot - 1)}, false};
}

static bool is_named(Name name, Text whole)
{
    size_t prefix = name.dialect.length + 1;
    if (whole.length <= prefix || whole.at[prefix - 1] != '.')
        return false;
    size_t rest = whole.length - prefix;
    return (whole.at[whole.length - 1] == '_' ? name.mnemonic.length > rest
                                              : name.mnemonic.length == rest) &&
           memcmp(whole.at + prefix, name.mnemonic.at, rest) == 0 &&
           memcmp(whole.at, name.dialect.at, prefix - 1) == 0;
}

bool tj_is_dialect_attr(Attr attr, Text name)
{
    return *attr == '#' && is_named(name_of(attr), name);
}

static const Row *find_row(Name name)
{
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        if (is_named(name, (Text){rows[i].name, strlen(rows[i].name)}))
            return &rows[i];
    return NULL;
}

static bool verify_keyword(Reader *r, const char *words)
{
    const char *at = r->at;
    Text word = tj_word_at(at);
    if (*at != '"')
        tj_advance(r, word.length);
    else if (!tj_parse_string(r, &word))
        return false;
    return !words || tj_word_index(word, words) >= 0 ||
           tj_error_at(r, at, "expected one of: %s", words);
}

static bool verify_fields(Reader *r, const Row *row);
static bool verify_field_value(Reader *r);

/* A field's own attribute leaves its name out, and so starts at its `<`. */
static bool verify_bracketed(Reader *r)
{
    char opener = *r->at;
    const char *first = tj_skip_space(r->at + 1);
    bool has_names = *tj_skip_space(first + tj_word_at(first).length) == '=';
    if (!has_names && *first != '#' && *first != '<')
        return tj_skip_brackets(r);
    if (!tj_descend(r))
        return false;
    r->at = first;
    char closer = opener == '<' ? '>' : '}';
    bool is_valid = has_names ? verify_fields(r, &(Row){0}) && tj_expect(r, closer)
                              : tj_verify_list(r, verify_field_value, closer);
    r->depth--;
    return is_valid;
}

static bool verify_field_value(Reader *r)
{
    if (*r->at == '<' || *r->at == '{')
        return verify_bracketed(r);
    if (!tj_char_is(*r->at, CHAR_LETTER))
        return tj_verify_attr_here(r);
    do
        tj_advance(r, tj_word_at(r->at).length);
    while (tj_eat(r, '|'));
    while (*r->at == '(' || *r->at == '[' || *r->at == '<')
        if (!tj_skip_brackets(r))
            return false;
    return true;
}

/* `seen` has a bit for each of the row's words. A value with no name continues a list. */
static bool verify_field(Reader *r, const Row *row, uint32_t *seen)
{
    Text key = tj_word_at(r->at);
    if (key.length && *tj_skip_space(key.at + key.length) == '=') {
        int index = row->words ? tj_word_index(key, row->words) : 0;
        if (row->words && (index < 0 || *seen >> index & 1))
            return tj_error_at(r, key.at, "expected each at most once: %s", row->words);
        *seen |= 1U << index;
        r->at = tj_skip_space(tj_skip_space(key.at + key.length) + 1);
    } else if (!*seen || row->required) {
        return tj_expected(r, "'name = value'");
    }
    return row->values ? verify_keyword(r, row->values) : verify_field_value(r);
}

static bool verify_fields(Reader *r, const Row *row)
{
    uint32_t seen = 0;
    if (!tj_descend(r))
        return false;
    for (bool has_more = *r->at != '>'; has_more; has_more = tj_eat(r, ','))
        if (!verify_field(r, row, &seen))
            return false;
    r->depth--;
    for (Text key = tj_word_at(row->required ? row->required : ""); key.length;
         key = tj_word_at(key.at + key.length + (key.at[key.length] == ' ')))
        if (!(seen >> tj_word_index(key, row->words) & 1))
            return tj_error_at(r, r->at, "#%s needs '%.*s'", row->name, (int)key.length, key.at);
    return true;
}

static bool verify_row(Reader *r, const Row *row)
{
    if (row->form == BARE)
        return true;
    if (row->form == FREE)
        return *r->at == '<' ? tj_skip_brackets(r) : tj_expected_char(r, '<');
    bool is_valid = tj_expect(r, '<');
    if (row->form == FIELDS)
        return is_valid && verify_fields(r, row) && tj_expect(r, '>');
    do
        is_valid = is_valid && verify_keyword(r, row->words);
    while (row->form == FLAGS && tj_eat(r, ','));
    return is_valid && tj_expect(r, '>');
}

bool tj_verify_body(Reader *r, const char *name)
{
    return verify_row(r, find_row(name_of(name)));
}

bool tj_verify_dialect_attr(Reader *r)
{
    Name name = name_of(r->at);
    const Row *row = find_row(name);
    if (!row) {
        bool is_free = tj_text_is(name.dialect, "llvm")
                           ? tj_word_index(name.mnemonic, free_llvm_attrs) >= 0
                           : tj_word_index(name.dialect, "arith index ub vector") < 0;
        return is_free ? tj_parse_untyped_attr(r) != NULL
                       : tj_error_at(r, r->at, "the %.*s dialect has no attribute '%.*s'",
                                     (int)name.dialect.length, name.dialect.at,
                                     (int)name.mnemonic.length, name.mnemonic.at);
    }
    r->at = tj_skip_space(name.mnemonic.at + name.mnemonic.length);
    if (!name.is_inside)
        return verify_row(r, row);
    return (*r->at != '<' && row->form == KEYWORD ? verify_keyword(r, row->words)
                                                  : verify_row(r, row)) &&
           tj_expect(r, '>');
}
