/* Turns the caller's types and values into the Lowerer's, and makes those that need no block. */
#include "front/builder/transcript.h"
#include "syntax/parse.h"

enum { MAX_COUNT = 1 << 24, MAX_SLOT_ALIGN_BYTES = 16 };

static TypeRef context_type(tjit_builder *b, tjit_type type)
{
    const Handles *handles = b->context->handles;
    uint32_t own = (uint32_t)type - tj_first_own_type(b);
    if (own < b->own_types.count)
        return b->own_types.at[own];
    uint32_t index = (uint32_t)type - FIRST_CONTEXT_TYPE;
    if (index >= handles->types.count) {
        TJ_MISUSE(b, "%d is not a type of this context", (int)type);
        return NULL;
    }
    while (b->types.count <= index)
        if (!TJ_PUSH(&b->scratch, b->types, NULL))
            return NULL;
    if (!b->types.at[index])
        b->types.at[index] =
            tj_parse_type(TJ_PARSER_AT(tj_lowerer_of(b), handles->types.at[index]));
    return b->types.at[index];
}

TypeRef tj_builder_any_type(tjit_builder *b, tjit_type type)
{
    const Lowerer *l = tj_lowerer_of(b);
    switch (type) {
    case TJIT_TYPE_I1: return l->i1;
    case TJIT_TYPE_I8: return l->i8;
    case TJIT_TYPE_I16: return l->i16;
    case TJIT_TYPE_I32: return l->i32;
    case TJIT_TYPE_I64: return l->i64;
    case TJIT_TYPE_F32: return l->f32;
    case TJIT_TYPE_F64: return l->f64;
    case TJIT_TYPE_POINTER: return l->ptr;
    case TJIT_TYPE_NONE: return l->none;
    default: return context_type(b, type);
    }
}

TypeRef tj_builder_type(tjit_builder *b, tjit_type type)
{
    TypeRef found = tj_builder_any_type(b, type);
    if (!found || (found->is_native && found->kind != TYPE_NONE && !tj_is_tensor(found)))
        return found;
    tj_fail(&b->diag, found->kind == TYPE_NONE ? TJIT_ERR_INPUT : TJIT_ERR_UNSUPPORTED,
            TJ_NO_SOURCE, "cannot build a value of type %s", tj_type_text(tj_lowerer_of(b), found));
    return NULL;
}

bool tj_builder_bad_value(tjit_builder *b, tjit_value value)
{
    return TJ_MISUSE(b, value ? "a value belongs to another function" : "a value is NULL");
}

bool tj_builder_wrong_type(tjit_builder *b, const char *what, TypeRef wanted, TypeRef given)
{
    Lowerer *l = tj_lowerer_of(b);
    return TJ_INVALID(b, "%s must be %s, not %s", what, tj_type_text(l, wanted),
                      tj_type_text(l, given));
}

bool tj_builder_has_array(tjit_builder *b, const void *array, size_t count)
{
    if (count > MAX_COUNT)
        return tj_fail(&b->diag, TJIT_ERR_RANGE, TJ_NO_SOURCE, "an array has more than %d items",
                       MAX_COUNT);
    return array || !count || TJ_MISUSE(b, "an array of %zu items is NULL", count);
}

bool tj_builder_use_all(tjit_builder *b, const tjit_value *values, size_t count, TypedValues *out)
{
    TypedValue *all = tj_builder_has_array(b, values, count)
                          ? TJ_NEW(&tj_lowerer_of(b)->local, TypedValue, count)
                          : NULL;
    *out = (TypedValues){all, (uint32_t)count};
    for (size_t i = 0; all && i < count; i++)
        if (!tj_builder_use(b, values[i], &all[i]))
            return false;
    return all != NULL;
}

bool tj_builder_check_types(tjit_builder *b, TypedValues given, TypedValues wanted,
                            const char *what)
{
    Lowerer *l = tj_lowerer_of(b);
    if (given.count != wanted.count)
        return TJ_INVALID(b, "the number of %s must be %u, not %u", what, wanted.count,
                          given.count);
    for (uint32_t i = 0; i < given.count; i++)
        if (given.at[i].type != wanted.at[i].type)
            return TJ_INVALID(b, "number %u of the %s must be %s, not %s", i, what,
                              tj_type_text(l, wanted.at[i].type),
                              tj_type_text(l, given.at[i].type));
    return true;
}

tjit_value tjit_build_int(tjit_builder *builder, tjit_type type, int64_t value)
{
    TypeRef found = tj_in_function(builder) ? tj_builder_type(builder, type) : NULL;
    if (!found)
        return NULL;
    Lowerer *l = tj_lowerer_of(builder);
    if (!tj_is_integer(found)) {
        TJ_INVALID(builder, "an integer constant cannot be %s", tj_type_text(l, found));
        return NULL;
    }
    TypedValue constant = found->machine
                              ? tj_typed(found, tj_ir_const(&l->ir, found->machine, value))
                              : tj_int_const(l, found, value);
    tjit_value result = tj_builder_define_in(builder, constant, ENTRY_BLOCK);
    if (tj_is_recording(builder))
        tj_record_int(builder, result, value);
    return result;
}

