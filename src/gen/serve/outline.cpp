/* Outlines by turns: each OpenMP op out of a function with dense ops, and the dense ops out of its
 * regions and those of tasks. A tensor only ever enters such a region, as a memref that is read. */
#include "gen/serve/dense.h"

#include <mlir/CAPI/IR.h>
#include <mlir/Dialect/Bufferization/IR/Bufferization.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/LLVMIR/LLVMTypes.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>
#include <mlir/Transforms/RegionUtils.h>

using namespace mlir;

namespace
{

using Loans = DenseMap<Value, Value>; /* the memref that stands for each tensor */

/* Also a function that passes one. */
bool has_tensor(TypeRange types)
{
    return llvm::any_of(types, [](Type type) {
        return type.walk([](TensorType) { return WalkResult::interrupt(); }).wasInterrupted();
    });
}

bool is_among(Operation *op, std::initializer_list<StringRef> names)
{
    return llvm::is_contained(names, op->getName().getStringRef());
}

bool is_openmp(Operation *op)
{
    return op->getName().getDialectNamespace() == "omp";
}

bool is_parallel(Operation *op)
{
    return is_openmp(op) || is_among(op, {"async.execute", "async.func"});
}

/* Its region may still run when what follows it has freed a tensor. */
bool is_deferred(Operation *op)
{
    return is_among(op, {"async.execute", "omp.task"});
}

bool defines_tensors(Block &block)
{
    return has_tensor(block.getArgumentTypes()) ||
           llvm::any_of(block, [](Operation &op) { return has_tensor(op.getResultTypes()); });
}

bool may_branch_with_tensors(Region &region)
{
    return !region.hasOneBlock() && llvm::any_of(region, defines_tensors);
}

/* Whether it stays where it is, while the dense ops in it are outlined. */
bool is_passed_through(Operation *op)
{
    return is_parallel(op) || (!tj::is_dense(op) && tj::contains(op, is_parallel) &&
                               llvm::none_of(op->getRegions(), may_branch_with_tensors));
}

/* Makes the blocks those of one scf.execute_region, which can be outlined whole. */
void wrap_blocks(Region &region)
{
    auto is_exit = [](Block &block) { return !block.back().getNumSuccessors(); };
    SmallVector<Operation *> exits;
    for (Block &block : llvm::make_filter_range(region, is_exit))
        exits.push_back(&block.back());
    if (exits.empty())
        return;
    Region blocks;
    blocks.takeBody(region);
    Block &entry = region.emplaceBlock();
    for (BlockArgument argument : blocks.getArguments())
        argument.replaceAllUsesWith(entry.addArgument(argument.getType(), argument.getLoc()));
    blocks.front().eraseArguments(0, entry.getNumArguments());
    OpBuilder builder = OpBuilder::atBlockEnd(&entry);
    auto wrapper =
        scf::ExecuteRegionOp::create(builder, exits[0]->getLoc(), exits[0]->getOperandTypes());
    wrapper.getRegion().takeBody(blocks);
    builder.clone(*exits[0])->setOperands(wrapper.getResults());
    for (Operation *exit : exits) {
        builder.setInsertionPoint(exit);
        scf::YieldOp::create(builder, exit->getLoc(), exit->getOperands());
        exit->erase();
    }
}

/* The last op that must be in one function with `first`: so that no tensor leaves that, and no
 * memory of its frame does. */
Operation *end_of_run(Operation *first)
{
    Block *block = first->getBlock();
    Operation *limit = block->back().getPrevNode();
    Operation *last = first;
    for (Operation *op = first; op != last->getNextNode(); op = op->getNextNode()) {
        if (llvm::any_of(op->getResultTypes(),
                         llvm::IsaPred<BaseMemRefType, LLVM::LLVMPointerType>))
            return limit;
        for (const Value result : op->getResults())
            for (Operation *user : result.getUsers())
                if (Operation *peer = block->findAncestorOpInBlock(*user);
                    peer && has_tensor(result.getType()) && last->isBeforeInBlock(peer))
                    last = peer;
    }
    return last == &block->back() ? limit : last;
}

class Outliner
{
  public:
    explicit Outliner(ModuleOp module) : module(module), symbols(module)
    {
    }

