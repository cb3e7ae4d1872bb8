/* The table of types. A new type gets its layout, which is LLVM's on every target, and its parts.
 */
#include "base/hash.h"
#include "mlir/floats.h"
#include "mlir/hooks.h"
#include "mlir/limits.h"
#include "mlir/type_table.h"

#define MAX_TYPE_BYTES ((uint64_t)1 << 46)

/* The commonest types are constants, which costs a small program nothing to set up. */
enum {
    NONE,
    I1,
    I8,
    I16,
    I32,
    I64,
    INDEX,
    POINTER,
    FIRST_FLOAT,
    NUM_COMMON = FIRST_FLOAT + FLOAT_OTHER
};

#define SCALAR(index, of_kind, width, bytes, part, part_abi)                                       \
    [index] = {.kind = (of_kind),                                                                  \
               .machine = (part),                                                                  \
               .is_native = true,                                                                  \
               .ordinariness = (index) == INDEX ? ORDINARY : ORDINARY_IN_LLVM,                     \
               .is_llvm_compatible = (index) != INDEX,                                             \
               .bits = (width),                                                                    \
               .num_parts = 1,                                                                     \
               .format = (index) > FIRST_FLOAT ? (index) - FIRST_FLOAT : 0,                        \
               .parts = &(const Part){.type = (part), .abi = (part_abi)},                          \
               .size_bytes = (bytes),                                                              \
               .align_bytes = (bytes),                                                             \
               .id = (index) + 1}

static const SourceType common[NUM_COMMON] = {
    [NONE] = {.kind = TYPE_NONE, .align_bytes = 1, .id = NONE + 1},
    SCALAR(I1, TYPE_INTEGER, 1, 1, TY_I1, 0),
    SCALAR(I8, TYPE_INTEGER, 8, 1, TY_I8, 0),
    SCALAR(I16, TYPE_INTEGER, 16, 2, TY_I16, 0),
    SCALAR(I32, TYPE_INTEGER, 32, 4, TY_I32, 0),
    SCALAR(I64, TYPE_INTEGER, 64, 8, TY_I64, 0),
    SCALAR(INDEX, TYPE_INDEX, 64, 8, TY_I64, 0),
    SCALAR(POINTER, TYPE_POINTER, 64, 8, TY_I64, 0),
    SCALAR(FIRST_FLOAT + FLOAT_F16, TYPE_FLOAT, 16, 2, TY_I16, PART_HALF),
    SCALAR(FIRST_FLOAT + FLOAT_BF16, TYPE_FLOAT, 16, 2, TY_I16, PART_HALF),
    SCALAR(FIRST_FLOAT + FLOAT_F32, TYPE_FLOAT, 32, 4, TY_F32, 0),
    SCALAR(FIRST_FLOAT + FLOAT_F64, TYPE_FLOAT, 64, 8, TY_F64, 0),
    SCALAR(FIRST_FLOAT + FLOAT_F80, TYPE_FLOAT, 80, 16, TY_V128, ABI_X87),
    SCALAR(FIRST_FLOAT + FLOAT_F128, TYPE_FLOAT, 128, 16, TY_V128, 0),
};

#define IN_WORDS(of_format, width)                                                                 \
    {.kind = TYPE_FLOAT,                                                                           \
     .is_native = true,                                                                            \
     .ordinariness = ORDINARY_IN_LLVM,                                                             \
     .is_llvm_compatible = true,                                                                   \
     .bits = (width),                                                                              \
     .num_parts = 2,                                                                               \
     .format = (of_format),                                                                        \
     .parts = (const Part[]){{.type = TY_I64, .abi = ABI_WIDE_LOW}, {.type = TY_I64}},             \
     .size_bytes = 16,                                                                             \
     .align_bytes = 16,                                                                            \
     .id = FIRST_FLOAT + (of_format) + 1}

/* With no vector registers, these have the parts of an integer. */
static const SourceType floats_in_words[] = {IN_WORDS(FLOAT_F80, 80), IN_WORDS(FLOAT_F128, 128)};

static bool is_named_struct(TypeRef type)
{
    return type->kind == TYPE_STRUCT && type->name;
}

static uint64_t traits_of(TypeRef type)
{
    return (uint64_t)type->bits << 32 | (unsigned)type->kind << 24 |
           (unsigned)type->signedness << 16 | (unsigned)type->format << 8 |
           (unsigned)type->is_packed << 3 | (unsigned)type->is_variadic << 2 |
           (unsigned)type->is_llvm << 1 | type->has_layout;
}

