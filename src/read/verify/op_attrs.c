/* What kind of value each of an op's own attributes takes. Any other name may hold anything. */
#include "base/hash.h"
#include "read/verify/verify.h"

typedef struct AttrRow {
    const char *ops;   /* how their names start, between spaces */
    const char *kinds; /* any one of these: see is_of_kind */
    const char *names;
} Row;

#define LLVM_ACCESSES "llvm.load llvm.store llvm.atomicrmw llvm.cmpxchg"
#define LLVM_SYMBOLS "llvm.func llvm.mlir.global llvm.mlir.alias"

/* The first row that has both the name and the op counts. */
// clang-format off
static const Row rows[] = {
    {"index.constant", "index", "value"},
    {"index.bool.constant", "i1", "value"},
    {"func.constant func.call llvm.call llvm.mlir.addressof memref.get_global", "symbol",
     "value callee global_name name"},
    {"complex.constant", "[number", "value"},
    {"ub.poison", "#ub.poison", "value"},
    {"llvm.intr.masked. memref.assume_alignment", "i32", "alignment"},
    {"llvm.mlir.global", "alignment", "alignment"},
    {"llvm.alloca llvm.func " LLVM_ACCESSES, "i64", "alignment"},
    {"memref. vector.", "alignment", "alignment"},
    {"", "array<i32", "operandSegmentSizes"},
    {"arith. complex. math. vector.reduction", "#arith.fastmath", "fastmath"},
    {"arith.addi arith.subi arith.muli arith.shli arith.trunci", "#arith.overflow", "overflowFlags"},
    {"arith.cmp llvm.icmp llvm.fcmp", "i64", "predicate"},
    {"arith.truncf", "i32", "roundingmode"},
    {"arith. llvm.", "unit", "isExact isDisjoint nonNeg"},
    {"index.cmp", "#index.cmp_predicate", "pred"},
    {"builtin.module func.func memref.global llvm.comdat " LLVM_SYMBOLS, "string", "sym_name"},
    {"builtin.module func.func memref.global llvm.func", "\"public\" \"private\" \"nested\"",
     "sym_visibility"},
    {"func. llvm.", "[{", "arg_attrs res_attrs"},
    {"func. llvm. memref.global", "type", "function_type var_callee_type elem_type global_type "
                                          "alias_type type"},
    {"func. llvm.call llvm.func scf.execute_region", "unit", "no_inline"},
    {"cf. llvm.", "array<i32", "branch_weights case_operand_segments indbr_operand_segments "
                               "op_bundle_sizes rawConstantIndices"},
    {"cf.switch llvm.switch", "dense", "case_values"},
    {"cf.assert vector.print", "string", "msg stringLiteral"},

    {"llvm.", "#llvm.fastmath", "fastmathFlags"},
    {"llvm.", "flags2 #llvm.overflow", "overflowFlags"},
    {"llvm.", "[#llvm.tbaa_tag [symbol", "tbaa"},
    {"llvm.", "[#llvm.alias_scope [symbol", "alias_scopes noalias_scopes"},
    {"llvm.", "[#llvm.access_group [symbol", "access_groups"},
    {"llvm.", "#llvm.loop_annotation", "loop_annotation"},
    {"llvm.", "#llvm.memory_effects", "memory_effects"},
    {"llvm.", "#llvm.cconv", "CConv"},
    {"llvm.", "#llvm.tailcallkind", "TailCallKind"},
    {"llvm.", "#llvm.linkage", "linkage"},
    {"llvm.intr.dbg.", "#llvm.di_local_variable", "varInfo"},
    {"llvm.intr.dbg.", "#llvm.di_expression", "locationExpr"},
    {"llvm.intr.dbg.", "#llvm.di_label", "label"},
    {"llvm.intr.experimental.noalias", "#llvm.alias_scope", "scope"},
    {"llvm.load llvm.inttoptr", "#llvm.dereferenceable", "dereferenceable"},
    {"llvm.func", "#llvm.framePointerKind", "frame_pointer"},
    {"llvm.func", "#llvm.uwtableKind", "uwtable_kind"},
    {"llvm.func", "#llvm.target_features", "target_features"},
    {"llvm.func", "#llvm.vscale_range", "vscale_range"},
    {"llvm.func", "[any", "passthrough"},
    {"llvm.func", "i1", "no_infs_fp_math no_nans_fp_math no_signed_zeros_fp_math"},
    {"llvm.func llvm.call", "unit", "always_inline convergent inline_hint no_unwind will_return"},
    {LLVM_SYMBOLS, "string", "section target_cpu tune_cpu garbageCollector fp_contract "
                             "denormal_fp_math denormal_fp_math_f32 prefer_vector_width"},
    {LLVM_SYMBOLS, "unit", "dso_local thread_local_ externally_initialized optimize_none"},
    {LLVM_SYMBOLS, "symbol", "comdat personality"},
    {"llvm.comdat_selector", "i64", "comdat"},
    {"llvm.blocktag", "#llvm.blocktag", "tag"},
    {"llvm.blockaddress", "#llvm.blockaddress", "block_addr"},
    {LLVM_SYMBOLS, "enum3", "unnamed_addr visibility_"},
    {"llvm.mlir.global memref.global", "unit", "constant"},
    {"llvm.mlir.global_", "[symbol", "ctors dtors"},
    {"llvm.mlir.global_", "[i32", "priorities"},
    {LLVM_ACCESSES " llvm.alloca", "unit", "volatile_ nontemporal invariant invariantGroup weak "
                                           "inalloca"},
    {LLVM_ACCESSES " llvm.fence", "i64", "ordering success_ordering failure_ordering bin_op"},
    {LLVM_ACCESSES " llvm.fence", "string", "syncscope"},
    {"llvm.", "flags3", "noWrapFlags"},
    {"llvm.", "i32", "addr_space bit rows columns lhs_rows lhs_columns rhs_columns"},
    {"llvm.intr.", "i1", "isVolatile is_int_min_poison is_zero_poison"},
    {"llvm.intr.prefetch", "i32", "rw hint cache"},
    {"llvm.extractvalue llvm.insertvalue", "array<i64", "position"},
    {"llvm.shufflevector", "array<i32", "mask"},

    {"memref. vector. affine. scf.", "array<i64",
     "static_offsets static_sizes static_strides static_output_shape static_position static_basis "
     "staticLowerBound staticUpperBound staticStep mask_dim_sizes reduction_dims cases"},
    {"memref. vector. affine.", "i1", "nontemporal isWrite isDataCache inclusive"},
    {"memref.prefetch affine.prefetch", "i32", "localityHint"},
    {"vector.scan", "i64", "reduction_dim"},
    {"llvm.intr.vector. vector.scalable.", "i64", "pos"},
    {"memref.atomic_rmw", "i64", "kind"},
    {"memref.", "[[i64", "reassociation"},
    {"memref. vector.transfer_ affine.", "affine_map",
     "map permutation permutation_map lowerBoundMap upperBoundMap lowerBoundsMap upperBoundsMap"},
    {"affine.for", "index", "step"},
    {"affine.if", "affine_set", "condition"},
    {"affine.parallel", "[i64", "steps reductions"},
    {"affine.parallel", "dense", "lowerBoundsGroups upperBoundsGroups"},
    {"scf.forall", "[#", "mapping"},
    {"scf.for", "unit", "unsignedCmp"},
    {"vector.", "#vector.kind", "kind"},
    {"vector.print", "#vector.punctuation", "punctuation"},
    {"vector.shuffle vector.transpose", "array<i64", "mask permutation"},
    {"vector.extract_strided vector.insert_strided", "[i64", "offsets sizes strides"},
    {"vector.transfer_", "[i1", "in_bounds"},
    {"vector.contract", "[affine_map", "indexing_maps"},
    {"vector.contract", "[#vector.iterator_type [iterator", "iterator_types"},
};

