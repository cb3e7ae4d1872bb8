/* MLIR prints f80 and f128 in decimal, and reads decimals only as precisely as f64. */
#ifndef TJ_GEN_SERVE_WIDE_FLOATS_H
#define TJ_GEN_SERVE_WIDE_FLOATS_H

#include <mlir-c/Support.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Takes ops in the generic form, where a type follows every constant. If any number there would be
 * read back as another, writes the text with those in hexadecimal, and returns true. */
bool tj_respell_wide_floats(MlirStringRef text, MlirStringCallback write, void *user);

#ifdef __cplusplus
}
#endif

#endif
