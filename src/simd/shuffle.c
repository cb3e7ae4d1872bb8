/* Finds the cheapest way to make one part from lanes of others. */
#include "simd/simd.h"

#include <string.h>

static unsigned lane_bytes(const Shuffle *plan)
{
    return tj_type_bytes(plan->lane);
}

static unsigned per_part(const Shuffle *plan)
{
    return tj_type_bytes(plan->reg) / lane_bytes(plan);
}

void tj_shuffle_add(Shuffle *plan, Value part, unsigned lane)
{
    plan->parts[plan->count] = part;
    plan->lanes[plan->count++] = (uint8_t)lane;
    if (!part)
        return;
    plan->num_defined++;
    for (unsigned i = plan->num_sources; i--;)
        if (plan->sources[i] == part)
            return;
    plan->sources[plan->num_sources++] = part;
}

static unsigned first_defined(const Shuffle *plan)
{
    unsigned first = 0;
    while (!plan->parts[first])
        first++;
    return first;
}

/* Stand-ins for the codes of shuffles that interleave two whole wide registers. */
enum { WEAVE_LOW = NUM_SIMD_OPS, WEAVE_HIGH };

/* Which lane of two registers side by side a fixed shuffle puts in lane `i`. */
static unsigned fixed_pick(const Shuffle *plan, unsigned code, unsigned i)
{
    unsigned all = per_part(plan);
    unsigned span = code < WEAVE_LOW ? BLOCK_BYTES / lane_bytes(plan) : all;
    switch (code) {
    case SIMD_ZIP_LOW:
    case WEAVE_LOW: return i - i % span + i % span / 2 + i % 2 * all;
    case SIMD_ZIP_HIGH:
    case WEAVE_HIGH: return i - i % span + (i % span + span) / 2 + i % 2 * all;
    case SIMD_EVENS: return 2 * i;
    case SIMD_ODDS: return 2 * i + 1;
    default: return i + (code - SIMD_ALIGN) / lane_bytes(plan);
    }
}

/* Any lane of `splat`, which may be 0, is as good as another. */
static bool find_pair(const Shuffle *plan, unsigned code, Value splat, Value pair[2])
{
    unsigned all = per_part(plan);
    pair[0] = pair[1] = 0;
    for (unsigned i = 0; i < plan->count; i++) {
        if (!plan->parts[i])
            continue;
        unsigned pick = fixed_pick(plan, code, i);
        Value *side = &pair[pick / all];
        if ((plan->lanes[i] != pick % all && plan->parts[i] != splat) ||
            (*side && *side != plan->parts[i]))
            return false;
        *side = plan->parts[i];
    }
    pair[0] = pair[0] ? pair[0] : pair[1];
    pair[1] = pair[1] ? pair[1] : pair[0];
    return true;
}

static Value weave(Simd *s, Type lane, const Value pair[2], bool is_high)
{
    Value low = tj_simd(s, SIMD_ZIP_LOW, lane, TY_V256, pair);
    Value high = tj_simd(s, SIMD_ZIP_HIGH, lane, TY_V256, pair);
    low = tj_simd_half(s, low, is_high);
    return tj_simd_join(s, low, tj_simd_half(s, high, is_high));
}

static Value try_fixed_shuffles(Simd *s, const Shuffle *plan)
{
    Value splat = 0;
    for (unsigned k = 0; k < plan->num_sources; k++)
        splat =
            !splat && tj_simd_is_splat(s, plan->sources[k], plan->lane) ? plan->sources[k] : splat;
    unsigned first = 0;
    while (first + 1 < plan->count && (!plan->parts[first] || plan->parts[first] == splat))
        first++;
    unsigned shift = (plan->lanes[first] + per_part(plan) - first) % per_part(plan);
    const unsigned codes[] = {SIMD_ZIP_LOW, SIMD_ZIP_HIGH, SIMD_EVENS, SIMD_ODDS,
                              SIMD_ALIGN + shift * lane_bytes(plan) % 32};
    Type lane = tj_int_lane(lane_bytes(plan));
    Value pair[2];
    for (size_t i = 0; i < sizeof codes / sizeof *codes; i++) {
        Type key = codes[i] >= SIMD_ALIGN ? TY_I8 : lane;
        if (find_pair(plan, codes[i], splat, pair) && tj_simd_has(s, codes[i], key, plan->reg))
            return tj_simd(s, codes[i], key, plan->reg, pair);
    }
    for (unsigned code = WEAVE_LOW; plan->reg == TY_V256 && code <= WEAVE_HIGH; code++)
        if (find_pair(plan, code, splat, pair))
            return weave(s, lane, pair, code == WEAVE_HIGH);
    return 0;
}

