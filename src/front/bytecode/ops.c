/* The ops, blocks and regions of bytecode. Values are numbered: a region's own take the numbers
 * after those of the regions around it, from 0 again inside an op that is isolated from above. */
#include "dialects/dialects.h"
#include "foreign/foreign.h"
#include "front/bytecode/decoder.h"
#include "front/read.h"

/* A region that is being read. */
typedef struct Frame {
    struct Frame *outer;
    Stream start;
    uint32_t first_slot, next_slot, end_slot;
    uint32_t num_blocks;
    uint32_t *labels; /* by block; 0 until it is mentioned */
} Frame;

/* The regions of one op. Unless they are isolated, only reading the last shows where the op ends.
 */
typedef struct Regions {
    Decoder *d;
    Stream last;
    const uint8_t *after_last; /* once it has been read */
    bool is_isolated;
} Regions;

enum { BASE_ALLOWANCE_BYTES = 16 << 20, ALLOWANCE_PER_BYTE = 64 };

static RegionReader read_region;

bool tj_decoder_damaged(Decoder *d, const Stream *s, const char *what)
{
    d->l->result->is_final |= !tj_failed(d->l->diag);
    return tj_damaged(&d->file, s, what);
}

bool tj_charge(Decoder *d, uint64_t size_bytes)
{
    if (size_bytes <= d->allowance) {
        d->allowance -= size_bytes;
        return true;
    }
    d->l->result->is_final |= !tj_failed(d->l->diag);
    return tj_past_limit(d->l, "the bytecode's shared types and attributes expand to more than "
                               "16 MiB and 64 times its size");
}

static const void *place_of_use(const Lowerer *l)
{
    return (const void *)(uintptr_t)l->ir.source;
}

static void blame_use(Lowerer *l, const void *place)
{
    tj_fail(l->diag, TJIT_ERR_INPUT, (uint32_t)(uintptr_t)place,
            "a value does not dominate this use: some path gets here first");
}

/* An operand has no type in bytecode, so its region is searched for that of its definition. */
TJ_APART static bool use_early(Decoder *d, Stream *s, uint32_t index, TypedValue *operand)
{
    Lowerer *l = d->l;
    const Frame *frame = d->frame;
    while (index < frame->first_slot)
        frame = frame->outer;
    Numbered *slot = &d->slots.at[index];
    Stream region = frame->start;
    if (!slot->type && !tj_skip_encoded_region(d, &region, d->slots.at + frame->first_slot,
                                               frame->end_slot - frame->first_slot))
        return false;
    TypeRef type = tj_type_at(d, s, slot->type - 1);
    if (!type || !l->function_type || tj_only_evaluates(l->region))
        return tj_error_at(l, NULL, "a value is used before it is defined");
    if (!(type->is_native || tj_refuse_type(l, NULL, type)) ||
        !tj_make_placeholder(l, operand, type) ||
        !TJ_PUSH(l->scratch, d->early_uses,
                 (EarlyUse){*operand, {0, l->ir.block, place_of_use(l)}, slot->forward}))
        return false;
    slot->forward = d->early_uses.count;
    return true;
}

static inline bool take_operand(Decoder *d, Stream *s, TypedValue *operand)
{
    Lowerer *l = d->l;
    uint64_t number = tj_take_number(s);
    if (TJ_UNLIKELY(number >= d->slots.count - d->first_slot))
        return tj_decoder_damaged(d, s, "a value's number");
    Numbered *slot = &d->slots.at[d->first_slot + number];
    if (TJ_UNLIKELY(!slot->value.type))
        return use_early(d, s, d->first_slot + (uint32_t)number, operand);
    *operand = slot->value;
    if (TJ_UNLIKELY(operand->type->is_boxed))
        tj_note_box_use(l, *operand);
    if (!tj_needs_note(l, slot->block, slot->noted_block))
        return true;
    slot->noted_block = l->ir.block;
    return TJ_PUSH(l->scratch, l->uses, (BlockUse){slot->block, l->ir.block, place_of_use(l)});
}

TJ_APART static bool fill_early_uses(Decoder *d, Numbered *slot)
{
    for (; slot->forward; slot->forward = d->early_uses.at[slot->forward - 1].next) {
        EarlyUse *early = &d->early_uses.at[slot->forward - 1];
        early->use.definition = slot->block;
        if (!tj_fill_placeholder(d->l, &early->placeholder, &slot->value, early->use))
            return false;
    }
    return true;
}

