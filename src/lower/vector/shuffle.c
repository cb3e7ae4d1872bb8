/* Rearranges elements. Every op that only moves them comes down to tj_pick, which finds the
 * cheapest way to make each part of the result. */
#include "lower/vector/vector.h"

/* Where each lane of one part comes from. */
typedef struct Plan {
    Type lane;
    unsigned bytes, per_part, count;
    Value parts[PART_BYTES]; /* 0 for a lane that does not matter */
    uint8_t lanes[PART_BYTES];
    Value sources[PART_BYTES]; /* the different parts */
    unsigned num_sources, num_defined;
} Plan;

static void add_to_plan(Plan *plan, Value part, unsigned lane)
{
    plan->parts[plan->count] = part;
    plan->lanes[plan->count++] = (uint8_t)lane;
    if (!part)
        return;
    plan->num_defined++;
    for (unsigned i = 0; i < plan->num_sources; i++)
        if (plan->sources[i] == part)
            return;
    plan->sources[plan->num_sources++] = part;
}

/* Which lane of two registers side by side a fixed shuffle puts in lane `i`. */
static unsigned fixed_pick(const Plan *plan, unsigned code, unsigned i)
{
    switch (code) {
    case SIMD_ZIP_LOW: return i / 2 + i % 2 * plan->per_part;
    case SIMD_ZIP_HIGH: return (i + plan->per_part) / 2 + i % 2 * plan->per_part;
    case SIMD_EVENS: return 2 * i;
    case SIMD_ODDS: return 2 * i + 1;
    default: return i + (code - SIMD_ALIGN) / plan->bytes;
    }
}

static Value try_fixed(Lowerer *l, const Plan *plan, unsigned code)
{
    Value pair[2] = {0};
    for (unsigned i = 0; i < plan->count; i++) {
        if (!plan->parts[i])
            continue;
        unsigned pick = fixed_pick(plan, code, i);
        Value *side = &pair[pick / plan->per_part];
        if (plan->lanes[i] != pick % plan->per_part || (*side && *side != plan->parts[i]))
            return 0;
        *side = plan->parts[i];
    }
    Type lane = code >= SIMD_ALIGN ? TY_I8 : tj_int_lane(plan->bytes);
    if (!tj_simd_has(l, code, lane))
        return 0;
    return tj_simd(l, code, lane,
                   (Value[]){pair[0] ? pair[0] : pair[1], pair[1] ? pair[1] : pair[0]});
}

static Value try_fixed_shuffles(Lowerer *l, const Plan *plan, unsigned first)
{
    unsigned shift = (plan->lanes[first] + plan->per_part - first) % plan->per_part;
    const unsigned codes[] = {SIMD_ZIP_LOW, SIMD_ZIP_HIGH, SIMD_ALIGN + shift * plan->bytes,
                              SIMD_EVENS, SIMD_ODDS};
    Value part = 0;
    for (size_t i = 0; !part && i < sizeof codes / sizeof *codes; i++)
        part = try_fixed(l, plan, codes[i]);
    return part;
}

/* Floats move between lanes without a trip through a general register. */
static Type moving_lane(unsigned bytes)
{
    return bytes == 8 ? TY_F64 : bytes == 4 ? TY_F32 : tj_int_lane(bytes);
}

/* The same plan in lanes twice as wide, if it moves them in aligned pairs. */
static bool widen_plan(const Plan *plan, Plan *wide)
{
    if (plan->bytes == 8)
        return false;
    *wide = (Plan){.lane = moving_lane(2 * plan->bytes),
                   .bytes = 2 * plan->bytes,
                   .per_part = plan->per_part / 2};
    for (unsigned i = 0; i < plan->count; i += 2) {
        Value low = plan->parts[i];
        Value high = i + 1 < plan->count ? plan->parts[i + 1] : 0;
        if ((low && plan->lanes[i] % 2) || (high && plan->lanes[i + 1] % 2 == 0) ||
            (low && high && (low != high || plan->lanes[i] + 1 != plan->lanes[i + 1])))
            return false;
        add_to_plan(wide, low ? low : high, plan->lanes[high ? i + 1 : i] / 2);
    }
    return true;
}

/* A table look-up in each source, which gives zero for a byte whose index has its top bit set. */
static Value permute(Lowerer *l, const Plan *plan)
{
    Value result = 0;
    for (unsigned s = 0; s < plan->num_sources; s++) {
        uint8_t indices[PART_BYTES];
        memset(indices, 0x80, sizeof indices);
        for (unsigned at = 0; at < plan->count * plan->bytes; at++)
            if (plan->parts[at / plan->bytes] == plan->sources[s])
                indices[at] =
                    (uint8_t)(plan->lanes[at / plan->bytes] * plan->bytes + at % plan->bytes);
        Value args[] = {plan->sources[s], tj_simd_constant(l, indices)};
        Value piece = tj_simd(l, SIMD_PERMUTE, TY_I8, args);
        result = result ? tj_simd_bitwise(l, INT_OR, result, piece) : piece;
    }
    return result;
}

