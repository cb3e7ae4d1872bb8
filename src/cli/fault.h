/* When the program faults: flushes its output, names the function and the line, and ends the
 * process by the same signal. */
#ifndef TJ_CLI_FAULT_H
#define TJ_CLI_FAULT_H

#include "cli/files.h"
#include "cli/report.h"

/* Compiles `*input` in a new context to the same code as was run, adding these TJIT_COMPILE_ flags.
 * It loads no library and writes no dump. */
typedef tjit_module *Recompile(uint64_t more_flags);

/* Call it once the flags are parsed, and before `*input` is read. It does not return in a process
 * that was started to explain another's fault. */
void prepare_fault_reports(char **argv, Input *input, Recompile *recompile);

void watch_for_faults(const tjit_module *module);

#endif
