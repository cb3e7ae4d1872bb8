/* Finds the templates for 128-bit registers, and moves scalars and constants in and out of them. */
#include "lower/vector/simd.h"

#include <stdio.h>

enum { NOT_LOOKED_UP = 0, ABSENT = UINT32_MAX };

static const char *const plain_names[SIMD_EXTRACT] = {
#define X(code, name) [SIMD_##code] = (name),
    TJ_SIMD_OPS(X)
#undef X
};

static const char *const float_names[NUM_FLOAT_OPS] = {
#define X(code, name, num_operands) name,
    TJ_FLOAT_OPS(X)
#undef X
};

static const char *const int_names[NUM_SIMD_OPS - SIMD_INT] = {
    [INT_ADD] = "add",
    [INT_SUB] = "sub",
    [INT_MUL] = "mul",
    [INT_AND] = "and",
    [INT_OR] = "or",
    [INT_XOR] = "xor",
    [INT_SHL] = "shl",
    [INT_LSHR] = "lshr",
    [INT_ASHR] = "ashr",
    [INT_SMIN] = "smin",
    [INT_SMAX] = "smax",
    [INT_UMIN] = "umin",
    [INT_UMAX] = "umax",
    [INT_SADD_SAT] = "sadd.sat",
    [INT_UADD_SAT] = "uadd.sat",
    [INT_SSUB_SAT] = "ssub.sat",
    [INT_USUB_SAT] = "usub.sat",
    [INT_ABS] = "abs",
    [INT_CTPOP] = "ctpop",
    [INT_CTLZ] = "ctlz",
};

static int spell_key(char *key, size_t size_bytes, unsigned code, Type lane)
{
    static const char *const numbered[] = {"extract", "insert", "align"};
    const char *type = tj_type_name(lane);
    const char *name;
    if (code < SIMD_EXTRACT)
        name = plain_names[code];
    else if (code < SIMD_ICMP)
        return snprintf(key, size_bytes, "simd.%s%u.%s", numbered[(code - SIMD_EXTRACT) / 16],
                        (code - SIMD_EXTRACT) % 16, type);
    else if (code < SIMD_FCMP)
        name = tj_predicate_name(OP_ICMP, code - SIMD_ICMP);
    else if (code < SIMD_FLOAT)
        name = tj_predicate_name(OP_FCMP, code - SIMD_FCMP);
    else
        name = code < SIMD_INT ? float_names[code - SIMD_FLOAT] : int_names[code - SIMD_INT];
    return snprintf(key, size_bytes, "simd.%s.%s", name ? name : "", type);
}

static uint32_t look_up(Lowerer *l, VectorState *state, unsigned code, Type lane)
{
    char key[48];
    size_t length = (size_t)spell_key(key, sizeof key, code, lane);
    const Template *found = tj_store_find(l->module->store, key, length);
    uint32_t use = found ? tj_module_use_template(l->module, found, key, length) : 0;
    if (!use)
        return ABSENT;
    while (state->meanings.count <= use)
        if (!TJ_PUSH(l->scratch, state->meanings, (Meaning){0}))
            return ABSENT;
    state->meanings.at[use] = (Meaning){(uint8_t)code, (uint8_t)lane};
    return use;
}

static uint32_t find_use(Lowerer *l, unsigned code, Type lane)
{
    VectorState *state = tj_vector_state(l);
    if (!state)
        return ABSENT;
    uint32_t *use = &state->uses[code][lane];
    if (TJ_UNLIKELY(*use == NOT_LOOKED_UP))
        *use = look_up(l, state, code, lane);
    return *use;
}

bool tj_simd_has(Lowerer *l, unsigned code, Type lane)
{
    return find_use(l, code, lane) != ABSENT;
}

Value tj_simd(Lowerer *l, unsigned code, Type lane, const Value *args)
{
    uint32_t use = find_use(l, code, lane);
    if (TJ_LIKELY(use != ABSENT))
        return tj_ir_template(&l->ir, use, args);
    char key[48];
    spell_key(key, sizeof key, code, lane);
    return tj_ir_named(&l->ir, key, args); /* reports it */
}

SimdOrigin tj_simd_origin(const Lowerer *l, Value value)
{
    const VectorState *state = l->vectors;
    const Op *op = tj_ir_op(&l->ir, value);
    if (op->code != OP_TEMPLATE || !state || op->c >= state->meanings.count)
        return (SimdOrigin){0};
    Meaning meaning = state->meanings.at[op->c];
    List args = tj_list(&l->ir.function, op->b);
    return (SimdOrigin){meaning.code,
                        (Type)meaning.lane,
                        {args.count ? args.at[0] : 0, args.count > 1 ? args.at[1] : 0}};
}

static bool has_equal_halves(const uint8_t *bytes)
{
    return memcmp(bytes, bytes + 8, 8) == 0;
}

void tj_simd_constants(Lowerer *l, const uint8_t *bytes, uint32_t count, Value *parts)
{
    IrBuilder *b = &l->ir;
    Value data = 0;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *part = bytes + i * PART_BYTES;
        if (has_equal_halves(part)) {
            int64_t half;
            memcpy(&half, part, sizeof half);
            parts[i] = tj_ir_const(b, TY_V128, half);
            continue;
        }
        if (!data) {
            size_t size_bytes = (size_t)count * PART_BYTES;
            data = tj_ir_symbol(b, tj_module_add_constant(l->module, bytes, size_bytes, 16), 0);
        }
        /* With no effects, the load can be hoisted, shared or dropped. */
        parts[i] = tj_ir_raw(
            b, (Op){.code = OP_LOAD, .type = TY_V128, .a = data, .c = (uint32_t)i * PART_BYTES});
    }
}

