/* Reads one op: its result names, its row, its syntax in either form, and its lowering. */
#include "base/hash.h"
#include "read/core.h"
#include "read/limits.h"
#include "read/older/older.h"
#include "read/scalable/scalable.h"
#include "read/strict.h"
#include "read/verify/verify.h"

enum { MAX_PROBES = 8, PREFETCH_BYTES = 1024 };

/* `name` is what follows the dialect's `prefix` characters. */
static const OpDef *search_table(const OpDef *def, size_t prefix, Text name)
{
    for (; def->name; def++) {
        const char *row = def->name + prefix;
        size_t same = 0;
        while (same < name.length && row[same] == name.at[same])
            same++;
        if (same == name.length && !row[same])
            return def;
    }
    return NULL;
}

static const OpDef *search_tables(Text name)
{
    static const struct {
        char dialect[16];
        size_t prefix;
        const OpDef *ops;
    } tables[] = {
#define X(dialect, table) {#dialect, sizeof #dialect, tj_##table##_ops},
        TJ_OP_TABLES(X)
#undef X
    };
    const char *dot = memchr(name.at, '.', name.length);
    if (!dot) {
        const OpDef *def = search_table(tj_func_ops, strlen("func."), name);
        return def ? def : search_table(tj_builtin_ops, strlen("builtin."), name);
    }
    size_t prefix = (size_t)(dot + 1 - name.at);
    Text rest = {dot + 1, name.length - prefix};
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++) {
        if (tables[i].prefix != prefix || tables[i].dialect[0] != *name.at ||
            memcmp(tables[i].dialect, name.at, prefix - 1) != 0)
            continue;
        const OpDef *def = search_table(tables[i].ops, prefix, rest);
        if (def)
            return def;
    }
    return NULL;
}

/* The characters before the first space, quote or parenthesis; the rest are zero. */
static inline uint64_t up_to_gap(uint64_t chars, uint64_t *gaps)
{
    *gaps = (chars - EACH_BYTE('(' + 1)) & ~chars & EACH_BYTE(0x80);
    return chars & (((*gaps & -*gaps) >> 7) - 1);
}

static inline bool is_known_as(const KnownOp *entry, const char *at, uint64_t first,
                               uint64_t second)
{
    return entry->first == first && entry->second == second &&
           !tj_char_is(at[entry->length], CHAR_WORD);
}

static inline size_t first_probe(uint64_t first, uint64_t second)
{
    return (tj_hash_mix(first * 31, second) >> 48) % NUM_KNOWN_OPS;
}

TJ_APART static const OpDef *probe_rows(KnownOps *known, Text *name, uint64_t first,
                                        uint64_t second)
{
    KnownOp *entry = NULL;
    for (unsigned i = 0; i < MAX_PROBES; i++) {
        entry = &known->at[(first_probe(first, second) + i) % NUM_KNOWN_OPS];
        name->length = entry->length;
        if (!entry->def)
            break;
        if (is_known_as(entry, name->at, first, second) &&
            (name->length <= 16 ||
             memcmp(entry->def->name + 16, name->at + 16, name->length - 16) == 0))
            return entry->def;
    }
    *name = tj_word_at(name->at);
    const OpDef *def = name->length ? search_tables(*name) : NULL;
    if (def &&
        (name->length >= 16 ? name->length == strlen(def->name) : name->at[name->length] <= '('))
        *entry = (KnownOp){first, second, name->length, def};
    return def;
}

/* Finds the row of the name at `at`, and the name's length. The index goes by the first sixteen
 * characters, so that a known name is never scanned. */
static inline const OpDef *find_row(Reader *r, const char *at, size_t *length)
{
    uint64_t gaps;
    uint64_t first = up_to_gap(tj_eight_chars(at), &gaps);
    uint64_t second = up_to_gap(tj_eight_chars(at + 8) & (gaps ? 0 : UINT64_MAX), &gaps);
    const KnownOp *entry = &r->known_ops->at[first_probe(first, second)];
    *length = entry->length;
    if (TJ_LIKELY(entry->length - 1 < 16 && is_known_as(entry, at, first, second)))
        return entry->def;
    Text name = {at, 0};
    const OpDef *def = probe_rows(r->known_ops, &name, first, second);
    *length = name.length;
    return def;
}

