/* Inline forms of the common integer, float, date and comparison functions.
 *
 * Each computes the ordinary case, on whatever bits a NULL has too. On any doubt (an overflow, a
 * zero divisor, a NaN, an infinite date) it calls the real function instead, so every error and
 * special value is PostgreSQL's own. */
#include "emit.h"

#include "access/transam.h"
#include "datatype/timestamp.h"
#include "utils/fmgroids.h"

#include <math.h>

typedef struct Operation {
    Emitter *e;
    const Operator *op;
    tjit_value left, right; /* widened to the operator's type */
    tjit_block doubt;       /* calls the real function; made when first needed */
} Operation;

struct Operator {
    Oid function;
    tjit_value (*emit)(Operation *o);
    Op op;
    tjit_type left, right; /* NONE for no second operand */
    tjit_type type, result;
};

static void doubt_if(Operation *o, tjit_value condition)
{
    if (!o->doubt)
        o->doubt = new_block(o->e, TJIT_BLOCK_COLD);
    leave_if(o->e, condition, TO(o->doubt));
}

static tjit_value plain(Operation *o)
{
    return binary(o->e, o->op->op, o->left, o->right);
}

static tjit_value widened(Operation *o)
{
    return o->left;
}

static tjit_value narrowed(Operation *o)
{
    tjit_value result = unary(o->e, DO_TRUNC, o->op->result, o->left);
    doubt_if(o, binary(o->e, DO_NE, unary(o->e, DO_SEXT, o->op->type, result), o->left));
    return result;
}

static tjit_value checked(Operation *o)
{
    tjit_value pair = plain(o);
    tjit_value result = tjit_build_member(o->e->b, pair, 0);
    doubt_if(o, tjit_build_member(o->e->b, pair, 1));
    return result;
}

static tjit_value incremented(Operation *o)
{
    o->right = integer(o->e, o->op->type, 1);
    return checked(o);
}

static tjit_value negated(Operation *o)
{
    o->right = o->left;
    o->left = integer(o->e, o->op->type, 0);
    return checked(o);
}

/* Only divisors of 0 and -1 can fail. */
static tjit_value divided(Operation *o)
{
    Emitter *e = o->e;
    tjit_value next = binary(e, DO_ADD, o->right, integer(e, o->op->type, 1));
    doubt_if(o, binary(e, DO_ULT, next, integer(e, o->op->type, 2)));
    return plain(o);
}

/* SQL orders NaN above everything, and equal to itself. */
static tjit_value float_compared(Operation *o)
{
    doubt_if(o, binary(o->e, DO_UNORDERED, o->left, o->right));
    return plain(o);
}

static tjit_value float_chosen(Operation *o)
{
    return choose(o->e, float_compared(o), o->left, o->right);
}

/* x - x is NaN just when x is not finite. */
static tjit_value float_finite(Operation *o)
{
    tjit_value result = plain(o), difference = binary(o->e, DO_FSUB, result, result);
    doubt_if(o, binary(o->e, DO_UNORDERED, difference, difference));
    return result;
}

/* A product or a quotient of zero may be an underflow. x - x is zero if x is finite, and else NaN,
 * so it is ordered and unequal to x just when all is well. */
static tjit_value float_nonzero(Operation *o)
{
    tjit_value result = plain(o), difference = binary(o->e, DO_FSUB, result, result);
    doubt_if(o, binary(o->e, DO_FUEQ, result, difference));
    return result;
}

/* Doubts a day that is before the calendar starts, or not before the Julian day `end`. */
static void doubt_day(Operation *o, tjit_value day, int64 end)
{
    Emitter *e = o->e;
    tjit_value julian = binary(e, DO_ADD, day, integer(e, o->op->type, POSTGRES_EPOCH_JDATE));
    doubt_if(o, binary(e, DO_UGE, julian, integer(e, o->op->type, end)));
}

static tjit_value date_shifted(Operation *o)
{
    doubt_day(o, o->left, DATE_END_JULIAN);
    tjit_value day = checked(o);
    doubt_day(o, day, DATE_END_JULIAN);
    return day;
}

static tjit_value date_difference(Operation *o)
{
    doubt_day(o, o->left, DATE_END_JULIAN);
    doubt_day(o, o->right, DATE_END_JULIAN);
    return plain(o);
}

static tjit_value date_against_timestamp(Operation *o)
{
    tjit_value *day = o->op->left == I32 ? &o->left : &o->right;
    doubt_day(o, *day, TIMESTAMP_END_JULIAN);
    *day = binary(o->e, DO_MUL, *day, integer(o->e, I64, USECS_PER_DAY));
    return plain(o);
}

