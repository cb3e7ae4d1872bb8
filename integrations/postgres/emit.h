/* What the parts of the provider share while they build one expression's function.
 *
 * PostgreSQL's steps pass values through cells in memory. Here a step's result stays in SSA values,
 * and reaches its cell only if a jump, or the executor's own code, comes before its last reader. */
#ifndef TJIT_POSTGRES_EMIT_H
#define TJIT_POSTGRES_EMIT_H

#include "versions.h"

#include "portability/instr_time.h"

#include <tjit.h>

_Static_assert(sizeof(Datum) == 8 && FLOAT8PASSBYVAL, "a Datum is taken to be an i64");

#define I1 TJIT_TYPE_I1
#define I8 TJIT_TYPE_I8
#define I16 TJIT_TYPE_I16
#define I32 TJIT_TYPE_I32
#define I64 TJIT_TYPE_I64
#define F32 TJIT_TYPE_F32
#define F64 TJIT_TYPE_F64
#define PTR TJIT_TYPE_POINTER
#define NONE TJIT_TYPE_NONE

/* clang-format off */
#define OPS(X) \
    X(ADD, "arith.addi") X(SUB, "arith.subi") X(MUL, "arith.muli") X(DIV, "arith.divsi") \
    X(REM, "arith.remsi") X(AND, "arith.andi") X(OR, "arith.ori") X(XOR, "arith.xori") \
    X(SHR, "arith.shrui") X(MAX, "arith.maxsi") X(MIN, "arith.minsi") X(SELECT, "arith.select") \
    X(EQ, "arith.cmpi eq") X(NE, "arith.cmpi ne") X(LT, "arith.cmpi slt") X(LE, "arith.cmpi sle") \
    X(GT, "arith.cmpi sgt") X(GE, "arith.cmpi sge") X(ULT, "arith.cmpi ult") \
    X(UGE, "arith.cmpi uge") X(CHECKED_ADD, "llvm.intr.sadd.with.overflow") \
    X(CHECKED_SUB, "llvm.intr.ssub.with.overflow") X(CHECKED_MUL, "llvm.intr.smul.with.overflow") \
    X(FADD, "arith.addf") X(FSUB, "arith.subf") X(FMUL, "arith.mulf") X(FDIV, "arith.divf") \
    X(FEQ, "arith.cmpf oeq") X(FNE, "arith.cmpf one") X(FLT, "arith.cmpf olt") \
    X(FLE, "arith.cmpf ole") X(FGT, "arith.cmpf ogt") X(FGE, "arith.cmpf oge") \
    X(UNORDERED, "arith.cmpf uno") X(FUNE, "arith.cmpf une") X(FUGT, "arith.cmpf ugt") \
    X(FUGE, "arith.cmpf uge") X(FULT, "arith.cmpf ult") X(FULE, "arith.cmpf ule") \
    X(FUEQ, "arith.cmpf ueq") X(SEXT, "arith.extsi") X(ZEXT, "arith.extui") \
    X(TRUNC, "arith.trunci") X(FEXT, "arith.extf") X(TO_FLOAT, "arith.sitofp") \
    X(BITCAST, "arith.bitcast") X(TO_INT, "llvm.ptrtoint") X(TO_POINTER, "llvm.inttoptr")
/* clang-format on */

#define OP_ENUMERATOR(name, spelling) DO_##name,
typedef enum Op { OPS(OP_ENUMERATOR) NUM_OPS } Op;

typedef struct Cell {
    Datum *value;
    bool *isnull;
} Cell;

/* An SQL value. A NULL's bits are arbitrary. */
typedef struct Sql {
    tjit_value bits;   /* NULL for a constant */
    tjit_type type;    /* of the bits; a whole Datum is I64 */
    tjit_value isnull; /* an i8 of 0 or 1; NULL if it never is */
    Datum constant;
} Sql;

typedef struct Held {
    Cell cell;
    Sql sql;
    bool is_stored;
} Held;

typedef struct Row {
    tjit_value values, nulls;
} Row;

enum { MAX_HELD = 16 };

typedef struct Emitter {
    tjit_builder *b;
    const tjit_op *ops;
    ExprState *state;
    ExprContext *sample; /* of the current evaluation, whose tuples hint at those to come */
    bool may_deform;
    int num_deformers;
    instr_time deform_time;
    tjit_value base, econtext, isnull_out; /* the function's parameters; `base` is `state` */
    tjit_value slots[NUM_SOURCES];
    Row rows[NUM_SOURCES]; /* those loaded since the latest label or call */
    tjit_block *labels;    /* by step, once something jumps there; all jumps go forward */
    uint8 *kinds;          /* by step */
    tjit_block rejected;   /* returns false */
    bool is_reachable;
    Datum **written; /* every step's result cell, sorted */
    Held held[MAX_HELD];
    int num_held;
} Emitter;

#define LIST(...)                                                                                  \
    (tjit_value[]){__VA_ARGS__}, sizeof((tjit_value[]){__VA_ARGS__}) / sizeof(tjit_value)
