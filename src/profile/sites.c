/* Names and lines are worked out here, so that an executable needs no source to report them. */
#include "profile/sites.h"

#include <string.h>

bool tj_sites_init(Sites *sites, const char *text, size_t length, Arena *arena)
{
    *sites = (Sites){.arena = arena, .text = text, .length = text ? length : 0};
    for (const char *at = text; at; at = memchr(at, '\n', length - (size_t)(at - text))) {
        at += sites->lines.count != 0;
        if (!TJ_PUSH(arena, sites->lines, (uint32_t)(at - text)))
            return false;
    }
    return true;
}

static uint32_t add(Sites *sites, ProfileSite site, uint32_t source)
{
    for (uint32_t high = source < sites->length ? sites->lines.count : 0; site.line < high;) {
        uint32_t middle = site.line + (high - site.line) / 2;
        if (sites->lines.at[middle] <= source)
            site.line = middle + 1;
        else
            high = middle;
    }
    site.column = site.line ? source - sites->lines.at[site.line - 1] + 1 : 0;
    site.function = sites->function_name;
    return TJ_PUSH(sites->arena, sites->all, site) ? sites->all.count - 1 : 0;
}

uint32_t tj_sites_add_function(Sites *sites, const Symbol *symbol)
{
    sites->op_source = TJ_NO_SOURCE;
    sites->function_name = tj_bytes_string(sites->arena, &sites->names, symbol->name);
    return add(sites, (ProfileSite){.kind = TJIT_SITE_FUNCTION, .name = sites->function_name},
               symbol->source);
}

static bool is_in_name(char c)
{
    return c == '.' || c == '_' || (c >= '0' && c <= '9') || ((c | 32) >= 'a' && (c | 32) <= 'z');
}

uint32_t tj_sites_add(Sites *sites, tjit_site_kind kind, uint32_t source, bool is_op,
                      uint32_t depth)
{
    if (is_op && source != TJ_NO_SOURCE && source == sites->op_source)
        return sites->all.count - 1 + PROFILE_RESUMED;
    sites->op_source = is_op ? source : TJ_NO_SOURCE;
    size_t start = is_op && source < sites->length ? source : sites->length;
    start += start < sites->length && sites->text[start] == '"';
    size_t length = 0;
    while (start + length < sites->length && is_in_name(sites->text[start + length]))
        length++;
    const char *name = kind == TJIT_SITE_LOOP ? "loop" : "kernel";
    if (length && memchr(sites->text + start, '.', length))
        name = sites->text + start;
    else
        length = strlen(name);
    /* It is a kernel to its author, even where it becomes loops. */
    if (length > strlen("linalg.") && memcmp(name, "linalg.", strlen("linalg.")) == 0)
        kind = TJIT_SITE_KERNEL;
    uint32_t name_at = tj_bytes_append(sites->arena, &sites->names, name, length);
    tj_bytes_append(sites->arena, &sites->names, NULL, 1);
    return add(sites, (ProfileSite){.kind = kind, .name = name_at, .depth = depth}, source);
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
