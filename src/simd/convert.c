/* Converts rows, in steps that each keep, widen or halve a lane. */
#include "simd/simd.h"

static const Row absent = {0};

static unsigned lane_bytes(Row row)
{
    return tj_type_bytes(row.lane);
}

static bool can_step(Simd *s, Row from, unsigned code, Type lane)
{
    Row to = {NULL, lane, from.length};
    Row wider = lane_bytes(to) > lane_bytes(from) ? to : from;
    return from.lane && tj_simd_has(s, code, from.lane, tj_row_register(s, wider));
}

/* Part `index` of `to`, whose lanes are wider. */
static Value widened_part(Simd *s, Row from, Row to, unsigned code, uint32_t index)
{
    Type reg = tj_row_register(s, to);
    uint32_t from_bytes = tj_type_bytes(tj_row_register(s, from));
    uint32_t size_bytes = tj_row_lanes_per_part(s, to) * lane_bytes(from);
    Value source = from.parts[index * size_bytes / from_bytes];
    unsigned offset = index * size_bytes % from_bytes;
    if (reg == TY_V128 && size_bytes == 8)
        return tj_simd(s, code + (offset != 0), from.lane, reg, &source);
    source = tj_simd_slice(s, source, offset, size_bytes);
    return tj_simd(s, code, from.lane, reg, &source);
}

/* A template takes either two registers, or one and gives half of one. `key` is its lane type. */
static Value narrowed_part(Simd *s, unsigned code, Type key, Type reg, Value low, Value high)
{
    Type from = tj_simd_type(s, low);
    const Template *t = tj_simd_template(s, code, key, from);
    if (t && t->num_inputs == 1) {
        Value first = tj_simd(s, code, key, from, &low);
        return from == reg ? tj_simd_join(s, first, high ? tj_simd(s, code, key, from, &high) : 0)
                           : first;
    }
    if (from != reg) {
        high = tj_simd_half(s, low, true);
        low = tj_simd_half(s, low, false);
    }
    return tj_simd(s, code, key, reg, (Value[]){low, high ? high : low});
}

static Row step_by_key(Simd *s, Row from, unsigned code, Type key, Type lane)
{
    Row to = {NULL, lane, from.length};
    Value *parts = from.parts ? tj_row_begin(s, &to) : NULL;
    Type reg = tj_row_register(s, to);
    uint32_t num_sources = tj_row_num_parts(s, from);
    for (uint32_t i = 0, count = tj_row_num_parts(s, to); parts && i < count; i++) {
        if (lane_bytes(to) == lane_bytes(from))
            parts[i] = tj_simd(s, code, key, reg, &from.parts[i]);
        else if (lane_bytes(to) > lane_bytes(from))
            parts[i] = widened_part(s, from, to, code, i);
        else
            parts[i] = narrowed_part(s, code, key, reg, from.parts[(size_t)2 * i],
                                     2 * i + 1 < num_sources ? from.parts[2 * i + 1] : 0);
    }
    return to;
}

static Row step(Simd *s, Row from, unsigned code, Type lane)
{
    return can_step(s, from, code, lane) ? step_by_key(s, from, code, from.lane, lane) : absent;
}

/* What is known of the lanes of a row that is being narrowed. */
typedef enum Fit {
    ANY_VALUES,
    FITS_SIGNED, /* the narrow type, as it is */
    FITS_UNSIGNED,
} Fit;

static unsigned cost_of(Simd *s, unsigned code, Type key, Row row)
{
    const Template *t = tj_simd_template(s, code, key, tj_row_register(s, row));
    return t ? t->num_instructions : UINT8_MAX;
}

/* A value that fits the last type unsigned fits those before it signed. */
static unsigned saturation(Row row, Type last, Fit fit)
{
    return fit == FITS_UNSIGNED && row.lane == last + 1 ? SIMD_SATURATE_UP : SIMD_SATURATE;
}

static Row halve(Simd *s, Row row, Type last, Fit fit)
{
    Type half = row.lane - 1;
    unsigned saturate = saturation(row, last, fit);
    if (can_step(s, row, SIMD_CUT, half))
        return step(s, row, SIMD_CUT, half);
    if (fit && cost_of(s, saturate, row.lane, row) < cost_of(s, SIMD_EVENS, half, row))
        return step(s, row, saturate, half);
    return step_by_key(s, row, SIMD_EVENS, half, half); /* the low halves of the wider lanes */
}

static Row resize(Simd *s, Row row, Type lane, bool is_signed, Fit fit)
{
    unsigned twice = is_signed ? SIMD_SEXT_LOW : SIMD_ZEXT_LOW;
    unsigned four_times = is_signed ? SIMD_SEXT4 : SIMD_ZEXT4;
    while (row.lane && row.lane < lane)
        row = row.lane + 2 <= lane && can_step(s, row, four_times, row.lane + 2)
                  ? step(s, row, four_times, row.lane + 2)
                  : step(s, row, twice, row.lane + 1);
    while (row.lane > lane)
        row = halve(s, row, lane, fit);
    return row;
}

