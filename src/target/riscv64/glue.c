/* Glue for RISC-V. t2 holds numbers that no instruction can. It, the scratch register t3 and t1,
 * which has an indirect callee, are those that `preserve_most` does not keep.
 *
 *              stack arguments
 *   s0         a0 to a7, if the function reads variadic arguments
 *   s0 - 16    caller's s0, then ra
 *              slots and spills
 *              callee-saved registers
 *   sp         allocas and outgoing arguments, when there are any */
#include "target/glue.h"

#include "target/riscv64/abi.h"
#include "target/riscv64/encode.h"
#include "target/riscv64/holes.h"

enum {
    LOAD = 0x03,
    LOAD_FLOAT = 0x07,
    STORE = 0x23,
    STORE_FLOAT = 0x27,
    ADDI = 0x13,
    ADDIW = 0x1b,
    SLLI = 0x1013,
    SRLI = 0x5013,
    ADD = 0x33,
    SUB = 0x40000033,
    LUI = 0x37,
    AUIPC = 0x17,
    BGEU = 0x7063,
    JAL = 0x6f,
    JALR = 0x67,
    EBREAK = 0x00100073,
    FSGNJ_D = 0x22000053,
};
#define FMV_X_W 0xe0000053U
#define FMV_W_X 0xf0000053U
#define OF_DOUBLE 0x02000000U

static uint8_t *put(uint8_t *at, uint32_t instruction, Register rd, Register rs1, Register rs2)
{
    instruction |= (rd & 31U) << 7 | (rs1 & 31U) << 15 | (rs2 & 31U) << 20;
    memcpy(at, &instruction, sizeof instruction);
    return at + sizeof instruction;
}

static uint8_t *put_number(uint8_t *at, uint32_t instruction, Register rd, Register rs1,
                           int64_t number)
{
    return put(at, instruction | i_type(number), rd, rs1, 0);
}

/* An f32 is valid only with ones above it, which all of these keep or add. */
static uint8_t *move(uint8_t *at, Type type, Register to, Register from)
{
    bool to_float = tj_is_vector_register(to);
    if (to_float != tj_is_vector_register(from))
        return put(at, (to_float ? FMV_W_X : FMV_X_W) | (type == TY_F32 ? 0 : OF_DOUBLE), to, from,
                   0);
    return to_float ? put(at, FSGNJ_D, to, from, from) : put(at, ADDI, to, from, 0);
}

static uint8_t *extend_word(uint8_t *at, Register reg)
{
    return put(at, ADDIW, reg, reg, 0);
}

static int64_t low_part(int64_t value)
{
    return (int64_t)((uint64_t)value << 52) >> 52;
}

static uint8_t *general_constant(uint8_t *at, Register to, int64_t value)
{
    int64_t low = low_part(value);
    if (low == value)
        return put_number(at, ADDI, to, ZERO, low);
    if (value == (int32_t)value) {
        at = put(at, LUI | u_type(value), to, 0, 0);
        return low ? put_number(at, ADDIW, to, to, low) : at;
    }
    uint64_t bits = (uint64_t)value;
    if (!(bits & (bits + 1)))
        return put_number(general_constant(at, to, -1), SRLI, to, to, __builtin_clzll(bits));
    int64_t high = (int64_t)(bits - (uint64_t)low);
    int shift = __builtin_ctzll((uint64_t)high);
    if (!fits_signed(high >> shift, 12) && fits_signed(high >> shift, 20))
        shift -= 12; /* lui makes those zeros */
    at = general_constant(at, to, high >> shift);
    at = shift ? put_number(at, SLLI, to, to, shift) : at;
    return low ? put_number(at, ADDI, to, to, low) : at;
}

static uint8_t *constant(uint8_t *at, Type type, Register to, int64_t bits)
{
    bits = type == TY_F32 ? (int32_t)bits : bits;
    if (!tj_is_vector_register(to))
        return general_constant(at, to, bits);
    return bits ? move(general_constant(at, T2, bits), type, to, T2) : move(at, type, to, ZERO);
}

/* Leaves in `*base` a register that is within the low part of `offset` from the address. */
static uint8_t *approach(uint8_t *at, Register *base, int32_t offset)
{
    if (fits_signed(offset, 12))
        return at;
    at = put(general_constant(at, T2, offset - low_part(offset)), ADD, T2, T2, *base);
    *base = T2;
    return at;
}

static uint32_t width_of(Type type)
{
    return (uint32_t)__builtin_ctz(tj_type_bytes(type)) << 12;
}

static uint8_t *load(uint8_t *at, Type type, Register to, Register base, int32_t offset)
{
    at = approach(at, &base, offset);
    return put_number(at, (tj_is_vector_register(to) ? LOAD_FLOAT : LOAD) | width_of(type), to,
                      base, offset);
}

