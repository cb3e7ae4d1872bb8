/* A bare memref is one pointer, a short vector may be widened, and a struct of C's is the words
 * that hold it or else its address. */
#include "lower/coerce.h"

#include "lower/descriptor.h"
#include "lower/lower.h"
#include "lower/vector/vector.h"

enum { HALF_VECTOR_BITS = 64 };

static TypeRef bare_pointer(Lowerer *l, TypeRef memref)
{
    bool is_static = memref->kind == TYPE_MEMREF;
    for (uint32_t i = MEMREF_OFFSET; is_static && i < memref->num_parts; i++)
        is_static = memref->parts[i].is_fixed;
    if (is_static)
        return l->ptr;
    tj_refuse(
        l, "cannot pass %s as a bare pointer, since its sizes, strides and offset are not static",
        tj_type_text(l, memref));
    return NULL;
}

static TypeRef widened_vector(Lowerer *l, TypeRef vector)
{
    uint32_t num_lanes = vector->count == 2 ? 2 : 4;
    TypeRef lane = tj_type_integer(l, HALF_VECTOR_BITS / num_lanes, SIGNLESS);
    return lane ? tj_row_type(l, lane, vector->count) : NULL;
}

/* Recurses no deeper than the type. */
static void list_leaves(TypeRef type, uint64_t offset, CStruct *layout)
{
    if (type->kind == TYPE_ARRAY) {
        for (uint64_t i = 0; type->size_bytes && i < type->count; i++)
            list_leaves(type->element, offset + i * type->element->size_bytes, layout);
    } else if (type->kind == TYPE_STRUCT || type->kind == TYPE_COMPLEX) {
        for (uint32_t i = 0; i < type->num_members; i++)
            list_leaves(type->members[i].type, offset + type->members[i].offset_bytes, layout);
    } else if (type->size_bytes) {
        CKind kind = type->kind == TYPE_VECTOR  ? C_VECTOR
                     : type->kind == TYPE_FLOAT ? C_FLOAT
                                                : C_INTEGER;
        layout->has_pointer |= type->kind == TYPE_POINTER;
        layout->leaves[layout->num_leaves++] =
            (CLeaf){.offset = (uint8_t)offset,
                    .size_bytes = (uint8_t)type->size_bytes,
                    .kind = type->parts->abi & ABI_X87 ? C_X87 : kind};
    }
}

/* `layout` comes with what is known of the argument's place, which changes only its pieces. */
static CPlan plan_struct(const Lowerer *l, TypeRef type, bool is_result, CStruct layout)
{
    CLeaf leaves[MAX_LISTED_STRUCT_BYTES];
    layout.size_bytes = type->size_bytes;
    layout.align_bytes = type->align_bytes;
    layout.leaves = leaves;
    if (type->size_bytes <= MAX_LISTED_STRUCT_BYTES)
        list_leaves(type, 0, &layout);
    return l->module->target->plan_struct(&layout, is_result);
}

static TypeRef type_of_piece(Lowerer *l, CLeaf piece)
{
    switch (piece.kind) {
    case C_INTEGER: return tj_type_integer(l, 8 * piece.size_bytes, SIGNLESS);
    case C_X87: return tj_type_float(l, FLOAT_F80);
    case C_VECTOR: return tj_row_type(l, l->i8, piece.size_bytes);
    default:
        return tj_type_float(l, piece.size_bytes == 2   ? FLOAT_F16
                                : piece.size_bytes == 4 ? FLOAT_F32
                                : piece.size_bytes == 8 ? FLOAT_F64
                                                        : FLOAT_F128);
    }
}

/* An array keeps pieces of one kind together, in registers or on the stack. */
static TypeRef type_of_pieces(Lowerer *l, const CPlan *plan)
{
    TypeRef pieces[MAX_C_PIECES];
    bool are_alike = plan->num_pieces != 0;
    bool is_packed = false;
    for (uint32_t i = 0; i < plan->num_pieces; i++) {
        pieces[i] = type_of_piece(l, plan->pieces[i]);
        if (!pieces[i])
            return NULL;
        are_alike &= pieces[i] == pieces[0];
        is_packed |= plan->pieces[i].offset % pieces[i]->align_bytes != 0;
    }
    return are_alike ? tj_type_array(l, pieces[0], plan->num_pieces)
                     : tj_type_struct(l, pieces, plan->num_pieces, is_packed);
}

/* For Target.passes_in_words. A result that is larger has too many parts for registers. */
static TypeRef in_words(Lowerer *l, TypeRef type, bool is_result)
{
    if (type->size_bytes > 16)
        return is_result ? type : l->ptr;
    return type->size_bytes <= 8     ? l->i64
           : type->align_bytes == 16 ? tj_type_integer(l, 128, SIGNLESS)
                                     : tj_type_array(l, l->i64, 2);
}

static TypeRef coerced_member(Lowerer *l, TypeRef function, uint32_t index, const Passing *all,
                              CStruct place)
{
    Passing passing = all ? all[index] : (Passing){0};
    TypeRef type = function->members[index].type;
    bool is_result = index >= function->num_inputs;
    if (passing.flags & PASS_BARE)
        return bare_pointer(l, type);
    if (passing.flags & PASS_IN_MEMORY)
        return is_result ? type : l->ptr;
    if (passing.flags & PASS_IN_PIECES) {
        place.is_unnamed = passing.flags & PASS_UNNAMED;
        CPlan plan = plan_struct(l, type, is_result, is_result ? (CStruct){0} : place);
        return type_of_pieces(l, &plan);
    }
    if (!type->is_widened_in_calls || type->kind == TYPE_FUNCTION)
        return type;
    return l->module->target->passes_in_words ? in_words(l, type, is_result)
                                              : widened_vector(l, type);
}

