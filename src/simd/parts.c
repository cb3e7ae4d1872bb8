/* Moves constants, halves and scalars into and out of vector registers. Only a V128 has templates
 * for single lanes; a wider register is reached through its halves. */
#include "simd/simd.h"

#include "base/hash.h"

#include <string.h>

static unsigned bytes_of(const Simd *s, Value value)
{
    return tj_type_bytes(tj_simd_type(s, value));
}

/* Equal constants are usually one symbol, and so one value in one register. */
static SymbolId intern(Simd *s, const uint8_t *bytes, size_t size_bytes, uint32_t align_bytes)
{
    Module *module = s->ir->module;
    SymbolId *known = &s->constants[tj_hash_bytes(bytes, size_bytes) % NUM_SIMD_CONSTANTS];
    const Data *data = *known ? module->symbols.at[*known].data : NULL;
    if (!data || data->size_bytes != size_bytes || memcmp(data->bytes, bytes, size_bytes) != 0)
        *known = tj_module_add_constant(module, bytes, size_bytes, align_bytes);
    return *known;
}

void tj_simd_constants(Simd *s, Type reg, const uint8_t *bytes, uint32_t count, Value *parts)
{
    uint32_t size = tj_type_bytes(reg);
    SymbolId data = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint8_t *part = bytes + (size_t)i * size;
        if (memcmp(part, part + 8, size - 8) == 0) {
            int64_t word;
            memcpy(&word, part, sizeof word);
            parts[i] = tj_simd_const(s, reg, word);
            continue;
        }
        data = data ? data : intern(s, bytes, (size_t)count * size, size);
        parts[i] = tj_simd_put(s, (Op){.code = OP_VECTOR, .type = reg, .b = data, .c = i * size});
    }
}

Value tj_simd_constant(Simd *s, Type reg, const uint8_t *bytes)
{
    Value part;
    tj_simd_constants(s, reg, bytes, 1, &part);
    return part;
}

bool tj_simd_is_constant(const Simd *s, Value part, uint8_t *bytes)
{
    const Op *op = tj_ir_op(s->ir, part);
    if (op->code == OP_CONST) {
        int64_t word = tj_const_bits(op);
        for (unsigned at = 0; at < MAX_VECTOR_BYTES; at += sizeof word)
            memcpy(bytes + at, &word, sizeof word);
        return true;
    }
    if (op->code != OP_VECTOR || !op->b)
        return false;
    memcpy(bytes, s->ir->module->symbols.at[op->b].data->bytes + op->c, tj_type_bytes(op->type));
    return true;
}

bool tj_simd_is_undef(const Simd *s, Value value)
{
    return !value || tj_ir_op(s->ir, value)->code == OP_UNDEF;
}

static bool is_known(const Simd *s, Value scalar, int64_t *bits)
{
    *bits = tj_const_bits(tj_ir_op(s->ir, scalar));
    return tj_ir_op(s->ir, scalar)->code == OP_CONST;
}

/* Reading a slot in pieces would keep it from becoming a value. A terminator counts as a write. */
bool tj_simd_is_in_memory(Simd *s, Value part)
{
    const Op *op = tj_ir_op(s->ir, part);
    if (s->put || op->code != OP_LOAD || op->effects != tj_opcodes[OP_LOAD].effects ||
        tj_ir_op(s->ir, op->a)->code == OP_SLOT || (int32_t)op->c > INT32_MAX - MAX_VECTOR_BYTES)
        return false;
    for (; s->scanned < s->ir->function.num_ops; s->scanned++)
        if (tj_ir_op(s->ir, s->scanned)->effects & EFFECT_KEPT)
            s->last_write = s->scanned;
    return part > s->last_write;
}

static Value load_again(Simd *s, Value part, Type type, unsigned offset)
{
    Op op = *tj_ir_op(s->ir, part);
    op.type = (uint8_t)type;
    op.c += offset;
    return tj_simd_put(s, op);
}

Value tj_simd_half(Simd *s, Value wide, bool is_high)
{
    Type reg = tj_simd_type(s, wide);
    Type half = tj_half_register(reg);
    unsigned offset = is_high ? tj_type_bytes(half) : 0;
    SimdOrigin origin = tj_simd_origin(s, wide);
    uint8_t bytes[MAX_VECTOR_BYTES];
    if (tj_simd_is_undef(s, wide) || (origin.code == SIMD_WIDEN && is_high))
        return tj_simd_undef(s, half);
    if (origin.code == SIMD_JOIN || origin.code == SIMD_WIDEN ||
        (origin.code == SIMD_PUT_HIGH && is_high))
        return origin.inputs[is_high];
    if (origin.code == SIMD_SPLAT)
        return tj_simd_splat(s, origin.lane, half, origin.inputs[0]);
    if (tj_simd_is_constant(s, wide, bytes))
        return tj_simd_constant(s, half, bytes + offset);
    if (tj_simd_is_in_memory(s, wide))
        return load_again(s, wide, half, offset);
    return tj_simd(s, SIMD_LOW + is_high, TY_I64, reg, &wide);
}