static inline bool define(Decoder *d, const Stream *s, const TypedValue *values, uint32_t count)
{
    if (!count)
        return true;
    Frame *frame = d->frame;
    if (TJ_UNLIKELY(count > frame->end_slot - frame->next_slot))
        return tj_decoder_damaged(d, s, "the number of a region's values");
    for (uint32_t i = 0; i < count; i++) {
        Numbered *slot = &d->slots.at[frame->next_slot++];
        slot->value = values[i];
        slot->block = slot->noted_block = tj_defining_block(d->l);
        if (TJ_UNLIKELY(slot->forward) && !fill_early_uses(d, slot))
            return false;
    }
    return true;
}

TJ_APART static KnownName *learn_name(Decoder *d, const Stream *s, uint64_t index)
{
    Lowerer *l = d->l;
    if (index >= d->file.op_names.count || s->is_cut) {
        tj_decoder_damaged(d, s, "an op's name");
        return NULL;
    }
    const OpName *name = &d->file.op_names.at[index];
    Chars whole = {0};
    if (!tj_append(l->scratch, &whole, name->dialect) ||
        !tj_append_string(l->scratch, &whole, ".") || !tj_append(l->scratch, &whole, name->name))
        return NULL;
    Text text = {whole.at, whole.count};
    const OpSchema *schema = name->is_registered ? tj_find_schema(text) : NULL;
    if (l->options->is_strict && !tj_check_lowered(l, text.at, text))
        return NULL;
    if (!schema) {
        tj_rewrite_for(l, &(Operation){.start = text.at});
        return NULL;
    }
    d->names[index] = (KnownName){text.at, tj_find_row(text), schema, NULL};
    return &d->names[index];
}

static inline bool take_result_types(Decoder *d, Stream *s, Operation *op)
{
    /* Nearly always there is one, of a type that is known and has a number of one byte. */
    enum { ONE = 1 << 1 | 1 };
    const uint8_t *at = s->at;
    if (TJ_LIKELY(tj_bytes_left(s) >= 2 && at[0] == ONE && at[1] & 1 &&
                  at[1] >> 1 < d->file.num_types && d->types[at[1] >> 1])) {
        s->at += 2;
        op->result_types.at[0] = d->types[at[1] >> 1]; /* an Operation starts with room */
        op->result_types.count = 1;
        return true;
    }
    for (uint32_t count = tj_take_count(s); count--;)
        if (!tj_add_result_type(d->l, op, tj_take_type(d, s)))
            return false;
    return true;
}

static inline bool take_operands(Decoder *d, Stream *s, Operation *op)
{
    Lowerer *l = d->l;
    uint32_t count = tj_take_count(s);
    if (!TJ_RESERVE(l->scratch, op->operands, count))
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (!take_operand(d, s, &op->operands.at[i]))
            return false;
    op->operands.count = count;
    return true;
}

static uint32_t label_of(Decoder *d, uint32_t block)
{
    uint32_t *label = &d->frame->labels[block];
    return *label ? *label : (*label = tj_new_label(d->l, NULL, block == 0));
}

static bool take_successors(Decoder *d, Stream *s, Operation *op)
{
    for (uint32_t count = tj_take_count(s); count--;) {
        uint64_t block = tj_take_number(s);
        if (block >= d->frame->num_blocks)
            return tj_decoder_damaged(d, s, "a block's number");
        OpSuccessor successor = {.label = label_of(d, (uint32_t)block)};
        if (!successor.label || !TJ_PUSH(d->l->scratch, op->successors, successor))
            return false;
    }
    return true;
}

static bool take_regions(Decoder *d, Stream *s, Operation *op, Regions *regions)
{
    uint64_t header = tj_take_number(s);
    *regions = (Regions){.d = d, .is_isolated = header & 1};
    regions->last = regions->is_isolated ? tj_take_section(&d->file, s, SECTION_IR) : *s;
    for (uint64_t i = 0; i < header >> 1 && !s->is_cut; i++) {
        if (i && !tj_skip_encoded_region(d, &regions->last, NULL, 0))
            return false;
        Stream own = regions->last;
        Region region = {.read = read_region,
                         .source = regions,
                         .at = own.at,
                         .first_value = d->l->ir.function.num_ops,
                         .is_empty = !tj_take_number(&own)};
        if (!TJ_PUSH(d->l->scratch, op->regions, region))
            return false;
    }
    return true;
}

TJ_WITHIN static inline bool lower(Decoder *d, const Stream *s, Operation *op, const void *form)
{
    Lowerer *l = d->l;
    if (TJ_UNLIKELY(s->is_cut))
        return tj_decoder_damaged(d, s, "an op");
    if (TJ_LIKELY(op->def && tj_lower_whole(l, op)))
        return true;
    if (op->def && !l->is_declined)
        return tj_op_error(l, "is not well formed");
    return !tj_failed(l->diag) && tj_lower_foreign(l, op, form) && tj_check_each_result(l, op);
}

