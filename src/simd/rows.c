/* Makes whole rows from scalars and from the lanes of other rows. A row without parts gives one. */
#include "simd/simd.h"

Row tj_row_splat(Simd *s, Type lane, Value scalar, uint32_t length)
{
    Row row = {NULL, lane, length};
    Value part = tj_simd_splat(s, lane, tj_row_register(s, row), scalar);
    Value *parts = tj_row_begin(s, &row);
    for (uint32_t i = 0; parts && i < tj_row_num_parts(s, row); i++)
        parts[i] = part;
    return row;
}

Row tj_row_of_lanes(Simd *s, Type lane, const Value *scalars, uint32_t length)
{
    Row row = {NULL, lane, length};
    uint32_t per_part = tj_row_lanes_per_part(s, row);
    Value *parts = tj_row_begin(s, &row);
    for (uint32_t first = 0; parts && first < length; first += per_part)
        *parts++ = tj_simd_of_lanes(s, lane, tj_row_register(s, row), scalars + first,
                                    length - first < per_part ? length - first : per_part);
    return row;
}

Value tj_row_extract(Simd *s, Row row, uint32_t index)
{
    uint32_t per_part = tj_row_lanes_per_part(s, row);
    return row.parts ? tj_simd_extract(s, row.lane, row.parts[index / per_part], index % per_part)
                     : 0;
}

Row tj_row_half(Simd *s, Row row, bool is_high)
{
    Row half = {NULL, row.lane, row.length / 2};
    uint32_t num_parts = tj_row_num_parts(s, row);
    uint32_t size_bytes = half.length * tj_type_bytes(row.lane);
    if (row.parts && num_parts > 1)
        return (Row){row.parts + (is_high ? num_parts / 2 : 0), half.lane, half.length};
    Value *part = row.parts ? tj_row_begin(s, &half) : NULL;
    if (part)
        *part = tj_simd_slice(s, row.parts[0], is_high ? size_bytes : 0, size_bytes);
    return half;
}

/* Lane i of `to` is lane `first + i / count * step` of row `i % count`. */
static Row gather_lanes(Simd *s, Row to, const Row *from, uint32_t count, uint32_t first,
                        int32_t step)
{
    for (uint32_t k = 0; k < count; k++)
        if (!from[k].parts)
            return to;
    uint32_t per_part = tj_row_lanes_per_part(s, to);
    uint32_t per_source = tj_row_lanes_per_part(s, from[0]);
    Value *parts = tj_row_begin(s, &to);
    for (uint32_t begin = 0; parts && begin < to.length; begin += per_part) {
        Shuffle plan;
        tj_shuffle_begin(&plan, to.lane, tj_row_register(s, to));
        for (uint32_t i = begin; i < begin + per_part && i < to.length; i++) {
            uint32_t lane = first + i / count * (uint32_t)step;
            tj_shuffle_add(&plan, from[i % count].parts[lane / per_source], lane % per_source);
        }
        *parts++ = tj_simd_shuffle(s, &plan);
    }
    return to;
}

Row tj_row_pick(Simd *s, Row row, uint32_t first, int32_t step, uint32_t length)
{
    return gather_lanes(s, (Row){NULL, row.lane, length}, &row, 1, first, step);
}

Row tj_row_interleave(Simd *s, const Row *rows, uint32_t count)
{
    return gather_lanes(s, (Row){NULL, rows[0].lane, rows[0].length * count}, rows, count, 0, 1);
}

Row tj_row_multiply_long(Simd *s, Row a, Row b, bool is_signed)
{
    unsigned code = is_signed ? SIMD_SMUL_LOW : SIMD_UMUL_LOW;
    Row row = {NULL, a.lane + 1, a.length};
    if (tj_row_register(s, row) != TY_V128 || !tj_simd_has(s, code, a.lane, TY_V128))
        return (Row){0};
    Value *parts = a.parts && b.parts ? tj_row_begin(s, &row) : NULL;
    for (uint32_t i = 0; parts && i < tj_row_num_parts(s, row); i++)
        parts[i] =
            tj_simd(s, code + i % 2, a.lane, TY_V128, (Value[]){a.parts[i / 2], b.parts[i / 2]});
    return row;
}
