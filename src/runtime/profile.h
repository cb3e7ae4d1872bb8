/* A profiled module's data, and the probes that its code calls. */
#ifndef TJ_RUNTIME_PROFILE_H
#define TJ_RUNTIME_PROFILE_H

#include "tjit.h"

#define PROFILE_ENTER "__tjit_profile_enter" /* (profile, site, ticks) -> address of its trips */
#define PROFILE_LEAVE "__tjit_profile_leave" /* (profile, site, ticks) */
/* (profile, depth, ticks) -> depth. Leaves the sites beyond so many, and says how many remain. */
#define PROFILE_UNWIND "__tjit_profile_unwind"

/* Added to a site's number in a later part of one op, such as softmax's second loop. */
enum { PROFILE_RESUMED = 1 << 30 };

typedef struct ProfileSite {
    uint32_t kind; /* tjit_site_kind */
    uint32_t line, column, depth;
    uint32_t name, function;               /* offsets among the names */
    uint32_t file, file_line, file_column; /* of its location; the line is 0 if it has none */
} ProfileSite;

/* The symbol TJIT_PROFILE_SYMBOL. Names follow the sites. */
typedef struct Profile {
    uint64_t (*read_ticks)(void);
    struct ThreadProfile *threads;
    uint64_t spare_trips; /* counted here when memory runs out */
    uint64_t num_sites;
    ProfileSite sites[];
} Profile;

uint64_t tj_profile_unwind(Profile *profile, uint64_t depth, uint64_t ticks);
void tj_profile_visit(Profile *profile, tjit_site_visitor visit, void *user);
/* No thread may be in the module's code. NULL is fine. */
void tj_profile_release(Profile *profile);

#endif
