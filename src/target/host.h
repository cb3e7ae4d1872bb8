/* The machine that this code runs on. Each target's host.h gives:
 *
 *   Quad                        C's type for f128
 *   HOST_HELPERS(X)             the routines of libgcc that only this target has
 *   HOST_LACKS_HALVES           defined if libgcc has none for f16
 *   tj_host_synchronize_cores   lets every core run new code, once the caches are cleaned
 *   tj_host_pause               rests for a moment, in a loop that waits for another core
 *   tj_host_float_mode          how this thread rounds and flushes; tj_host_set_float_mode sets it
 *   tj_host_stack_pointer       from a signal's context
 *   tj_host_program_counter     likewise
 *   tj_host_return_address      likewise; right only just after a call
 *   HOST_CALL_BYTES             the size of a direct call
 *   tj_host_callee              where the instruction at an address calls; 0 unless a direct call
 */
#ifndef TJ_TARGET_HOST_H
#define TJ_TARGET_HOST_H

#include "target/list.h"

#include TJ_HOST_HEADER

#endif