    bool run()
    {
        for (Operation *op : llvm::to_vector(llvm::make_pointer_range(*module.getBody())))
            if (tj::contains(op, tj::is_dense) &&
                !(is_parallel(op) ? clear(op, Loans()) : isolate(op)))
                return false;
        return true;
    }

  private:
    ModuleOp module;
    SymbolTable symbols;
    unsigned count = 0;

    func::FuncOp add_function(Location place, const Twine &name, TypeRange inputs,
                              TypeRange results)
    {
        auto function = func::FuncOp::create(
            place, name.str(), FunctionType::get(place.getContext(), inputs, results));
        function.setPrivate();
        symbols.insert(function);
        return function;
    }

    /* What the body takes from elsewhere becomes its arguments, but for constant numbers. */
    static SmallVector<Value> capture(Region &body)
    {
        SmallVector<Value> inputs;
        DenseMap<Value, Value> inside;
        OpBuilder builder = OpBuilder::atBlockBegin(&body.front());
        body.walk([&](Operation *op) {
            for (OpOperand &use : op->getOpOperands()) {
                Value value = use.get();
                if (body.isAncestor(value.getParentRegion()))
                    continue;
                Value &own = inside[value];
                if (!own && value.getDefiningOp<arith::ConstantOp>() &&
                    value.getType().isIntOrIndexOrFloat()) {
                    own = builder.clone(*value.getDefiningOp())->getResult(0);
                } else if (!own) {
                    own = body.addArgument(value.getType(), value.getLoc());
                    inputs.push_back(value);
                }
                use.set(own);
            }
        });
        return inputs;
    }

    /* Replaces the ops by a call. */
    func::FuncOp outline(Operation *first, Operation *last, const Loans &loans)
    {
        const Location place = first->getLoc();
        Operation *next = last->getNextNode();
        func::FuncOp function = add_function(place, "tjit.outlined." + Twine(count++), {}, {});
        Block &body = function.getBody().emplaceBlock();
        body.getOperations().splice(body.end(), first->getBlock()->getOperations(),
                                    first->getIterator(), next->getIterator());
        SmallVector<Value> inputs = capture(function.getBody());
        auto is_outside = [&](OpOperand &use) { return !function->isAncestor(use.getOwner()); };
        SmallVector<Value> results;
        for (Operation &op : body)
            llvm::copy_if(op.getResults(), std::back_inserter(results),
                          [&](Value result) { return llvm::any_of(result.getUses(), is_outside); });
        OpBuilder builder = OpBuilder::atBlockEnd(&body);
        func::ReturnOp::create(builder, place, results);
        const TypeRange result_types = ValueRange(results).getTypes();
        function.setType(builder.getFunctionType(body.getArgumentTypes(), result_types));

        func::FuncOp callee = function;
        if (has_tensor(body.getArgumentTypes())) {
            for (Value &input : inputs)
                input = loans.lookup_or(input, input);
            const std::string name = function.getName().str();
            (void)symbols.rename(function, name + tj::BODY_SUFFIX.str());
            callee = add_function(place, name, ValueRange(inputs).getTypes(), result_types);
        }
        builder.setInsertionPoint(next);
        auto call = func::CallOp::create(builder, place, callee, inputs);
        for (auto [result, returned] : llvm::zip(results, call.getResults()))
            result.replaceUsesWithIf(returned, is_outside);
        return function;
    }

    bool clear(Block &block, const Loans &loans)
    {
        for (Operation *op = &block.front(), *next; op; op = next) {
            next = op->getNextNode();
            if (!tj::contains(op, tj::is_dense))
                continue;
            if (is_passed_through(op)) {
                if (!clear(op, loans))
                    return false;
                continue;
            }
            if (!next)
                return succeeded(op->emitOpError("cannot take a tensor"));
            Operation *last = end_of_run(op);
            next = last->getNextNode();
            if (!isolate(outline(op, last, loans)))
                return false;
        }
        return true;
    }

