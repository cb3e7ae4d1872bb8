/* Places arguments and results (AAPCS64, "Parameter passing"), and describes the target. */
#include "target/aarch64/abi.h"

#include "target/aarch64/holes.h"
#include "target/glue.h"
#include "target/targets.h"

#include <elf.h>

#ifndef STO_AARCH64_VARIANT_PCS /* before glibc 2.30 */
#define STO_AARCH64_VARIANT_PCS 0x80
#endif
#include <string.h>

static bool results_fit(const AbiValue *results, uint32_t count)
{
    uint32_t general = 0;
    for (uint32_t i = 0; i < count; i++)
        general +=
            tj_type_is_int(results[i].type) + (results[i].flags & ABI_WIDE_LOW ? general & 1 : 0);
    uint32_t vector = 0;
    for (uint32_t i = 0; i < count; i++)
        vector += !tj_type_is_int(results[i].type) && results[i].type != TY_MASK;
    return general <= A64_ARG_REGISTERS && vector <= A64_ARG_REGISTERS;
}

static void place_results(Signature *signature)
{
    unsigned general = 0;
    unsigned vector = 0;
    unsigned masks = 0;
    for (uint32_t i = 0; i < signature->num_results; i++) {
        AbiValue *result = &signature->results[i];
        signature->is_scalable |= tj_type_is_scalable(result->type);
        if (result->flags & ABI_WIDE_LOW)
            general += general & 1;
        result->reg = (Register)(tj_type_is_int(result->type) ? X0 + general++
                                 : result->type == TY_MASK    ? P0 + masks++
                                                              : V0 + vector++);
    }
}

/* How many values from `first` go together: an array's, or the halves of an i128. */
static uint32_t group_size(const AbiValue *first, uint32_t available)
{
    uint32_t count = 1;
    while (count < available && first[count - 1].flags & (ABI_WIDE_LOW | ABI_ARRAY_NEXT) &&
           tj_type_is_int(first[count].type) == tj_type_is_int(first->type))
        count++;
    return count;
}

static uint32_t size_of(const AbiValue *value)
{
    return value->size_bytes ? value->size_bytes : tj_type_bytes(value->type);
}

/* A group has consecutive registers, or lies packed on the stack and closes its class (C.3, C.13).
 */
static void place_group(Signature *signature, AbiValue *group, uint32_t count)
{
    bool is_general = tj_type_is_int(group->type);
    bool is_wide = group->flags & ABI_WIDE_LOW;
    uint8_t *used = is_general ? &signature->general_used : &signature->vector_used;
    if (is_wide)
        *used += *used & 1;
    if (*used + count <= A64_ARG_REGISTERS) {
        for (uint32_t i = 0; i < count; i++)
            group[i].reg = (Register)((is_general ? X0 : V0) + (*used)++);
        return;
    }
    *used = A64_ARG_REGISTERS;
    uint32_t align_bytes = is_wide || size_of(group) == 16 || group->align_log2 > 3 ? 16 : 8;
    for (uint32_t i = 0; i < count; i++) {
        tj_place_on_stack(signature, &group[i], size_of(&group[i]), i ? 1 : align_bytes);
        signature->overhangs |= group[i].size_bytes != 0;
    }
}

/* Scalable values that find no register are passed by address, which the reader has seen to. */
static void place(Signature *signature)
{
    signature->general_used = signature->vector_used = 0;
    signature->stack_bytes = 0;
    signature->is_scalable = false;
    unsigned masks = 0;
    for (uint32_t i = 0, count; i < signature->num_params; i += count) {
        AbiValue *param = &signature->params[i];
        count = tj_type_is_scalable(param->type) ? 1 : group_size(param, signature->num_params - i);
        signature->is_scalable |= tj_type_is_scalable(param->type);
        if (param->type == TY_MASK)
            param->reg = (Register)(P0 + masks++);
        else if (param->flags & ABI_RESULT_ADDRESS)
            param->reg = X8;
        else if (param->flags & ABI_BY_VALUE)
            tj_place_on_stack(signature, param, param->size_bytes, param->align_log2 > 3 ? 16 : 8);
        else
            place_group(signature, param, count);
    }
    signature->stack_bytes = (signature->stack_bytes + 7) & ~7U;
    place_results(signature);
}

