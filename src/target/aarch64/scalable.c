/* Glue for functions that have SVE registers, streaming mode or ZA state (AAPCS64, "Scalable vector
 * registers", "SME state" and "The ZA lazy saving scheme").
 *
 * Such a function does without z16 to z23, whose numbers stand for p0 to p7. One that must preserve
 * whole registers keeps them just below its frame record:
 *
 *   x29          the frame record, as in glue.c
 *   x29 - 2 VL   p4 to p15
 *                z8 to z23
 *                ZA's buffer, allocas and outgoing arguments */
#include "target/aarch64/abi.h"
#include "target/aarch64/encode.h"

#define LOAD_VECTOR 0x85804000U
#define LOAD_MASK 0x85800000U
#define STORES 0x60000000U /* turns either into str */
#define ADDVL 0x04205000U
#define ADDSVL 0x04205820U /* by one length */
#define READ_TPIDR2 0xd53bd0a0U
#define WRITE_TPIDR2 0xd51bd0a0U
#define START_ZA 0xd503457fU
#define CBZ 0xb4000000U
#define CBNZ 0xb5000000U
#define TBZ 0x36000000U
#define TBNZ 0x37000000U

enum { X12 = 12, X13, X14, P7 = P0 + 7, MASK_SAVE_LENGTHS = 2 };

#define MASKS ((RegisterSet)0xff << P0)

static const Glue *const plain = &tj_aarch64_glue;

static bool is_mask(Register reg)
{
    return reg >= P0 && reg <= P7;
}

static uint8_t *move(uint8_t *at, Type type, Register to, Register from)
{
    if (is_mask(to)) /* orr */
        return put_with(at, 0x25804000 | (uint32_t)(from - P0) << 10, to - P0, from - P0,
                        from - P0);
    return tj_is_vector_register(to) ? put_with(at, 0x04603000, to, from, from)
                                     : plain->move(at, type, to, from);
}

static uint8_t *constant(uint8_t *at, Type type, Register to, int64_t bits)
{
    if (type == TY_MASK)
        return put_with(at, bits ? 0x2518e3e0 : 0x2518e400, to - P0, 0, 0); /* ptrue or pfalse */
    if (tj_is_vector_register(to) && !bits)
        return put_with(at, 0x25f8c000, to, 0, 0); /* dup of a number */
    if (type < TY_V128)
        return plain->constant(at, type, to, bits);
    return put_with(plain->constant(at, TY_I64, X16, bits), 0x05e03800, to, X16, 0); /* dup */
}

static uint8_t *pop_vector(uint8_t *at, Register to)
{
    return put_with(at, 0x3cc10400, to, SP, 0); /* ldr q, [sp], #16 */
}

static uint8_t *move_through_stack(uint8_t *at, Type type, Register to, Register from)
{
    if (!tj_is_vector_register(to))
        return plain->move(at, type, to, from);
    return pop_vector(put_with(at, 0x3c9f0c00, from, SP, 0), to); /* str q, [sp, #-16]! */
}

static uint8_t *constant_through_stack(uint8_t *at, Type type, Register to, int64_t bits)
{
    if (!tj_is_vector_register(to) || (bits && type != TY_V128))
        return plain->constant(at, type, to, bits);
    at = plain->constant(at, TY_I64, X16, bits);
    return pop_vector(put(at, 0xa9bf43f0), to); /* stp x16, x16, [sp, #-16]! */
}

/* `lengths` counts in the register's own size. */
static uint8_t *access_whole(uint8_t *at, uint32_t instruction, unsigned number, Register base,
                             int lengths)
{
    uint32_t field = (uint32_t)lengths & 511;
    return put_with(at, instruction | field >> 3 << 16 | (field & 7) << 10, (Register)number, base,
                    0);
}

static uint8_t *access_slot(uint8_t *at, uint32_t stores, Register reg, Register base,
                            int32_t offset)
{
    at = plain->address(at, X17, base, offset);
    return is_mask(reg) ? access_whole(at, LOAD_MASK | stores, reg - P0, X17, 0)
                        : access_whole(at, LOAD_VECTOR | stores, reg, X17, 0);
}

