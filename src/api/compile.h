/* The parts of compiling that text shares with a builder and with a saved module. */
#ifndef TJ_API_COMPILE_H
#define TJ_API_COMPILE_H

#include "api/context.h"
#include "front/read.h"
#include "opt/opt.h"

typedef struct Compilation {
    tjit_context *context;
    tjit_compile_options options;
    OptOptions opt;
    StitchOptions stitch;
    Origins origins;
    Module module;
    ReadResult read;
    Image image;
    Layout layout;
    SymbolId profile;
    uint32_t *shapes;                /* see linking.h; NULL until they are needed */
    SymbolId thread_limit, *callers; /* see save.c */
    tjit_stats stats;
} Compilation;

uint64_t tj_now_ns(void);
bool tj_take_compile_options(Compilation *c, const tjit_compile_options *given);
/* Checks the image against the context's limit. */
bool tj_admit_code(Compilation *c);
/* Links and announces an image that is laid out. NULL after an error. */
tjit_module *tj_link_image(Compilation *c);

bool tj_context_has_fma(const tjit_context *context);

/* Ends a call on the context, which may already have failed. The module's Diag is the context's. */
tjit_status tj_compile_built(tjit_context *context, const Module *module, const ReadResult *read,
                             uint32_t num_misses, const tjit_compile_options *options,
                             tjit_module **out);

#endif
