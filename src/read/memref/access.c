/* The memref ops that read or write elements. */
#include "read/loops/combine.h"
#include "read/loops/flow.h"
#include "read/memref/descriptor.h"

/* `%memref[%i, %j]` */
static bool parse_element(Reader *r, Operation *op)
{
    return tj_parse_operand(r, op) && tj_parse_operands_in(r, op, '[', r->index);
}

/* The memref is operand `index`, and the rest are its subscripts. */
static bool find_element(Reader *r, const Operation *op, uint32_t index, Address *address)
{
    return tj_require_operands(r, op, index + 1) &&
           tj_element_address(r, &op->operands.at[index], tj_operands_from(op, index + 1), address);
}

static bool parse_load(Reader *r, Operation *op)
{
    return parse_element(r, op) && tj_parse_attr_dict(r, op) && tj_parse_memref_type(r, op, 0);
}

static bool lower_load(Reader *r, Operation *op)
{
    Address at;
    return find_element(r, op, 0, &at) &&
           tj_result(r, op, tj_load(r, op->operands.at[0].type->element, at.base, at.offset, 0));
}

static bool parse_store(Reader *r, Operation *op)
{
    if (!tj_parse_operand(r, op) || !tj_expect(r, ',') || !parse_element(r, op) ||
        !tj_parse_attr_dict(r, op))
        return false;
    TypeRef type = tj_parse_memref_type(r, op, 1);
    return type && tj_resolve(r, op, 0, type->element);
}

static bool find_stored_element(Reader *r, const Operation *op, Address *address)
{
    return find_element(r, op, 1, address) &&
           tj_check_element(r, op->operands.at[1].type, op->operands.at[0].type);
}

static bool lower_store(Reader *r, Operation *op)
{
    Address at;
    if (!find_stored_element(r, op, &at))
        return false;
    tj_store(r, op->operands.at[0], at.base, at.offset, 0);
    return true;
}

bool tj_parse_prefetch_hints(Reader *r, Operation *op)
{
    if (!tj_expect(r, ','))
        return false;
    bool is_write = tj_eat_word(r, "write");
    int64_t locality;
    return (is_write || tj_expect_word(r, "read")) && tj_expect(r, ',') &&
           tj_expect_word(r, "locality") && tj_expect(r, '<') &&
           tj_add_attr(r, op, "localityHint", r->at) && tj_parse_int(r, &locality) &&
           tj_expect(r, '>') && tj_expect(r, ',') &&
           (tj_eat_word(r, "instr") || tj_expect_word(r, "data")) && tj_parse_attr_dict(r, op) &&
           tj_parse_memref_type(r, op, 0);
}

bool tj_prefetch(Reader *r, const Operation *op, Address address)
{
    static const char *const keys[] = {"memref.prefetch.0", "memref.prefetch.1",
                                       "memref.prefetch.2", "memref.prefetch.3"};
    int64_t locality;
    if (!tj_attr_int(r, tj_require_attr(r, op, "localityHint"), &locality))
        return false;
    if (locality < 0 || locality > 3)
        return tj_op_error(r, "needs a locality from 0 to 3");
    tj_build_named(&r->builder, keys[locality], (Value[]){tj_address_value(r, address)});
    return true;
}

static bool parse_prefetch(Reader *r, Operation *op)
{
    return parse_element(r, op) && tj_parse_prefetch_hints(r, op);
}

static bool lower_prefetch(Reader *r, Operation *op)
{
    Address at;
    return find_element(r, op, 0, &at) && tj_prefetch(r, op, at);
}

/* Atomic updates repeat a compare-and-swap of the element's bits until nobody intervenes. */
typedef struct Update {
    Value address;
    Val bits; /* what the element is believed to hold */
    BlockId retry;
} Update;

static bool is_atomic_type(TypeRef type)
{
    return (tj_is_integer(type) || type->kind == TYPE_FLOAT) && type->bits <= 64 &&
           type->bits == 8 * type->size_bytes;
}

/* Returns the element's value. */
static Val begin_update(Reader *r, Update *update, Address at, TypeRef element)
{
    update->address = tj_address_value(r, at);
    update->retry = tj_build_new_block(&r->builder);
    TypeRef integer = tj_type_integer(r, element->bits, SIGNLESS);
    update->bits = tj_load(r, integer ? integer : r->i64, at.base, at.offset, EFFECT_ORDERED);
    tj_build_jump(&r->builder, tj_edge(r, update->retry, (Vals){&update->bits, 1}));
    tj_begin_block(r, update->retry, &update->bits, 1);
    return tj_bitcast(r, update->bits, element);
}

