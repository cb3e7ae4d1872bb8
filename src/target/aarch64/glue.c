/* Glue for AArch64. x17 holds offsets that no instruction can, and x18 belongs to the platform.
 * Locals lie above the frame record, where the long unsigned offsets of ldr and str reach them.
 *
 *              stack arguments
 *              callee-saved registers
 *   x29 + 16   slots and spills
 *   x29        caller's x29, then x30
 *   sp         allocas and outgoing arguments, when there are any */
#include "target/glue.h"

#include "target/aarch64/abi.h"
#include "target/aarch64/encode.h"
#include "target/aarch64/holes.h"

#define ADD_NUMBER 0x91000000U
#define SUB_NUMBER 0xd1000000U
#define NUMBER_TIMES_4096 0x00400000U
#define ADD_EXTENDED 0x8b206000U /* the forms that take sp */
#define SUB_EXTENDED 0xcb206000U
#define CMP_EXTENDED 0xeb206000U
#define MOVN 0x92800000U
#define MOVZ 0xd2800000U
#define MOVK 0xf2800000U
#define ADR 0x10000000U
#define ADRP 0x90000000U
#define ACCESS_LOADS 0x00400000U
#define ACCESS_SCALED 0x01000000U
#define ACCESS_INDEXED 0x00206800U
#define BRANCH 0x14000000U
#define NOP 0xd503201fU

static uint8_t *move(uint8_t *at, Type type, Register to, Register from)
{
    return !tj_type_is_int(type) ? put_with(at, 0x4ea01c00, to, from, from)
                                 : put_with(at, 0xaa000000, to, ZR, from); /* orr */
}

static unsigned count_halves(uint64_t bits)
{
    unsigned count = 0;
    for (; bits; bits >>= 16)
        count += (uint16_t)bits != 0;
    return count;
}

static uint8_t *general_constant(uint8_t *at, Register to, int64_t value)
{
    uint64_t bits = (uint64_t)value;
    bool inverted = count_halves(~bits) < count_halves(bits);
    uint64_t wanted = inverted ? ~bits : bits;
    unsigned half = wanted ? (unsigned)__builtin_ctzll(wanted) / 16 : 0;
    at = put(at, (inverted ? MOVN : MOVZ) | half << 21 |
                     (uint32_t)(uint16_t)(wanted >> 16 * half) << 5 | to);
    while (++half < 4)
        if ((uint16_t)(wanted >> 16 * half))
            at = put(at, MOVK | half << 21 | (uint32_t)(uint16_t)(bits >> 16 * half) << 5 | to);
    return at;
}

static uint8_t *constant(uint8_t *at, Type type, Register to, int64_t bits)
{
    if (!tj_is_vector_register(to))
        return general_constant(at, to, bits);
    if (!bits)
        return put_with(at, 0x6f00e400, to, 0, 0); /* movi */
    uint32_t dup_or_fmov = type == TY_V128 ? 0x4e080c00 : 0x9e670000;
    return put_with(general_constant(at, X16, bits), dup_or_fmov, to, X16, 0);
}

static uint8_t *access(uint8_t *at, uint32_t loads, Type type, Register reg, Register base,
                       int32_t offset)
{
    static const uint32_t stur[NUM_TYPES] = {
        [TY_I8] = 0x38000000,  [TY_I16] = 0x78000000, [TY_I32] = 0xb8000000,  [TY_I64] = 0xf8000000,
        [TY_F32] = 0xbc000000, [TY_F64] = 0xfc000000, [TY_V128] = 0x3c800000,
    };
    uint32_t instruction = stur[type] | loads;
    uint32_t size_bytes = tj_type_bytes(type);
    uint32_t scaled = (uint32_t)offset >> __builtin_ctz(size_bytes);
    if (!((uint32_t)offset & (size_bytes - 1)) && scaled < 4096)
        return put_with(at, instruction | ACCESS_SCALED | scaled << 10, reg, base, 0);
    if (offset >= -256 && offset < 256)
        return put_with(at, instruction | ((uint32_t)offset & 511) << 12, reg, base, 0);
    return put_with(general_constant(at, X17, offset), instruction | ACCESS_INDEXED, reg, base,
                    X17);
}

static uint8_t *load(uint8_t *at, Type type, Register to, Register base, int32_t offset)
{
    return access(at, ACCESS_LOADS, type, to, base, offset);
}

static uint8_t *store(uint8_t *at, Type type, Register from, Register base, int32_t offset)
{
    return access(at, 0, type, from, base, offset);
}

static uint8_t *address(uint8_t *at, Register to, Register base, int32_t offset)
{
    uint32_t instruction = offset < 0 ? SUB_NUMBER : ADD_NUMBER;
    uint32_t distance = offset < 0 ? 0 - (uint32_t)offset : (uint32_t)offset;
    if (distance >> 24)
        return put_with(general_constant(at, X17, offset), ADD_EXTENDED, to, base, X17);
    if (distance >> 12) {
        at = put_with(at, instruction | NUMBER_TIMES_4096 | distance >> 12 << 10, to, base, 0);
        if (!(distance & 4095))
            return at;
        base = to;
    }
    return put_with(at, instruction | (distance & 4095) << 10, to, base, 0);
}

