/* Copies a loop to a part, which finds its inputs in a frame record.
 *
 * The passes tell arguments, allocations and frame memory apart by where their addresses come from,
 * and know nothing of one that is loaded. So a loop that uses such *objects* gets them as
 * parameters, from a part that only loads them. */
#include "lower/parallel/state.h"

#include <stdio.h>

enum { FRAME, FIRST, END, NUM_PART_PARAMS, MAX_OBJECTS = 32 };

typedef struct Input {
    Value value;     /* in the function; for frame memory, the address of its start */
    Value copy;      /* in the part */
    uint32_t offset; /* in the record */
    bool is_object, is_restricted;
} Input;

typedef struct Outliner {
    Sharer *s;
    IrBuilder *b;
    TJ_ARRAY(Input) inputs;
    uint32_t record_bytes, num_objects;

    NameMap copies; /* by kind and id. That of a shared slot is its input, plus 1 */
} Outliner;

typedef enum CopyKind { OF_VALUE, OF_BLOCK, OF_SLOT, NUM_COPY_KINDS } CopyKind;

static uint32_t copy_of(const Outliner *o, CopyKind kind, uint32_t id)
{
    return tj_map_find(&o->copies, id * NUM_COPY_KINDS + kind, (Text){"", 0});
}

static uint32_t note_copy(Outliner *o, CopyKind kind, uint32_t id, uint32_t copy)
{
    if (copy)
        tj_map_add(&o->copies, &o->s->function_memory, id * NUM_COPY_KINDS + kind, (Text){"", 0},
                   copy);
    return copy;
}

static Type stored_type(Type type)
{
    return type == TY_I1 ? TY_I8 : type;
}

static void add_input(Outliner *o, Value value)
{
    const Lowerer *l = o->s->l;
    const Op *op = tj_ir_op(&l->ir, value);
    bool is_argument = op->code == OP_PARAM && o->s->homes[value] == ENTRY_BLOCK;
    Input input = {.value = value, .offset = o->record_bytes};
    input.is_restricted = op->code == OP_SLOT || (is_argument && op->aux == PARAM_NO_ALIAS) ||
                          (op->code == OP_CALL &&
                           tj_is_library_function(l->module, tj_callee_of(l->module, o->s->f, op),
                                                  "malloc calloc aligned_alloc"));
    input.is_object = (input.is_restricted || (is_argument && op->type == TY_I64)) &&
                      o->num_objects < MAX_OBJECTS && !o->s->mark->trip_work;
    o->num_objects += input.is_object;
    o->record_bytes += (tj_type_bytes(op->type) + 7) / 8 * 8;
    TJ_PUSH(&o->s->function_memory, o->inputs, input);
}

/* Those that are not floating come first, in order. */
static void list_inputs(Outliner *o)
{
    Sharer *s = o->s;
    for (const Value *value = s->inputs.at; value < s->inputs.at + s->inputs.count; value++)
        if (s->homes[*value])
            add_input(o, *value);
    for (const Value *value = s->inputs.at; value < s->inputs.at + s->inputs.count; value++) {
        const Op *op = &s->f->ops[*value];
        if (op->code == OP_SLOT && op->b < s->mark->first_slot && !copy_of(o, OF_SLOT, op->b)) {
            add_input(o, tj_ir_slot_address(&s->l->ir, op->b, 0));
            note_copy(o, OF_SLOT, op->b, o->inputs.count);
        }
    }
}

static Value store_inputs(const Outliner *o)
{
    IrBuilder *b = &o->s->l->ir;
    Value record = tj_ir_slot(b, o->record_bytes ? o->record_bytes : 8, 8);
    for (const Input *input = o->inputs.at; input < o->inputs.at + o->inputs.count; input++) {
        Value value = input->value;
        if (tj_ir_type(b, value) == TY_I1)
            value = tj_ir_unary(b, OP_ZEXT, TY_I8, value);
        tj_ir_store(b, value, record, input->offset, 0);
    }
    return record;
}

