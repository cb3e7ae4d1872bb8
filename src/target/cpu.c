/* Finds CPU levels and features by name, and which of them this machine has. */
#include "target/cpu.h"

#include <string.h>

/* `words` has spaces between them, and may be NULL. */
static bool is_among(const char *words, const char *text, size_t length)
{
    for (; words && *words; words += *words == ' ') {
        size_t word_length = strcspn(words, " ");
        if (word_length == length && memcmp(words, text, length) == 0)
            return true;
        words += word_length;
    }
    return false;
}

const Feature *tj_lowest_feature(const CpuFamily *family, unsigned features)
{
    return &family->features[__builtin_ctz(features)];
}

unsigned tj_feature_named(const CpuFamily *family, const char *name, size_t length)
{
    for (unsigned left = family->all_features; left; left &= left - 1) {
        const Feature *feature = tj_lowest_feature(family, left);
        if (is_among(feature->name, name, length) || is_among(feature->alias, name, length) ||
            is_among(feature->companions, name, length))
            return left & -left;
    }
    return 0;
}

const Cpu *tj_level_with(const CpuFamily *family, const char *name, size_t length)
{
    for (unsigned i = 0; i < family->num_levels; i++)
        if (is_among(family->levels[i].features, name, length))
            return &family->levels[i];
    return NULL;
}

const char *tj_feature_name(const CpuFamily *family, unsigned features)
{
    return tj_lowest_feature(family, features)->name;
}

const char *tj_chief_feature_name(const CpuFamily *family, unsigned features)
{
    unsigned implied = 0;
    for (unsigned left = features; left; left &= left - 1)
        implied |= tj_lowest_feature(family, left)->implies;
    return tj_feature_name(family, features & ~implied);
}

unsigned tj_with_implied_features(const CpuFamily *family, unsigned features)
{
    for (unsigned left = features; left; left &= left - 1)
        features |= tj_lowest_feature(family, left)->implies;
    return features;
}

unsigned tj_without_feature(const CpuFamily *family, unsigned features, unsigned feature)
{
    for (unsigned left = features; left; left &= left - 1)
        if (tj_lowest_feature(family, left)->implies & feature)
            features &= ~(left & -left);
    return features & ~feature;
}

unsigned tj_features_within(const CpuFamily *family, const Cpu *level)
{
    unsigned features = 0;
    for (unsigned left = family->all_features; left; left &= left - 1)
        if (&family->levels[tj_lowest_feature(family, left)->level] <= level)
            features |= left & -left;
    return features;
}

void tj_spell_levels(const CpuFamily *family, char *text)
{
    for (unsigned i = 0; i < family->num_levels; i++) {
        const char *joint = i + 1 < family->num_levels ? ", " : " or ";
        text = stpcpy(stpcpy(text, i ? joint : ""), family->levels[i].name);
    }
}

void tj_spell_features(const CpuFamily *family, char *text, unsigned features)
{
    for (*text = 0; features; features &= features - 1)
        text = stpcpy(stpcpy(text, "+"), tj_feature_name(family, features));
}

static const Cpu *level_named(const CpuFamily *family, const char *name)
{
    for (unsigned i = family->num_levels; i--;) {
        const Cpu *cpu = &family->levels[i];
        if (tj_names_level(name) ? is_among(cpu->name, name, strcspn(name, "+"))
                                 : tj_cpu_runs_here(cpu))
            return cpu;
    }
    return NULL;
}

static unsigned features_here(const CpuFamily *family)
{
    if (family != &TJ_HOST(cpus))
        return 0;
    unsigned features = 0;
    for (unsigned left = tj_features_within(family, level_named(family, NULL)); left;
         left &= left - 1)
        if (family->has(tj_lowest_feature(family, left)))
            features |= left & -left;
    return features;
}

unsigned tj_missing_features(const CpuFamily *family, unsigned features)
{
    return features &
           ~(family == &TJ_HOST(cpus) ? features_here(family) : family->assumed_features);
}

/* One feature of a whole level promises too little to use that level's templates, so it adds
 * nothing. */
static bool add_named_features(const CpuFamily *family, const char *name, unsigned *features)
{
    while (name && (name = strchr(name, '+'))) {
        size_t length = strcspn(++name, "+");
        unsigned feature = tj_feature_named(family, name, length);
        if (!feature && !tj_level_with(family, name, length))
            return false;
        *features |= tj_with_implied_features(family, feature);
    }
    return true;
}

const Cpu *tj_cpu(const CpuFamily *family, const char *name)
{
    const Cpu *cpu = level_named(family, name);
    unsigned features = 0;
    if (!cpu || !add_named_features(family, name, &features))
        return NULL;
    while (features && features & ~tj_features_within(family, cpu))
        cpu++;
    return cpu;
}

bool tj_cpu_features(const CpuFamily *family, const char *name, unsigned *features)
{
    const Cpu *level = tj_names_level(name) ? level_named(family, name) : NULL;
    *features = level ? level->added_features : features_here(family);
    return (level || !tj_names_level(name)) && add_named_features(family, name, features);
}
