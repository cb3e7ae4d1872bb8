/* The MLIR text of a built module, which is written as the host's calls are made. Each of these is
 * called only if tj_is_recording(), and once its call has passed every check.
 *
 * A value or a block is named by the index in its handle. Names that the text itself needs have a
 * letter first. */
#ifndef TJ_FRONT_BUILDER_TRANSCRIPT_H
#define TJ_FRONT_BUILDER_TRANSCRIPT_H

#include "front/builder/builder.h"
#include "front/builder/passage.h"

/* Where the next text goes. */
typedef struct Pen {
    Passage *ops;
    Passage *constants;    /* the start of the function, for values that belong to no block */
    Passage *declarations; /* the start of the module */
    uint32_t depth;
} Pen;

typedef struct Declared {
    Passage *text; /* emptied once the function is defined */
    uint32_t flags;
} Declared;

/* Its uses are written before its name is known. */
typedef struct Forward {
    uint32_t function_serial;
    uint32_t value; /* that it stands for, once it is resolved */
    Passage *name;
} Forward;

typedef struct Transcript {
    Passage whole;
    Pen pen, outermost;
    uint32_t num_names;
    TJ_ARRAY(Declared) symbols; /* by SymbolId */
    TJ_ARRAY(Forward) forwards; /* by value */
} Transcript;

static inline bool tj_is_recording(const tjit_builder *b)
{
    return TJ_UNLIKELY(b->transcript) && !tj_failed(&b->diag);
}

/* spelling.c: adds text, in which `$` and a letter stand for the next arguments.
 *
 *     s  a string           t  a TypeRef                v  a tjit_value
 *     q  a Text, in quotes  @  a SymbolId               V  an array of them and its size_t count
 *     u  a uint32_t         a  an Attr                  T  the same, for their types
 *     i  an int64_t         e  a tjit_edge              b  a tjit_block
 *     p  a Passage          A  a tjit_block, for its arguments with their types
 *
 * With no argument, `$>` is the indentation and `$.` the location and the end of the line. */
void tj_write(tjit_builder *b, Passage *to, const char *format, ...);
/* `{...}`, or nothing if there are none. */
void tj_write_attrs(tjit_builder *b, Passage *to, tjit_op op, tjit_attr dictionary);

/* A whole line of the current block. */
#define TJ_WRITE_OP(b, format, ...)                                                                \
    tj_write(b, (b)->transcript->pen.ops, "$>" format "$.", ##__VA_ARGS__)

static inline uint32_t tj_new_text_name(tjit_builder *b)
{
    return b->transcript->num_names++;
}

/* Of a value that has been checked. */
static inline TypedValue tj_built_value(const tjit_builder *b, tjit_value value)
{
    return b->values.at[(uint32_t)(uintptr_t)value].val;
}

/* ---- record_symbols.c ---- */

void tj_begin_transcript(tjit_builder *b);
void tj_record_declaration(tjit_builder *b, SymbolId function, uint32_t flags);
/* `data` is NULL for an external. */
void tj_record_global(tjit_builder *b, SymbolId global, const Data *data);
void tj_record_function(tjit_builder *b, SymbolId function, tjit_block entry);
void tj_record_call(tjit_builder *b, tjit_value result, tjit_value callee, SymbolId symbol,
                    const tjit_value *arguments, size_t count, bool has_c_structs);

/* ---- record_values.c ---- */

void tj_record_int(tjit_builder *b, tjit_value result, int64_t value);
void tj_record_float(tjit_builder *b, tjit_value result);
void tj_record_pointer(tjit_builder *b, tjit_value result, const void *address);
void tj_record_address(tjit_builder *b, tjit_value result, SymbolId symbol);
void tj_record_slot(tjit_builder *b, tjit_value result, size_t size_bytes, size_t align_bytes);
void tj_record_undefined(tjit_builder *b, tjit_value result);
void tj_record_forward(tjit_builder *b, tjit_value forward);
void tj_record_resolve(tjit_builder *b, tjit_value forward, tjit_value value);
void tj_record_load(tjit_builder *b, tjit_value result, tjit_value address, int64_t offset);
void tj_record_store(tjit_builder *b, tjit_value value, tjit_value address, int64_t offset);
void tj_record_element(tjit_builder *b, tjit_value result, tjit_value address, tjit_value index,
                       int64_t stride);
void tj_record_member(tjit_builder *b, tjit_value result, tjit_value whole, size_t index);
/* With no `members`, they are the `count` results that share the text's latest name. */
void tj_record_aggregate(tjit_builder *b, tjit_value result, const tjit_value *members,
                         size_t count);
/* Returns the number of a name `%nNUMBER` that has it as an i64. */
uint32_t tj_record_as_i64(tjit_builder *b, tjit_value integer);

/* ---- record_ops.c ---- */

/* `result` has them as its members if there are several. */
void tj_record_op(tjit_builder *b, tjit_value result, uint32_t num_results, tjit_op op,
                  const tjit_value *operands, size_t count);

/* The parts of an operation that are known only once it is lowered. */
typedef struct Blanks {
    Passage *results;
    Passage *regions; /* an array */
} Blanks;

/* It comes before the lowering, since a region's callback may reuse the arrays of `given`. */
Blanks tj_record_operation(tjit_builder *b, const tjit_operation *given, const Operation *op);
/* Names the next `count` values. */
void tj_record_results(tjit_builder *b, Passage *to, uint32_t count);
/* Starts the region afresh, since it may be read again. Returns the pen to go back to. */
Pen tj_record_region(tjit_builder *b, Passage *region, const RegionCall *call, tjit_block entry);
void tj_record_text(tjit_builder *b, const char *text, const char *const *names,
                    const tjit_value *values, size_t count, uint32_t num_results);

/* ---- record_flow.c ---- */

void tj_record_enter(tjit_builder *b, tjit_block block);
void tj_record_branch(tjit_builder *b, tjit_value condition, tjit_edge if_true, tjit_edge if_false,
                      unsigned likelihood);
void tj_record_switch(tjit_builder *b, tjit_value selector, tjit_edge otherwise,
                      const tjit_case *cases, size_t count);

/* A loop or a choice is written as blocks, since the host may leave it by any terminator. */
typedef struct RecordedNesting {
    uint32_t name;
    tjit_block body; /* NULL for a choice */
    tjit_value upper, step;
    bool has_else;
} RecordedNesting;

/* `bounds` are the lower, the upper and the step. */
RecordedNesting tj_record_for(tjit_builder *b, tjit_block body, const tjit_value *bounds,
                              const tjit_value *carried, size_t count, bool has_guard);
RecordedNesting tj_record_if(tjit_builder *b, tjit_value condition);
/* `yields` is false if the region has ended with a terminator. */
void tj_record_else(tjit_builder *b, RecordedNesting *nesting, bool yields,
                    const tjit_value *values, size_t count);
void tj_record_end(tjit_builder *b, const RecordedNesting *nesting, bool yields,
                   const tjit_value *values, size_t count, tjit_block after);

#endif