/* Floats move between lanes without a trip through a general register. */
static Type moving_lane(unsigned bytes)
{
    return bytes == 8 ? TY_F64 : bytes == 4 ? TY_F32 : tj_int_lane(bytes);
}

/* The same plan in lanes twice as wide, if it moves them in aligned pairs. */
static bool widen_plan(const Shuffle *plan, Shuffle *wide)
{
    if (lane_bytes(plan) == 8)
        return false;
    tj_shuffle_begin(wide, moving_lane(2 * lane_bytes(plan)), plan->reg);
    for (unsigned i = 0; i < plan->count; i += 2) {
        Value low = plan->parts[i];
        Value high = i + 1 < plan->count ? plan->parts[i + 1] : 0;
        if ((low && plan->lanes[i] % 2) || (high && plan->lanes[i + 1] % 2 == 0) ||
            (low && high && (low != high || plan->lanes[i] + 1 != plan->lanes[i + 1])))
            return false;
        tj_shuffle_add(wide, low ? low : high, plan->lanes[high ? i + 1 : i] / 2);
    }
    return true;
}

/* Whether no lane leaves its `span_bytes` of the register. */
static bool stays_within(const Shuffle *plan, unsigned span_bytes)
{
    unsigned span = span_bytes / lane_bytes(plan);
    for (unsigned i = 0; i < plan->count; i++)
        if (plan->parts[i] && plan->lanes[i] / span != i / span)
            return false;
    return true;
}

/* A look-up in each source, which gives zero for the bytes that come from the others. */
static Value look_up(Simd *s, const Shuffle *plan)
{
    unsigned size = lane_bytes(plan);
    Value result = 0;
    for (const Value *source = plan->sources; source < plan->sources + plan->num_sources;
         source++) {
        uint8_t indices[MAX_VECTOR_BYTES];
        memset(indices, 0x80, sizeof indices);
        for (unsigned at = 0; at < plan->count * size; at++)
            if (plan->parts[at / size] == *source)
                indices[at] = (uint8_t)((plan->lanes[at / size] * size + at % size) % BLOCK_BYTES);
        Value inputs[] = {*source, tj_simd_constant(s, plan->reg, indices)};
        Value piece = tj_simd(s, SIMD_LOOKUP, TY_I8, plan->reg, inputs);
        result = result ? tj_simd_bitwise(s, SIMD_OR, result, piece) : piece;
    }
    return result;
}

static unsigned num_in_place(const Shuffle *plan, Value source)
{
    unsigned count = 0;
    for (unsigned i = 0; i < plan->count; i++)
        count += plan->parts[i] == source && plan->lanes[i] == i;
    return count;
}

/* The indices, in `unit` lanes, that take from `first` and then `second`. Other lanes stay. */
static Value indices_for(Simd *s, const Shuffle *plan, Type unit, Value first, Value second)
{
    uint8_t bytes[MAX_VECTOR_BYTES] = {0};
    unsigned size = tj_type_bytes(unit);
    unsigned per_lane = lane_bytes(plan) / size;
    for (unsigned i = 0; i < tj_type_bytes(plan->reg) / size; i++) {
        unsigned at = i / per_lane;
        Value part = at < plan->count ? plan->parts[at] : 0;
        unsigned lane = !part || (part != first && part != second)
                            ? at
                            : plan->lanes[at] + (part == first ? 0 : per_part(plan));
        bytes[(size_t)i * size] = (uint8_t)(lane * per_lane + i % per_lane);
    }
    return tj_simd_constant(s, plan->reg, bytes);
}

