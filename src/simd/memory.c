/* Moves parts of registers, and the active lanes of rows, to and from memory. */
#include "simd/simd.h"

/* The lane through which a piece of a register moves. Floats spare it a general register. */
static Type piece_lane(uint32_t size_bytes)
{
    return size_bytes >= 8 ? TY_F64 : size_bytes >= 4 ? TY_F32 : size_bytes >= 2 ? TY_I16 : TY_I8;
}

static Value put_access(Simd *s, Op op, int32_t offset, unsigned effects)
{
    op.c = (uint32_t)offset;
    op.effects = (uint8_t)(effects | tj_opcodes[op.code].effects);
    return tj_simd_put(s, op);
}

Value tj_simd_load(Simd *s, Type reg, Value address, int32_t offset, uint32_t size_bytes,
                   unsigned effects)
{
    if (size_bytes >= tj_type_bytes(reg))
        return put_access(s, (Op){.code = OP_LOAD, .type = reg, .a = address}, offset, effects);
    if (reg != TY_V128) {
        Type half = tj_half_register(reg);
        uint32_t first = tj_type_bytes(half);
        Value low = tj_simd_load(s, half, address, offset, size_bytes, effects);
        Value high = size_bytes > first ? tj_simd_load(s, half, address, offset + (int32_t)first,
                                                       size_bytes - first, effects)
                                        : 0;
        return tj_simd_join(s, low, high);
    }
    Value part = tj_simd_undef(s, reg);
    for (uint32_t done = 0; done < size_bytes;) {
        Type lane = piece_lane(size_bytes - done);
        Value piece = put_access(s, (Op){.code = OP_LOAD, .type = lane, .a = address},
                                 offset + (int32_t)done, effects);
        part = tj_simd_insert(s, lane, part, done / tj_type_bytes(lane), piece);
        done += tj_type_bytes(lane);
    }
    return part;
}

void tj_simd_store(Simd *s, Value part, Value address, int32_t offset, uint32_t size_bytes,
                   unsigned effects)
{
    Type reg = tj_simd_type(s, part);
    if (size_bytes >= tj_type_bytes(reg)) {
        put_access(s, (Op){.code = OP_STORE, .a = address, .b = part}, offset, effects);
        return;
    }
    if (reg != TY_V128) {
        uint32_t first = tj_type_bytes(reg) / 2;
        Value high = size_bytes > first ? tj_simd_half(s, part, true) : 0;
        tj_simd_store(s, tj_simd_half(s, part, false), address, offset, size_bytes, effects);
        if (high)
            tj_simd_store(s, high, address, offset + (int32_t)first, size_bytes - first, effects);
        return;
    }
    for (uint32_t done = 0; done < size_bytes;) {
        Type lane = piece_lane(size_bytes - done);
        Value piece = tj_simd_extract(s, lane, part, done / tj_type_bytes(lane));
        put_access(s, (Op){.code = OP_STORE, .a = address, .b = piece}, offset + (int32_t)done,
                   effects);
        done += tj_type_bytes(lane);
    }
}

static Type int_lane_of(Row row)
{
    return tj_int_lane(tj_type_bytes(row.lane));
}

static bool is_far(const RowAccess *access, Row row)
{
    return access->indices.lane != int_lane_of(row);
}

static unsigned code_of(const RowAccess *access, Row row)
{
    if (access->indices.lane)
        return (access->is_store ? SIMD_SCATTER : SIMD_GATHER) + is_far(access, row);
    return access->is_store ? SIMD_MASKED_STORE : SIMD_MASKED_LOAD;
}

bool tj_row_can_access(Simd *s, const RowAccess *access, Row row)
{
    Type reg = tj_row_register(s, access->mask);
    return tj_simd_has(s, code_of(access, row), int_lane_of(row), reg) &&
           (!access->is_compressed || tj_simd_has(s, SIMD_COMPRESS, int_lane_of(row), reg));
}

static Value advance(Simd *s, Value address, Value size_bytes)
{
    return tj_simd_put(s, (Op){.code = OP_ADD, .type = TY_I64, .a = address, .b = size_bytes});
}

/* Moves as many lanes as are active, and advances `*address` past them. */
static Value access_compressed(Simd *s, bool is_store, Type lane, Value *address, Value mask,
                               Value part, Type reg)
{
    Value count = tj_simd(s, SIMD_COUNT, lane, reg, &mask);
    Row front = tj_mask_of_count(s, lane, tj_type_bytes(reg) / tj_type_bytes(lane), count);
    if (!front.parts)
        return 0;
    if (is_store) {
        Value packed = tj_simd(s, SIMD_COMPRESS, lane, reg, (Value[]){mask, part});
        tj_simd(s, SIMD_MASKED_STORE, lane, reg, (Value[]){*address, *front.parts, packed});
    } else {
        Value packed = tj_simd(s, SIMD_MASKED_LOAD, lane, reg, (Value[]){*address, *front.parts});
        part = tj_simd(s, SIMD_EXPAND, lane, reg, (Value[]){mask, packed});
    }
    Value scale = tj_simd_const(s, TY_I64, __builtin_ctz(tj_type_bytes(lane)));
    *address = advance(
        s, *address, tj_simd_put(s, (Op){.code = OP_SHL, .type = TY_I64, .a = count, .b = scale}));
    return part;
}

/* Each part of the indices serves half a register of the row's. */
static Value access_far(Simd *s, const RowAccess *access, Row row, uint32_t index)
{
    Type reg = tj_row_register(s, access->indices);
    uint32_t first = 2 * index;
    bool has_two = first + 1 < tj_row_num_parts(s, access->indices);
    bool is_whole = tj_row_register(s, row) == reg;
    Value halves[2] = {0};
    for (uint32_t i = 0; i <= has_two; i++) {
        Value stored = access->is_store ? row.parts[index] : 0;
        Value inputs[] = {access->address, access->mask.parts[first + i],
                          access->indices.parts[first + i],
                          stored && is_whole ? tj_simd_half(s, stored, i) : stored};
        halves[i] = tj_simd(s, code_of(access, row), TY_I32, reg, inputs);
    }
    return is_whole && !access->is_store ? tj_simd_join(s, halves[0], halves[1]) : halves[0];
}

Row tj_row_access(Simd *s, const RowAccess *access, Row row)
{
    Row loaded = {NULL, row.lane, row.length};
    bool is_sound = access->mask.parts && (!access->is_store || row.parts) &&
                    (!access->indices.lane || access->indices.parts);
    Value *parts = is_sound ? tj_row_begin(s, &loaded) : NULL;
    Type lane = int_lane_of(row);
    Type reg = tj_row_register(s, row);
    Value address = access->address;
    for (uint32_t i = 0, count = tj_row_num_parts(s, row); parts && i < count; i++) {
        Value mask = access->mask.parts[i];
        Value stored = access->is_store ? row.parts[i] : 0;
        if (access->is_compressed) {
            parts[i] = access_compressed(s, access->is_store, lane, &address, mask, stored, reg);
        } else if (!access->indices.lane) {
            Value at =
                advance(s, address, tj_simd_const(s, TY_I64, (int64_t)i * tj_type_bytes(reg)));
            parts[i] = tj_simd(s, code_of(access, row), lane, reg, (Value[]){at, mask, stored});
        } else {
            Value inputs[] = {address, mask, access->indices.parts[i], stored};
            parts[i] = is_far(access, row) ? access_far(s, access, row, i)
                                           : tj_simd(s, code_of(access, row), lane, reg, inputs);
        }
    }
    return loaded;
}