static void end_update(Reader *r, const Update *update, Val replacement)
{
    Builder *b = &r->builder;
    TypeRef integer = update->bits.type;
    Value args[] = {update->address, update->bits.one, tj_bitcast(r, replacement, integer).one};
    Value found = tj_typed_template(r, "memref.compare_and_swap", integer, NULL, args);
    BlockId done = tj_build_new_block(b);
    tj_build_branch(b, tj_build_compare(b, OP_ICMP, ICMP_EQ, found, update->bits.one),
                    tj_plain_edge(done), (Successor){update->retry, 1, &found});
    tj_build_begin_block(b, done);
}

static bool parse_atomic_rmw(Reader *r, Operation *op)
{
    if (!tj_add_attr(r, op, "kind", r->at))
        return false;
    if (*r->at == '"')
        tj_skip_string(r);
    else
        tj_advance(r, tj_word_at(r->at).length);
    return tj_parse_operand(r, op) && tj_expect(r, ',') && parse_element(r, op) &&
           tj_parse_attr_dict(r, op) && tj_expect(r, ':') && tj_expect(r, '(') &&
           tj_resolve(r, op, 0, tj_parse_type(r)) && tj_expect(r, ',') &&
           tj_resolve(r, op, 1, tj_parse_type(r)) && tj_expect(r, ')') && tj_expect_arrow(r) &&
           tj_add_result_type(r, op, tj_parse_type(r));
}

static bool lower_atomic_rmw(Reader *r, Operation *op)
{
    if (!tj_require_operands(r, op, 2))
        return false;
    Val operand = op->operands.at[0];
    if (!is_atomic_type(operand.type))
        return tj_decline(r);
    Address at;
    Combiner combiner;
    if (!tj_attr_combiner(r, tj_require_attr(r, op, "kind"), operand.type, &combiner) ||
        !find_stored_element(r, op, &at))
        return false;
    Update update;
    Val old = begin_update(r, &update, at, operand.type);
    end_update(r, &update, tj_combine(r, combiner, old, operand));
    return tj_result(r, op, old);
}

static bool parse_generic_atomic_rmw(Reader *r, Operation *op)
{
    return parse_element(r, op) && tj_parse_memref_type(r, op, 0) && tj_parse_last_region(r, op);
}

static bool accesses_memory_after(const Builder *b, Value first)
{
    for (Value value = first; value < b->function.num_ops; value++) {
        const Op *op = tj_build_op(b, value);
        if (op->effects & (EFFECT_READS | EFFECT_WRITES))
            return true;
    }
    return false;
}

static bool lower_generic_atomic_rmw(Reader *r, Operation *op)
{
    if (!tj_require_operands(r, op, 1) || !tj_check_ranked(r, op->operands.at[0].type))
        return false;
    TypeRef element = op->operands.at[0].type->element;
    if (!is_atomic_type(element))
        return tj_needs_rewrite(r, op->start, "an atomic update of such an element");
    Address at;
    if (!find_element(r, op, 0, &at))
        return false;
    Update update;
    Val old = begin_update(r, &update, at, element);
    RegionCall body = {.args = {&old, 1}, .terminator = "memref.atomic_yield"};
    Value first = r->builder.function.num_ops;
    if (!tj_read_region(r, op, 0, &body) ||
        !tj_check_types(r, body.yielded, &element, 1, "yielded values"))
        return false;
    if (r->unverified_bytes && accesses_memory_after(&r->builder, first))
        return tj_op_error(r, "may run its region many times, so that cannot have side effects");
    end_update(r, &update, body.yielded.at[0]);
    return tj_result(r, op, old);
}

