/* Places arguments and results (System V AMD64 ABI, 3.2.3), and describes the target. */
#include "target/x86_64/abi.h"

#include "target/glue.h"
#include "target/targets.h"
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

/* Neither an i128 nor a struct is split between a register and the stack. */
static bool pair_overflows(const Signature *signature, const AbiValue *pair)
{
    if (!(pair->flags & (ABI_WIDE_LOW | ABI_PIECE_NEXT)))
        return false;
    unsigned general = tj_type_is_int(pair[0].type) + tj_type_is_int(pair[1].type);
    return signature->general_used + general > X86_GENERAL_ARGS ||
           signature->vector_used + 2 - general > X86_VECTOR_ARGS;
}

/* Returns how many values it placed. */
static unsigned place_param(Signature *signature, AbiValue *param)
{
    if (pair_overflows(signature, param)) {
        tj_place_on_stack(signature, param, 8,
                          param->flags & ABI_WIDE_LOW || param->align_log2 > 3 ? 16 : 8);
        tj_place_on_stack(signature, param + 1, 8, 8);
        return 2;
    }
    if (param->flags & ABI_BY_VALUE) {
        tj_place_on_stack(signature, param, (param->size_bytes + 7) & ~7U,
                          param->align_log2 > 3 ? 1U << param->align_log2 : 8);
    } else if (!tj_type_is_int(param->type)) {
        uint32_t size_bytes = tj_type_is_vector(param->type) ? tj_type_bytes(param->type) : 8;
        /* A va_list saves only 16 bytes of each register. */
        if (signature->vector_used < X86_VECTOR_ARGS && !(param->flags & ABI_X87) &&
            !(signature->is_variadic && tj_type_is_wide(param->type)))
            param->reg = (Register)(XMM0 + signature->vector_used++);
        else
            tj_place_on_stack(signature, param, size_bytes, size_bytes);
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
    signature->stack_bytes = signature->stack_align_bytes = 0;
    for (uint32_t i = 0; i < signature->num_params;)
        i += place_param(signature, &signature->params[i]);
    place_results(signature);
}

/* Each eight bytes go in a vector register unless they hold an integer. */
static CPlan plan_struct(const CStruct *layout, bool is_result)
{
    const CPlan in_memory = {.way = is_result ? C_BY_ADDRESS : C_ON_STACK};
    if (layout->size_bytes > 16)
        return in_memory;
    CPlan plan = {.num_pieces = (uint32_t)(layout->size_bytes + 7) / 8,
                  .pieces = {{0, 8, C_FLOAT}, {8, 8, C_FLOAT}}};
    for (const CLeaf *leaf = layout->leaves; leaf < layout->leaves + layout->num_leaves; leaf++) {
        if (leaf->offset % leaf->size_bytes || (leaf->kind == C_X87 && !is_result))
            return in_memory;
        if (leaf->size_bytes == 16)
            return (CPlan){.num_pieces = 1, .pieces = {*leaf}};
        if (leaf->kind == C_INTEGER || (leaf->kind == C_VECTOR && leaf->size_bytes < 8))
            plan.pieces[leaf->offset / 8].kind = C_INTEGER;
    }
    return plan;
}

static void write_stub(uint8_t *at, uint64_t destination)
{
    static const uint8_t jump_through_next_word[8] = {0xff, 0x25, 2, 0, 0, 0, 0x0f, 0x0b};
    memcpy(at, jump_through_next_word, 8);
    memcpy(at + 8, &destination, 8);
}

/* LLVM goes on to r11 and rax, which the glue needs. */
static const Register preserve_none_args[] = {R12, R13, R14, R15, RDI, RSI, RDX, RCX, R8, R9};

/* The general dynamic model, whose prefixes the linker looks for ("ELF Handling For Thread-Local
 * Storage", 4.1.6). */
static const uint8_t thread_accessor[] = {
    0x50,                               /* push rax */
    0x66, 0x48, 0x8d, 0x3d, 0, 0, 0, 0, /* lea rdi, [rip + variable@tlsgd] */
    0x66, 0x66, 0x48, 0xe8, 0, 0, 0, 0, /* call __tls_get_addr */
    0x59, 0xc3,                         /* pop rcx; ret */
};

const Target tj_x86_64_target = {
    .name = "x86_64",
    .title = "x86-64",
    .aliases = "x86-64 amd64",
    .triple_names = "x86_64 amd64",
    .cpus = &tj_x86_64_cpus,
    .linking = &tj_x86_64_linking,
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
    .preserve_none_args = preserve_none_args,
    .num_preserve_none_args = sizeof preserve_none_args,
    .outer_frame_at = 0,
    .return_address_at = 8,
    .returns_result_address = true,
    .results_fit = results_fit,
    .place = place,
    .plan_struct = plan_struct,
    .stub_bytes = STUB_BYTES,
    .write_stub = write_stub,
    .thread_accessor = {thread_accessor,
                        sizeof thread_accessor,
                        "__tls_get_addr",
                        {{5, OF_VARIABLE, -4, R_X86_64_TLSGD},
                         {13, OF_HELPER, -4, R_X86_64_PLT32}}},
    .glue = &tj_x86_64_glue,
};