static uint8_t *store(uint8_t *at, Type type, Register from, Register base, int32_t offset)
{
    at = approach(at, &base, offset);
    return put(
        at, (tj_is_vector_register(from) ? STORE_FLOAT : STORE) | width_of(type) | s_type(offset),
        0, base, from);
}

enum { MAX_STEP = 2032 }; /* the most that one addi adds, with the stack kept aligned */

static uint8_t *address(uint8_t *at, Register to, Register base, int32_t offset)
{
    if (fits_signed(offset, 12))
        return put_number(at, ADDI, to, base, offset);
    int32_t step = offset < 0 ? -MAX_STEP : MAX_STEP;
    if (fits_signed(offset - step, 12))
        return put_number(put_number(at, ADDI, T2, base, step), ADDI, to, T2, offset - step);
    return put(general_constant(at, T2, offset), ADD, to, base, T2);
}

static uint8_t *begin_pair(uint8_t *at, Register to, GlueHoles *holes)
{
    *holes = (GlueHoles){2, {{at, RISCV_HIGH20, 0}, {at + 4, RISCV_LOW12, 4}}};
    return put(at, AUIPC, to, 0, 0);
}

static uint8_t *symbol_address(uint8_t *at, Register to, GlueHoles *holes)
{
    return address(begin_pair(at, to, holes), to, to, 0);
}

static uint8_t *symbol_load(uint8_t *at, Register to, GlueHoles *holes)
{
    return load(begin_pair(at, T2, holes), TY_I64, to, T2, 0);
}

static uint8_t *jump(uint8_t *at, GlueHoles *holes)
{
    *holes = (GlueHoles){1, {{at, RISCV_JUMP, 0}}};
    return put(at, JAL, ZERO, 0, 0);
}

static uint8_t *transfer(uint8_t *at, Register link, Register through, GlueHoles *holes)
{
    *holes = (GlueHoles){1, {{at, RISCV_CALL, 0}}};
    return put(put(at, AUIPC, through, 0, 0), JALR, link, through, 0);
}

static uint8_t *far_jump(uint8_t *at, GlueHoles *holes)
{
    return transfer(at, ZERO, T2, holes);
}

static uint8_t *call(uint8_t *at, GlueHoles *holes)
{
    return transfer(at, RA, RA, holes);
}

static uint8_t *call_indirect(uint8_t *at)
{
    return put(at, JALR, RA, T1, 0);
}

static uint8_t *trap(uint8_t *at)
{
    return put(at, EBREAK, 0, 0, 0);
}

static uint8_t *table_jump(uint8_t *at, Register index)
{
    int32_t distance = (uintptr_t)at % 8 ? 28 : 24;
    uint8_t *table = at + distance;
    at = put_number(put(at, AUIPC, T3, 0, 0), SLLI, T2, index, 3);
    at = load(put(at, ADD, T2, T2, T3), TY_I64, T2, T2, distance);
    trap(put_number(put(at, ADD, T2, T2, T3), JALR, ZERO, T2, distance));
    return table;
}

static uint8_t *pad(uint8_t *at, unsigned size_bytes)
{
    for (; size_bytes; size_bytes -= 4)
        at = put(at, ADDI, ZERO, ZERO, 0);
    return at;
}

static uint8_t *touch_stack(uint8_t *at)
{
    return load(at, TY_I64, ZERO, SP, 0);
}

/* Lowers sp to t3 a page at a time, so that no guard page is stepped over. */
static uint8_t *probe_down_to_scratch(uint8_t *at)
{
    at = put(general_constant(at, T2, PROBE_BYTES), SUB, SP, SP, T2);
    at = put(at, BGEU | b_type(12), 0, T3, SP);            /* past the next two */
    at = put(touch_stack(at), JAL | j_type(-12), 0, 0, 0); /* back to the sub */
    return touch_stack(address(at, SP, T3, 0));
}

static uint8_t *lower_stack(uint8_t *at, Register size)
{
    return probe_down_to_scratch(put(at, SUB, T3, SP, size));
}

enum { RECORD_BYTES = 16, VARARGS_BYTES = 8 * RISCV_ARG_REGISTERS };

/* In bytes. The stack pointer goes down by `first`, from where the record is in reach, and then by
 * `rest`. */
typedef struct Shape {
    bool has_record;
    int32_t above; /* the frame pointer */
    int32_t first, rest;
} Shape;

static Shape shape_of(const Frame *frame)
{
    int32_t below =
        (int32_t)frame->local_bytes + 16 * ((__builtin_popcountll(frame->saved) + 1) / 2);
    if (!frame->local_bytes && !frame->has_calls && !frame->moves_stack && !frame->reads_incoming)
        return (Shape){.first = below};
    int32_t above = frame->has_varargs ? VARARGS_BYTES : 0;
    int32_t rest = above + RECORD_BYTES + below > MAX_STEP ? below : 0;
    return (Shape){true, above, above + RECORD_BYTES + below - rest, rest};
}

