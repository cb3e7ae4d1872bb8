/* The CPU levels that templates are made for. Each target lists its own in its cpus.c. */
#ifndef TJ_TARGET_CPU_H
#define TJ_TARGET_CPU_H

#include "target/list.h"
#include "template/pack.h"

typedef enum RegisterClass { CLASS_GENERAL, CLASS_VECTOR, CLASS_MASK, NUM_CLASSES } RegisterClass;

typedef struct Cpu {
    const char *target, *name; /* the name is LLVM's */
    /* A level may be an earlier one with some FEATURE_ bits. It then has that one's library and
     * stored templates, and leaves the fields about those empty. */
    const struct Cpu *base;
    unsigned added_features;
    const char *library;     /* the name of its built-in one, and the generator's for the level */
    uint32_t pack_level;     /* stored in its packs; no two levels of any targets share one */
    const char *features;    /* beyond its target's baseline: LLVM's names, between spaces */
    const char *summary;     /* of those, for messages; NULL for a baseline */
    bool (*runs_here)(void); /* NULL for a baseline */
    bool has_fma;
    uint8_t vector_bytes; /* of its widest vector; 0 if it has no vector registers */
    uint8_t num_registers[NUM_CLASSES];
    /* A matrix product's tile: as many sums as leave registers for a step's inputs and products. */
    uint8_t tile_rows, tile_vectors;
    /* The GNU property by which an object file asks for this level; 0 if there is none. */
    uint32_t elf_property, elf_property_value;
} Cpu;

/* What a CPU may have beyond its level. */
typedef struct Feature {
    char name[19];          /* LLVM's */
    uint8_t level;          /* the index of the first level that can have it */
    uint8_t entry, bit;     /* for CpuFamily.query */
    uint16_t implies;       /* only earlier bits */
    const char *companions; /* LLVM's names for what must come with it, between spaces; or NULL */
    const char *alias;      /* or NULL */
} Feature;

/* It refers to nothing else of its target, so that an executable's runner can have it alone. */
typedef struct CpuFamily {
    const Cpu *levels; /* the baseline first, and the best last */
    unsigned num_levels;
    unsigned all_features;      /* FEATURE_ bits */
    unsigned scalable_features; /* those for scalable vectors and tiles alone */
    unsigned assumed_features;  /* what a program may ask for, when compiled on another target */
    unsigned slow_float_dots;   /* CPUs with these multiply bf16 faster as f32 than in pairs */
    const Feature *features;    /* by the number of the bit */
    /* The C library's function that takes a Feature.entry, and gives its bits or their address. */
    const char *query;
    bool query_gives_address;
    bool (*has)(const Feature *feature); /* calls it; only for the host's family */
    const char *dialect, *intrinsics;    /* how the names of its own ops start */
    const char *feature_example;         /* for messages, as "+sve" */
} CpuFamily;

#define TJ_DECLARE_CPUS(name) extern const CpuFamily tj_##name##_cpus;
TJ_TARGETS(TJ_DECLARE_CPUS, )

static inline bool tj_cpu_runs_here(const Cpu *cpu)
{
    return !cpu->runs_here || cpu->runs_here();
}

/* The level that its templates are made for. */
static inline const Cpu *tj_cpu_of_templates(const Cpu *cpu)
{
    return cpu->base ? cpu->base : cpu;
}

/* A CPU's name is a level's and then any features, as "generic+sve+sme". NULL, or a name with no
 * level, starts from this machine, or from the baseline of another target. */
static inline bool tj_names_level(const char *name)
{
    return name && *name != '+';
}

/* The level of a name, raised to one that can have its features. NULL if there is none. */
const Cpu *tj_cpu(const CpuFamily *family, const char *name);
/* The FEATURE_ bits that a name promises. False if the target lacks any part of it. */
bool tj_cpu_features(const CpuFamily *family, const char *name, unsigned *features);

/* The FEATURE_ bit with this name, or 0. */
unsigned tj_feature_named(const CpuFamily *family, const char *name, size_t length);
/* The level that brings one of LLVM's features, or NULL. */
const Cpu *tj_level_with(const CpuFamily *family, const char *name, size_t length);
/* The lowest of some FEATURE_ bits, and LLVM's name for it. */
const Feature *tj_lowest_feature(const CpuFamily *family, unsigned features);
const char *tj_feature_name(const CpuFamily *family, unsigned features);
/* The name that tells most of some FEATURE_ bits: no other of them implies it. */
const char *tj_chief_feature_name(const CpuFamily *family, unsigned features);
unsigned tj_with_implied_features(const CpuFamily *family, unsigned features);
/* Takes away one FEATURE_ bit, and those that imply it. */
unsigned tj_without_feature(const CpuFamily *family, unsigned features, unsigned feature);
/* The FEATURE_ bits that a CPU can have without being of a later level. */
unsigned tj_features_within(const CpuFamily *family, const Cpu *level);

enum { MAX_LEVELS_TEXT = 128, MAX_FEATURES_TEXT = 16 * sizeof((Feature *)0)->name + 1 };

/* Writes their names for a message, in at most MAX_LEVELS_TEXT bytes. */
void tj_spell_levels(const CpuFamily *family, char *text);
/* Writes "+sve+sme", in at most MAX_FEATURES_TEXT bytes. */
void tj_spell_features(const CpuFamily *family, char *text, unsigned features);
/* Those of `features` that this machine lacks. */
unsigned tj_missing_features(const CpuFamily *family, unsigned features);

#endif
