/* Runs the passes over a module. */
#include "opt/opt.h"

uint32_t tj_opt_pass_bit(const char *name, size_t length)
{
    (void)name;
    (void)length;
    return 0;
}

bool tj_optimize(Module *module, Arena *scratch, const OptOptions *options)
{
    (void)options;
    tj_arena_reset(scratch);
    return !tj_failed(module->diag);
}
