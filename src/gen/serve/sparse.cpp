/* Copies a sparse tensor before every write, unless it is plain that nothing else can see its
 * buffer.
 *
 * Some uses *take* their tensor: a write, a return, and what enters or leaves a region of `scf`.
 * What they give is *fresh*: it has its buffer to itself. A use takes a copy, unless it is the last
 * use of a fresh tensor. A function borrows its arguments, but takes those that are writable. */
#include "gen/serve/sparse.h"

#include <mlir/CAPI/IR.h>
#include <mlir/Dialect/Bufferization/IR/Bufferization.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/Linalg/IR/LinalgInterfaces.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/Dialect/SparseTensor/IR/SparseTensor.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>

using namespace mlir;
using namespace mlir::bufferization;
using sparse_tensor::getSparseTensorEncoding;

namespace
{

/* Of views followed for one use, which bounds the time and the recursion. */
constexpr int MAX_STEPS = 1000;

bool is_sparse(Type type)
{
    return getSparseTensorEncoding(type) != nullptr;
}

bool has_sparse_type(Operation *op)
{
    auto function = dyn_cast<func::FuncOp>(op);
    return llvm::any_of(function ? function.getArgumentTypes() : TypeRange(op->getOperandTypes()),
                        is_sparse) ||
           llvm::any_of(function ? function.getResultTypes() : TypeRange(op->getResultTypes()),
                        is_sparse);
}

bool is_loop(Operation *op)
{
    return isa<scf::ForOp, scf::WhileOp, sparse_tensor::ForeachOp>(op);
}

/* Of its regions one runs, once. */
bool is_choice(Operation *op)
{
    return isa<scf::IfOp, scf::IndexSwitchOp>(op);
}

/* Whether its regions have ended by the time that it ends. */
bool is_synchronous(Operation *op)
{
    return isa<BufferizableOpInterface, LoopLikeOpInterface>(op);
}

/* Not by its trait: GCC and Clang name traits differently, and MLIR compares the names. */
bool is_terminator(Operation *op)
{
    return op == &op->getBlock()->back();
}

bool is_writable(func::FuncOp function, unsigned argument)
{
    auto flag =
        function.getArgAttrOfType<BoolAttr>(argument, BufferizationDialect::kWritableAttrName);
    return flag && flag.getValue();
}

/* Whether `op` has ended, or cannot run, whenever `later` starts. */
bool precedes(Operation *op, Operation *later)
{
    for (; op->getBlock(); op = op->getParentOp()) {
        if (Operation *peer = op->getBlock()->findAncestorOpInBlock(*later))
            return op->isBeforeInBlock(peer);
        Operation *parent = op->getParentOp();
        if (parent->isProperAncestor(later) || !is_synchronous(parent))
            return is_choice(parent) && !op->getParentRegion()->findAncestorOpInRegion(*later);
    }
    return false;
}

class Sharing
{
  public:
    explicit Sharing(const BufferizationOptions &options) : state(options)
    {
    }

    bool needs_copy(OpOperand &use)
    {
        steps = 0;
        return takes(use) && !is_last_use_of_fresh(use);
    }

    /* Makes writable each argument that a private callee would copy, though its caller may have no
     * more use for it. Returns whether there was one. */
    bool hand_over_arguments(func::CallOp call)
    {
        func::FuncOp callee = callee_of(call);
        if (callee.isExternal() || !callee.isPrivate())
            return false;
        bool is_changed = false;
        for (const BlockArgument argument : callee.getArguments()) {
            steps = 0;
            const unsigned number = argument.getArgNumber();
            if (callee.getArgAttr(number, BufferizationDialect::kWritableAttrName) ||
                llvm::none_of(argument.getUses(),
                              [&](OpOperand &use) { return takes(use) && is_last_use(use); }))
                continue;
            callee.setArgAttr(number, BufferizationDialect::kWritableAttrName,
                              BoolAttr::get(call.getContext(), true));
            is_changed = true;
        }
        return is_changed;
    }

  private:
    AnalysisState state;
    SymbolTableCollection symbols;
    int steps = 0;

    func::FuncOp callee_of(func::CallOp call)
    {
        return symbols.lookupNearestSymbolFrom<func::FuncOp>(call, call.getCalleeAttr());
    }

