/* Values of any native type, as lists of machine values or, when large, in frame memory. */
#include "lower/lower.h"
#include "lower/scalable/scalable.h"
#include "lower/tensor/state.h"
#include "mlir/limits.h"

enum { MAX_INLINE_COPY_BYTES = 128, MAX_BOX_BYTES = 1 << 30, SLOT_ALIGN_BYTES = 16 };

Value *tj_new_typed(Lowerer *l, TypedValue *value, TypeRef type)
{
    *value = (TypedValue){.type = type};
    if (type->num_parts == 1)
        return &value->one;
    /* A part takes far less memory than an op. */
    bool is_allowed = type->num_parts <= MAX_PARTS || tj_count_expansion(l, type->num_parts / 10);
    Value *parts = is_allowed ? TJ_NEW_ZEROED(&l->local, Value, type->num_parts) : NULL;
    value->many = parts ? parts : l->types->no_parts;
    return parts;
}

TypedValue tj_typed_of_parts(Lowerer *l, TypeRef type, const Value *parts)
{
    TypedValue value;
    Value *copy = tj_new_typed(l, &value, type);
    for (uint32_t i = 0; copy && i < type->num_parts; i++)
        copy[i] = parts[i];
    return value;
}

void tj_fix_parts(Lowerer *l, TypedValue *value)
{
    for (uint32_t i = 0; i < value->type->num_parts; i++)
        if (value->type->parts[i].is_fixed)
            ((Value *)tj_parts(value))[i] = tj_i64(l, value->type->parts[i].fixed);
}

Value tj_frame_memory(Lowerer *l, uint64_t size_bytes, uint32_t align_bytes)
{
    if (size_bytes > MAX_BOX_BYTES || align_bytes > MAX_BOX_BYTES)
        return tj_past_limit(l, "this needs more than 1 GiB of stack");
    if (align_bytes <= SLOT_ALIGN_BYTES)
        return tj_ir_slot(&l->ir, (uint32_t)size_bytes, align_bytes ? align_bytes : 1);
    uint32_t slack_bytes = align_bytes - SLOT_ALIGN_BYTES;
    Value slot = tj_ir_slot(&l->ir, (uint32_t)size_bytes + slack_bytes, SLOT_ALIGN_BYTES);
    return tj_ir_binary(&l->ir, OP_AND, tj_offset_address(l, slot, slack_bytes),
                        tj_i64(l, -(int64_t)align_bytes));
}

static Type widest_within(uint64_t size_bytes)
{
    return size_bytes >= 8 ? TY_I64 : size_bytes >= 4 ? TY_I32 : size_bytes >= 2 ? TY_I16 : TY_I8;
}

void tj_copy_bytes(Lowerer *l, Value to, Value from, uint64_t size_bytes)
{
    if (size_bytes > MAX_INLINE_COPY_BYTES) {
        Value args[] = {to, from, tj_i64(l, (int64_t)size_bytes)};
        tj_call_runtime(l, "memmove", TY_VOID, args, 3);
        return;
    }
    for (int64_t at = 0; (uint64_t)at < size_bytes;) {
        uint64_t rest_bytes = size_bytes - (uint64_t)at;
        Type type = rest_bytes >= 16 && l->module->platform.vector_bytes
                        ? TY_V128
                        : widest_within(rest_bytes);
        tj_ir_store(&l->ir, tj_ir_load(&l->ir, type, from, at, 0), to, at, 0);
        at += tj_type_bytes(type);
    }
}

static TypedValue filled(Lowerer *l, TypeRef type, bool is_zero)
{
    TypedValue value;
    Value *parts = tj_new_typed(l, &value, type);
    for (uint32_t i = 0; parts && i < type->num_parts; i++)
        parts[i] = is_zero ? tj_ir_const(&l->ir, type->parts[i].type, 0)
                           : tj_ir_undef(&l->ir, type->parts[i].type);
    if (parts && tj_is_tensor(type) && type->is_native)
        parts[TENSOR_BUFFER] = tj_unowned_buffer(l);
    tj_fix_parts(l, &value);
    return value;
}

TypedValue tj_undef(Lowerer *l, TypeRef type)
{
    return type->is_boxed ? tj_new_box(l, type) : filled(l, type, false);
}

TypedValue tj_zero(Lowerer *l, TypeRef type)
{
    if (!type->is_boxed)
        return filled(l, type, true);
    TypedValue box = tj_new_box(l, type);
    Value args[] = {box.one, tj_ir_const(&l->ir, TY_I32, 0), tj_i64(l, (int64_t)type->size_bytes)};
    tj_call_runtime(l, "memset", TY_VOID, args, 3);
    return box;
}