static unsigned num_in_place(const Plan *plan, Value source)
{
    unsigned count = 0;
    for (unsigned i = 0; i < plan->count; i++)
        count += plan->parts[i] == source && plan->lanes[i] == i;
    return count;
}

static Value planned_lane(Lowerer *l, const Plan *plan, unsigned i)
{
    return plan->parts[i] ? tj_simd_extract(l, plan->lane, plan->parts[i], plan->lanes[i]) : 0;
}

/* Starts from `base`, if it is not 0, and moves in every lane that it lacks. */
static Value lane_by_lane(Lowerer *l, const Plan *plan, Value base)
{
    Value scalars[PART_BYTES];
    for (unsigned i = 0; i < plan->count; i++) {
        if (!base)
            scalars[i] = planned_lane(l, plan, i);
        else
            scalars[i] =
                plan->parts[i] == base && plan->lanes[i] == i ? 0 : planned_lane(l, plan, i);
    }
    if (!base)
        return tj_simd_of_lanes(l, plan->lane, scalars, plan->count);
    for (unsigned i = 0; i < plan->count; i++)
        base = tj_simd_insert(l, plan->lane, base, i, scalars[i]);
    return base;
}

static bool is_broadcast(const Plan *plan, unsigned first)
{
    for (unsigned i = first; i < plan->count; i++)
        if (plan->parts[i] && plan->lanes[i] != plan->lanes[first])
            return false;
    return plan->num_sources == 1 && plan->num_defined > 1;
}

static bool is_all_constant(const Lowerer *l, const Plan *plan)
{
    uint8_t bytes[PART_BYTES];
    for (unsigned s = 0; s < plan->num_sources; s++)
        if (!tj_simd_is_constant(l, plan->sources[s], bytes))
            return false;
    return true;
}

static Value carry_out(Lowerer *l, Plan plan)
{
    if (is_all_constant(l, &plan))
        return lane_by_lane(l, &plan, 0);
    if (plan.num_sources == 1 && (num_in_place(&plan, plan.sources[0]) == plan.num_defined ||
                                  tj_simd_is_splat(l, plan.sources[0], plan.lane)))
        return plan.sources[0];
    unsigned origin = tj_simd_origin(l, plan.sources[0]).code;
    if (origin != SIMD_FROM_SCALAR && (origin < SIMD_INSERT || origin >= SIMD_ALIGN))
        plan.lane = moving_lane(plan.bytes); /* no scalar is at hand anyway */
    for (Plan wide; widen_plan(&plan, &wide);)
        plan = wide;
    unsigned first = 0;
    while (!plan.parts[first])
        first++;
    if (is_broadcast(&plan, first) && plan.per_part > 2)
        return tj_simd_splat(l, plan.lane, planned_lane(l, &plan, first));
    Value part = plan.num_sources <= 2 ? try_fixed_shuffles(l, &plan, first) : 0;
    if (part)
        return part;

    Value base = 0;
    unsigned num_moves = plan.num_defined;
    for (unsigned s = 0; s < plan.num_sources; s++) {
        unsigned missing = plan.num_defined - num_in_place(&plan, plan.sources[s]);
        if (missing < num_moves) {
            num_moves = missing;
            base = plan.sources[s];
        }
    }
    if (plan.num_sources <= num_moves && tj_simd_has(l, SIMD_PERMUTE, TY_I8))
        return permute(l, &plan);
    return lane_by_lane(l, &plan, base);
}

static TypedValue pick_elements(Lowerer *l, TypeRef type, TypedValue a, TypedValue b,
                                const int64_t *picks)
{
    TypedValue *elements = TJ_NEW_ZEROED(&l->local, TypedValue, type->count);
    if (!elements)
        return tj_undef(l, type);
    uint32_t first_count = (uint32_t)a.type->count;
    for (uint32_t i = 0; i < type->count; i++) {
        uint32_t pick = (uint32_t)picks[i];
        if (picks[i] != NO_PICK)
            elements[i] = pick < first_count ? tj_get_lane(l, a, pick)
                                             : tj_get_lane(l, b, pick - first_count);
    }
    return tj_vector_of(l, type, elements);
}

static void plan_lane(const Lowerer *l, Plan *plan, const TypedValue *source, Lanes lanes,
                      uint32_t index)
{
    uint32_t column = index % lanes.row_length;
    Value part =
        tj_parts(source)[index / lanes.row_length * lanes.parts_per_row + column / lanes.per_part];
    bool is_undef = tj_ir_op(&l->ir, part)->code == OP_UNDEF;
    add_to_plan(plan, is_undef ? 0 : part, column % lanes.per_part);
}

