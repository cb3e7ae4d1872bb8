/* --clear-store and --store-info. */
#ifndef TJ_CLI_STORE_H
#define TJ_CLI_STORE_H

#include "flags.h"

/* Returns the exit status. */
int manage_store(const Flags *flags);

#endif