Value tj_simd_constant(Lowerer *l, const uint8_t *bytes)
{
    Value part;
    tj_simd_constants(l, bytes, 1, &part);
    return part;
}

bool tj_simd_is_constant(const Lowerer *l, Value part, uint8_t *bytes)
{
    const Op *op = tj_ir_op(&l->ir, part);
    if (op->code == OP_CONST) {
        int64_t halves[] = {tj_const_bits(op), tj_const_bits(op)};
        memcpy(bytes, halves, PART_BYTES);
        return true;
    }
    if (op->code != OP_LOAD || op->effects || op->type != TY_V128)
        return false;
    const Op *address = tj_ir_op(&l->ir, op->a);
    if (address->code != OP_SYMBOL)
        return false;
    const Symbol *symbol = &l->module->symbols.at[address->b];
    if (symbol->kind != SYMBOL_DATA || symbol->name_length)
        return false;
    memcpy(bytes, symbol->data->bytes + address->c + op->c, PART_BYTES);
    return true;
}

static bool is_undef(const Lowerer *l, Value value)
{
    return !value || tj_ir_op(&l->ir, value)->code == OP_UNDEF;
}

Value tj_simd_splat(Lowerer *l, Type lane, Value scalar)
{
    int64_t known;
    if (is_undef(l, scalar))
        return tj_ir_undef(&l->ir, TY_V128);
    if (!tj_is_const(l, scalar, &known))
        return tj_simd(l, SIMD_SPLAT, lane, &scalar);
    uint64_t bits = tj_zero_extend(lane, known);
    for (unsigned width = tj_type_bits(lane); width < 64; width *= 2)
        bits |= bits << width;
    return tj_ir_const(&l->ir, TY_V128, (int64_t)bits);
}

bool tj_simd_is_splat(const Lowerer *l, Value part, Type lane)
{
    uint8_t bytes[PART_BYTES];
    unsigned lane_bytes = tj_type_bytes(lane);
    if (tj_simd_is_constant(l, part, bytes))
        return memcmp(bytes, bytes + lane_bytes, PART_BYTES - lane_bytes) == 0;
    SimdOrigin origin = tj_simd_origin(l, part);
    return origin.code == SIMD_SPLAT && origin.lane == lane;
}

Value tj_simd_extract(Lowerer *l, Type lane, Value part, unsigned index)
{
    for (unsigned steps = 0; steps <= PART_BYTES; steps++) {
        SimdOrigin origin = tj_simd_origin(l, part);
        if (origin.lane != lane)
            break;
        if (origin.code == SIMD_SPLAT || (origin.code == SIMD_FROM_SCALAR && index == 0))
            return origin.args[0];
        if (origin.code == SIMD_INSERT + index)
            return origin.args[1];
        if (origin.code < SIMD_INSERT || origin.code >= SIMD_ALIGN)
            break;
        part = origin.args[0];
    }
    uint8_t bytes[PART_BYTES];
    if (is_undef(l, part))
        return tj_ir_undef(&l->ir, lane);
    if (!tj_simd_is_constant(l, part, bytes))
        return tj_simd(l, SIMD_EXTRACT + index, lane, &part);
    int64_t bits = 0;
    memcpy(&bits, bytes + (size_t)index * tj_type_bytes(lane), tj_type_bytes(lane));
    return tj_ir_const(&l->ir, lane, bits);
}

/* Copies a known scalar into its lane. */
static bool set_known_lane(const Lowerer *l, uint8_t *bytes, Type lane, size_t index, Value scalar)
{
    int64_t bits;
    if (!tj_is_const(l, scalar, &bits))
        return false;
    memcpy(bytes + index * tj_type_bytes(lane), &bits, tj_type_bytes(lane));
    return true;
}

Value tj_simd_insert(Lowerer *l, Type lane, Value part, unsigned index, Value scalar)
{
    uint8_t bytes[PART_BYTES];
    if (is_undef(l, scalar))
        return part;
    if (is_undef(l, part)) {
        int64_t known;
        if (index || tj_is_const(l, scalar, &known))
            return tj_simd_splat(l, lane, scalar);
        return tj_simd(l, SIMD_FROM_SCALAR, lane, &scalar);
    }
    if (tj_simd_is_constant(l, part, bytes) && set_known_lane(l, bytes, lane, index, scalar))
        return tj_simd_constant(l, bytes);
    return tj_simd(l, SIMD_INSERT + index, lane, (Value[]){part, scalar});
}

Value tj_simd_of_lanes(Lowerer *l, Type lane, const Value *scalars, unsigned count)
{
    uint8_t bytes[PART_BYTES] = {0};
    unsigned defined = 0;
    unsigned known = 0;
    Value common = 0;
    bool is_splat = true;
    for (unsigned i = 0; i < count; i++) {
        if (is_undef(l, scalars[i]))
            continue;
        defined |= 1U << i;
        known |= (unsigned)set_known_lane(l, bytes, lane, i, scalars[i]) << i;
        is_splat &= !common || common == scalars[i];
        common = scalars[i];
    }
    if (is_splat && defined != 1)
        return tj_simd_splat(l, lane, common);
    if (count * tj_type_bytes(lane) <= 8) /* equal halves need no memory */
        memcpy(bytes + 8, bytes, 8);
    Value part = known ? tj_simd_constant(l, bytes) : tj_ir_undef(&l->ir, TY_V128);
    for (unsigned i = 0; i < count; i++)
        if ((defined & ~known) >> i & 1)
            part = tj_simd_insert(l, lane, part, i, scalars[i]);
    return part;
}
