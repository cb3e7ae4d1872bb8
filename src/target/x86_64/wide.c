/* Glue for functions that use AVX's or AVX-512's registers. An SSE instruction is slow while any
 * register's upper half is in use, so every one that names a vector register has a VEX or EVEX
 * prefix here (Intel's manual, volume 2, 2.3 and 2.7). */
#include "target/x86_64/encode.h"

enum { K0 = 16 };

/* An opcode: its last byte, the prefix and the escape that it implies, and W. */
enum {
    PREFIX_SHIFT = 8,
    P66 = 1 << PREFIX_SHIFT,
    PF3 = 2 << PREFIX_SHIFT,
    PF2 = 3 << PREFIX_SHIFT,
    ESCAPE_38 = 1 << 10,
    WIDE = 1 << 11,
    WIDE_IN_EVEX = 1 << 12,

    MOVAPS = 0x28,
    MOVUPS_LOAD = 0x10,
    MOVUPS_STORE = 0x11,
    XORPS = 0x57,
    MOVQ_FROM_GENERAL = P66 | WIDE | 0x6e,
    PBROADCASTQ = P66 | ESCAPE_38 | WIDE_IN_EVEX | 0x59,
    KMOVQ_LOAD = WIDE | 0x90,
    KMOVQ_STORE = WIDE | 0x91,
    KMOVQ_FROM_GENERAL = PF2 | WIDE | 0x92,
};

/* In its own class. */
static unsigned number_of(Register reg)
{
    return tj_is_vector_register(reg) ? reg & 31U : reg & 15U;
}

static bool needs_evex(Type type, Register a, Register b)
{
    return type == TY_V512 || (number_of(a) | number_of(b)) > 15;
}

/* `source` is the register that the prefix itself names, or XMM0 if there is none. */
static uint8_t *put_opcode(uint8_t *at, unsigned opcode, Type type, Register reg, Register source,
                           Register rm)
{
    unsigned r = ~number_of(reg);
    unsigned v = ~number_of(source);
    unsigned b = ~number_of(rm);
    unsigned escape = opcode & ESCAPE_38 ? 2 : 1;
    unsigned last = (opcode & WIDE ? 0x80 : 0) | (v & 15) << 3 | (opcode >> PREFIX_SHIFT & 3);
    unsigned length = type == TY_V512 ? 2 : type == TY_V256;
    if (needs_evex(type, reg, rm))
        return PUT(at, 0x62, (r & 8) << 4 | (b & 24) << 2 | (r & 16) | escape,
                   last | (opcode & WIDE_IN_EVEX ? 0x80 : 0) | 4, length << 5 | (v & 16) >> 1,
                   opcode);
    if (escape == 1 && b & 8 && !(opcode & WIDE))
        return PUT(at, 0xc5, (r & 8) << 4 | last | length << 2, opcode);
    return PUT(at, 0xc4, (r & 8) << 4 | 0x40 | (b & 8) << 2 | escape, last | length << 2, opcode);
}

static uint8_t *on_registers(uint8_t *at, unsigned opcode, Type type, Register reg, Register rm)
{
    return put_registers(put_opcode(at, opcode, type, reg, XMM0, rm), reg, rm);
}

/* EVEX would scale a short offset. */
static uint8_t *on_memory(uint8_t *at, unsigned opcode, Type type, Register reg, Register base,
                          int32_t offset)
{
    opcode |= type == TY_F32 ? PF3 : type == TY_F64 ? PF2 | WIDE_IN_EVEX : 0;
    return put_address(put_opcode(at, opcode, type, reg, XMM0, base), reg, base, offset,
                       !needs_evex(type, reg, base));
}

static uint8_t *move(uint8_t *at, Type type, Register to, Register from)
{
    if (tj_type_is_int(type))
        return tj_x86_64_glue.move(at, type, to, from);
    return on_registers(at, type == TY_BITS ? KMOVQ_LOAD : MOVAPS, type, to, from);
}

static uint8_t *load(uint8_t *at, Type type, Register to, Register base, int32_t offset)
{
    if (tj_type_is_int(type))
        return tj_x86_64_glue.load(at, type, to, base, offset);
    return on_memory(at, type == TY_BITS ? KMOVQ_LOAD : MOVUPS_LOAD, type, to, base, offset);
}

static uint8_t *store(uint8_t *at, Type type, Register from, Register base, int32_t offset)
{
    if (tj_type_is_int(type))
        return tj_x86_64_glue.store(at, type, from, base, offset);
    return on_memory(at, type == TY_BITS ? KMOVQ_STORE : MOVUPS_STORE, type, from, base, offset);
}

/* Writing a V128 clears the rest of its register. Other vectors are left to `repeat`. */
static uint8_t *constant(uint8_t *at, Type type, Register to, int64_t bits)
{
    if (tj_type_is_int(type))
        return tj_x86_64_glue.constant(at, type, to, bits);
    if (!bits && type != TY_BITS)
        return put_registers(put_opcode(at, XORPS, TY_V128, to, to, to), to, to);
    at = tj_x86_64_glue.constant(at, TY_I64, R11, bits);
    return on_registers(at, type == TY_BITS ? KMOVQ_FROM_GENERAL : MOVQ_FROM_GENERAL, type, to,
                        R11);
}

static uint8_t *load_symbol(uint8_t *at, Type type, Register to, GlueHoles *holes)
{
    return put_symbol(put_opcode(at, MOVUPS_LOAD, type, to, XMM0, RAX), to, holes);
}

static uint8_t *repeat(uint8_t *at, Type type, Register to, GlueHoles *holes)
{
    return put_symbol(put_opcode(at, PBROADCASTQ, type, to, XMM0, RAX), to, holes);
}

static uint8_t *clean(uint8_t *at)
{
    return PUT(at, 0xc5, 0xf8, 0x77); /* vzeroupper */
}

/* Both go through the red zone. */
static uint8_t *push_x87(uint8_t *at, Register from)
{
    return put_address(PUT(store(at, TY_V128, from, RSP, -16), 0xdb), 5, RSP, -16, true); /* fld */
}

static uint8_t *pop_x87(uint8_t *at, Register to)
{
    return load(put_address(PUT(at, 0xdb), 7, RSP, -16, true), TY_V128, to, RSP, -16); /* fstp */
}

static void adapt(Glue *glue)
{
    glue->prologue_bytes = 36; /* with room to align the stack, and to find the saves again */
    glue->epilogue_bytes = 18;
    glue->move = move;
    glue->load = load;
    glue->store = store;
    glue->constant = constant;
    glue->push_x87 = push_x87;
    glue->pop_x87 = pop_x87;
}

/* k0 cannot mask an instruction, so it serves as the scratch one. */
const WideGlue tj_x86_64_wide_glue = {
    .masks = (RegisterSet)0xfe << K0,
    .widest = (RegisterSet)0xffff << (XMM0 + 16),
    .mask_scratch = K0,
    .adapt = adapt,
    .load_symbol = load_symbol,
    .repeat = repeat,
    .clean = clean,
};
