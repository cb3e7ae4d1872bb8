/* The attributes of the dialects that the reader knows. Any other's need only balance. */
#include "syntax/check.h"

#include <stdio.h>

typedef enum Form {
    BARE,
    KEYWORD,   /* <one of the words> */
    FLAGS,     /* <some, of, them> */
    FIELDS,    /* <word = value, ...> */
    FEATURES,  /* <["+one", "-other"]> */
    FILE_NAME, /* <"name" in "folder"> */
    FREE,
} Form;

typedef struct Row {
    char name[36];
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
    {"llvm.target_features", .form = FEATURES},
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
    {"llvm.loop_distribute", FIELDS,
     .words = "disable followupCoincident followupSequential followupFallback followupAll"},
    {"llvm.loop_interleave", FIELDS, "count", .required = "count"},
    {"llvm.loop_licm", FIELDS, .words = "disable versioningDisable"},
    {"llvm.loop_peeled", FIELDS, .words = "count"},
    {"llvm.loop_pipeline", FIELDS, .words = "disable initiationinterval"},
    {"llvm.loop_unroll", FIELDS,
     .words = "disable count runtimeDisable full followupUnrolled followupRemainder followupAll"},
    {"llvm.loop_unroll_and_jam", FIELDS,
     .words = "disable count followupOuter followupInner followupRemainderOuter "
              "followupRemainderInner followupAll"},
    {"llvm.loop_unswitch", FIELDS, .words = "partialDisable"},
    {"llvm.loop_vectorize", FIELDS,
     .words = "disable predicateEnable scalableEnable width followupVectorized followupEpilogue "
              "followupAll"},
    {"llvm.di_null_type", .form = BARE},
    {"llvm.di_void_result_type", .form = BARE}, /* MLIR 16 */
    {"llvm.di_file", .form = FILE_NAME},
    {"llvm.di_expression", .form = FREE},
    {"llvm.di_annotation", FIELDS, "name value", .required = "name value"},
    {"llvm.di_basic_type", FIELDS, "tag name sizeInBits encoding", .required = "name"},
    {"llvm.di_common_block", FIELDS, "scope decl name file line", .required = "scope name"},
    {"llvm.di_compile_unit", FIELDS,
     "id sourceLanguage file producer isOptimized emissionKind nameTableKind splitDebugFilename",
     .required = "sourceLanguage file isOptimized emissionKind"},
    {"llvm.di_composite_type", FIELDS,
     .words = "recId isRecSelf tag name file line scope baseType flags sizeInBits alignInBits "
              "dataLocation rank allocated associated elements"},
    {"llvm.di_derived_type", FIELDS,
     .words = "tag name baseType sizeInBits alignInBits offsetInBits dwarfAddressSpace extraData"},
    {"llvm.di_generic_subrange", FIELDS, "count lowerBound upperBound stride",
     .required = "lowerBound stride"},
    {"llvm.di_global_variable", FIELDS,
     "scope name linkageName file line type isLocalToUnit isDefined alignInBits",
     .required = "file line type"},
    {"llvm.di_global_variable_expression", FIELDS, "var expr", .required = "var"},
    {"llvm.di_imported_entity", FIELDS, .words = "tag scope entity file line name elements"},
    {"llvm.di_label", FIELDS, "scope name file line", .required = "scope"},
    {"llvm.di_lexical_block", FIELDS, "scope file line column", .required = "scope"},
    {"llvm.di_lexical_block_file", FIELDS, "scope file discriminator",
     .required = "scope discriminator"},
    {"llvm.di_local_variable", FIELDS, "scope name file line arg alignInBits type flags",
     .required = "scope"},
    {"llvm.di_module", FIELDS,
     .words = "file scope name configMacros includePath apinotes line isDecl"},
    {"llvm.di_namespace", FIELDS, "name scope exportSymbols", .required = "exportSymbols"},
    {"llvm.di_string_type", FIELDS,
     "tag name sizeInBits alignInBits stringLength stringLengthExp stringLocationExp encoding",
     .required = "name"},
    {"llvm.di_subprogram", FIELDS,
     .words = "recId isRecSelf id compileUnit scope name linkageName file line scopeLine "
              "subprogramFlags type retainedNodes annotations"},
    {"llvm.di_subrange", FIELDS, .words = "count lowerBound upperBound stride"},
    {"llvm.di_subroutine_type", FIELDS, /* the last two are MLIR 16's */
     .words = "callingConvention types resultType argumentTypes"},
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
    "address_space cgprofile_entry comdat constant_range dependent_libraries "
    "dso_local_equivalent mlir.module_flag mlir.workgroup_attribution mmra_tag profile_summary "
    "profile_summary_detailed target tbaa_member vec_type_hint loopopts";
// clang-format on

typedef struct Name {
    Text dialect, mnemonic;
    bool is_inside; /* `#dialect<mnemonic ...>` */
} Name;

static Name name_of(const char *attr)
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
    return whole.length == prefix + name.mnemonic.length && whole.at[prefix - 1] == '.' &&
           memcmp(whole.at + prefix, name.mnemonic.at, name.mnemonic.length) == 0 &&
           memcmp(whole.at, name.dialect.at, prefix - 1) == 0;
}