static Value constant_address(Lowerer *l, const uint8_t *bytes, uint64_t size_bytes)
{
    SymbolId data = tj_module_add_constant(l->module, bytes, size_bytes, SLOT_ALIGN_BYTES);
    return tj_ir_symbol(&l->ir, data, 0);
}

static Member member_of(TypeRef type, uint64_t index)
{
    if (type->kind != TYPE_ARRAY)
        return type->members[index];
    return (Member){type->element, index * type->element->size_bytes,
                    (uint32_t)index * type->element->num_parts};
}

static bool is_aggregate(TypeRef type)
{
    return type->kind == TYPE_STRUCT || type->kind == TYPE_ARRAY || type->kind == TYPE_COMPLEX;
}

static uint64_t num_members(TypeRef type)
{
    return !type->num_parts ? 0 : type->kind == TYPE_ARRAY ? type->count : type->num_members;
}

static void set_member(Value *parts, Member member, TypedValue value)
{
    for (uint32_t i = 0; i < value.type->num_parts; i++)
        parts[member.first_part + i] = tj_parts(&value)[i];
}

TypedValue tj_typed_of_bytes(Lowerer *l, TypeRef type, const uint8_t *bytes)
{
    if (type->is_boxed)
        return tj_typed(type, constant_address(l, bytes, type->size_bytes));
    if (type->kind == TYPE_VECTOR ||
        (type->machine == TY_V128 && type->kind == TYPE_FLOAT && memcmp(bytes, bytes + 8, 8) != 0))
        return tj_load(l, type, constant_address(l, bytes, type->size_bytes), 0, 0);
    TypedValue value;
    Value *parts = tj_new_typed(l, &value, type);
    for (uint32_t i = 0; parts && !is_aggregate(type) && i < type->num_parts; i++) {
        int64_t bits = 0;
        memcpy(&bits, bytes + (size_t)i * 8, type->size_bytes < 8 ? type->size_bytes : 8);
        parts[i] = tj_ir_const(&l->ir, type->parts[i].type, bits);
    }
    for (uint64_t i = 0; parts && is_aggregate(type) && i < num_members(type); i++) {
        Member member = member_of(type, i);
        set_member(parts, member, tj_typed_of_bytes(l, member.type, bytes + member.offset_bytes));
    }
    return value;
}

/* `[a, b]`, with an attribute for each member. */
static TypedValue struct_constant(Lowerer *l, Attr attr, TypeRef type)
{
    TypedValue value = tj_undef(l, type);
    uint64_t count = type->kind == TYPE_ARRAY ? type->count : type->num_members;
    uint64_t index = 0;
    for (AttrWalk walk = tj_attr_walk(l, attr); tj_attr_next(l, &walk) && index++ < count;)
        value = tj_insert(l, value, index - 1,
                          tj_constant(l, walk.value, member_of(type, index - 1).type));
    if (index != count)
        tj_error_at(l, attr, "expected a constant for each member of %s", tj_type_text(l, type));
    return value;
}

static TypedValue elements_constant(Lowerer *l, Attr attr, TypeRef type)
{
    TypeRef element = type;
    while (element->kind == TYPE_ARRAY)
        element = element->element;
    if (tj_attr_kind(attr) == ATTR_LIST &&
        (element->kind == TYPE_STRUCT || element->kind == TYPE_VECTOR))
        return struct_constant(l, attr, type);
    if (!element->bits && element->kind != TYPE_COMPLEX && element->kind != TYPE_VECTOR)
        tj_op_error(l, "cannot make a constant of type %s", tj_type_text(l, type));
    else if (type->size_bytes > MAX_BOX_BYTES)
        tj_past_limit(l, "a constant is larger than 1 GiB");
    bool is_filled = !tj_failed(l->diag) && (!type->is_boxed || tj_admit_data(l, type->size_bytes));
    uint8_t *bytes = is_filled ? tj_arena_alloc(&l->local, type->size_bytes) : NULL;
    if (bytes && tj_attr_bytes(l, attr, element, type->size_bytes / element->size_bytes, bytes))
        return tj_typed_of_bytes(l, type, bytes);
    return filled(l, type, false);
}

static TypedValue tensor_constant(Lowerer *l, Attr attr, TypeRef type)
{
    View view;
    if (tj_attr_kind(attr) == ATTR_NUMBER)
        tj_error_at(l, attr, "a tensor needs 'dense<...>'");
    else if (tj_constant_view(l, attr, type, &view))
        return tj_tensor_of(l, type, &view);
    return filled(l, type, false);
}