/* clang-format off */
#define ORDER(name, suffix, emit, kind, left, right, type) \
    {name##EQ##suffix, emit, kind##EQ, left, right, type, I1}, \
    {name##NE##suffix, emit, kind##NE, left, right, type, I1}, \
    {name##LT##suffix, emit, kind##LT, left, right, type, I1}, \
    {name##LE##suffix, emit, kind##LE, left, right, type, I1}, \
    {name##GT##suffix, emit, kind##GT, left, right, type, I1}, \
    {name##GE##suffix, emit, kind##GE, left, right, type, I1}
#define INTEGERS(name, left, right, type) \
    ORDER(name, , plain, DO_, left, right, type), \
    {name##PL, checked, DO_CHECKED_ADD, left, right, type, type}, \
    {name##MI, checked, DO_CHECKED_SUB, left, right, type, type}, \
    {name##MUL, checked, DO_CHECKED_MUL, left, right, type, type}, \
    {name##DIV, divided, DO_DIV, left, right, type, type}
#define EXTREMES(name, emit, larger, smaller, type) \
    {name##LARGER, emit, larger, type, type, type, type}, \
    {name##SMALLER, emit, smaller, type, type, type, type}
#define ONE_WIDTH(name, type) \
    INTEGERS(name, type, type, type), \
    EXTREMES(name, plain, DO_MAX, DO_MIN, type), \
    {name##MOD, divided, DO_REM, type, type, type, type}, \
    {name##AND, plain, DO_AND, type, type, type, type}, \
    {name##OR, plain, DO_OR, type, type, type, type}, \
    {name##XOR, plain, DO_XOR, type, type, type, type}, \
    {name##UM, negated, DO_CHECKED_SUB, type, NONE, type, type}
#define FLOATS(name, left, right, type) \
    ORDER(name, , float_compared, DO_F, left, right, type), \
    {name##PL, float_finite, DO_FADD, left, right, type, type}, \
    {name##MI, float_finite, DO_FSUB, left, right, type, type}, \
    {name##MUL, float_nonzero, DO_FMUL, left, right, type, type}, \
    {name##DIV, float_nonzero, DO_FDIV, left, right, type, type}
#define WIDEN(function, from, to) {function, widened, DO_SEXT, from, NONE, to, to}
#define NARROW(function, from, to) {function, narrowed, DO_TRUNC, from, NONE, from, to}

static const Operator operators[] = {
    ONE_WIDTH(F_INT4, I32), ONE_WIDTH(F_INT8, I64), ONE_WIDTH(F_INT2, I16),
    INTEGERS(F_INT48, I32, I64, I64), INTEGERS(F_INT84, I64, I32, I64),
    INTEGERS(F_INT24, I16, I32, I32), INTEGERS(F_INT42, I32, I16, I32),
    INTEGERS(F_INT28, I16, I64, I64), INTEGERS(F_INT82, I64, I16, I64),
    {F_INT8INC, incremented, DO_CHECKED_ADD, I64, NONE, I64, I64},
    {F_INT8INC_ANY, incremented, DO_CHECKED_ADD, I64, NONE, I64, I64},

    FLOATS(F_FLOAT8, F64, F64, F64), FLOATS(F_FLOAT4, F32, F32, F32),
    FLOATS(F_FLOAT48, F32, F64, F64), FLOATS(F_FLOAT84, F64, F32, F64),
    EXTREMES(F_FLOAT8, float_chosen, DO_FGT, DO_FLT, F64),
    EXTREMES(F_FLOAT4, float_chosen, DO_FGT, DO_FLT, F32),

    ORDER(F_DATE_, , plain, DO_, I32, I32, I32),
    ORDER(F_TIME_, , plain, DO_, I64, I64, I64),
    ORDER(F_TIMESTAMP_, , plain, DO_, I64, I64, I64),
    ORDER(F_TIMESTAMPTZ_, , plain, DO_, I64, I64, I64),
    ORDER(F_DATE_, _TIMESTAMP, date_against_timestamp, DO_, I32, I64, I64),
    ORDER(F_TIMESTAMP_, _DATE, date_against_timestamp, DO_, I64, I32, I64),
    EXTREMES(F_DATE_, plain, DO_MAX, DO_MIN, I32),
    EXTREMES(F_TIMESTAMP_, plain, DO_MAX, DO_MIN, I64),
    {F_DATE_PLI, date_shifted, DO_CHECKED_ADD, I32, I32, I32, I32},
    {F_DATE_MII, date_shifted, DO_CHECKED_SUB, I32, I32, I32, I32},
    {F_DATE_MI, date_difference, DO_SUB, I32, I32, I32, I32},

    {F_BOOLEQ, plain, DO_EQ, I1, I1, I1, I1}, {F_BOOLNE, plain, DO_NE, I1, I1, I1, I1},
    {F_OIDEQ, plain, DO_EQ, I32, I32, I32, I1}, {F_OIDNE, plain, DO_NE, I32, I32, I32, I1},

    WIDEN(F_INT4_INT2, I16, I32), WIDEN(F_INT8_INT2, I16, I64), WIDEN(F_INT8_INT4, I32, I64),
    WIDEN(F_FLOAT8_INT2, I16, F64), WIDEN(F_FLOAT8_INT4, I32, F64), WIDEN(F_FLOAT8_INT8, I64, F64),
    WIDEN(F_FLOAT8_FLOAT4, F32, F64),
    NARROW(F_INT2_INT4, I32, I16), NARROW(F_INT2_INT8, I64, I16), NARROW(F_INT4_INT8, I64, I32),
};
/* clang-format on */

/* 1 + an index into `operators`, or 0. Built-in functions' OIDs are all below this bound. */
static uint16 operator_numbers[FirstGenbkiObjectId];

void index_operators(void)
{
    for (size_t i = 0; i < lengthof(operators); i++)
        operator_numbers[operators[i].function] = i + 1;
}

const Operator *find_operator(Oid function)
{
    int number = function < FirstGenbkiObjectId ? operator_numbers[function] : 0;
    return number ? &operators[number - 1] : NULL;
}

static bool is_number(Sql sql, tjit_type type)
{
    return !sql.bits &&
           !isnan(type == F32 ? DatumGetFloat4(sql.constant) : DatumGetFloat8(sql.constant));
}

/* Against a number, only one side can be NaN, and the comparison can count it as the greater. */
static Op order_with_nan(Op op, bool may_left_be_nan)
{
    switch (op) {
    case DO_FNE: return DO_FUNE;
    case DO_FGT: return may_left_be_nan ? DO_FUGT : op;
    case DO_FGE: return may_left_be_nan ? DO_FUGE : op;
    case DO_FLT: return may_left_be_nan ? op : DO_FULT;
    case DO_FLE: return may_left_be_nan ? op : DO_FULE;
    default: return op;
    }
}

/* Such a timestamp orders as its day does, against infinite and far dates too. */
static bool becomes_date(Sql *timestamp)
{
    int64 time = DatumGetInt64(timestamp->constant);
    if (timestamp->bits || TIMESTAMP_NOT_FINITE(time) || time % USECS_PER_DAY)
        return false;
    timestamp->constant = Int32GetDatum(time / USECS_PER_DAY);
    return true;
}

/* Some comparisons with a constant leave no room for doubt. */
static Operator simplified(Operator op, Sql *left, Sql *right)
{
    if (op.emit == float_compared && (is_number(*right, op.right) || is_number(*left, op.left))) {
        op.op = order_with_nan(op.op, is_number(*right, op.right));
        op.emit = plain;
    } else if (op.emit == date_against_timestamp && becomes_date(op.left == I32 ? right : left)) {
        op.left = op.right = op.type = I32;
        op.emit = plain;
    }
    return op;
}

static tjit_value operand(Emitter *e, Sql sql, tjit_type from, tjit_type to)
{
    if (from == NONE)
        return NULL;
    tjit_value value = sql_as(e, sql, from);
    if (from == to)
        return value;
    return unary(e, from == F32 ? DO_FEXT : to == F64 ? DO_TO_FLOAT : DO_SEXT, to, value);
}

static Datum call_in_doubt(FunctionCallInfo call, Datum left, Datum right, int32 isnull)
{
    if (isnull)
        return 0;
    call->args[0] = (NullableDatum){left, false};
    if (call->nargs > 1)
        call->args[1] = (NullableDatum){right, false};
    call->isnull = false;
    return FunctionCallInvoke(call);
}

Sql emit_operator(Emitter *e, const Operator *general, FunctionCallInfo call, Sql left, Sql right)
{
    const Operator *op = (Operator[]){simplified(*general, &left, &right)};
    Operation o = {.e = e, .op = op, .left = operand(e, left, op->left, op->type)};
    o.right = operand(e, right, op->right, op->type);
    Sql result = {.type = op->result, .isnull = either_null(e, left.isnull, right.isnull)};
    result.bits = op->emit(&o);
    if (!o.doubt)
        return result;

    tjit_block done = tjit_build_block(e->b, 0, &op->result, 1);
    tjit_build_jump(e->b, WITH(done, result.bits));
    tjit_build_enter(e->b, o.doubt);
    Sql real = {.type = I64};
    real.bits = CALL(e, I64, call_in_doubt, pointer(e, call), sql_as(e, left, I64),
                     sql_as(e, right, I64), unary(e, DO_ZEXT, I32, sql_isnull(e, result)));
    arrive(e, WITH(done, sql_as(e, real, op->result)));
    result.bits = tjit_build_argument(e->b, done, 0);
    return result;
}