bool tj_text_is_dialect_attr(const char *attr, Text name)
{
    return *attr == '#' && is_named(name_of(attr), name);
}

static const Row *find_row(Name name)
{
    size_t length = name.dialect.length + 1 + name.mnemonic.length;
    for (size_t i = 0; length < sizeof rows->name && i < sizeof rows / sizeof *rows; i++)
        if (!rows[i].name[length] && rows[i].name[length - 1] &&
            is_named(name, (Text){rows[i].name, length}))
            return &rows[i];
    return NULL;
}

static bool verify_keyword(Parser *p, const char *words)
{
    const char *at = p->at;
    Text word = tj_word_at(at);
    if (*at != '"')
        tj_advance(p, word.length);
    else if (!tj_parse_string(p, &word))
        return false;
    return !words || tj_word_index(word, words) >= 0 ||
           tj_error_at(p->l, at, "expected one of: %s", words);
}

static bool verify_row(Parser *p, const Row *row);

static bool verify_tbaa_type(Parser *p)
{
    const char *alias = *p->at == '#' ? tj_find_alias(p->l, tj_sigil_name_at(p->at)) : NULL;
    Text kind = name_of(alias ? alias : p->at).mnemonic;
    return tj_word_index(kind, "tbaa_root tbaa_type_desc") >= 0 ? tj_verify_attr_here(p)
                                                                : tj_expected(p, "a TBAA type");
}

/* `<#type, 8>` */
static bool verify_member(Parser *p)
{
    int64_t offset;
    return tj_expect(p, '<') && verify_tbaa_type(p) && tj_expect(p, ',') &&
           tj_parse_int(p, &offset) && tj_expect(p, '>');
}

/* Where a field allows only one attribute, that may leave its name out and start at its `<`. */
static bool verify_unnamed(Parser *p, Text field)
{
    static const char *const meanings[][2] = {
        {"llvm.tbaa_type_desc", "base_type access_type"},
        {"llvm.alias_scope_domain", "domain"},
        {"llvm.access_group", "parallelAccesses"},
        {"llvm.blocktag", "tag"},
        {"llvm.di_file", "file"},
        {"llvm.di_compile_unit", "compileUnit"},
        {"llvm.di_subroutine_type", "type"},
        {"llvm.di_global_variable", "var decl"},
        {"llvm.di_expression",
         "expr allocated associated dataLocation rank stringLengthExp stringLocationExp"},
        {"llvm.loop_unroll_and_jam", "unrollAndJam"},
    };
    for (size_t i = 0; i < sizeof meanings / sizeof *meanings; i++)
        if (tj_word_index(field, meanings[i][1]) >= 0)
            return tj_verify_body(p, meanings[i][0]);
    char name[sizeof rows->name];
    bool is_followup = strncmp(field.at, "followup", strlen("followup")) == 0;
    snprintf(name, sizeof name, "llvm.loop_%.*s", (int)field.length, field.at);
    const Row *row = find_row(name_of(is_followup ? "llvm.loop_annotation" : name));
    return row ? verify_row(p, row) : tj_expected(p, "an attribute with its name");
}

static bool verify_field_value(Parser *p, Text field)
{
    if (*p->at == '<')
        return verify_unnamed(p, field);
    if (tj_eat(p, '{'))
        return tj_verify_list(p, verify_member, '}');
    if (!tj_char_is(*p->at, CHAR_LETTER))
        return tj_verify_attr_here(p);
    do
        tj_advance(p, tj_word_at(p->at).length);
    while (tj_eat(p, '|'));
    while (*p->at == '(' || *p->at == '[' || *p->at == '<')
        if (!tj_skip_brackets(p))
            return false;
    return true;
}

