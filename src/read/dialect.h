/* Everything that a dialect's file needs. Start with reader.h. */
#ifndef TJ_READ_DIALECT_H
#define TJ_READ_DIALECT_H

// IWYU pragma: begin_exports
#include "read/call.h"
#include "read/hooks.h"
#include "read/parse.h"
#include "read/region.h"
#include "read/scalar.h"
#include "read/symbol.h"
#include "read/value.h"
// IWYU pragma: end_exports

/* X(dialect, table): the table is `const OpDef tj_TABLE_ops[]`. A dialect may have several. */
// clang-format off
#define TJ_OP_TABLES(X)                                                                            \
    X(arith, arith)                                                                                \
    X(builtin, builtin)                                                                            \
    X(cf, cf)                                                                                      \
    X(complex, complex)                                                                            \
    X(func, func)                                                                                  \
    X(index, index)                                                                                \
    X(llvm, llvm_memory)                                                                           \
    X(llvm, llvm_arithmetic)                                                                       \
    X(llvm, llvm_aggregate)                                                                        \
    X(llvm, llvm_branch)                                                                           \
    X(llvm, llvm_function)                                                                         \
    X(llvm, llvm_call)                                                                             \
    X(llvm, llvm_variadic)                                                                         \
    X(llvm, llvm_exception)                                                                        \
    X(llvm, llvm_global)                                                                           \
    X(llvm, llvm_startup)                                                                          \
    X(llvm, llvm_intrinsic)                                                                        \
    X(llvm, llvm_hint)                                                                             \
    X(llvm, llvm_atomic)                                                                           \
    X(llvm, llvm_vector)                                                                           \
    X(llvm, llvm_masked)                                                                           \
    X(llvm, llvm_matrix)                                                                           \
    X(math, math)                                                                                  \
    X(affine, affine)                                                                              \
    X(affine, affine_parallel)                                                                     \
    X(memref, memref_access)                                                                       \
    X(memref, memref_alloc)                                                                        \
    X(memref, memref_query)                                                                        \
    X(memref, memref_view)                                                                         \
    X(scf, scf)                                                                                    \
    X(scf, scf_parallel)                                                                           \
    X(ub, ub)                                                                                      \
    X(vector, vector_access)                                                                       \
    X(vector, vector_compute)                                                                      \
    X(vector, vector_contract)                                                                     \
    X(vector, vector_shape)                                                                        \
    X(vector, vector_transfer)                                                                     \
    X(vector, print)
// clang-format on

#define X(dialect, table) extern const OpDef tj_##table##_ops[];
TJ_OP_TABLES(X)
#undef X

#endif
