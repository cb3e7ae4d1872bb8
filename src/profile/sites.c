/* Names and lines are worked out here, so that an executable needs no source to report them. */
#include "profile/sites.h"

#include <string.h>

bool tj_sites_is_op(const Sites *sites, uint32_t source)
{
    return tj_find_source(sites->sources, source).op_length != 0;
}

static uint32_t file_name(Sites *sites, uint32_t file)
{
    while (sites->files.count < file) {
        const char *name = sites->sources->files.at[sites->files.count];
        if (!TJ_PUSH(sites->arena, sites->files,
                     tj_bytes_string(sites->arena, &sites->names, name)))
            return 0;
    }
    return sites->files.at[file - 1];
}

static uint32_t add(Sites *sites, ProfileSite site, SourcePlace place)
{
    site.line = sites->sources->has_text ? place.text_line : place.line;
    site.column = sites->sources->has_text ? place.text_column : place.column;
    site.file = place.file ? file_name(sites, place.file) : 0;
    site.file_line = place.line;
    site.file_column = place.column;
    site.function = sites->function_name;
    return TJ_PUSH(sites->arena, sites->all, site) ? sites->all.count - 1 : 0;
}

uint32_t tj_sites_add_function(Sites *sites, const Symbol *symbol)
{
    sites->op_source = TJ_NO_SOURCE;
    sites->function_name = tj_bytes_string(sites->arena, &sites->names, symbol->name);
    return add(sites, (ProfileSite){.kind = TJIT_SITE_FUNCTION, .name = sites->function_name},
               tj_find_source(sites->sources, symbol->source));
}

uint32_t tj_sites_add(Sites *sites, tjit_site_kind kind, uint32_t source, bool is_op,
                      uint32_t depth)
{
    SourcePlace place = tj_find_source(sites->sources, source);
    is_op &= place.op_length != 0;
    if (is_op && source == sites->op_source)
        return sites->all.count - 1 + PROFILE_RESUMED;
    sites->op_source = is_op ? source : TJ_NO_SOURCE;
    const char *name = kind == TJIT_SITE_LOOP ? "loop" : "kernel";
    size_t length = strlen(name);
    if (is_op && memchr(place.op, '.', place.op_length)) {
        name = place.op;
        length = place.op_length;
    }
    /* It is a kernel to its author, even where it becomes loops. */
    if (length > strlen("linalg.") && memcmp(name, "linalg.", strlen("linalg.")) == 0)
        kind = TJIT_SITE_KERNEL;
    uint32_t name_at = tj_bytes_append(sites->arena, &sites->names, name, length);
    tj_bytes_append(sites->arena, &sites->names, NULL, 1);
    return add(sites, (ProfileSite){.kind = kind, .name = name_at, .depth = depth}, place);
}

bool tj_sites_define(const Sites *sites, Module *module, SymbolId symbol, SymbolId read_ticks)
{
    Arena *arena = module->arena;
    Bytes bytes = {0};
    tj_bytes_append(arena, &bytes, &(Profile){.num_sites = sites->all.count}, sizeof(Profile));
    tj_bytes_append(arena, &bytes, sites->all.at, sites->all.count * sizeof(ProfileSite));
    tj_bytes_append(arena, &bytes, sites->names.at, sites->names.count);
    DataAddress address = {offsetof(Profile, read_ticks), read_ticks, 0};
    Data data = {.bytes = bytes.at,
                 .size_bytes = bytes.count,
                 .align_bytes = sizeof(uint64_t),
                 .num_addresses = 1,
                 .addresses = tj_arena_copy(arena, &address, sizeof address)};
    Symbol *profile = &module->symbols.at[symbol];
    profile->kind = SYMBOL_DATA;
    profile->flags = SYMBOL_PRIVATE | SYMBOL_KEEP;
    profile->data = tj_arena_copy(arena, &data, sizeof data);
    return !tj_failed(module->diag);
}
