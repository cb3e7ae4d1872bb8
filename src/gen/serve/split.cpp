/* Divides a module in two, of which each declares what it uses of the other. */
#include "gen/serve/dense.h"

#include <mlir/CAPI/IR.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/LLVMIR/LLVMDialect.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>

using namespace mlir;

namespace
{

bool is_translated(Operation *op)
{
    const StringRef name = op->getName().getStringRef();
    return name.starts_with("omp.") || name.starts_with("llvm.intr.coro.");
}

/* MLIR lowers linalg on buffers rightly, though to plain loops. */
bool must_stay(Operation *op)
{
    return tj::is_dense(op) &&
           (op->getName().getDialectNamespace() != "linalg" || op->getNumResults() ||
            llvm::any_of(op->getOperandTypes(), llvm::IsaPred<TensorType>));
}

bool is_defined_function(Operation *op)
{
    return isa<func::FuncOp, LLVM::LLVMFuncOp>(op) && !op->getRegion(0).empty();
}

template <typename Op> void share_llvm_symbol(Op definition, Op declaration)
{
    if (llvm::is_contained({LLVM::Linkage::Private, LLVM::Linkage::Internal},
                           definition.getLinkage()))
        definition.setLinkage(LLVM::Linkage::External);
    declaration.setLinkage(LLVM::Linkage::External);
    definition.removeComdatAttr();
    declaration.removeComdatAttr();
}

/* A declaration, which makes a definition public. Anything else is copied whole. */
Operation *declaration_of(Operation *op)
{
    if (!is_defined_function(op) && !isa<memref::GlobalOp, LLVM::GlobalOp>(op))
        return op->clone();
    SymbolTable::setSymbolVisibility(op, SymbolTable::Visibility::Public);
    op->removeAttr("llvm.linkage");
    Operation *declaration = op->cloneWithoutRegions();
    declaration->removeAttr("llvm.emit_c_interface");
    if (auto function = dyn_cast<func::FuncOp>(declaration)) {
        function.setPrivate();
    } else if (auto buffer = dyn_cast<memref::GlobalOp>(declaration)) {
        buffer.removeInitialValueAttr();
    } else if (auto global = dyn_cast<LLVM::GlobalOp>(declaration)) {
        global.removeValueAttr();
        share_llvm_symbol(cast<LLVM::GlobalOp>(op), global);
    } else {
        share_llvm_symbol(cast<LLVM::LLVMFuncOp>(op), cast<LLVM::LLVMFuncOp>(declaration));
    }
    return declaration;
}

void declare_missing(SymbolTable &own, SymbolTable &other)
{
    SetVector<StringAttr> used;
    own.getOp()->walk([&](Operation *op) {
        op->getAttrDictionary().walk(
            [&](SymbolRefAttr use) { used.insert(use.getRootReference()); });
    });
    for (const StringAttr name : used)
        if (Operation *op = own.lookup(name) ? nullptr : other.lookup(name))
            own.insert(declaration_of(op));
}

/* Each takes the place of its declaration. */
void rename_bodies(ModuleOp module, SymbolTable &symbols)
{
    for (func::FuncOp body : module.getOps<func::FuncOp>()) {
        StringRef name = body.getName();
        if (!name.starts_with("tjit.") || !name.consume_back(tj::BODY_SUFFIX))
            continue;
        if (Operation *declaration = symbols.lookup(name))
            symbols.erase(declaration);
        body.setName(name);
        body.setPublic();
    }
}

} // namespace

MlirModule tj_split_off(MlirModule module, bool takes_most)
{
    ModuleOp whole = unwrap(module);
    if (!tj::contains(whole, takes_most ? must_stay : tj::is_dense))
        return {};
    ModuleOp part = ModuleOp::create(whole.getLoc());
    part->setDiscardableAttrs(whole->getDiscardableAttrDictionary());
    for (Operation &op : llvm::make_early_inc_range(*whole.getBody()))
        if (tj::contains(&op, is_translated) ||
            (takes_most && is_defined_function(&op) && !tj::contains(&op, must_stay)))
            op.moveBefore(part.getBody(), part.getBody()->end());
    SymbolTable kept(whole);
    SymbolTable moved(part);
    declare_missing(moved, kept);
    declare_missing(kept, moved);
    rename_bodies(whole, kept);
    return wrap(part);
}