static uint8_t *symbol_address(uint8_t *at, Register to, GlueHoles *holes)
{
    *holes = (GlueHoles){2, {{at, A64_PAGE21, 0}, {at + 4, A64_ADD_LOW12, 0}}};
    return address(put(at, ADRP | to), to, to, 0);
}

static uint8_t *symbol_load(uint8_t *at, Register to, GlueHoles *holes)
{
    *holes = (GlueHoles){2, {{at, A64_PAGE21, 0}, {at + 4, A64_LOAD64_LOW12, 0}}};
    return load(put(at, ADRP | to), TY_I64, to, to, 0);
}

static uint8_t *jump(uint8_t *at, GlueHoles *holes)
{
    *holes = (GlueHoles){1, {{at, A64_JUMP26, 0}}};
    return put(at, BRANCH);
}

static uint8_t *call(uint8_t *at, GlueHoles *holes)
{
    *holes = (GlueHoles){1, {{at, A64_CALL26, 0}}};
    return put(at, 0x94000000);
}

static uint8_t *call_indirect(uint8_t *at)
{
    return put_with(at, 0xd63f0000, 0, X9, 0); /* blr */
}

static uint8_t *trap(uint8_t *at)
{
    return put(at, 0xd4200020); /* brk #1, as LLVM's trap */
}

static uint8_t *table_jump(uint8_t *at, Register index)
{
    uint32_t distance = (uintptr_t)at % 8 ? 20 : 16;
    uint8_t *table = at + distance;
    at = put(at, ADR | distance / 4 << 5 | X16);
    at = put_with(at, 0xf8607800, X17, X16, index); /* ldr x17, [x16, index, lsl #3] */
    at = put_with(at, ADD_EXTENDED, X16, X16, X17);
    trap(put_with(at, 0xd61f0000, 0, X16, 0)); /* br */
    return table;
}

static uint8_t *pad(uint8_t *at, unsigned size_bytes)
{
    for (; size_bytes; size_bytes -= 4)
        at = put(at, NOP);
    return at;
}

/* Lowers sp to x16 a page at a time, so that no guard page is stepped over. */
static uint8_t *probe_down_to_scratch(uint8_t *at)
{
    at = put_with(address(at, SP, SP, -PROBE_BYTES), CMP_EXTENDED, ZR, SP, X16);
    at = put(at, 0x54000009 | 3 << 5);                               /* b.ls past the next two */
    at = put(load(at, TY_I64, ZR, SP, 0), BRANCH | (0x3ffffff - 3)); /* back to the top */
    return load(address(at, SP, X16, 0), TY_I64, ZR, SP, 0);
}

static uint8_t *lower_stack(uint8_t *at, Register size)
{
    return probe_down_to_scratch(put_with(at, SUB_EXTENDED, X16, SP, size));
}

/* stp with a pre-index, or ldp with a post-index, by `size_bytes`. */
static uint8_t *move_pair(uint8_t *at, bool pops, Register first, Register second, int size_bytes)
{
    static const uint32_t instructions[2][2] = {{0xa9800000, 0x6d800000}, {0xa8c00000, 0x6cc00000}};
    uint32_t words = (uint32_t)((pops ? size_bytes : -size_bytes) / 8) & 127;
    return put_with(
        at, instructions[pops][tj_is_vector_register(first)] | words << 15 | (second & 31U) << 10,
        first, SP, 0);
}

/* The saved registers in twos; one left alone goes with a scratch register. Returns how many. */
static unsigned pair_saves(RegisterSet saved, Register *pairs)
{
    unsigned count = 0;
    for (; saved; saved &= saved - 1) {
        Register reg = tj_lowest_register(saved);
        if (count % 2 && tj_is_vector_register(reg) != tj_is_vector_register(pairs[count - 1]))
            pairs[count++] = X17;
        pairs[count++] = reg;
    }
    if (count % 2) {
        pairs[count] = tj_is_vector_register(pairs[count - 1]) ? V31 : X17;
        count++;
    }
    return count;
}

enum { RECORD_BYTES = 16, MAX_PAIR_STEP = 496 };

static bool needs_frame(const Frame *frame)
{
    return frame->local_bytes || frame->has_calls || frame->moves_stack;
}

static uint8_t *prologue(uint8_t *at, const Frame *frame)
{
    Register pairs[NUM_REGISTERS];
    unsigned count = pair_saves(frame->saved, pairs);
    for (unsigned i = 0; i < count; i += 2)
        at = move_pair(at, false, pairs[i], pairs[i + 1], 16);
    if (frame->reads_incoming)
        at = address(at, X9, SP, 8 * (int32_t)count);
    if (!needs_frame(frame))
        return at;
    int32_t step = (int32_t)frame->local_bytes + RECORD_BYTES;
    if (step > MAX_PAIR_STEP) {
        at = step >= PROBE_BYTES ? probe_down_to_scratch(address(at, X16, SP, RECORD_BYTES - step))
                                 : address(at, SP, SP, RECORD_BYTES - step);
        step = RECORD_BYTES;
    }
    return address(move_pair(at, false, X29, X30, step), X29, SP, 0);
}

