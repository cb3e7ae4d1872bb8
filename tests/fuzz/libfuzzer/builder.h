/* What the builder's fuzzer knows of the module so far, and how it turns bytes into choices. */
#ifndef TJ_LIBFUZZER_BUILDER_H
#define TJ_LIBFUZZER_BUILDER_H

#include "harness.h"

enum { POOL_SIZE = 64, MAX_LIST = 12, MAX_REGIONS = 16, WILD = 250 };

#define POOL(Handle)                                                                               \
    struct {                                                                                       \
        Handle at[POOL_SIZE];                                                                      \
        unsigned count;                                                                            \
    }
#define ADD(pool, ...) ((pool).at[(pool).count++ % POOL_SIZE] = (__VA_ARGS__))
/* `age` 0 is the newest. Beyond the oldest lie stale handles and zeros. */
#define RECENT(pool, age) ((pool).at[((pool).count - 1 - (age)) % POOL_SIZE])

typedef struct Typed {
    tjit_value value;
    tjit_type type; /* a guess, for what an op infers */
} Typed;

typedef struct Types {
    tjit_type at[MAX_LIST];
    size_t count;
} Types;

typedef struct Values {
    tjit_value at[MAX_LIST];
    size_t count;
} Values;

typedef struct Block {
    tjit_block block;
    Types types;
} Block;

typedef struct Symbol {
    tjit_symbol symbol;
    tjit_type result;
    Types params;
} Symbol;

typedef struct Region {
    unsigned num_values;
    bool needs_else;
    Types yields;
} Region;

typedef struct Script {
    Input input;
    tjit_context *context;
    tjit_builder *b;
    tjit_status status; /* of the context's calls */
    tjit_type result;
    POOL(Typed) values;
    POOL(Block) blocks;
    POOL(Symbol) symbols;
    POOL(Typed) forwards; /* that are not resolved yet */
    unsigned num_entered, num_regions;
    unsigned num_callbacks; /* that are running */
    Region regions[MAX_REGIONS];
} Script;

/* builder.c */
unsigned next(Script *s);
unsigned next_age(Script *s, unsigned count);
int64_t next_number(Script *s);
tjit_type context_type(Script *s, const char *spelling);
tjit_op context_op(Script *s, const char *spelling);
tjit_type next_type(Script *s);
Types next_types(Script *s);
Typed next_value(Script *s);
tjit_value value_of(Script *s, tjit_type type);
Values values_of(Script *s, const Types *types);
void add_value(Script *s, tjit_type type, tjit_value value);
void add_arguments(Script *s, tjit_block block, const Types *types);
void end_function(Script *s);
void begin_function(Script *s);
void end_region(Script *s);
bool enter_next_block(Script *s);
tjit_edge next_edge(Script *s, Values *arguments, bool is_new);
void step(Script *s);

/* builder_generic.c */
void build_operation(Script *s);
void build_generic_extra(Script *s, unsigned kind);
void resolve_forward(Script *s);

#endif
