/* Types made of others, their layout, and values that are put together from members or taken apart.
 */
#include "front/builder/transcript.h"
#include "syntax/attr.h"

static tjit_type name_type(tjit_builder *b, TypeRef type)
{
    if (b->own_types.count == MAX_OWN_TYPES)
        tj_fail(&b->diag, TJIT_ERR_RANGE, TJ_NO_SOURCE, "a module has more than %d types",
                MAX_OWN_TYPES);
    if (tj_failed(&b->diag) || !TJ_PUSH(&b->scratch, b->own_types, type))
        return TJIT_TYPE_OTHER;
    return (tjit_type)(tj_first_own_type(b) + b->own_types.count - 1);
}

static bool push_members(tjit_builder *b, TypeRef (*find)(tjit_builder *, tjit_type),
                         const tjit_type *members, size_t count)
{
    if (!tj_builder_has_array(b, members, count))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!tj_push_member(tj_lowerer_of(b), find(b, members[i])))
            return false;
    return true;
}

static tjit_type add_type(tjit_builder *b, TypeKind kind, const tjit_type *members, size_t count)
{
    if (!tj_in_module(b))
        return TJIT_TYPE_OTHER;
    Lowerer *l = tj_lowerer_of(b);
    uint32_t base = l->types->stack.count;
    bool has_members = push_members(b, tj_builder_type, members, count);
    return name_type(b,
                     has_members ? tj_type_of_members(l, (SourceType){.kind = kind}, base) : NULL);
}

tjit_type tjit_build_function_type(tjit_builder *builder, const tjit_type *params,
                                   size_t num_params, const tjit_type *results, size_t num_results)
{
    if (!tj_in_module(builder))
        return TJIT_TYPE_OTHER;
    Lowerer *l = tj_lowerer_of(builder);
    uint32_t base = l->types->stack.count;
    SourceType key = {.kind = TYPE_FUNCTION, .num_inputs = (uint32_t)num_params};
    bool has_members = push_members(builder, tj_builder_any_type, params, num_params) &&
                       push_members(builder, tj_builder_any_type, results, num_results);
    return name_type(builder, has_members ? tj_type_of_members(l, key, base) : NULL);
}

tjit_type tjit_build_type(tjit_builder *builder, const char *spelling)
{
    if (!tj_in_module(builder) || !(spelling || TJ_MISUSE(builder, "a type needs a spelling")))
        return TJIT_TYPE_OTHER;
    return name_type(builder, tj_spelled_type(tj_lowerer_of(builder), tj_text_of(spelling)));
}

tjit_type tjit_build_struct_type(tjit_builder *builder, const tjit_type *members, size_t count)
{
    return add_type(builder, TYPE_STRUCT, members, count);
}

tjit_type tjit_build_tuple_type(tjit_builder *builder, const tjit_type *members, size_t count)
{
    return add_type(builder, TYPE_TUPLE, members, count);
}

static TypeRef type_in_module(tjit_builder *b, tjit_type type)
{
    return tj_in_module(b) ? tj_builder_type(b, type) : NULL;
}

size_t tjit_builder_size_of(tjit_builder *builder, tjit_type type)
{
    TypeRef found = type_in_module(builder, type);
    return found ? found->size_bytes : 0;
}

size_t tjit_builder_align_of(tjit_builder *builder, tjit_type type)
{
    TypeRef found = type_in_module(builder, type);
    return found ? found->align_bytes : 0;
}

/* Whether its members are its machine words. */
static bool is_made_of_words(TypeRef type)
{
    return type->kind == TYPE_MEMREF || (type->kind == TYPE_INTEGER && type->bits % 64 == 0);
}

static uint64_t num_members(TypeRef type)
{
    if (type->kind == TYPE_STRUCT || type->kind == TYPE_COMPLEX)
        return type->num_members;
    if (type->kind == TYPE_ARRAY)
        return type->count;
    return is_made_of_words(type) && type->num_parts > 1 ? type->num_parts : 0;
}

