/* The steps that TJIT_DUMP_SAVED adds to a compilation. */
#ifndef TJ_API_SAVE_H
#define TJ_API_SAVE_H

#include "api/compile.h"

/* Refuses a program that holds an address of this process. */
bool tj_check_savable(Compilation *c);
/* Adds the code that only a saved module needs. It comes after the passes. */
bool tj_prepare_to_save(Compilation *c);
/* It comes before any of the module's code runs, which could change data that is apart. */
bool tj_save(Compilation *c, const tjit_module *loaded);

#endif
