/* Turns a global's value or region into bytes and addresses.
 *
 * A region is lowered like a function, so the builder folds its scalars. What does not fold, such
 * as the distance between two symbols, is stored by that function, which then runs at start-up.
 * Structs and arrays only note how they were made: a table is built one insertion at a time, and
 * copying it at each would take quadratic time. */
#include "read/limits.h"
#include "read/llvm/llvm.h"
#include "read/verify/verify.h"

/* A struct or array, as Val.data; NULL is all zero. */
typedef struct Aggregate {
    enum { FROM_ATTR, FROM_VALUE, FROM_INSERT } origin;
    Attr attr;
    Val value; /* the whole as an ordinary value, or the inserted member */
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
    if (tj_is_word(attr, "dense") && attr[strlen("dense")] == '<') {
        const char *number = attr + strlen("dense<");
        return *number == '0' && number[strspn(number, "0.e+")] == '>';
    }
    return tj_is_word(attr, "#llvm.zero") || tj_is_word(attr, "#llvm.undef") ||
           tj_is_word(attr, "#llvm.poison");
}

static bool decode_attr(Reader *r, Attr attr, TypeRef type, uint8_t *bytes);

static bool decode_list(Reader *r, Attr attr, TypeRef type, uint8_t *bytes)
{
    bool is_array = type->kind == TYPE_ARRAY;
    uint64_t count = is_array ? type->count : type->num_members;
    uint64_t index = 0;
    for (AttrWalk walk = tj_attr_walk(r, attr); tj_attr_next(r, &walk); index++) {
        if (index >= count)
            continue;
        TypeRef member = is_array ? type->element : type->members[index].type;
        uint64_t offset = is_array ? index * member->size_bytes : type->members[index].offset_bytes;
        if (!decode_attr(r, walk.value, member, bytes + offset))
            return false;
    }
    return index == count || tj_op_error(r, "has a value with the wrong number of members for %s",
                                         tj_type_text(r, type));
}

/* `bytes` starts as zero. Recurses no deeper than the type. */
static bool decode_attr(Reader *r, Attr attr, TypeRef type, uint8_t *bytes)
{
    if (is_zero_attr(attr) || !type->size_bytes)
        return true;
    if (*attr == '[' && is_lazy(type))
        return decode_list(r, attr, type, bytes);
    uint64_t count = 1;
    for (; type->kind == TYPE_ARRAY; type = type->element)
        count *= type->count;
    /* Dense complex numbers are lowered to structs of two. */
    if (type->kind == TYPE_STRUCT && type->num_members == 2 &&
        type->members[0].type == type->members[1].type)
        type = tj_type_complex(r, type->members[0].type);
    return type && tj_attr_bytes(r, attr, type, count, bytes);
}

static bool write_attr(Reader *r, Image *image, uint64_t offset, Attr attr, TypeRef type)
{
    uint8_t *bytes = TJ_NEW_ZEROED(&r->local, uint8_t, type->size_bytes);
    if (!bytes || !decode_attr(r, attr, type, bytes))
        return false;
    for (uint64_t i = 0; i < type->size_bytes; i++)
        if (!image->is_final[offset + i])
            image->bytes[offset + i] = bytes[i];
    return true;
}

/* Whether `value` is a symbol's address plus a constant. */
static bool match_address(const Reader *r, Value value, DataAddress *address)
{
    const Op *op = tj_build_op(&r->builder, value);
    uint64_t addend = 0;
    int64_t step;
    for (; op->code == OP_ADD && tj_is_const(r, op->b, &step); op = tj_build_op(&r->builder, op->a))
        addend += (uint64_t)step;
    address->symbol = op->b;
    address->addend = (int64_t)(addend + (uint64_t)(int32_t)op->c);
    return op->code == OP_SYMBOL;
}