TJ_APART static bool lower_with_regions(Decoder *d, Stream *s, Operation *op)
{
    Regions regions;
    if (!take_regions(d, s, op, &regions) || !lower(d, s, op, NULL))
        return false;
    if (regions.is_isolated || !op->regions.count)
        return true;
    s->at = regions.after_last ? regions.after_last : regions.last.at;
    return regions.after_last || tj_skip_encoded_region(d, s, NULL, 0);
}

static bool read_op(Decoder *d, Stream *s, Operation *op)
{
    Lowerer *l = d->l;
    uint64_t index = tj_take_small_number(s);
    KnownName *name = TJ_LIKELY(index < d->file.op_names.count && d->names[index].whole)
                          ? &d->names[index]
                          : learn_name(d, s, index);
    if (!name)
        return false;
    op->def = name->def;
    op->start = name->whole;
    op->is_generic = true;
    l->op = op;
    unsigned has = tj_take_byte(s);
    tj_skip_number(s); /* its location, which origin.c finds again */
    const Form *form = tj_take_form(d, s, name, has);
    if (!form || (has & HAS_RESULTS && !take_result_types(d, s, op)) ||
        (has & HAS_OPERANDS && !take_operands(d, s, op)) || !tj_apply_form(l, op, form) ||
        (has & HAS_SUCCESSORS && !take_successors(d, s, op)))
        return false;
    if (TJ_UNLIKELY(has & HAS_USE_ORDERS))
        tj_skip_use_orders(s, op->result_types.count);
    return has & HAS_REGIONS ? lower_with_regions(d, s, op) : lower(d, s, op, form);
}

/* `call` is NULL in a module. */
static bool read_ops(Decoder *d, Stream *s, uint64_t count, const RegionCall *call)
{
    Lowerer *l = d->l;
    Operation *outer = l->op;
    Operation *op = tj_take_operation(l);
    if (!op)
        return false;
    for (l->result->num_ops += (uint32_t)count; count; count--) {
        if (TJ_UNLIKELY(call && call->is_block_ended))
            return tj_error_at(l, NULL, "an op follows the terminator of its block");
        tj_clear_operation(op);
        l->ir.source = (uint32_t)(s->at - d->file.sections[SECTION_IR].at);
        if (!read_op(d, s, op))
            return false;
        l->op = outer;
        if (!define(d, s, op->results.at, op->results.count))
            return false;
    }
    tj_give_back(l, op);
    return true;
}

/* Their types, in Lowerer.local. NULL after an error. */
static TypedValue *take_arguments(Decoder *d, Stream *s, bool has_any, uint32_t *count)
{
    *count = has_any ? tj_take_count(s) : 0;
    TypedValue *args = TJ_NEW(&d->l->local, TypedValue, *count);
    for (uint32_t i = 0; args && i < *count; i++) {
        uint64_t number = tj_take_number(s);
        TypeRef type = args[i].type = tj_type_at(d, s, number >> 1);
        if (!type || !(type->is_native || tj_refuse_type(d->l, NULL, type)))
            return NULL;
        if (number & 1)
            tj_skip_number(s); /* its location */
    }
    if (has_any && tj_take_byte(s))
        tj_skip_use_orders(s, *count);
    return args;
}

static bool begin_block(Decoder *d, Stream *s, uint32_t block, bool has_args)
{
    Lowerer *l = d->l;
    uint32_t count;
    TypedValue *args = take_arguments(d, s, has_args, &count);
    if (!args)
        return false;
    if (block) {
        tj_next_block(l);
        uint32_t label = label_of(d, block);
        return label && tj_begin_label(l, label, args, count, NULL) && define(d, s, args, count);
    }
    if (!tj_check_region_args(l, count))
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (!tj_check_region_arg(l, NULL, i, args[i].type))
            return false;
    return define(d, s, l->region->args.at, count);
}

static bool read_blocks(Decoder *d, Stream *s, RegionCall *call)
{
    Lowerer *l = d->l;
    Frame *frame = d->frame;
    if (!frame->num_blocks)
        return tj_check_region_args(l, 0) &&
               ((call->may_omit_yield && !call->terminator) || tj_lack_terminator(l, NULL));
    if (!(frame->labels = TJ_NEW_ZEROED(&l->local, uint32_t, frame->num_blocks)))
        return false;
    for (uint32_t block = 0; block < frame->num_blocks; block++) {
        uint64_t header = tj_take_small_number(s);
        if (!begin_block(d, s, block, header & 1) || !read_ops(d, s, header >> 1, call))
            return false;
        if (!call->is_block_ended && !(call->may_omit_yield && !call->terminator && !block))
            return tj_lack_terminator(l, NULL);
    }
    return true;
}

