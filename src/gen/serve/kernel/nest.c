/* Finds a structured op's arrays and loops, and writes what works out their strides and trips. */
#include "gen/serve/kernel/nest.h"

#include <string.h>

/* A gather is written out lane by lane, so more would only make misses slower. */
enum { MAX_USUAL_LANES = 8 };

/* The fields of a memref's descriptor. */
enum { ALIGNED = 1, OFFSET, SIZES, STRIDES };

static int element_bytes(MlirType type)
{
    unsigned bits = 0;
    if (mlirTypeIsAF16(type) || mlirTypeIsABF16(type) || mlirTypeIsAF32(type) ||
        mlirTypeIsAF64(type))
        bits = mlirFloatTypeGetWidth(type);
    else if (mlirTypeIsAInteger(type) && mlirIntegerTypeIsSignless(type))
        bits = mlirIntegerTypeGetWidth(type) == 1 ? 8 : mlirIntegerTypeGetWidth(type);
    return bits == 8 || bits == 16 || bits == 32 || bits == 64 ? (int)bits / 8 : 0;
}

static Name read_field(const Nest *nest, int operand, int field, int dimension)
{
    Writer *w = nest->w;
    MlirValue memref = mlirOperationGetOperand(nest->op, operand);
    int rank = (int)mlirShapedTypeGetRank(mlirValueGetType(memref));
    const char *lists = rank ? tj_string(w, ", array<%d x i64>, array<%d x i64>", rank, rank) : "";
    const char *type = tj_string(w, "!llvm.struct<(ptr, ptr, i64%s)>", lists);
    Name descriptor = tj_write(w, "builtin.unrealized_conversion_cast %%a%d : %s to %s",
                               (int)mlirBlockArgumentGetArgNumber(memref),
                               tj_type_text(w, mlirValueGetType(memref)), type);
    return tj_write(w, "llvm.extractvalue %%%d[%d%s] : %s", descriptor, field,
                    field < SIZES ? "" : tj_string(w, ", %d", dimension), type);
}

static LoopSet loops_in(const Subscript *subscript)
{
    LoopSet loops = 0;
    for (int loop = 0; loop < MAX_LOOPS; loop++)
        loops |= subscript->factors[loop] ? tj_loop_bit(loop) : 0;
    return loops;
}

/* An output's subscripts must each be a constant or a loop of its own. */
static bool locate(Nest *nest, Array *array, bool is_output)
{
    Writer *w = nest->w;
    MlirAffineMap map = tj_map_at(&nest->maps, array->operand);
    Name bytes = tj_number(w, array->element_bytes);
    Name start = tj_multiply(w, read_field(nest, array->operand, OFFSET, 0), bytes);
    for (int loop = 0; loop < MAX_LOOPS; loop++)
        array->strides[loop] = tj_number(w, 0);
    for (int k = 0; k < mlirAffineMapGetNumResults(map); k++) {
        Subscript subscript;
        if (!tj_get_subscript(map, k, &subscript))
            return false;
        LoopSet loops = loops_in(&subscript);
        if (is_output && (loops & (loops - 1) || loops & array->loops))
            return false;
        Name stride = tj_multiply(w, read_field(nest, array->operand, STRIDES, k), bytes);
        start = tj_add(w, start, tj_multiply(w, stride, tj_number(w, subscript.constant)));
        FOR_EACH_LOOP (loop, loops)
            array->strides[loop] =
                tj_add(w, array->strides[loop],
                       tj_multiply(w, stride, tj_number(w, subscript.factors[loop])));
        array->loops |= loops;
        if (loops)
            array->inner = subscript;
    }
    nest->origin.addresses[array - nest->arrays] =
        tj_offset(w, read_field(nest, array->operand, ALIGNED, 0), start);
    return true;
}

static bool add_array(Nest *nest, int operand, bool is_output)
{
    MlirType memref = mlirValueGetType(mlirOperationGetOperand(nest->op, operand));
    MlirType type = mlirShapedTypeGetElementType(memref);
    if (nest->num_arrays == MAX_ARRAYS || !element_bytes(type))
        return false;
    const char *element = tj_type_text(nest->w, type);
    Array *array = &nest->arrays[nest->num_arrays++];
    *array = (Array){.operand = operand,
                     .element = element,
                     .stored = strcmp(element, "i1") == 0 ? "i8" : element,
                     .element_bytes = element_bytes(type)};
    nest->num_inputs += !is_output;
    if (array->element_bytes > nest->widest_bytes)
        nest->widest_bytes = array->element_bytes;
    return locate(nest, array, is_output);
}

