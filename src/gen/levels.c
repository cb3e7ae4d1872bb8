/* Goes through the CPU levels of all targets. */
#include "gen/levels.h"

#include "gen/util.h"

#include <stdio.h>
#include <string.h>

const Cpu *tj_gen_level_named(const char *name, size_t length)
{
    const Cpu *cpu;
    for (unsigned i = 0; (cpu = tj_nth_cpu(i)); i++)
        if (strlen(cpu->library) == length && memcmp(cpu->library, name, length) == 0)
            break;
    return cpu;
}

const Cpu *tj_gen_library_for(const char *name)
{
    const Cpu *cpu = tj_gen_level_named(name, strlen(name));
    char spelled[2 * MAX_FEATURES_TEXT];
    (void)snprintf(spelled, sizeof spelled, "%s", name);
    for (char *at; (at = strchr(spelled, '_'));)
        *at = '-';
    for (const Target *const *target = tj_targets; !cpu && *target; target++)
        cpu = tj_names_level(name) ? tj_cpu((*target)->cpus, spelled) : NULL;
    return cpu ? tj_cpu_of_templates(cpu) : NULL;
}

const char *tj_gen_level_names(const char *conjunction)
{
    static Buffer names;
    tj_buffer_free(&names);
    for (unsigned i = 0; tj_nth_cpu(i); i++) {
        if (i && tj_nth_cpu(i + 1))
            tj_buffer_print(&names, ", ");
        else if (i)
            tj_buffer_print(&names, " %s ", conjunction);
        tj_buffer_print(&names, "%s", tj_nth_cpu(i)->library);
    }
    return names.at;
}
