/* Compiles an in-memory MLIR module, for a host that already has MLIR 20, 21 or 22. It lies wholly
 * in headers, over tjit.h and MLIR's C API (MLIRCAPIIR), so libtjit does not depend on MLIR.
 *
 * It walks the module and calls the builder. Only what this file declares is public; the headers
 * under tjit_mlir/ implement it. docs/mlir-hosts.md is the guide. */
#ifndef TJIT_MLIR_H
#define TJIT_MLIR_H

#include "tjit.h"

#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>
#include <mlir-c/IR.h>

/* As tjit_compile(), for a module that MLIR has verified. One that MLIR itself must rewrite,
 * such as one with sparse tensors, is compiled from its bytecode; otherwise its tjit_stats.read_ns
 * is 0. Ownership: `module` is borrowed for the call, and is not changed. */
static inline tjit_status tjit_compile_mlir(tjit_context *context, MlirModule module,
                                            const tjit_compile_options *options, tjit_module **out);

/* ---- A host's own dialect ---- */

/* Where the walk is. It is lent to a callback for the call. */
typedef struct tjit_mlir_site {
    tjit_builder *builder;
    void *user;                 /* tjit_mlir_dialect.user */
    MlirOperation op;           /* being built */
    const tjit_value *operands; /* what its operands became */
    size_t num_operands;
} tjit_mlir_site;

/* How to build each op of one name, which has no regions or successors. `expand` returns the op's
 * result, NULL if it has none, or a value whose members are its several results. It may call
 * tjit_builder_fail(). */
typedef struct tjit_mlir_recipe {
    const char *name;
    size_t min_operands; /* an op with fewer is an error, and is not expanded */
    tjit_value (*expand)(tjit_mlir_site *site);
} tjit_mlir_recipe;

typedef struct tjit_mlir_dialect {
    size_t size; /* sizeof(tjit_mlir_dialect), as the caller compiled it */
    /* What values of a type are built as, or TJIT_TYPE_OTHER to leave it to the library. It is
     * asked once a module for each type but integers, `index`, f32, f64, tuples and functions. */
    tjit_type (*convert_type)(tjit_mlir_site *site, MlirType type);
    /* An op that has no recipe and is not built in needs a template, from a pack or the store. */
    const tjit_mlir_recipe *recipes;
    size_t num_recipes;
    void *user;
} tjit_mlir_dialect;

/* Adds a verified module's ops to `builder`, which must be of `context`, and returns the
 * status of tjit_builder_error(). A module that MLIR must rewrite is an error. `dialect` may be
 * NULL. Ownership: `module` and `dialect` are borrowed for the call, and are not changed. */
static inline tjit_status tjit_build_mlir(tjit_context *context, tjit_builder *builder,
                                          MlirModule module, const tjit_mlir_dialect *dialect);

/* For callbacks: what values of a type are built as. A tuple is a struct, and a function a pointer.
 */
static inline tjit_type tjit_mlir_type(tjit_mlir_site *site, MlirType type);
/* For callbacks: the op's integer attribute of this name. Without one the builder fails. */
static inline int64_t tjit_mlir_integer(tjit_mlir_site *site, const char *name);
/* For callbacks: fails the builder with "'OP' " and `what`, and returns NULL. */
static inline tjit_value tjit_mlir_refuse(tjit_mlir_site *site, const char *what);

#include "tjit_mlir/module.h"

#endif