Member tj_builder_member(tjit_builder *b, TypeRef type, size_t index)
{
    const Lowerer *l = tj_lowerer_of(b);
    if (type->kind == TYPE_ARRAY)
        return (Member){type->element, index * type->element->size_bytes,
                        (uint32_t)index * type->element->num_parts};
    if (!is_made_of_words(type))
        return type->members[index];
    TypeRef word = type->kind == TYPE_INTEGER ? l->i64 : index < 2 ? l->ptr : l->index;
    return (Member){word, index * word->size_bytes, (uint32_t)index};
}

static bool has_member(tjit_builder *b, TypeRef type, size_t index)
{
    return index < num_members(type) ||
           TJ_INVALID(b, "%s has no member %zu", tj_type_text(tj_lowerer_of(b), type), index);
}

size_t tjit_builder_offset_of(tjit_builder *builder, tjit_type type, size_t index)
{
    TypeRef found = type_in_module(builder, type);
    if (!found || !has_member(builder, found, index))
        return 0;
    return tj_builder_member(builder, found, index).offset_bytes;
}

tjit_value tjit_build_member(tjit_builder *builder, tjit_value whole, size_t index)
{
    TypedValue value;
    if (!tj_in_block(builder) || !tj_builder_use(builder, whole, &value) ||
        !has_member(builder, value.type, index))
        return NULL;
    Lowerer *l = tj_lowerer_of(builder);
    tjit_value result = tj_builder_define(
        builder,
        is_made_of_words(value.type)
            ? tj_typed(tj_builder_member(builder, value.type, index).type, value.many[index])
            : tj_extract(l, value, index));
    if (tj_is_recording(builder))
        tj_record_member(builder, result, whole, index);
    return result;
}

static bool has_members(tjit_builder *b, TypeRef type, size_t count)
{
    if (count == num_members(type) && (count || type->kind == TYPE_STRUCT))
        return true;
    return TJ_INVALID(b, "%s is not made of %zu members", tj_type_text(tj_lowerer_of(b), type),
                      count);
}

tjit_value tjit_build_aggregate(tjit_builder *builder, tjit_type type, const tjit_value *members,
                                size_t count)
{
    TypeRef found = tj_in_block(builder) ? tj_builder_type(builder, type) : NULL;
    if (!found || !tj_builder_has_array(builder, members, count) ||
        !has_members(builder, found, count))
        return NULL;
    Lowerer *l = tj_lowerer_of(builder);
    TypedValue whole;
    Value *parts = tj_new_typed(l, &whole, found);
    if (found->is_boxed)
        whole = tj_undef(l, found);
    for (size_t i = 0; parts && i < count; i++) {
        Member member = tj_builder_member(builder, found, i);
        TypedValue value;
        if (!tj_builder_use_as(builder, members[i], member.type, "a member", &value))
            return NULL;
        if (found->is_boxed)
            tj_store(l, value, whole.one, (int64_t)member.offset_bytes, 0);
        for (uint32_t k = 0; !found->is_boxed && k < member.type->num_parts; k++)
            parts[member.first_part + k] = tj_parts(&value)[k];
    }
    if (parts && found->kind == TYPE_MEMREF)
        tj_fix_parts(l, &whole);
    tjit_value result = tj_builder_define(builder, whole);
    if (tj_is_recording(builder))
        tj_record_aggregate(builder, result, members, count);
    return result;
}

tjit_value tjit_build_undefined(tjit_builder *builder, tjit_type type)
{
    TypeRef found = tj_in_block(builder) ? tj_builder_type(builder, type) : NULL;
    tjit_value result =
        found ? tj_builder_define(builder, tj_undef(tj_lowerer_of(builder), found)) : NULL;
    if (result && tj_is_recording(builder))
        tj_record_undefined(builder, result);
    return result;
}