Value tj_simd_join(Simd *s, Value low, Value high)
{
    unsigned half_bytes = bytes_of(s, low);
    Type reg = half_bytes == BLOCK_BYTES ? TY_V256 : TY_V512;
    SimdOrigin a = tj_simd_origin(s, low);
    SimdOrigin b = tj_simd_origin(s, high);
    bool lacks_high = tj_simd_is_undef(s, high);
    uint8_t bytes[2 * MAX_VECTOR_BYTES];
    if (lacks_high && tj_simd_is_undef(s, low))
        return tj_simd_undef(s, reg);
    if (tj_simd_is_constant(s, low, bytes) &&
        tj_simd_is_constant(s, lacks_high ? low : high, bytes + half_bytes))
        return tj_simd_constant(s, reg, bytes);
    if (a.code == SIMD_LOW && (lacks_high || (b.code == SIMD_HIGH && b.inputs[0] == a.inputs[0])))
        return a.inputs[0];
    if (a.code == SIMD_LOW)
        return tj_simd(s, SIMD_PUT_HIGH, TY_I64, reg, (Value[]){a.inputs[0], high});
    if (a.code == SIMD_HIGH && b.code == SIMD_HIGH)
        return tj_simd(s, SIMD_HIGHS, TY_I64, reg, (Value[]){a.inputs[0], b.inputs[0]});
    return tj_simd(s, lacks_high ? SIMD_WIDEN : SIMD_JOIN, TY_I64, reg, (Value[]){low, high});
}

Value tj_simd_slice(Simd *s, Value part, unsigned offset, unsigned size_bytes)
{
    if (size_bytes == 8 && offset % BLOCK_BYTES && tj_simd_is_in_memory(s, part))
        return tj_simd_insert(s, TY_F64, tj_simd_undef(s, TY_V128), 0,
                              load_again(s, part, TY_F64, offset));
    for (unsigned half; (half = bytes_of(s, part) / 2) >= BLOCK_BYTES && half >= size_bytes;
         offset %= half)
        part = tj_simd_half(s, part, offset >= half);
    return offset ? tj_simd(s, SIMD_ALIGN + offset, TY_I8, TY_V128, (Value[]){part, part}) : part;
}

Value tj_simd_splat(Simd *s, Type lane, Type reg, Value scalar)
{
    int64_t known;
    if (tj_simd_is_undef(s, scalar))
        return tj_simd_undef(s, reg);
    if (!is_known(s, scalar, &known))
        return tj_simd(s, SIMD_SPLAT, lane, reg, &scalar);
    uint64_t bits = tj_zero_extend(lane, known);
    for (unsigned width = tj_type_bits(lane); width < 64; width *= 2)
        bits |= bits << width;
    return tj_simd_const(s, reg, (int64_t)bits);
}

bool tj_simd_is_splat(const Simd *s, Value part, Type lane)
{
    uint8_t bytes[MAX_VECTOR_BYTES];
    unsigned lane_bytes = tj_type_bytes(lane);
    if (tj_simd_is_constant(s, part, bytes))
        return memcmp(bytes, bytes + lane_bytes, bytes_of(s, part) - lane_bytes) == 0;
    SimdOrigin origin = tj_simd_origin(s, part);
    return origin.code == SIMD_SPLAT && origin.lane == lane;
}

/* The scalar that was put in a lane; or else 0, with `*part` the earliest that has the lane. */
static Value inserted(const Simd *s, Type lane, Value *part, unsigned index)
{
    for (unsigned steps = 0; steps <= BLOCK_BYTES; steps++) {
        SimdOrigin origin = tj_simd_origin(s, *part);
        if (origin.lane != lane)
            break;
        if (origin.code == SIMD_SPLAT || (origin.code == SIMD_FROM_SCALAR && index == 0))
            return origin.inputs[0];
        if (origin.code < SIMD_INSERT || origin.code >= SIMD_ALIGN)
            break;
        if (origin.code == SIMD_INSERT + index)
            return origin.inputs[1];
        *part = origin.inputs[0];
    }
    return 0;
}

