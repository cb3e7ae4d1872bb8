/* Runs MLIR's bufferization with no analysis, so that every op writes in place. */
#include "gen/serve/bufferize.h"

#include <mlir/CAPI/IR.h>
#include <mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h>
#include <mlir/Dialect/Bufferization/Transforms/OneShotModuleBufferize.h>
#include <mlir/IR/Verifier.h>

using namespace mlir::bufferization;

bool tj_bufferize(MlirModule module, bool is_contiguous)
{
    mlir::ModuleOp root = unwrap(module);
    root.getContext()->getOrLoadDialect("bufferization");
    OneShotBufferizationOptions options;
    options.bufferizeFunctionBoundaries = true;
    options.setFunctionBoundaryTypeConversion(is_contiguous ? LayoutMapOption::IdentityLayoutMap
                                                            : LayoutMapOption::InferLayoutMap);
    BufferizationState state;
    return succeeded(bufferizeModuleOp(root, options, state)) && succeeded(mlir::verify(root));
}
