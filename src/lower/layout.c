/* Runs a layout's map on ranges of indices. One index is a range too, and costs no more. */
#include "lower/layout.h"

#include "lower/affine.h"

bool tj_admit_mapped(Lowerer *l, const Operation *op)
{
    static const char able[] =
        "func. cf. scf. ub. arith.select affine.for affine.if affine.yield affine.parallel "
        "affine.load affine.store affine.prefetch memref.alloc memref.dealloc memref.load "
        "memref.store memref.prefetch memref.atomic memref.generic_atomic memref.copy memref.dim "
        "memref.rank memref.cast memref.memory_space_cast memref.assume_alignment "
        "memref.distinct_objects memref.extract_aligned builtin.unrealized linalg.";
    return tj_is_op_among(op->def, able) ||
           tj_unsupported(l, "needs memrefs whose layouts are strided");
}

static IndexRange point(Value value)
{
    return (IndexRange){value, value};
}

static IndexRange combine(Lowerer *l, AffineCode code, IndexRange a, IndexRange b)
{
    if (a.lowest == a.highest && b.lowest == b.highest)
        return point(tj_affine_apply(l, code, a.lowest, b.lowest));
    if (code == AFFINE_MOD)
        return (IndexRange){tj_i64(l, 0), tj_index_sub(l, b.highest, tj_i64(l, 1))};
    if (code == AFFINE_SUB)
        b = (IndexRange){b.highest, b.lowest};
    IndexRange ends = {tj_affine_apply(l, code, a.lowest, b.lowest),
                       tj_affine_apply(l, code, a.highest, b.highest)};
    if (code != AFFINE_MUL)
        return ends;
    /* One factor is a point, and may be negative. */
    return (IndexRange){tj_affine_apply(l, AFFINE_MIN, ends.lowest, ends.highest),
                        tj_affine_apply(l, AFFINE_MAX, ends.lowest, ends.highest)};
}

/* A range for each of the map's results, or NULL. */
static const IndexRange *run_map(Lowerer *l, TypeRef type, const IndexRange *dims,
                                 const Value *symbols)
{
    const LayoutMap *map = type->map;
    IndexRange *stack = TJ_NEW(&l->local, IndexRange, map->length / 2 + 1);
    IndexRange *top = stack;
    for (uint32_t i = 0; stack && i < map->length; i++) {
        AffineCode code = (AffineCode)map->program[i];
        if (code > AFFINE_OPERAND) {
            top--;
            top[-1] = combine(l, code, top[-1], *top);
            continue;
        }
        int64_t number = map->program[++i];
        *top++ = code == AFFINE_CONSTANT ? point(tj_i64(l, number))
                 : number < type->rank   ? dims[number]
                                         : point(symbols[number - type->rank]);
    }
    return stack;
}

/* The dimensions of the array that holds the elements. Each starts at 0, unless it must sooner. */
static const IndexRange *find_array(Lowerer *l, TypeRef type, const Value *sizes,
                                    const Value *symbols)
{
    IndexRange dims[MAX_RANK];
    for (uint32_t i = 0; i < type->rank; i++)
        dims[i] = (IndexRange){tj_i64(l, 0), tj_last_index(l, sizes[i])};
    IndexRange *array = (IndexRange *)run_map(l, type, dims, symbols);
    for (uint32_t k = 0; array && k < type->map->num_results; k++)
        array[k].lowest = tj_affine_apply(l, AFFINE_MIN, array[k].lowest, tj_i64(l, 0));
    return array;
}

static Value length_of(Lowerer *l, IndexRange span)
{
    return tj_index_add(l, tj_index_sub(l, span.highest, span.lowest), tj_i64(l, 1));
}

Value tj_mapped_position(Lowerer *l, const TypedValue *memref, TypedValues indices)
{
    TypeRef type = memref->type;
    const Value *symbols = tj_memref_symbols(memref);
    Value sizes[MAX_RANK];
    IndexRange dims[MAX_RANK];
    for (uint32_t i = 0; i < type->rank; i++) {
        sizes[i] = tj_memref_size(l, memref, i);
        dims[i] = point(indices.at[i].one);
    }
    const IndexRange *array = find_array(l, type, sizes, symbols);
    const IndexRange *place = run_map(l, type, dims, symbols);
    Value position = tj_i64(l, 0);
    for (uint32_t k = 0; array && place && k < type->map->num_results; k++)
        position = tj_index_add(l, tj_index_mul(l, position, length_of(l, array[k])),
                                tj_index_sub(l, place[k].lowest, array[k].lowest));
    return position;
}

uint32_t tj_num_layout_symbols(TypeRef type)
{
    if (type->map || !type->has_layout)
        return type->map ? type->map->num_symbols : 0;
    return (type->offset == DYNAMIC) + tj_num_dynamic((Ints){(int64_t *)type->strides, type->rank});
}

/* The one result of a strided map, where dimension `unit` is 1 and any other 0. */
static Value sample(Lowerer *l, TypeRef type, uint32_t unit, const Value *symbols)
{
    IndexRange dims[MAX_RANK];
    for (uint32_t i = 0; i < type->rank; i++)
        dims[i] = point(tj_i64(l, i == unit));
    const IndexRange *result = run_map(l, type, dims, symbols);
    return result ? result->lowest : 0;
}

/* `strided<...>` has a symbol for each `?`, the offset's first. */
static void set_strides(Lowerer *l, Memref *memref, TypeRef type, const Value *symbols)
{
    memref->offset = type->map                 ? sample(l, type, type->rank, symbols)
                     : type->offset == DYNAMIC ? *symbols++
                                               : tj_i64(l, type->offset);
    for (uint32_t i = 0; i < type->rank; i++)
        memref->strides[i] = type->strides[i] != DYNAMIC ? tj_i64(l, type->strides[i])
                             : type->map
                                 ? tj_index_sub(l, sample(l, type, i, symbols), memref->offset)
                                 : *symbols++;
}

IndexRange tj_apply_layout(Lowerer *l, Memref *memref, TypeRef type, const Value *symbols)
{
    if (!type->is_mapped) {
        set_strides(l, memref, type, symbols);
        return tj_memref_span(l, memref, type->rank);
    }
    memref->offset = tj_i64(l, 0);
    memref->symbols = symbols;
    for (uint32_t i = 0; i < type->rank; i++)
        memref->strides[i] = tj_i64(l, 0);
    const IndexRange *array = find_array(l, type, memref->sizes, symbols);
    Value count = tj_i64(l, 1);
    for (uint32_t k = 0; array && k < type->map->num_results; k++)
        count = tj_index_mul(l, count, length_of(l, array[k]));
    return (IndexRange){tj_i64(l, 0), tj_index_sub(l, count, tj_i64(l, 1))};
}
