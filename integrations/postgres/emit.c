/* SQL values and the cells that hold them, and small pieces of control flow. */
#include "emit.h"

/* Most of an expression's memory lies near its state, which is in a register. */
static tjit_value locate(Emitter *e, const void *address, int64 *offset)
{
    *offset = (intptr_t)address - (intptr_t)e->state;
    if (*offset == (int32)*offset)
        return e->base;
    *offset = 0;
    return pointer(e, address);
}

tjit_value load_at(Emitter *e, tjit_type type, const void *address)
{
    int64 offset;
    tjit_value base = locate(e, address, &offset);
    return tjit_build_load(e->b, type, base, offset);
}

void store_at(Emitter *e, tjit_value value, const void *address)
{
    int64 offset;
    tjit_value base = locate(e, address, &offset);
    tjit_build_store(e->b, value, base, offset);
}

void leave_if(Emitter *e, tjit_value condition, tjit_edge edge)
{
    tjit_block next = new_block(e, 0);
    tjit_build_branch(e->b, condition, edge, TO(next));
    tjit_build_enter(e->b, next);
}

void leave_unless(Emitter *e, tjit_value condition, tjit_edge edge)
{
    tjit_block next = new_block(e, 0);
    tjit_build_branch(e->b, condition, TO(next), edge);
    tjit_build_enter(e->b, next);
}

void arrive(Emitter *e, tjit_edge edge)
{
    tjit_build_jump(e->b, edge);
    tjit_build_enter(e->b, edge.block);
}

tjit_edge to_step(Emitter *e, int number)
{
    if (!e->labels[number])
        e->labels[number] = new_block(e, 0);
    return TO(e->labels[number]);
}

static tjit_value constant_as(Emitter *e, Datum datum, tjit_type type)
{
    switch (type) {
    case I1: return integer(e, I1, DatumGetBool(datum));
    case I16: return integer(e, I16, DatumGetInt16(datum));
    case I32: return integer(e, I32, DatumGetInt32(datum));
    case F32: return tjit_build_float(e->b, F32, DatumGetFloat4(datum));
    case F64: return tjit_build_float(e->b, F64, DatumGetFloat8(datum));
    default: return integer(e, I64, DatumGetInt64(datum));
    }
}

static tjit_value to_datum(Emitter *e, tjit_value bits, tjit_type type)
{
    switch (type) {
    case I64: return bits;
    case I1: return unary(e, DO_ZEXT, I64, bits);
    case F32: return unary(e, DO_SEXT, I64, unary(e, DO_BITCAST, I32, bits));
    case F64: return unary(e, DO_BITCAST, I64, bits);
    default: return unary(e, DO_SEXT, I64, bits);
    }
}

static tjit_value from_datum(Emitter *e, tjit_value datum, tjit_type type)
{
    switch (type) {
    case I64: return datum;
    case I1: return binary(e, DO_NE, datum, integer(e, I64, 0));
    case F32: return unary(e, DO_BITCAST, F32, unary(e, DO_TRUNC, I32, datum));
    case F64: return unary(e, DO_BITCAST, F64, datum);
    default: return unary(e, DO_TRUNC, type, datum);
    }
}

tjit_value sql_as(Emitter *e, Sql sql, tjit_type type)
{
    if (!sql.bits)
        return constant_as(e, sql.constant, type);
    return sql.type == type ? sql.bits : from_datum(e, to_datum(e, sql.bits, sql.type), type);
}

tjit_value sql_isnull(Emitter *e, Sql sql)
{
    return sql.isnull ? sql.isnull : integer(e, I8, 0);
}

tjit_value either_null(Emitter *e, tjit_value left, tjit_value right)
{
    if (left && right)
        return binary(e, DO_OR, left, right);
    return left ? left : right;
}

/* A jump in SQL/JSON pairs the flag that it tests with some other value. */
static Held *find_held(Emitter *e, Cell cell)
{
    for (int i = e->num_held - 1; i >= 0; i--)
        if (e->held[i].cell.value == cell.value && e->held[i].cell.isnull == cell.isnull)
            return &e->held[i];
    return NULL;
}

void cell_put(Emitter *e, Cell cell, Sql sql)
{
    Held *held = find_held(e, cell);
    if (!held && e->num_held == MAX_HELD)
        cells_release(e);
    if (!held)
        held = &e->held[e->num_held++];
    *held = (Held){cell, sql, false};
}

Sql cell_peek(Emitter *e, Cell cell)
{
    const Held *held = find_held(e, cell);
    if (held)
        return held->sql;
    return (Sql){load_at(e, I64, cell.value), I64, load_at(e, I8, cell.isnull), 0};
}

Sql cell_take(Emitter *e, Cell cell)
{
    Sql sql = cell_peek(e, cell);
    Held *held = find_held(e, cell);
    if (held)
        *held = e->held[--e->num_held];
    return sql;
}

void cell_store(Emitter *e, Cell cell, Sql sql)
{
    store_at(e, sql_as(e, sql, I64), cell.value);
    store_at(e, sql_isnull(e, sql), cell.isnull);
}

void cell_release(Emitter *e, Cell cell)
{
    Held *held = find_held(e, cell);
    if (!held)
        return;
    if (!held->is_stored)
        cell_store(e, held->cell, held->sql);
    *held = e->held[--e->num_held];
}

void cells_flush(Emitter *e)
{
    for (Held *held = e->held; held < e->held + e->num_held; held++) {
        if (!held->is_stored)
            cell_store(e, held->cell, held->sql);
        held->is_stored = true;
    }
}

void cells_release(Emitter *e)
{
    cells_flush(e);
    e->num_held = 0;
    memset(e->rows, 0, sizeof e->rows);
}
