/* Finds CPU levels and features by name, and which of them this machine has. */
#include "target/cpu.h"

#include <string.h>
#include <sys/auxv.h>

static bool is_word(const char *word, const char *text, size_t length)
{
    return strlen(word) == length && memcmp(word, text, length) == 0;
}

const Cpu *tj_cpu(const CpuFamily *family, const char *name)
{
    for (unsigned i = family->num_levels; i--;) {
        const Cpu *cpu = &family->levels[i];
        if (name ? is_word(cpu->name, name, strcspn(name, "+")) : tj_cpu_runs_here(cpu))
            return cpu;
    }
    return NULL;
}

const Feature *tj_lowest_feature(const CpuFamily *family, unsigned features)
{
    return &family->features[__builtin_ctz(features)];
}

unsigned tj_feature_named(const CpuFamily *family, const char *name, size_t length)
{
    for (unsigned left = family->all_features; left; left &= left - 1)
        if (is_word(tj_feature_name(family, left), name, length))
            return left & -left;
    return 0;
}

const char *tj_feature_name(const CpuFamily *family, unsigned features)
{
    return tj_lowest_feature(family, features)->name;
}

void tj_spell_features(const CpuFamily *family, char *text, unsigned features)
{
    for (*text = 0; features; features &= features - 1)
        text = stpcpy(stpcpy(text, "+"), tj_feature_name(family, features));
}

static unsigned default_features(const CpuFamily *family)
{
    if (family != &TJ_HOST(cpus))
        return family->assumed_features;
    unsigned features = 0;
    for (unsigned left = family->all_features; left; left &= left - 1) {
        const Feature *feature = tj_lowest_feature(family, left);
        if (feature->runs_here ? feature->runs_here()
                               : getauxval(feature->entry) >> feature->bit & 1)
            features |= left & -left;
    }
    return features;
}

unsigned tj_missing_features(const CpuFamily *family, unsigned features)
{
    return features & ~default_features(family);
}

bool tj_cpu_features(const CpuFamily *family, const char *name, unsigned *features)
{
    const Cpu *cpu = tj_cpu(family, name);
    if (!cpu)
        return false;
    *features = name ? cpu->added_features : default_features(family);
    while (name && (name = strchr(name, '+'))) {
        name++;
        unsigned feature = tj_feature_named(family, name, strcspn(name, "+"));
        if (!feature)
            return false;
        *features |= feature | tj_lowest_feature(family, feature)->implies;
    }
    return true;
}
