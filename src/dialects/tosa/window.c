/* Pads an image, and views it as the windows of a convolution or a pool. */
#include "dialects/tosa/tosa.h"

bool tj_read_window(Lowerer *l, const Operation *op, bool is_dilated, Window *window)
{
    static const int64_t ones[MAX_IMAGE_RANK] = {1, 1, 1};
    if (!window->rank)
        return true;
    window->pad = tj_tosa_numbers(l, op, "pad", 2 * window->rank, 0);
    window->stride = tj_tosa_numbers(l, op, "stride", window->rank, 1);
    window->dilation = is_dilated ? tj_tosa_numbers(l, op, "dilation", window->rank, 1) : ones;
    return window->pad && window->stride && window->dilation;
}

bool tj_is_padded(const Window *window)
{
    for (uint32_t i = 0; i < 2 * window->rank; i++)
        if (window->pad[i])
            return true;
    return false;
}

bool tj_surround(Lowerer *l, const View *image, const Window *window, TypedValue fill, View *whole,
                 View *inside)
{
    Value *sizes = tj_copy_of_sizes(l, image);
    Value *offsets = tj_new_values(l, image->rank);
    for (uint32_t k = 0; k < image->rank; k++)
        offsets[k] = tj_i64(l, 0);
    for (size_t k = 0; k < window->rank; k++) {
        const int64_t *pad = &window->pad[2 * k];
        offsets[k + 1] = tj_i64(l, pad[0]);
        sizes[k + 1] = tj_index_add(l, sizes[k + 1], tj_i64(l, pad[0] + pad[1]));
    }
    if (!tj_new_buffer(l, fill.type, image->rank, sizes, whole))
        return false;
    *inside = tj_slice(l, whole, offsets, image->sizes, NULL);
    return !tj_is_padded(window) || tj_fill_view(l, whole, fill);
}

/* Today the last window must end at the image's edge. Older ones could leave some over. */
Value *tj_count_positions(Lowerer *l, const View *image, const Window *window)
{
    Value *counts = tj_copy_of_sizes(l, image);
    Value one = tj_i64(l, 1);
    for (uint32_t k = 0; k < window->rank; k++) {
        Value size = image->sizes[k + 1];
        tj_tosa_require_within(l, window->sizes[k], 1, INT32_MAX,
                               "cannot have a window of size %ld");
        Value reach =
            tj_index_mul(l, tj_index_sub(l, window->sizes[k], one), tj_i64(l, window->dilation[k]));
        Value span = tj_index_add(l, reach, one);
        tj_tosa_require(l, tj_index_compare(l, ICMP_SLE, span, size),
                        "has a window that spans %ld in a padded size of %ld", span, size);
        Value moves = tj_ir_binary(&l->ir, OP_UDIV, tj_index_sub(l, size, span),
                                   tj_i64(l, window->stride[k]));
        counts[k + 1] = tj_index_add(l, moves, one);
    }
    return counts;
}

View tj_windows_of(Lowerer *l, const View *image, const Window *window, const Value *positions)
{
    View windows = *image;
    windows.rank += window->rank;
    Value *sizes = tj_new_values(l, windows.rank);
    Value *strides = tj_new_values(l, windows.rank);
    for (uint32_t k = 0; k < image->rank; k++) {
        sizes[k] = k && k <= window->rank ? positions[k] : image->sizes[k];
        strides[k] = image->strides[k];
    }
    for (uint32_t k = 0; k < window->rank; k++) {
        Value along = image->strides[k + 1];
        strides[k + 1] = tj_index_mul(l, along, tj_i64(l, window->stride[k]));
        strides[image->rank + k] = tj_index_mul(l, along, tj_i64(l, window->dilation[k]));
        sizes[image->rank + k] = window->sizes[k];
    }
    windows.sizes = sizes;
    windows.strides = strides;
    return windows;
}
