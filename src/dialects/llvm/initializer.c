/* Turns a global's value or region into bytes and addresses.
 *
 * A region is lowered like a function, so the builder folds its scalars. What does not fold, such
 * as the distance between two symbols, is stored by that function, which then runs at start-up.
 * Structs and arrays only note how they were made: a table is built one insertion at a time, and
 * copying it at each would take quadratic time. */
#include "dialects/llvm/llvm.h"
#include "mlir/data.h"
#include "mlir/limits.h"

/* A struct or array, as TypedValue.data; NULL is all zero. */
typedef struct Aggregate {
    enum { FROM_ATTR, FROM_VALUE, FROM_INSERT } origin;
    Attr attr;
    TypedValue value; /* the whole as an ordinary value, or the inserted member */
    uint64_t offset_bytes;
    const struct Aggregate *before;
} Aggregate;

/* A data symbol being filled, latest insertion first. */
typedef struct Image {
    SymbolId symbol;
    uint8_t *bytes;
    uint8_t *is_final; /* for each byte: a later insertion has set it */
    TJ_ARRAY(DataAddress) addresses;
} Image;

typedef struct Evaluation {
    TypeRef type;
    SymbolId symbol; /* 0 for an alias */
    Value result;    /* of an alias */
    bool needs_code;
} Evaluation;

static bool is_lazy(TypeRef type)
{
    return type->kind == TYPE_STRUCT || type->kind == TYPE_ARRAY;
}

/* A large array of zeros then costs no memory until it is used. */
static bool is_zero_attr(Attr attr)
{
    const char *text = tj_attr_text(attr);
    return tj_attr_is_zero_splat(attr) || tj_is_word(text, "#llvm.zero") ||
           tj_is_word(text, "#llvm.undef") || tj_is_word(text, "#llvm.poison");
}

static bool decode_attr(Lowerer *l, Attr attr, TypeRef type, uint8_t *bytes);

static bool decode_list(Lowerer *l, Attr attr, TypeRef type, uint8_t *bytes)
{
    bool is_array = type->kind == TYPE_ARRAY;
    uint64_t count = is_array ? type->count : type->num_members;
    uint64_t index = 0;
    for (AttrWalk walk = tj_attr_walk(l, attr); tj_attr_next(l, &walk); index++) {
        if (index >= count)
            continue;
        TypeRef member = is_array ? type->element : type->members[index].type;
        uint64_t offset = is_array ? index * member->size_bytes : type->members[index].offset_bytes;
        if (!decode_attr(l, walk.value, member, bytes + offset))
            return false;
    }
    return index == count || tj_op_error(l, "has a value with the wrong number of members for %s",
                                         tj_type_text(l, type));
}

/* `bytes` starts as zero. Recurses no deeper than the type. */
static bool decode_attr(Lowerer *l, Attr attr, TypeRef type, uint8_t *bytes)
{
    if (is_zero_attr(attr) || !type->size_bytes)
        return true;
    if (tj_attr_kind(attr) == ATTR_LIST && is_lazy(type))
        return decode_list(l, attr, type, bytes);
    uint64_t count = 1;
    for (; type->kind == TYPE_ARRAY; type = type->element)
        count *= type->count;
    /* Dense complex numbers are lowered to structs of two. */
    if (type->kind == TYPE_STRUCT && type->num_members == 2 &&
        type->members[0].type == type->members[1].type)
        type = tj_type_complex(l, type->members[0].type);
    return type && tj_attr_bytes(l, attr, type, count, bytes);
}

static bool write_attr(Lowerer *l, Image *image, uint64_t offset, Attr attr, TypeRef type)
{
    uint8_t *bytes = TJ_NEW_ZEROED(&l->local, uint8_t, type->size_bytes);
    if (!bytes || !decode_attr(l, attr, type, bytes))
        return false;
    for (uint64_t i = 0; i < type->size_bytes; i++)
        if (!image->is_final[offset + i])
            image->bytes[offset + i] = bytes[i];
    return true;
}

/* Whether `value` is a symbol's address plus a constant. */
static bool match_address(const Lowerer *l, Value value, DataAddress *address)
{
    const Op *op = tj_ir_op(&l->ir, value);
    uint64_t addend = 0;
    int64_t step;
    for (; op->code == OP_ADD && tj_is_const(l, op->b, &step); op = tj_ir_op(&l->ir, op->a))
        addend += (uint64_t)step;
    address->symbol = op->b;
    address->addend = (int64_t)(addend + (uint64_t)(int32_t)op->c);
    return op->code == OP_SYMBOL;
}

