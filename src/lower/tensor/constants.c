/* Tensors whose elements are in the program. */
#include "lower/tensor/state.h"
#include "mlir/data.h"

View tj_symbol_view(Lowerer *l, SymbolId symbol, TypeRef type)
{
    View view = tj_row_major_view(l, type->element, type->rank, tj_static_sizes(l, type));
    view.buffer = tj_unowned_buffer(l);
    view.address = symbol ? tj_ir_symbol(&l->ir, symbol, 0) : view.buffer;
    return view;
}

bool tj_constant_view(Lowerer *l, Attr elements, TypeRef type, View *view)
{
    TypeRef element = type->element;
    *view = tj_symbol_view(l, 0, type);
    if (tj_failed(l->diag) || !tj_attr_is_present(l, elements))
        return false;
    int64_t size_bytes;
    tj_is_const(l, tj_view_bytes(l, view), &size_bytes);
    if (size_bytes < 0)
        return tj_past_limit(l, "a constant is larger than memory");
    if (size_bytes && tj_attr_is_splat(elements)) {
        uint8_t *one = tj_arena_zeroed(&l->local, element->size_bytes);
        if (!one || !tj_attr_bytes(l, elements, element, 1, one))
            return false;
        *view = tj_splat_view(l, tj_typed_of_bytes(l, element, one), type->rank, view->sizes);
    } else if (size_bytes) {
        view->address = tj_ir_symbol(&l->ir, tj_constant_symbol(l, elements, type), 0);
    }
    return !tj_failed(l->diag);
}