    /* A function that is only declared may write, unless it says otherwise. */
    bool callee_writes(OpOperand &use)
    {
        auto call = dyn_cast<func::CallOp>(use.getOwner());
        if (!call)
            return false;
        func::FuncOp callee = callee_of(call);
        if (!callee.isExternal())
            return is_writable(callee, use.getOperandNumber());
        auto access = callee.getArgAttrOfType<StringAttr>(
            use.getOperandNumber(), BufferizationDialect::kBufferAccessAttrName);
        return !access || access.getValue().contains("write");
    }

    bool takes(OpOperand &use)
    {
        Operation *op = use.getOwner();
        if (!is_sparse(use.get().getType()))
            return false;
        if (isa<func::CallOp>(op))
            return callee_writes(use);
        if (auto foreach = dyn_cast<sparse_tensor::ForeachOp>(op))
            return &use != &foreach.getTensorMutable();
        /* These two change the storage of what they are given. */
        if (auto load = dyn_cast<sparse_tensor::LoadOp>(op))
            return load.getHasInserts();
        if (isa<sparse_tensor::ReorderCOOOp>(op))
            return true;
        return isa<func::ReturnOp, scf::YieldOp, scf::ConditionOp, sparse_tensor::YieldOp>(op) ||
               is_loop(op) ||
               (isa<BufferizableOpInterface>(op) && state.bufferizesToMemoryWrite(use));
    }

    bool is_fresh_result(OpResult result)
    {
        Operation *op = result.getOwner();
        auto bufferizable = dyn_cast<BufferizableOpInterface>(op);
        if (auto call = dyn_cast<func::CallOp>(op))
            return !callee_of(call).isExternal();
        if (isa<sparse_tensor::ConvertOp>(op))
            return getSparseTensorEncoding(op->getOperand(0).getType()) !=
                   getSparseTensorEncoding(result.getType());
        if (is_loop(op) || (bufferizable && bufferizable.bufferizesToAllocation(result)))
            return true;
        const AliasingOpOperandList sources = state.getAliasingOpOperands(result);
        return bufferizable && sources.getNumAliases() &&
               llvm::all_of(sources, [&](AliasingOpOperand s) { return takes(*s.opOperand); });
    }

    bool is_fresh(Value value)
    {
        if (!is_sparse(value.getType()))
            return false;
        auto argument = dyn_cast<BlockArgument>(value);
        if (!argument)
            return is_fresh_result(cast<OpResult>(value));
        Operation *op = argument.getOwner()->getParentOp();
        auto function = dyn_cast<func::FuncOp>(op);
        return argument.getOwner()->isEntryBlock() &&
               (function ? is_writable(function, argument.getArgNumber()) : is_loop(op));
    }

    /* A view is as good as fresh if making it was the last use of what it shows. */
    bool is_only_view(Value value)
    {
        if (++steps > MAX_STEPS || !value.getDefiningOp<BufferizableOpInterface>() ||
            value.getDefiningOp<func::CallOp>())
            return false;
        const AliasingOpOperandList sources = state.getAliasingOpOperands(value);
        return sources.getNumAliases() == 1 && is_last_use_of_fresh(*sources.begin()->opOperand);
    }

    /* Whether the use, and every use of a view that it makes, precedes `later`. */
    bool is_over(OpOperand &use, Operation *later)
    {
        Operation *op = use.getOwner();
        if (!precedes(op, later))
            return false;
        if (takes(use))
            return true;
        if (!isa<BufferizableOpInterface>(op) || is_terminator(op))
            return false;
        return llvm::all_of(op->getResults(), [&](Value result) {
            /* Anything else may stand for the buffer, or for a task that still reads it. */
            if (!is_sparse(result.getType()))
                return isa<TensorType, IntegerType, IndexType, FloatType, ComplexType, VectorType>(
                    result.getType());
            return is_fresh(result) ||
                   (++steps <= MAX_STEPS && llvm::all_of(result.getUses(), [&](OpOperand &u) {
                       return is_over(u, later);
                   }));
        });
    }

