/* Preloaded, it answers riscv_hwprobe as Linux 6.5 does on a CPU with Zba, Zbb and Zbs, or with the
 * bits in $EXTENSIONS. QEMU 7.2 has those instructions, but not the system call. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

enum { HWPROBE = 258, KEY_IMA_EXT_0 = 4 };

typedef long Syscall(long number, long a, long b, long c, long d, long e, long f);
Syscall answer __asm__("syscall");

long answer(long number, long a, long b, long c, long d, long e, long f)
{
    if (number != HWPROBE)
        return ((Syscall *)dlsym(RTLD_NEXT, "syscall"))(number, a, b, c, d, e, f);
    const char *extensions = getenv("EXTENSIONS");
    for (int64_t *pair = (int64_t *)a; b--; pair += 2)
        pair[1] = pair[0] != KEY_IMA_EXT_0 ? 0 : extensions ? strtol(extensions, NULL, 0) : 0x3b;
    return 0;
}
