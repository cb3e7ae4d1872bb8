/* Any op, whole: with its attributes, successors and regions, by the same rules as text. */
#include "front/builder/transcript.h"

/* A copy of the caller's tjit_region. */
typedef struct HostRegion {
    tjit_builder *b;
    void (*build)(void *user, tjit_builder *builder, size_t index, tjit_block entry);
    void *user;
    size_t index;
    TypeRef *types; /* NULL if they are not stated */
    uint32_t num_types;
    Passage *text; /* in the transcript, if there is one */
} HostRegion;

static bool check_arguments(Lowerer *l, const HostRegion *host)
{
    if (host->types && !tj_check_region_args(l, host->num_types))
        return false;
    for (uint32_t i = 0; host->types && i < host->num_types; i++)
        if (!tj_check_region_arg(l, NULL, i, host->types[i]))
            return false;
    return true;
}

static bool check_end(tjit_builder *b, const RegionCall *call)
{
    Lowerer *l = tj_lowerer_of(b);
    if (b->nesting)
        return TJ_INVALID(b, "a loop or a choice is still open; call tjit_build_end()");
    if (!call->is_block_ended && l->ir.block && !(call->may_omit_yield && !call->terminator))
        return tj_lack_terminator(l, NULL);
    return call->parent || tj_builder_check_blocks(b);
}

static void build_region(const HostRegion *host, const RegionCall *call, tjit_block entry)
{
    tjit_builder *b = host->b;
    Pen outer = host->text ? tj_record_region(b, host->text, call, entry) : (Pen){0};
    host->build(host->user, b, host->index, entry);
    if (host->text)
        b->transcript->pen = outer;
}

static bool read_region(Lowerer *l, const Operation *op, const Region *region, RegionCall *call)
{
    (void)op;
    /* A module's ops reset the arena that it is in. */
    const HostRegion host = *(const HostRegion *)region->source;
    tjit_builder *b = host.b;
    if (call ? !check_arguments(l, &host)
             : host.num_types && !tj_op_error(l, "takes no arguments on its region"))
        return false;
    struct Nesting *nesting = b->nesting;
    uint32_t outer = b->open_region;
    bool is_lenient = l->is_lenient;
    b->nesting = NULL;
    b->open_region = tj_builder_serial(b);
    l->is_lenient = true;
    l->ir.source = b->location - 1;
    tjit_block entry = call ? tj_builder_name_block(b, call->args) : NULL;
    if (host.build && !tj_failed(l->diag))
        build_region(&host, call, entry);
    bool is_read = !tj_failed(l->diag) && (!call || check_end(b, call));
    b->nesting = nesting;
    b->open_region = outer;
    l->is_lenient = is_lenient;
    return is_read;
}

static bool add_region(tjit_builder *b, Operation *op, const tjit_region *given)
{
    Lowerer *l = tj_lowerer_of(b);
    HostRegion *host = TJ_NEW(&l->local, HostRegion, 1);
    if (!host || !tj_builder_has_array(b, given->argument_types, given->num_arguments))
        return false;
    *host = (HostRegion){
        b,   given->build, given->user, op->regions.count, NULL, (uint32_t)given->num_arguments,
        NULL};
    if (given->argument_types && !(host->types = TJ_NEW(&l->local, TypeRef, host->num_types)))
        return false;
    for (uint32_t i = 0; i < host->num_types; i++)
        if (!(host->types[i] = tj_builder_any_type(b, given->argument_types[i])))
            return false;
    Region region = {.read = read_region,
                     .source = host,
                     .first_value = l->ir.function.num_ops,
                     .is_empty = !given->build};
    return TJ_PUSH(l->scratch, op->regions, region);
}

