/* Ops from bytecode. Each attribute, type and set of properties is decoded once, when it is first
 * used. */
#ifndef TJ_FRONT_BYTECODE_DECODER_H
#define TJ_FRONT_BYTECODE_DECODER_H

#include "front/bytecode/file.h"
#include "lower/op.h"
#include "mlir/name_map.h"

/* An op's name, with what is looked up by it. */
typedef struct KnownName {
    const char *whole; /* padded; NULL until it is met */
    const OpDef *def;
    const OpSchema *schema;
    const Form *plain; /* of one with no properties, once that has been checked */
} KnownName;

/* One op's reading of some properties. Ops of other names may have the same bytes. */
typedef struct KnownForm {
    const KnownName *name;
    const Form *form;
} KnownForm;

/* What a value's number stands for. */
typedef struct Numbered {
    TypedValue value; /* its type is NULL until it is defined */
    BlockId block, noted_block;
    uint32_t forward; /* the latest use that awaits it, plus 1 */
    uint32_t type;    /* its index plus 1, once its region has been searched for types */
} Numbered;

typedef struct EarlyUse {
    TypedValue placeholder;
    BlockUse use;
    uint32_t next;
} EarlyUse;

typedef struct Decoder {
    Lowerer *l;
    BytecodeFile file;
    TypeRef *types;
    /* Most attributes are locations, which are never decoded, so each has only 1 + an index. */
    uint32_t *attr_numbers;
    TJ_ARRAY(Attr) attrs;
    KnownName *names;
    KnownForm *latest_forms; /* by properties, of an op with no other attributes */
    NameMap form_numbers;    /* by an op's name and the numbers after it: 1 + an index below */
    TJ_ARRAY(const Form *) forms;
    uint64_t allowance; /* see tj_charge */
    TJ_ARRAY(Numbered) slots;
    TJ_ARRAY(EarlyUse) early_uses;
    uint32_t first_slot; /* value 0 of the innermost op that is isolated from above */
    struct Frame *frame; /* the innermost region */
} Decoder;

/* Always false. The error is final, since MLIR could not read the file either. */
__attribute__((cold)) bool tj_decoder_damaged(Decoder *d, const Stream *s, const char *what);

/* A few bytes may refer to something large, again and again. So whatever is copied, spelled or
 * checked for each reference is charged to an allowance, which grows with the file. Past it this
 * fails. */
bool tj_charge(Decoder *d, uint64_t size_bytes);

/* These take an index from `s`, and give NULL after an error. */
TypeRef tj_decode_type(Decoder *d, const Stream *s, uint64_t index);
Attr tj_attr_at(Decoder *d, const Stream *s, uint64_t index);

static inline TypeRef tj_type_at(Decoder *d, const Stream *s, uint64_t index)
{
    return TJ_LIKELY(index < d->file.num_types && d->types[index]) ? d->types[index]
                                                                   : tj_decode_type(d, s, index);
}

static inline TypeRef tj_take_type(Decoder *d, Stream *s)
{
    return tj_type_at(d, s, tj_take_small_number(s));
}

static inline Attr tj_take_attr(Decoder *d, Stream *s)
{
    return tj_attr_at(d, s, tj_take_number(s));
}

/* What an op has after its location, in this order but for its regions, which are last. */
enum {
    HAS_ATTRS = 1,
    HAS_PROPERTIES = 64,
    HAS_RESULTS = 2,
    HAS_OPERANDS = 4,
    HAS_SUCCESSORS = 8,
    HAS_USE_ORDERS = 32,
    HAS_REGIONS = 16,
};

const Form *tj_look_up_form(Decoder *d, Stream *s, KnownName *name, unsigned has);

/* Of the current op, which has this name, from the attributes and properties that `has` says are
 * next. NULL after an error. */
static inline const Form *tj_take_form(Decoder *d, Stream *s, KnownName *name, unsigned has)
{
    has &= HAS_ATTRS | HAS_PROPERTIES;
    if (has == HAS_PROPERTIES) {
        const uint8_t *start = s->at;
        uint64_t index = tj_take_number(s);
        if (TJ_LIKELY(index < d->file.properties.count && d->latest_forms[index].name == name))
            return d->latest_forms[index].form;
        s->at = start;
    }
    return !has && name->plain ? name->plain : tj_look_up_form(d, s, name, has);
}

/* quantized.c */
TypeRef tj_decode_quantized(Decoder *d, Stream *s);

/* skip.c. Unless `slots` is NULL, the region has so many values, whose types are noted there. */
bool tj_skip_encoded_region(Decoder *d, Stream *s, Numbered *slots, uint32_t count);
bool tj_skip_encoded_op(Decoder *d, Stream *s);
void tj_skip_use_orders(Stream *s, uint32_t num_values);

#endif
