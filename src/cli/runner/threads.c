/* Ends a shared library's idle threads as it is unloaded, since their code goes with it. */
#include "runtime/threads.h"
#include "cli/runner/load.h"
#include "runtime/pool.h"

/* Such constructors run before the program's, and such destructors after. */
#define OUTERMOST 101

__attribute__((constructor(OUTERMOST))) static void hold_threads(void)
{
    tj_pool_hold();
    tj_fit_threads_to_machine();
}

__attribute__((destructor(OUTERMOST))) static void end_threads(void)
{
    if (!manifest.call)
        tj_pool_let_go();
}
