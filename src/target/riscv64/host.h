/* A RISC-V machine that this code runs on. target/host.h says what each name is for. */
#ifndef TJ_TARGET_RISCV64_HOST_H
#define TJ_TARGET_RISCV64_HOST_H

#include <stdint.h>
#include <string.h>
#include <ucontext.h>

typedef long double Quad;

#define HOST_HELPERS(X) X(__bswapsi2) X(__bswapdi2) X(__clzdi2) X(__ctzdi2) X(__popcountdi2)
#define HOST_LACKS_HALVES

enum { HOST_CALL_BYTES = 8 };

static inline uintptr_t tj_host_stack_pointer(const ucontext_t *context)
{
    return context->uc_mcontext.__gregs[REG_SP];
}

static inline uintptr_t tj_host_program_counter(const ucontext_t *context)
{
    return context->uc_mcontext.__gregs[REG_PC];
}

static inline uintptr_t tj_host_return_address(const ucontext_t *context)
{
    return context->uc_mcontext.__gregs[REG_RA];
}

static inline uintptr_t tj_host_callee(uintptr_t call)
{
    int32_t pair[2]; /* auipc ra; jalr ra */
    memcpy(pair, (const void *)call, sizeof pair);
    return (pair[0] & 0xfff) == 0x097 && (pair[1] & 0xfffff) == 0x080e7
               ? call + (uintptr_t)(pair[0] & ~0xfff) + (uintptr_t)(pair[1] >> 20)
               : 0;
}

/* A fence.i acts on one hart, and a thread may move to another. So __builtin___clear_cache has
 * asked Linux for one on every hart that runs this process. */
static inline void tj_host_synchronize_cores(void)
{
}

/* Zihintpause's `pause`, which is a harmless fence without that extension. */
static inline void tj_host_pause(void)
{
    __asm__ volatile(".insn i 0x0f, 0, x0, x0, 0x10");
}

static inline uint64_t tj_host_float_mode(void)
{
    uint64_t mode;
    __asm__ volatile("frrm %0" : "=r"(mode));
    return mode;
}

static inline void tj_host_set_float_mode(uint64_t mode)
{
    __asm__ volatile("fsrm %0" : : "r"(mode));
}

#endif
