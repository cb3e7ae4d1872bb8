/* Orders moves that must seem simultaneous, in linear time. A move goes once nothing still reads
 * its destination; what is then left forms cycles, each broken with a scratch register. */
#include "stitch/emit.h"

/* Only a global's slot is ever a destination, so the rest share entry 0, which has no writer. */
static Location *location_of(Stitcher *s, MoveEnd place)
{
    if (place.reg != NO_REGISTER)
        return &s->registers[place.reg];
    return &tj_stitch_slot_owner(s, place.value)->location;
}

/* Through the other class's scratch register, since this class's may be breaking a cycle. */
static void copy_slot(Stitcher *s, Value to, Value from)
{
    const Glue *glue = s->glue;
    Type type = s->values[to].type;
    bool is_vector = tj_type_is_vector_class(type);
    Register through = is_vector ? glue->scratch : glue->vector_scratch;
    Type piece = !is_vector ? TY_F64 : type == TY_F32 ? TY_I32 : TY_I64;
    SlotAddress source = tj_cache_slot_address(s, from);
    SlotAddress destination = tj_cache_slot_address(s, to);
    for (int32_t offset = 0; offset < (int32_t)tj_type_bytes(type); offset += 8) {
        s->at = glue->load(s->at, piece, through, source.base, source.offset + offset);
        s->at = glue->store(s->at, piece, through, destination.base, destination.offset + offset);
    }
}

static void emit_move(Stitcher *s, MoveEnd to, MoveEnd from, bool is_in_cycle)
{
    tj_code_reserve(s, 0);
    if (to.reg != NO_REGISTER && from.reg != NO_REGISTER) {
        s->at = s->glue->move(s->at, s->values[from.value].type, to.reg, from.reg);
    } else if (to.reg != NO_REGISTER) {
        tj_cache_fetch(s, to.reg, from.value);
    } else if (from.reg != NO_REGISTER) {
        tj_cache_store(s, to.value, from.reg);
    } else if (s->values[from.value].flags & VALUE_FLOATING ||
               (s->values[from.value].type >= TY_V128 && !is_in_cycle)) {
        Register through = tj_emit_scratch(s, s->values[from.value].type);
        tj_cache_fetch(s, through, from.value);
        tj_cache_store(s, to.value, through);
    } else {
        copy_slot(s, to.value, from.value);
    }
}

/* Marks a move done, and returns the one that writes its source, if that may go now. */
static Move *retire(Stitcher *s, Move *moves, Move *move)
{
    move->is_done = true;
    location_of(s, move->to)->writer = 0;
    Location *source = location_of(s, move->from);
    return --source->readers == 0 && source->writer ? &moves[source->writer - 1] : NULL;
}

static void emit_chain(Stitcher *s, Move *moves, Move *move, bool is_in_cycle)
{
    for (; move; move = retire(s, moves, move))
        emit_move(s, move->to, move->from, is_in_cycle);
}

static void emit_cycle(Stitcher *s, Move *moves, Move *move)
{
    MoveEnd saved = {move->from.value, tj_emit_scratch(s, s->values[move->from.value].type)};
    emit_move(s, saved, move->from, true);
    emit_chain(s, moves, retire(s, moves, move), true);
    emit_move(s, move->to, saved, true);
}

void tj_moves_emit(Stitcher *s, Move *moves, uint32_t count)
{
    if (count == 1) {
        emit_move(s, moves->to, moves->from, false);
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        location_of(s, moves[i].from)->readers++;
        location_of(s, moves[i].to)->writer = i + 1;
    }
    for (uint32_t i = 0; i < count; i++)
        if (!moves[i].is_done && !location_of(s, moves[i].to)->readers)
            emit_chain(s, moves, &moves[i], false);
    for (uint32_t i = 0; i < count; i++)
        if (!moves[i].is_done)
            emit_cycle(s, moves, &moves[i]);
}