/* Whether a first argument that the source lacks has their address. */
static bool has_stored_results(Lowerer *l, TypeRef function, const Passing *passing)
{
    AbiValue values[MAX_PARTS];
    uint32_t count = 0;
    for (uint32_t i = function->num_inputs; i < function->num_members; i++) {
        TypeRef type = coerced_member(l, function, i, passing, (CStruct){0});
        if (!type || type->is_boxed || passing[i].flags & PASS_IN_MEMORY ||
            count + type->num_parts > MAX_PARTS)
            return true;
        for (uint32_t k = 0; k < type->num_parts; k++)
            values[count++] = (AbiValue){.type = type->parts[k].type};
    }
    return !l->module->target->results_fit(values, count);
}

static void count_parts(TypeRef type, CStruct *place)
{
    for (uint32_t i = 0; i < type->num_parts; i++) {
        bool is_float = !tj_type_is_int(type->parts[i].type) || type->parts[i].abi & PART_HALF;
        place->floats_before += is_float;
        place->words_before += !is_float;
    }
}

TypeRef tj_coerced_function(Lowerer *l, TypeRef function, const Passing *passing)
{
    uint32_t base = l->types->stack.count;
    CStruct place = {.words_before = tj_passing_has(passing, function, PASS_IN_PIECES) &&
                                     has_stored_results(l, function, passing)};
    for (uint32_t i = 0; i < function->num_members; i++) {
        TypeRef type = coerced_member(l, function, i, passing, place);
        if (!tj_push_member(l, type))
            return NULL;
        count_parts(type, &place);
    }
    return tj_type_of_members(l,
                              (SourceType){.kind = TYPE_FUNCTION,
                                           .is_llvm = function->is_llvm,
                                           .is_variadic = function->is_variadic,
                                           .num_inputs = function->num_inputs},
                              base);
}

static TypedValue memref_at(Lowerer *l, TypeRef type, Value address)
{
    TypedValue memref;
    Value *parts = tj_new_typed(l, &memref, type);
    if (parts) {
        parts[MEMREF_ALLOCATED] = parts[MEMREF_ALIGNED] = address;
        tj_fix_parts(l, &memref);
    }
    return memref;
}

static TypedValue resize_lanes(Lowerer *l, TypedValue vector, TypeRef type)
{
    TypedValue lanes[4];
    for (uint32_t i = 0; i < type->count; i++)
        lanes[i] = tj_int_cast(l, tj_get_lane(l, vector, i), type->element, false);
    return tj_vector_of(l, type, lanes);
}

static TypedValue through_memory(Lowerer *l, TypedValue value, TypeRef type)
{
    uint64_t size_bytes =
        type->size_bytes > value.type->size_bytes ? type->size_bytes : value.type->size_bytes;
    Value address =
        tj_frame_memory(l, size_bytes, value.type->align_bytes > 16 ? value.type->align_bytes : 16);
    tj_store(l, value, address, 0, 0);
    return type == l->ptr ? tj_typed(type, address) : tj_load(l, type, address, 0, 0);
}

static TypedValue coerce(Lowerer *l, TypedValue value, TypeRef type)
{
    if (value.type == type)
        return value;
    if (value.type->kind == TYPE_MEMREF)
        return tj_typed(type, value.many[MEMREF_ALIGNED]);
    if (type->kind == TYPE_MEMREF)
        return memref_at(l, type, value.one);
    if (type->kind == TYPE_VECTOR && value.type->kind == TYPE_VECTOR)
        return resize_lanes(l, value, type);
    return value.type == l->ptr ? tj_load(l, type, value.one, 0, 0)
                                : through_memory(l, value, type);
}

TypedValue *tj_coerce_all(Lowerer *l, TypedValues values, TypeRef function, uint32_t first)
{
    TypedValue *coerced = TJ_NEW(&l->local, TypedValue, values.count);
    for (uint32_t i = 0; coerced && i < values.count; i++)
        coerced[i] = coerce(l, values.at[i], function->members[first + i].type);
    return tj_failed(l->diag) ? NULL : coerced;
}

/* A complex result is returned as MLIR returns it if its parts are on the x87 stack. */
static bool is_struct_in_c(TypeRef type, bool is_result)
{
    return type->kind == TYPE_STRUCT ||
           (type->kind == TYPE_COMPLEX && !(is_result && type->parts->abi & ABI_X87));
}

static bool pass_struct(Lowerer *l, TypeRef type, bool is_result, Passing *passing)
{
    if (type->is_scalable || type->size_bytes > INT32_MAX)
        return tj_refuse(l, "cannot pass %s as C does", tj_type_text(l, type));
    CPlan plan = plan_struct(l, type, is_result, (CStruct){0});
    if (type->align_bytes > 8 || plan.way == C_ON_STACK)
        passing->align_log2 =
            plan.way == C_BY_ADDRESS ? 0 : (uint16_t)__builtin_ctz(type->align_bytes);
    passing->flags |= plan.way == C_IN_PIECES ? PASS_IN_PIECES : PASS_IN_MEMORY;
    if (plan.way == C_ON_STACK) {
        passing->flags |= PASS_BY_VALUE;
        passing->size_bytes = (uint32_t)type->size_bytes;
    }
    return true;
}

bool tj_pass_structs_as_c(Lowerer *l, TypeRef function, Passing *passing)
{
    for (uint32_t i = 0; i < function->num_members; i++) {
        TypeRef type = function->members[i].type;
        bool is_result = i >= function->num_inputs;
        if (is_struct_in_c(type, is_result) && !pass_struct(l, type, is_result, &passing[i]))
            return false;
    }
    return true;
}
