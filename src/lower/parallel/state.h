/* What the files of this folder share. */
#ifndef TJ_LOWER_PARALLEL_STATE_H
#define TJ_LOWER_PARALLEL_STATE_H

#include "ir/cfg.h"
#include "lower/parallel/parallel.h"

typedef struct Mark {
    SymbolId function;
    BlockId header;      /* 0 once it is known that the loop must stay as it is */
    uint32_t first_slot; /* earlier frame memory is shared by the trips, and later is each one's */
    uint32_t num_lasting_allocas;
    Value trip_work; /* 0 unless it is a kernel's */
} Mark;

/* The ops of an outermost parallel body. */
typedef struct Span {
    Value first, end;
} Span;

typedef struct Sharing {
    TJ_ARRAY(Mark) marks; /* a function's are together, and the outer come first */
    uint32_t depth;
    SymbolId function; /* that the spans are of */
    TJ_ARRAY(Span) spans;
    NameMap kernel_works; /* by symbol, as the scope */
} Sharing;

typedef enum Purity { PURITY_UNKNOWN, IMPURE, PURE } Purity;

typedef struct Callee {
    uint32_t work; /* 0 until it is known */
    Purity purity;
} Callee;

/* A loop as lower/flow.h draws it. */
typedef struct Counting {
    BlockId header, latch;
    uint32_t entry; /* the edge into it */
    Value lower, upper, step;
} Counting;

typedef struct Sharer {
    Lowerer *l; /* whose builder has the function, with its new blocks */
    Arena module_memory, function_memory;
    Callee *callees; /* by symbol */
    uint32_t num_callees;
    SymbolId share;
    IrBuilder part;

    /* The function, as it was read. */
    const Function *f;
    Cfg cfg;
    BlockId *homes;     /* by value; 0 for a floating one */
    uint32_t *num_uses; /* by value */

    /* The loop. Its blocks include those that stop the program, and each follows its dominators. */
    const Mark *mark;
    Counting counting;
    TJ_ARRAY(BlockId) blocks;
    TJ_ARRAY(Value) inputs;                  /* that it uses and does not make, floating or not */
    const Mark **block_marks, **value_marks; /* its mark, for those two */
} Sharer;

static inline bool tj_is_inside(const Sharer *s, Value value)
{
    return s->block_marks[s->homes[value]] == s->mark;
}

/* ---- survey.c ---- */

bool tj_survey_function(Sharer *s);
/* Describes the loop of `s->mark`. False if it must stay on one thread. */
bool tj_survey_loop(Sharer *s);
bool tj_find_counting(const Function *f, const Cfg *cfg, uint32_t loop, Counting *counting);
/* The symbol that a call names, or 0. */
SymbolId tj_callee_of(const Module *module, const Function *f, const Op *call);
/* Whether it is the C library's function, among the words of `names`. */
bool tj_is_library_function(const Module *module, SymbolId id, const char *names);

/* ---- work.c: these build I64s ---- */

Value tj_trip_count(Lowerer *l, Value lower, Value upper, Value step);
Value tj_estimate_trip(Sharer *s);

/* ---- outline.c ---- */

/* Defines the part, and builds the stores of its inputs. Returns the address of those. */
Value tj_outline_loop(Sharer *s, SymbolId *part);

#endif
