/* The part of compiling that a builder shares with text. */
#ifndef TJ_API_COMPILE_H
#define TJ_API_COMPILE_H

#include "api/context.h"
#include "front/read.h"

bool tj_context_has_fma(const tjit_context *context);

/* Ends a call on the context, which may already have failed. The module's Diag is the context's. */
tjit_status tj_compile_built(tjit_context *context, const Module *module, const ReadResult *read,
                             uint32_t num_misses, const tjit_compile_options *options,
                             tjit_module **out);

#endif