/* As in MLIR, a loop's trips are the size of the first dimension that it alone indexes. */
static void find_trips(Nest *nest, int operand)
{
    MlirAffineMap map = tj_map_at(&nest->maps, operand);
    for (int k = 0; k < mlirAffineMapGetNumResults(map); k++) {
        MlirAffineExpr subscript = mlirAffineMapGetResult(map, k);
        if (mlirAffineExprIsADim(subscript) &&
            !nest->trips[mlirAffineDimExprGetPosition(subscript)])
            nest->trips[mlirAffineDimExprGetPosition(subscript)] =
                read_field(nest, operand, SIZES, k);
    }
}

static bool add_operands(Nest *nest)
{
    int first_output = mlirDenseI32ArrayGetElement(tj_op_attr(nest->op, "operandSegmentSizes"), 0);
    for (int i = 0; i < nest->maps.count; i++) {
        MlirType type = mlirValueGetType(mlirOperationGetOperand(nest->op, i));
        if (!mlirTypeIsAMemRef(type))
            continue;
        if (!mlirAttributeIsNull(mlirMemRefTypeGetMemorySpace(type)))
            return false;
        find_trips(nest, i);
        MlirValue element = mlirBlockGetArgument(tj_op_body(nest->op), i);
        bool is_read = !mlirOpOperandIsNull(mlirValueGetFirstUse(element));
        if ((is_read || i >= first_output) && !add_array(nest, i, i >= first_output))
            return false;
    }
    return nest->num_arrays > nest->num_inputs;
}

bool tj_nest_open(Nest *nest)
{
    tj_number(nest->w, 0);
    if (!tj_get_maps(nest->op, &nest->maps) || !add_operands(nest) || !tj_inspect_body(nest))
        return false;
    const Array *output = &nest->arrays[nest->num_inputs];
    for (int i = nest->num_inputs; i < nest->num_arrays; i++)
        if (nest->arrays[i].loops != output->loops)
            return false;
    LoopSet all = ((LoopSet)1 << nest->maps.num_loops) - 1;
    FOR_EACH_LOOP (loop, all) {
        if (!nest->trips[loop])
            return false;
        nest->origin.indices[loop] = tj_number(nest->w, 0);
    }
    nest->parallel = output->loops;
    nest->reduced = all & ~output->loops;
    nest->inner_loop = output->loops ? __builtin_ctz(loops_in(&output->inner)) : NO_LOOP;
    nest->vector_bytes = nest->cpu->vector_bytes;
    nest->lanes = nest->vector_bytes / nest->widest_bytes;
    if (nest->lanes > MAX_USUAL_LANES)
        nest->lanes = MAX_USUAL_LANES;
    return true;
}

Name tj_count_trips(const Nest *nest, LoopSet loops)
{
    Name count = tj_number(nest->w, 1);
    FOR_EACH_LOOP (loop, loops)
        count = tj_multiply(nest->w, count, nest->trips[loop]);
    return count;
}

LoopSet tj_loops_like(const Nest *nest, int loop)
{
    LoopSet like = nest->parallel | nest->reduced;
    for (int i = 0; i < nest->num_arrays; i++)
        like &= nest->arrays[i].loops & tj_loop_bit(loop) ? nest->arrays[i].loops
                                                          : ~nest->arrays[i].loops;
    return like;
}

Point tj_moved(const Nest *nest, const Point *from, int loop, Name count)
{
    Writer *w = nest->w;
    Point point = *from;
    for (int i = 0; i < nest->num_arrays; i++)
        point.addresses[i] =
            tj_offset(w, from->addresses[i], tj_multiply(w, count, nest->arrays[i].strides[loop]));
    if (nest->has_index)
        point.indices[loop] = tj_add(w, from->indices[loop], count);
    return point;
}

int tj_open_loops(const Nest *nest, LoopSet loops, Point *point)
{
    FOR_EACH_LOOP (loop, loops)
        *point = tj_moved(nest, point, loop,
                          tj_loop(nest->w, tj_number(nest->w, 0), nest->trips[loop], 1));
    return __builtin_popcount(loops);
}
