/* The names of values and blocks: scopes, uses before definitions, and dominance.
 *
 * A spelling gets one NameId for the whole file. Numbered ones (%7, %arg7, ^bb7) find it in an
 * array, and the rest in a hash table. */
#include "ir/cfg.h"
#include "read/core.h"

typedef struct Binding {
    Val value;      /* of a single result; for several, `data` points to them */
    uint32_t count; /* 0 while the name is not in scope */
    BlockId block;
    BlockId noted_block; /* the last block whose use is in Names.uses */
    uint32_t forward;    /* the latest use that awaits the definition, plus 1; or a label */
} Binding;

typedef struct Forward {
    Val placeholder;
    const char *at; /* NULL once resolved */
    uint32_t result, next;
    BlockId block;
} Forward;

/* A use in another block than the definition's. A `definition` of 0 dominates nothing. */
typedef struct Use {
    BlockId definition, block;
    const char *at;
} Use;

enum { PLAIN_NUMBER, ARG_NUMBER, BLOCK_NUMBER, NUM_NUMBERINGS };

typedef struct Names {
    TJ_ARRAY(NameId) numbered[NUM_NUMBERINGS];
    NameMap spelled;
    TJ_ARRAY(Binding) bindings;
    TJ_ARRAY(NameId) in_scope;
    TJ_ARRAY(Label) labels;
    TJ_ARRAY(Forward) forwards;
    TJ_ARRAY(Use) uses;
    uint32_t max_number;  /* bounds the arrays by the size of the text */
    bool needs_dominance; /* without labels or early uses, scopes alone ensure it */
} Names;

bool tj_names_init(Reader *r)
{
    Names *names = r->names = TJ_NEW_ZEROED(r->scratch, Names, 1);
    if (!names)
        return false;
    names->max_number = (uint32_t)(r->end - r->text) / 8 + 64;
    return TJ_RESERVE(r->scratch, names->bindings, 32) &&
           TJ_PUSH(r->scratch, names->bindings, (Binding){0}) &&
           TJ_PUSH(r->scratch, names->labels, (Label){0});
}

static Text name_at(const char *at)
{
    unsigned rest = tj_char_is(at[1], CHAR_DIGIT) ? CHAR_DIGIT : CHAR_NAME;
    size_t length = 1;
    while (tj_char_is(at[length], rest))
        length++;
    return (Text){at, length};
}

static bool name_error(Reader *r, const char *at, const char *what)
{
    return tj_error_at(r, at, "%.*s %s", (int)name_at(at).length, at, what);
}

static NameId new_name(Reader *r)
{
    return TJ_PUSH(r->scratch, r->names->bindings, (Binding){0}) ? r->names->bindings.count - 1 : 0;
}

static NameId parse_spelled_name(Reader *r)
{
    Text name = name_at(r->at);
    if (name.length == 1)
        return tj_error_at(r, r->at, "expected a name after '%c'", *r->at);
    tj_advance(r, name.length);
    NameId *id = tj_map_entry(&r->names->spelled, r->scratch, 0, name);
    if (id && !*id)
        *id = new_name(r);
    return id ? *id : 0;
}

static NameId add_numbered_name(Reader *r, unsigned numbering, uint32_t number)
{
    __typeof__(r->names->numbered[0]) *ids = &r->names->numbered[numbering];
    while (ids->count <= number)
        if (!TJ_PUSH(r->scratch, *ids, 0))
            return 0;
    return ids->at[number] = new_name(r);
}

/* Up to seven digits, without a branch for each: the lengths of names are hard to predict. */
static inline uint32_t read_digits(const char *at, unsigned *length)
{
    uint64_t digits = tj_eight_chars(at) ^ EACH_BYTE('0');
    uint64_t others = (digits | (digits + EACH_BYTE(0x80 - 10))) & EACH_BYTE(0x80);
    *length = others ? (unsigned)__builtin_ctzll(others) / 8 : 0;
    digits <<= (64 - *length * 8) % 64;
    digits = (digits * (1 + (10 << 8))) >> 8 & 0x00FF00FF00FF00FF;
    digits = (digits * (1 + (100 << 16))) >> 16 & 0x0000FFFF0000FFFF;
    return (uint32_t)((digits * (1 + (10000ULL << 32))) >> 32);
}

__attribute__((always_inline)) static inline NameId
parse_numbered_name(Reader *r, unsigned numbering, const char *at)
{
    unsigned length;
    uint32_t number = read_digits(at, &length);
    const Names *names = r->names;
    if (TJ_UNLIKELY(!length || ((*at == '0') & (length > 1)) || number > names->max_number ||
                    (numbering != PLAIN_NUMBER && tj_char_is(at[length], CHAR_NAME))))
        return parse_spelled_name(r);
    r->at = tj_skip_space(at + length);
    NameId id =
        number < names->numbered[numbering].count ? names->numbered[numbering].at[number] : 0;
    return TJ_LIKELY(id) ? id : add_numbered_name(r, numbering, number);
}

