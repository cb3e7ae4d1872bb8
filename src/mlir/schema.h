/* The attributes of each op of the built-in dialects. The build makes the tables from MLIR's .td
 * files, with cmake/op-schemas. They hold offsets and no addresses, so loading them costs nothing.
 */
#ifndef TJ_MLIR_SCHEMA_H
#define TJ_MLIR_SCHEMA_H

#include "mlir/lowerer.h"

/* What an attribute's value must be. Names are offsets for tj_schema_text, or 0. */
typedef struct AttrRule {
    uint16_t kinds;  /* a bit for each AttrKind that it may be */
    uint16_t what;   /* a phrase for messages */
    uint16_t name;   /* of a dialect attribute */
    uint16_t words;  /* of an enum, by value; `-` is a value that it lacks */
    uint8_t item;    /* the rule of a list's items; the first rule allows anything */
    uint8_t bits;    /* of an integer or an array's elements; as below; or 0 for any number */
    uint8_t bounds;  /* BOUND_ bits */
    uint8_t maximum; /* with BOUND_MAXIMUM */
} AttrRule;

enum { INDEX_BITS = 255, ANY_BITS = 254 }; /* `index`; any integer type, or that */
enum { BOUND_NOT_NEGATIVE = 1, BOUND_NOT_ZERO = 2, BOUND_POWER_OF_TWO = 4, BOUND_MAXIMUM = 8 };

/* How bytecode stores it among an op's properties. */
typedef enum Storage { STORED_ATTR, STORED_OPTIONAL, STORED_NUMBER, STORED_FLAG } Storage;

/* AttrSchema.flags */
enum {
    SCHEMA_REQUIRED = 1,      /* by every MLIR whose syntax is read */
    SCHEMA_INERT = 2,         /* a promise or a hint that nothing here reads */
    SCHEMA_EMPTY_DEFAULT = 4, /* 0, `none` or `ccc` is the same as leaving it out */
};

typedef struct AttrSchema {
    uint16_t name;
    uint8_t name_length;
    uint8_t rule;
    uint8_t storage;  /* Storage */
    uint8_t position; /* among the op's attributes, as they are declared */
    uint8_t flags;
} AttrSchema;

typedef struct OpSchema {
    uint16_t name;
    uint16_t first_attr; /* its attributes are in the order of bytecode */
    uint8_t num_attrs;
    uint8_t num_segments; /* in `operandSegmentSizes`, which follows them; 0 if it has none */
} OpSchema;

const OpSchema *tj_find_schema(Text op);    /* NULL if there is none */
const OpSchema *tj_schema_at(size_t index); /* in order of name; NULL after the last */
const AttrSchema *tj_schema_attrs(const OpSchema *schema);
const AttrRule *tj_schema_rule(unsigned index);
const char *tj_schema_text(unsigned offset);

/* The rule for an op's attribute, or a parameter's or a module's. `schema` may be NULL, and so is
 * the result for a name that may hold anything. */
const AttrRule *tj_find_attr_rule(const OpSchema *schema, Text name);
bool tj_follows_rule(Lowerer *l, Attr attr, const AttrRule *rule);

#endif
