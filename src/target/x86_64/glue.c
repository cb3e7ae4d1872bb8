/* Glue for x86-64, in instructions that every such CPU has.
 *
 *   rbp + 16   stack arguments
 *   rbp        caller's rbp, then the return address
 *              slots and spills
 *              callee-saved registers
 *   rsp        aligned spills, or else allocas and outgoing arguments */
#include "target/glue.h"

#include "target/x86_64/encode.h"

/* An opcode: a mandatory prefix, REX.W, the 0F escape, and its last byte. */
enum {
    ESCAPE = 1 << 8,
    WIDE = 1 << 9,
    FORCE_REX = 1 << 10, /* to name sil and dil */
    PREFIX_SHIFT = 16,
    P66 = 0x66 << PREFIX_SHIFT,
    PF2 = 0xf2 << PREFIX_SHIFT,
    PF3 = 0xf3 << PREFIX_SHIFT,

    MOV_LOAD = WIDE | 0x8b,
    LEA = WIDE | 0x8d,
    SUB = WIDE | 0x2b,
    CMP = WIDE | 0x3b,
    XOR32 = 0x33,
    TEST32 = 0x85,
    MOVAPS = ESCAPE | 0x28,
    XORPS = ESCAPE | 0x57,
    MOVLHPS = ESCAPE | 0x16,
    MOVQ_TO_VECTOR = P66 | WIDE | ESCAPE | 0x6e,
    PUSH = 0x50,
    POP = 0x58,
    MOV_NUMBER = 0xb8,
};

static inline uint8_t *put_opcode(uint8_t *at, unsigned opcode, Register reg, Register rm)
{
    if (opcode >> PREFIX_SHIFT)
        *at++ = (uint8_t)(opcode >> PREFIX_SHIFT);
    unsigned rex = (opcode & WIDE ? 8 : 0) | (reg & 8) >> 1 | (rm & 8) >> 3;
    if (rex || opcode & FORCE_REX)
        *at++ = (uint8_t)(0x40 | rex);
    if (opcode & ESCAPE)
        *at++ = 0x0f;
    *at++ = (uint8_t)opcode;
    return at;
}

static inline uint8_t *on_registers(uint8_t *at, unsigned opcode, Register reg, Register rm)
{
    return put_registers(put_opcode(at, opcode, reg, rm), reg, rm);
}

static uint8_t *on_memory(uint8_t *at, unsigned opcode, Register reg, Register base, int32_t offset)
{
    return put_address(put_opcode(at, opcode, reg, base), reg, base, offset, true);
}

/* For opcodes that hold their register in the last byte. */
static uint8_t *on_register(uint8_t *at, unsigned opcode, Register reg)
{
    return put_opcode(at, opcode + (reg & 7), RAX, reg);
}

static uint8_t *copy(uint8_t *at, Register to, Register from)
{
    return on_registers(at, MOV_LOAD, to, from);
}

static uint8_t *move(uint8_t *at, Type type, Register to, Register from)
{
    return tj_type_is_int(type) ? copy(at, to, from) : on_registers(at, MOVAPS, to, from);
}

static uint8_t *load(uint8_t *at, Type type, Register to, Register base, int32_t offset)
{
    static const unsigned opcodes[NUM_TYPES] = {
        [TY_I8] = ESCAPE | 0xb6,   [TY_I16] = ESCAPE | 0xb7,       [TY_I32] = 0x8b,
        [TY_I64] = MOV_LOAD,       [TY_F32] = PF3 | ESCAPE | 0x10, [TY_F64] = PF2 | ESCAPE | 0x10,
        [TY_V128] = ESCAPE | 0x10,
    };
    return on_memory(at, opcodes[type], to, base, offset);
}

static uint8_t *store(uint8_t *at, Type type, Register from, Register base, int32_t offset)
{
    static const unsigned opcodes[NUM_TYPES] = {
        [TY_I8] = FORCE_REX | 0x88, [TY_I16] = P66 | 0x89,          [TY_I32] = 0x89,
        [TY_I64] = WIDE | 0x89,     [TY_F32] = PF3 | ESCAPE | 0x11, [TY_F64] = PF2 | ESCAPE | 0x11,
        [TY_V128] = ESCAPE | 0x11,
    };
    return on_memory(at, opcodes[type], from, base, offset);
}

