/* Elementary functions as polynomials, for ops whose flags permit that. */
#ifndef TJ_GEN_SERVE_KERNEL_APPROXIMATE_H
#define TJ_GEN_SERVE_KERNEL_APPROXIMATE_H

#include <mlir-c/IR.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Replaces a `math` op by arithmetic, if MLIR has an approximation of it. */
void tj_approximate(MlirOperation op);

#ifdef __cplusplus
}
#endif

#endif
