/* Places arguments and results (System V AMD64 ABI, 3.2.3), and describes the target. */
#include "target/x86_64/abi.h"

#include "target/glue.h"
#include "target/x86_64/holes.h"

#include <elf.h>
#include <string.h>

const Register tj_x86_64_general_args[X86_GENERAL_ARGS] = {RDI, RSI, RDX, RCX, R8, R9};

/* C needs two of each; LLVM goes on to these for a first-class struct. */
static const Register general_results[] = {RAX, RDX, RCX};
enum { MAX_VECTOR_RESULTS = 4, MAX_X87_RESULTS = 2 };

static bool results_fit(const AbiValue *results, uint32_t count)
{
    unsigned general = 0;
    unsigned vector = 0;
    unsigned x87 = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (results[i].flags & ABI_X87)
            x87++;
        else if (tj_type_is_int(results[i].type))
            general++;
        else if (++vector > MAX_VECTOR_RESULTS)
            return false;
    }
    return general <= sizeof general_results && x87 <= MAX_X87_RESULTS;
}

static void place_results(Signature *signature)
{
    unsigned general = 0;
    unsigned vector = 0;
    for (uint32_t i = 0; i < signature->num_results; i++) {
        AbiValue *result = &signature->results[i];
        if (result->flags & ABI_X87)
            result->reg = NO_REGISTER;
        else if (tj_type_is_int(result->type))
            result->reg = general_results[general++ % sizeof general_results];
        else
            result->reg = (Register)(XMM0 + vector++);
    }
}

/* Returns how many values it placed. */
static unsigned place_param(Signature *signature, AbiValue *param)
{
    if (param->flags & ABI_BY_VALUE) {
        tj_place_on_stack(signature, param, (param->size_bytes + 7) & ~7U,
                          param->align_log2 > 3 ? 1U << param->align_log2 : 8);
    } else if (!tj_type_is_int(param->type)) {
        uint32_t size_bytes = param->type == TY_V128 ? 16 : 8;
        if (signature->vector_used < X86_VECTOR_ARGS && !(param->flags & ABI_X87))
            param->reg = (Register)(XMM0 + signature->vector_used++);
        else
            tj_place_on_stack(signature, param, size_bytes, size_bytes);
    } else if (param->flags & ABI_WIDE_LOW && signature->general_used + 2 > X86_GENERAL_ARGS) {
        /* An i128 is never split between a register and the stack. */
        tj_place_on_stack(signature, param, 8, 16);
        tj_place_on_stack(signature, param + 1, 8, 8);
        return 2;
    } else if (signature->general_used < X86_GENERAL_ARGS) {
        param->reg = tj_x86_64_general_args[signature->general_used++];
    } else {
        tj_place_on_stack(signature, param, 8, 8);
    }
    return 1;
}

static void place(Signature *signature)
{
    signature->general_used = signature->vector_used = 0;
    signature->stack_bytes = 0;
    for (uint32_t i = 0; i < signature->num_params;)
        i += place_param(signature, &signature->params[i]);
    place_results(signature);
}

static void write_stub(uint8_t *at, uint64_t destination)
{
    static const uint8_t jump_through_next_word[8] = {0xff, 0x25, 2, 0, 0, 0, 0x0f, 0x0b};
    memcpy(at, jump_through_next_word, 8);
    memcpy(at + 8, &destination, 8);
}

const Target tj_target_x86_64 = {
    .name = "x86_64",
    .elf_machine = EM_X86_64,
    .elf_address_relocation = R_X86_64_64,
    .elf_stub_relocation = R_X86_64_PLT32,
    .elf_distance_relocation = R_X86_64_PC32,
    .hole_kinds = tj_x86_64_hole_kinds,
    .num_hole_kinds = X86_NUM_HOLE_KINDS,
    .va_list_bytes = 24,
    .va_list_stack_at = 8,
    .va_list_general = {.offset_at = 0, .area_at = 16, .offset_limit = 48, .register_bytes = 8},
    .va_list_vector = {.offset_at = 4, .area_at = 16, .offset_limit = 176, .register_bytes = 16},
    .returns_result_address = true,
    .results_fit = results_fit,
    .place = place,
    .write_stub = write_stub,
    .glue = &tj_x86_64_glue,
};
