/* A tensor passes between tasks as a memref on the heap, which its receiver frees. An async value
 * is one such receiver, and gives a copy to each op that awaits it. Until MLIR has made the loads
 * and stores of those values, a *box* type tells their memrefs from the program's own. */
#include "gen/serve/dense.h"

#include <mlir/CAPI/IR.h>
#include <mlir/Dialect/Async/IR/Async.h>
#include <mlir/Dialect/Bufferization/IR/Bufferization.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/LLVMIR/LLVMDialect.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>

using namespace mlir;

namespace
{

Type box_of(Type tensor)
{
    return TupleType::get(tensor.getContext(),
                          {tj::memref_like(tensor), NoneType::get(tensor.getContext())});
}

/* Null unless it is a box. */
Type memref_in(Type type)
{
    auto box = dyn_cast<TupleType>(type);
    return box && box.size() == 2 && isa<NoneType>(box.getType(1)) ? box.getType(0) : Type();
}

Value retyped(OpBuilder &builder, Value value, Type type)
{
    return value.getType() == type
               ? value
               : UnrealizedConversionCastOp::create(builder, value.getLoc(), type, value)
                     .getResult(0);
}

void receive(ValueRange values, bool is_boxed)
{
    for (Value value : values) {
        auto type = dyn_cast<TensorType>(value.getType());
        if (!type)
            continue;
        auto uses = llvm::to_vector(llvm::make_pointer_range(value.getUses()));
        value.setType(is_boxed ? box_of(type) : tj::memref_like(type));
        OpBuilder builder(type.getContext());
        builder.setInsertionPointAfterValue(value);
        const Value memref = retyped(builder, value, tj::memref_like(type));
        const Value tensor =
            bufferization::ToTensorOp::create(builder, value.getLoc(), type, memref);
        memref::DeallocOp::create(builder, value.getLoc(), memref);
        for (OpOperand *use : uses)
            use->set(tensor);
    }
}

bool send(Operation *op, bool is_boxed)
{
    OpBuilder builder(op);
    for (OpOperand &use : op->getOpOperands()) {
        const Type type = use.get().getType();
        if (!isa<TensorType>(type))
            continue;
        const Value memref = tj::copy_to_heap(builder, op->getLoc(), use.get());
        if (!memref)
            return false;
        use.set(is_boxed ? retyped(builder, memref, box_of(type)) : memref);
    }
    return true;
}

bool box_tensors(Operation *op)
{
    if (auto function = dyn_cast<async::FuncOp>(op); function && !function.isExternal()) {
        receive(function.getArguments(), false);
        function.setType(function.getFunctionType().clone(function.getBody().getArgumentTypes(),
                                                          function.getResultTypes()));
    } else if (isa<async::ExecuteOp>(op)) {
        receive(op->getRegion(0).getArguments(), true);
    } else if (isa<async::AwaitOp, async::RuntimeLoadOp>(op)) {
        receive(op->getResults(), true);
    }
    return !isa<async::CallOp, async::YieldOp, async::ReturnOp, async::RuntimeStoreOp>(op) ||
           send(op, !isa<async::CallOp>(op));
}

/* See runtime/async.c. */
void let_value_free(ModuleOp module, async::RuntimeStoreOp store)
{
    constexpr StringLiteral name = "tjitAsyncValueOwnsMemref";
    OpBuilder builder(store);
    const Type pointer = LLVM::LLVMPointerType::get(module.getContext());
    func::CallOp::create(builder, store.getLoc(), name, TypeRange(),
                         retyped(builder, store.getStorage(), pointer));
    builder.setInsertionPointToStart(module.getBody());
    if (!module.lookupSymbol(name))
        func::FuncOp::create(builder, store.getLoc(), name, builder.getFunctionType(pointer, {}))
            .setPrivate();
}

/* Before the reference to the value is dropped. */
void copy_loaded(Value box)
{
    auto uses = llvm::to_vector(llvm::make_pointer_range(box.getUses()));
    OpBuilder builder(box.getContext());
    builder.setInsertionPointAfterValue(box);
    box.setType(memref_in(box.getType()));
    const Value copy = tj::copy_to_heap(builder, box.getLoc(), box);
    for (OpOperand *use : uses)
        use->set(copy);
}

} // namespace

bool tj_box_async_tensors(MlirModule module)
{
    ModuleOp root = unwrap(module);
    root.getContext()
        ->loadDialect<bufferization::BufferizationDialect, memref::MemRefDialect,
                      tensor::TensorDialect>();
    AttrTypeReplacer replacer;
    replacer.addReplacement([](async::ValueType type) -> Type {
        const Type held = type.getValueType();
        return isa<TensorType>(held) ? async::ValueType::get(box_of(held)) : type;
    });
    replacer.recursivelyReplaceElementsIn(root, true, false, true);
    SmallVector<Operation *> ops;
    root.walk([&](Operation *op) { ops.push_back(op); });
    return llvm::all_of(ops, box_tensors);
}

void tj_unbox_async_tensors(MlirModule module)
{
    ModuleOp root = unwrap(module);
    root.getContext()->loadDialect<func::FuncDialect, LLVM::LLVMDialect>();
    root.walk([&](async::RuntimeStoreOp store) {
        if (memref_in(store.getValue().getType()))
            let_value_free(root, store);
    });
    root.walk([](async::RuntimeLoadOp load) {
        if (memref_in(load.getType()))
            copy_loaded(load);
    });
    AttrTypeReplacer replacer;
    replacer.addReplacement(
        [](TupleType type) -> Type { return memref_in(type) ? memref_in(type) : type; });
    replacer.recursivelyReplaceElementsIn(root, true, false, true);
}
