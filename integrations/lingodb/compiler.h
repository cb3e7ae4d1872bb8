/* Compiles the modules that LingoDB hands to a back end: arith, scf, cf, func and its own util
 * dialect. It needs MLIR's C API and none of LingoDB's headers; backend.h joins the two. */
#ifndef TJIT_LINGODB_COMPILER_H
#define TJIT_LINGODB_COMPILER_H

#include <mlir-c/IR.h>
#include <tjit.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum tjit_lingodb_kind {
    TJIT_LINGODB_OTHER,
    TJIT_LINGODB_REF,
    TJIT_LINGODB_BUFFER,
    TJIT_LINGODB_STRING
} tjit_lingodb_kind;

/* What only the host can say. */
typedef struct tjit_lingodb_host {
    const char *pack; /* the path of util.pack */
    /* Which of util's types this is. Of a reference or a buffer, it also sets `*element`. */
    tjit_lingodb_kind (*inspect)(MlirType type, MlirType *element);
    /* The address of a function or table of the host's runtime, or NULL. */
    void *(*resolve)(const char *name);
} tjit_lingodb_host;

typedef struct tjit_lingodb_query {
    tjit_module *module; /* the caller frees it once `main` has returned */
    void (*main)(void);
    double build_ms, compile_ms; /* MLIR to our IR, and from there to callable code */
    char error[512];             /* why there is no module */
} tjit_lingodb_query;

typedef struct tjit_lingodb_compiler tjit_lingodb_compiler;

/* NULL when out of memory. Any other fault, such as a missing pack, is the next query's error.
 * Ownership: `host->pack` must outlive the compiler. */
tjit_lingodb_compiler *tjit_lingodb_create(const tjit_lingodb_host *host);
void tjit_lingodb_free(tjit_lingodb_compiler *compiler);

/* A failure leaves the compiler ready for the next query. `compiler` may be NULL, which fails.
 * Ownership: the code reads string constants from `module`'s MLIR context, which must outlast it.
 * Threads: one call at a time for each compiler. */
tjit_lingodb_query tjit_lingodb_compile(tjit_lingodb_compiler *compiler, MlirModule module);

#ifdef __cplusplus
}
#endif

#endif