static bool parse_segments(Reader *r, Operation *op)
{
    Attr attr = tj_find_attr(op, "operandSegmentSizes");
    if (!attr && (attr = tj_find_attr(op, "operand_segment_sizes"))) /* MLIR 16 and older */
        r->has_older_syntax = true;
    Ints sizes = {0};
    if (!attr || !tj_attr_ints(r, attr, &sizes))
        return !attr;
    uint64_t end = 0;
    for (uint32_t i = 0; i < sizes.count && end <= op->operands.count; i++) {
        end += (uint64_t)sizes.at[i] > UINT32_MAX ? UINT32_MAX : (uint64_t)sizes.at[i];
        if (!TJ_PUSH(r->scratch, op->segments, (uint32_t)end))
            return false;
    }
    return end == op->operands.count ||
           tj_op_error(r, "has %u operands, which 'operandSegmentSizes' does not add up to",
                       op->operands.count);
}

static bool parse_generic_successor(Reader *r, Operation *op)
{
    OpSuccessor successor = {.label = tj_parse_label(r, false)};
    return successor.label && TJ_PUSH(r->scratch, op->successors, successor);
}

static bool parse_list(Reader *r, Operation *op, bool (*parse)(Reader *, Operation *), char closer)
{
    do {
        if (!parse(r, op))
            return false;
    } while (tj_eat(r, ','));
    return tj_expect(r, closer);
}

/* `(operands) [successors] <{properties}> (regions) {attributes} : (types) -> types` */
TJ_APART static bool parse_generic(Reader *r, Operation *op)
{
    if (!tj_parse_operands_in(r, op, '(', NULL) ||
        (tj_eat(r, '[') && !parse_list(r, op, parse_generic_successor, ']')))
        return false;
    bool has_properties = tj_eat(r, '<');
    if ((has_properties && !(tj_parse_dictionary(r, op) && tj_expect(r, '>'))) ||
        (tj_eat(r, '(') && !parse_list(r, op, tj_parse_region, ')')) ||
        !tj_parse_attr_dict(r, op) || !tj_expect(r, ':') || !tj_parse_function_type(r, op, 0))
        return false;
    if (op->regions.count && !(op->def->traits & OP_HAS_REGIONS))
        return tj_op_error(r, "takes no regions");
    if (op->successors.count && !(op->def->traits & OP_HAS_SUCCESSORS))
        return tj_op_error(r, "takes no successors");
    return parse_segments(r, op) && tj_verify_generic_form(r, op, has_properties);
}

enum { SEES_FOREIGN = 1, SEES_VECTOR = 2, SEES_UNTYPED = 4, SEES_SCALABLE = 8 };

static inline unsigned kinds_of(TypeRef type)
{
    if (TJ_UNLIKELY(!type))
        return SEES_UNTYPED;
    return (type->is_native ? 0 : SEES_FOREIGN) | (type->kind == TYPE_VECTOR ? SEES_VECTOR : 0) |
           (type->is_scalable ? SEES_SCALABLE : 0);
}

/* Syntax that infers an operand's type cannot take a value that is defined further on. */
static bool fail_untyped(Reader *r, const Operation *op)
{
    const Val *operand = op->operands.at;
    while (operand->type)
        operand++;
    Text name = tj_sigil_name_at(operand->data);
    return tj_error_at(r, name.at, "%.*s is not defined", (int)name.length, name.at);
}

static inline unsigned kinds_in(const Operation *op)
{
    unsigned kinds = 0;
    for (uint32_t i = 0; i < op->operands.count; i++)
        kinds |= kinds_of(op->operands.at[i].type);
    for (uint32_t i = 0; i < op->result_types.count; i++)
        kinds |= kinds_of(op->result_types.at[i]);
    return kinds;
}

static inline bool lower_by_row(Reader *r, Operation *op, unsigned kinds)
{
    if (TJ_UNLIKELY(kinds & (SEES_FOREIGN | SEES_SCALABLE)) && !(op->def->traits & OP_ANY_TYPE))
        return kinds & SEES_SCALABLE ? tj_lower_scalable(r, op) : tj_decline(r);
    if ((kinds & SEES_VECTOR) && (op->def->traits & OP_ELEMENTWISE))
        return tj_lower_elementwise(r, op);
    return op->def->lower(r, op);
}

