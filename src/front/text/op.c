/* Reads one op: its result names, its row, its syntax in either form, and its lowering. */
#include "lower/op.h"
#include "base/hash.h"
#include "dialects/dialects.h"
#include "dialects/older/older.h"
#include "foreign/foreign.h"
#include "front/text/text.h"

enum { MAX_PROBES = 8, PREFETCH_BYTES = 1024 };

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
    const OpDef *def = name->length ? tj_find_row(*name) : NULL;
    if (def &&
        (name->length >= 16 ? name->length == strlen(def->name) : name->at[name->length] <= '('))
        *entry = (KnownOp){first, second, name->length, def};
    return def;
}

/* Finds the row of the name at `at`, and the name's length. The index goes by the first sixteen
 * characters, so that a known name is never scanned. */
static inline const OpDef *find_row(Parser *p, const char *at, size_t *length)
{
    uint64_t gaps;
    uint64_t first = up_to_gap(tj_eight_chars(at), &gaps);
    uint64_t second = up_to_gap(tj_eight_chars(at + 8) & (gaps ? 0 : UINT64_MAX), &gaps);
    const KnownOp *entry = &p->known_ops->at[first_probe(first, second)];
    *length = entry->length;
    if (TJ_LIKELY(entry->length - 1 < 16 && is_known_as(entry, at, first, second)))
        return entry->def;
    Text name = {at, 0};
    const OpDef *def = probe_rows(p->known_ops, &name, first, second);
    *length = name.length;
    return def;
}

static bool parse_generic_successor(Parser *p, Operation *op)
{
    OpSuccessor successor = {.label = tj_parse_label(p, false)};
    return successor.label && TJ_PUSH(p->l->scratch, op->successors, successor);
}

static bool parse_list(Parser *p, Operation *op, bool (*parse)(Parser *, Operation *), char closer)
{
    do {
        if (!parse(p, op))
            return false;
    } while (tj_eat(p, ','));
    return tj_expect(p, closer);
}

static bool verify_generic(Parser *p, Operation *op, bool has_properties)
{
    Lowerer *l = p->l;
    const OpSchema *schema = tj_schema_of(l, op->def);
    if (has_properties && schema && !schema->num_attrs && !schema->num_segments)
        return tj_op_error(l, "has no properties; other attributes go in '{...}' with no '<'");
    return (!l->has_older_syntax || tj_add_older_element_type(p, op, schema)) &&
           (l->is_transcript || tj_verify_required(l, op));
}

/* `(operands) [successors] <{properties}> (regions) {attributes} : (types) -> types` */
TJ_APART static bool parse_generic(Parser *p, Operation *op)
{
    if (!tj_parse_operands_in(p, op, '(', NULL) ||
        (tj_eat(p, '[') && !parse_list(p, op, parse_generic_successor, ']')))
        return false;
    bool has_properties = tj_eat(p, '<');
    if ((has_properties && !(tj_parse_dictionary(p, op) && tj_expect(p, '>'))) ||
        (tj_eat(p, '(') && !parse_list(p, op, tj_parse_region, ')')) ||
        !tj_parse_attr_dict(p, op) || !tj_expect(p, ':') || !tj_parse_function_type(p, op, 0))
        return false;
    return tj_check_structure(p->l, op) && tj_find_segments(p->l, op) &&
           (!tj_needs_verifying(p->l, op->start) || verify_generic(p, op, has_properties));
}

/* The lowering may not have read it, and attributes that change nothing may follow it. */
static bool finish_last_region(Parser *p, Operation *op)
{
    if (op->regions.at[op->regions.count - 1].at == p->at && !tj_skip_region(p))
        return false;
    return !p->l->region || tj_parse_attr_dict(p, op);
}

static bool read_native(Parser *p, Operation *op)
{
    const OpDef *def = op->def;
    if (!tj_check_placement(p->l, def))
        return false;
    if (TJ_UNLIKELY(!op->is_generic && !def->parse))
        return tj_op_error(p->l, "has only the generic form, with its name in quotes");
    if (!(op->is_generic ? parse_generic(p, op) : def->parse(p, op)) ||
        !tj_lower_checked(p->l, op) || TJ_UNLIKELY(tj_failed(p->l->diag)))
        return false;
    if (op->regions.count && !finish_last_region(p, op))
        return false;
    if (def->traits & TRAIT_ENDS_BLOCK)
        p->l->region->is_block_ended = true;
    return tj_check_results(p->l, op);
}

TJ_APART static bool read_foreign(Parser *p, Operation *op)
{
    p->l->is_declined = false;
    p->at = op->start;
    op->def = NULL;
    tj_clear_operation(op);
    if (!tj_read_foreign(p, op) || tj_failed(p->l->diag))
        return false;
    if (p->l->region && p->l->function_type && !p->l->ir.block)
        p->l->region->is_block_ended = true;
    return true;
}

/* `%name` or `%name:count`. */
static inline NameId parse_result_name(Parser *p, uint32_t *count)
{
    NameId name = *p->at == '%' ? tj_parse_name(p) : tj_expected(p, "a result such as %name");
    int64_t number = 1;
    if (name && tj_eat(p, ':') && (!tj_parse_int(p, &number) || number < 1 || number > 1 << 20))
        return tj_error_at(p->l, p->at, "expected a positive number of results before this");
    *count = (uint32_t)number;
    return name;
}

