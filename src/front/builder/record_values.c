/* Constants, memory accesses and aggregates in a builder's transcript. */
#include "front/builder/transcript.h"

#define WRITE_CONSTANT(b, format, ...)                                                             \
    tj_write(b, (b)->transcript->pen.constants, "    " format "\n", __VA_ARGS__)

#define CAST "builtin.unrealized_conversion_cast"

static TypeRef type_of(const tjit_builder *b, tjit_value value)
{
    return tj_built_value(b, value).type;
}

/* Returns the number of its name. */
static uint32_t write_i64(tjit_builder *b, int64_t value)
{
    uint32_t name = tj_new_text_name(b);
    WRITE_CONSTANT(b, "%n$u = llvm.mlir.constant($i : i64) : i64", name, value);
    return name;
}

void tj_record_int(tjit_builder *b, tjit_value result, int64_t value)
{
    TypeRef type = type_of(b, result);
    if (type->kind == TYPE_INDEX)
        WRITE_CONSTANT(b, "$v = arith.constant $i : index", result, value);
    else
        WRITE_CONSTANT(b, "$v = llvm.mlir.constant($i : i64) : $t", result, value, type);
}

void tj_record_float(tjit_builder *b, tjit_value result)
{
    TypedValue constant = tj_built_value(b, result);
    uint64_t bits = (uint64_t)tj_const_bits(&tj_lowerer_of(b)->ir.function.ops[constant.one]);
    AttrRecord number = {.kind = ATTR_NUMBER,
                         .type = constant.type,
                         .bytes = {(const char *)&bits, constant.type->size_bytes}};
    WRITE_CONSTANT(b, "$v = arith.constant $a", result, tj_record_attr(&number));
}

void tj_record_pointer(tjit_builder *b, tjit_value result, const void *address)
{
    uint32_t number = write_i64(b, (intptr_t)address);
    WRITE_CONSTANT(b, "$v = llvm.inttoptr %n$u : i64 to !llvm.ptr$s", result, number,
                   address ? " // an address in the host" : "");
}

void tj_record_address(tjit_builder *b, tjit_value result, SymbolId symbol)
{
    WRITE_CONSTANT(b, "$v = llvm.mlir.addressof $@ : !llvm.ptr", result, symbol);
}

void tj_record_slot(tjit_builder *b, tjit_value result, size_t size_bytes, size_t align_bytes)
{
    uint32_t size = write_i64(b, (int64_t)size_bytes);
    WRITE_CONSTANT(b, "$v = llvm.alloca %n$u x i8 {alignment = $u : i64} : (i64) -> !llvm.ptr",
                   result, size, (uint32_t)align_bytes);
}

void tj_record_undefined(tjit_builder *b, tjit_value result)
{
    TJ_WRITE_OP(b, "$v = llvm.mlir.undef : $t", result, type_of(b, result));
}

void tj_record_forward(tjit_builder *b, tjit_value forward)
{
    Transcript *t = b->transcript;
    uint32_t index = (uint32_t)(uintptr_t)forward;
    while (t->forwards.count <= index)
        if (!TJ_PUSH(&b->scratch, t->forwards, (Forward){0}))
            return;
    t->forwards.at[index] =
        (Forward){b->function_serial, 0, TJ_NEW_ZEROED(&b->scratch, Passage, 1)};
}

void tj_record_resolve(tjit_builder *b, tjit_value forward, tjit_value value)
{
    Transcript *t = b->transcript;
    Forward *early = &t->forwards.at[(uint32_t)(uintptr_t)forward];
    uint32_t index = (uint32_t)(uintptr_t)value;
    bool is_forward =
        index < t->forwards.count && t->forwards.at[index].function_serial == b->function_serial;
    early->value = is_forward ? t->forwards.at[index].value : index;
    tj_write(b, early->name, "%$u", early->value);
}

/* Returns the number of its name. */
static uint32_t write_offset_address(tjit_builder *b, tjit_value address, int64_t offset)
{
    uint32_t bytes = write_i64(b, offset), name = tj_new_text_name(b);
    TJ_WRITE_OP(b, "%n$u = llvm.getelementptr $v[%n$u] : (!llvm.ptr, i64) -> !llvm.ptr, i8", name,
                address, bytes);
    return name;
}