static NameId parse_prefixed_name(Reader *r)
{
    if (memcmp(r->at, "^bb", 3) == 0)
        return parse_numbered_name(r, BLOCK_NUMBER, r->at + 3);
    if (memcmp(r->at, "%arg", 4) == 0)
        return parse_numbered_name(r, ARG_NUMBER, r->at + 4);
    return parse_spelled_name(r);
}

__attribute__((always_inline)) static inline NameId parse_name(Reader *r)
{
    if (r->at[0] == '%' && r->at[1] <= '9')
        return parse_numbered_name(r, PLAIN_NUMBER, r->at + 1);
    return parse_prefixed_name(r);
}

NameId tj_parse_name(Reader *r)
{
    return parse_name(r);
}

static bool parse_result_number(Reader *r, uint32_t *result)
{
    int64_t number = 0;
    if (r->at[0] == '#' && tj_char_is(r->at[1], CHAR_DIGIT)) {
        r->at++;
        if (!tj_parse_int(r, &number))
            return false;
    }
    *result = (uint64_t)number > UINT32_MAX ? UINT32_MAX : (uint32_t)number;
    return true;
}

static bool no_such_result(Reader *r, const char *at, uint32_t count)
{
    return tj_error_at(r, at, "%.*s has only %u result%s", (int)name_at(at).length, at, count,
                       count == 1 ? "" : "s");
}

bool tj_parse_operand(Reader *r, Operation *op)
{
    const char *at = r->at;
    if (TJ_UNLIKELY(*at != '%'))
        return tj_expected(r, "a value such as %name");
    NameId id = parse_name(r);
    uint32_t result = 0;
    if (TJ_UNLIKELY(!id || (*r->at == '#' && !parse_result_number(r, &result))))
        return false;
    Binding *binding = &r->names->bindings.at[id];
    if (TJ_UNLIKELY(result >= binding->count))
        return binding->count ? no_such_result(r, at, binding->count)
                              : TJ_PUSH(r->scratch, op->operands, (Val){.data = (void *)at});
    BlockId block = r->builder.block;
    if (binding->block > ENTRY_BLOCK && binding->block != block && binding->noted_block != block) {
        binding->noted_block = block;
        if (!TJ_PUSH(r->scratch, r->names->uses, (Use){binding->block, block, at}))
            return false;
    }
    const Val *value =
        binding->count == 1 ? &binding->value : (const Val *)binding->value.data + result;
    if (TJ_UNLIKELY(value->type->is_boxed))
        tj_note_box_use(r, *value);
    return TJ_PUSH(r->scratch, op->operands, *value);
}

static bool add_forward(Reader *r, Val *operand, TypeRef type)
{
    Names *names = r->names;
    Forward forward = {.at = operand->data, .block = r->builder.block};
    if (!r->function_type)
        return name_error(r, forward.at, "is not defined");
    const char *saved = tj_enter_attr(r, forward.at);
    NameId id = tj_parse_name(r);
    bool is_read = id && parse_result_number(r, &forward.result);
    r->at = saved;
    Value *parts = is_read ? tj_new_val(r, operand, type) : NULL;
    if (!parts)
        return false;
    for (uint32_t i = 0; i < type->num_parts; i++)
        parts[i] = type->parts[i].is_fixed ? tj_i64(r, type->parts[i].fixed)
                                           : tj_build_forward(&r->builder, type->parts[i].type);
    forward.placeholder = *operand;
    forward.next = names->bindings.at[id].forward;
    if (!TJ_PUSH(r->scratch, names->forwards, forward))
        return false;
    names->bindings.at[id].forward = names->forwards.count;
    names->needs_dominance = true;
    return true;
}

bool tj_resolve_slowly(Reader *r, Operation *op, uint32_t index, TypeRef type)
{
    if (!type)
        return false;
    if (index >= op->operands.count)
        return tj_op_error(r, "needs at least %u operand%s", index + 1, index ? "s" : "");
    Val *operand = &op->operands.at[index];
    if (!operand->type)
        return add_forward(r, operand, type);
    return operand->type == type ||
           tj_op_error(r, "takes operand %u as %s, but that value is %s", index,
                       tj_type_text(r, type), tj_type_text(r, operand->type));
}

static bool resolve_forwards(Reader *r, Binding *binding, const Val *values)
{
    Names *names = r->names;
    for (; binding->forward; binding->forward = names->forwards.at[binding->forward - 1].next) {
        Forward *forward = &names->forwards.at[binding->forward - 1];
        if (forward->result >= binding->count)
            return no_such_result(r, forward->at, binding->count);
        const Val *value = &values[forward->result];
        TypeRef type = forward->placeholder.type;
        if (value->type != type)
            return tj_error_at(r, forward->at, "%.*s is used as %s, but defined as %s",
                               (int)name_at(forward->at).length, forward->at, tj_type_text(r, type),
                               tj_type_text(r, value->type));
        if (type->is_boxed)
            tj_note_box_use(r, *value);
        for (uint32_t i = 0; i < type->num_parts; i++)
            if (!type->parts[i].is_fixed)
                tj_build_resolve(&r->builder, tj_parts(&forward->placeholder)[i],
                                 tj_parts(value)[i]);
        Use use = {binding->block == forward->block ? 0 : binding->block, forward->block,
                   forward->at};
        if (!TJ_PUSH(r->scratch, names->uses, use))
            return false;
        forward->at = NULL;
    }
    return true;
}