static uint8_t *general_constant(uint8_t *at, Register to, int64_t bits)
{
    if (!bits)
        return on_registers(at, XOR32, to, to);
    if (bits == (uint32_t)bits)
        return put32(on_register(at, MOV_NUMBER, to), (int32_t)bits);
    if (bits == (int32_t)bits)
        return put32(on_registers(at, WIDE | 0xc7, 0, to), (int32_t)bits);
    return put(on_register(at, WIDE | MOV_NUMBER, to), &bits, sizeof bits);
}

static uint8_t *constant(uint8_t *at, Type type, Register to, int64_t bits)
{
    if (!tj_is_vector_register(to))
        return general_constant(at, to, type == TY_I64 ? bits : (uint32_t)bits);
    if (!bits)
        return on_registers(at, XORPS, to, to);
    at = on_registers(general_constant(at, R11, bits), MOVQ_TO_VECTOR, to, R11);
    return type == TY_V128 ? on_registers(at, MOVLHPS, to, to) : at;
}

static uint8_t *address(uint8_t *at, Register to, Register base, int32_t offset)
{
    return offset ? on_memory(at, LEA, to, base, offset) : copy(at, to, base);
}

static uint8_t *on_relative(uint8_t *at, unsigned opcode, Register reg, GlueHoles *holes)
{
    return put_symbol(put_opcode(at, opcode, reg, RAX), reg, holes);
}

static uint8_t *symbol_address(uint8_t *at, Register to, GlueHoles *holes)
{
    return on_relative(at, LEA, to, holes);
}

static uint8_t *symbol_load(uint8_t *at, Register to, GlueHoles *holes)
{
    return on_relative(at, MOV_LOAD, to, holes);
}

static uint8_t *jump(uint8_t *at, GlueHoles *holes)
{
    return put_relative(PUT(at, 0xe9), holes);
}

static uint8_t *call(uint8_t *at, GlueHoles *holes)
{
    return put_relative(PUT(at, 0xe8), holes);
}

static uint8_t *call_indirect(uint8_t *at)
{
    return on_registers(at, 0xff, 2, R10);
}

static uint8_t *table_jump(uint8_t *at, Register index)
{
    GlueHoles table;
    uint8_t *after_lea = symbol_address(at, R11, &table);
    /* add r11, [r11 + index * 8]; jmp r11 */
    at = PUT(after_lea, 0x4d | (index & 8) >> 2, 0x03, 0x1c, 0xc3 | (index & 7) << 3);
    at = on_registers(at, 0xff, 4, R11);
    do
        *at++ = 0xcc;
    while ((uintptr_t)at % 8);
    put32(table.hole[0].at, (int32_t)(at - after_lea));
    return at;
}

static uint8_t *trap(uint8_t *at)
{
    return PUT(at, 0x0f, 0x0b);
}

/* The forms that Intel's manual recommends under NOP. */
static uint8_t *pad(uint8_t *at, unsigned size_bytes)
{
    static const uint8_t nops[8][8] = {
        {0x90},
        {0x66, 0x90},
        {0x0f, 0x1f, 0},
        {0x0f, 0x1f, 0x40},
        {0x0f, 0x1f, 0x44},
        {0x66, 0x0f, 0x1f, 0x44},
        {0x0f, 0x1f, 0x80},
        {0x0f, 0x1f, 0x84},
    };
    while (size_bytes) {
        unsigned step = size_bytes < 8 ? size_bytes : 8;
        at = put(at, nops[step - 1], step);
        size_bytes -= step;
    }
    return at;
}

/* Lowers rsp to r11 a page at a time, so that no guard page is stepped over. */
static uint8_t *probe_down_to_scratch(uint8_t *at)
{
    uint8_t *loop = at;
    at = on_registers(address(at, RSP, RSP, -PROBE_BYTES), CMP, RSP, R11);
    uint8_t *after_exit = PUT(at, 0x76, 0);                        /* jbe */
    at = PUT(on_memory(after_exit, TEST32, RAX, RSP, 0), 0xeb, 0); /* jmp */
    at[-1] = (uint8_t)(loop - at);
    after_exit[-1] = (uint8_t)(at - after_exit);
    return on_memory(copy(at, RSP, R11), TEST32, RAX, RSP, 0);
}