/* Puts the lanes of `source` where they belong, and keeps the rest of `so_far` unless it is 0. */
static Value merge_permuted(Simd *s, const Shuffle *plan, Type unit, Value so_far, Value source)
{
    uint8_t flags[MAX_VECTOR_BYTES] = {0};
    bool moves = false;
    for (unsigned i = 0; i < plan->count; i++) {
        flags[i] = plan->parts[i] == source;
        moves |= flags[i] && plan->lanes[i] != i;
    }
    Value piece = !moves || tj_simd_is_splat(s, source, plan->lane)
                      ? source
                      : tj_simd(s, SIMD_PERMUTE, unit, plan->reg,
                                (Value[]){source, indices_for(s, plan, unit, source, 0)});
    if (!so_far)
        return piece;
    Row mask = tj_mask_constant(s, tj_int_lane(lane_bytes(plan)), per_part(plan), flags);
    return mask.parts ? tj_simd_select(s, plan->lane, *mask.parts, piece, so_far) : 0;
}

/* Where no two sources give the same lane, blends leave only one register to permute. */
static Value blend_first(Simd *s, const Shuffle *plan)
{
    Value givers[MAX_VECTOR_BYTES] = {0};
    for (unsigned i = 0; i < plan->count; i++) {
        Value *giver = &givers[plan->lanes[i]];
        if (plan->parts[i] && *giver && *giver != plan->parts[i])
            return 0;
        *giver = plan->parts[i] ? plan->parts[i] : *giver;
    }
    Shuffle step;
    tj_shuffle_begin(&step, plan->lane, plan->reg);
    for (unsigned i = 0; i < per_part(plan); i++)
        tj_shuffle_add(&step, givers[i], i);
    Value blended = tj_simd_shuffle(s, &step);
    tj_shuffle_begin(&step, plan->lane, plan->reg);
    for (unsigned i = 0; i < plan->count; i++)
        tj_shuffle_add(&step, plan->parts[i] ? blended : 0, plan->lanes[i]);
    return tj_simd_shuffle(s, &step);
}

static Value permute(Simd *s, const Shuffle *plan, Type unit)
{
    bool takes_two = plan->num_sources > 1 && tj_simd_has(s, SIMD_PERMUTE2, unit, plan->reg);
    bool may_blend = !takes_two && plan->num_sources > 1 && !stays_within(plan, lane_bytes(plan));
    Value result = may_blend ? blend_first(s, plan) : 0;
    if (result)
        return result;
    result = takes_two ? plan->sources[0] : 0;
    for (unsigned k = takes_two; k < plan->num_sources; k++) {
        Value source = plan->sources[k];
        if (!takes_two) {
            result = merge_permuted(s, plan, unit, result, source);
            continue;
        }
        Value indices = indices_for(s, plan, unit, k == 1 ? result : 0, source);
        result = tj_simd(s, SIMD_PERMUTE2, unit, plan->reg, (Value[]){result, source, indices});
    }
    return result;
}

static Value planned_lane(Simd *s, const Shuffle *plan, unsigned i)
{
    return plan->parts[i] ? tj_simd_extract(s, plan->lane, plan->parts[i], plan->lanes[i]) : 0;
}

/* Starts from `base`, if it is not 0, and moves in every lane that it lacks. */
static Value lane_by_lane(Simd *s, const Shuffle *plan, Value base)
{
    Value scalars[MAX_VECTOR_BYTES];
    for (unsigned i = 0; i < plan->count; i++)
        scalars[i] = plan->parts[i] == base && plan->lanes[i] == i ? 0 : planned_lane(s, plan, i);
    if (!base)
        return tj_simd_of_lanes(s, plan->lane, plan->reg, scalars, plan->count);
    for (unsigned i = 0; i < plan->count; i++)
        base = tj_simd_insert(s, plan->lane, base, i, scalars[i]);
    return base;
}

static Value shuffle_block(Simd *s, const Shuffle *plan)
{
    Value base = 0;
    unsigned num_moves = plan->num_defined;
    for (unsigned k = 0; k < plan->num_sources; k++) {
        unsigned missing = plan->num_defined - num_in_place(plan, plan->sources[k]);
        if (missing < num_moves) {
            num_moves = missing;
            base = plan->sources[k];
        }
    }
    if (plan->num_sources <= num_moves && tj_simd_has(s, SIMD_LOOKUP, TY_I8, TY_V128))
        return look_up(s, plan);
    return lane_by_lane(s, plan, base);
}

