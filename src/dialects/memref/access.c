/* The memref ops that read or write elements. */
#include "dialects/dialect.h"
#include "lower/bounds.h"
#include "lower/combine.h"

/* `%memref[%i, %j]` */
static bool parse_element(Parser *p, Operation *op)
{
    return tj_parse_operand(p, op) && tj_parse_operands_in(p, op, '[', p->l->index);
}

/* The memref is operand `index`, and the rest are its subscripts. */
static bool find_address(Lowerer *l, const Operation *op, uint32_t index, Address *address)
{
    return tj_require_operands(l, op, index + 1) &&
           tj_element_address(l, &op->operands.at[index], tj_operands_from(op, index + 1), address);
}

static bool find_element(Lowerer *l, const Operation *op, uint32_t index, Address *address)
{
    if (!find_address(l, op, index, address))
        return false;
    if (tj_checks_bounds(l))
        tj_check_subscripts(l, &op->operands.at[index], tj_operands_from(op, index + 1));
    return true;
}

static bool parse_load(Parser *p, Operation *op)
{
    return parse_element(p, op) && tj_parse_attr_dict(p, op) && tj_parse_memref_type(p, op, 0);
}

static bool lower_load(Lowerer *l, Operation *op)
{
    Address at;
    return find_element(l, op, 0, &at) &&
           tj_result(l, op, tj_load(l, op->operands.at[0].type->element, at.base, at.offset, 0));
}

static bool parse_store(Parser *p, Operation *op)
{
    if (!tj_parse_operand(p, op) || !tj_expect(p, ',') || !parse_element(p, op) ||
        !tj_parse_attr_dict(p, op))
        return false;
    TypeRef type = tj_parse_memref_type(p, op, 1);
    return type && tj_resolve(p, op, 0, type->element);
}

static bool find_stored_element(Lowerer *l, const Operation *op, Address *address)
{
    return find_element(l, op, 1, address) &&
           tj_check_element(l, op->operands.at[1].type, op->operands.at[0].type);
}

static bool lower_store(Lowerer *l, Operation *op)
{
    Address at;
    if (!find_stored_element(l, op, &at))
        return false;
    tj_store(l, op->operands.at[0], at.base, at.offset, 0);
    return true;
}

bool tj_prefetch(Lowerer *l, const Operation *op, Address address)
{
    static const char *const keys[] = {"memref.prefetch.0", "memref.prefetch.1",
                                       "memref.prefetch.2", "memref.prefetch.3"};
    int64_t locality;
    if (!tj_attr_int(l, tj_require_attr(l, op, "localityHint"), &locality))
        return false;
    if (locality < 0 || locality > 3)
        return tj_op_error(l, "needs a locality from 0 to 3");
    tj_ir_named(&l->ir, keys[locality], (Value[]){tj_address_value(l, address)});
    return true;
}

static bool parse_prefetch(Parser *p, Operation *op)
{
    return parse_element(p, op) && tj_parse_prefetch_hints(p, op);
}

static bool lower_prefetch(Lowerer *l, Operation *op)
{
    Address at;
    return find_address(l, op, 0, &at) && tj_prefetch(l, op, at);
}

/* Atomic updates repeat a compare-and-swap of the element's bits until nobody intervenes. */
typedef struct Update {
    Value address;
    TypedValue bits; /* what the element is believed to hold */
    BlockId retry;
} Update;

static bool is_atomic_type(TypeRef type)
{
    return (tj_is_integer(type) || type->kind == TYPE_FLOAT) && type->bits <= 64 &&
           type->bits == 8 * type->size_bytes;
}

/* Returns the element's value. */
static TypedValue begin_update(Lowerer *l, Update *update, Address at, TypeRef element)
{
    update->address = tj_address_value(l, at);
    update->retry = tj_ir_new_block(&l->ir);
    TypeRef integer = tj_type_integer(l, element->bits, SIGNLESS);
    update->bits = tj_load(l, integer ? integer : l->i64, at.base, at.offset, EFFECT_ORDERED);
    tj_ir_jump(&l->ir, tj_edge(l, update->retry, (TypedValues){&update->bits, 1}));
    tj_begin_block(l, update->retry, &update->bits, 1);
    return tj_bitcast(l, update->bits, element);
}

static void end_update(Lowerer *l, const Update *update, TypedValue replacement)
{
    IrBuilder *b = &l->ir;
    TypeRef integer = update->bits.type;
    Value args[] = {update->address, update->bits.one, tj_bitcast(l, replacement, integer).one};
    Value found = tj_typed_template(l, "memref.compare_and_swap", integer, NULL, args);
    BlockId done = tj_ir_new_block(b);
    tj_ir_branch(b, tj_ir_compare(b, OP_ICMP, ICMP_EQ, found, update->bits.one),
                 tj_plain_edge(done), (Successor){update->retry, 1, &found});
    tj_ir_begin_block(b, done);
}