TypedValue tj_pick(Lowerer *l, TypeRef type, TypedValue a, TypedValue b, const int64_t *picks)
{
    Lanes lanes = tj_lanes(type);
    Lanes a_lanes = tj_lanes(a.type);
    Lanes b_lanes = tj_lanes(b.type);
    if (!picks)
        return tj_undef(l, type);
    if (!lanes.type || !a_lanes.type || !b_lanes.type)
        return pick_elements(l, type, a, b, picks);
    TypedValue result;
    Value *parts = tj_new_typed(l, &result, type);
    if (!parts)
        return tj_undef(l, type);
    Plan plan = {.lane = lanes.type, .bytes = lanes.bytes, .per_part = lanes.per_part};
    uint32_t first_count = (uint32_t)a.type->count;
    for (uint32_t i = 0; i < type->count; i++) {
        if (picks[i] == NO_PICK)
            add_to_plan(&plan, 0, 0);
        else if (picks[i] < first_count)
            plan_lane(l, &plan, &a, a_lanes, (uint32_t)picks[i]);
        else
            plan_lane(l, &plan, &b, b_lanes, (uint32_t)picks[i] - first_count);
        if (plan.count == lanes.per_part || (i + 1) % lanes.row_length == 0) {
            *parts++ = carry_out(l, plan);
            plan.count = plan.num_sources = plan.num_defined = 0;
        }
    }
    return result;
}

int64_t *tj_new_picks(Lowerer *l, TypeRef type)
{
    return type ? TJ_NEW(&l->local, int64_t, type->count) : NULL;
}

void tj_row_major_strides(TypeRef vector, int64_t *strides)
{
    int64_t stride = 1;
    for (uint32_t i = vector->rank; i--; stride *= vector->shape[i])
        strides[i] = stride;
}

/* `first + i * strides[0] + j * strides[1]...` for each element (i, j...) of `type`. */
static int64_t *strided_positions(Lowerer *l, TypeRef type, int64_t first, const int64_t *strides)
{
    int64_t *positions = tj_new_picks(l, type);
    if (!positions)
        return NULL;
    positions[0] = first;
    int64_t done = 1;
    for (uint32_t dim = type->rank; dim--; done *= type->shape[dim])
        for (int64_t i = done; i < done * type->shape[dim]; i++)
            positions[i] = positions[i - done] + strides[dim];
    return positions;
}

TypedValue tj_pick_strided(Lowerer *l, TypeRef type, TypedValue source, int64_t first,
                           const int64_t *strides)
{
    return tj_pick(l, type, source, source, strided_positions(l, type, first, strides));
}

/* Whether a run of `piece`'s shape from element `first` of `whole` is some of its rows. */
static bool is_whole_rows(TypeRef piece, TypeRef whole, int64_t first)
{
    uint32_t length = tj_lanes(whole).row_length;
    return tj_lanes(piece).row_length == length && first % length == 0;
}

static size_t first_part_of_row(TypeRef type, int64_t element)
{
    Lanes lanes = tj_lanes(type);
    return (size_t)element / lanes.row_length * lanes.parts_per_row;
}

TypedValue tj_pick_run(Lowerer *l, TypeRef type, TypedValue source, int64_t first)
{
    if (is_whole_rows(type, source.type, first))
        return tj_typed_of_parts(l, type,
                                 tj_parts(&source) + first_part_of_row(source.type, first));
    int64_t strides[MAX_RANK];
    tj_row_major_strides(type, strides);
    return tj_pick_strided(l, type, source, first, strides);
}

TypedValue tj_place_strided(Lowerer *l, TypedValue whole, TypedValue piece, int64_t first,
                            const int64_t *strides)
{
    int64_t *picks = tj_new_picks(l, whole.type);
    const int64_t *positions = strided_positions(l, piece.type, first, strides);
    if (!picks || !positions)
        return whole;
    int64_t count = (int64_t)whole.type->count;
    for (int64_t i = 0; i < count; i++)
        picks[i] = i;
    for (uint32_t i = 0; i < piece.type->count; i++)
        picks[positions[i]] = count + i;
    return tj_pick(l, whole.type, whole, piece, picks);
}

TypedValue tj_place_run(Lowerer *l, TypedValue whole, TypedValue piece, int64_t first)
{
    if (!is_whole_rows(piece.type, whole.type, first)) {
        int64_t strides[MAX_RANK];
        tj_row_major_strides(piece.type, strides);
        return tj_place_strided(l, whole, piece, first, strides);
    }
    TypedValue result;
    Value *parts = tj_new_typed(l, &result, whole.type);
    if (!parts)
        return whole;
    tj_put_row(parts, 0, whole);
    tj_put_row(parts + first_part_of_row(whole.type, first), 0, piece);
    return result;
}

TypedValue tj_interleave(Lowerer *l, TypeRef type, TypedValue a, TypedValue b)
{
    int64_t *picks = tj_new_picks(l, type);
    for (uint32_t i = 0; picks && i < type->count; i++)
        picks[i] = i / 2 + (i % 2 ? (int64_t)a.type->count : 0);
    return tj_pick(l, type, a, b, picks);
}

TypedValue tj_deinterleave(Lowerer *l, TypeRef type, TypedValue source, unsigned parity)
{
    int64_t *picks = tj_new_picks(l, type);
    for (uint32_t i = 0; picks && i < type->count; i++)
        picks[i] = 2 * i + parity;
    return tj_pick(l, type, source, source, picks);
}