TJ_APART static bool add_structure(tjit_builder *b, Operation *op, const tjit_operation *given)
{
    Lowerer *l = tj_lowerer_of(b);
    if (!tj_builder_has_array(b, given->successors, given->num_successors) ||
        !tj_builder_has_array(b, given->regions, given->num_regions))
        return false;
    for (size_t i = 0; i < given->num_successors; i++) {
        OpSuccessor successor = {.label = tj_builder_label(b, given->successors[i])};
        if (!successor.label || !TJ_PUSH(l->scratch, op->successors, successor))
            return false;
    }
    for (size_t i = 0; i < given->num_regions; i++)
        if (!add_region(b, op, &given->regions[i]))
            return false;
    return true;
}

TJ_APART static const Form *make_form(tjit_builder *b, Operation *op, tjit_op handle,
                                      BuiltAttr *built)
{
    Lowerer *l = tj_lowerer_of(b);
    const AttrRecord *record =
        built ? tj_attr_record(built->attr) : &(AttrRecord){.kind = ATTR_DICTIONARY};
    if (!record || record->kind != ATTR_DICTIONARY)
        TJ_MISUSE(b, "an operation's attributes must come from tjit_build_dictionary()");
    if (tj_failed(l->diag) || !tj_builder_add_own_attrs(l, op, handle))
        return NULL;
    for (uint32_t i = 0; record && i < record->count; i++)
        if (!TJ_PUSH(l->scratch, op->attrs, record->items[i]))
            return NULL;
    const Form *form = tj_new_form(l, op);
    if (built)
        *built = (BuiltAttr){built->attr, handle, form};
    return form;
}

/* NULL after an error. */
static const Form *form_of(tjit_builder *b, Operation *op, const tjit_operation *given)
{
    static const Form empty;
    tjit_op handle = given->op;
    if (!given->attrs)
        return handle->attrs || handle->needs_attrs ? make_form(b, op, handle, NULL) : &empty;
    BuiltAttr *built = tj_builder_attr(b, given->attrs);
    return !built ? NULL : built->op == handle ? built->form : make_form(b, op, handle, built);
}

static bool describe(tjit_builder *b, Operation *op, const tjit_operation *given, const Form *form)
{
    Lowerer *l = tj_lowerer_of(b);
    if (!tj_builder_add_operands(b, op, given->operands, given->num_operands) ||
        (TJ_UNLIKELY(!given->result_types || given->num_results > 1) &&
         !tj_builder_has_array(b, given->result_types, given->num_results)))
        return false;
    for (size_t i = 0; i < given->num_results; i++)
        if (!tj_add_result_type(l, op, tj_builder_any_type(b, given->result_types[i])))
            return false;
    return tj_apply_form(l, op, form) &&
           (!(given->num_successors | given->num_regions) || add_structure(b, op, given));
}

tjit_value tj_builder_name_results(tjit_builder *b, const Operation *op)
{
    b->first_result = b->values.count;
    b->num_results = op->results.count;
    for (uint32_t i = 0; i < op->results.count; i++)
        tj_builder_define_in(b, op->results.at[i], tj_defining_block(tj_lowerer_of(b)));
    return b->num_results && !tj_failed(&b->diag) ? tj_handle(b->function_serial, b->first_result)
                                                  : NULL;
}

static bool check_operation(tjit_builder *b, const tjit_operation *given)
{
    if (!tj_in_module(b))
        return false;
    if (!given || given->size != sizeof *given ||
        given->flags & ~(uint64_t)TJIT_OPERATION_HOST_TYPES)
        return TJ_MISUSE(b, "an operation needs its size, and only known flags");
    return tj_builder_check_op(b, given->op);
}

/* One that belongs in a module ends a function from tjit_build_function(). */
static bool make_way(tjit_builder *b, const OpDef *def)
{
    Lowerer *l = tj_lowerer_of(b);
    if (def && def->traits & TRAIT_IN_MODULE && !b->num_open && !tj_builder_end_function(b))
        return false;
    if (l->region) {
        b->op_number++;
        return TJ_LIKELY(l->ir.block && !l->region->is_block_ended) ||
               TJ_INVALID(b, "the block already has its terminator; call tjit_build_enter() first");
    }
    tj_builder_begin_values(b);
    l->is_outermost = !b->num_open;
    return true;
}

