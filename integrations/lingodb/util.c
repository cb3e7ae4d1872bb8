/* Types and recipes of the util dialect. A reference is a pointer, and a tuple is laid out as a C
 * struct. A buffer is an i128 of its size in bytes and then its address; util.mlir shows a string.
 */
#include "util.h"

enum {
    INLINE_STRING_BYTES = 12,
    STORAGE_CLASS_BITS = 2, /* below a long string's address; zero for one that is never freed */
    FILTER_INDEX_BITS = 11, /* a hash's top bits choose one of the runtime's masks of 16 bits */
};

static const int64_t NO_STRING = (int64_t)0xffffffff00000000;

typedef tjit_mlir_site Site;

static Util *util_of(const Site *s)
{
    return s->user;
}

static tjit_value binary(Site *s, tjit_op op, tjit_value left, tjit_value right)
{
    return tjit_build_binary(s->builder, op, left, right);
}

static tjit_value word(Site *s, int64_t value)
{
    return tjit_build_int(s->builder, TJIT_TYPE_I64, value);
}

static tjit_value index_of(Site *s, int64_t value)
{
    return tjit_build_int(s->builder, util_of(s)->index, value);
}

static tjit_value pair(Site *s, tjit_value low, tjit_value high)
{
    return tjit_build_aggregate(s->builder, util_of(s)->pair, (tjit_value[]){low, high}, 2);
}

static tjit_value as_word(Site *s, tjit_value address)
{
    return tjit_build_unary(s->builder, util_of(s)->to_integer, TJIT_TYPE_I64, address);
}

/* ---- Types ---- */

static tjit_type convert_type(Site *s, MlirType type)
{
    MlirType element;
    switch (util_of(s)->host.inspect(type, &element)) {
    case TJIT_LINGODB_REF: return TJIT_TYPE_POINTER;
    case TJIT_LINGODB_BUFFER:
    case TJIT_LINGODB_STRING: return util_of(s)->pair;
    default: return TJIT_TYPE_OTHER;
    }
}

static MlirValue operand(const Site *s, intptr_t index)
{
    return mlirOperationGetOperand(s->op, index);
}

/* `none` after an error. */
static MlirType result_type(Site *s)
{
    if (mlirOperationGetNumResults(s->op) == 1)
        return mlirValueGetType(mlirOperationGetResult(s->op, 0));
    tjit_mlir_refuse(s, "needs one result");
    return mlirNoneTypeGet(mlirOperationGetContext(s->op));
}

/* What a reference or a buffer of this type holds. */
static tjit_type element_of(Site *s, MlirType type)
{
    MlirType element = {NULL};
    util_of(s)->host.inspect(type, &element);
    if (element.ptr)
        return tjit_mlir_type(s, element);
    tjit_mlir_refuse(s, "needs a reference or a buffer");
    return TJIT_TYPE_OTHER;
}

static tjit_type held_by(Site *s, intptr_t index)
{
    return element_of(s, mlirValueGetType(operand(s, index)));
}

static int64_t size_of(Site *s, tjit_type type)
{
    return (int64_t)tjit_builder_size_of(s->builder, type);
}

static tjit_value expand_sizeof(Site *s)
{
    MlirAttribute attr = mlirOperationGetAttributeByName(s->op, mlirStringRefCreate("type", 4));
    if (!attr.ptr || !mlirAttributeIsAType(attr))
        return tjit_mlir_refuse(s, "needs a type attribute 'type'");
    return index_of(s, size_of(s, tjit_mlir_type(s, mlirTypeAttrGetValue(attr))));
}

/* ---- Tuples ---- */

static tjit_value expand_same(Site *s)
{
    return s->operands[0];
}

static tjit_value expand_undef(Site *s)
{
    return tjit_build_undefined(s->builder, tjit_mlir_type(s, result_type(s)));
}

static tjit_value expand_pack(Site *s)
{
    return tjit_build_aggregate(s->builder, tjit_mlir_type(s, result_type(s)), s->operands,
                                s->num_operands);
}

static tjit_value expand_unpack(Site *s)
{
    return mlirOperationGetNumResults(s->op) == 1 ? tjit_build_member(s->builder, s->operands[0], 0)
                                                  : s->operands[0];
}

