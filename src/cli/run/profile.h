/* Reports a profile. */
#ifndef TJ_CLI_RUN_PROFILE_H
#define TJ_CLI_RUN_PROFILE_H

#include "tjit.h"

typedef void (*ProfileSource)(void *source, tjit_site_visitor visit, void *user);

/* `path` is a .json or .csv file, or "" for a table on standard error. */
void report_profile(const char *path, const char *program_name, ProfileSource read, void *source);

#endif