static bool write_leaf(Reader *r, Image *image, uint64_t offset, Val value)
{
    TypeRef type = value.type;
    if (type->bits && type->bits <= 64) {
        const Op *op = tj_build_op(&r->builder, value.one);
        DataAddress address = {.offset = offset};
        if (op->code == OP_CONST || op->code == OP_UNDEF) {
            uint64_t bits = (uint64_t)tj_const_bits(op) & UINT64_MAX >> (64 - type->bits);
            memcpy(image->bytes + offset, &bits, (type->bits + 7) / 8);
            return true;
        }
        if (type->bits == 64 && match_address(r, value.one, &address))
            return TJ_PUSH(r->module->arena, image->addresses, address);
    }
    Evaluation *evaluation = r->region->context;
    evaluation->needs_code = true;
    r->module->symbols.at[image->symbol].flags &= ~SYMBOL_READ_ONLY;
    tj_store(r, value, tj_build_symbol(&r->builder, image->symbol, 0), (int64_t)offset, 0);
    return true;
}

/* An ordinary value, leaf by leaf. Recurses no deeper than the type. */
static bool write_value(Reader *r, Image *image, uint64_t offset, Val value)
{
    TypeRef type = value.type;
    if (!type->size_bytes)
        return true;
    if (!is_lazy(type))
        return image->is_final[offset] || write_leaf(r, image, offset, value);
    bool is_array = type->kind == TYPE_ARRAY;
    for (uint64_t i = 0; i < (is_array ? type->count : type->num_members); i++) {
        uint64_t at = is_array ? i * type->element->size_bytes : type->members[i].offset_bytes;
        if (!write_value(r, image, offset + at, tj_extract(r, value, i)))
            return false;
    }
    return true;
}

/* Recurses no deeper than the type. */
static bool write_lazy(Reader *r, Image *image, uint64_t offset, Val value)
{
    if (!is_lazy(value.type))
        return write_value(r, image, offset, value);
    const Aggregate *step = value.data;
    for (; step && step->origin == FROM_INSERT; step = step->before) {
        uint64_t at = offset + step->offset_bytes;
        if (!write_lazy(r, image, at, step->value))
            return false;
        memset(image->is_final + at, 1, step->value.type->size_bytes);
    }
    if (!step)
        return true;
    return step->origin == FROM_ATTR ? write_attr(r, image, offset, step->attr, value.type)
                                     : write_value(r, image, offset, step->value);
}

/* NULL after an error, and if the symbol is not to be filled. */
static uint8_t *allocate_bytes(Reader *r, SymbolId symbol)
{
    Data *data = r->module->symbols.at[symbol].data;
    if (!tj_admit_data(r, data->size_bytes))
        return NULL;
    uint8_t *bytes = TJ_NEW_ZEROED(r->module->arena, uint8_t, data->size_bytes);
    data->bytes = bytes;
    return bytes;
}

static bool fill_symbol(Reader *r, SymbolId symbol, Val value)
{
    if (is_lazy(value.type) && !value.data)
        return true;
    Image image = {.symbol = symbol, .bytes = allocate_bytes(r, symbol)};
    if (!image.bytes)
        return !tj_failed(r->diag);
    image.is_final = TJ_NEW_ZEROED(&r->local, uint8_t, value.type->size_bytes);
    if (!image.is_final || !write_lazy(r, &image, 0, value))
        return false;
    Data *data = r->module->symbols.at[symbol].data;
    data->addresses = image.addresses.at;
    data->num_addresses = image.addresses.count;
    return true;
}

static bool make_lazy(Reader *r, Val *value, TypeRef type, Aggregate aggregate)
{
    *value = (Val){.type = type, .data = tj_arena_copy(&r->local, &aggregate, sizeof aggregate)};
    return value->data != NULL;
}

