/* The memref ops that give or release storage: on the heap, on the stack and in the module. */
#include "read/limits.h"
#include "read/loops/flow.h"
#include "read/memref/descriptor.h"

enum { NATURAL_ALIGN_BYTES = 16, MAX_ALIGN_BYTES = 1 << 30, MAX_SLOT_BYTES = 1 << 24 };

static bool find_alignment(Reader *r, const Operation *op, TypeRef element, uint32_t *align_bytes)
{
    Attr attr = tj_find_attr(op, "alignment");
    int64_t asked = 0;
    if (attr && !tj_attr_int(r, attr, &asked))
        return false;
    if (asked < 0 || asked > MAX_ALIGN_BYTES || (asked & (asked - 1)) != 0)
        return tj_op_error(r, "needs an alignment that is a power of two, up to 2^30");
    *align_bytes = asked > element->align_bytes ? (uint32_t)asked : element->align_bytes;
    return true;
}

static Value round_up(Reader *r, Value value, uint32_t multiple)
{
    return tj_build_binary(&r->builder, OP_AND, tj_offset_address(r, value, multiple - 1),
                           tj_i64(r, -(int64_t)multiple));
}

static Value size_in_bytes(Reader *r, Value count, TypeRef element)
{
    return tj_index_mul(r, count, tj_i64(r, (int64_t)element->size_bytes));
}

/* Sets the two pointers. Only the first may be freed. */
static void allocate(Reader *r, Value size_bytes, uint32_t align_bytes, Value *pointers)
{
    bool is_strict = align_bytes > NATURAL_ALIGN_BYTES;
    size_bytes = tj_offset_address(r, size_bytes, is_strict ? align_bytes : 0);
    Value memory = tj_call_runtime(r, "malloc", TY_I64, &size_bytes, 1);
    pointers[MEMREF_ALLOCATED] = memory;
    pointers[MEMREF_ALIGNED] = is_strict ? round_up(r, memory, align_bytes) : memory;
}

static bool carries_memrefs(const Operation *op)
{
    for (uint32_t i = 0; i < op->result_types.count; i++)
        if (op->result_types.at[i]->kind == TYPE_MEMREF ||
            op->result_types.at[i]->kind == TYPE_UNRANKED)
            return true;
    return false;
}

/* Whether the current op can run again while what it last allocated is still in use. The body of a
 * counted loop is a scope, but stock MLIR lets a loop carry its allocations on, so we do too. */
static bool may_repeat_in_scope(const Reader *r)
{
    for (const RegionCall *region = r->region; region; region = region->parent) {
        if (region->has_labels)
            return true;
        const Operation *owner = region->owner;
        if (!owner || !owner->def)
            continue;
        const char *name = owner->def->name;
        if (!strcmp(name, "memref.alloca_scope"))
            return false;
        if (!strcmp(name, "scf.while") || (strstr(name, ".for") && carries_memrefs(owner)))
            return true;
    }
    return false;
}

Value tj_stack_memory(Reader *r, Value size_bytes, uint32_t align_bytes)
{
    int64_t known;
    if (tj_is_const(r, size_bytes, &known) && (uint64_t)known <= MAX_SLOT_BYTES &&
        !may_repeat_in_scope(r))
        return tj_frame_memory(r, (uint64_t)known, align_bytes);
    r->num_scoped_allocas++;
    bool is_strict = align_bytes > NATURAL_ALIGN_BYTES;
    size_bytes = tj_offset_address(r, size_bytes, is_strict ? align_bytes : 0);
    Value memory = tj_build_raw(&r->builder, (Op){.code = OP_ALLOCA,
                                                  .type = TY_I64,
                                                  .effects = EFFECT_ORDERED,
                                                  .a = round_up(r, size_bytes, 16)});
    return is_strict ? round_up(r, memory, align_bytes) : memory;
}

static bool parse_alloc(Reader *r, Operation *op)
{
    return tj_parse_operands_in(r, op, '(', r->index) && tj_end_segment(r, op) &&
           (*r->at != '[' || tj_parse_operands_in(r, op, '[', r->index)) && tj_end_segment(r, op) &&
           tj_parse_attr_dict(r, op) && tj_add_result_type(r, op, tj_parse_colon_type(r));
}

enum { ON_HEAP, ON_STACK };