    /* Leaves no dense op in the op's regions. */
    bool clear(Operation *op, Loans loans)
    {
        SetVector<Value> captured;
        getUsedValuesDefinedAbove(op->getRegions(), captured);
        captured.remove_if([](Value value) { return !isa<TensorType>(value.getType()); });
        OpBuilder builder(op);
        for (const Value tensor : captured) {
            Value &memref = loans[tensor];
            if (is_deferred(op))
                memref = tj::copy_to_heap(builder, op->getLoc(), memref ? memref : tensor);
            else if (!memref)
                memref = bufferization::ToBufferOp::create(
                    builder, op->getLoc(), tj::memref_like(tensor.getType()), tensor, true);
            if (!memref)
                return false;
        }
        for (Region &region : op->getRegions()) {
            if (may_branch_with_tensors(region))
                wrap_blocks(region);
            for (Block &block : region) {
                if (!clear(block, loans))
                    return false;
                builder.setInsertionPoint(&block.back());
                for (const Value tensor : captured)
                    if (is_deferred(op) && !block.back().getNumSuccessors())
                        memref::DeallocOp::create(builder, op->getLoc(), loans[tensor]);
            }
        }
        return true;
    }

    /* The reader lends a tensor until the end of the region. */
    static void give_own_region(Operation *op)
    {
        OpBuilder builder(op);
        auto scope = scf::ExecuteRegionOp::create(builder, op->getLoc(), TypeRange());
        builder.createBlock(&scope.getRegion());
        op->moveBefore(scf::YieldOp::create(builder, op->getLoc()));
    }

    /* Leaves a function nothing that LLVM IR is needed for, once its tasks are outlined. */
    bool isolate(Operation *function)
    {
        SmallVector<Operation *> outermost;
        function->walk<WalkOrder::PreOrder>([&](Operation *op) {
            if (!is_parallel(op))
                return WalkResult::advance();
            outermost.push_back(op);
            return WalkResult::skip();
        });
        for (Operation *op : outermost) {
            if (is_openmp(op) && !op->getNumResults() && tj::contains(op, tj::is_dense))
                give_own_region(op);
            if (!clear(op, Loans()))
                return false;
            if (is_openmp(op))
                outline(op, op, Loans());
        }
        return true;
    }
};

} // namespace

bool tj::is_dense(Operation *op)
{
    auto function = dyn_cast<func::FuncOp>(op);
    return llvm::is_contained<StringRef>({"bufferization", "linalg", "ml_program", "quant"},
                                         op->getName().getDialectNamespace()) ||
           has_tensor(op->getOperandTypes()) || has_tensor(op->getResultTypes()) ||
           (function && has_tensor(function.getFunctionType()));
}

bool tj::contains(Operation *root, bool (*is_wanted)(Operation *))
{
    return root
        ->walk([&](Operation *op) {
            return is_wanted(op) ? WalkResult::interrupt() : WalkResult::advance();
        })
        .wasInterrupted();
}

Type tj::memref_like(Type tensor)
{
    auto shaped = cast<ShapedType>(tensor);
    if (!shaped.hasRank())
        return UnrankedMemRefType::get(shaped.getElementType(), Attribute());
    return MemRefType::get(shaped.getShape(), shaped.getElementType());
}

Value tj::copy_to_heap(OpBuilder &builder, Location place, Value shaped)
{
    auto type = dyn_cast<MemRefType>(memref_like(shaped.getType()));
    if (!type) {
        emitError(place,
                  "an unranked tensor cannot pass between tasks; cast it with 'tensor.cast'");
        return {};
    }
    const bool is_tensor = isa<TensorType>(shaped.getType());
    SmallVector<Value> sizes;
    for (int64_t k = 0; k < type.getRank(); k++)
        if (type.isDynamicDim(k))
            sizes.push_back(is_tensor
                                ? tensor::DimOp::create(builder, place, shaped, k).getResult()
                                : memref::DimOp::create(builder, place, shaped, k).getResult());
    Value copy = memref::AllocOp::create(builder, place, type, sizes);
    if (is_tensor)
        bufferization::MaterializeInDestinationOp::create(builder, place, Type(), shaped, copy,
                                                          false, true);
    else
        memref::CopyOp::create(builder, place, shaped, copy);
    return copy;
}

bool tj_outline_dense_ops(MlirModule module)
{
    unwrap(module)
        .getContext()
        ->loadDialect<bufferization::BufferizationDialect, func::FuncDialect, memref::MemRefDialect,
                      scf::SCFDialect, tensor::TensorDialect>();
    return Outliner(unwrap(module)).run();
}