bool tj_lower_op(Reader *r, Operation *op)
{
    return lower_by_row(r, op, kinds_in(op));
}

TJ_APART static bool lower_with_care(Reader *r, Operation *op)
{
    const OpDef *def = op->def;
    unsigned kinds = kinds_in(op);
    if (TJ_UNLIKELY(kinds & SEES_UNTYPED))
        return fail_untyped(r, op);
    if (TJ_UNLIKELY(def->num_operands != VARIADIC &&
                    op->operands.count != (uint8_t)def->num_operands))
        return tj_op_error(r, "takes %d operand%s, not %u", def->num_operands,
                           def->num_operands == 1 ? "" : "s", op->operands.count);
    if (TJ_UNLIKELY(r->region && r->region->lower))
        return r->region->lower(r, op);
    uint32_t num_ops = r->builder.function.num_ops;
    if (!lower_by_row(r, op, kinds))
        return false;
    bool is_simple = r->function_type && !op->regions.count; /* a region's ops count themselves */
    return (!is_simple || tj_count_expansion(r, r->builder.function.num_ops - num_ops)) &&
           (op->def != def || tj_verify_op(r, op));
}

static inline bool has_ordinary_types(const Operation *op)
{
    unsigned wanted = tj_is_llvm_op(op->def) ? ORDINARY_IN_LLVM : ORDINARY;
    for (const Val *value = op->operands.at, *end = value + op->operands.count; value != end;
         value++)
        if (TJ_UNLIKELY(!value->type || value->type->ordinariness < wanted))
            return false;
    return !op->result_types.count || (op->result_types.count == 1 && op->result_types.at[0] &&
                                       op->result_types.at[0]->ordinariness >= wanted);
}

static inline bool lower(Reader *r, Operation *op)
{
    const OpDef *def = op->def;
    if (TJ_LIKELY(
            (op->operands.count == (uint32_t)def->num_operands || def->num_operands == VARIADIC) &&
            !(def->traits & OP_HAS_RULES) && r->region && !r->region->lower &&
            has_ordinary_types(op)))
        return def->lower(r, op);
    return lower_with_care(r, op);
}

TJ_APART static bool check_each_result(Reader *r, const Operation *op)
{
    if (op->results.count != op->result_types.count)
        return tj_op_error(r, "has %u result%s, not %u", op->results.count,
                           op->results.count == 1 ? "" : "s", op->result_types.count);
    for (uint32_t i = 0; i < op->results.count; i++)
        if (TJ_UNLIKELY(op->results.at[i].type != op->result_types.at[i]))
            return tj_op_error(r, "gives %s as result %u, not %s",
                               tj_type_text(r, op->results.at[i].type), i,
                               tj_type_text(r, op->result_types.at[i]));
    return true;
}

static inline bool check_results(Reader *r, const Operation *op)
{
    uint32_t count = op->result_types.count;
    if (count ? count == 1 && op->results.count == 1 && op->results.at->type == *op->result_types.at
              : !op->is_generic)
        return true;
    return check_each_result(r, op);
}

const OpDef *tj_find_row(Text name)
{
    return search_tables(name);
}

bool tj_lower_built(Reader *r, Operation *op)
{
    return (!op->attrs.count || parse_segments(r, op)) && lower(r, op) &&
           (!op->result_types.count || check_results(r, op));
}

/* The lowering may not have read it, and attributes that change nothing may follow it. */
static bool finish_last_region(Reader *r, Operation *op)
{
    if (op->regions.at[op->regions.count - 1].text == r->at && !tj_skip_region(r))
        return false;
    return !r->region || tj_parse_attr_dict(r, op);
}

