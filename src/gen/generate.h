/* The generator's core: MLIR functions in, templates out. docs/templates.md has the rules.
 * It runs in its own process, which ends when memory does. */
#ifndef TJ_GEN_GENERATE_H
#define TJ_GEN_GENERATE_H

#include "gen/pack_writer.h"

#include <mlir-c/IR.h>

/* For ops on scalable vectors; otherwise all zero. */
typedef struct Scalable {
    unsigned needed, offered; /* FEATURE_ bits; a template needs an offered one if it uses it */
    const char *mode;         /* LLVM's attribute for the function's streaming mode, or NULL */
} Scalable;

typedef struct GenerateOptions {
    const Cpu *cpu;
    unsigned features; /* FEATURE_ bits for every function, beside its `tjit.features` */
    Scalable scalable;
    /* Passes to run first, as between the brackets of `builtin.module(...)`; or NULL. */
    const char *pipeline;

    /* Makes only kernels, which take the immediate and the displacement as two further inputs and
     * return a branch's condition: what inline templates are tested against. */
    bool as_reference;
    /* Told of each key that gets no template, unless it is optional. `key` is NULL when the whole
     * module fails. MLIR's own diagnostics go to the context's handlers first. */
    void (*on_error)(void *user, const char *key, const char *reason);
    void *user;
} GenerateOptions;

/* A context with every upstream dialect, pass and LLVM translation registered. */
MlirContext tj_gen_context_create(void);

/* Lowers `module` in place to the llvm dialect, with MLIR's own passes. */
bool tj_gen_lower(MlirModule module, const GenerateOptions *options);

/* Adds templates to `out` for each public func.func with a body, keyed by its name. Private
 * functions are inlined, and declarations become symbol holes. Leaves `module` lowered.
 * Returns false if there was an error; the other keys are added all the same. */
bool tj_gen_templates(MlirModule module, const GenerateOptions *options, PackWriter *out);

/* The same for the text of a templates file, whose directives are expanded first. */
bool tj_gen_templates_from_source(MlirContext context, const char *path, const char *text,
                                  const GenerateOptions *options, PackWriter *out);

#endif