/* A parameter's, and a module's. */
static const Row dotted_rows[] = {
    {"llvm. func.func", "unit", "llvm.noundef llvm.nonnull llvm.noalias llvm.nocapture llvm.nofree llvm.nest "
                      "llvm.readonly llvm.readnone llvm.writeonly llvm.signext llvm.zeroext "
                      "llvm.inreg llvm.returned llvm.allocalign llvm.allocptr"},
    {"llvm. func.func", "number", "llvm.align llvm.alignstack llvm.dereferenceable "
                        "llvm.dereferenceable_or_null"},
    {"llvm. func.func", "type", "llvm.byval llvm.byref llvm.sret llvm.inalloca llvm.preallocated"},
    {"", "string", "llvm.data_layout"},
    {"builtin.module", "#dlti.dl_spec", "dlti.dl_spec"},
};
// clang-format on

static bool starts_with(const char *at, Text prefix)
{
    return strncmp(at, prefix.at, prefix.length) == 0;
}

bool tj_is_op_among(const OpDef *def, const char *prefixes)
{
    do {
        Text prefix = tj_next_word(&prefixes);
        bool is_whole = prefix.length && prefix.at[prefix.length - 1] == '$';
        prefix.length -= is_whole;
        if (starts_with(def->name, prefix) && !(is_whole && def->name[prefix.length]))
            return true;
    } while (*prefixes);
    return false;
}

static bool is_number(Attr attr)
{
    return *attr == '-' || tj_char_is(*attr, CHAR_DIGIT);
}