static uint8_t *lower_stack(uint8_t *at, Register size)
{
    return probe_down_to_scratch(on_registers(copy(at, R11, RSP), SUB, R11, size));
}

static uint8_t *align_stack(uint8_t *at, uint32_t align_bytes)
{
    return put32(on_registers(at, WIDE | 0x81, 4, RSP), -(int32_t)align_bytes); /* and */
}

static bool moves_stack(const Frame *frame)
{
    return frame->moves_stack || frame->align_bytes;
}

static bool needs_frame(const Frame *frame)
{
    return frame->local_bytes || frame->has_calls || moves_stack(frame) || frame->reads_incoming;
}

static uint8_t *make_aligned_room(uint8_t *at, const Frame *frame)
{
    int32_t offset = -(int32_t)frame->aligned_bytes;
    if (frame->local_bytes + frame->aligned_bytes + frame->align_bytes < PROBE_BYTES / 2)
        return align_stack(address(at, RSP, RSP, offset), frame->align_bytes);
    at = address(on_memory(at, TEST32, RAX, RSP, 0), R11, RSP, offset);
    at = put32(on_registers(at, WIDE | 0x81, 4, R11), -(int32_t)frame->align_bytes); /* and */
    return probe_down_to_scratch(at);
}

/* An odd number of pushes follows 8 more bytes, so that rsp ends on a multiple of 16. */
static int32_t bytes_above_saves(const Frame *frame)
{
    return (int32_t)frame->local_bytes + (__builtin_parityll(frame->saved) ? 8 : 0);
}

static uint8_t *prologue(uint8_t *at, const Frame *frame)
{
    if (needs_frame(frame)) {
        int32_t size_bytes = bytes_above_saves(frame);
        at = copy(on_register(at, PUSH, RBP), RBP, RSP);
        if (size_bytes >= PROBE_BYTES)
            at = probe_down_to_scratch(address(at, R11, RSP, -size_bytes));
        else if (size_bytes)
            at = address(at, RSP, RBP, -size_bytes);
    }
    for (RegisterSet left = frame->saved; left; left &= left - 1)
        at = on_register(at, PUSH, tj_lowest_register(left));
    return frame->align_bytes ? make_aligned_room(at, frame) : at;
}

static uint8_t *epilogue(uint8_t *at, const Frame *frame)
{
    if (moves_stack(frame) && frame->saved)
        at = address(at, RSP, RBP,
                     -bytes_above_saves(frame) - 8 * __builtin_popcountll(frame->saved));
    for (RegisterSet left = frame->saved; left; left ^= REGISTER_BIT(tj_highest_register(left)))
        at = on_register(at, POP, tj_highest_register(left));
    return needs_frame(frame) ? PUT(at, 0xc9) : at; /* leave */
}

static uint8_t *leave(uint8_t *at, bool is_tail_call)
{
    return is_tail_call ? on_registers(at, 0xff, 4, R10) : PUT(at, 0xc3);
}

enum { DWARF_RBP = 6, DWARF_RSP = 7, DWARF_RETURN = 16 };

/* The ABI's figure 3.36. */
static uint8_t dwarf_number(Register reg)
{
    static const uint8_t first_eight[] = {0, 2, 1, 3, DWARF_RSP, DWARF_RBP, 4, 5};
    return reg < R8 ? first_eight[reg] : reg;
}

static void describe_frame(const Frame *frame, FrameRules *rules)
{
    *rules = (FrameRules){.base = DWARF_RBP, .base_offset = 16, .return_column = DWARF_RETURN};
    uint32_t depth = 8;
    rules->saves[rules->num_saves++] = (struct FrameSave){DWARF_RETURN, depth};
    if (needs_frame(frame)) {
        rules->saves[rules->num_saves++] = (struct FrameSave){DWARF_RBP, 16};
        depth = 16 + (uint32_t)bytes_above_saves(frame);
    }
    for (RegisterSet left = frame->saved; left; left &= left - 1)
        rules->saves[rules->num_saves++] =
            (struct FrameSave){dwarf_number(tj_lowest_register(left)), depth += 8};
    if (!needs_frame(frame)) {
        rules->base = DWARF_RSP;
        rules->base_offset = depth;
    }
}

