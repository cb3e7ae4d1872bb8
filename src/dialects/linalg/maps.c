/* Indexing maps, from an attribute, a list of loops or a named op's spelling. */
#include "dialects/linalg/linalg.h"

#include "base/hash.h"

enum { NUM_KNOWN_MAPS = 256, STEPS_PER_ATTR = 3 };

/* Lowerer.linalg. An alias, or an attribute of bytecode, has one address for all its uses. */
typedef struct KnownMap {
    Attr attr;
    const IndexingMap *map;
} KnownMap;

/* The loop that a linear subscript is; `*is_constant` is set if it has none at all. */
static int64_t loop_of_form(const int64_t *form, uint32_t num_loops, bool *is_constant)
{
    uint32_t count = 0, last = 0;
    for (uint32_t loop = 0; loop < num_loops; loop++)
        if (form[loop]) {
            count++;
            last = loop;
        }
    *is_constant = !count;
    return count == 1 && form[last] == 1 && !form[num_loops] ? (int64_t)last : NO_LOOP;
}

static const IndexingMap *linear_map(Arena *arena, uint32_t num_loops, uint32_t rank,
                                     const int64_t *forms)
{
    IndexingMap *map = TJ_NEW(arena, IndexingMap, 1);
    int64_t *loops = TJ_NEW(arena, int64_t, rank);
    if (!map || !loops || !forms)
        return NULL;
    *map = (IndexingMap){num_loops, rank, loops, forms, .is_projection = true};
    uint64_t seen = 0;
    for (uint32_t dim = 0; dim < rank; dim++) {
        bool is_constant;
        loops[dim] = loop_of_form(tj_subscript_form(map, dim), num_loops, &is_constant);
        uint64_t bit = loops[dim] == NO_LOOP ? 0 : UINT64_C(1) << loops[dim];
        map->is_projection &= is_constant || (bit & ~seen);
        seen |= bit;
    }
    return map;
}

static const IndexingMap *other_map(Arena *arena, AffineShape shape, Ints program)
{
    IndexingMap *map = TJ_NEW(arena, IndexingMap, 1);
    int64_t *stack = TJ_NEW(arena, int64_t, program.count);
    if (!map || !stack)
        return NULL;
    for (uint32_t i = 0, depth = 0; i < program.count; i++) {
        int64_t code = program.at[i];
        if (code > AFFINE_OPERAND) {
            stack[--depth - 1] = NO_LOOP;
        } else {
            i++;
            stack[depth++] = code == AFFINE_OPERAND ? program.at[i] : NO_LOOP;
        }
    }
    *map = (IndexingMap){shape.num_dims, shape.num_results, stack, .program = program};
    return map;
}

static const IndexingMap *decode_map(Lowerer *l, Attr attr)
{
    Operation program = {0};
    AffineShape shape;
    if (tj_attr_kind(attr) != ATTR_AFFINE_MAP)
        tj_op_error(l, "needs each of its indexing maps to be an affine_map");
    if (tj_failed(l->diag) || !tj_affine_add_map(l, &program, attr, 0, AFFINE_NONE, &shape))
        return NULL;
    if (shape.num_inputs != shape.num_dims)
        tj_op_error(l, "takes no symbols in an indexing map");
    else if (shape.num_dims > MAX_RANK || shape.num_results > MAX_RANK)
        tj_refuse(l, "has an indexing map with more than %d dimensions", MAX_RANK);
    if (tj_failed(l->diag))
        return NULL;
    const int64_t *forms = tj_affine_linear_forms(l, &program, shape.num_dims);
    if (!forms)
        return other_map(l->scratch, shape, (Ints){program.numbers.at, program.numbers.count});
    size_t size_bytes = sizeof *forms * shape.num_results * (shape.num_dims + 1);
    return linear_map(l->scratch, shape.num_dims, shape.num_results,
                      tj_arena_copy(l->scratch, forms, size_bytes));
}

