/* The joined program, once it is loaded. */
#ifndef TJ_CLI_RUNNER_LOAD_H
#define TJ_CLI_RUNNER_LOAD_H

#include "cli/runner/manifest.h"

extern Manifest manifest;

void *loaded_address(Address address); /* NULL for none */

/* Each does its work once. A shared library calls them as it is loaded and unloaded. */
void initialize_program(int argc, char **argv);
void finalize_program(void);

#endif