static Operation *begin_operation(Lowerer *l, tjit_op handle)
{
    Operation *op = tj_take_operation(l);
    if (op) {
        tj_clear_operation(op);
        op->def = handle->def;
        op->start = handle->name;
        op->is_generic = true;
        l->op = op;
    }
    return op;
}

/* Its calls have passed their arguments in another way, and cannot be built again. */
static bool check_hindsight(tjit_builder *b)
{
    return !b->lowering.hindsight.is_news ||
           tj_unsupported(tj_lowerer_of(b), "has attributes that an earlier call needed; give it "
                                            "to tjit_build_announce() first");
}

/* `*results` gets the place for their names. */
TJ_APART static bool record(tjit_builder *b, const Operation *op, const tjit_operation *given,
                            Passage **results)
{
    Blanks blanks = tj_record_operation(b, given, op);
    for (uint32_t i = 0; blanks.regions && i < op->regions.count; i++)
        ((HostRegion *)op->regions.at[i].source)->text = &blanks.regions[i];
    *results = blanks.results;
    return !tj_failed(&b->diag);
}

static bool lower(tjit_builder *b, Operation *op, const tjit_operation *given)
{
    Lowerer *l = tj_lowerer_of(b);
    tjit_op handle = given->op;
    BlockId block = l->ir.block;
    Value first = l->ir.function.num_ops;
    if (TJ_UNLIKELY(op->def && op->def->traits & (TRAIT_REGIONS | TRAIT_IN_MODULE)))
        l->ir.source = tj_builder_source(b, (Text){handle->name, (size_t)handle->name_length});
    l->is_lenient = given->flags & TJIT_OPERATION_HOST_TYPES;
    b->num_open++;
    const Form *form = form_of(b, op, given);
    Passage *results = NULL;
    bool is_lowered =
        form && describe(b, op, given, form) &&
        (!tj_is_recording(b) || record(b, op, given, &results)) &&
        ((op->def && tj_lower_whole(l, op)) ||
         (tj_builder_lower_otherwise(b, op, given->attrs ? (const void *)form : handle) &&
          tj_check_each_result(l, op)));
    if (TJ_UNLIKELY(results))
        tj_record_results(b, results, op->results.count);
    b->num_open--;
    l->is_lenient = true;
    if (TJ_UNLIKELY(l->ir.block != block) && block && l->ir.block && !given->num_regions)
        tj_builder_claim_ops(b, handle, first);
    return is_lowered && (l->region || check_hindsight(b));
}

tjit_value tjit_build_operation(tjit_builder *builder, const tjit_operation *operation)
{
    if (!check_operation(builder, operation) || !make_way(builder, operation->op->def))
        return NULL;
    Lowerer *l = tj_lowerer_of(builder);
    Operation *outer = l->op;
    Operation *op = begin_operation(l, operation->op);
    if (!op || !lower(builder, op, operation))
        return NULL;
    l->op = outer;
    l->ir.source = builder->location - 1;
    tj_give_back(l, op);
    if (l->region)
        return tj_builder_name_results(builder, op);
    tj_builder_begin_values(builder);
    l->result->num_ops++;
    tj_arena_reset(&l->local);
    return NULL;
}

tjit_value tjit_build_result(tjit_builder *builder, size_t index)
{
    if (!tj_in_module(builder))
        return NULL;
    if (index < builder->num_results)
        return tj_handle(builder->function_serial, builder->first_result + (uint32_t)index);
    TJ_MISUSE(builder, "the latest operation has no result %zu, only %u", index,
              builder->num_results);
    return NULL;
}

void tjit_build_announce(tjit_builder *builder, const tjit_operation *function)
{
    if (!check_operation(builder, function))
        return;
    Lowerer *l = tj_lowerer_of(builder);
    Operation *outer = l->op;
    Operation *op = begin_operation(l, function->op);
    const Form *form = op ? form_of(builder, op, function) : NULL;
    if (!form || !tj_apply_form(l, op, form) || !tj_announce_function(l, op))
        return;
    l->op = outer;
    tj_give_back(l, op);
}