static bool read_native(Reader *r, Operation *op)
{
    const OpDef *def = op->def;
    if (TJ_UNLIKELY(!r->region != !!(def->traits & OP_IN_MODULE)))
        return r->region ? tj_unsupported(r, "must be directly in a module")
                         : tj_unsupported(
                               r, "must be inside a function, such as 'func.func @main() { ... }'");
    if (TJ_UNLIKELY(!op->is_generic && !def->parse))
        return tj_op_error(r, "has only the generic form, with its name in quotes");
    if (!(op->is_generic ? parse_generic(r, op) : def->parse(r, op)) || !lower(r, op) ||
        TJ_UNLIKELY(tj_failed(r->diag)))
        return false;
    if (op->regions.count && !finish_last_region(r, op))
        return false;
    if (def->traits & OP_ENDS_BLOCK)
        r->region->is_block_ended = true;
    return check_results(r, op);
}

static void clear(Operation *op)
{
    op->operands.count = op->segments.count = op->result_types.count = op->attrs.count = 0;
    op->successors.count = op->regions.count = op->region_args.count = 0;
    op->numbers.count = op->passing.count = op->results.count = 0;
    op->type = NULL;
}

TJ_APART static bool read_foreign(Reader *r, Operation *op)
{
    r->is_declined = false;
    r->at = op->start;
    op->def = NULL;
    clear(op);
    if (!tj_read_foreign(r, op) || tj_failed(r->diag))
        return false;
    if (r->region && r->function_type && !r->builder.block)
        r->region->is_block_ended = true;
    return true;
}

/* `%name` or `%name:count`. */
static inline NameId parse_result_name(Reader *r, uint32_t *count)
{
    NameId name = *r->at == '%' ? tj_parse_name(r) : tj_expected(r, "a result such as %name");
    int64_t number = 1;
    if (name && tj_eat(r, ':') && (!tj_parse_int(r, &number) || number < 1 || number > 1 << 20))
        return tj_error_at(r, r->at, "expected a positive number of results before this");
    *count = (uint32_t)number;
    return name;
}

TJ_APART static bool name_several_results(Reader *r, const Operation *op, const char *names)
{
    const char *saved = tj_enter_attr(r, names);
    const Val *values = op->results.at;
    do {
        const char *at = r->at;
        uint32_t count = 0;
        NameId name = parse_result_name(r, &count);
        if (!name || !tj_define_name(r, name, at, values, count))
            return false;
        values += count;
    } while (tj_eat(r, ','));
    r->at = saved;
    return true;
}

/* If today's row has failed as well, its error stands. */
TJ_APART static bool read_older(Reader *r, Operation *op, const OpDef *older)
{
    const Diag first = *r->diag;
    uint32_t num_ops = r->result->num_ops;
    r->diag->status = TJIT_OK;
    r->at = tj_skip_space(op->start + strlen(older->name) + (*op->start == '"' ? 2 : 0));
    op->is_generic = *op->start == '"';
    op->def = older;
    clear(op);
    if (read_native(r, op))
        return r->has_older_syntax = true;
    r->is_declined = false;
    if (tj_failed(&first) && r->result->num_ops == num_ops && r->diag->status != TJIT_ERR_MEMORY)
        *r->diag = first;
    return tj_op_error(r, "is not well formed");
}

/* `num_ops` is as it was when the op began. */
TJ_APART static bool read_otherwise(Reader *r, Operation *op, uint32_t num_ops)
{
    bool is_foreign = !op->def || (r->is_declined && !tj_failed(r->diag));
    if (!is_foreign)
        tj_op_error(r, "is not well formed");
    bool may_be_older = tj_needs_verifying(r, op->start) && r->result->num_ops == num_ops &&
                        !r->options->is_strict && (!op->def || r->diag->status == TJIT_ERR_INPUT);
    Text name = tj_word_at(op->start + (*op->start == '"'));
    const OpDef *older = may_be_older ? tj_find_older_row(name) : NULL;
    if (older && (*op->start != '"' || name.at[name.length] == '"'))
        return read_older(r, op, older);
    return is_foreign && read_foreign(r, op);
}

TJ_APART static bool check_lowered(Reader *r, const Operation *op)
{
    Text name = tj_word_at(op->start + op->is_generic);
    if (!tj_needs_verifying(r, op->start) || tj_is_word(name.at, "module"))
        return true;
    for (const char *at = LOWERED_OPS; *at; at += *at == ' ') {
        size_t length = strcspn(at, " ");
        if (strncmp(name.at, at, length) == 0)
            return true;
        at += length;
    }
    r->result->is_final = true;
    return tj_error_at(r, op->start, "'%.*s' " NOT_LOWERED, (int)name.length, name.at);
}