static bool lower_alloc(Reader *r, Operation *op)
{
    TypeRef type = tj_result_type(r, op);
    Memref memref;
    uint32_t align_bytes = 1;
    if (!tj_check_ranked(r, type))
        return false;
    if (type->has_layout)
        return tj_decline(r);
    if (!tj_memref_set_sizes(r, &memref, type, tj_operands_from(op, 0)) ||
        !find_alignment(r, op, type->element, &align_bytes))
        return false;
    Value count = tj_memref_set_row_major(r, &memref, type->rank);
    Value size_bytes = size_in_bytes(r, count, type->element);
    Value pointers[2];
    if (op->def->code == ON_HEAP)
        allocate(r, size_bytes, align_bytes, pointers);
    else
        pointers[0] = pointers[1] = tj_stack_memory(r, size_bytes, align_bytes);
    memref.allocated = pointers[MEMREF_ALLOCATED];
    memref.aligned = pointers[MEMREF_ALIGNED];
    return tj_result(r, op, tj_memref_pack(r, type, &memref));
}

static bool lower_dealloc(Reader *r, Operation *op)
{
    if (!tj_check_memref(r, op->operands.at[0].type))
        return false;
    Value memory = tj_memref_pointer(r, &op->operands.at[0], MEMREF_ALLOCATED);
    tj_call_runtime(r, "free", TY_VOID, &memory, 1);
    return true;
}

static bool parse_realloc(Reader *r, Operation *op)
{
    return tj_parse_operand(r, op) &&
           (*r->at != '(' || tj_parse_operands_in(r, op, '(', r->index)) &&
           tj_parse_attr_dict(r, op) && tj_parse_memref_type(r, op, 0) && tj_expect_word(r, "to") &&
           tj_add_result_type(r, op, tj_parse_type(r));
}

static bool is_plain_list(TypeRef type)
{
    return type->kind == TYPE_MEMREF && type->rank == 1 && !type->has_layout;
}

/* Moves the elements only if they grow. */
static bool lower_realloc(Reader *r, Operation *op)
{
    TypeRef type = tj_result_type(r, op);
    if (!tj_require_operands(r, op, 1))
        return false;
    const Val *old = &op->operands.at[0];
    if (!is_plain_list(old->type) || !is_plain_list(type))
        return tj_op_error(r, "needs memrefs of one dimension with no layout");
    Memref memref;
    uint32_t align_bytes = 1;
    if (!tj_check_element(r, old->type, type->element) ||
        !tj_memref_set_sizes(r, &memref, type, tj_operands_from(op, 1)) ||
        !find_alignment(r, op, type->element, &align_bytes))
        return false;
    Value count = tj_memref_set_row_major(r, &memref, 1);
    Value old_count = tj_memref_size(r, old, 0);
    Value pointers[] = {old->many[MEMREF_ALLOCATED], old->many[MEMREF_ALIGNED]};

    Guard grows = tj_begin_guard(r, tj_index_compare(r, ICMP_ULT, old_count, count), pointers, 2);
    allocate(r, size_in_bytes(r, count, type->element), align_bytes, pointers);
    Value args[] = {pointers[MEMREF_ALIGNED], old->many[MEMREF_ALIGNED],
                    size_in_bytes(r, old_count, type->element)};
    tj_call_runtime(r, "memcpy", TY_VOID, args, 3);
    tj_call_runtime(r, "free", TY_VOID, &old->many[MEMREF_ALLOCATED], 1);
    tj_end_guard(r, grows);

    memref.allocated = pointers[MEMREF_ALLOCATED];
    memref.aligned = pointers[MEMREF_ALIGNED];
    return tj_result(r, op, tj_memref_pack(r, type, &memref));
}

static bool parse_alloca_scope(Reader *r, Operation *op)
{
    return tj_parse_arrow_types(r, op) && tj_parse_last_region(r, op);
}

static bool lower_alloca_scope(Reader *r, Operation *op)
{
    RegionCall body = {.terminator = "memref.alloca_scope.return", .may_omit_yield = true};
    return tj_read_allocation_scope(r, op, &body, false) &&
           tj_check_against_results(r, op, body.yielded, "returned values") &&
           tj_results(r, op, body.yielded);
}

static bool parse_global(Reader *r, Operation *op)
{
    if (*r->at == '"' && (!tj_add_attr(r, op, "sym_visibility", r->at) || !tj_skip_string(r)))
        return false;
    if (tj_eat_word(r, "constant") && !tj_add_attr(r, op, "constant", tj_unit_attr))
        return false;
    if (!tj_parse_symbol_attr(r, op, "sym_name") || !(op->type = tj_parse_colon_type(r)))
        return false;
    if (tj_eat(r, '=')) {
        Attr value = tj_eat_word(r, "uninitialized") ? tj_unit_attr : tj_parse_attr(r);
        if (!tj_add_attr(r, op, "initial_value", value))
            return false;
    }
    return tj_parse_attr_dict(r, op);
}

