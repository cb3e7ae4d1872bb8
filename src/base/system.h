/* What Linux has and glibc 2.28 does not name. */
#ifndef TJ_BASE_SYSTEM_H
#define TJ_BASE_SYSTEM_H

#include <elf.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif
#ifndef PT_GNU_PROPERTY
#define PT_GNU_PROPERTY 0x6474e553
#endif
#ifndef SHF_GNU_RETAIN
#define SHF_GNU_RETAIN (1 << 21)
#endif

static inline pid_t tj_gettid(void)
{
    return (pid_t)syscall(SYS_gettid);
}

#endif