static uint32_t hash_of(TypeRef type)
{
    uint64_t hash = type->name ? tj_hash_bytes(type->name, strlen(type->name)) : 0;
    if (is_named_struct(type))
        return (uint32_t)hash;
    hash = tj_hash_mix(hash, traits_of(type));
    hash = tj_hash_mix(hash, type->element ? type->element->id : type->num_inputs);
    hash = tj_hash_mix(hash, type->count + type->memory_space + (uint64_t)type->offset);
    for (uint32_t i = 0; i < type->num_members; i++)
        hash = tj_hash_mix(hash, type->members[i].type->id);
    for (uint32_t i = 0; i < type->rank; i++)
        hash = tj_hash_mix(tj_hash_mix(hash, (uint64_t)type->shape[i]),
                           type->strides ? (uint64_t)type->strides[i] : 0);
    for (uint32_t i = 0; type->map && i < type->map->length; i++)
        hash = tj_hash_mix(hash, (uint64_t)type->map->program[i]);
    return (uint32_t)hash;
}

static bool same_members(TypeRef a, TypeRef b)
{
    if (a->num_members != b->num_members || a->num_inputs != b->num_inputs)
        return false;
    for (uint32_t i = 0; i < a->num_members; i++)
        if (a->members[i].type != b->members[i].type)
            return false;
    return true;
}

bool tj_same_map(const LayoutMap *a, const LayoutMap *b)
{
    return a == b ||
           (a && b && a->length == b->length && a->num_symbols == b->num_symbols &&
            (!a->length || !memcmp(a->program, b->program, a->length * sizeof *a->program)));
}

static bool are_equal(TypeRef a, TypeRef b)
{
    if (a->kind != b->kind || !a->name != !b->name || (a->name && strcmp(a->name, b->name) != 0))
        return false;
    if (is_named_struct(a) || a->kind == TYPE_FOREIGN)
        return true;
    if (traits_of(a) != traits_of(b) || a->element != b->element || a->count != b->count ||
        a->rank != b->rank || a->offset != b->offset || a->scalable != b->scalable ||
        a->memory_space != b->memory_space || !tj_same_map(a->map, b->map))
        return false;
    for (uint32_t i = 0; i < a->rank; i++)
        if (a->shape[i] != b->shape[i] || (a->strides && a->strides[i] != b->strides[i]))
            return false;
    return same_members(a, b);
}

bool tj_same_signature(TypeRef a, TypeRef b)
{
    return a == b || (a->kind == TYPE_FUNCTION && b->kind == TYPE_FUNCTION &&
                      a->is_variadic == b->is_variadic && same_members(a, b));
}

static uint64_t align_up(uint64_t size_bytes, uint64_t align_bytes)
{
    return (size_bytes + align_bytes - 1) & ~(align_bytes - 1);
}

static uint64_t power_of_two_above(uint64_t number)
{
    return number <= 1 ? 1 : (uint64_t)2 << (63 - __builtin_clzll(number - 1));
}

static Part *give_parts(Lowerer *l, SourceType *type, uint32_t count, Type machine)
{
    Part *parts = TJ_NEW(l->module->arena, Part, count);
    if (!parts)
        return NULL;
    for (uint32_t i = 0; i < count; i++)
        parts[i] = (Part){.type = machine};
    type->parts = parts;
    type->num_parts = count;
    type->is_native = true;
    return parts;
}

static void lay_out_words(Lowerer *l, SourceType *type, uint32_t count)
{
    type->size_bytes = (uint64_t)count * 8;
    type->align_bytes = 8;
    give_parts(l, type, count, TY_I64);
}

static void lay_out_scalar(Lowerer *l, SourceType *type)
{
    uint32_t bytes = (type->bits + 7) / 8;
    type->align_bytes = bytes > 16 ? 16 : (uint32_t)power_of_two_above(bytes);
    type->size_bytes = align_up(bytes, type->align_bytes);
    if (!type->bits || type->bits > MAX_INTEGER_BITS)
        return;
    Type machine = bytes == 1 ? TY_I8 : bytes == 2 ? TY_I16 : bytes <= 4 ? TY_I32 : TY_I64;
    Part *parts = give_parts(l, type, (bytes + 7) / 8, type->bits == 1 ? TY_I1 : machine);
    if (parts && type->num_parts == 2)
        parts->abi = ABI_WIDE_LOW;
    type->is_widened_in_calls = type->num_parts > 2 && l->module->target->passes_in_words;
}