static uint8_t *load(uint8_t *at, Type type, Register to, Register base, int32_t offset)
{
    return tj_type_is_scalable(type) ? access_slot(at, 0, to, base, offset)
                                     : plain->load(at, type, to, base, offset);
}

static uint8_t *store(uint8_t *at, Type type, Register from, Register base, int32_t offset)
{
    return tj_type_is_scalable(type) ? access_slot(at, STORES, from, base, offset)
                                     : plain->store(at, type, from, base, offset);
}

/* By hardware number. */
static uint32_t saved_vectors(const Frame *frame)
{
    return frame->loses_scalable ? 0xffff00 : (uint32_t)(frame->saved_whole >> V0) & 0xff00;
}

static uint32_t saved_masks(const Frame *frame)
{
    return frame->loses_scalable ? 0xfff0 : (uint32_t)(frame->saved_whole >> P0) & 0xf0;
}

/* Downwards, so that the stores touch each page in turn. */
static uint8_t *access_saves(uint8_t *at, const Frame *frame, uint32_t stores)
{
    int place = 0;
    for (uint32_t left = saved_masks(frame); left; left &= left - 1)
        at = access_whole(at, LOAD_MASK | stores, (unsigned)__builtin_ctz(left), X29, --place);
    place = -MASK_SAVE_LENGTHS;
    for (uint32_t left = saved_vectors(frame); left; left &= left - 1)
        at = access_whole(at, LOAD_VECTOR | stores, (unsigned)__builtin_ctz(left), X29, --place);
    return at;
}

static uint8_t *prologue(uint8_t *at, const Frame *frame)
{
    at = plain->prologue(at, frame);
    if (!saved_vectors(frame) && !saved_masks(frame))
        return at;
    int lengths = MASK_SAVE_LENGTHS + __builtin_popcount(saved_vectors(frame));
    at = put_with(at, ADDVL | ((uint32_t)-lengths & 63) << 5, SP, 0, SP);
    return access_saves(at, frame, STORES);
}

/* Loading d8 to d15 would clear the rest of them, so their copies, which an unwinder reads, are
 * passed over with the locals. */
static uint8_t *epilogue(uint8_t *at, const Frame *frame)
{
    Frame rest = *frame;
    if (saved_vectors(frame)) {
        rest.saved &= GENERAL_REGISTERS;
        rest.local_bytes +=
            16 * ((unsigned)(__builtin_popcountll(frame->saved & VECTOR_REGISTERS) + 1) / 2);
    }
    return plain->epilogue(access_saves(at, frame, 0), &rest);
}

static void adapt(Glue *glue, VectorInstructions legal)
{
    *glue = *plain;
    glue->allocatable &= ~REGISTER_BIT(P7);
    glue->temporaries = (plain->temporaries & GENERAL_REGISTERS) | (RegisterSet)3 << P0 |
                        (RegisterSet)15 << (P7 + 1);
    glue->prologue = prologue;
    glue->epilogue = epilogue;
    glue->load = load;
    glue->store = store;
    if (legal != FIXED_VECTORS) {
        glue->move = legal == SCALABLE_VECTORS ? move : move_through_stack;
        glue->constant = legal == SCALABLE_VECTORS ? constant : constant_through_stack;
    }
}

static uint8_t *set_streaming(uint8_t *at, bool is_on)
{
    return put(at, is_on ? 0xd503437f : 0xd503427f); /* smstart sm, or smstop sm */
}

/* x16 has SVCR, whose lowest bit says whether the CPU was streaming. */
static uint8_t *set_streaming_unless_was(uint8_t *at, bool is_on, bool was_on)
{
    return set_streaming(put(at, (was_on ? TBNZ : TBZ) | 2 << 5 | X16), is_on);
}

