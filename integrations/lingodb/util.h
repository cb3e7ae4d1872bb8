/* LingoDB's util dialect for the MLIR adapter: its types, and recipes for the ops whose meaning
 * depends on a layout or a constant. The rest are templates, in util.mlir. */
#ifndef TJIT_LINGODB_UTIL_H
#define TJIT_LINGODB_UTIL_H

#include "compiler.h"

#include <tjit_mlir.h>

#define UTIL_OPS(X)                                                                                \
    X(and_, "arith.andi")                                                                          \
    X(or_, "arith.ori")                                                                            \
    X(xor_, "arith.xori")                                                                          \
    X(multiply, "arith.muli")                                                                      \
    X(divide, "arith.divui")                                                                       \
    X(shift_left, "arith.shli")                                                                    \
    X(shift_right, "arith.shrui")                                                                  \
    X(equal, "arith.cmpi eq")                                                                      \
    X(unequal, "arith.cmpi ne")                                                                    \
    X(extend, "arith.extui")                                                                       \
    X(index_cast, "arith.index_cast")                                                              \
    X(to_integer, "llvm.ptrtoint")                                                                 \
    X(to_pointer, "llvm.inttoptr")                                                                 \
    X(allocate_bytes, "llvm.alloca {elem_type = i8, alignment = 16}")

typedef struct Util {
    tjit_lingodb_host host;
#define DECLARE(name, spelling) tjit_op name;
    UTIL_OPS(DECLARE)
#undef DECLARE
    tjit_type index, pair;                          /* `pair` is i128: a string or a buffer */
    const void *make_string, *hash_string, *filter; /* in the host's runtime */
} Util;

/* False after an error, which is the context's. */
bool tjit_lingodb_util_init(Util *util, tjit_context *context, const tjit_lingodb_host *host);
tjit_status tjit_lingodb_util_build(Util *util, tjit_context *context, tjit_builder *builder,
                                    MlirModule module);

#endif