static bool parse_atomic_rmw(Parser *p, Operation *op)
{
    if (!tj_add_attr(p->l, op, "kind", tj_attr_here(p)))
        return false;
    if (*p->at == '"')
        tj_skip_string(p);
    else
        tj_advance(p, tj_word_at(p->at).length);
    return tj_parse_operand(p, op) && tj_expect(p, ',') && parse_element(p, op) &&
           tj_parse_attr_dict(p, op) && tj_expect(p, ':') && tj_expect(p, '(') &&
           tj_resolve(p, op, 0, tj_parse_type(p)) && tj_expect(p, ',') &&
           tj_resolve(p, op, 1, tj_parse_type(p)) && tj_expect(p, ')') && tj_expect_arrow(p) &&
           tj_add_result_type(p->l, op, tj_parse_type(p));
}

static bool lower_atomic_rmw(Lowerer *l, Operation *op)
{
    if (!tj_require_operands(l, op, 2))
        return false;
    TypedValue operand = op->operands.at[0];
    if (!is_atomic_type(operand.type))
        return tj_decline(l);
    Address at;
    Combiner combiner;
    if (!tj_attr_combiner(l, tj_require_attr(l, op, "kind"), operand.type, &combiner) ||
        !find_stored_element(l, op, &at))
        return false;
    Update update;
    TypedValue old = begin_update(l, &update, at, operand.type);
    end_update(l, &update, tj_combine(l, combiner, old, operand));
    return tj_result(l, op, old);
}

static bool parse_generic_atomic_rmw(Parser *p, Operation *op)
{
    return parse_element(p, op) && tj_parse_memref_type(p, op, 0) && tj_parse_last_region(p, op);
}

static bool accesses_memory_after(const IrBuilder *b, Value first)
{
    for (Value value = first; value < b->function.num_ops; value++) {
        const Op *op = tj_ir_op(b, value);
        if (op->effects & (EFFECT_READS | EFFECT_WRITES))
            return true;
    }
    return false;
}

static bool lower_generic_atomic_rmw(Lowerer *l, Operation *op)
{
    if (!tj_require_operands(l, op, 1) || !tj_check_ranked(l, op->operands.at[0].type))
        return false;
    TypeRef element = op->operands.at[0].type->element;
    if (!is_atomic_type(element))
        return tj_needs_rewrite(l, op->start, "an atomic update of such an element");
    Address at;
    if (!find_element(l, op, 0, &at))
        return false;
    Update update;
    TypedValue old = begin_update(l, &update, at, element);
    RegionCall body = {.args = {&old, 1}, .terminator = "memref.atomic_yield"};
    Value first = l->ir.function.num_ops;
    if (!tj_read_region(l, op, 0, &body) ||
        !tj_check_types(l, body.yielded, &element, 1, "yielded values"))
        return false;
    if (l->checked_bytes && accesses_memory_after(&l->ir, first))
        return tj_op_error(l, "may run its region many times, so that cannot have side effects");
    end_update(l, &update, body.yielded.at[0]);
    return tj_result(l, op, old);
}

static bool parse_copy(Parser *p, Operation *op)
{
    return tj_parse_operand(p, op) && tj_expect(p, ',') && tj_parse_operand(p, op) &&
           tj_parse_attr_dict(p, op) && tj_resolve(p, op, 0, tj_parse_colon_type(p)) &&
           tj_expect_word(p, "to") && tj_resolve(p, op, 1, tj_parse_type(p));
}

/* How many of the innermost dimensions are known to form one unbroken run of elements. */
static uint32_t num_contiguous_dims(TypeRef type)
{
    if (!type->has_layout)
        return type->rank;
    int64_t run = 1;
    uint32_t count = 0;
    for (uint32_t i = type->rank; i--;) {
        if (type->strides[i] != run && type->shape[i] != 1)
            break;
        count++;
        if (type->shape[i] == DYNAMIC || __builtin_mul_overflow(run, type->shape[i], &run))
            break;
    }
    return count;
}

static void copy_run(Lowerer *l, Address to, Address from, Value size_bytes)
{
    Value args[] = {tj_address_value(l, to), tj_address_value(l, from), size_bytes};
    int64_t known;
    if (tj_is_const(l, size_bytes, &known) && known >= 0)
        tj_copy_bytes(l, args[0], args[1], (uint64_t)known);
    else
        tj_call_runtime(l, "memcpy", TY_VOID, args, 3);
}