static tjit_value expand_get_tuple(Site *s)
{
    return tjit_build_member(s->builder, s->operands[0], (size_t)tjit_mlir_integer(s, "offset"));
}

/* ---- References ---- */

/* The reference that is operand `at`, moved on by the index that may follow it. */
static tjit_value indexed(Site *s, size_t at)
{
    if (s->num_operands == at + 1)
        return s->operands[at];
    return tjit_build_element(s->builder, s->operands[at], s->operands[at + 1],
                              size_of(s, held_by(s, (intptr_t)at)));
}

static int64_t field_offset(Site *s, intptr_t at)
{
    return (int64_t)tjit_builder_offset_of(s->builder, held_by(s, at),
                                           (size_t)tjit_mlir_integer(s, "idx"));
}

static tjit_value expand_array_element(Site *s)
{
    return indexed(s, 0);
}

static tjit_value expand_tuple_element(Site *s)
{
    int64_t offset = field_offset(s, 0);
    return offset ? tjit_build_element(s->builder, s->operands[0], word(s, offset), 1)
                  : s->operands[0];
}

static tjit_value expand_load(Site *s)
{
    return tjit_build_load(s->builder, tjit_mlir_type(s, result_type(s)), indexed(s, 0), 0);
}

static tjit_value expand_store(Site *s)
{
    tjit_build_store(s->builder, s->operands[0], indexed(s, 1), 0);
    return NULL;
}

static tjit_value expand_load_field(Site *s)
{
    return tjit_build_load(s->builder, tjit_mlir_type(s, result_type(s)), s->operands[0],
                           field_offset(s, 0));
}

static tjit_value expand_store_field(Site *s)
{
    tjit_build_store(s->builder, s->operands[0], s->operands[1], field_offset(s, 1));
    return NULL;
}

static tjit_value expand_null(Site *s)
{
    return tjit_build_pointer(s->builder, NULL);
}

static tjit_value expand_is_valid(Site *s)
{
    return binary(s, util_of(s)->unequal, s->operands[0], expand_null(s));
}

/* The bytes of as many of the result's elements as operand `at` says, or else of one. */
static tjit_value bytes_wanted(Site *s, size_t at)
{
    tjit_value size = word(s, size_of(s, element_of(s, result_type(s))));
    if (s->num_operands <= at)
        return size;
    return binary(
        s, util_of(s)->multiply, size,
        tjit_build_unary(s->builder, util_of(s)->index_cast, TJIT_TYPE_I64, s->operands[at]));
}

static tjit_value expand_alloca(Site *s)
{
    if (s->num_operands)
        return tjit_build_unary(s->builder, util_of(s)->allocate_bytes, TJIT_TYPE_POINTER,
                                bytes_wanted(s, 0));
    tjit_type type = element_of(s, result_type(s));
    return tjit_build_slot(s->builder, (size_t)size_of(s, type),
                           tjit_builder_align_of(s->builder, type));
}

static tjit_value call(Site *s, const void *function, tjit_type result, const tjit_value *arguments,
                       size_t count)
{
    if (!function)
        return tjit_mlir_refuse(s, "needs a function that the host's runtime lacks");
    return tjit_build_call(s->builder, tjit_build_pointer(s->builder, function), result, arguments,
                           count);
}

static tjit_value expand_alloc(Site *s)
{
    return call(s, (const void *)malloc, TJIT_TYPE_POINTER, (tjit_value[]){bytes_wanted(s, 0)}, 1);
}

static tjit_value expand_dealloc(Site *s)
{
    return call(s, (const void *)free, TJIT_TYPE_NONE, s->operands, 1);
}

/* Whether the tag in the reference's low bits has every bit of the hash's mask. */
static tjit_value expand_tag_matches(Site *s)
{
    const Util *u = util_of(s);
    tjit_builder *b = s->builder;
    if (!u->filter)
        return tjit_mlir_refuse(s, "needs a table that the host's runtime lacks");
    tjit_value choice =
        binary(s, u->shift_right, s->operands[1], index_of(s, 64 - FILTER_INDEX_BITS));
    tjit_value place = tjit_build_element(b, tjit_build_pointer(b, u->filter), choice, 2);
    tjit_value mask =
        tjit_build_unary(b, u->extend, TJIT_TYPE_I64, tjit_build_load(b, TJIT_TYPE_I16, place, 0));
    return binary(s, u->equal, binary(s, u->and_, as_word(s, s->operands[0]), mask), mask);
}