typedef uint8_t *Access(uint8_t *at, Type type, Register reg, Register base, int32_t offset);

static uint8_t *access_saved(uint8_t *at, Access *access, RegisterSet saved)
{
    for (int32_t offset = 0; saved; saved &= saved - 1, offset += 8)
        at = access(at, TY_I64, tj_lowest_register(saved), SP, offset);
    return at;
}

static uint8_t *access_record(uint8_t *at, Access *access, Shape shape)
{
    int32_t top = shape.first - shape.above;
    return access(access(at, TY_I64, RA, SP, top - 8), TY_I64, S0, SP, top - 16);
}

static uint8_t *prologue(uint8_t *at, const Frame *frame)
{
    Shape shape = shape_of(frame);
    if (shape.first)
        at = address(at, SP, SP, -shape.first);
    if (shape.has_record)
        at = address(access_record(at, store, shape), S0, SP, shape.first - shape.above);
    if (shape.rest >= PROBE_BYTES)
        at = probe_down_to_scratch(address(at, T3, SP, -shape.rest));
    else if (shape.rest)
        at = touch_stack(address(at, SP, SP, -shape.rest));
    return access_saved(at, store, frame->saved);
}

static uint8_t *epilogue(uint8_t *at, const Frame *frame)
{
    Shape shape = shape_of(frame);
    if (frame->moves_stack)
        at = address(at, SP, S0, shape.above - shape.first - shape.rest);
    at = access_saved(at, load, frame->saved);
    if (shape.rest)
        at = address(at, SP, S0, -RECORD_BYTES);
    if (shape.has_record)
        at = access_record(at, load, shape);
    return shape.first ? address(at, SP, SP, shape.first) : at;
}

static uint8_t *leave(uint8_t *at, bool is_tail_call)
{
    return put(at, JALR, ZERO, is_tail_call ? T1 : RA, 0);
}

/* DWARF numbers the registers as we do. */
static void describe_frame(const Frame *frame, FrameRules *rules)
{
    Shape shape = shape_of(frame);
    uint32_t depth = (uint32_t)(shape.first + shape.rest);
    *rules = (FrameRules){.base = SP, .base_offset = depth, .return_column = RA};
    for (RegisterSet left = frame->saved; left; left &= left - 1, depth -= 8)
        rules->saves[rules->num_saves++] = (struct FrameSave){tj_lowest_register(left), depth};
    if (shape.has_record) {
        rules->base = S0;
        rules->base_offset = (uint32_t)shape.above;
        rules->saves[rules->num_saves++] = (struct FrameSave){RA, rules->base_offset + 8};
        rules->saves[rules->num_saves++] = (struct FrameSave){S0, rules->base_offset + 16};
    }
}

/* A va_list is the address of the next argument, so the registers go just below the others. */
static uint8_t *save_varargs(uint8_t *at, const Signature *signature, int32_t frame_offset)
{
    for (int i = signature->general_used; i < RISCV_ARG_REGISTERS; i++)
        at = store(at, TY_I64, (Register)(A0 + i), S0, 8 * i);
    at = address(at, T3, S0, 8 * signature->general_used + (int32_t)signature->stack_bytes);
    return store(at, TY_I64, T3, S0, frame_offset);
}

#define RUN(first, count) ((((RegisterSet)1 << (count)) - 1) << (first))

const Glue tj_riscv64_glue = {
    .allocatable = RUN(T0, 2) | RUN(S1, 19) | RUN(T4, 3) | RUN(FT0, 31),
    .callee_saved = RUN(S1, 1) | RUN(S2, 10) | RUN(FS0, 2) | RUN(FS2, 10),
    .preserved_by_most = RUN(T0, 1) | RUN(A0, 8) | RUN(T4, 3),
    .temporaries = RUN(T0, 2) | RUN(T4, 1) | RUN(FT0, 4),
    .frame_pointer = S0,
    .stack_pointer = SP,
    .scratch = T3,
    .vector_scratch = FT11,
    .callee_register = T1,
    .vector_count_register = NO_REGISTER,
    .exception_registers = {A0, A1},
    .incoming_base = S0,
    .incoming_varargs_bytes = VARARGS_BYTES,
    .locals_offset = -RECORD_BYTES,
    .prologue_bytes = 60,
    .epilogue_bytes = 32,
    .loop_align_bytes = 8,
    .varargs_bytes = 8,
    .max_constant_bytes = 12,
    .branch_reach_log2 = 12,
    .jump_reach_log2 = 20,
    .move = move,
    .extend_word = extend_word,
    .load = load,
    .store = store,
    .constant = constant,
    .address = address,
    .symbol_address = symbol_address,
    .symbol_load = symbol_load,
    .jump = jump,
    .far_jump = far_jump,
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
};