/* A record of this very type, or a decimal that is in its range, whether that is signed or not. */
static bool is_plain_integer(Attr attr, TypeRef type, int64_t *value)
{
    if (!attr || !tj_is_integer(type) || !type->machine)
        return false;
    const AttrRecord *record = tj_attr_record(attr);
    if (record) {
        bool is_plain = record->kind == ATTR_NUMBER && record->type == type;
        *value = 0;
        if (is_plain)
            memcpy(value, record->bytes.at, record->bytes.length);
        return is_plain;
    }
    const char *end = tj_plain_decimal(tj_attr_text(attr), value);
    return end && *end != '.' && *value >> (type->bits - 1) == 0;
}

TypedValue tj_constant(Lowerer *l, Attr attr, TypeRef type)
{
    int64_t bits = 0;
    if (is_plain_integer(attr, type, &bits))
        return tj_typed(type, tj_ir_const(&l->ir, type->machine, bits));
    if (!tj_attr_is_present(l, attr))
        return filled(l, type, false);
    bool is_number = tj_attr_kind(attr) == ATTR_NUMBER;
    if (type->kind == TYPE_VECTOR && tj_checks_types(l) && is_number)
        tj_error_at(l, attr, "a vector needs 'dense<...>'");
    if (type->kind == TYPE_VECTOR)
        return tj_vector_constant(l, attr, type);
    if (type->kind == TYPE_TENSOR)
        return tensor_constant(l, attr, type);
    if (!type->bits || type->size_bytes > 8 || !is_number)
        return elements_constant(l, attr, type);
    bits = 0;
    tj_attr_bytes(l, attr, type, 1, (uint8_t *)&bits);
    return tj_typed(type, tj_ir_const(&l->ir, type->machine, bits));
}

TypedValue tj_select(Lowerer *l, Value condition, TypedValue if_true, TypedValue if_false)
{
    if (TJ_UNLIKELY(tj_is_tensor(if_true.type)) && if_true.type == if_false.type)
        return tj_select_tensor(l, condition, if_true, if_false);
    TypedValue value;
    Value *parts = tj_new_typed(l, &value, if_true.type);
    for (uint32_t i = 0; parts && if_true.type == if_false.type && i < value.type->num_parts; i++)
        parts[i] = tj_ir_select(&l->ir, condition, tj_parts(&if_true)[i], tj_parts(&if_false)[i]);
    return value;
}

TypedValue tj_extract(Lowerer *l, TypedValue whole, uint64_t index)
{
    Member member = member_of(whole.type, index);
    if (!whole.type->is_boxed)
        return tj_typed_of_parts(l, member.type, tj_parts(&whole) + member.first_part);
    if (member.type->is_boxed)
        return tj_typed(member.type, tj_offset_address(l, whole.one, (int64_t)member.offset_bytes));
    return tj_load(l, member.type, whole.one, (int64_t)member.offset_bytes, 0);
}

TypedValue tj_insert(Lowerer *l, TypedValue whole, uint64_t index, TypedValue member)
{
    Member place = member_of(whole.type, index);
    if (whole.type->is_boxed)
        return tj_insert_in_box(l, whole, place.offset_bytes, member);
    TypedValue value = tj_typed_of_parts(l, whole.type, tj_parts(&whole));
    set_member((Value *)tj_parts(&value), place, member);
    return value;
}

/* The bytes that part `index` of a scalar or descriptor takes in memory. */
static unsigned stored_bytes(TypeRef type, uint32_t index)
{
    unsigned whole = tj_type_bytes(type->parts[index].type);
    unsigned rest = (type->bits + 7) / 8 - index * 8;
    return type->bits && rest < whole ? rest : whole;
}

static int64_t advanced(int64_t offset, uint64_t bytes)
{
    return (int64_t)((uint64_t)offset + bytes);
}

/* In pieces, since the bytes after it may belong to something else or to nothing. */
static Value load_odd(Lowerer *l, Type type, unsigned size_bytes, Value address, int64_t offset,
                      unsigned effects)
{
    IrBuilder *b = &l->ir;
    Value sum = tj_ir_const(b, type, 0);
    for (unsigned at = 0; at < size_bytes; at += tj_type_bytes(widest_within(size_bytes - at))) {
        Value piece =
            tj_ir_load(b, widest_within(size_bytes - at), address, advanced(offset, at), effects);
        piece = tj_ir_binary(b, OP_SHL, tj_ir_unary(b, OP_ZEXT, type, piece),
                             tj_ir_const(b, type, (int64_t)at * 8));
        sum = tj_ir_binary(b, OP_OR, sum, piece);
    }
    return sum;
}

