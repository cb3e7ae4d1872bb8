/* Tuple deforming: straight-line code for one row type, inside the expression that needs it.
 *
 * The tuple at hand decides whether the code reads a bitmap of NULLs, which strings are taken to be
 * short, and at which column it takes over from an earlier expression. Until its last few stores it
 * changes nothing that the executor relies on, so any tuple that it does not expect is simply
 * handed to the executor. */
#include "emit.h"

#include "access/htup_details.h"
#include "executor/tuptable.h"

typedef struct Deformer {
    Emitter *e;
    TupleTableSlot *sample;
    tjit_value data, values, nulls;
    tjit_value bitmap; /* NULL if tuples with NULLs are left to the executor */
    tjit_block unexpected;
    /* The next column starts at or after `varying + fixed`. */
    tjit_value varying; /* NULL for zero */
    int64 fixed;
    int64 varying_alignment;
} Deformer;

/* Stands in for the bitmap of a tuple that has none. */
enum { MAX_BITMAP_BYTES = (MaxTupleAttributeNumber + 7) / 8 };
static const uint8 all_present[] = {[0 ... MAX_BITMAP_BYTES - 1] = 0xff};

static tjit_value current_offset(Deformer *d)
{
    tjit_value fixed = integer(d->e, I64, d->fixed);
    if (!d->varying)
        return fixed;
    return d->fixed ? binary(d->e, DO_ADD, d->varying, fixed) : d->varying;
}

static void restart_at(Deformer *d, tjit_value offset, int64 alignment)
{
    d->varying = offset;
    d->fixed = 0;
    d->varying_alignment = alignment;
}

static tjit_block new_join(Emitter *e)
{
    return tjit_build_block(e->b, 0, (tjit_type[]){I64}, 1);
}

static void join_at(Deformer *d, tjit_block join)
{
    arrive(d->e, WITH(join, current_offset(d)));
    restart_at(d, tjit_build_argument(d->e->b, join, 0), 1);
}

static void align_for(Deformer *d, Form_pg_attribute column)
{
    int64 alignment = att_align_nominal(1, column->attalign);
    if (!d->varying || d->varying_alignment >= alignment) {
        d->fixed = TYPEALIGN(alignment, d->fixed);
        return;
    }
    d->fixed += alignment - 1;
    tjit_value mask = integer(d->e, I64, -alignment);
    restart_at(d, binary(d->e, DO_AND, current_offset(d), mask), alignment);
}

static tjit_value load_here(Deformer *d, tjit_type type)
{
    tjit_builder *b = d->e->b;
    tjit_value base = d->varying ? tjit_build_element(b, d->data, d->varying, 1) : d->data;
    return tjit_build_load(b, type, base, d->fixed);
}

static void set_value(Deformer *d, int number, tjit_value datum)
{
    tjit_build_store(d->e->b, datum, d->values, number * (int64)sizeof(Datum));
}

/* Returns the offset. */
static tjit_value point_here(Deformer *d, int number)
{
    tjit_value offset = current_offset(d);
    set_value(d, number, tjit_build_element(d->e->b, d->data, offset, 1));
    return offset;
}

static void deform_fixed(Deformer *d, Form_pg_attribute column, int number)
{
    int length = column->attlen;
    align_for(d, column);
    if (!column->attbyval) {
        point_here(d, number);
    } else if (length == 8) {
        set_value(d, number, load_here(d, I64));
    } else {
        tjit_value value = load_here(d, length == 4 ? I32 : length == 2 ? I16 : I8);
        Op widen = length == 1 && CHAR_MIN == 0 ? DO_ZEXT : DO_SEXT;
        set_value(d, number, unary(d->e, widen, I64, value));
    }
    d->fixed += length;
}

/* An odd first byte is a one-byte header, which is never padded: twice the size plus one, or just 1
 * for a pointer to TOAST. Otherwise an aligned four-byte header holds four times the size. */
static void deform_varlena(Deformer *d, Form_pg_attribute column, int number)
{
    Emitter *e = d->e;
    tjit_block wide = new_block(e, TJIT_BLOCK_COLD), done = new_join(e);
    tjit_value one = integer(e, I64, 1), first = unary(e, DO_ZEXT, I64, load_here(d, I8));
    leave_if(e, binary(e, DO_EQ, binary(e, DO_AND, first, one), integer(e, I64, 0)), TO(wide));
    leave_if(e, binary(e, DO_EQ, first, one), TO(d->unexpected));
    tjit_value start = point_here(d, number);
    tjit_build_jump(e->b, WITH(done, binary(e, DO_ADD, start, binary(e, DO_SHR, first, one))));

    tjit_build_enter(e->b, wide);
    align_for(d, column);
    tjit_value header = unary(e, DO_ZEXT, I64, load_here(d, I32));
    tjit_value size = binary(e, DO_SHR, header, integer(e, I64, 2));
    restart_at(d, binary(e, DO_ADD, point_here(d, number), size), 1);
    join_at(d, done);
}