static bool is_at_dropped_script(const Decoder *d, Stream s)
{
    uint64_t index = tj_take_number(&s);
    return index < d->file.op_names.count &&
           tj_text_is(d->file.op_names.at[index].dialect, "transform") &&
           !(tj_take_byte(&s) & HAS_RESULTS) && tj_drops_scripts(d->l);
}

/* One block with no arguments, which is also the form of the whole file. */
static bool read_module_block(Decoder *d, Stream *s)
{
    uint64_t header = tj_take_number(s);
    if (header & 1 || d->frame->num_blocks > 1)
        return tj_error_at(d->l, NULL, "a module has one block, with no arguments");
    d->frame->num_blocks = 0;
    for (uint64_t count = header >> 1; count--;) {
        if (!(is_at_dropped_script(d, *s) ? tj_skip_encoded_op(d, s) : read_ops(d, s, 1, NULL)))
            return false;
        d->early_uses.count = 0;
        tj_arena_reset(&d->l->local);
    }
    return true;
}

static bool read_region(Lowerer *l, const Operation *op, const Region *region, RegionCall *call)
{
    (void)op;
    Regions *regions = region->source;
    Decoder *d = regions->d;
    Stream s = {region->at, regions->last.end, false};
    Frame frame = {
        .outer = d->frame, .start = s, .first_slot = d->slots.count, .next_slot = d->slots.count};
    frame.num_blocks = tj_take_count(&s);
    uint32_t num_values = frame.num_blocks ? tj_take_count(&s) : 0;
    uint32_t outer_first = d->first_slot, num_labels = l->labels.count;
    /* Each value of each open region takes a byte of its own. */
    if (s.is_cut || frame.first_slot + num_values > l->options->length)
        return tj_decoder_damaged(d, &s, "a region");
    if (!TJ_RESERVE(l->scratch, d->slots, num_values + 1))
        return false;
    memset(d->slots.at + frame.first_slot, 0, num_values * sizeof(Numbered));
    frame.end_slot = d->slots.count += num_values;
    d->first_slot = regions->is_isolated ? frame.first_slot : outer_first;
    d->frame = &frame;
    bool is_read = call ? read_blocks(d, &s, call) : !frame.num_blocks || read_module_block(d, &s);
    d->frame = frame.outer;
    d->first_slot = outer_first;
    d->slots.count = frame.first_slot;
    l->labels.count = num_labels;
    if (region->at == regions->last.at)
        regions->after_last = s.at;
    return is_read && ((!s.is_cut && frame.next_slot == frame.end_slot) ||
                       tj_decoder_damaged(d, &s, "a region"));
}

bool tj_read_bytecode(Lowerer *l)
{
    Text bytes = {l->options->text, l->options->length};
    if (!tj_is_native_bytecode(bytes))
        return tj_needs_rewrite(l, NULL, "bytecode that another version of MLIR wrote");
    Frame top = {0};
    Decoder d = {.l = l, .file = {.diag = l->diag, .arena = l->scratch}, .frame = &top};
    if (!tj_open_bytecode(&d.file, bytes))
        return !(l->result->is_final = true);
    d.types = TJ_NEW_ZEROED(l->scratch, TypeRef, d.file.num_types);
    d.attr_numbers = TJ_NEW_ZEROED(l->scratch, uint32_t, d.file.num_attrs);
    d.names = TJ_NEW_ZEROED(l->scratch, KnownName, d.file.op_names.count);
    d.latest_forms = TJ_NEW_ZEROED(l->scratch, KnownForm, d.file.properties.count);
    d.allowance = BASE_ALLOWANCE_BYTES + (uint64_t)ALLOWANCE_PER_BYTE * bytes.length;
    l->blame_use = blame_use;
    l->is_outermost = true;
    Stream ir = d.file.sections[SECTION_IR], *s = &ir;
    if (s->at == s->end || *s->at != (1 << 2 | 1)) /* one op, and no arguments */
        return tj_decoder_damaged(&d, s, "its outermost op");
    if (tj_failed(l->diag) || !read_module_block(&d, s))
        return false;
    if (l->options->needs_module && !l->has_outer_module)
        return tj_refuse_implicit_module(l, NULL);
    return tj_finish_module(l);
}