static uint8_t *leave_unknown_mode(uint8_t *at, bool to_streaming, int32_t note)
{
    at = plain->store(put(at, 0xd53b4240 | X16), TY_I64, X16, X29, note); /* mrs */
    return set_streaming_unless_was(at, to_streaming, to_streaming);
}

static uint8_t *resume_unknown_mode(uint8_t *at, bool from_streaming, int32_t note)
{
    return set_streaming_unless_was(plain->load(at, TY_I64, X16, X29, note), !from_streaming,
                                    from_streaming);
}

/* Aims the conditional branch at `branch`, whose distance is still 0, at `at`. */
static uint8_t *land(uint8_t *branch, uint8_t *at)
{
    uint32_t instruction;
    memcpy(&instruction, branch, sizeof instruction);
    put(branch, instruction | (uint32_t)(at - branch) / 4 << 5);
    return at;
}

/* Moves ZA's rows to or from the buffer of the TPIDR2 block at x16, which gives the buffer's
 * address and then, in 16 bits, the number of rows. */
static uint8_t *copy_za(uint8_t *at, bool saves)
{
    at = plain->load(plain->load(at, TY_I16, X13, X16, 8), TY_I64, X14, X16, 0);
    uint8_t *no_rows = at;
    uint8_t *no_buffer = put(no_rows, CBZ | X13);
    uint8_t *top = plain->constant(put(no_buffer, CBZ | X14), TY_I64, X12, 0);
    at = put_with(top, saves ? 0xe1200000 : 0xe1000000, 0, X14, 0); /* str or ldr za[w12, 0] */
    at = plain->address(put_with(at, ADDSVL, X14, 0, X14), X12, X12, 1);
    at = put_with(at, 0xeb000000, ZR, X12, X13);                            /* cmp */
    at = put(at, 0x54000003 | ((uint32_t)((top - at) / 4) & 0x7ffff) << 5); /* b.lo */
    return land(no_buffer, land(no_rows, at));
}

static uint8_t *begin_za(uint8_t *at)
{
    uint8_t *not_lent = put(at, READ_TPIDR2 | X16);
    at = land(not_lent, put(copy_za(put(not_lent, CBZ | X16), true), WRITE_TPIDR2 | ZR));
    return put(put(at, START_ZA), 0xc00800ff); /* zero {za} */
}

static uint8_t *end_za(uint8_t *at)
{
    return put(at, 0xd503447f); /* smstop za */
}

static uint8_t *make_za_buffer(uint8_t *at, int32_t block)
{
    at = plain->store(put(at, 0x04bf5820 | X16), TY_I64, X16, X29, block + 8); /* rdsvl #1 */
    at = plain->lower_stack(put_with(at, 0x9b007c00, X16, X16, X16), X16);     /* mul */
    return plain->store(at, TY_I64, X16, X29, block);
}

static uint8_t *lend_za(uint8_t *at, int32_t block)
{
    return put(plain->address(at, X16, X29, block), WRITE_TPIDR2 | X16);
}

/* A callee that used ZA has saved it in the buffer, and cleared TPIDR2_EL0 to say so. */
static uint8_t *reclaim_za(uint8_t *at, int32_t block)
{
    uint8_t *untouched = put(put(at, START_ZA), READ_TPIDR2 | X16);
    at = copy_za(plain->address(put(untouched, CBNZ | X16), X16, X29, block), false);
    return put(land(untouched, at), WRITE_TPIDR2 | ZR);
}

const ScalableGlue tj_aarch64_scalable_glue = {
    .masks = MASKS,
    .preserved = (RegisterSet)0xff << V8 | (RegisterSet)15 << (P0 + 4),
    .mask_scratch = P7,
    .adapt = adapt,
    .set_streaming = set_streaming,
    .leave_unknown_mode = leave_unknown_mode,
    .resume_unknown_mode = resume_unknown_mode,
    .begin_za = begin_za,
    .end_za = end_za,
    .make_za_buffer = make_za_buffer,
    .lend_za = lend_za,
    .reclaim_za = reclaim_za,
};