/* The size is not zero just for an odd byte other than 1. */
static void deform_short(Deformer *d, int number)
{
    Emitter *e = d->e;
    tjit_value one = integer(e, I64, 1), first = unary(e, DO_ZEXT, I64, load_here(d, I8));
    tjit_value size = binary(e, DO_SHR, first, one);
    tjit_value test = binary(e, DO_MUL, binary(e, DO_AND, first, one), size);
    leave_if(e, binary(e, DO_EQ, test, integer(e, I64, 0)), TO(d->unexpected));
    restart_at(d, binary(e, DO_ADD, point_here(d, number), size), 1);
}

/* Well within what a one-byte header holds, so that the column's other values probably fit too. */
static bool is_short(const TupleTableSlot *sample, int number)
{
    const char *value = DatumGetPointer(sample->tts_values[number]);
    return !sample->tts_isnull[number] && VARATT_IS_SHORT(value) && !VARATT_IS_EXTERNAL(value) &&
           VARSIZE_SHORT(value) <= VARATT_SHORT_MAX / 2;
}

static void deform_present(Deformer *d, Form_pg_attribute column, int number)
{
    if (column->attlen > 0)
        deform_fixed(d, column, number);
    else if (is_short(d->sample, number))
        deform_short(d, number);
    else
        deform_varlena(d, column, number);
}

static void deform_nullable(Deformer *d, Form_pg_attribute column, int number)
{
    Emitter *e = d->e;
    tjit_block present = new_block(e, 0), done = new_join(e);
    tjit_value byte = tjit_build_load(e->b, I8, d->bitmap, number / 8);
    tjit_value bit = binary(e, DO_AND, byte, integer(e, I8, (int8)(1 << number % 8)));
    leave_if(e, is_set(e, bit), TO(present));
    set_value(d, number, integer(e, I64, 0));
    tjit_build_store(e->b, integer(e, I8, 1), d->nulls, number);
    tjit_build_jump(e->b, WITH(done, current_offset(d)));

    tjit_build_enter(e->b, present);
    tjit_build_store(e->b, integer(e, I8, 0), d->nulls, number);
    deform_present(d, column, number);
    join_at(d, done);
}

static void clear_nulls(Deformer *d, int from, int to)
{
    static const tjit_type types[] = {I8, I16, I32, I64};
    for (int log = 3; log >= 0; log--)
        for (; to - from >= 1 << log; from += 1 << log)
            tjit_build_store(d->e->b, integer(d->e, types[log], 0), d->nulls, from);
}

static void deform_columns(Deformer *d, TupleDesc type, int from, int to)
{
    if (!d->bitmap)
        clear_nulls(d, from, to);
    for (int number = from; number < to; number++)
        (d->bitmap ? deform_nullable : deform_present)(d, TupleDescAttr(type, number), number);
}

/* One test finds both too few columns and, unless they are expected, NULLs. */
static void open_tuple(Deformer *d, tjit_value header, int count, bool expect_nulls)
{
    enum { HAS_NULLS = HEAP_HASNULL << 16 }; /* t_infomask follows t_infomask2 */
    Emitter *e = d->e;
    tjit_value masks = GET(e, I32, header, HeapTupleHeaderData, t_infomask2);
    int32 mask = expect_nulls ? HEAP_NATTS_MASK : HEAP_NATTS_MASK | HAS_NULLS;
    tjit_value stored = binary(e, DO_AND, masks, integer(e, I32, mask));
    tjit_value spare = binary(e, DO_SUB, stored, integer(e, I32, count));
    leave_if(e, binary(e, DO_UGE, spare, integer(e, I32, HEAP_NATTS_MASK)), TO(d->unexpected));
    if (expect_nulls) {
        tjit_value flag = binary(e, DO_AND, masks, integer(e, I32, HAS_NULLS));
        tjit_value at = integer(e, I64, offsetof(HeapTupleHeaderData, t_bits));
        d->bitmap = choose(e, binary(e, DO_NE, flag, integer(e, I32, 0)),
                           tjit_build_element(e->b, header, at, 1), pointer(e, all_present));
    }
    tjit_value size = unary(e, DO_ZEXT, I64, GET(e, I8, header, HeapTupleHeaderData, t_hoff));
    d->data = tjit_build_element(e->b, header, size, 1);
}