static uint64_t most_parts(TypeRef type)
{
    return type->is_scalable ? MAX_SCALABLE_PARTS : MAX_PARTS;
}

/* A box has one size, so a scalable type that would need one is not native. */
static void box(Lowerer *l, SourceType *type)
{
    if (type->is_scalable)
        return;
    type->is_boxed = true;
    give_parts(l, type, 1, TY_I64);
}

static void copy_parts(Part *to, TypeRef from)
{
    for (uint32_t i = 0; i < from->num_parts; i++)
        to[i] = from->parts[i];
}

static void lay_out_struct(Lowerer *l, SourceType *type, Member *members)
{
    uint64_t num_parts = 0;
    bool is_native = true;
    bool has_box = false;
    type->size_bytes = 0;
    type->align_bytes = 1;
    for (uint32_t i = 0; i < type->num_members && type->size_bytes <= MAX_TYPE_BYTES; i++) {
        TypeRef member = members[i].type;
        uint32_t align_bytes = type->is_packed ? 1 : member->align_bytes;
        members[i].offset_bytes = align_up(type->size_bytes, align_bytes);
        members[i].first_part = (uint32_t)num_parts;
        type->size_bytes = members[i].offset_bytes + member->size_bytes;
        if (align_bytes > type->align_bytes)
            type->align_bytes = align_bytes;
        has_box |= member->is_boxed;
        num_parts += member->is_boxed ? MAX_PARTS + 1 : member->num_parts;
        is_native &= member->is_native;
        type->is_scalable |= member->is_scalable;
        if (member->nesting >= type->nesting)
            type->nesting = member->nesting + 1;
    }
    type->size_bytes = align_up(type->size_bytes, type->align_bytes);
    if (!is_native || type->size_bytes > MAX_TYPE_BYTES)
        return;
    if (num_parts > most_parts(type) || (type->is_scalable && has_box)) {
        box(l, type);
        return;
    }
    Part *parts = give_parts(l, type, (uint32_t)num_parts, TY_VOID);
    for (uint32_t i = 0; parts && i < type->num_members; i++)
        copy_parts(parts + members[i].first_part, members[i].type);
}

static uint64_t saturating_product(uint64_t a, uint64_t b)
{
    uint64_t product;
    return __builtin_mul_overflow(a, b, &product) || product > MAX_TYPE_BYTES * 8
               ? MAX_TYPE_BYTES * 16
               : product;
}

static void lay_out_array(Lowerer *l, SourceType *type)
{
    TypeRef element = type->element;
    type->align_bytes = element->align_bytes;
    type->size_bytes = saturating_product(element->size_bytes, type->count);
    type->is_scalable = element->is_scalable;
    if (!element->is_native)
        return;
    if (type->count > most_parts(type) || type->count * element->num_parts > most_parts(type) ||
        element->is_boxed) {
        box(l, type);
        return;
    }
    Part *parts = give_parts(l, type, (uint32_t)type->count * element->num_parts, TY_VOID);
    for (uint64_t i = 0; parts && i < type->count; i++)
        copy_parts(parts + i * element->num_parts, element);
}

/* Arrays of rows. A row is packed bit by bit, and aligned to its size as a power of two. */
static void lay_out_vector(Lowerer *l, SourceType *type)
{
    uint64_t lanes = type->rank ? (uint64_t)type->shape[type->rank - 1] : 1;
    uint64_t row_bytes =
        power_of_two_above((saturating_product(lanes, type->element->bits) + 7) / 8);
    type->align_bytes = row_bytes > 1U << 30 ? 1U << 30 : (uint32_t)row_bytes;
    type->size_bytes = saturating_product(row_bytes, type->count / lanes);
    type->is_scalable = type->scalable != 0;
    /* A longer one is not split. */
    uint64_t most_parts = type->count <= 1 << 16 ? type->count * type->element->num_parts : 0;
    if (tj_count_expansion(l, most_parts) && type->element->is_native && type->element->bits &&
        type->size_bytes <= MAX_TYPE_BYTES)
        (type->is_scalable ? tj_split_scalable : tj_split_vector)(l, type);
}