static bool is_number_of_kind(Reader *r, Attr attr, int kind)
{
    enum { NUMBER, ALIGNMENT, ENUM3, FLAGS2, FLAGS3 };
    const TypeRef types[] = {NULL, r->i64, r->i64, r->i32, r->i32, r->i1, r->i32, r->i64, r->index};
    int64_t number = 0;
    if (!is_number(attr) && !tj_is_word(attr, "true") && !tj_is_word(attr, "false"))
        return false;
    if (kind != NUMBER && (tj_attr_type(r, attr) != types[kind] || !tj_attr_int(r, attr, &number)))
        return false;
    if (kind == FLAGS3) /* `inbounds`, which is 1, implies `nusw` */
        return (uint64_t)number < 8 && (number & 3) != 1;
    if (kind == ENUM3 || kind == FLAGS2)
        return (uint64_t)number < (kind == ENUM3 ? 3 : 4);
    return kind != ALIGNMENT || (number > 0 && !(number & (number - 1)));
}

static bool is_of_kind(Reader *r, Attr attr, Text kind);

static bool is_list_of(Reader *r, Attr attr, Text kind)
{
    if (*attr != '[')
        return false;
    for (AttrWalk walk = tj_attr_walk(r, attr); tj_attr_next(r, &walk);)
        if (!is_of_kind(r, walk.value, kind))
            return false;
    return true;
}

/* Before `array<...>`, MLIR wrote lists of integers as `dense<...>` or `[...]`. */
static bool is_array_of(Reader *r, Attr attr, Text element)
{
    if (!tj_is_word(attr, "array"))
        return tj_is_word(attr, "dense") || is_list_of(r, attr, (Text){"number", strlen("number")});
    Text type = tj_word_at(tj_skip_space(tj_skip_space(attr + strlen("array")) + 1));
    return type.length == element.length && starts_with(type.at, element);
}

/* A kind is a word below, `[` and the kind of a list's items, `array<` and a type, a dialect
 * attribute's name, or else how the attribute starts. */
static bool is_of_kind(Reader *r, Attr attr, Text kind)
{
    const Text array = {"array<", strlen("array<")};
    int index = tj_word_index(kind, "number alignment enum3 flags2 flags3 i1 i32 i64 index");
    if (index >= 0)
        return is_number_of_kind(r, attr, index);
    switch (tj_word_index(kind, "any string symbol type iterator")) {
    case 0: return true;
    case 1: return *attr == '"';
    case 2: return *attr == '@';
    case 3: return !strchr("\"#@[{", *attr) && !is_number(attr) && attr != tj_unit_attr;
    case 4: return tj_is_word(attr, "\"parallel\"") || tj_is_word(attr, "\"reduction\"");
    default: break;
    }
    Text rest = {kind.at + 1, kind.length - 1};
    if (*kind.at == '[' || (*kind.at == '#' && rest.length))
        return *kind.at == '[' ? is_list_of(r, attr, rest) : tj_is_dialect_attr(attr, rest);
    if (starts_with(kind.at, array))
        return is_array_of(r, attr, (Text){kind.at + array.length, kind.length - array.length});
    return starts_with(attr, kind);
}

static bool is_of_any_kind(Reader *r, Attr attr, const char *kinds)
{
    for (const char *rest = kinds; *rest;)
        if (is_of_kind(r, attr, tj_next_word(&rest)))
            return true;
    return false;
}

static inline Passed *entry_for(Verifier *verifier, const void *owner, const char *at,
                                size_t length)
{
    uint64_t hash = (uintptr_t)owner + length + (uint8_t)*at;
    for (size_t i = 0; i + 8 < length; i += 8)
        hash = hash * 33 + tj_eight_chars(at + i);
    hash =
        tj_hash_mix(hash, length < 8 ? (uint8_t)at[length / 2] : tj_eight_chars(at + length - 8));
    return &verifier->passed[tj_hash_mix(hash, 0) & verifier->mask];
}

static inline bool holds(const Passed *entry, const void *owner, const char *at, size_t length)
{
    return entry->length == length && entry->owner == owner && memcmp(entry->at, at, length) == 0;
}

Passed *tj_unless_passed(Verifier *verifier, const Passed *passed)
{
    Passed *entry = entry_for(verifier, passed->owner, passed->at, passed->length);
    return holds(entry, passed->owner, passed->at, passed->length) ? NULL : entry;
}

enum { NUM_ROWS = sizeof rows / sizeof *rows };

static uint64_t sketch_of(Text name)
{
    size_t hash = name.length ? name.length * 7 + (uint8_t)name.at[name.length - 1] +
                                    (size_t)(uint8_t)*name.at * 3
                              : 0;
    return (uint64_t)1 << hash % 64;
}