/* Loops over the outer dimensions, and copies what is contiguous in both as one run. */
static bool copy_ranked(Lowerer *l, const TypedValue *source, const TypedValue *target)
{
    TypeRef element = source->type->element;
    uint32_t rank = source->type->rank;
    uint32_t in_source = num_contiguous_dims(source->type);
    uint32_t in_target = num_contiguous_dims(target->type);
    uint32_t depth = rank - (in_source < in_target ? in_source : in_target);
    Value run_bytes = tj_i64(l, (int64_t)element->size_bytes);
    for (uint32_t i = depth; i < rank; i++)
        run_bytes = tj_index_mul(l, run_bytes, tj_memref_size(l, source, i));

    CountedLoop *loops = TJ_NEW(&l->local, CountedLoop, depth);
    Address from = tj_memref_start(l, source);
    Address to = tj_memref_start(l, target);
    TypedValues none = {0};
    for (uint32_t i = 0; loops && i < depth; i++) {
        loops[i] = tj_counting_loop(l, tj_memref_size(l, source, i));
        if (!tj_begin_loop(l, &loops[i], none))
            return false;
        Value position = loops[i].params[0].one;
        from = tj_address_step(l, from, position, tj_memref_stride(l, source, i), element);
        to = tj_address_step(l, to, position, tj_memref_stride(l, target, i), element);
    }
    copy_run(l, to, from, run_bytes);
    for (uint32_t i = depth; loops && i > 0; i--)
        if (!tj_end_loop(l, &loops[i - 1], &none))
            return false;
    return loops != NULL;
}

static bool copy_each_element(Lowerer *l, const TypedValue *source, const TypedValue *target)
{
    uint32_t rank = source->type->rank;
    CountedLoop *loops = TJ_NEW(&l->local, CountedLoop, rank);
    TypedValue indices[MAX_RANK];
    TypedValues none = {0};
    for (uint32_t i = 0; loops && i < rank; i++) {
        loops[i] = tj_counting_loop(l, tj_memref_size(l, source, i));
        if (!tj_begin_loop(l, &loops[i], none))
            return false;
        indices[i] = loops[i].params[0];
    }
    Address from, to;
    if (!loops || !tj_element_address(l, source, (TypedValues){indices, rank}, &from) ||
        !tj_element_address(l, target, (TypedValues){indices, rank}, &to))
        return false;
    copy_run(l, to, from, tj_i64(l, (int64_t)source->type->element->size_bytes));
    for (uint32_t i = rank; i > 0; i--)
        if (!tj_end_loop(l, &loops[i - 1], &none))
            return false;
    return true;
}

/* The address of a rank and a descriptor's address, as the runner's library takes a memref. */
static Value spill_as_unranked(Lowerer *l, const TypedValue *memref)
{
    TypeRef type = memref->type;
    Value parts[] = {memref->many[UNRANKED_RANK], memref->many[UNRANKED_DESCRIPTOR]};
    if (type->kind == TYPE_MEMREF) {
        parts[UNRANKED_RANK] = tj_i64(l, type->rank);
        parts[UNRANKED_DESCRIPTOR] = tj_frame_memory(l, type->size_bytes, 8);
        tj_store(l, *memref, parts[UNRANKED_DESCRIPTOR], 0, 0);
    }
    Value address = tj_frame_memory(l, 16, 8);
    tj_ir_store(&l->ir, parts[0], address, 0, 0);
    tj_ir_store(&l->ir, parts[1], address, 8, 0);
    return address;
}

bool tj_copy_memref(Lowerer *l, const TypedValue *source, const TypedValue *target)
{
    if (!tj_check_memref(l, source->type) || !tj_check_memref(l, target->type) ||
        !tj_check_element(l, target->type, source->type->element))
        return false;
    bool is_ranked = source->type->kind == TYPE_MEMREF && target->type->kind == TYPE_MEMREF;
    if ((is_ranked && !tj_check_same_shape(l, source->type, target->type)) ||
        (tj_checks_bounds(l) && !tj_check_same_sizes(l, source, target)))
        return false;
    if (source->type->is_mapped || target->type->is_mapped)
        return is_ranked ? copy_each_element(l, source, target)
                         : tj_unsupported(l, "needs a strided layout beside an unranked memref");
    if (is_ranked)
        return copy_ranked(l, source, target);
    Value args[] = {tj_i64(l, (int64_t)source->type->element->size_bytes),
                    spill_as_unranked(l, source), spill_as_unranked(l, target)};
    tj_call_runtime(l, "memrefCopy", TY_VOID, args, 3);
    return true;
}

static bool lower_copy(Lowerer *l, Operation *op)
{
    return tj_copy_memref(l, &op->operands.at[0], &op->operands.at[1]);
}

const OpDef tj_memref_access_ops[] = {
    {"memref.load", parse_load, lower_load, VARIADIC, 0, 0},
    {"memref.store", parse_store, lower_store, VARIADIC, 0, 0},
    {"memref.prefetch", parse_prefetch, lower_prefetch, VARIADIC, 0, 0},
    {"memref.atomic_rmw", parse_atomic_rmw, lower_atomic_rmw, VARIADIC, TRAIT_RULES, 0},
    {"memref.generic_atomic_rmw", parse_generic_atomic_rmw, lower_generic_atomic_rmw, VARIADIC,
     TRAIT_REGIONS | TRAIT_RULES, 0},
    {"memref.atomic_yield", tj_parse_typed_operands, tj_lower_yield, 1, TRAIT_ENDS_BLOCK, 0},
    {"memref.copy", parse_copy, lower_copy, 2, 0, 0},
    {0},
};