static void lay_out_function(Lowerer *l, SourceType *type)
{
    lay_out_words(l, type, 1);
    for (uint32_t i = 0; i < type->num_members; i++) {
        TypeRef member = type->members[i].type;
        type->passes_scalable |= member->is_scalable;
        type->passes_tensors |= tj_is_tensor(member);
        type->is_widened_in_calls |= member->is_widened_in_calls && member->kind != TYPE_FUNCTION;
    }
}

static void lay_out_memref(Lowerer *l, SourceType *type)
{
    uint32_t num_words = 3 + 2 * type->rank;
    lay_out_words(l, type, num_words + (type->is_mapped ? type->map->num_symbols : 0));
    Part *parts = (Part *)type->parts;
    for (uint32_t i = 2; parts && i < num_words; i++) {
        parts[i].fixed = i == 2               ? type->offset
                         : i < 3 + type->rank ? type->shape[i - 3]
                                              : type->strides[i - 3 - type->rank];
        parts[i].is_fixed = parts[i].fixed != DYNAMIC;
    }
}

static void reserve_no_parts(Lowerer *l, uint32_t count)
{
    Value *zeros =
        count > l->types->max_parts ? TJ_NEW_ZEROED(l->scratch, Value, 2 * (size_t)count) : NULL;
    if (zeros) {
        l->types->no_parts = zeros;
        l->types->max_parts = 2 * count;
    }
}

/* The types that only MLIR can judge count as compatible. */
static bool is_llvm_compatible(TypeRef type)
{
    for (uint32_t i = 0; i < type->num_members; i++)
        if (!type->members[i].type->is_llvm_compatible)
            return false;
    switch ((TypeKind)type->kind) {
    case TYPE_INTEGER: return type->signedness == SIGNLESS;
    case TYPE_NONE:
    case TYPE_FUNCTION: return type->is_llvm;
    case TYPE_VECTOR: return type->rank == 1 && type->element->is_llvm_compatible;
    case TYPE_ARRAY: return type->element->is_llvm_compatible;
    case TYPE_POINTER:
    case TYPE_STRUCT:
    case TYPE_FOREIGN: return true;
    default: return false;
    }
}

static bool lay_out(Lowerer *l, SourceType *type)
{
    type->align_bytes = 1;
    type->nesting = type->element ? type->element->nesting + 1 : 0;
    switch ((TypeKind)type->kind) {
    case TYPE_INTEGER:
    case TYPE_INDEX:
    case TYPE_FLOAT:
    case TYPE_POINTER: lay_out_scalar(l, type); break;
    case TYPE_FUNCTION: lay_out_function(l, type); break;
    case TYPE_UNRANKED: lay_out_words(l, type, 2); break;
    case TYPE_UNRANKED_TENSOR: lay_out_words(l, type, 3); break;
    case TYPE_MEMREF:
    case TYPE_TENSOR: lay_out_memref(l, type); break;
    case TYPE_ARRAY: lay_out_array(l, type); break;
    case TYPE_VECTOR: lay_out_vector(l, type); break;
    case TYPE_FOREIGN: tj_split_foreign(l, type); break;
    case TYPE_COMPLEX:
    case TYPE_STRUCT:
        if (!type->is_opaque)
            lay_out_struct(l, type, (Member *)type->members);
        break;
    case TYPE_NONE:
    case TYPE_TUPLE: break;
    }
    bool is_tensor = tj_is_tensor(type);
    if (type->kind == TYPE_MEMREF || type->kind == TYPE_UNRANKED || is_tensor)
        type->is_native &= type->element->is_native && !type->element->is_scalable;
    if (is_tensor && type->name && strstr(type->name, "sparse_tensor"))
        type->is_native = false;
    type->is_llvm_compatible = is_llvm_compatible(type);
    if (type->is_native && type->kind != TYPE_VECTOR && !is_tensor && !type->is_mapped &&
        !type->is_scalable && type->bits <= 128)
        type->ordinariness =
            type->is_llvm_compatible && !type->is_llvm ? ORDINARY_IN_LLVM : ORDINARY;
    reserve_no_parts(l, type->num_parts);
    type->machine = type->num_parts == 1 ? type->parts[0].type : TY_VOID;
    if (type->size_bytes > MAX_TYPE_BYTES)
        return tj_past_limit(l, "a type is larger than 64 TiB");
    if (type->nesting > MAX_DEPTH)
        return tj_past_limit(l, "a type nests more than %d deep", MAX_DEPTH);
    return !tj_failed(l->diag);
}

