/* Tensors whose elements are in the program. */
#include "lower/tensor/state.h"
#include "mlir/limits.h"

bool tj_constant_view(Lowerer *l, Attr elements, TypeRef type, View *view)
{
    TypeRef element = type->element;
    const Value *sizes = tj_static_sizes(l, type);
    if (tj_failed(l->diag) || !tj_attr_is_present(l, elements))
        return false;
    *view = tj_row_major_view(l, element, type->rank, sizes);
    int64_t size_bytes;
    tj_is_const(l, tj_view_bytes(l, view), &size_bytes);
    if (size_bytes < 0)
        return tj_past_limit(l, "a constant is larger than memory");
    if (size_bytes && tj_attr_is_splat(elements)) {
        uint8_t *one = tj_arena_zeroed(&l->local, element->size_bytes);
        if (!one || !tj_attr_bytes(l, elements, element, 1, one))
            return false;
        *view = tj_splat_view(l, tj_typed_of_bytes(l, element, one), type->rank, sizes);
        return true;
    }
    view->buffer = view->address = tj_unowned_buffer(l);
    if (!size_bytes || !tj_admit_data(l, (uint64_t)size_bytes))
        return !tj_failed(l->diag);
    uint64_t count = (uint64_t)size_bytes / element->size_bytes;
    const uint8_t *bytes = tj_attr_bytes_in_place(l, elements, element, count);
    if (!bytes) {
        uint8_t *decoded = tj_arena_zeroed(&l->local, (size_t)size_bytes);
        if (!(bytes = decoded) || !tj_attr_bytes(l, elements, element, count, decoded))
            return false;
    }
    SymbolId data =
        tj_module_add_constant(l->module, bytes, (size_t)size_bytes, ELEMENTS_ALIGN_BYTES);
    view->address = tj_ir_symbol(&l->ir, data, 0);
    return !tj_failed(l->diag);
}
