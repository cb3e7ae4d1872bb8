/* The table of what a profile counts, with each site's name and line. */
#ifndef TJ_PROFILE_SITES_H
#define TJ_PROFILE_SITES_H

#include "base/bytes.h"
#include "base/source_map.h"
#include "ir/module.h"
#include "runtime/profile.h"

/* Set `arena` and `sources`, and leave the rest zero. */
typedef struct Sites {
    Arena *arena;
    SourceMap *sources;
    TJ_ARRAY(uint32_t) files; /* where each of SourceMap.files is among the names */
    TJ_ARRAY(ProfileSite) all;
    Bytes names;
    uint32_t function_name; /* of the latest function */
    uint32_t op_source;     /* of the latest site, if that is an op; else TJ_NO_SOURCE */
} Sites;

/* Whether it stands for one op. A builder's may be a location that many share. */
bool tj_sites_is_op(const Sites *sites, uint32_t source);

/* These return the site's number. A function's loops and kernels are added after it. */
uint32_t tj_sites_add_function(Sites *sites, const Symbol *symbol);
/* Named after the op at `source`, if `is_op` and its name is known. A further part of the latest
 * op has the same site, with PROFILE_RESUMED. */
uint32_t tj_sites_add(Sites *sites, tjit_site_kind kind, uint32_t source, bool is_op,
                      uint32_t depth);

/* Makes `symbol` the Profile. */
bool tj_sites_define(const Sites *sites, Module *module, SymbolId symbol, SymbolId read_ticks);

#endif