static Value load_input(const Outliner *o, Value record, const Input *input)
{
    Type type = tj_ir_type(&o->s->l->ir, input->value);
    Value value = tj_ir_load(o->b, stored_type(type), record, input->offset, 0);
    return type == TY_I1 ? tj_ir_unary(o->b, OP_TRUNC, type, value) : value;
}

static SignatureId signature_of_words(Module *module, uint32_t count)
{
    AbiValue params[NUM_PART_PARAMS + MAX_OBJECTS] = {0};
    for (uint32_t i = 0; i < count; i++)
        params[i].type = TY_I64;
    return tj_module_add_signature(module, &(Signature){.params = params, .num_params = count});
}

static void begin_part(Outliner *o, Value *params, uint32_t count)
{
    o->b->source = o->s->l->ir.source;
    tj_ir_begin(o->b, signature_of_words(o->b->module, count));
    for (uint32_t i = 0; i < count; i++)
        params[i] = tj_ir_param(o->b, TY_I64);
}

/* It has the function's place, so that its ops count as that function's own. */
static SymbolId end_part(Outliner *o)
{
    Module *module = o->b->module;
    const Symbol owner = module->symbols.at[o->s->mark->function];
    char name[256];
    (void)snprintf(name, sizeof name, "%.240s.parallel", owner.name);
    tj_ir_return(o->b, NULL, 0);
    Function *function = tj_ir_finish(o->b, module->arena);
    SymbolId id = function ? tj_module_add_symbol(module, name, strlen(name), owner.source) : 0;
    if (id) {
        module->symbols.at[id].kind = SYMBOL_FUNCTION;
        module->symbols.at[id].flags = SYMBOL_PRIVATE | SYMBOL_NO_INLINE;
        module->symbols.at[id].function = function;
    }
    return id;
}

static Value copy_slot_address(Outliner *o, const Op *op)
{
    const Sharer *s = o->s;
    Value known = copy_of(o, OF_SLOT, op->b);
    if (op->b < s->mark->first_slot)
        return tj_ir_binary(o->b, OP_ADD, o->inputs.at[known - 1].copy,
                            tj_ir_const(o->b, TY_I64, (int32_t)op->c));
    Slot slot = s->f->slots[op->b];
    if (!known)
        known = note_copy(o, OF_SLOT, op->b, tj_ir_slot(o->b, slot.size_bytes, slot.align_bytes));
    return tj_ir_slot_address(o->b, tj_ir_op(o->b, known)->b, (int32_t)op->c);
}

static void receive_inputs(Outliner *o, const Value *params)
{
    const Sharer *s = o->s;
    const Value *object = params + NUM_PART_PARAMS;
    for (Input *input = o->inputs.at; input < o->inputs.at + o->inputs.count; input++) {
        input->copy = input->is_object ? *object++ : load_input(o, params[FRAME], input);
        if (input->is_object && input->is_restricted)
            o->b->function.ops[input->copy].aux = PARAM_NO_ALIAS;
    }
    const Input *next = o->inputs.at;
    for (const Value *value = s->inputs.at; value < s->inputs.at + s->inputs.count; value++) {
        const Op *op = &s->f->ops[*value];
        note_copy(o, OF_VALUE, *value,
                  s->homes[*value]      ? next++->copy
                  : op->code == OP_SLOT ? copy_slot_address(o, op)
                                        : tj_ir_copy(o->b, op));
    }
}

static List copy_values(Outliner *o, ListId id)
{
    List list = tj_list(o->s->f, id);
    Value *copies = TJ_NEW(&o->s->function_memory, Value, list.count);
    for (uint32_t i = 0; copies && i < list.count; i++)
        copies[i] = copy_of(o, OF_VALUE, list.at[i]);
    return (List){copies, copies ? list.count : 0};
}

