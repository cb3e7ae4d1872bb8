/* Hands out space in the frame, and writes the code that builds and leaves it. */
#include "stitch/frame.h"

#include "stitch/code.h"

#include <string.h>

enum { MAX_FRAME_BYTES = 1 << 30, MAX_ALIGNED_BYTES = 1 << 28 };

int32_t tj_stitch_frame_space(Stitcher *s, uint32_t size_bytes, uint32_t align_bytes)
{
    uint32_t mask = align_bytes ? align_bytes - 1 : 0;
    if ((uint64_t)s->frame.local_bytes + size_bytes > MAX_FRAME_BYTES) {
        tj_fail(s->module->diag, TJIT_ERR_RANGE, s->function->sources[s->blocks[0].block->first],
                "this function needs more than %d MB of stack; allocate on the heap instead",
                MAX_FRAME_BYTES >> 20);
        return 16;
    }
    size_bytes += !size_bytes;
    if (s->glue->locals_offset <= 0) {
        s->frame.local_bytes = (s->frame.local_bytes + size_bytes + mask) & ~mask;
        return s->glue->locals_offset - (int32_t)s->frame.local_bytes;
    }
    uint32_t start = (s->frame.local_bytes + mask) & ~mask;
    s->frame.local_bytes = start + size_bytes;
    return s->glue->locals_offset + (int32_t)start;
}

/* Where the stack pointer moves, a slot is only as aligned as the frame pointer. */
int32_t tj_stitch_aligned_space(Stitcher *s, uint32_t size_bytes)
{
    Frame *frame = &s->frame;
    if (frame->moves_stack || s->passes_on_stack || frame->aligned_bytes > MAX_ALIGNED_BYTES)
        return tj_stitch_frame_space(s, size_bytes, 16);
    uint32_t start = (frame->aligned_bytes + size_bytes - 1) & ~(size_bytes - 1);
    frame->aligned_bytes = start + size_bytes;
    frame->align_bytes = frame->align_bytes < size_bytes ? size_bytes : frame->align_bytes;
    return ALIGNED_SLOTS + (int32_t)start;
}

int64_t tj_stitch_slot_offset(Stitcher *s, const Op *op)
{
    int32_t *offset = &s->slot_offsets[op->b];
    if (!*offset)
        *offset = tj_stitch_frame_space(s, s->function->slots[op->b].size_bytes,
                                        s->function->slots[op->b].align_bytes);
    return (int64_t)*offset + (int32_t)op->c;
}

static uint8_t *write_jump(Stitcher *s, uint8_t *at, uint32_t destination)
{
    GlueHoles holes;
    uint8_t *end = s->glue->jump(at, &holes);
    s->target->hole_kinds[holes.hole[0].kind].patch(holes.hole[0].at,
                                                    (int64_t)destination + holes.hole[0].addend,
                                                    tj_code_offset(s, holes.hole[0].at));
    return end;
}

/* So that the bytes are the same every time and still disassemble. */
static void fill(const Stitcher *s, uint8_t *from, const uint8_t *to)
{
    s->glue->pad(from, (unsigned)(to - from));
}

/* An epilogue that is too long for its room goes once after the function. */
static void write_epilogues(Stitcher *s, bool of_tail_calls)
{
    uint8_t epilogue[MAX_GLUE_BYTES];
    uint8_t *end = s->glue->leave(s->glue->epilogue(epilogue, &s->frame), of_tail_calls);
    size_t size_bytes = (size_t)(end - epilogue);
    uint32_t room_bytes = tj_stitch_exit_bytes(s, of_tail_calls);
    bool fits = size_bytes <= room_bytes;
    const uint32_t *rooms = s->exits[of_tail_calls].at;
    uint32_t count = s->exits[of_tail_calls].count;
    bool ends_in_return = count && rooms[count - 1] + room_bytes == tj_code_offset(s, s->at);
    if (ends_in_return) {
        s->at -= room_bytes;
        count--;
    } else if (count && !fits) {
        tj_code_mark(s, 0, "epilogue");
    }
    uint32_t shared = tj_code_offset(s, s->at);
    if (ends_in_return || (count && !fits))
        s->at = mempcpy(s->at, epilogue, size_bytes);
    for (uint32_t i = 0; i < count; i++) {
        uint8_t *room = s->image->code + rooms[i];
        fill(s, fits ? mempcpy(room, epilogue, size_bytes) : write_jump(s, room, shared),
             room + room_bytes);
    }
}

/* A prologue that is too long for its room goes after the function, between two jumps. */
static uint32_t write_prologue(Stitcher *s, uint32_t body, uint32_t align_bytes)
{
    uint8_t prologue[MAX_GLUE_BYTES];
    uint32_t size_bytes = (uint32_t)(s->glue->prologue(prologue, &s->frame) - prologue);
    uint8_t *code = s->image->code;
    uint32_t room = body - s->glue->prologue_bytes;
    if (size_bytes <= s->glue->prologue_bytes) {
        uint32_t entry = (body - size_bytes) & ~(align_bytes - 1); /* the room is aligned */
        fill(s, code + room, code + entry);
        fill(s, mempcpy(code + entry, prologue, size_bytes), code + body);
        return entry;
    }
    fill(s, write_jump(s, code + room, tj_code_offset(s, s->at)), code + body);
    tj_code_mark(s, 0, "prologue");
    s->at = write_jump(s, mempcpy(s->at, prologue, size_bytes), body);
    return room;
}

static RegisterSet registers_to_save(const Stitcher *s)
{
    const Signature *signature = &s->module->signatures.at[s->function->signature];
    RegisterSet saved = s->touched & s->glue->callee_saved;
    if (signature->convention != CONVENTION_PRESERVE_MOST)
        return signature->convention == CONVENTION_C ? saved : 0;
    saved |= s->glue->preserved_by_most;
    for (uint32_t i = 0; i < signature->num_results; i++)
        saved &= ~tj_register_set(signature->results[i].reg);
    return saved;
}

uint32_t tj_frame_finish(Stitcher *s, uint32_t body, uint32_t align_bytes)
{
    s->frame.local_bytes = (s->frame.local_bytes + 15) & ~15U;
    s->frame.saved = registers_to_save(s);
    if (s->exits[true].count)
        write_epilogues(s, true);
    write_epilogues(s, false);
    return write_prologue(s, body, align_bytes);
}