/* The ABI's 3.5.7: gp_offset, fp_offset, overflow_arg_area, reg_save_area; then that area. */
enum { SAVE_AREA = 32, VECTOR_AREA = 8 * X86_GENERAL_ARGS, INCOMING_OFFSET = 16 };

static uint8_t *save_varargs(uint8_t *at, const Signature *signature, int32_t frame_offset)
{
    int32_t area = frame_offset + SAVE_AREA;
    for (int i = signature->general_used; i < X86_GENERAL_ARGS; i++)
        at = store(at, TY_I64, tj_x86_64_general_args[i], RBP, area + 8 * i);
    for (int i = signature->vector_used; i < X86_VECTOR_ARGS; i++)
        at = store(at, TY_V128, (Register)(XMM0 + i), RBP, area + VECTOR_AREA + 16 * i);
    int64_t offsets = (int64_t)(VECTOR_AREA + 16 * signature->vector_used) << 32 |
                      (int64_t)8 * signature->general_used;
    at = store(general_constant(at, R11, offsets), TY_I64, R11, RBP, frame_offset);
    at = address(at, R11, RBP, INCOMING_OFFSET + (int32_t)signature->stack_bytes);
    at = store(at, TY_I64, R11, RBP, frame_offset + 8);
    return store(address(at, R11, RBP, area), TY_I64, R11, RBP, frame_offset + 16);
}

/* Both go through the red zone. */
static uint8_t *push_x87(uint8_t *at, Register from)
{
    return on_memory(store(at, TY_V128, from, RSP, -16), 0xdb, 5, RSP, -16); /* fld */
}

static uint8_t *pop_x87(uint8_t *at, Register to)
{
    return load(on_memory(at, 0xdb, 7, RSP, -16), TY_V128, to, RSP, -16); /* fstp */
}

const Glue tj_x86_64_glue = {
    .allocatable = (0xffff & ~(REGISTER_BIT(RSP) | REGISTER_BIT(RBP) | REGISTER_BIT(R11))) |
                   (RegisterSet)0x7fff << XMM0,
    .callee_saved = REGISTER_BIT(RBX) | (RegisterSet)15 << R12,
    .preserved_by_most =
        REGISTER_BIT(RAX) | REGISTER_BIT(RCX) | REGISTER_BIT(RDX) | (RegisterSet)31 << RSI,
    .temporaries =
        REGISTER_BIT(RAX) | REGISTER_BIT(RCX) | REGISTER_BIT(RDX) | (RegisterSet)7 << XMM0,
    .frame_pointer = RBP,
    .stack_pointer = RSP,
    .scratch = R11,
    .vector_scratch = XMM15,
    .callee_register = R10,
    .vector_count_register = RAX,
    .exception_registers = {RAX, RDX},
    .incoming_base = RBP,
    .incoming_offset = INCOMING_OFFSET,
    .prologue_bytes = 20,
    .epilogue_bytes = 11,
    .loop_align_bytes = 32,
    .varargs_bytes = SAVE_AREA + VECTOR_AREA + 16 * X86_VECTOR_ARGS,
    .move = move,
    .load = load,
    .store = store,
    .constant = constant,
    .address = address,
    .symbol_address = symbol_address,
    .symbol_load = symbol_load,
    .jump = jump,
    .call = call,
    .call_indirect = call_indirect,
    .table_jump = table_jump,
    .trap = trap,
    .pad = pad,
    .prologue = prologue,
    .epilogue = epilogue,
    .leave = leave,
    .describe_frame = describe_frame,
    .lower_stack = lower_stack,
    .align_stack = align_stack,
    .save_varargs = save_varargs,
    .push_x87 = push_x87,
    .pop_x87 = pop_x87,
    .wide = &tj_x86_64_wide_glue,
};