TJ_APART static bool name_several_results(Parser *p, const Operation *op, const char *names)
{
    const char *saved = p->at;
    p->at = names;
    const TypedValue *values = op->results.at;
    do {
        const char *at = p->at;
        uint32_t count = 0;
        NameId name = parse_result_name(p, &count);
        if (!name || !tj_define_name(p, name, at, values, count))
            return false;
        values += count;
    } while (tj_eat(p, ','));
    p->at = saved;
    return true;
}

/* If today's row has failed as well, its error stands. */
TJ_APART static bool read_older(Parser *p, Operation *op, const OpDef *older)
{
    const Diag first = *p->l->diag;
    uint32_t num_ops = p->l->result->num_ops;
    p->l->diag->status = TJIT_OK;
    p->at = tj_skip_space(op->start + strlen(older->name) + (*op->start == '"' ? 2 : 0));
    op->is_generic = *op->start == '"';
    op->def = older;
    tj_clear_operation(op);
    if (read_native(p, op))
        return p->l->has_older_syntax = true;
    p->l->is_declined = false;
    if (tj_failed(&first) && p->l->result->num_ops == num_ops &&
        p->l->diag->status != TJIT_ERR_MEMORY)
        *p->l->diag = first;
    return tj_op_error(p->l, "is not well formed");
}

/* `num_ops` is as it was when the op began. */
TJ_APART static bool read_otherwise(Parser *p, Operation *op, uint32_t num_ops)
{
    bool is_foreign = !op->def || (p->l->is_declined && !tj_failed(p->l->diag));
    if (!is_foreign)
        tj_op_error(p->l, "is not well formed");
    bool may_be_older = tj_needs_verifying(p->l, op->start) && p->l->result->num_ops == num_ops &&
                        !p->l->options->is_strict &&
                        (!op->def || p->l->diag->status == TJIT_ERR_INPUT);
    Text name = tj_word_at(op->start + (*op->start == '"'));
    const OpDef *older = may_be_older ? tj_find_older_row(name) : NULL;
    if (older && (*op->start != '"' || name.at[name.length] == '"'))
        return read_older(p, op, older);
    return is_foreign && read_foreign(p, op);
}

static bool read_named_op(Parser *p, Operation *op)
{
    op->start = p->at;
    op->is_generic = *p->at == '"';
    Text name = {p->at + op->is_generic, 0};
    op->def = find_row(p, name.at, &name.length);
    if (TJ_UNLIKELY(!name.length && !op->is_generic))
        return tj_expected(p, "an op");
    if (TJ_UNLIKELY(p->l->options->is_strict) &&
        !tj_check_lowered(p->l, op->start, tj_word_at(name.at)))
        return false;
    if (op->is_generic && name.at[name.length] != '"')
        op->def = NULL;
    tj_clear_operation(op);
    p->l->op = op;
    p->l->ir.source = tj_source(p->l, op->start);
    uint32_t num_ops = ++p->l->result->num_ops;
    if (op->def) {
        tj_advance(p, name.length + (op->is_generic ? 2 : 0));
        if (TJ_LIKELY(read_native(p, op)))
            return true;
    }
    return read_otherwise(p, op, num_ops);
}

/* The whole list, with its `=`. Returns the last name. */
TJ_APART static NameId count_result_names(Parser *p, Operation *op)
{
    NameId name;
    uint64_t total = 0;
    do {
        uint32_t count = 0;
        name = parse_result_name(p, &count);
        total += count;
    } while (name && tj_eat(p, ','));
    op->num_named_results = total > UINT32_MAX ? UINT32_MAX : (uint32_t)total;
    return name && tj_expect(p, '=') ? name : 0;
}

static inline NameId parse_result_names(Parser *p, Operation *op)
{
    const char *names = p->at;
    NameId name = tj_parse_name(p);
    op->num_named_results = 1;
    if (TJ_LIKELY(tj_eat(p, '=')) || !name)
        return name;
    p->at = names;
    return count_result_names(p, op);
}

bool tj_read_op(Parser *p)
{
    __builtin_prefetch(p->at + PREFETCH_BYTES);
    Operation *outer = p->l->op;
    Operation *op = tj_take_operation(p->l);
    if (!op)
        return false;
    const char *names = p->at;
    op->num_named_results = 0;
    NameId name = *names == '%' ? parse_result_names(p, op) : 0;
    if ((*names == '%' && !name) || !read_named_op(p, op) ||
        (*p->at == 'l' && p->at[1] == 'o' && !tj_skip_location(p)))
        return false;
    uint32_t count = op->num_named_results;
    if (TJ_UNLIKELY(count && count != op->results.count))
        return tj_op_error(p->l, "has %u result%s, but %u %s named", op->results.count,
                           op->results.count == 1 ? "" : "s", count, count == 1 ? "is" : "are");
    p->l->op = outer;
    tj_give_back(p->l, op);
    if (count == 1)
        return tj_define_name(p, name, names, op->results.at, 1);
    return !count || name_several_results(p, op, names);
}