/* ---- Buffers and memrefs ---- */

static tjit_value expand_buffer(Site *s)
{
    return pair(s, bytes_wanted(s, 1), as_word(s, s->operands[0]));
}

static tjit_value expand_buffer_start(Site *s)
{
    return tjit_build_unary(s->builder, util_of(s)->to_pointer, TJIT_TYPE_POINTER,
                            tjit_build_member(s->builder, s->operands[0], 1));
}

static tjit_value buffer_bytes(Site *s)
{
    return tjit_build_unary(s->builder, util_of(s)->index_cast, util_of(s)->index,
                            tjit_build_member(s->builder, s->operands[0], 0));
}

static tjit_value expand_buffer_length(Site *s)
{
    int64_t size = size_of(s, held_by(s, 0));
    return binary(s, util_of(s)->divide, buffer_bytes(s), index_of(s, size ? size : 1));
}

static tjit_value expand_buffer_element(Site *s)
{
    return tjit_build_element(s->builder, expand_buffer_start(s), s->operands[1],
                              size_of(s, held_by(s, 0)));
}

static tjit_value expand_buffer_as_memref(Site *s)
{
    tjit_value start = expand_buffer_start(s);
    tjit_value members[] = {start, start, index_of(s, 0), buffer_bytes(s), index_of(s, 1)};
    return tjit_build_aggregate(s->builder, tjit_mlir_type(s, result_type(s)), members, 5);
}

/* A reference has no sizes to give, so any that are not static are undefined. */
static tjit_value expand_to_memref(Site *s)
{
    enum { MAX_RANK = 8 };
    MlirType type = result_type(s);
    if (!mlirTypeIsAMemRef(type) || mlirShapedTypeGetRank(type) > MAX_RANK)
        return tjit_mlir_refuse(s, "needs a memref of at most 8 dimensions");
    size_t count = 3 + 2 * (size_t)mlirShapedTypeGetRank(type);
    tjit_value members[3 + 2 * MAX_RANK] = {s->operands[0], s->operands[0]};
    for (size_t i = 2; i < count; i++)
        members[i] = index_of(s, 0);
    return tjit_build_aggregate(s->builder, tjit_mlir_type(s, type), members, count);
}

static tjit_value expand_from_memref(Site *s)
{
    return tjit_build_member(s->builder, s->operands[0], 1);
}

/* ---- Strings ---- */

static tjit_value expand_string(Site *s)
{
    return call(s, util_of(s)->make_string, util_of(s)->pair, s->operands, 2);
}

static tjit_value expand_hash_string(Site *s)
{
    return call(s, util_of(s)->hash_string, util_of(s)->index, s->operands, 1);
}

/* A long one stays where MLIR keeps it. */
static tjit_value expand_string_constant(Site *s)
{
    MlirAttribute attr = mlirOperationGetAttributeByName(s->op, mlirStringRefCreate("str", 3));
    if (!attr.ptr || !mlirAttributeIsAString(attr))
        return tjit_mlir_refuse(s, "needs a string attribute 'str'");
    MlirStringRef text = mlirStringAttrGetValue(attr);
    bool is_long = text.length > INLINE_STRING_BYTES;
    int64_t words[2] = {(uint32_t)text.length, 0};
    if (text.length)
        memcpy((char *)words + 4, text.data, is_long ? 4 : text.length);
    if (is_long)
        words[1] = (int64_t)((uintptr_t)text.data << STORAGE_CLASS_BITS);
    return pair(s, word(s, words[0]), word(s, words[1]));
}

static tjit_value expand_no_string(Site *s)
{
    return pair(s, word(s, NO_STRING), word(s, 0));
}

static tjit_value expand_is_no_string(Site *s)
{
    return binary(s, util_of(s)->equal, s->operands[0], expand_no_string(s));
}

static tjit_value expand_same_string(Site *s)
{
    return binary(s, util_of(s)->equal, s->operands[0], s->operands[1]);
}

/* ---- Bit sets ---- */

static tjit_type set_type(Site *s)
{
    return tjit_mlir_type(s, mlirValueGetType(operand(s, 0)));
}

