/* Shows a module's machine code, each run of instructions under the op that it came from. */
#ifndef TJ_API_LISTING_H
#define TJ_API_LISTING_H

#include "api/context.h"
#include "ir/print.h"

/* The image must have marks. Uses the context's scratch arena. */
bool tj_write_listing(tjit_context *context, Origins *origins, const Module *module,
                      const Image *image, PrintSink *sink, void *user);

#endif