    bool is_last_use(OpOperand &use)
    {
        Value value = use.get();
        Operation *op = use.getOwner();
        /* In a loop, the use would come again. */
        for (Operation *at = op; at->getBlock() != value.getParentBlock(); at = at->getParentOp())
            if (!is_choice(at->getParentOp()))
                return false;
        return llvm::all_of(value.getUses(),
                            [&](OpOperand &other) { return &other == &use || is_over(other, op); });
    }

    bool is_last_use_of_fresh(OpOperand &use)
    {
        return is_last_use(use) && (is_fresh(use.get()) || is_only_view(use.get()));
    }
};

bool needs_contents(OpOperand &use)
{
    auto allocation = use.get().getDefiningOp<AllocTensorOp>();
    if (allocation && !allocation.getCopy())
        return false;
    /* With another map, such as a diagonal's, the op leaves some elements as they were. */
    auto structured = dyn_cast<linalg::LinalgOp>(use.getOwner());
    return !structured || structured.payloadUsesValueFromOperand(&use) ||
           !structured.getMatchingIndexingMap(&use).isPermutation();
}

bool insert_copy(OpOperand &use, const BufferizationOptions &options)
{
    Operation *op = use.getOwner();
    OpBuilder builder(op);
    const bool has_contents = needs_contents(use);
    const FailureOr<Value> allocated = allocateTensorForShapedValue(
        builder, op->getLoc(), use.get(), options, BufferizationState(), has_contents);
    Value copy = allocated.value_or(Value());
    /* The sparsifier would take a bare allocation for an empty tensor. */
    if (copy && has_contents)
        copy = sparse_tensor::LoadOp::create(builder, op->getLoc(), copy);
    if (copy)
        use.set(copy);
    return copy != nullptr;
}

/* The passes write to a dense operand's buffer, and would fold that into the buffer of the op that
 * made it. This copy stops the folding, and costs the reader nothing. They treat constants apart.
 */
void separate_dense_operands(Operation *op)
{
    if (!has_sparse_type(op) && op->getName().getDialectNamespace() != "sparse_tensor")
        return;
    OpBuilder builder(op);
    for (OpOperand &use : op->getOpOperands()) {
        auto type = dyn_cast<RankedTensorType>(use.get().getType());
        if (type && !is_sparse(type) && !is_terminator(op) &&
            !use.get().getDefiningOp<arith::ConstantOp>())
            use.set(AllocTensorOp::create(builder, op->getLoc(), type, ValueRange(), use.get()));
    }
}

} // namespace

bool tj_has_sparse_tensors(MlirModule module, const char *prefix)
{
    bool found = false;
    unwrap(module).walk([&](Operation *op) {
        found |= op->getName().getStringRef().starts_with(prefix) && has_sparse_type(op);
    });
    return found;
}

void tj_read_dense_tensors_directly(MlirModule module)
{
    unwrap(module).getContext()->getOrLoadDialect("tensor");
    SmallVector<ToBufferOp> buffers;
    unwrap(module).walk([&](ToBufferOp op) {
        if (llvm::all_of(op->getUsers(), llvm::IsaPred<memref::LoadOp>))
            buffers.push_back(op);
    });
    IRRewriter rewriter(unwrap(module).getContext());
    for (ToBufferOp buffer : buffers) {
        for (Operation *load : llvm::make_early_inc_range(buffer->getUsers())) {
            rewriter.setInsertionPoint(load);
            rewriter.replaceOpWithNewOp<tensor::ExtractOp>(load, buffer.getTensor(),
                                                           load->getOperands().drop_front());
        }
        buffer.erase();
    }
}

bool tj_copy_for_sparse_passes(MlirModule module)
{
    ModuleOp root = unwrap(module);
    root.getContext()->getOrLoadDialect<BufferizationDialect>();
    root.walk(separate_dense_operands);
    BufferizationOptions options;
    options.bufferizeFunctionBoundaries = true;
    Sharing sharing(options);
    for (bool again = true; again;) {
        again = false;
        root.walk([&](func::CallOp call) { again |= sharing.hand_over_arguments(call); });
    }
    SmallVector<OpOperand *> shared;
    root.walk([&](Operation *op) {
        for (OpOperand &use : op->getOpOperands())
            if (sharing.needs_copy(use))
                shared.push_back(&use);
    });
    return llvm::all_of(shared, [&](OpOperand *use) { return insert_copy(*use, options); });
}