static bool write_leaf(Lowerer *l, Image *image, uint64_t offset, TypedValue value)
{
    TypeRef type = value.type;
    if (type->bits && type->bits <= 64) {
        const Op *op = tj_ir_op(&l->ir, value.one);
        DataAddress address = {.offset = offset};
        if (op->code == OP_CONST || op->code == OP_UNDEF) {
            uint64_t bits = (uint64_t)tj_const_bits(op) & UINT64_MAX >> (64 - type->bits);
            memcpy(image->bytes + offset, &bits, (type->bits + 7) / 8);
            return true;
        }
        if (type->bits == 64 && match_address(l, value.one, &address))
            return TJ_PUSH(l->module->arena, image->addresses, address);
    }
    Evaluation *evaluation = l->region->context;
    evaluation->needs_code = true;
    l->module->symbols.at[image->symbol].flags &= ~SYMBOL_READ_ONLY;
    tj_store(l, value, tj_ir_symbol(&l->ir, image->symbol, 0), (int64_t)offset, 0);
    return true;
}

/* An ordinary value, leaf by leaf. Recurses no deeper than the type. */
static bool write_value(Lowerer *l, Image *image, uint64_t offset, TypedValue value)
{
    TypeRef type = value.type;
    if (!type->size_bytes)
        return true;
    if (!is_lazy(type))
        return image->is_final[offset] || write_leaf(l, image, offset, value);
    bool is_array = type->kind == TYPE_ARRAY;
    for (uint64_t i = 0; i < (is_array ? type->count : type->num_members); i++) {
        uint64_t at = is_array ? i * type->element->size_bytes : type->members[i].offset_bytes;
        if (!write_value(l, image, offset + at, tj_extract(l, value, i)))
            return false;
    }
    return true;
}

/* Recurses no deeper than the type. */
static bool write_lazy(Lowerer *l, Image *image, uint64_t offset, TypedValue value)
{
    if (!is_lazy(value.type))
        return write_value(l, image, offset, value);
    const Aggregate *step = value.data;
    for (; step && step->origin == FROM_INSERT; step = step->before) {
        uint64_t at = offset + step->offset_bytes;
        if (!write_lazy(l, image, at, step->value))
            return false;
        memset(image->is_final + at, 1, step->value.type->size_bytes);
    }
    if (!step)
        return true;
    return step->origin == FROM_ATTR ? write_attr(l, image, offset, step->attr, value.type)
                                     : write_value(l, image, offset, step->value);
}

/* NULL after an error, and if the symbol is not to be filled. */
static uint8_t *allocate_bytes(Lowerer *l, SymbolId symbol)
{
    Data *data = l->module->symbols.at[symbol].data;
    if (!tj_admit_data(l, data->size_bytes))
        return NULL;
    uint8_t *bytes = TJ_NEW_ZEROED(l->module->arena, uint8_t, data->size_bytes);
    data->bytes = bytes;
    return bytes;
}

static bool fill_symbol(Lowerer *l, SymbolId symbol, TypedValue value)
{
    if (is_lazy(value.type) && !value.data)
        return true;
    Image image = {.symbol = symbol, .bytes = allocate_bytes(l, symbol)};
    if (!image.bytes)
        return !tj_failed(l->diag);
    image.is_final = TJ_NEW_ZEROED(&l->local, uint8_t, value.type->size_bytes);
    if (!image.is_final || !write_lazy(l, &image, 0, value))
        return false;
    Data *data = l->module->symbols.at[symbol].data;
    data->addresses = image.addresses.at;
    data->num_addresses = image.addresses.count;
    return true;
}

static bool make_lazy(Lowerer *l, TypedValue *value, TypeRef type, Aggregate aggregate)
{
    *value =
        (TypedValue){.type = type, .data = tj_arena_copy(&l->local, &aggregate, sizeof aggregate)};
    return value->data != NULL;
}

/* For an op that takes an aggregate apart: it reads a copy in memory. */
static bool make_ordinary(Lowerer *l, TypedValue *value)
{
    TypeRef type = value->type;
    SymbolId copy = tj_llvm_private_symbol(l, "");
    if (!tj_llvm_define_data(l, copy, type->size_bytes, type->align_bytes) ||
        !fill_symbol(l, copy, *value))
        return false;
    *value = tj_load(l, type, tj_ir_symbol(&l->ir, copy, 0), 0, 0);
    return true;
}

static bool has_side_effects(const OpDef *def)
{
    bool is_common = strncmp(def->name, "llvm.mlir.", strlen("llvm.mlir.")) == 0;
    return !is_common &&
           tj_is_op_among(def,
                          "llvm.load llvm.store llvm.call llvm.alloca llvm.atomicrmw llvm.cmpxchg "
                          "llvm.fence llvm.intr.mem func.call memref.");
}

static bool lower_ordinary(Lowerer *l, Operation *op)
{
    if (tj_needs_verifying(l, op->start) && has_side_effects(op->def))
        return tj_op_error(l, "has side effects, which an initializer cannot have");
    for (uint32_t i = 0; i < op->operands.count; i++)
        if (is_lazy(op->operands.at[i].type) && !make_ordinary(l, &op->operands.at[i]))
            return false;
    if (!tj_lower_op(l, op))
        return false;
    for (TypedValue *result = op->results.at; result != op->results.at + op->results.count;
         result++)
        if (is_lazy(result->type) &&
            !make_lazy(l, result, result->type,
                       (Aggregate){.origin = FROM_VALUE, .value = *result}))
            return false;
    return true;
}