static LaneRange range_for(Type lane, Fit fit)
{
    int64_t top = INT64_C(1) << (tj_type_bits(lane) - (fit == FITS_SIGNED));
    return (LaneRange){fit == FITS_SIGNED ? -top : 0, top - 1};
}

/* A row that was clamped to just the narrow type's range, narrowed without the clamps. */
static Row saturate_instead(Simd *s, Row row, Type lane, Fit fit)
{
    Row plain = row;
    Value *parts = tj_row_begin(s, &plain);
    for (uint32_t i = 0, count = tj_row_num_parts(s, row); parts && i < count; i++)
        if (!(parts[i] = tj_simd_unclamped(s, row.parts[i], row.lane, range_for(lane, fit))))
            return absent;
    while (plain.lane > lane)
        plain = step(s, plain, saturation(plain, lane, fit), plain.lane - 1);
    return plain;
}

static Fit fit_of(Simd *s, Row row, Type lane)
{
    LaneRange all = {INT64_MAX, INT64_MIN};
    for (uint32_t i = 0, count = tj_row_num_parts(s, row); i < count; i++) {
        LaneRange range = tj_simd_range(s, row.parts[i], row.lane);
        all.min = range.min < all.min ? range.min : all.min;
        all.max = range.max > all.max ? range.max : all.max;
    }
    for (Fit fit = FITS_SIGNED; fit <= FITS_UNSIGNED; fit++)
        if (all.min >= range_for(lane, fit).min && all.max <= range_for(lane, fit).max)
            return fit;
    return ANY_VALUES;
}

static Row int_to_int(Simd *s, Row row, Type lane, bool is_signed)
{
    Fit fit = row.parts && lane < row.lane ? fit_of(s, row, lane) : ANY_VALUES;
    Row saturated = fit ? saturate_instead(s, row, lane, fit) : absent;
    return saturated.lane ? saturated : resize(s, row, lane, is_signed, fit);
}

Row tj_row_repack(Simd *s, Row row, Type lane)
{
    return resize(s, row, lane, true, FITS_SIGNED);
}

static Row int_to_float(Simd *s, Row row, Type lane, bool is_signed)
{
    if (row.lane < TY_I32 || (row.lane == TY_I32 && is_signed))
        return step(s, resize(s, row, TY_I32, is_signed, ANY_VALUES),
                    lane == TY_F32 ? SIMD_SITOFP : SIMD_SITOFP_LOW, lane);
    if (row.lane == TY_I64 && lane == TY_F32)
        return is_signed ? step(s, row, SIMD_SITOFP_NARROW, lane) : absent;
    if (row.lane == TY_I32 && lane == TY_F64)
        return step(s, resize(s, row, TY_I64, false, ANY_VALUES), SIMD_SITOFP, lane);
    return step(s, row, is_signed ? SIMD_SITOFP : SIMD_UITOFP, lane);
}

/* A result out of range is poison, so a narrow one may be cut from a wider, signed conversion. */
static Row float_to_int(Simd *s, Row row, Type lane, bool is_signed)
{
    if (lane < TY_I32 || (lane == TY_I32 && is_signed)) {
        row = step(s, row, row.lane == TY_F32 ? SIMD_FPTOSI : SIMD_FPTOSI_NARROW, TY_I32);
        return resize(s, row, lane, true, is_signed ? FITS_SIGNED : FITS_UNSIGNED);
    }
    if (row.lane == TY_F64 && lane == TY_I32)
        return resize(s, step(s, row, SIMD_FPTOSI, TY_I64), lane, true, ANY_VALUES);
    if (row.lane == TY_F32 && lane == TY_I64)
        row = step(s, row, SIMD_FPEXT_LOW, TY_F64);
    return step(s, row, is_signed ? SIMD_FPTOSI : SIMD_FPTOUI, lane);
}

Row tj_row_convert(Simd *s, Row row, Type lane, bool is_signed)
{
    if (tj_type_is_int(row.lane))
        return tj_type_is_int(lane) ? int_to_int(s, row, lane, is_signed)
                                    : int_to_float(s, row, lane, is_signed);
    if (tj_type_is_int(lane))
        return float_to_int(s, row, lane, is_signed);
    return lane == row.lane ? row
                            : step(s, row, lane == TY_F64 ? SIMD_FPEXT_LOW : SIMD_FPTRUNC, lane);
}

Row tj_row_from_halves(Simd *s, Row row)
{
    return step(s, row, SIMD_FPEXT_LOW, TY_F32);
}

Row tj_row_to_halves(Simd *s, Row row)
{
    return step(s, row, SIMD_FPTRUNC, TY_I16);
}