static bool read_named_op(Reader *r, Operation *op)
{
    op->start = r->at;
    op->is_generic = *r->at == '"';
    Text name = {r->at + op->is_generic, 0};
    op->def = find_row(r, name.at, &name.length);
    if (TJ_UNLIKELY(!name.length && !op->is_generic))
        return tj_expected(r, "an op");
    if (TJ_UNLIKELY(r->options->is_strict) && !check_lowered(r, op))
        return false;
    if (op->is_generic && name.at[name.length] != '"')
        op->def = NULL;
    clear(op);
    r->op = op;
    r->builder.source = tj_source(r, op->start);
    uint32_t num_ops = ++r->result->num_ops;
    if (op->def) {
        tj_advance(r, name.length + (op->is_generic ? 2 : 0));
        if (TJ_LIKELY(read_native(r, op)))
            return true;
    }
    return read_otherwise(r, op, num_ops);
}

/* Gives an array its first memory. */
#define PLACE(array, room)                                                                         \
    ((array).at = (room), (array).capacity = sizeof(room) / sizeof(__typeof__(*(room))))

/* With room for most ops, which is cheaper than growing each array. */
TJ_APART static Operation *new_operation(Arena *arena)
{
    struct Roomy {
        Operation op;
        Val operands[6], results[2];
        TypeRef result_types[2];
        int64_t numbers[16];
        NamedAttr attrs[2];
        uint32_t segments[4];
        Region regions[2];
        RegionArg region_args[4];
    } *roomy = TJ_NEW(arena, struct Roomy, 1);
    if (!roomy)
        return NULL;
    Operation *op = &roomy->op;
    *op = (Operation){0};
    PLACE(op->operands, roomy->operands);
    PLACE(op->results, roomy->results);
    PLACE(op->result_types, roomy->result_types);
    PLACE(op->numbers, roomy->numbers);
    PLACE(op->attrs, roomy->attrs);
    PLACE(op->segments, roomy->segments);
    PLACE(op->regions, roomy->regions);
    PLACE(op->region_args, roomy->region_args);
    return op;
}

/* The whole list, with its `=`. Returns the last name. */
TJ_APART static NameId count_result_names(Reader *r, Operation *op)
{
    NameId name;
    uint64_t total = 0;
    do {
        uint32_t count = 0;
        name = parse_result_name(r, &count);
        total += count;
    } while (name && tj_eat(r, ','));
    op->num_named_results = total > UINT32_MAX ? UINT32_MAX : (uint32_t)total;
    return name && tj_expect(r, '=') ? name : 0;
}

static inline NameId parse_result_names(Reader *r, Operation *op)
{
    const char *names = r->at;
    NameId name = tj_parse_name(r);
    op->num_named_results = 1;
    if (TJ_LIKELY(tj_eat(r, '=')) || !name)
        return name;
    r->at = names;
    return count_result_names(r, op);
}

bool tj_read_op(Reader *r)
{
    __builtin_prefetch(r->at + PREFETCH_BYTES);
    Operation *outer = r->op;
    Operation *op = TJ_LIKELY(r->spare_ops) ? r->spare_ops : new_operation(r->scratch);
    if (!op)
        return false;
    r->spare_ops = op->next_spare;
    const char *names = r->at;
    op->num_named_results = 0;
    NameId name = *names == '%' ? parse_result_names(r, op) : 0;
    if ((*names == '%' && !name) || !read_named_op(r, op) ||
        (*r->at == 'l' && r->at[1] == 'o' && !tj_skip_location(r)))
        return false;
    uint32_t count = op->num_named_results;
    if (TJ_UNLIKELY(count && count != op->results.count))
        return tj_op_error(r, "has %u result%s, but %u %s named", op->results.count,
                           op->results.count == 1 ? "" : "s", count, count == 1 ? "is" : "are");
    r->op = outer;
    op->next_spare = r->spare_ops;
    r->spare_ops = op;
    if (count == 1)
        return tj_define_name(r, name, names, op->results.at, 1);
    return !count || name_several_results(r, op, names);
}
