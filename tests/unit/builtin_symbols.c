/* Every symbol that a built-in template for this machine names must resolve. */
#include "api/context.h"
#include "expect.h"
#include "store/builtin.h"

#include <string.h>

static unsigned num_checked, num_missing;

static void check_template(Resolver *resolver, const PackEntry *entry, const Template *template)
{
    const Hole *holes = tj_template_holes(template);
    for (unsigned i = 0; i < template->num_holes; i++) {
        if (holes[i].source != HOLE_SYMBOL && holes[i].source != HOLE_SYMBOL_SLOT)
            continue;
        const char *name = tj_template_text(template) + holes[i].name;
        num_checked++;
        if (tj_resolver_find(resolver, name, strlen(name)))
            continue;
        num_missing++;
        fprintf(stderr, "%.*s needs %s: add it to src/runtime/helpers.c\n", (int)entry->key_bytes,
                entry->key, name);
    }
}

int main(void)
{
    Diag diag = {0};
    Resolver resolver = {.arena = &(Arena){.diag = &diag}};
    const CpuFamily *family = tj_host_target()->cpus;
    for (unsigned level = 0; level < family->num_levels; level++) {
        const Pack *pack = tj_builtin_pack(&family->levels[level]);
        for (const PackEntry *entry = NULL; (entry = tj_pack_next(pack, entry));)
            if (entry->kind == ENTRY_TEMPLATES)
                for (const Template *t = tj_pack_payload(entry); t; t = tj_template_next(t))
                    check_template(&resolver, entry, t);
    }
    EXPECT(num_checked > 0);
    EXPECT(num_missing == 0);
    return 0;
}