/* `seen` has a bit for each of the row's words. A value with no name continues the list `*field`.
 */
static bool verify_field(Parser *p, const Row *row, uint32_t *seen, Text *field)
{
    Text key = tj_word_at(p->at);
    if (key.length && *tj_skip_space(key.at + key.length) == '=') {
        int index = tj_word_index(key, row->words);
        if (index < 0 || *seen >> index & 1)
            return tj_error_at(p->l, key.at, "expected each at most once: %s", row->words);
        *seen |= 1U << index;
        *field = key;
        p->at = tj_skip_space(tj_skip_space(key.at + key.length) + 1);
    } else if (!*seen || row->required) {
        return tj_expected(p, "'name = value'");
    }
    return row->values ? verify_keyword(p, row->values)
                       : tj_verify_field(p, *field) && verify_field_value(p, *field);
}

static bool verify_fields(Parser *p, const Row *row)
{
    uint32_t seen = 0;
    Text field = {"", 0};
    if (!tj_descend(p->l, p->at))
        return false;
    for (bool has_more = *p->at != '>'; has_more; has_more = tj_eat(p, ','))
        if (!verify_field(p, row, &seen, &field))
            return false;
    p->l->depth--;
    for (Text key = tj_word_at(row->required ? row->required : ""); key.length;
         key = tj_word_at(key.at + key.length + (key.at[key.length] == ' ')))
        if (!(seen >> tj_word_index(key, row->words) & 1))
            return tj_error_at(p->l, p->at, "#%s needs '%.*s'", row->name, (int)key.length, key.at);
    return true;
}

static bool expect_string(Parser *p)
{
    return *p->at == '"' ? tj_skip_string(p) : tj_expected(p, "a string");
}

static bool verify_feature(Parser *p)
{
    bool has_sign = *p->at == '"' && (p->at[1] == '+' || p->at[1] == '-');
    return has_sign ? tj_skip_string(p) : tj_expected(p, "a feature such as \"+fma\"");
}

static bool verify_row(Parser *p, const Row *row)
{
    if (row->form == BARE)
        return true;
    if (row->form == FREE)
        return *p->at == '<' ? tj_skip_brackets(p) : tj_expected_char(p, '<');
    bool is_valid = tj_expect(p, '<');
    if (row->form == FILE_NAME)
        return is_valid && expect_string(p) && tj_expect_word(p, "in") && expect_string(p) &&
               tj_expect(p, '>');
    if (row->form == FEATURES)
        return is_valid && tj_expect(p, '[') && tj_verify_list(p, verify_feature, ']') &&
               tj_expect(p, '>');
    if (row->form == FIELDS)
        return is_valid && verify_fields(p, row) && tj_expect(p, '>');
    do
        is_valid = is_valid && verify_keyword(p, row->words);
    while (row->form == FLAGS && tj_eat(p, ','));
    return is_valid && tj_expect(p, '>');
}

bool tj_verify_body(Parser *p, const char *name)
{
    return verify_row(p, find_row(name_of(name)));
}

bool tj_verify_dialect_attr(Parser *p)
{
    Name name = name_of(p->at);
    const Row *row = find_row(name);
    if (!row) {
        bool is_free = tj_text_is(name.dialect, "llvm")
                           ? tj_word_index(name.mnemonic, free_llvm_attrs) >= 0
                           : tj_word_index(name.dialect, "arith index ub vector") < 0;
        return is_free ? tj_parse_untyped_attr(p) != NULL
                       : tj_error_at(p->l, p->at, "the %.*s dialect has no attribute '%.*s'",
                                     (int)name.dialect.length, name.dialect.at,
                                     (int)name.mnemonic.length, name.mnemonic.at);
    }
    p->at = tj_skip_space(name.mnemonic.at + name.mnemonic.length);
    if (!name.is_inside)
        return verify_row(p, row);
    return (*p->at != '<' && row->form == KEYWORD ? verify_keyword(p, row->words)
                                                  : verify_row(p, row)) &&
           tj_expect(p, '>');
}