Value tj_simd_extract(Simd *s, Type lane, Value part, unsigned index)
{
    Value scalar = inserted(s, lane, &part, index);
    unsigned offset = index * tj_type_bytes(lane);
    uint8_t bytes[MAX_VECTOR_BYTES];
    if (scalar || tj_simd_is_undef(s, part))
        return scalar ? scalar : tj_simd_undef(s, lane);
    if (tj_simd_is_constant(s, part, bytes)) {
        int64_t bits = 0;
        memcpy(&bits, bytes + offset, tj_type_bytes(lane));
        return tj_simd_const(s, lane, bits);
    }
    /* An I64 may be a pointer, whose loads are marked. */
    if (lane != TY_I64 && tj_simd_is_in_memory(s, part))
        return load_again(s, part, lane, offset);
    if (!tj_type_is_wide(tj_simd_type(s, part)))
        return tj_simd(s, SIMD_EXTRACT + index, lane, TY_V128, &part);
    unsigned per_half = bytes_of(s, part) / 2 / tj_type_bytes(lane);
    return tj_simd_extract(s, lane, tj_simd_half(s, part, index >= per_half), index % per_half);
}

/* Copies a known scalar into its lane. */
static bool set_known_lane(const Simd *s, uint8_t *bytes, Type lane, size_t index, Value scalar)
{
    int64_t bits;
    if (!is_known(s, scalar, &bits))
        return false;
    memcpy(bytes + index * tj_type_bytes(lane), &bits, tj_type_bytes(lane));
    return true;
}

static Value insert_in_half(Simd *s, Type lane, Value part, unsigned index, Value scalar)
{
    unsigned per_half = bytes_of(s, part) / 2 / tj_type_bytes(lane);
    Value halves[] = {tj_simd_half(s, part, false), tj_simd_half(s, part, true)};
    Value *half = &halves[index / per_half];
    *half = tj_simd_insert(s, lane, *half, index % per_half, scalar);
    return tj_simd_join(s, halves[0], halves[1]);
}

Value tj_simd_insert(Simd *s, Type lane, Value part, unsigned index, Value scalar)
{
    Type reg = tj_simd_type(s, part);
    uint8_t bytes[MAX_VECTOR_BYTES];
    int64_t known;
    if (!part || tj_simd_is_undef(s, scalar))
        return part;
    if (tj_simd_is_undef(s, part) && (index || is_known(s, scalar, &known) || reg != TY_V128))
        return tj_simd_splat(s, lane, reg, scalar);
    if (tj_simd_is_undef(s, part))
        return tj_simd(s, SIMD_FROM_SCALAR, lane, reg, &scalar);
    if (tj_simd_is_constant(s, part, bytes) && set_known_lane(s, bytes, lane, index, scalar))
        return tj_simd_constant(s, reg, bytes);
    return reg == TY_V128 ? tj_simd(s, SIMD_INSERT + index, lane, reg, (Value[]){part, scalar})
                          : insert_in_half(s, lane, part, index, scalar);
}

static Value of_halves(Simd *s, Type lane, Type reg, const Value *scalars, unsigned count)
{
    Type half = tj_half_register(reg);
    unsigned per_half = tj_type_bytes(half) / tj_type_bytes(lane);
    if (count <= per_half)
        return tj_simd_join(s, tj_simd_of_lanes(s, lane, half, scalars, count), 0);
    Value low = tj_simd_of_lanes(s, lane, half, scalars, per_half);
    return tj_simd_join(s, low,
                        tj_simd_of_lanes(s, lane, half, scalars + per_half, count - per_half));
}

Value tj_simd_of_lanes(Simd *s, Type lane, Type reg, const Value *scalars, unsigned count)
{
    uint8_t bytes[MAX_VECTOR_BYTES] = {0};
    uint64_t defined = 0;
    uint64_t known = 0;
    Value common = 0;
    bool is_splat = true;
    for (unsigned i = 0; i < count; i++) {
        if (tj_simd_is_undef(s, scalars[i]))
            continue;
        defined |= UINT64_C(1) << i;
        known |= (uint64_t)set_known_lane(s, bytes, lane, i, scalars[i]) << i;
        is_splat &= !common || common == scalars[i];
        common = scalars[i];
    }
    if (is_splat && defined != 1)
        return tj_simd_splat(s, lane, reg, common);
    if (reg != TY_V128)
        return known == defined ? tj_simd_constant(s, reg, bytes)
                                : of_halves(s, lane, reg, scalars, count);
    if (count * tj_type_bytes(lane) <= 8) /* equal halves need no memory */
        memcpy(bytes + 8, bytes, 8);
    Value part = known ? tj_simd_constant(s, reg, bytes) : tj_simd_undef(s, reg);
    for (unsigned i = 0; i < count; i++)
        if ((defined & ~known) >> i & 1)
            part = tj_simd_insert(s, lane, part, i, scalars[i]);
    return part;
}
