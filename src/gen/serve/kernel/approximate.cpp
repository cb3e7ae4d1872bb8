/* Applies MLIR's polynomial approximations, which have no pass and no C interface. */
#include "gen/serve/kernel/approximate.h"

#include <mlir/CAPI/IR.h>
#include <mlir/Dialect/Math/Transforms/Passes.h>
#include <mlir/Transforms/GreedyPatternRewriteDriver.h>

void tj_approximate(MlirOperation op)
{
    mlir::RewritePatternSet patterns(unwrap(op)->getContext());
    mlir::populateMathPolynomialApproximationPatterns(patterns);
    mlir::GreedyRewriteConfig config;
    config.setStrictness(mlir::GreedyRewriteStrictness::ExistingOps).enableFolding(false);
    (void)mlir::applyOpPatternsGreedily(unwrap(op), std::move(patterns), config);
}
