/* The memref ops that give or release storage: on the heap, on the stack and in the module. */
#include "dialects/dialect.h"
#include "lower/affine.h"
#include "lower/layout.h"
#include "mlir/data.h"

enum { NATURAL_ALIGN_BYTES = 16, MAX_ALIGN_BYTES = 1 << 30, MAX_SLOT_BYTES = 1 << 24 };

static bool find_alignment(Lowerer *l, const Operation *op, TypeRef element, uint32_t *align_bytes)
{
    Attr attr = tj_find_attr(op, "alignment");
    int64_t asked = 0;
    if (attr && !tj_attr_int(l, attr, &asked))
        return false;
    if (asked < 0 || asked > MAX_ALIGN_BYTES || (asked & (asked - 1)) != 0)
        return tj_op_error(l, "needs an alignment that is a power of two, up to 2^30");
    *align_bytes = asked > element->align_bytes ? (uint32_t)asked : element->align_bytes;
    return true;
}

static Value round_up(Lowerer *l, Value value, uint32_t multiple)
{
    return tj_ir_binary(&l->ir, OP_AND, tj_offset_address(l, value, multiple - 1),
                        tj_i64(l, -(int64_t)multiple));
}

static Value size_in_bytes(Lowerer *l, Value count, TypeRef element)
{
    return tj_index_mul(l, count, tj_i64(l, (int64_t)element->size_bytes));
}