static uint8_t *epilogue(uint8_t *at, const Frame *frame)
{
    if (frame->moves_stack)
        at = address(at, SP, X29, 0);
    int32_t step = (int32_t)frame->local_bytes + RECORD_BYTES;
    if (step > MAX_PAIR_STEP)
        at = address(move_pair(at, true, X29, X30, RECORD_BYTES), SP, SP, step - RECORD_BYTES);
    else if (needs_frame(frame))
        at = move_pair(at, true, X29, X30, step);
    Register pairs[NUM_REGISTERS];
    for (unsigned i = pair_saves(frame->saved, pairs); i; i -= 2)
        at = move_pair(at, true, pairs[i - 2], pairs[i - 1], 16);
    return at;
}

static uint8_t *leave(uint8_t *at, bool is_tail_call)
{
    return is_tail_call ? put_with(at, 0xd61f0000, 0, X9, 0) : put(at, 0xd65f03c0); /* br or ret */
}

static void describe_frame(const Frame *frame, FrameRules *rules)
{
    enum { DWARF_V0 = 64 };
    Register pairs[NUM_REGISTERS];
    unsigned count = pair_saves(frame->saved, pairs);
    *rules = (FrameRules){.base = SP, .base_offset = 8 * count, .return_column = X30};
    for (unsigned i = 0; i < count; i++) {
        uint8_t reg = tj_is_vector_register(pairs[i]) ? pairs[i] - V0 + DWARF_V0 : pairs[i];
        if (frame->saved & REGISTER_BIT(pairs[i]))
            rules->saves[rules->num_saves++] = (struct FrameSave){reg, 8 * ((i ^ 1) + 1)};
    }
    if (needs_frame(frame)) {
        rules->base = X29;
        rules->base_offset += frame->local_bytes + RECORD_BYTES;
        rules->saves[rules->num_saves++] = (struct FrameSave){X29, rules->base_offset};
        rules->saves[rules->num_saves++] = (struct FrameSave){X30, rules->base_offset - 8};
    }
}

/* AAPCS64's va_list (stack, gr_top, vr_top, gr_offs, vr_offs), then the two save areas. */
enum {
    GENERAL_TOP = 32 + 8 * A64_ARG_REGISTERS,
    VECTOR_TOP = GENERAL_TOP + 16 * A64_ARG_REGISTERS
};

static uint8_t *save_varargs(uint8_t *at, const Signature *signature, int32_t frame_offset)
{
    int32_t general_offset = -8 * (A64_ARG_REGISTERS - signature->general_used);
    int32_t vector_offset = -16 * (A64_ARG_REGISTERS - signature->vector_used);
    at = store(address(at, X16, X9, (int32_t)signature->stack_bytes), TY_I64, X16, X29,
               frame_offset);
    /* From x16, so that no offset is long, whatever the frame's size. */
    at = address(at, X16, X29, frame_offset);
    for (int i = signature->general_used; i < A64_ARG_REGISTERS; i++)
        at = store(at, TY_I64, (Register)(X0 + i), X16, GENERAL_TOP - 8 * (A64_ARG_REGISTERS - i));
    for (int i = signature->vector_used; i < A64_ARG_REGISTERS; i++)
        at = store(at, TY_V128, (Register)(V0 + i), X16, VECTOR_TOP - 16 * (A64_ARG_REGISTERS - i));
    at = store(address(at, X17, X16, GENERAL_TOP), TY_I64, X17, X16, 8);
    at = store(address(at, X17, X16, VECTOR_TOP), TY_I64, X17, X16, 16);
    at = store(general_constant(at, X17, general_offset), TY_I32, X17, X16, 24);
    return store(general_constant(at, X17, vector_offset), TY_I32, X17, X16, 28);
}

const Glue tj_aarch64_glue = {
    .allocatable = 0xffff | (RegisterSet)0x3ff << X19 | (RegisterSet)0x7fffffff << V0,
    .callee_saved = (RegisterSet)0x3ff << X19 | (RegisterSet)0xff << V8,
    .preserved_by_most = (RegisterSet)0x7f << X9,
    .temporaries = (RegisterSet)15 << X8 | (RegisterSet)15 << V16,
    .frame_pointer = X29,
    .stack_pointer = SP,
    .scratch = X16,
    .vector_scratch = V31,
    .callee_register = X9,
    .vector_count_register = NO_REGISTER,
    .exception_registers = {X0, X1},
    .incoming_base = X9,
    .locals_offset = RECORD_BYTES,
    .prologue_bytes = 36,
    .epilogue_bytes = 32,
    .loop_align_bytes = 16,
    .varargs_bytes = VECTOR_TOP,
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
    .save_varargs = save_varargs,
    .scalable = &tj_aarch64_scalable_glue,
};