static bool lower_return(Lowerer *l, Operation *op)
{
    Evaluation *evaluation = l->region->context;
    TypedValues values = tj_operands_from(op, 0);
    if (!tj_check_types(l, values, &evaluation->type, 1, "returned values"))
        return false;
    if (!evaluation->symbol)
        evaluation->result = values.at[0].one;
    else if (!fill_symbol(l, evaluation->symbol, values.at[0]))
        return false;
    return tj_yield(l, (TypedValues){values.at, 0});
}

static bool lower_in_region(Lowerer *l, Operation *op)
{
    Text name = {op->def->name, strlen(op->def->name)};
    TypedValue result = {.type = tj_result_type(l, op), .data = NULL};
    if (tj_text_is(name, "llvm.return"))
        return lower_return(l, op);
    if (!is_lazy(result.type))
        return lower_ordinary(l, op);
    Aggregate made = {.origin = FROM_ATTR};
    if (tj_text_is(name, "llvm.insertvalue")) {
        if (!tj_llvm_check_insert(l, op, &made.offset_bytes))
            return false;
        made.origin = FROM_INSERT;
        made.value = op->operands.at[1];
        made.before = op->operands.at[0].data;
        result.type = op->operands.at[0].type;
    } else if (tj_text_is(name, "llvm.mlir.constant")) {
        made.attr = tj_require_attr(l, op, "value");
        if (made.attr && is_zero_attr(made.attr))
            return tj_result(l, op, result);
    } else if (tj_word_index(name, "llvm.mlir.zero llvm.mlir.undef llvm.mlir.poison") >= 0) {
        return tj_result(l, op, result);
    } else {
        return lower_ordinary(l, op);
    }
    return !tj_failed(l->diag) && make_lazy(l, &result, result.type, made) &&
           tj_result(l, op, result);
}

static bool evaluate(Lowerer *l, Operation *op, Evaluation *evaluation)
{
    RegionCall call = {.terminator = "llvm.return",
                       .is_isolated = true,
                       .context = evaluation,
                       .lower = lower_in_region};
    return tj_llvm_begin_helper(l) && tj_read_region(l, op, 0, &call);
}

/* Only a constant that is the module's own may lie apart from the rest of its data. */
static bool holds_weights(const Symbol *symbol, TypeRef element, Attr value)
{
    AttrKind kind = tj_attr_kind(value);
    return (kind == ATTR_DENSE || kind == ATTR_RESOURCE) && element->bits &&
           symbol->data->size_bytes >= MIN_APART_BYTES &&
           (symbol->flags & (SYMBOL_READ_ONLY | SYMBOL_WEAK | SYMBOL_THREAD_LOCAL)) ==
               SYMBOL_READ_ONLY;
}

static bool initialize_from(Lowerer *l, SymbolId id, TypeRef type, Attr value)
{
    const Symbol *symbol = &l->module->symbols.at[id];
    TypeRef element = type;
    uint64_t count = 1;
    for (; element->kind == TYPE_ARRAY; element = element->element)
        count *= element->count;
    if (holds_weights(symbol, element, value))
        return tj_fill_data(l, symbol->data, value, element, count, false);
    if (symbol->data->size_bytes <= MAX_INITIALIZED_BYTES &&
        (symbol->data->bytes = tj_attr_bytes_in_place(l, value, element, count)))
        return true;
    uint8_t *bytes = allocate_bytes(l, id);
    return bytes ? decode_attr(l, value, type, bytes) : !tj_failed(l->diag);
}

bool tj_llvm_initialize(Lowerer *l, Operation *op, SymbolId symbol, TypeRef type, Attr value)
{
    if (value)
        return is_zero_attr(value) ? tj_verify_attr(l, value)
                                   : initialize_from(l, symbol, type, value);
    Evaluation evaluation = {.type = type, .symbol = symbol};
    if (!evaluate(l, op, &evaluation))
        return false;
    LlvmState *state = l->llvm;
    if (evaluation.needs_code && l->module->symbols.at[symbol].flags & SYMBOL_THREAD_LOCAL)
        return tj_refuse(l, "is thread-local, so its value must be made of numbers and addresses");
    return !evaluation.needs_code ||
           tj_llvm_add_structor(l, &state->constructors, tj_llvm_finish_helper(l, "initializer"),
                                symbol, PRIORITY_INITIALIZER);
}

bool tj_llvm_evaluate_alias(Lowerer *l, Operation *op, SymbolId *symbol, int32_t *offset)
{
    Evaluation evaluation = {.type = l->ptr};
    DataAddress address;
    if (!evaluate(l, op, &evaluation))
        return false;
    if (!match_address(l, evaluation.result, &address) || address.addend != (int32_t)address.addend)
        return tj_op_error(l, "must give a symbol's address plus a constant");
    *symbol = address.symbol;
    *offset = (int32_t)address.addend;
    return true;
}