static Value load_part(Lowerer *l, TypeRef type, uint32_t index, Value address, int64_t offset,
                       unsigned effects)
{
    IrBuilder *b = &l->ir;
    Part part = type->parts[index];
    if (part.is_fixed)
        return tj_i64(l, part.fixed);
    if (part.type == TY_I1)
        return tj_ir_unary(b, OP_TRUNC, TY_I1, tj_ir_load(b, TY_I8, address, offset, effects));
    if (!tj_type_is_vector(part.type) && stored_bytes(type, index) != tj_type_bytes(part.type))
        return load_odd(l, part.type, stored_bytes(type, index), address, offset, effects);
    return tj_ir_load(b, part.type, address, offset, effects);
}

static bool is_whole_register(TypeRef type)
{
    return type->bits >= 8 && type->bits == tj_type_bits(type->machine);
}

static inline Value marked(Lowerer *l, TypeRef type, Value access)
{
    if (type->kind == TYPE_POINTER && access)
        l->ir.function.ops[access].aux = ACCESS_POINTER;
    return access;
}

TypedValue tj_load(Lowerer *l, TypeRef type, Value address, int64_t offset, unsigned effects)
{
    if (TJ_LIKELY(is_whole_register(type)))
        return tj_typed(
            type, marked(l, type, tj_ir_load(&l->ir, type->machine, address, offset, effects)));
    if (type->is_boxed) {
        TypedValue box = tj_new_box(l, type);
        tj_copy_bytes(l, box.one, tj_offset_address(l, address, offset), type->size_bytes);
        return box;
    }
    if (type->is_scalable)
        return tj_load_scalable(l, type, tj_offset_address(l, address, offset), effects);
    if (type->kind == TYPE_FOREIGN && type->is_native) {
        TypedValue lowered = tj_load(l, type->element, address, offset, effects);
        lowered.type = type;
        return lowered;
    }
    if (type->kind == TYPE_VECTOR)
        return tj_load_vector(l, type, address, offset, effects);
    TypedValue value;
    Value *parts = tj_new_typed(l, &value, type);
    for (uint32_t i = 0; parts && !is_aggregate(type) && i < type->num_parts; i++)
        parts[i] = load_part(l, type, i, address, advanced(offset, (uint64_t)i * 8), effects);
    for (uint64_t i = 0; parts && is_aggregate(type) && i < num_members(type); i++) {
        Member member = member_of(type, i);
        set_member(
            parts, member,
            tj_load(l, member.type, address, advanced(offset, member.offset_bytes), effects));
    }
    return value;
}

static void store_part(Lowerer *l, TypedValue value, uint32_t index, Value address, int64_t offset,
                       unsigned effects)
{
    IrBuilder *b = &l->ir;
    TypeRef type = value.type;
    unsigned size_bytes = stored_bytes(type, index);
    if (type->kind != TYPE_INTEGER) {
        tj_ir_store(b, tj_parts(&value)[index], address, offset, effects);
        return;
    }
    Value word = type->bits == 1 ? tj_ir_unary(b, OP_ZEXT, TY_I8, value.one)
                                 : tj_int_word(l, value, index, false);
    for (unsigned at = 0; at < size_bytes; at += tj_type_bytes(widest_within(size_bytes - at))) {
        Value piece = at ? tj_ir_binary(b, OP_LSHR, word, tj_i64(l, (int64_t)at * 8)) : word;
        piece = tj_ir_unary(b, OP_TRUNC, widest_within(size_bytes - at), piece);
        tj_ir_store(b, piece, address, advanced(offset, at), effects);
    }
}

void tj_store(Lowerer *l, TypedValue value, Value address, int64_t offset, unsigned effects)
{
    TypeRef type = value.type;
    if (TJ_LIKELY(is_whole_register(type))) {
        marked(l, type, tj_ir_store(&l->ir, value.one, address, offset, effects));
    } else if (type->is_boxed) {
        tj_copy_bytes(l, tj_offset_address(l, address, offset), value.one, type->size_bytes);
    } else if (type->is_scalable) {
        tj_store_scalable(l, value, tj_offset_address(l, address, offset), effects);
    } else if (type->kind == TYPE_FOREIGN && type->is_native) {
        value.type = type->element;
        tj_store(l, value, address, offset, effects);
    } else if (type->kind == TYPE_VECTOR) {
        tj_store_vector(l, value, address, offset, effects);
    } else if (is_aggregate(type)) {
        for (uint64_t i = 0; i < num_members(type); i++)
            tj_store(l, tj_extract(l, value, i), address,
                     advanced(offset, member_of(type, i).offset_bytes), effects);
    } else {
        for (uint32_t i = 0; i < type->num_parts; i++)
            store_part(l, value, i, address, advanced(offset, (uint64_t)i * 8), effects);
    }
}