static bool static_size(Reader *r, TypeRef type, uint64_t *count, uint64_t *size_bytes)
{
    bool ok = type->kind == TYPE_MEMREF;
    *count = 1;
    for (uint32_t i = 0; ok && i < type->rank; i++)
        ok = type->shape[i] != DYNAMIC && !__builtin_mul_overflow(*count, type->shape[i], count);
    if (ok && !__builtin_mul_overflow(*count, type->element->size_bytes, size_bytes))
        return true;
    return tj_op_error(r, "needs a memref of static shape, not %s", tj_type_text(r, type));
}

/* Leaves `data->bytes` NULL for a zero splat, which then costs no memory until it is used. */
static bool read_initial_value(Reader *r, Attr value, TypeRef element, uint64_t count, Data *data)
{
    if (value == tj_unit_attr || tj_is_word(value, "unit") || !count)
        return true;
    if (tj_attr_is_splat(value) && element->size_bytes <= 16) {
        static const uint8_t zeros[16];
        uint8_t one[16] = {0};
        if (!tj_attr_bytes(r, value, element, 1, one))
            return false;
        if (!memcmp(one, zeros, sizeof one))
            return true;
    }
    if (!tj_admit_data(r, data->size_bytes))
        return !tj_failed(r->diag);
    uint8_t *bytes = tj_arena_zeroed(r->module->arena, data->size_bytes);
    data->bytes = bytes;
    return bytes && tj_attr_bytes(r, value, element, count, bytes);
}

static bool lower_global(Reader *r, Operation *op)
{
    TypeRef type = op->is_generic ? tj_attr_as_type(r, tj_require_attr(r, op, "type")) : op->type;
    op->type = type; /* which the value's shape must be */
    Data *data = TJ_NEW_ZEROED(r->module->arena, Data, 1);
    uint64_t count;
    if (!type || !data || !static_size(r, type, &count, &data->size_bytes) ||
        !find_alignment(r, op, type->element, &data->align_bytes))
        return false;
    if (data->align_bytes < NATURAL_ALIGN_BYTES && data->size_bytes >= NATURAL_ALIGN_BYTES)
        data->align_bytes = NATURAL_ALIGN_BYTES;
    SymbolId id = tj_declare_symbol(r, tj_require_attr(r, op, "sym_name"), type);
    Attr value = tj_find_attr(op, "initial_value");
    Attr visibility = tj_find_attr(op, "sym_visibility");
    bool is_private = visibility && !tj_is_word(visibility, "\"public\"");
    if (!id || (!value && !is_private)) /* nothing outside could define a private one */
        return id != 0;
    if (value && !read_initial_value(r, value, type->element, count, data))
        return false;
    Symbol *symbol = &r->module->symbols.at[id];
    symbol->kind = SYMBOL_DATA;
    symbol->data = data;
    if (is_private)
        symbol->flags |= SYMBOL_PRIVATE;
    if (tj_find_attr(op, "constant"))
        symbol->flags |= SYMBOL_READ_ONLY;
    return true;
}

static bool parse_get_global(Reader *r, Operation *op)
{
    return tj_parse_symbol_attr(r, op, "name") &&
           tj_add_result_type(r, op, tj_parse_colon_type(r)) && tj_parse_attr_dict(r, op);
}

static bool lower_get_global(Reader *r, Operation *op)
{
    TypeRef type = tj_result_type(r, op);
    Memref memref;
    if (!tj_check_ranked(r, type) || !tj_memref_set_sizes(r, &memref, type, (Vals){0}))
        return false;
    SymbolId symbol = tj_use_symbol(r, tj_require_attr(r, op, "name"), type);
    tj_memref_set_row_major(r, &memref, type->rank);
    memref.allocated = tj_i64(r, 0xdeadbeef); /* as stock MLIR: freeing a global must fail */
    memref.aligned = tj_build_symbol(&r->builder, symbol, 0);
    return symbol && tj_result(r, op, tj_memref_pack(r, type, &memref));
}

const OpDef tj_memref_alloc_ops[] = {
    {"memref.alloc", parse_alloc, lower_alloc, VARIADIC, OP_HAS_RULES, ON_HEAP},
    {"memref.alloca", parse_alloc, lower_alloc, VARIADIC, OP_HAS_RULES, ON_STACK},
    {"memref.dealloc", tj_parse_typed_operands, lower_dealloc, 1, 0, 0},
    {"memref.realloc", parse_realloc, lower_realloc, VARIADIC, OP_HAS_RULES, 0},
    {"memref.alloca_scope", parse_alloca_scope, lower_alloca_scope, 0, OP_HAS_REGIONS, 0},
    {"memref.alloca_scope.return", tj_parse_typed_operands, tj_lower_yield, VARIADIC, OP_ENDS_BLOCK,
     0},
    {"memref.global", parse_global, lower_global, 0, OP_IN_MODULE, 0},
    {"memref.get_global", parse_get_global, lower_get_global, 0, 0, 0},
    {0},
};