static Op copied_op(Outliner *o, Value value)
{
    const Function *f = o->s->f;
    Op op = f->ops[value];
    for (unsigned i = 0; i < tj_opcodes[op.code].num_values; i++)
        op.in[i] = copy_of(o, OF_VALUE, op.in[i]);
    if (tj_op_is(&op, HAS_LIST)) {
        List list = copy_values(o, op.b);
        op.b = tj_ir_list(o->b, list.at, list.count);
    }
    if (op.code == OP_TABLE)
        op.c = tj_ir_list(o->b, tj_list(f, op.c).at, tj_list(f, op.c).count);
    o->b->source = f->sources[value];
    return op;
}

/* The latch goes on while the next position is below `upper`, and else to `exit`. */
static void copy_block(Outliner *o, BlockId id, Value upper, BlockId exit)
{
    const Function *f = o->s->f;
    Block block = f->blocks[id];
    tj_ir_begin_block(o->b, copy_of(o, OF_BLOCK, id));
    for (Value value = block.first; value + 1 < block.end; value++)
        if (o->s->homes[value])
            note_copy(o, OF_VALUE, value, tj_ir_raw(o->b, copied_op(o, value)));
    Op last = copied_op(o, block.end - 1);
    Successor *edges = TJ_NEW(&o->s->function_memory, Successor, block.num_edges);
    for (uint32_t i = 0; edges && i < block.num_edges; i++) {
        Edge edge = f->edges[block.first_edge + i];
        List args = copy_values(o, edge.args);
        edges[i] = (Successor){copy_of(o, OF_BLOCK, edge.target), args.count, args.at};
    }
    if (tj_failed(o->s->l->diag))
        return;
    if (id == o->s->counting.latch) {
        last.a = tj_ir_compare(o->b, OP_ICMP, ICMP_SLT, edges[0].args[0], upper);
        edges[1].block = exit;
    }
    tj_ir_terminator(o->b, last, edges, block.num_edges);
}

static Value position_of(Outliner *o, Value trip)
{
    const Counting *c = &o->s->counting;
    Value distance = tj_ir_binary(o->b, OP_MUL, trip, copy_of(o, OF_VALUE, c->step));
    return tj_ir_binary(o->b, OP_ADD, distance, copy_of(o, OF_VALUE, c->lower));
}

static SymbolId define_loop(Outliner *o)
{
    const Sharer *s = o->s;
    Value params[NUM_PART_PARAMS + MAX_OBJECTS] = {0};
    begin_part(o, params, NUM_PART_PARAMS + o->num_objects);
    receive_inputs(o, params);
    for (uint32_t i = 0; i < s->blocks.count; i++)
        note_copy(o, OF_BLOCK, s->blocks.at[i], tj_ir_new_block(o->b));
    BlockId exit = tj_ir_new_block(o->b);
    Value lower = position_of(o, params[FIRST]), upper = position_of(o, params[END]);
    tj_ir_jump(o->b, (Successor){copy_of(o, OF_BLOCK, s->counting.header), 1, &lower});
    for (uint32_t i = 0; i < s->blocks.count && !tj_failed(s->l->diag); i++)
        copy_block(o, s->blocks.at[i], upper, exit);
    o->b->source = s->l->ir.source;
    tj_ir_begin_block(o->b, exit);
    return end_part(o);
}

static SymbolId define_loader(Outliner *o, SymbolId loop)
{
    Value args[NUM_PART_PARAMS + MAX_OBJECTS], *next = args + NUM_PART_PARAMS;
    begin_part(o, args, NUM_PART_PARAMS);
    for (const Input *input = o->inputs.at; input < o->inputs.at + o->inputs.count; input++)
        if (input->is_object)
            *next++ = load_input(o, args[FRAME], input);
    tj_ir_call(o->b, tj_ir_symbol(o->b, loop, 0),
               o->b->module->symbols.at[loop].function->signature, args, EFFECT_ANY);
    return end_part(o);
}

Value tj_outline_loop(Sharer *s, SymbolId *part)
{
    Outliner o = {.s = s, .b = &s->part};
    list_inputs(&o);
    *part = tj_failed(s->l->diag) ? 0 : define_loop(&o);
    if (*part && o.num_objects)
        *part = define_loader(&o, *part);
    return store_inputs(&o);
}