/* For an op that takes an aggregate apart: it reads a copy in memory. */
static bool make_ordinary(Reader *r, Val *value)
{
    TypeRef type = value->type;
    SymbolId copy = tj_llvm_private_symbol(r, "");
    if (!tj_llvm_define_data(r, copy, type->size_bytes, type->align_bytes) ||
        !fill_symbol(r, copy, *value))
        return false;
    *value = tj_load(r, type, tj_build_symbol(&r->builder, copy, 0), 0, 0);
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

static bool lower_ordinary(Reader *r, Operation *op)
{
    if (tj_needs_verifying(r, op->start) && has_side_effects(op->def))
        return tj_op_error(r, "has side effects, which an initializer cannot have");
    for (uint32_t i = 0; i < op->operands.count; i++)
        if (is_lazy(op->operands.at[i].type) && !make_ordinary(r, &op->operands.at[i]))
            return false;
    if (!tj_lower_op(r, op))
        return false;
    for (Val *result = op->results.at; result != op->results.at + op->results.count; result++)
        if (is_lazy(result->type) &&
            !make_lazy(r, result, result->type,
                       (Aggregate){.origin = FROM_VALUE, .value = *result}))
            return false;
    return true;
}

static bool lower_return(Reader *r, Operation *op)
{
    Evaluation *evaluation = r->region->context;
    Vals values = tj_operands_from(op, 0);
    if (!tj_check_types(r, values, &evaluation->type, 1, "returned values"))
        return false;
    if (!evaluation->symbol)
        evaluation->result = values.at[0].one;
    else if (!fill_symbol(r, evaluation->symbol, values.at[0]))
        return false;
    return tj_yield(r, (Vals){values.at, 0});
}

static bool lower_in_region(Reader *r, Operation *op)
{
    Text name = {op->def->name, strlen(op->def->name)};
    Val result = {.type = tj_result_type(r, op), .data = NULL};
    if (tj_text_is(name, "llvm.return"))
        return lower_return(r, op);
    if (!is_lazy(result.type))
        return lower_ordinary(r, op);
    Aggregate made = {.origin = FROM_ATTR};
    if (tj_text_is(name, "llvm.insertvalue")) {
        if (!tj_llvm_check_insert(r, op, &made.offset_bytes))
            return false;
        made.origin = FROM_INSERT;
        made.value = op->operands.at[1];
        made.before = op->operands.at[0].data;
        result.type = op->operands.at[0].type;
    } else if (tj_text_is(name, "llvm.mlir.constant")) {
        made.attr = tj_require_attr(r, op, "value");
        if (made.attr && is_zero_attr(made.attr))
            return tj_result(r, op, result);
    } else if (tj_word_index(name, "llvm.mlir.zero llvm.mlir.undef llvm.mlir.poison") >= 0) {
        return tj_result(r, op, result);
    } else {
        return lower_ordinary(r, op);
    }
    return !tj_failed(r->diag) && make_lazy(r, &result, result.type, made) &&
           tj_result(r, op, result);
}

static bool evaluate(Reader *r, Operation *op, Evaluation *evaluation)
{
    RegionCall call = {.terminator = "llvm.return",
                       .is_isolated = true,
                       .context = evaluation,
                       .lower = lower_in_region};
    return tj_llvm_begin_helper(r) && tj_read_region(r, op, 0, &call);
}

bool tj_llvm_initialize(Reader *r, Operation *op, SymbolId symbol, TypeRef type, Attr value)
{
    if (value) {
        if (is_zero_attr(value))
            return tj_verify_attr(r, value);
        uint8_t *bytes = allocate_bytes(r, symbol);
        return bytes ? decode_attr(r, value, type, bytes) : !tj_failed(r->diag);
    }
    Evaluation evaluation = {.type = type, .symbol = symbol};
    if (!evaluate(r, op, &evaluation))
        return false;
    LlvmState *state = r->llvm;
    if (evaluation.needs_code && r->module->symbols.at[symbol].flags & SYMBOL_THREAD_LOCAL)
        return tj_refuse(r, "is thread-local, so its value must be made of numbers and addresses");
    return !evaluation.needs_code ||
           tj_llvm_add_structor(r, &state->constructors, tj_llvm_finish_helper(r, "initializer"),
                                symbol, PRIORITY_INITIALIZER);
}

bool tj_llvm_evaluate_alias(Reader *r, Operation *op, SymbolId *symbol, int32_t *offset)
{
    Evaluation evaluation = {.type = r->ptr};
    DataAddress address;
    if (!evaluate(r, op, &evaluation))
        return false;
    if (!match_address(r, evaluation.result, &address) || address.addend != (int32_t)address.addend)
        return tj_op_error(r, "must give a symbol's address plus a constant");
    *symbol = address.symbol;
    *offset = (int32_t)address.addend;
    return true;
}