#define TO(block) ((tjit_edge){block, NULL, 0})
#define WITH(block, ...) ((tjit_edge){block, LIST(__VA_ARGS__)})
#define CALL(e, result, function, ...)                                                             \
    tjit_build_call((e)->b, pointer(e, (const void *)(function)), result, LIST(__VA_ARGS__))
#define GET(e, type, address, Struct, field)                                                       \
    tjit_build_load((e)->b, type, address, offsetof(Struct, field))
#define SET(e, address, Struct, field, value)                                                      \
    tjit_build_store((e)->b, value, address, offsetof(Struct, field))

static inline tjit_value integer(Emitter *e, tjit_type type, int64 value)
{
    return tjit_build_int(e->b, type, value);
}

static inline tjit_value pointer(Emitter *e, const void *address)
{
    return tjit_build_pointer(e->b, address);
}

static inline tjit_value unary(Emitter *e, Op op, tjit_type result, tjit_value operand)
{
    return tjit_build_unary(e->b, e->ops[op], result, operand);
}

static inline tjit_value binary(Emitter *e, Op op, tjit_value left, tjit_value right)
{
    return tjit_build_binary(e->b, e->ops[op], left, right);
}

static inline tjit_value choose(Emitter *e, tjit_value condition, tjit_value yes, tjit_value no)
{
    return tjit_build_op(e->b, e->ops[DO_SELECT], NONE, LIST(condition, yes, no));
}

static inline tjit_value is_set(Emitter *e, tjit_value byte)
{
    return binary(e, DO_NE, byte, integer(e, I8, 0));
}

static inline tjit_block new_block(Emitter *e, uint32 flags)
{
    return tjit_build_block(e->b, flags, NULL, 0);
}

static inline int kind_of(const Emitter *e, const ExprEvalStep *step)
{
    return e->kinds[step - e->state->steps];
}

static inline Cell result_cell(const ExprEvalStep *step)
{
    return (Cell){step->resvalue, step->resnull};
}

/* Of the whole expression. */
static inline Cell whole_cell(const Emitter *e)
{
    return (Cell){&e->state->resvalue, &e->state->resnull};
}

static inline Cell argument_cell(NullableDatum *argument)
{
    return (Cell){&argument->value, &argument->isnull};
}

/* Adds the time since `*since` to a counter of EXPLAIN's, and starts the next interval. */
static inline void charge(instr_time *counter, instr_time *since)
{
    instr_time now;
    INSTR_TIME_SET_CURRENT(now);
    INSTR_TIME_ACCUM_DIFF(*counter, now, *since);
    *since = now;
}

/* ---- emit.c ---- */

tjit_value load_at(Emitter *e, tjit_type type, const void *address);
void store_at(Emitter *e, tjit_value value, const void *address);

/* Takes the edge if the condition holds, and otherwise goes on in a new block. */
void leave_if(Emitter *e, tjit_value condition, tjit_edge edge);
void leave_unless(Emitter *e, tjit_value condition, tjit_edge edge);
/* Falls into `block`. */
void arrive(Emitter *e, tjit_edge edge);
/* The caller has flushed whatever is read there. */
tjit_edge to_step(Emitter *e, int number);

/* As DatumGetInt32() and the like; I64 gives the Datum. */
tjit_value sql_as(Emitter *e, Sql sql, tjit_type type);
tjit_value sql_isnull(Emitter *e, Sql sql);
tjit_value either_null(Emitter *e, tjit_value left, tjit_value right);

void cell_put(Emitter *e, Cell cell, Sql sql);
Sql cell_peek(Emitter *e, Cell cell);
/* For a cell's last reader. */
Sql cell_take(Emitter *e, Cell cell);
void cell_store(Emitter *e, Cell cell, Sql sql);
/* Makes memory right for one cell, which is then forgotten. */
void cell_release(Emitter *e, Cell cell);
/* Makes memory right for all. */
void cells_flush(Emitter *e);
/* The same, before a label or code that may change any cell. */
void cells_release(Emitter *e);

/* ---- operators.c ---- */

typedef struct Operator Operator;

/* Call it once, before find_operator(). */
void index_operators(void);
/* NULL unless the function has an inline form. All are strict, and never return NULL. */
const Operator *find_operator(Oid function);
Sql emit_operator(Emitter *e, const Operator *general, FunctionCallInfo call, Sql left, Sql right);

/* ---- deform.c, aggregates.c, later.c and expression.c ---- */

void emit_fetch(Emitter *e, const ExprEvalStep *step, Source source);
void emit_transition(Emitter *e, const ExprEvalStep *step);
/* False if the step is not one of that file's. */
bool emit_later_step(Emitter *e, const ExprEvalStep *step);
/* What the caller has put in the context for a CASE, or else for a domain's check, to test. */
Sql context_value(Emitter *e, bool is_case);
/* Calls a function on the arguments in its cells. */
Sql invoke(Emitter *e, FunctionCallInfo call, bool is_strict);
tjit_value call_helper(Emitter *e, const ExprEvalStep *step, const void *helper, tjit_type result);
/* Builds `name`, an ExprStateEvalFunc. */
void emit_expression(Emitter *e, const char *name);

#endif