tjit_value tjit_build_float(tjit_builder *builder, tjit_type type, double value)
{
    TypeRef found = tj_in_function(builder) ? tj_builder_type(builder, type) : NULL;
    if (!found)
        return NULL;
    Lowerer *l = tj_lowerer_of(builder);
    /* A wider one is loaded from memory, which needs a block. */
    if (found->kind != TYPE_FLOAT || found->format > FLOAT_F64) {
        TJ_INVALID(builder, "a float constant must be f16, bf16, f32 or f64, not %s",
                   tj_type_text(l, found));
        return NULL;
    }
    tjit_value result = tj_builder_define_in(builder, tj_float_const(l, found, value), ENTRY_BLOCK);
    if (tj_is_recording(builder))
        tj_record_float(builder, result);
    return result;
}

static tjit_value define_address(tjit_builder *b, Value address)
{
    return tj_builder_define_in(b, tj_typed(tj_lowerer_of(b)->ptr, address), ENTRY_BLOCK);
}

tjit_value tjit_build_pointer(tjit_builder *builder, const void *address)
{
    if (!tj_in_function(builder))
        return NULL;
    tj_note_raw_pointer(tj_lowerer_of(builder), (uintptr_t)address, true);
    tjit_value result = define_address(builder, tj_i64(tj_lowerer_of(builder), (intptr_t)address));
    if (tj_is_recording(builder))
        tj_record_pointer(builder, result, address);
    return result;
}

tjit_value tjit_build_address(tjit_builder *builder, tjit_symbol symbol)
{
    SymbolId id = tj_in_function(builder) ? tj_builder_symbol(builder, symbol) : 0;
    if (!id)
        return NULL;
    tjit_value value = define_address(builder, tj_ir_symbol(&tj_lowerer_of(builder)->ir, id, 0));
    if (value)
        builder->values.at[builder->values.count - 1].symbol = id;
    if (tj_is_recording(builder))
        tj_record_address(builder, value, id);
    return value;
}

tjit_value tjit_build_slot(tjit_builder *builder, size_t size_bytes, size_t align_bytes)
{
    if (!tj_in_function(builder))
        return NULL;
    if (align_bytes > MAX_SLOT_ALIGN_BYTES || __builtin_popcountl(align_bytes) != 1) {
        TJ_MISUSE(builder, "a slot's alignment must be 1, 2, 4, 8 or 16, not %zu", align_bytes);
        return NULL;
    }
    tjit_value result = define_address(
        builder, tj_frame_memory(tj_lowerer_of(builder), size_bytes, (uint32_t)align_bytes));
    if (tj_is_recording(builder))
        tj_record_slot(builder, result, size_bytes, align_bytes);
    return result;
}

tjit_value tjit_build_forward(tjit_builder *builder, tjit_type type)
{
    TypeRef found = tj_in_function(builder) ? tj_builder_type(builder, type) : NULL;
    if (!found)
        return NULL;
    Lowerer *l = tj_lowerer_of(builder);
    TypedValue placeholder;
    if (!(l->ir.block || tj_builder_out_of_place(builder)) ||
        !tj_make_placeholder(l, &placeholder, found))
        return NULL;
    tjit_value value = tj_builder_define(builder, placeholder);
    if (value) {
        builder->values.at[builder->values.count - 1].early_use = builder->op_number + 1;
        builder->num_early++;
    }
    if (tj_is_recording(builder))
        tj_record_forward(builder, value);
    return value;
}

void tjit_build_resolve(tjit_builder *builder, tjit_value forward, tjit_value value)
{
    if (!tj_in_function(builder))
        return;
    uintptr_t index = tj_handle_index(forward, builder->function_serial);
    uintptr_t other = tj_handle_index(value, builder->function_serial);
    if (index >= builder->values.count || other >= builder->values.count) {
        tj_builder_bad_value(builder, index >= builder->values.count ? forward : value);
        return;
    }
    BuiltValue *early = &builder->values.at[index];
    const BuiltValue *built = &builder->values.at[other];
    if (!early->early_use || built->early_use || other < index) {
        TJ_MISUSE(
            builder,
            "a value from tjit_build_forward() is resolved once, by one that is built after it");
    } else if (early->val.type != built->val.type) {
        tj_builder_wrong_type(builder, "a forward value's definition", early->val.type,
                              built->val.type);
    } else {
        const void *place = (const void *)((uintptr_t)TJ_NO_SOURCE << 32 | early->early_use);
        tj_fill_placeholder(tj_lowerer_of(builder), &early->val, &built->val,
                            (BlockUse){built->block, early->block, place});
        early->early_use = 0;
        builder->num_early--;
    }
    if (tj_is_recording(builder))
        tj_record_resolve(builder, forward, value);
}
