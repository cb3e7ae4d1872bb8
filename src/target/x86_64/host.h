/* An x86-64 machine that this code runs on. target/host.h says what each name is for. */
#ifndef TJ_TARGET_X86_64_HOST_H
#define TJ_TARGET_X86_64_HOST_H

#include <stdint.h>
#include <string.h>
#include <ucontext.h>

typedef __float128 Quad;

/* For f80, for f16 where there are no instructions, and for asking which CPU this is. */
// clang-format off
#define HOST_HELPERS(X)                                                                            \
    X(__extendhfsf2) X(__extendhfdf2) X(__extendhfxf2) X(__extendxftf2)                            \
    X(__truncsfhf2) X(__truncdfhf2) X(__truncxfhf2) X(__trunctfxf2)                                \
    X(__fixxfti) X(__fixunsxfti) X(__floattixf) X(__floatuntixf)                                   \
    X(__powixf2) X(__mulxc3) X(__divxc3)                                                           \
    X(__cpu_model) X(__cpu_features2) X(__cpu_indicator_init)
// clang-format on

#ifndef __FLT16_MANT_DIG__ /* the compiler has no _Float16 */
#define HOST_NEEDS_OLD_HALVES
#endif

enum { HOST_CALL_BYTES = 5 };

static inline uintptr_t tj_host_stack_pointer(const ucontext_t *context)
{
    return (uintptr_t)context->uc_mcontext.gregs[REG_RSP];
}

static inline uintptr_t tj_host_program_counter(const ucontext_t *context)
{
    return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
}

static inline uintptr_t tj_host_return_address(const ucontext_t *context)
{
    return *(const uintptr_t *)tj_host_stack_pointer(context);
}

static inline uintptr_t tj_host_callee(uintptr_t call)
{
    int32_t distance;
    memcpy(&distance, (const void *)(call + 1), sizeof distance);
    return *(const uint8_t *)call == 0xe8 ? call + HOST_CALL_BYTES + (uintptr_t)distance : 0;
}

/* Instruction fetches are coherent with stores. */
static inline void tj_host_synchronize_cores(void)
{
}

static inline void tj_host_pause(void)
{
    __builtin_ia32_pause();
}

/* The x87's control word, then MXCSR without its flags. */
static inline uint64_t tj_host_float_mode(void)
{
    uint16_t control;
    __asm__ volatile("fnstcw %0" : "=m"(control));
    return (uint64_t)control << 32 | (__builtin_ia32_stmxcsr() & ~0x3fU);
}

static inline void tj_host_set_float_mode(uint64_t mode)
{
    uint16_t control = (uint16_t)(mode >> 32);
    __asm__ volatile("fldcw %0" : : "m"(control));
    __builtin_ia32_ldmxcsr((uint32_t)mode);
}

#endif