static Value by_halves(Simd *s, const Shuffle *plan)
{
    unsigned per_half = per_part(plan) / 2;
    Value halves[2];
    for (unsigned k = 0; k < 2; k++) {
        Shuffle half;
        tj_shuffle_begin(&half, plan->lane, tj_half_register(plan->reg));
        for (unsigned i = k * per_half; i < (k + 1) * per_half && i < plan->count; i++)
            tj_shuffle_add(&half, plan->parts[i], plan->lanes[i]);
        halves[k] = tj_simd_shuffle(s, &half);
    }
    return tj_simd_join(s, halves[0], halves[1]);
}

/* Whether each half is some half of a source, as it is. */
static bool moves_halves(const Shuffle *plan)
{
    unsigned per_half = per_part(plan) / 2;
    unsigned previous = first_defined(plan);
    for (unsigned i = previous; i < plan->count; i++) {
        if (!plan->parts[i])
            continue;
        if (plan->lanes[i] % per_half != i % per_half ||
            (i / per_half == previous / per_half &&
             (plan->parts[i] != plan->parts[previous] ||
              plan->lanes[i] / per_half != plan->lanes[previous] / per_half)))
            return false;
        previous = i;
    }
    return true;
}

static Value shuffle_wide(Simd *s, const Shuffle *plan)
{
    Type unit = lane_bytes(plan) == 8 ? TY_I32 : tj_int_lane(lane_bytes(plan));
    bool can_permute = tj_simd_has(s, SIMD_PERMUTE, unit, plan->reg);
    /* A look-up is quicker than a permutation, but a blend needs neither. */
    if (stays_within(plan, BLOCK_BYTES) &&
        !(can_permute && (plan->reg == TY_V512 || stays_within(plan, lane_bytes(plan)))))
        return look_up(s, plan);
    return can_permute ? permute(s, plan, unit) : by_halves(s, plan);
}

/* Brings one source that is not of the plan's register a step nearer to that. */
static Value refit(Simd *s, const Shuffle *plan, Value source)
{
    unsigned source_bytes = tj_type_bytes(tj_simd_type(s, source));
    bool is_wider = source_bytes > tj_type_bytes(plan->reg);
    unsigned per_piece = (is_wider ? source_bytes / 2 : source_bytes) / lane_bytes(plan);
    Value pieces[2] = {0};
    Shuffle fitted;
    tj_shuffle_begin(&fitted, plan->lane, plan->reg);
    for (unsigned i = 0; i < plan->count; i++) {
        if (plan->parts[i] != source) {
            tj_shuffle_add(&fitted, plan->parts[i], plan->lanes[i]);
            continue;
        }
        Value *piece = &pieces[plan->lanes[i] / per_piece];
        if (!*piece)
            *piece =
                is_wider ? tj_simd_half(s, source, piece != pieces) : tj_simd_join(s, source, 0);
        tj_shuffle_add(&fitted, tj_simd_is_undef(s, *piece) ? 0 : *piece,
                       plan->lanes[i] % per_piece);
    }
    return tj_simd_shuffle(s, &fitted);
}

static bool is_broadcast(const Shuffle *plan)
{
    unsigned first = first_defined(plan);
    for (unsigned i = first; i < plan->count; i++)
        if (plan->parts[i] && plan->lanes[i] != plan->lanes[first])
            return false;
    return plan->num_sources == 1 && plan->num_defined > 1;
}

static bool is_all_constant(const Simd *s, const Shuffle *plan)
{
    uint8_t bytes[MAX_VECTOR_BYTES];
    for (unsigned k = 0; k < plan->num_sources; k++)
        if (!tj_simd_is_constant(s, plan->sources[k], bytes))
            return false;
    return true;
}

/* Unless the lane is at hand, one shuffle may beat taking it out. */
static bool suits_splat(Simd *s, const Shuffle *plan)
{
    Value source = plan->sources[0];
    if (tj_simd_is_in_memory(s, source))
        return true;
    bool is_far = plan->lanes[first_defined(plan)] * lane_bytes(plan) >= BLOCK_BYTES &&
                  tj_simd_origin(s, source).code != SIMD_JOIN;
    return per_part(plan) > 2 &&
           !(is_far && lane_bytes(plan) >= 4 && tj_simd_type(s, source) == plan->reg);
}

