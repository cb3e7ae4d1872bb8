// Strided elements, whether they came from NumPy, DLPack or a memref's descriptor.
#ifndef TJ_PYTHON_VIEW_H
#define TJ_PYTHON_VIEW_H

#include "signature.h"

#include <algorithm>
#include <memory>

struct Free {
    void operator()(void *memory) const
    {
        free(memory);
    }
};
using Block = std::unique_ptr<char, Free>;

inline Block new_block(size_t size_bytes)
{
    Block block(static_cast<char *>(malloc(size_bytes + 1)));
    if (!block)
        throw std::bad_alloc();
    return block;
}

struct View {
    char *data = nullptr;
    int64_t element_bytes = 0;
    int rank = 0;
    bool is_writable = true;
    int64_t sizes[MAX_RANK];
    int64_t strides[MAX_RANK]; // in bytes

    int64_t size_bytes() const
    {
        int64_t product = element_bytes;
        for (int i = 0; i < rank; i++)
            product *= sizes[i];
        return product;
    }

    void set_row_major()
    {
        int64_t stride = element_bytes;
        for (int i = rank; i--; stride *= sizes[i])
            strides[i] = stride;
    }

    bool is_row_major() const
    {
        int64_t stride = element_bytes;
        for (int i = rank; i--; stride *= sizes[i])
            if (sizes[i] != 1 && strides[i] != stride)
                return !size_bytes();
        return true;
    }

    // Visits the address of each element, in row-major order.
    template <class Visit> void walk(const Visit &visit, int dim = 0, int64_t offset = 0) const
    {
        if (dim == rank)
            visit(data + offset);
        for (int64_t i = 0; dim < rank && i < sizes[dim]; i++)
            walk(visit, dim + 1, offset + i * strides[dim]);
    }

    void copy_to(char *to) const
    {
        if (!size_bytes())
            return;
        if (is_row_major())
            memcpy(to, data, size_bytes());
        else
            walk([&](char *at) { to = std::copy_n(at, element_bytes, to); });
    }

    // It then shows the block.
    Block move_to_new_block()
    {
        Block block = new_block(size_bytes());
        copy_to(block.get());
        data = block.get();
        set_row_major();
        return block;
    }

    // The addresses that it spans.
    std::pair<intptr_t, intptr_t> bounds() const
    {
        auto low = reinterpret_cast<intptr_t>(data), high = low;
        if (!size_bytes())
            return {0, 0};
        for (int i = 0; i < rank; i++)
            (strides[i] < 0 ? low : high) += (sizes[i] - 1) * strides[i];
        return {low, high + element_bytes};
    }
};

inline std::string tuple_text(const int64_t *numbers, int count)
{
    std::string text;
    for (int i = 0; i < count; i++)
        text += (i ? ", " : "") + std::to_string(numbers[i]);
    return "(" + text + (count == 1 ? ",)" : ")");
}

// `words` are the memref's own: for an unranked one, its rank and the address of its descriptor.
inline const int64_t *descriptor_of(const Type &type, const int64_t *words)
{
    return type.form == Type::UNRANKED ? reinterpret_cast<const int64_t *>(words[1]) : words;
}

inline void view_memref(const Type &type, const int64_t *words, View &view)
{
    const int64_t *descriptor = descriptor_of(type, words);
    int64_t rank = type.form == Type::UNRANKED ? words[0] : static_cast<int64_t>(type.sizes.size());
    if (rank < 0 || rank > MAX_RANK)
        throw py::value_error("the program gave an array of rank " + std::to_string(rank));
    view.rank = static_cast<int>(rank);
    view.element_bytes = type.element->size_bytes;
    view.data =
        reinterpret_cast<char *>(descriptor[ALIGNED] + descriptor[OFFSET] * view.element_bytes);
    for (int i = 0; i < view.rank; i++) {
        view.sizes[i] = descriptor[SIZES + i];
        view.strides[i] = descriptor[SIZES + view.rank + i] * view.element_bytes;
    }
}

inline void check_shape(const Subject &subject, const View &view)
{
    const Type &type = subject.type;
    bool fits = type.form != Type::RANKED || type.sizes.size() == static_cast<size_t>(view.rank);
    for (size_t i = 0; fits && i < type.sizes.size(); i++)
        fits = type.sizes[i] == DYNAMIC || type.sizes[i] == view.sizes[i];
    if (!fits)
        subject.refuse(PyExc_ValueError,
                       "cannot have the shape " + tuple_text(view.sizes, view.rank));
}

// An unranked memref must be row-major, since a cast to a ranked one would take that on trust.
inline void check_layout(const Subject &subject, const View &view)
{
    const Type &type = subject.type;
    if (!view.size_bytes())
        return;
    if (reinterpret_cast<uintptr_t>(view.data) & (type.element->align_bytes() - 1))
        subject.refuse(PyExc_ValueError, "is not aligned for its elements; pass a copy");
    if (type.strides.empty() && !type.is_tensor() && !view.is_row_major())
        subject.refuse(PyExc_ValueError, "must be contiguous, in C's order; pass a copy");
    for (int i = 0; i < view.rank; i++) {
        int64_t wanted = type.strides.empty() ? DYNAMIC : type.strides[i];
        if (view.sizes[i] > 1 &&
            (view.strides[i] & (view.element_bytes - 1) ||
             (wanted != DYNAMIC && view.strides[i] != wanted * view.element_bytes)))
            subject.refuse(PyExc_ValueError, "cannot have the strides " +
                                                 tuple_text(view.strides, view.rank) +
                                                 ", in bytes");
    }
}

// A stride that no element depends on may be anything in NumPy, so it is chosen here.
inline void describe(const Type &type, const View &view, void *allocated, int64_t *descriptor)
{
    int64_t offset = type.offset == DYNAMIC ? 0 : type.offset, row_major = 1;
    int shift = __builtin_ctzll(view.element_bytes);
    bool is_empty = !view.size_bytes();
    descriptor[ALLOCATED] = reinterpret_cast<intptr_t>(allocated);
    descriptor[ALIGNED] = reinterpret_cast<intptr_t>(view.data) - offset * view.element_bytes;
    descriptor[OFFSET] = offset;
    for (int i = view.rank; i--; row_major *= view.sizes[i]) {
        int64_t stride = is_empty || view.sizes[i] == 1 ? row_major : view.strides[i] >> shift;
        bool is_fixed = !type.strides.empty() && type.strides[i] != DYNAMIC;
        descriptor[SIZES + i] = view.sizes[i];
        descriptor[SIZES + view.rank + i] = is_fixed ? type.strides[i] : stride;
    }
}

#endif