static void deform(Deformer *d, tjit_value slot, tjit_value valid, int count)
{
    Emitter *e = d->e;
    bool is_minimal = TTS_IS_MINIMALTUPLE(d->sample);
    int64 tuple_at =
        is_minimal ? offsetof(MinimalTupleTableSlot, tuple) : offsetof(HeapTupleTableSlot, tuple);
    int64 offset_at =
        is_minimal ? offsetof(MinimalTupleTableSlot, off) : offsetof(HeapTupleTableSlot, off);
    bool expect_nulls = HeapTupleHasNulls(*(HeapTuple *)((char *)d->sample + tuple_at));
    int resume = d->sample->tts_nvalid;
    slot_getsomeattrs(d->sample, count); /* as the step is about to */

    if (resume) {
        leave_if(e, binary(e, DO_NE, valid, integer(e, I32, resume)), TO(d->unexpected));
        restart_at(d, unary(e, DO_ZEXT, I64, tjit_build_load(e->b, I32, slot, offset_at)), 1);
    }
    tjit_value tuple = tjit_build_load(e->b, PTR, slot, tuple_at);
    open_tuple(d, GET(e, PTR, tuple, HeapTupleData, t_data), count, expect_nulls);
    d->values = GET(e, PTR, slot, TupleTableSlot, tts_values);
    d->nulls = GET(e, PTR, slot, TupleTableSlot, tts_isnull);
    deform_columns(d, d->sample->tts_tupleDescriptor, resume, count);

    /* TTS_FLAG_SLOW has the executor go on from this offset, not from its cached ones. */
    tjit_build_store(e->b, unary(e, DO_TRUNC, I32, current_offset(d)), slot, offset_at);
    tjit_value flags = GET(e, I16, slot, TupleTableSlot, tts_flags);
    SET(e, slot, TupleTableSlot, tts_flags,
        binary(e, DO_OR, flags, integer(e, I16, TTS_FLAG_SLOW)));
    SET(e, slot, TupleTableSlot, tts_nvalid, integer(e, I16, count));
}

static const TupleTableSlotOps *layout_of(const TupleTableSlotOps *kind)
{
    return kind == &TTSOpsBufferHeapTuple ? &TTSOpsHeapTuple : kind;
}

/* A fixed step meets slots of its own layout, or virtual ones, which need no deforming: see
 * CheckOpSlotCompatibility(). */
static bool can_deform(const ExprEvalStep *step, const TupleTableSlot *slot)
{
    const TupleTableSlotOps *layout = layout_of(step->d.fetch.kind);
    int count = step->d.fetch.last_var;
    if (!step->d.fetch.fixed || !slot || layout_of(slot->tts_ops) != layout ||
        (layout != &TTSOpsHeapTuple && layout != &TTSOpsMinimalTuple))
        return false;
    if (slot->tts_nvalid >= count) /* then an earlier expression usually does the work */
        return false;
    TupleDesc type = slot->tts_tupleDescriptor;
    if (count > type->natts || count > MaxTupleAttributeNumber)
        return false;
    for (int number = 0; number < count; number++)
        if (TupleDescAttr(type, number)->attlen < -1) /* a C string */
            return false;
    return true;
}

void emit_fetch(Emitter *e, const ExprEvalStep *step, Source source)
{
    TupleTableSlot *sample = *(TupleTableSlot **)((char *)e->sample + slot_offset(source));
    int count = step->d.fetch.last_var;
    tjit_value slot = e->slots[source];
    tjit_block done = new_block(e, 0);
    tjit_value valid = unary(e, DO_SEXT, I32, GET(e, I16, slot, TupleTableSlot, tts_nvalid));
    leave_if(e, binary(e, DO_GE, valid, integer(e, I32, count)), TO(done));

    if (e->may_deform && can_deform(step, sample)) {
        Deformer d = {.e = e, .sample = sample, .unexpected = new_block(e, TJIT_BLOCK_COLD)};
        instr_time since;
        INSTR_TIME_SET_CURRENT(since);
        deform(&d, slot, valid, count);
        charge(&e->deform_time, &since);
        tjit_build_jump(e->b, TO(done));
        tjit_build_enter(e->b, d.unexpected);
        e->num_deformers++;
    }
    CALL(e, NONE, slot_getsomeattrs_int, slot, integer(e, I32, count));
    arrive(e, TO(done));
}