/* Up to four floats or short vectors of one size. */
static bool is_homogeneous(const CStruct *layout)
{
    const CLeaf *leaves = layout->leaves;
    if (!layout->num_leaves || layout->num_leaves > MAX_C_PIECES || leaves->kind == C_INTEGER ||
        (leaves->kind == C_VECTOR && leaves->size_bytes != 8 && leaves->size_bytes != 16))
        return false;
    for (uint32_t i = 1; i < layout->num_leaves; i++)
        if (leaves[i].kind != leaves->kind || leaves[i].size_bytes != leaves->size_bytes)
            return false;
    return layout->size_bytes == (uint64_t)layout->num_leaves * leaves->size_bytes;
}

static CPlan plan_struct(const CStruct *layout, bool is_result)
{
    (void)is_result;
    CPlan plan = {.num_pieces = layout->num_leaves};
    if (is_homogeneous(layout)) {
        memcpy(plan.pieces, layout->leaves, layout->num_leaves * sizeof *layout->leaves);
        return plan;
    }
    if (layout->size_bytes > 16)
        return (CPlan){.way = C_BY_ADDRESS};
    if (layout->align_bytes == 16)
        return (CPlan){.num_pieces = 1, .pieces = {{0, 16, C_INTEGER}}};
    return (CPlan){.num_pieces = (uint32_t)(layout->size_bytes + 7) / 8,
                   .pieces = {{0, 8, C_INTEGER}, {8, 8, C_INTEGER}}};
}

static void write_stub(uint8_t *at, uint64_t destination)
{
    static const uint32_t jump_through_next_word[2] = {0x58000050,
                                                       0xd61f0200}; /* ldr x16; br x16 */
    memcpy(at, jump_through_next_word, 8);
    memcpy(at + 8, &destination, 8);
}

/* LLVM goes on to x9, which the glue needs. */
static const Register preserve_none_args[] = {20, 21, 22, 23, 24, 25, 26, 27, 28, 0,  1,
                                              2,  3,  4,  5,  6,  7,  10, 11, 12, 13, 14};

/* A call of the variable's descriptor (the System V ABI for AArch64, "General Dynamic"). */
static const uint32_t thread_accessor[] = {
    0xa9bf7bfd, /* stp x29, x30, [sp, #-16]! */
    0x90000000, /* adrp x0, :tlsdesc:variable */
    0xf9400001, /* ldr x1, [x0, :tlsdesc_lo12:variable] */
    0x91000000, /* add x0, x0, :tlsdesc_lo12:variable */
    0xd63f0020, /* blr x1 */
    0xd53bd041, /* mrs x1, tpidr_el0 */
    0x8b010000, /* add x0, x0, x1 */
    0xa8c17bfd, /* ldp x29, x30, [sp], #16 */
    0xd65f03c0, /* ret */
};

const Target tj_aarch64_target = {
    .name = "aarch64",
    .title = "AArch64",
    .aliases = "arm64",
    .triple_names = "aarch64 arm64",
    .cpus = &tj_aarch64_cpus,
    .linking = &tj_aarch64_linking,
    .elf_machine = EM_AARCH64,
    /* Binding it lazily would lose scalable arguments, or run NEON code in streaming mode. */
    .elf_mode_mark = STO_AARCH64_VARIANT_PCS,
    .elf_address_relocation = R_AARCH64_ABS64,
    .elf_distance_relocation = R_AARCH64_PREL32,
    .hole_kinds = tj_aarch64_hole_kinds,
    .num_hole_kinds = A64_NUM_HOLE_KINDS,
    .va_list_bytes = 32,
    .va_list_stack_at = 0,
    .va_list_general = {.offset_at = 24, .area_at = 8, .offset_limit = 0, .register_bytes = 8},
    .va_list_vector = {.offset_at = 28, .area_at = 16, .offset_limit = 0, .register_bytes = 16},
    .preserve_none_args = preserve_none_args,
    .num_preserve_none_args = sizeof preserve_none_args,
    .outer_frame_at = 0,
    .return_address_at = 8,
    .has_half_vectors = true,
    .results_fit = results_fit,
    .place = place,
    .plan_struct = plan_struct,
    .stub_bytes = STUB_BYTES,
    .write_stub = write_stub,
    .thread_accessor = {thread_accessor,
                        sizeof thread_accessor,
                        NULL,
                        {{4, OF_VARIABLE, 0, R_AARCH64_TLSDESC_ADR_PAGE21},
                         {8, OF_VARIABLE, 0, R_AARCH64_TLSDESC_LD64_LO12},
                         {12, OF_VARIABLE, 0, R_AARCH64_TLSDESC_ADD_LO12},
                         {16, OF_VARIABLE, 0, R_AARCH64_TLSDESC_CALL}}},
    .glue = &tj_aarch64_glue,
};
