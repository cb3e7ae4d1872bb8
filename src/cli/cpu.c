/* Applies the entries of --mattr in order, as LLVM does, and names the CPU that is left. */
#include "cpu.h"

#include "files.h"
#include "report.h"
#include "target/targets.h"

#include <stdio.h>
#include <string.h>

enum { HELP_COLUMNS = 100 };

typedef struct Choice {
    const CpuFamily *family;
    const Cpu *level;
    unsigned features, added;
    bool is_exact; /* otherwise it is the default CPU and more */
} Choice;

static void add_feature(Choice *c, const char *name)
{
    unsigned feature = tj_feature_named(c->family, name, strlen(name));
    c->added |= feature;
    c->features |= tj_with_implied_features(c->family, feature);
}

/* Templates come in whole levels, so losing a part of one loses it all. */
static void remove_feature(Choice *c, const char *name)
{
    unsigned feature = tj_feature_named(c->family, name, strlen(name));
    const Cpu *lost = tj_level_with(c->family, name, strlen(name));
    c->is_exact |= feature || lost;
    if (lost) {
        c->level = c->level < lost ? c->level : lost - 1;
        c->features &= tj_features_within(c->family, lost - 1);
    }
    c->features = tj_without_feature(c->family, c->features, feature);
}

void settle_cpu(Flags *flags)
{
    const Target *target = flags->features.count ? tj_target_named(flags->target) : NULL;
    Choice c = {.is_exact = flags->cpu != NULL};
    if (!target || !tj_cpu_features(target->cpus, flags->cpu, &c.features))
        return; /* the library has the message */
    c.family = target->cpus;
    c.level = tj_cpu(c.family, flags->cpu);
    for (size_t i = 0; i < flags->features.count; i++) {
        const char *entry = flags->features.at[i];
        if (*entry == '-')
            remove_feature(&c, entry + 1);
        else
            add_feature(&c, entry + (*entry == '+'));
    }
    if (!c.is_exact && !c.added)
        return;
    char features[MAX_FEATURES_TEXT];
    tj_spell_features(c.family, features, c.is_exact ? c.features : c.added);
    char *name = format_text("%s%s", c.is_exact ? c.level->name : "", features);
    keep_forever(name);
    flags->cpu = name;
}

static void show_family(const char *target, const CpuFamily *family)
{
    char levels[MAX_LEVELS_TEXT];
    tj_spell_levels(family, levels);
    printf("\nOn %s, --cpu is %s, and the features are\n", target, levels);
    int column = 0;
    for (unsigned left = family->all_features; left; left &= left - 1) {
        const char *name = tj_feature_name(family, left);
        if (column + (int)strlen(name) >= HELP_COLUMNS)
            column = printf("\n") - 1;
        column += printf("%s%s", column ? " " : "  ", name);
    }
    putchar('\n');
}

void show_cpus(void)
{
    for (const Target *const *target = tj_targets; *target; target++)
        show_family((*target)->name, (*target)->cpus);
}