void tj_record_load(tjit_builder *b, tjit_value result, tjit_value address, int64_t offset)
{
    uint32_t from = write_offset_address(b, address, offset);
    TJ_WRITE_OP(b, "$v = llvm.load %n$u {alignment = 1 : i64} : !llvm.ptr -> $t", result, from,
                type_of(b, result));
}

void tj_record_store(tjit_builder *b, tjit_value value, tjit_value address, int64_t offset)
{
    uint32_t to = write_offset_address(b, address, offset);
    TJ_WRITE_OP(b, "llvm.store $v, %n$u {alignment = 1 : i64} : $t, !llvm.ptr", value, to,
                type_of(b, value));
}

uint32_t tj_record_as_i64(tjit_builder *b, tjit_value integer)
{
    TypeRef type = type_of(b, integer);
    uint32_t name = tj_new_text_name(b);
    const char *op = type->bits < 64 ? "llvm.sext" : type->bits > 64 ? "llvm.trunc" : CAST;
    TJ_WRITE_OP(b, "%n$u = $s $v : $t to i64", name, op, integer, type);
    return name;
}

void tj_record_element(tjit_builder *b, tjit_value result, tjit_value address, tjit_value index,
                       int64_t stride)
{
    uint32_t wide = tj_record_as_i64(b, index), step = write_i64(b, stride);
    uint32_t bytes = tj_new_text_name(b);
    TJ_WRITE_OP(b, "%n$u = llvm.mul %n$u, %n$u : i64", bytes, wide, step);
    TJ_WRITE_OP(b, "$v = llvm.getelementptr $v[%n$u] : (!llvm.ptr, i64) -> !llvm.ptr, i8", result,
                address, bytes);
}

/* Any other is split and joined by a cast, as its machine values are. */
static bool is_llvm_aggregate(TypeRef type)
{
    return type->kind == TYPE_STRUCT || type->kind == TYPE_ARRAY;
}

void tj_record_member(tjit_builder *b, tjit_value result, tjit_value whole, size_t index)
{
    TypeRef type = type_of(b, whole);
    if (is_llvm_aggregate(type)) {
        TJ_WRITE_OP(b, "$v = llvm.extractvalue $v[$i] : $t", result, whole, (int64_t)index, type);
        return;
    }
    Passage *to = b->transcript->pen.ops;
    uint32_t count = type->kind == TYPE_COMPLEX ? 2 : type->num_parts;
    for (uint32_t i = 0; i < count; i++) {
        tj_write(b, to, i ? ", " : "$>");
        if (i == index)
            tj_write(b, to, "$v", result);
        else
            tj_write(b, to, "%n$u", tj_new_text_name(b));
    }
    tj_write(b, to, " = " CAST " $v : $t to ", whole, type);
    for (uint32_t i = 0; i < count; i++)
        tj_write(b, to, i + 1 < count ? "$t, " : "$t$.", tj_builder_member(b, type, i).type);
}

void tj_record_aggregate(tjit_builder *b, tjit_value result, const tjit_value *members,
                         size_t count)
{
    TypeRef type = type_of(b, result);
    if (!is_llvm_aggregate(type)) {
        TJ_WRITE_OP(b, "$v = " CAST " $V : $T to $t", result, members, count, members, count, type);
        return;
    }
    Passage *to = b->transcript->pen.ops;
    uint32_t results = b->transcript->num_names - 1, name = tj_new_text_name(b);
    for (uint32_t i = 0; i <= count; i++) {
        if (i < count)
            tj_write(b, to, "$>%n$u.$u = ", name, i);
        else
            tj_write(b, to, "$>$v = ", result);
        if (!i)
            tj_write(b, to, "llvm.mlir.undef");
        else if (members)
            tj_write(b, to, "llvm.insertvalue $v, %n$u.$u[$u]", members[i - 1], name, i - 1, i - 1);
        else
            tj_write(b, to, "llvm.insertvalue %n$u#$u, %n$u.$u[$u]", results, i - 1, name, i - 1,
                     i - 1);
        tj_write(b, to, " : $t$.", type);
    }
}
