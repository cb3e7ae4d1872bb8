// Python's arrays, in and out. Nothing here reads a field that NumPy 2 moved, such as a dtype's
// size, so one build serves both versions.
#ifndef TJ_PYTHON_ARRAYS_H
#define TJ_PYTHON_ARRAYS_H

#include "view.h"

namespace dlpack
{

struct Tensor {
    char *data;
    int32_t device_type, device_id, rank;
    uint8_t kind, bits;
    uint16_t lanes;
    const int64_t *sizes, *strides; // no strides if it is row-major
    uint64_t offset_bytes;
};

struct Versioned {
    uint32_t major, minor;
    void *manager, *deleter;
    uint64_t flags;
    Tensor tensor;
};

enum { CPU = 1 };
enum { READ_ONLY = 1, IS_COPIED = 2 };
enum { INT, UINT, FLOAT, BFLOAT = 4, COMPLEX, BOOL };

// NumPy's code, or 0.
inline char code_of(const Tensor &tensor)
{
    // For 8, 16, 32, 64 and 128 bits.
    static const char codes[][6] = {"bhil", "BHIL", "\0efd", "", "\0E", "\0\0\0FD", "?"};
    for (int i = 0; i < 5; i++)
        if (tensor.bits == 8 << i && tensor.lanes == 1 && tensor.kind <= BOOL)
            return codes[tensor.kind][i];
    return 0;
}

} // namespace dlpack

// The capsule stays unconsumed, so it releases the tensor when it is itself released.
inline void view_dlpack(const Subject &subject, const py::object &capsule, View &view)
{
    const char *name = PyCapsule_GetName(capsule.ptr());
    void *pointer = name ? PyCapsule_GetPointer(capsule.ptr(), name) : nullptr;
    const auto *tensor = static_cast<const dlpack::Tensor *>(pointer);
    const auto *versioned = static_cast<const dlpack::Versioned *>(pointer);
    if (pointer && !strcmp(name, "dltensor_versioned") && versioned->major == 1) {
        tensor = &versioned->tensor;
        view.is_writable &= !(versioned->flags & (dlpack::READ_ONLY | dlpack::IS_COPIED));
    } else if (!pointer || strcmp(name, "dltensor") != 0) {
        subject.refuse(PyExc_TypeError, "has a __dlpack__ that gives no tensor of version 0 or 1");
    }
    if (tensor->device_type != dlpack::CPU || tensor->rank > MAX_RANK)
        subject.refuse(PyExc_ValueError,
                       "must be in the CPU's memory, and have a rank of up to 64");
    if (!subject.type.element->takes(dlpack::code_of(*tensor)))
        subject.refuse(PyExc_TypeError, "cannot have DLPack's elements of type code " +
                                            std::to_string(tensor->kind) + " and " +
                                            std::to_string(tensor->bits * tensor->lanes) + " bits");
    view.data = tensor->data + tensor->offset_bytes;
    view.rank = tensor->rank;
    std::copy_n(tensor->sizes, view.rank, view.sizes);
    view.set_row_major();
    for (int i = 0; tensor->strides && i < view.rank; i++)
        view.strides[i] = tensor->strides[i] * view.element_bytes;
}

inline char code_of(const py::dtype &dtype)
{
    constexpr int NUM_BUILT_IN_TYPES = 24; // others choose any code
    if (dtype.num() < NUM_BUILT_IN_TYPES)
        return dtype.char_();
    return dtype.attr("name").cast<std::string>() == "bfloat16" ? BFLOAT_CODE : 0;
}

inline void view_numpy(const Subject &subject, const py::array &array, View &view)
{
    const Element &element = *subject.type.element;
    py::dtype dtype = array.dtype();
    if (!element.takes(code_of(dtype)))
        subject.refuse(PyExc_TypeError, "cannot have elements of " + std::string(py::str(dtype)));
    if (dtype.byteorder() == '>')
        subject.refuse(PyExc_TypeError, "has the wrong byte order; convert it with astype");
    view.data = static_cast<char *>(const_cast<void *>(array.data()));
    view.rank = static_cast<int>(array.ndim());
    view.is_writable &= array.writeable();
    std::copy_n(array.shape(), view.rank, view.sizes);
    std::copy_n(array.strides(), view.rank, view.strides);
}

// Checks the element type and the shape. The view lasts as long as the result.
inline py::object view_array(const Subject &subject, py::handle value, View &view)
{
    auto holder = py::reinterpret_borrow<py::object>(value);
    if (Py_TYPE(value.ptr()) != py::detail::npy_api::get().PyArray_Type_) {
        py::tuple exported = py::module_::import("tjit._arrays").attr("export")(value);
        holder = exported[0];
        view.is_writable = exported[1].cast<bool>();
    }
    view.element_bytes = subject.type.element->size_bytes;
    if (PyCapsule_CheckExact(holder.ptr()))
        view_dlpack(subject, holder, view);
    else if (py::isinstance<py::str>(holder))
        subject.refuse(PyExc_TypeError, holder.cast<std::string>());
    else
        view_numpy(subject, py::reinterpret_borrow<py::array>(holder), view);
    check_shape(subject, view);
    return holder;
}

// py::array's constructors ask the dtype for its size.
inline py::array new_array(const Type &type, View &view, char *data)
{
    auto &api = py::detail::npy_api::get();
    PyObject *array = api.PyArray_NewFromDescr_(
        api.PyArray_Type_, type.dtype.inc_ref().ptr(), view.rank, view.sizes,
        data ? view.strides : nullptr, data, data ? api.NPY_ARRAY_WRITEABLE_ : 0, nullptr);
    if (!array)
        throw py::error_already_set();
    return py::reinterpret_steal<py::array>(array);
}

inline py::array copy_array(const Type &type, View &view)
{
    py::array array = new_array(type, view, nullptr);
    view.copy_to(static_cast<char *>(array.mutable_data()));
    return array;
}

// The view is of the block, which the array takes.
inline py::array adopt_array(const Type &type, View &view, Block &block)
{
    py::array array = new_array(type, view, view.data);
    py::capsule owner(block.get(), free);
    static_cast<void>(block.release()); // NOLINT(bugprone-unused-return-value): the capsule has it
    py::detail::npy_api::get().PyArray_SetBaseObject_(array.ptr(), owner.release().ptr());
    return array;
}

#endif