static bool parse_copy(Reader *r, Operation *op)
{
    return tj_parse_operand(r, op) && tj_expect(r, ',') && tj_parse_operand(r, op) &&
           tj_parse_attr_dict(r, op) && tj_resolve(r, op, 0, tj_parse_colon_type(r)) &&
           tj_expect_word(r, "to") && tj_resolve(r, op, 1, tj_parse_type(r));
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

static void copy_run(Reader *r, Address to, Address from, Value size_bytes)
{
    Value args[] = {tj_address_value(r, to), tj_address_value(r, from), size_bytes};
    int64_t known;
    if (tj_is_const(r, size_bytes, &known) && known >= 0)
        tj_copy_bytes(r, args[0], args[1], (uint64_t)known);
    else
        tj_call_runtime(r, "memcpy", TY_VOID, args, 3);
}

/* Loops over the outer dimensions, and copies what is contiguous in both as one run. */
static bool copy_ranked(Reader *r, const Val *source, const Val *target)
{
    TypeRef element = source->type->element;
    uint32_t rank = source->type->rank;
    uint32_t in_source = num_contiguous_dims(source->type);
    uint32_t in_target = num_contiguous_dims(target->type);
    uint32_t depth = rank - (in_source < in_target ? in_source : in_target);
    Value run_bytes = tj_i64(r, (int64_t)element->size_bytes);
    for (uint32_t i = depth; i < rank; i++)
        run_bytes = tj_index_mul(r, run_bytes, tj_memref_size(r, source, i));

    Loop *loops = TJ_NEW(&r->local, Loop, depth);
    Address from = tj_memref_start(r, source);
    Address to = tj_memref_start(r, target);
    Vals none = {0};
    for (uint32_t i = 0; loops && i < depth; i++) {
        loops[i] = tj_counting_loop(r, tj_memref_size(r, source, i));
        if (!tj_begin_loop(r, &loops[i], none))
            return false;
        Value position = loops[i].params[0].one;
        from = tj_address_step(r, from, position, tj_memref_stride(r, source, i), element);
        to = tj_address_step(r, to, position, tj_memref_stride(r, target, i), element);
    }
    copy_run(r, to, from, run_bytes);
    for (uint32_t i = depth; loops && i > 0; i--)
        if (!tj_end_loop(r, &loops[i - 1], &none))
            return false;
    return loops != NULL;
}

/* The address of a rank and a descriptor's address, as the runner's library takes a memref. */
static Value spill_as_unranked(Reader *r, const Val *memref)
{
    TypeRef type = memref->type;
    Value parts[] = {memref->many[UNRANKED_RANK], memref->many[UNRANKED_DESCRIPTOR]};
    if (type->kind == TYPE_MEMREF) {
        parts[UNRANKED_RANK] = tj_i64(r, type->rank);
        parts[UNRANKED_DESCRIPTOR] = tj_frame_memory(r, type->size_bytes, 8);
        tj_store(r, *memref, parts[UNRANKED_DESCRIPTOR], 0, 0);
    }
    Value address = tj_frame_memory(r, 16, 8);
    tj_build_store(&r->builder, parts[0], address, 0, 0);
    tj_build_store(&r->builder, parts[1], address, 8, 0);
    return address;
}

static bool lower_copy(Reader *r, Operation *op)
{
    const Val *source = &op->operands.at[0];
    const Val *target = &op->operands.at[1];
    if (!tj_check_memref(r, source->type) || !tj_check_memref(r, target->type) ||
        !tj_check_element(r, target->type, source->type->element))
        return false;
    if (source->type->kind == TYPE_MEMREF && target->type->kind == TYPE_MEMREF)
        return tj_check_same_shape(r, source->type, target->type) && copy_ranked(r, source, target);
    Value args[] = {tj_i64(r, (int64_t)source->type->element->size_bytes),
                    spill_as_unranked(r, source), spill_as_unranked(r, target)};
    tj_call_runtime(r, "memrefCopy", TY_VOID, args, 3);
    return true;
}

const OpDef tj_memref_access_ops[] = {
    {"memref.load", parse_load, lower_load, VARIADIC, 0, 0},
    {"memref.store", parse_store, lower_store, VARIADIC, 0, 0},
    {"memref.prefetch", parse_prefetch, lower_prefetch, VARIADIC, 0, 0},
    {"memref.atomic_rmw", parse_atomic_rmw, lower_atomic_rmw, VARIADIC, OP_HAS_RULES, 0},
    {"memref.generic_atomic_rmw", parse_generic_atomic_rmw, lower_generic_atomic_rmw, VARIADIC,
     OP_HAS_REGIONS | OP_HAS_RULES, 0},
    {"memref.atomic_yield", tj_parse_typed_operands, tj_lower_yield, 1, OP_ENDS_BLOCK, 0},
    {"memref.copy", parse_copy, lower_copy, 2, 0, 0},
    {0},
};