const IndexingMap *tj_linalg_map_of_attr(Lowerer *l, Attr attr)
{
    if (!l->linalg && !(l->linalg = TJ_NEW_ZEROED(l->scratch, KnownMap, NUM_KNOWN_MAPS)))
        return NULL;
    KnownMap *known =
        (KnownMap *)l->linalg + (tj_hash_mix((uintptr_t)attr, 0) >> 32) % NUM_KNOWN_MAPS;
    if (known->attr != attr || !known->map)
        *known = (KnownMap){attr, decode_map(l, attr)};
    return known->map;
}

const IndexingMap *tj_linalg_map_of_loops(Lowerer *l, uint32_t num_loops, uint32_t rank,
                                          const int64_t *loops)
{
    size_t width = (size_t)num_loops + 1;
    int64_t *forms = TJ_NEW_ZEROED(&l->local, int64_t, rank *width);
    for (uint32_t dim = 0; forms && dim < rank; dim++)
        forms[dim * width + (loops ? (size_t)loops[dim] : dim)] = 1;
    return linear_map(&l->local, num_loops, rank, forms);
}

static bool read_steps(Lowerer *l, const Operation *op, const char *name, uint32_t count,
                       int64_t *steps)
{
    Attr attr = count ? tj_find_attr(op, name) : NULL;
    TypeRef type = attr ? tj_attr_type(l, attr) : NULL;
    if (type && (type->element != l->i64 || type->rank != 1 || type->shape[0] != count))
        return tj_op_error(l, "needs '%s' to be a tensor<%uxi64>", name, count);
    return !attr || (type && tj_attr_bytes(l, attr, l->i64, count, (uint8_t *)steps));
}

/* Of one map, whose `;` is at `end`. */
static const IndexingMap *spelled_map(Lowerer *l, const char *at, const char *end,
                                      uint32_t num_loops, const int64_t *steps)
{
    uint32_t rank = at != end;
    for (const char *comma = at; comma < end; comma++)
        rank += *comma == ',';
    int64_t *forms = TJ_NEW_ZEROED(&l->local, int64_t, rank *(num_loops + 1));
    for (int64_t *form = forms; forms && at < end; at++) {
        if (*at == ',')
            form += num_loops + 1;
        else if (*at >= 'a')
            form[*at - 'a'] = tj_char_is(at[1], CHAR_DIGIT) ? steps[at[1] - '0'] : 1;
    }
    return linear_map(&l->local, num_loops, rank, forms);
}

bool tj_linalg_spelled_maps(Lowerer *l, const Operation *op, const char *spelling,
                            const IndexingMap **maps)
{
    uint32_t num_loops = 0, num_steps = 0;
    for (const char *at = spelling; *at; at++) {
        if (*at >= 'a' + (int)num_loops)
            num_loops = (uint32_t)(*at - 'a' + 1);
        num_steps += *at >= '0' && *at < '0' + STEPS_PER_ATTR;
    }
    int64_t steps[2 * STEPS_PER_ATTR] = {1, 1, 1, 1, 1, 1};
    if (!read_steps(l, op, "strides", num_steps, steps) ||
        !read_steps(l, op, "dilations", num_steps, steps + STEPS_PER_ATTR))
        return false;
    for (const char *end; (end = strchr(spelling, ';')); spelling = end + 1)
        if (!(*maps++ = spelled_map(l, spelling, end, num_loops, steps)))
            return false;
    return true;
}

bool tj_linalg_invert(Ints order, uint32_t rank, int64_t *inverse)
{
    for (uint32_t dim = 0; dim < rank; dim++)
        inverse[dim] = -1;
    for (uint32_t i = 0; i < order.count; i++) {
        if ((uint64_t)order.at[i] >= rank || inverse[order.at[i]] >= 0)
            return false;
        inverse[order.at[i]] = i;
    }
    return true;
}