static tjit_value number(Site *s, int64_t value)
{
    return tjit_build_int(s->builder, set_type(s), value);
}

static tjit_value at_position(Site *s, tjit_value bit)
{
    return binary(s, util_of(s)->shift_left, bit, number(s, tjit_mlir_integer(s, "bitpos")));
}

static tjit_value expand_has_bit(Site *s)
{
    const Util *u = util_of(s);
    return binary(s, u->unequal, binary(s, u->and_, s->operands[0], at_position(s, number(s, 1))),
                  number(s, 0));
}

static tjit_value expand_set_bit(Site *s)
{
    const Util *u = util_of(s);
    if (set_type(s) == TJIT_TYPE_I1)
        return s->operands[1];
    tjit_value others = binary(s, u->xor_, at_position(s, number(s, 1)), number(s, -1));
    tjit_value bit = tjit_build_unary(s->builder, u->extend, set_type(s), s->operands[1]);
    return binary(s, u->or_, binary(s, u->and_, s->operands[0], others), at_position(s, bit));
}

static const tjit_mlir_recipe recipes[] = {
    {"util.alloc", 0, expand_alloc},
    {"util.alloca", 0, expand_alloca},
    {"util.arrayelementptr", 2, expand_array_element},
    {"util.buffer_cast", 1, expand_same},
    {"util.buffer_create", 2, expand_buffer},
    {"util.buffer_get_memref", 1, expand_buffer_as_memref},
    {"util.buffer_getelementref", 2, expand_buffer_element},
    {"util.buffer_getlen", 1, expand_buffer_length},
    {"util.buffer_getref", 1, expand_buffer_start},
    {"util.dealloc", 1, expand_dealloc},
    {"util.generic_memref_cast", 1, expand_same},
    {"util.get_tuple", 1, expand_get_tuple},
    {"util.hash_varlen", 1, expand_hash_string},
    {"util.invalid_ref", 0, expand_null},
    {"util.is_bit_set_const", 1, expand_has_bit},
    {"util.is_ref_valid", 1, expand_is_valid},
    {"util.load", 1, expand_load},
    {"util.loadelement", 1, expand_load_field},
    {"util.pack", 0, expand_pack},
    {"util.ptr_tag_matches", 2, expand_tag_matches},
    {"util.set_bit_const", 2, expand_set_bit},
    {"util.sizeof", 0, expand_sizeof},
    {"util.store", 2, expand_store},
    {"util.storeelement", 2, expand_store_field},
    {"util.to_generic_memref", 1, expand_from_memref},
    {"util.to_memref", 1, expand_to_memref},
    {"util.tupleelementptr", 1, expand_tuple_element},
    {"util.undef", 0, expand_undef},
    {"util.unpack", 1, expand_unpack},
    {"util.varlen32_cmp_simple", 2, expand_same_string},
    {"util.varlen32_create", 2, expand_string},
    {"util.varlen32_create_const", 0, expand_string_constant},
    {"util.varlen32_invalid", 0, expand_no_string},
    {"util.varlen32_is_invalid", 1, expand_is_no_string},
};

bool tjit_lingodb_util_init(Util *util, tjit_context *context, const tjit_lingodb_host *host)
{
    *util = (Util){.host = *host,
                   .make_string = host->resolve("createVarLen32"),
                   .hash_string = host->resolve("hashVarLenData"),
                   .filter = host->resolve("bloomMasks")};
#define LOOK_UP(name, spelling) tjit_context_op(context, spelling, &util->name) == TJIT_OK &&
    return UTIL_OPS(LOOK_UP) tjit_context_type(context, "index", &util->index) == TJIT_OK &&
           tjit_context_type(context, "i128", &util->pair) == TJIT_OK;
#undef LOOK_UP
}

tjit_status tjit_lingodb_util_build(Util *util, tjit_context *context, tjit_builder *builder,
                                    MlirModule module)
{
    tjit_mlir_dialect dialect = {.size = sizeof dialect,
                                 .convert_type = convert_type,
                                 .recipes = recipes,
                                 .num_recipes = sizeof recipes / sizeof *recipes,
                                 .user = util};
    return tjit_build_mlir(context, builder, module, &dialect);
}