static void place(TypeTable *table, TypeRef type)
{
    uint32_t i = type->hash;
    while (table->slots[i & (table->capacity - 1)])
        i++;
    table->slots[i & (table->capacity - 1)] = type;
}

static bool grow_table(Lowerer *l, TypeTable *table, uint32_t capacity)
{
    TypeRef *old = table->slots;
    uint32_t old_capacity = table->capacity;
    TypeRef *slots = TJ_NEW_ZEROED(l->scratch, TypeRef, capacity);
    if (!slots)
        return false;
    table->slots = slots;
    table->capacity = capacity;
    for (uint32_t i = 0; i < old_capacity; i++)
        if (old[i])
            place(table, old[i]);
    return true;
}

static TypeRef add_type(Lowerer *l, const SourceType *key, uint32_t hash)
{
    Arena *arena = l->module->arena;
    TypeTable *table = l->types;
    SourceType *type = tj_arena_copy(arena, key, sizeof *key);
    if (!type)
        return NULL;
    type->hash = hash;
    type->members = key->num_members
                        ? tj_arena_copy(arena, key->members, key->num_members * sizeof(Member))
                        : NULL;
    if (key->rank)
        type->shape = tj_arena_copy(arena, key->shape, key->rank * sizeof(int64_t));
    if (key->rank && key->strides)
        type->strides = tj_arena_copy(arena, key->strides, key->rank * sizeof(int64_t));
    if (!key->rank)
        type->shape = type->strides = &type->offset;
    if (key->name)
        type->name = tj_arena_string(arena, key->name, strlen(key->name));
    if (tj_failed(l->diag) || !lay_out(l, type) ||
        (table->count >= table->capacity / 2 && !grow_table(l, table, table->capacity * 2)))
        return NULL;
    type->id = NUM_COMMON + ++table->count;
    place(table, type);
    return type;
}

TypeRef tj_type_intern(Lowerer *l, const SourceType *key)
{
    const TypeTable *table = l->types;
    uint32_t hash = hash_of(key);
    for (uint32_t i = hash;; i++) {
        TypeRef type = table->slots[i & (table->capacity - 1)];
        if (!type)
            return add_type(l, key, hash);
        if (type->hash == hash && are_equal(type, key))
            return type;
    }
}

TypeRef tj_type_of_members(Lowerer *l, SourceType key, uint32_t base)
{
    key.num_members = l->types->stack.count - base;
    key.members = l->types->stack.at + base;
    TypeRef type = tj_type_intern(l, &key);
    l->types->stack.count = base;
    return type;
}

bool tj_type_set_body(Lowerer *l, TypeRef named, TypeRef body)
{
    if (!named->is_opaque)
        return named->is_packed == body->is_packed && same_members(named, body);
    SourceType filled = *body;
    filled.name = named->name;
    filled.hash = named->hash;
    filled.id = named->id;
    *(SourceType *)named = filled;
    return !tj_failed(l->diag);
}

TypeRef tj_type_integer(Lowerer *l, uint32_t bits, Signedness signedness)
{
    for (unsigned i = I1; i <= I64 && signedness == SIGNLESS; i++)
        if (common[i].bits == bits)
            return &common[i];
    return tj_type_intern(
        l, &(SourceType){.kind = TYPE_INTEGER, .bits = bits, .signedness = signedness});
}

TypeRef tj_type_float(Lowerer *l, FloatFormat format)
{
    return format >= FLOAT_F80 && !l->module->platform.vector_bytes
               ? &floats_in_words[format - FLOAT_F80]
               : &common[FIRST_FLOAT + format];
}

TypeRef tj_type_complex(Lowerer *l, TypeRef element)
{
    Member members[] = {{.type = element}, {.type = element}};
    SourceType key = {
        .kind = TYPE_COMPLEX, .element = element, .members = members, .num_members = 2};
    return element ? tj_type_intern(l, &key) : NULL;
}

TypeRef tj_type_array(Lowerer *l, TypeRef element, uint64_t count)
{
    SourceType key = {.kind = TYPE_ARRAY, .element = element, .count = count};
    return element ? tj_type_intern(l, &key) : NULL;
}

