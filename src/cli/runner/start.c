/* Before glibc 2.34 an executable ran its own constructors, with code that cannot be linked into a
 * shared object. This takes its place. */
#include "cli/runner/load.h"

#include <link.h>

#if !__GLIBC_PREREQ(2, 34)
void __libc_csu_init(int argc, char **argv, char **environment)
{
    void (*const *constructors)(int, char **, char **) = NULL;
    size_t count = 0;
    for (const ElfW(Dyn) *entry = _DYNAMIC; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_INIT_ARRAY)
            constructors = loaded_address(entry->d_un.d_ptr);
        else if (entry->d_tag == DT_INIT_ARRAYSZ)
            count = entry->d_un.d_val / sizeof *constructors;
    }
    for (size_t i = 0; i < count; i++)
        constructors[i](argc, argv, environment);
}

/* The loader runs the destructors. */
void __libc_csu_fini(void)
{
}
#endif