bool tj_define_name(Reader *r, NameId name, const char *at, const Val *values, uint32_t count)
{
    Binding *binding = &r->names->bindings.at[name];
    if (TJ_UNLIKELY(binding->count))
        return name_error(r, at, "is already defined");
    if (!TJ_PUSH(r->scratch, r->names->in_scope, name))
        return false;
    binding->value = values[0];
    if (TJ_UNLIKELY(count > 1)) {
        binding->value.data = tj_arena_copy(&r->local, values, count * sizeof *values);
        if (!binding->value.data)
            return false;
    }
    binding->count = count;
    binding->block = r->builder.block;
    binding->noted_block = 0;
    return TJ_LIKELY(!binding->forward) || resolve_forwards(r, binding, values);
}

uint32_t tj_parse_label(Reader *r, bool is_entry)
{
    const char *at = r->at;
    if (*at != '^' || !r->region)
        return tj_expected(r, r->region ? "a block such as ^name" : "an op");
    NameId id = tj_parse_name(r);
    if (!id)
        return 0;
    Names *names = r->names;
    uint32_t known = names->bindings.at[id].forward;
    if (known >= r->region->first_label)
        return known;
    if (!is_entry && !(r->function_type && r->region->may_have_blocks))
        return tj_error_at(r, at, "this region may have only one block");
    Label label = {.name = id, .shadowed = known, .at = at};
    label.block = is_entry ? 0 : tj_build_new_block(&r->builder);
    names->needs_dominance |= !is_entry;
    if (!TJ_PUSH(r->scratch, names->labels, label))
        return 0;
    return names->bindings.at[id].forward = names->labels.count - 1;
}

Label *tj_label(Reader *r, uint32_t label)
{
    return &r->names->labels.at[label];
}

bool tj_check_label_types(Reader *r, uint32_t id, Vals values, const char *at)
{
    Label *label = tj_label(r, id);
    if (!values.count && !label->num_types) {
        label->has_types = true;
        return true;
    }
    if (!label->has_types) {
        TypeRef *types = TJ_NEW(&r->local, TypeRef, values.count);
        for (uint32_t i = 0; types && i < values.count; i++)
            types[i] = values.at[i].type;
        label->types = types;
        label->num_types = types ? values.count : 0;
        label->has_types = true;
        return types != NULL;
    }
    int length = (int)name_at(label->at).length;
    if (values.count != label->num_types)
        return tj_error_at(r, at, "%.*s has %u argument%s here, but %u earlier", length, label->at,
                           values.count, values.count == 1 ? "" : "s", label->num_types);
    for (uint32_t i = 0; i < values.count; i++)
        if (values.at[i].type != label->types[i])
            return tj_error_at(r, at, "argument %u of %.*s is %s here, but %s earlier", i, length,
                               label->at, tj_type_text(r, values.at[i].type),
                               tj_type_text(r, label->types[i]));
    return true;
}

void tj_open_scope(Reader *r, RegionCall *call)
{
    call->first_label = r->names->labels.count;
    call->first_name = r->names->in_scope.count;
}

bool tj_close_scope(Reader *r, const RegionCall *call)
{
    Names *names = r->names;
    for (uint32_t i = call->first_label; i < names->labels.count; i++) {
        const Label *label = &names->labels.at[i];
        if (!label->is_defined)
            return name_error(r, label->at, "is not a block of this region");
        names->bindings.at[label->name].forward = label->shadowed;
    }
    names->labels.count = call->first_label;
    while (names->in_scope.count > call->first_name)
        names->bindings.at[names->in_scope.at[--names->in_scope.count]].count = 0;
    return true;
}

bool tj_check_dominance(Reader *r)
{
    Names *names = r->names;
    for (uint32_t i = 0; i < names->forwards.count; i++)
        if (names->forwards.at[i].at)
            return name_error(r, names->forwards.at[i].at, "is not defined");
    uint32_t num_uses = names->needs_dominance ? names->uses.count : 0;
    names->forwards.count = names->uses.count = 0;
    names->needs_dominance = false;
    if (!num_uses)
        return true;
    Cfg cfg;
    Dominators dominators;
    const Function *function = &r->builder.function;
    if (!tj_cfg_compute(&cfg, function, &r->local) ||
        !tj_dominators_compute(&dominators, &cfg, function, &r->local))
        return false;
    for (const Use *use = names->uses.at; use < names->uses.at + num_uses; use++) {
        if (cfg.blocks[use->block].position == UNREACHABLE)
            continue;
        if (!use->definition || cfg.blocks[use->definition].position == UNREACHABLE ||
            !tj_dominates(&dominators, use->definition, use->block))
            return name_error(r, use->at, "does not dominate this use: some path gets here first");
    }
    return true;
}
