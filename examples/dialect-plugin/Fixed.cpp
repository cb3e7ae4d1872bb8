// An ordinary MLIR plug-in, which knows nothing of mlir-tjit: the `fixed` dialect, and the pass
// `lower-fixed`. mlir-opt loads it with the same flags.
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/Func/Transforms/FuncConversions.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/Dialect/SCF/Transforms/Patterns.h>
#include <mlir/IR/DialectImplementation.h>
#include <mlir/Pass/Pass.h>
#include <mlir/Tools/Plugins/DialectPlugin.h>
#include <mlir/Tools/Plugins/PassPlugin.h>
#include <mlir/Transforms/DialectConversion.h>

#include <llvm/ADT/TypeSwitch.h>

#include <cmath>

using namespace mlir;

// clang-format off
#define GET_TYPEDEF_CLASSES
#include "dialect-decls.inc"
#include "typedef-decls.inc"
#define GET_OP_CLASSES
#include "op-decls.inc"

#define GET_TYPEDEF_CLASSES
#include "dialect-defs.inc"
#include "typedef-defs.inc"
#define GET_OP_CLASSES
#include "op-defs.inc"
// clang-format on

namespace fixed
{

void FixedDialect::initialize()
{
    addTypes<QType>();
    addOperations<FromFloatOp, ToFloatOp, MulAddOp, IterateOp, NextOp>();
}

// fixed.iterate %count times from %x = %start : !fixed.q<16> { ... }
ParseResult IterateOp::parse(OpAsmParser &parser, OperationState &result)
{
    OpAsmParser::UnresolvedOperand count;
    OpAsmParser::UnresolvedOperand start;
    OpAsmParser::Argument value;
    return failure(
        parser.parseOperand(count) || parser.parseKeyword("times") || parser.parseKeyword("from") ||
        parser.parseArgument(value) || parser.parseEqual() || parser.parseOperand(start) ||
        parser.parseColonType(value.type) || parser.addTypeToList(value.type, result.types) ||
        parser.resolveOperand(count, parser.getBuilder().getIndexType(), result.operands) ||
        parser.resolveOperand(start, value.type, result.operands) ||
        parser.parseRegion(*result.addRegion(), value));
}

void IterateOp::print(OpAsmPrinter &printer)
{
    printer << ' ' << getCount() << " times from " << getBody().getArgument(0) << " = "
            << getStart() << " : " << Type(getType()) << ' ';
    printer.printRegion(getBody(), /*printEntryBlockArgs=*/false);
}

LogicalResult IterateOp::verifyRegions()
{
    auto next = dyn_cast<NextOp>(getBody().front().back());
    if (getBody().getArgumentTypes() != (*this)->getResultTypes() || !next ||
        next.getValue().getType() != getType())
        return emitOpError("must take and pass on one value of its own type");
    return success();
}

namespace
{

using Rewriter = ConversionPatternRewriter;

Value scale(Rewriter &rewriter, Location at, QType type)
{
    const double factor = std::ldexp(1.0, static_cast<int>(type.getFraction()));
    return arith::ConstantOp::create(rewriter, at, rewriter.getF64FloatAttr(factor));
}

Value lower(FromFloatOp op, FromFloatOp::Adaptor in, Rewriter &rewriter)
{
    const Location at = op.getLoc();
    const Value scaled =
        arith::MulFOp::create(rewriter, at, in.getInput(), scale(rewriter, at, op.getType()));
    return arith::FPToSIOp::create(rewriter, at, rewriter.getI64Type(), scaled);
}

Value lower(ToFloatOp op, ToFloatOp::Adaptor in, Rewriter &rewriter)
{
    const Location at = op.getLoc();
    const Value scaled = arith::SIToFPOp::create(rewriter, at, op.getType(), in.getInput());
    return arith::DivFOp::create(rewriter, at, scaled,
                                 scale(rewriter, at, op.getInput().getType()));
}

Value lower(MulAddOp op, MulAddOp::Adaptor in, Rewriter &rewriter)
{
    const Location at = op.getLoc();
    const Value fraction =
        arith::ConstantIntOp::create(rewriter, at, op.getType().getFraction(), 64);
    const Value wide = arith::MulIOp::create(rewriter, at, in.getA(), in.getB());
    const Value product = arith::ShRSIOp::create(rewriter, at, wide, fraction);
    return arith::AddIOp::create(rewriter, at, product, in.getC());
}

Value lower(IterateOp op, IterateOp::Adaptor in, Rewriter &rewriter)
{
    const Location at = op.getLoc();
    const Value zero = arith::ConstantIndexOp::create(rewriter, at, 0);
    const Value one = arith::ConstantIndexOp::create(rewriter, at, 1);
    auto loop = scf::ForOp::create(rewriter, at, zero, in.getCount(), one, in.getStart());
    rewriter.mergeBlocks(&op.getBody().front(), loop.getBody(), loop.getRegionIterArgs());
    return loop.getResult(0);
}

template <typename Op> struct Lowering : OpConversionPattern<Op> {
    using OpConversionPattern<Op>::OpConversionPattern;
    LogicalResult matchAndRewrite(Op op, typename Op::Adaptor in, Rewriter &rewriter) const override
    {
        if constexpr (std::is_same_v<Op, NextOp>)
            rewriter.replaceOpWithNewOp<scf::YieldOp>(op, in.getValue());
        else
            rewriter.replaceOp(op, lower(op, in, rewriter));
        return success();
    }
};

struct LowerFixed : PassWrapper<LowerFixed, OperationPass<ModuleOp>> {
    MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(LowerFixed)

    StringRef getArgument() const override
    {
        return "lower-fixed";
    }

    void getDependentDialects(DialectRegistry &registry) const override
    {
        registry.insert<arith::ArithDialect, scf::SCFDialect>();
    }

  protected:
    void runOnOperation() override
    {
        MLIRContext *context = &getContext();
        TypeConverter types;
        types.addConversion([](Type type) { return type; });
        types.addConversion([context](QType) { return IntegerType::get(context, 64); });

        ConversionTarget target(*context);
        target.addIllegalDialect<FixedDialect>();
        target.markUnknownOpDynamicallyLegal([&](Operation *op) {
            auto function = dyn_cast<func::FuncOp>(op);
            return function ? types.isSignatureLegal(function.getFunctionType())
                            : types.isLegal(op);
        });

        RewritePatternSet patterns(context);
        patterns.add<Lowering<FromFloatOp>, Lowering<ToFloatOp>, Lowering<MulAddOp>,
                     Lowering<IterateOp>, Lowering<NextOp>>(types, context);
        populateFunctionOpInterfaceTypeConversionPattern<func::FuncOp>(patterns, types);
        populateCallOpTypeConversionPattern(patterns, types);
        populateReturnOpTypeConversionPattern(patterns, types);
        scf::populateSCFStructuralTypeConversions(types, patterns);
        if (failed(applyPartialConversion(getOperation(), target, std::move(patterns))))
            signalPassFailure();
    }
};

} // namespace
} // namespace fixed

extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT DialectPluginLibraryInfo mlirGetDialectPluginInfo()
{
    return {MLIR_PLUGIN_API_VERSION, "fixed", "1",
            [](DialectRegistry *registry) { registry->insert<fixed::FixedDialect>(); }};
}

extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT PassPluginLibraryInfo mlirGetPassPluginInfo()
{
    return {MLIR_PLUGIN_API_VERSION, "fixed", "1", [] { PassRegistration<fixed::LowerFixed>(); }};
}
