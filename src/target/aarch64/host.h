/* An AArch64 machine that this code runs on. target/host.h says what each name is for. */
#ifndef TJ_TARGET_AARCH64_HOST_H
#define TJ_TARGET_AARCH64_HOST_H

#include <linux/membarrier.h>
#include <stdint.h>
#include <string.h>
#include <sys/single_threaded.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

typedef long double Quad;

#define HOST_HELPERS(X)

enum { HOST_CALL_BYTES = 4 };

static inline uintptr_t tj_host_stack_pointer(const ucontext_t *context)
{
    return context->uc_mcontext.sp;
}

static inline uintptr_t tj_host_program_counter(const ucontext_t *context)
{
    return context->uc_mcontext.pc;
}

static inline uintptr_t tj_host_return_address(const ucontext_t *context)
{
    return context->uc_mcontext.regs[30];
}

static inline uintptr_t tj_host_callee(uintptr_t call)
{
    uint32_t word;
    memcpy(&word, (const void *)call, sizeof word);
    return word >> 26 == 0x25 ? call + (uintptr_t)((int32_t)(word << 6) >> 4) : 0; /* bl */
}

/* The caches are cleaned for every core, but another one may already have fetched what lay next to
 * the code that it is running. It must pass a context synchronization event too. */
static inline void tj_host_synchronize_cores(void)
{
    if (!__libc_single_threaded &&
        syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE, 0, 0) != 0 &&
        syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE, 0, 0) == 0)
        syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE, 0, 0);
}

/* On most cores `yield` takes no time at all. */
static inline void tj_host_pause(void)
{
    __asm__ volatile("isb");
}

static inline uint64_t tj_host_float_mode(void)
{
    uint64_t mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}

static inline void tj_host_set_float_mode(uint64_t mode)
{
    __asm__ volatile("msr fpcr, %0" : : "r"(mode));
}

#endif