/* Sets the two pointers. Only the first may be freed. */
static void allocate(Lowerer *l, Value size_bytes, uint32_t align_bytes, Value *pointers)
{
    bool is_strict = align_bytes > NATURAL_ALIGN_BYTES;
    size_bytes = tj_offset_address(l, size_bytes, is_strict ? align_bytes : 0);
    Value memory = tj_call_runtime(l, "malloc", TY_I64, &size_bytes, 1);
    pointers[MEMREF_ALLOCATED] = memory;
    pointers[MEMREF_ALIGNED] = is_strict ? round_up(l, memory, align_bytes) : memory;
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
static bool may_repeat_in_scope(const Lowerer *l)
{
    for (const RegionCall *region = l->region; region; region = region->parent) {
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

Value tj_stack_memory(Lowerer *l, Value size_bytes, uint32_t align_bytes)
{
    int64_t known;
    if (tj_is_const(l, size_bytes, &known) && (uint64_t)known <= MAX_SLOT_BYTES &&
        !may_repeat_in_scope(l))
        return tj_frame_memory(l, (uint64_t)known, align_bytes);
    l->num_scoped_allocas++;
    bool is_strict = align_bytes > NATURAL_ALIGN_BYTES;
    size_bytes = tj_offset_address(l, size_bytes, is_strict ? align_bytes : 0);
    Value memory = tj_ir_raw(&l->ir, (Op){.code = OP_ALLOCA,
                                          .type = TY_I64,
                                          .effects = EFFECT_ORDERED,
                                          .a = round_up(l, size_bytes, 16)});
    return is_strict ? round_up(l, memory, align_bytes) : memory;
}

static bool parse_alloc(Parser *p, Operation *op)
{
    return tj_parse_operands_in(p, op, '(', p->l->index) && tj_end_segment(p, op) &&
           (*p->at != '[' || tj_parse_operands_in(p, op, '[', p->l->index)) &&
           tj_end_segment(p, op) && tj_parse_attr_dict(p, op) &&
           tj_add_result_type(p->l, op, tj_parse_colon_type(p));
}

enum { ON_HEAP, ON_STACK };

/* The operands after the sizes. NULL after an error. */
static const Value *take_symbols(Lowerer *l, const Operation *op, TypeRef type)
{
    TypedValues given = tj_operands_from(op, tj_segment(op, 0).count);
    uint32_t count = tj_num_layout_symbols(type);
    if (given.count != count) {
        tj_op_error(l, "has %u symbols, but the layout of %s needs %u", given.count,
                    tj_type_text(l, type), count);
        return NULL;
    }
    Value *symbols = tj_check_indices(l, given) ? TJ_NEW(&l->local, Value, count) : NULL;
    for (uint32_t i = 0; symbols && i < count; i++)
        symbols[i] = given.at[i].one;
    return symbols;
}

/* Returns the size. A layout may put elements before the aligned address, in `before_bytes`. */
static Value size_with_layout(Lowerer *l, TypeRef type, IndexRange span, uint32_t align_bytes,
                              Value *before_bytes)
{
    Value zero = tj_i64(l, 0);
    Value before = tj_affine_apply(l, AFFINE_MAX, tj_index_sub(l, zero, span.lowest), zero);
    Value after = tj_affine_apply(l, AFFINE_MAX, tj_offset_address(l, span.highest, 1), zero);
    *before_bytes = round_up(l, size_in_bytes(l, before, type->element), align_bytes);
    return tj_index_add(l, *before_bytes, size_in_bytes(l, after, type->element));
}

static bool lower_alloc(Lowerer *l, Operation *op)
{
    TypeRef type = tj_result_type(l, op);
    Memref memref;
    uint32_t align_bytes = 1;
    if (!tj_check_ranked(l, type) ||
        !tj_memref_set_sizes(l, &memref, type,
                             type->has_layout ? tj_segment(op, 0) : tj_operands_from(op, 0)) ||
        !find_alignment(l, op, type->element, &align_bytes))
        return false;
    Value size_bytes;
    Value before_bytes = 0;
    if (type->has_layout) {
        const Value *symbols = take_symbols(l, op, type);
        if (!symbols)
            return false;
        size_bytes = size_with_layout(l, type, tj_apply_layout(l, &memref, type, symbols),
                                      align_bytes, &before_bytes);
    } else {
        size_bytes =
            size_in_bytes(l, tj_memref_set_row_major(l, &memref, type->rank), type->element);
    }
    Value pointers[2];
    if (op->def->code == ON_HEAP)
        allocate(l, size_bytes, align_bytes, pointers);
    else
        pointers[0] = pointers[1] = tj_stack_memory(l, size_bytes, align_bytes);
    memref.allocated = pointers[MEMREF_ALLOCATED];
    memref.aligned = before_bytes ? tj_index_add(l, pointers[MEMREF_ALIGNED], before_bytes)
                                  : pointers[MEMREF_ALIGNED];
    return tj_result(l, op, tj_memref_pack(l, type, &memref));
}

static bool lower_dealloc(Lowerer *l, Operation *op)
{
    if (!tj_check_memref(l, op->operands.at[0].type))
        return false;
    Value memory = tj_memref_pointer(l, &op->operands.at[0], MEMREF_ALLOCATED);
    tj_call_runtime(l, "free", TY_VOID, &memory, 1);
    return true;
}

static bool parse_realloc(Parser *p, Operation *op)
{
    return tj_parse_operand(p, op) &&
           (*p->at != '(' || tj_parse_operands_in(p, op, '(', p->l->index)) &&
           tj_parse_attr_dict(p, op) && tj_parse_memref_type(p, op, 0) && tj_expect_word(p, "to") &&
           tj_add_result_type(p->l, op, tj_parse_type(p));
}

static bool is_plain_list(TypeRef type)
{
    return type->kind == TYPE_MEMREF && type->rank == 1 && !type->has_layout;
}

/* Moves the elements only if they grow. */
static bool lower_realloc(Lowerer *l, Operation *op)
{
    TypeRef type = tj_result_type(l, op);
    if (!tj_require_operands(l, op, 1))
        return false;
    const TypedValue *old = &op->operands.at[0];
    if (!is_plain_list(old->type) || !is_plain_list(type))
        return tj_op_error(l, "needs memrefs of one dimension with no layout");
    Memref memref;
    uint32_t align_bytes = 1;
    if (!tj_check_element(l, old->type, type->element) ||
        !tj_memref_set_sizes(l, &memref, type, tj_operands_from(op, 1)) ||
        !find_alignment(l, op, type->element, &align_bytes))
        return false;
    Value count = tj_memref_set_row_major(l, &memref, 1);
    Value old_count = tj_memref_size(l, old, 0);
    Value pointers[] = {old->many[MEMREF_ALLOCATED], old->many[MEMREF_ALIGNED]};

    Guard grows = tj_begin_guard(l, tj_index_compare(l, ICMP_ULT, old_count, count), pointers, 2);
    allocate(l, size_in_bytes(l, count, type->element), align_bytes, pointers);
    Value args[] = {pointers[MEMREF_ALIGNED], old->many[MEMREF_ALIGNED],
                    size_in_bytes(l, old_count, type->element)};
    tj_call_runtime(l, "memcpy", TY_VOID, args, 3);
    tj_call_runtime(l, "free", TY_VOID, &old->many[MEMREF_ALLOCATED], 1);
    tj_end_guard(l, grows);

    memref.allocated = pointers[MEMREF_ALLOCATED];
    memref.aligned = pointers[MEMREF_ALIGNED];
    return tj_result(l, op, tj_memref_pack(l, type, &memref));
}

static bool parse_alloca_scope(Parser *p, Operation *op)
{
    return tj_parse_arrow_types(p, op) && tj_parse_last_region(p, op);
}

static bool lower_alloca_scope(Lowerer *l, Operation *op)
{
    RegionCall body = {.terminator = "memref.alloca_scope.return", .may_omit_yield = true};
    return tj_read_allocation_scope(l, op, &body, false) &&
           tj_check_against_results(l, op, body.yielded, "returned values") &&
           tj_results(l, op, body.yielded);
}

static bool parse_global(Parser *p, Operation *op)
{
    if (*p->at == '"' &&
        (!tj_add_attr(p->l, op, "sym_visibility", tj_attr_here(p)) || !tj_skip_string(p)))
        return false;
    if (tj_eat_word(p, "constant") && !tj_add_attr(p->l, op, "constant", UNIT_ATTR))
        return false;
    if (!tj_parse_symbol_attr(p, op, "sym_name") || !(op->type = tj_parse_colon_type(p)))
        return false;
    if (tj_eat(p, '=')) {
        Attr value = tj_eat_word(p, "uninitialized") ? UNIT_ATTR : tj_parse_attr(p);
        if (!tj_add_attr(p->l, op, "initial_value", value))
            return false;
    }
    return tj_parse_attr_dict(p, op);
}

static bool static_size(Lowerer *l, TypeRef type, uint64_t *count, uint64_t *size_bytes)
{
    bool ok = type->kind == TYPE_MEMREF;
    *count = 1;
    for (uint32_t i = 0; ok && i < type->rank; i++)
        ok = type->shape[i] != DYNAMIC && !__builtin_mul_overflow(*count, type->shape[i], count);
    if (ok && !__builtin_mul_overflow(*count, type->element->size_bytes, size_bytes))
        return true;
    return tj_op_error(l, "needs a memref of static shape, not %s", tj_type_text(l, type));
}

static bool lower_global(Lowerer *l, Operation *op)
{
    TypeRef type = op->is_generic ? tj_attr_as_type(l, tj_require_attr(l, op, "type")) : op->type;
    op->type = type; /* which the value's shape must be */
    Data *data = TJ_NEW_ZEROED(l->module->arena, Data, 1);
    uint64_t count;
    if (!type || !data || !static_size(l, type, &count, &data->size_bytes) ||
        !find_alignment(l, op, type->element, &data->align_bytes))
        return false;
    if (type->is_mapped)
        return tj_unsupported(l, "needs a memref whose layout is strided");
    SymbolId id = tj_declare_symbol(l, tj_require_attr(l, op, "sym_name"), type);
    Attr value = tj_find_attr(op, "initial_value");
    Attr visibility = tj_find_attr(op, "sym_visibility");
    bool is_private = visibility && !tj_attr_is_string(l, visibility, "public");
    if (!id || (!value && !is_private)) /* nothing outside could define a private one */
        return id != 0;
    bool is_constant = tj_find_attr(op, "constant");
    if (value && tj_attr_kind(value) != ATTR_UNIT &&
        !tj_fill_data(l, data, value, type->element, count, !is_constant))
        return false;
    if (data->align_bytes < NATURAL_ALIGN_BYTES && data->size_bytes >= NATURAL_ALIGN_BYTES)
        data->align_bytes = NATURAL_ALIGN_BYTES;
    Symbol *symbol = &l->module->symbols.at[id];
    symbol->kind = SYMBOL_DATA;
    symbol->data = data;
    if (is_private)
        symbol->flags |= SYMBOL_PRIVATE;
    if (is_constant)
        symbol->flags |= SYMBOL_READ_ONLY;
    return true;
}

static bool parse_get_global(Parser *p, Operation *op)
{
    return tj_parse_symbol_attr(p, op, "name") &&
           tj_add_result_type(p->l, op, tj_parse_colon_type(p)) && tj_parse_attr_dict(p, op);
}

static bool lower_get_global(Lowerer *l, Operation *op)
{
    TypeRef type = tj_result_type(l, op);
    Memref memref;
    if (!tj_check_ranked(l, type) || !tj_memref_set_sizes(l, &memref, type, (TypedValues){0}))
        return false;
    SymbolId symbol = tj_use_symbol(l, tj_require_attr(l, op, "name"), type);
    tj_memref_set_row_major(l, &memref, type->rank);
    memref.allocated = tj_i64(l, 0xdeadbeef); /* as stock MLIR: freeing a global must fail */
    memref.aligned = tj_ir_symbol(&l->ir, symbol, 0);
    return symbol && tj_result(l, op, tj_memref_pack(l, type, &memref));
}

const OpDef tj_memref_alloc_ops[] = {
    {"memref.alloc", parse_alloc, lower_alloc, VARIADIC, TRAIT_RULES, ON_HEAP},
    {"memref.alloca", parse_alloc, lower_alloc, VARIADIC, TRAIT_RULES, ON_STACK},
    {"memref.dealloc", tj_parse_typed_operands, lower_dealloc, 1, 0, 0},
    {"memref.realloc", parse_realloc, lower_realloc, VARIADIC, TRAIT_RULES, 0},
    {"memref.alloca_scope", parse_alloca_scope, lower_alloca_scope, 0, TRAIT_REGIONS, 0},
    {"memref.alloca_scope.return", tj_parse_typed_operands, tj_lower_yield, VARIADIC,
     TRAIT_ENDS_BLOCK, 0},
    {"memref.global", parse_global, lower_global, 0, TRAIT_IN_MODULE, 0},
    {"memref.get_global", parse_get_global, lower_get_global, 0, 0, 0},
    {0},
};