/* Rules out most rows without reading their names again. */
static bool may_have(Verifier *verifier, const Row *row, uint64_t name_sketch)
{
    uint64_t *sketch = &verifier->sketches[row - rows];
    for (const char *names = *sketch ? "" : row->names; *names;)
        *sketch |= sketch_of(tj_next_word(&names));
    return (*sketch & name_sketch) != 0;
}

static const Row *find_row(Reader *r, const OpDef *def, Text name)
{
    Passed *entry = entry_for(r->verifier, def, name.at, name.length);
    if (holds(entry, def, name.at, name.length))
        return entry->row;
    bool is_dotted = memchr(name.at, '.', name.length);
    const Row *row = is_dotted ? dotted_rows : rows;
    size_t count = (is_dotted ? sizeof dotted_rows : sizeof rows) / sizeof *row;
    const Row *end = row + count;
    uint64_t sketch = sketch_of(name);
    while (row < end && !((is_dotted || may_have(r->verifier, row, sketch)) &&
                          tj_word_index(name, row->names) >= 0 && tj_is_op_among(def, row->ops)))
        row++;
    row = row < end ? row : NULL;
    if (tj_char_is(*name.at, CHAR_LETTER) && tj_needs_verifying(r, name.at))
        *entry = (Passed){name.at, def, name.length, row};
    return row;
}

static bool verify_entry(Reader *r, const OpDef *def, Text name, Attr value)
{
    const Row *row = find_row(r, def, name);
    if (!row || is_of_any_kind(r, value, row->kinds))
        return true;
    const char *kind = row->kinds + strspn(row->kinds, "[");
    static const char *const numbers[] = {"an i64 that is a power of two", "an i64 from 0 to 2",
                                          "an i32 from 0 to 3",
                                          "an i32 that is 0, 2, 3, 4, 6 or 7"};
    int index = tj_word_index(tj_word_at(kind), "alignment enum3 flags2 flags3");
    if (index >= 0)
        return tj_error_at(r, name.at, "'%s' needs '%.*s' to be %s", def->name, (int)name.length,
                           name.at, numbers[index]);
    return tj_error_at(r, name.at, "'%s' needs '%.*s' to be %s %.*s%s", def->name, (int)name.length,
                       name.at, kind == row->kinds ? "of the kind" : "a list of",
                       (int)(*kind == '"' ? strlen(kind) : strcspn(kind, " ")), kind,
                       *kind == '{'        ? "...}"
                       : strchr(kind, '<') ? ">"
                                           : "");
}

Verifier *tj_new_verifier(Reader *r)
{
    enum { TEXT_BYTES_PER_ENTRY = 1024, MOST_ENTRIES = 4096 };
    uint32_t count = 16;
    while (count < MOST_ENTRIES && count < (r->end - r->text) / TEXT_BYTES_PER_ENTRY)
        count *= 2;
    uint64_t *sketches = TJ_NEW_ZEROED(r->scratch, uint64_t, NUM_ROWS);
    r->verifier =
        sketches ? tj_arena_zeroed(r->scratch, sizeof(Verifier) + count * sizeof(Passed)) : NULL;
    if (r->verifier) {
        r->verifier->sketches = sketches;
        r->verifier->mask = count - 1;
    }
    return r->verifier;
}

bool tj_verify_entries(Reader *r, Attr dictionary)
{
    for (AttrWalk walk = tj_attr_walk(r, dictionary); tj_attr_next(r, &walk);)
        if (!verify_entry(r, r->op->def, walk.name, walk.value))
            return false;
    return !tj_failed(r->diag);
}

TJ_APART static bool verify_anew(Reader *r, Passed *entry, Passed dictionary)
{
    if (!tj_verify_attr(r, dictionary.at) || !tj_verify_entries(r, dictionary.at))
        return false;
    *entry = dictionary;
    return true;
}

bool tj_verify_dictionary(Reader *r, const char *start, const char *end)
{
    size_t length = (size_t)(end - start);
    if (length <= 2 || !tj_needs_verifying(r, start) || !r->op->def)
        return true;
    Verifier *verifier = tj_verifier(r);
    if (!verifier)
        return false;
    Passed *entry = entry_for(verifier, r->op->def, start, length);
    return TJ_LIKELY(holds(entry, r->op->def, start, length)) ||
           verify_anew(r, entry, (Passed){start, r->op->def, length, NULL});
}

bool tj_verify_named(Reader *r, const char *name, Attr value)
{
    if (!tj_needs_verifying(r, value))
        return true;
    return tj_verifier(r) && tj_verify_attr(r, value) &&
           verify_entry(r, r->op->def, (Text){name, strlen(name)}, value);
}