/* For a plan whose lanes are as wide as they can be. */
static Value shuffle_whole_lanes(Simd *s, const Shuffle *plan)
{
    if (is_broadcast(plan) && suits_splat(s, plan))
        return tj_simd_splat(s, plan->lane, plan->reg, planned_lane(s, plan, first_defined(plan)));
    Value misfit = 0;
    bool are_all_narrower = true;
    for (unsigned k = 0; k < plan->num_sources; k++) {
        Type reg = tj_simd_type(s, plan->sources[k]);
        misfit = reg != plan->reg ? plan->sources[k] : misfit;
        are_all_narrower &= tj_type_bytes(reg) < tj_type_bytes(plan->reg);
    }
    if (plan->reg != TY_V128 && (are_all_narrower || moves_halves(plan)))
        return by_halves(s, plan);
    if (misfit)
        return refit(s, plan, misfit);
    Value part = plan->num_sources <= 2 ? try_fixed_shuffles(s, plan) : 0;
    return part ? part : plan->reg == TY_V128 ? shuffle_block(s, plan) : shuffle_wide(s, plan);
}

Value tj_simd_shuffle(Simd *s, const Shuffle *plan)
{
    if (tj_failed(s->ir->module->diag))
        return 0;
    if (is_all_constant(s, plan))
        return lane_by_lane(s, plan, 0);
    Value source = plan->sources[0];
    if (plan->num_sources == 1 && tj_simd_type(s, source) == plan->reg &&
        (num_in_place(plan, source) == plan->num_defined ||
         tj_simd_is_splat(s, source, plan->lane)))
        return source;
    Shuffle plans[2] = {*plan};
    unsigned origin = tj_simd_origin(s, source).code;
    if (origin != SIMD_FROM_SCALAR && origin != SIMD_SPLAT &&
        (origin < SIMD_INSERT || origin >= SIMD_ALIGN))
        plans[0].lane = moving_lane(lane_bytes(plan)); /* no scalar is at hand anyway */
    unsigned widest = 0;
    while (widen_plan(&plans[widest], &plans[!widest]))
        widest = !widest;
    return shuffle_whole_lanes(s, &plans[widest]);
}

/* Interleaves the lower or upper `unit` lanes of each `span` of two parts. */
static Value zip(Simd *s, Type lane, Type reg, const Value pair[2], unsigned unit, unsigned span,
                 bool is_high)
{
    Shuffle plan;
    tj_shuffle_begin(&plan, lane, reg);
    for (unsigned i = 0, all = per_part(&plan); i < all; i++) {
        Value part = pair[i / unit % 2];
        tj_shuffle_add(&plan, tj_simd_is_undef(s, part) ? 0 : part,
                       i - i % span + is_high * span / 2 + i % span / unit / 2 * unit + i % unit);
    }
    return tj_simd_shuffle(s, &plan);
}

/* Transposes `span / unit` parts, `stride` apart, in each span by itself. Zipping the first half of
 * them with the second turns the bits of an element's row and column round by one. */
static void transpose_spans(Simd *s, Type lane, Type reg, Value *parts, size_t stride,
                            unsigned unit, unsigned span)
{
    size_t count = span / unit;
    for (size_t rounds = count; rounds > 1; rounds /= 2) {
        Value zipped[BLOCK_BYTES];
        for (size_t i = 0; i < count; i++) {
            Value pair[] = {parts[i / 2 * stride], parts[(i / 2 + count / 2) * stride]};
            zipped[i] = zip(s, lane, reg, pair, unit, span, i % 2);
        }
        for (size_t i = 0; i < count; i++)
            parts[i * stride] = zipped[i];
    }
}

/* First within blocks, where shuffles are cheap, and then the blocks themselves. */
void tj_simd_transpose(Simd *s, Type lane, Type reg, Value *parts)
{
    unsigned count = tj_type_bytes(reg) / tj_type_bytes(lane);
    unsigned per_block = BLOCK_BYTES / tj_type_bytes(lane);
    for (unsigned first = 0; first < count; first += per_block)
        transpose_spans(s, lane, reg, parts + first, 1, 1, per_block);
    for (unsigned first = 0; first < per_block; first++)
        transpose_spans(s, lane, reg, parts + first, per_block, per_block, count);
}
