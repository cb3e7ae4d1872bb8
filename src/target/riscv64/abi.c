/* Places arguments and results (RISC-V psABI, "Integer Calling Convention" and "Hardware
 * Floating-point Calling Convention"), and describes the target. */
#include "target/riscv64/abi.h"

#include "target/riscv64/holes.h"
#include "target/targets.h"

#include <elf.h>
#include <string.h>

static bool results_fit(const AbiValue *results, uint32_t count)
{
    (void)results;
    return count <= 2;
}

/* A float that is unnamed, or finds no float register, goes where an integer would. The halves of
 * an i128 or f128 may lie on either side of the last register. */
static void place_param(Signature *signature, AbiValue *param)
{
    bool is_unnamed = param->flags & ABI_UNNAMED;
    bool is_wide = param->flags & ABI_WIDE_LOW;
    if (is_wide && is_unnamed)
        signature->general_used += signature->general_used & 1;
    if (!tj_type_is_int(param->type) && !is_unnamed && signature->vector_used < RISCV_ARG_REGISTERS)
        param->reg = (Register)(FA0 + signature->vector_used++);
    else if (signature->general_used < RISCV_ARG_REGISTERS)
        param->reg = (Register)(A0 + signature->general_used++);
    else
        tj_place_on_stack(signature, param, 8, is_wide ? 16 : 8);
}

static void place(Signature *signature)
{
    signature->general_used = signature->vector_used = 0;
    signature->stack_bytes = 0;
    for (uint32_t i = 0; i < signature->num_params; i++)
        place_param(signature, &signature->params[i]);
    Register general = A0;
    Register floating = FA0;
    for (uint32_t i = 0; i < signature->num_results; i++)
        signature->results[i].reg =
            tj_type_is_int(signature->results[i].type) ? general++ : floating++;
}

/* One float, alone or beside one float or integer, if there are registers for both. */
static bool goes_by_members(const CStruct *layout)
{
    uint32_t floats = 0;
    for (const CLeaf *leaf = layout->leaves; leaf < layout->leaves + layout->num_leaves; leaf++) {
        if (leaf->size_bytes > 8 || leaf->kind == C_VECTOR)
            return false;
        floats += leaf->kind == C_FLOAT;
    }
    return floats && layout->num_leaves <= 2 && !layout->has_pointer && !layout->is_unnamed &&
           layout->floats_before + floats <= RISCV_ARG_REGISTERS &&
           (floats == layout->num_leaves || layout->words_before < RISCV_ARG_REGISTERS);
}

static CPlan plan_struct(const CStruct *layout, bool is_result)
{
    (void)is_result;
    if (layout->size_bytes > 16)
        return (CPlan){.way = C_BY_ADDRESS};
    if (goes_by_members(layout)) {
        CPlan plan = {.num_pieces = layout->num_leaves};
        memcpy(plan.pieces, layout->leaves, layout->num_leaves * sizeof *layout->leaves);
        return plan;
    }
    if (layout->align_bytes == 16 && layout->size_bytes)
        return (CPlan){.num_pieces = 1, .pieces = {{0, 16, C_INTEGER}}};
    return (CPlan){.num_pieces = (uint32_t)(layout->size_bytes + 7) / 8,
                   .pieces = {{0, 8, C_INTEGER}, {8, 8, C_INTEGER}}};
}

/* auipc t3, 0; ld t3, 16(t3); jr t3; ebreak */
static const uint32_t jump_through_next_word[] = {0x00000e17, 0x010e3e03, 0x000e0067, 0x00100073};

static void write_stub(uint8_t *at, uint64_t destination)
{
    memcpy(mempcpy(at, jump_through_next_word, sizeof jump_through_next_word), &destination, 8);
}

/* LLVM has no such convention here, so this one is only for calls between our own functions. */
static const Register preserve_none_args[] = {9,  18, 19, 20, 21, 22, 23, 24, 25, 26,
                                              27, 10, 11, 12, 13, 14, 15, 16, 17};

/* The psABI's "Global Dynamic". */
static const uint32_t thread_accessor[] = {
    0x00000517, /* auipc a0, %tls_gd_pcrel_hi(variable) */
    0x00050513, /* addi a0, a0, %pcrel_lo(the auipc) */
    0x00000317, /* tail __tls_get_addr */
    0x00030067,
};

const Target tj_riscv64_target = {
    .name = "riscv64",
    .title = "RISC-V",
    .aliases = "rv64",
    .triple_names = "riscv64",
    .cpus = &tj_riscv64_cpus,
    .linking = &tj_riscv64_linking,
    .elf_machine = EM_RISCV,
    .elf_flags = EF_RISCV_RVC | EF_RISCV_FLOAT_ABI_DOUBLE,
    .elf_address_relocation = R_RISCV_64,
    .elf_distance_relocation = R_RISCV_32_PCREL,
    .hole_kinds = tj_riscv64_hole_kinds,
    .num_hole_kinds = RISCV_NUM_HOLE_KINDS,
    .completing_kinds = 1 << RISCV_LOW12 | 1 << RISCV_STORE_LOW12,
    .va_list_bytes = 8,
    .preserve_none_args = preserve_none_args,
    .num_preserve_none_args = sizeof preserve_none_args,
    .outer_frame_at = -16,
    .return_address_at = -8,
    .extends_words = true,
    .passes_in_words = true,
    .half_padding = 0xffff0000,
    .results_fit = results_fit,
    .place = place,
    .plan_struct = plan_struct,
    .stub_bytes = sizeof jump_through_next_word + 8,
    .write_stub = write_stub,
    .thread_accessor = {thread_accessor,
                        sizeof thread_accessor,
                        "__tls_get_addr",
                        {{0, OF_VARIABLE, 0, R_RISCV_TLS_GD_HI20},
                         {4, OF_ACCESSOR, 0, R_RISCV_PCREL_LO12_I},
                         {8, OF_HELPER, 0, R_RISCV_CALL_PLT}}},
    .glue = &tj_riscv64_glue,
};