TypeRef tj_type_struct(Lowerer *l, const TypeRef *members, uint32_t count, bool is_packed)
{
    uint32_t base = l->types->stack.count;
    for (uint32_t i = 0; i < count; i++)
        if (!tj_push_member(l, members[i]))
            return NULL;
    return tj_type_of_members(l, (SourceType){.kind = TYPE_STRUCT, .is_packed = is_packed}, base);
}

TypeRef tj_type_scalable_vector(Lowerer *l, TypeRef element, uint32_t rank, const int64_t *shape,
                                uint64_t scalable)
{
    SourceType key = {.kind = TYPE_VECTOR, .element = element, .rank = rank, .shape = shape};
    key.scalable = scalable;
    key.count = 1;
    for (uint32_t i = 0; i < rank; i++) {
        if (shape[i] <= 0) {
            tj_op_error(l, "a vector's sizes must be positive constants");
            return NULL;
        }
        key.count = saturating_product(key.count, (uint64_t)shape[i]);
    }
    return element ? tj_type_intern(l, &key) : NULL;
}

TypeRef tj_type_vector(Lowerer *l, TypeRef element, uint32_t rank, const int64_t *shape)
{
    return tj_type_scalable_vector(l, element, rank, shape, 0);
}

static TypeRef strided_type(Lowerer *l, TypeKind kind, TypeRef element, uint32_t rank,
                            const int64_t *shape, const int64_t *strides, int64_t offset,
                            uint32_t memory_space)
{
    int64_t plain[MAX_RANK];
    if (!element || (rank > MAX_RANK && !tj_past_limit(l, "a rank is above %d", MAX_RANK)))
        return NULL;
    int64_t stride = 1;
    for (uint32_t i = rank; !strides && i--;) {
        plain[i] = stride;
        if (stride == DYNAMIC || shape[i] == DYNAMIC ||
            __builtin_mul_overflow(stride, shape[i], &stride))
            stride = DYNAMIC;
    }
    return tj_type_intern(l, &(SourceType){.kind = kind,
                                           .element = element,
                                           .rank = rank,
                                           .shape = shape,
                                           .strides = strides ? strides : plain,
                                           .offset = strides ? offset : 0,
                                           .has_layout = strides != NULL,
                                           .memory_space = memory_space});
}

TypeRef tj_type_memref(Lowerer *l, TypeRef element, uint32_t rank, const int64_t *shape,
                       const int64_t *strides, int64_t offset, uint32_t memory_space)
{
    return strided_type(l, TYPE_MEMREF, element, rank, shape, strides, offset, memory_space);
}

TypeRef tj_type_tensor(Lowerer *l, TypeRef element, uint32_t rank, const int64_t *shape)
{
    return strided_type(l, TYPE_TENSOR, element, rank, shape, NULL, 0, 0);
}

TypeRef tj_type_like(Lowerer *l, TypeRef like, TypeRef element)
{
    if (element && tj_is_tensor(like))
        return tj_type_intern(l, &(SourceType){.kind = like->kind,
                                               .element = element,
                                               .rank = like->rank,
                                               .shape = like->shape,
                                               .strides = like->strides,
                                               .name = like->name});
    if (like->kind != TYPE_VECTOR)
        return element;
    return tj_type_scalable_vector(l, element, like->rank, like->shape, like->scalable);
}

bool tj_types_init(Lowerer *l)
{
    TypeTable *table = l->types = TJ_NEW_ZEROED(l->scratch, TypeTable, 1);
    if (!table || !grow_table(l, table, 64) || !TJ_RESERVE(l->scratch, table->stack, 16))
        return false;
    uint64_t num_spellings = power_of_two_above((uint64_t)(l->end - l->text) / 64 + 16);
    table->spelling_mask = num_spellings > 2048 ? 2047 : (uint32_t)num_spellings - 1;
    table->spellings = TJ_NEW_ZEROED(l->scratch, SpelledType, table->spelling_mask + 1);
    l->none = &common[NONE];
    l->i1 = &common[I1];
    l->i8 = &common[I8];
    l->i16 = &common[I16];
    l->i32 = &common[I32];
    l->i64 = &common[I64];
    l->index = &common[INDEX];
    l->ptr = &common[POINTER];
    l->f32 = tj_type_float(l, FLOAT_F32);
    l->f64 = tj_type_float(l, FLOAT_F64);
    return !tj_failed(l->diag);
}
