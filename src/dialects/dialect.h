/* Everything that a dialect's file needs. Start with mlir/operation.h. */
#ifndef TJ_DIALECTS_DIALECT_H
#define TJ_DIALECTS_DIALECT_H

// IWYU pragma: begin_exports
#include "dialects/dialects.h"
#include "lower/flow.h"
#include "lower/op.h"
#include "syntax/check.h"
// IWYU pragma: end_exports

/* A rule runs after the op's lowering, which has checked the numbers of its operands and results.
 * The first row with which an op's name starts counts. A table ends with `{0}`. */
typedef struct OpRule {
    const char *prefix;
    OpCheck *verify;
} OpRule;

/* X(dialect, table): the table is `const OpDef tj_TABLE_ops[]`. A dialect may have several. */
// clang-format off
#define TJ_OP_TABLES(X)                                                                            \
    X(arith, arith)                                                                                \
    X(bufferization, bufferization)                                                                \
    X(builtin, builtin)                                                                            \
    X(cf, cf)                                                                                      \
    X(complex, complex)                                                                            \
    X(func, func)                                                                                  \
    X(index, index)                                                                                \
    X(linalg, linalg)                                                                              \
    X(linalg, linalg_named)                                                                        \
    X(linalg, linalg_pack)                                                                         \
    X(linalg, linalg_softmax)                                                                      \
    X(linalg, linalg_winograd)                                                                     \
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
    X(ml_program, ml_program_function)                                                             \
    X(ml_program, ml_program_global)                                                               \
    X(quant, quant)                                                                                \
    X(scf, scf)                                                                                    \
    X(scf, scf_parallel)                                                                           \
    X(stablehlo, stablehlo_control)                                                                \
    X(stablehlo, stablehlo_scatter)                                                                \
    X(stablehlo, stablehlo_sort)                                                                   \
    X(tensor, tensor_element)                                                                      \
    X(tensor, tensor_shape)                                                                        \
    X(tensor, tensor_pad)                                                                          \
    X(tensor, tensor_slice)                                                                        \
    X(tensor, tensor_assembly)                                                                     \
    X(tosa, tosa_layout)                                                                           \
    X(tosa, tosa_elementwise)                                                                      \
    X(tosa, tosa_fixed_point)                                                                      \
    X(tosa, tosa_shape)                                                                            \
    X(tosa, tosa_product)                                                                          \
    X(tosa, tosa_reduction)                                                                        \
    X(tosa, tosa_image)                                                                            \
    X(tosa, tosa_control)                                                                          \
    X(ub, ub)                                                                                      \
    X(vector, vector_access)                                                                       \
    X(vector, vector_compute)                                                                      \
    X(vector, vector_contract)                                                                     \
    X(vector, vector_shape)                                                                        \
    X(vector, vector_transfer)                                                                     \
    X(vector, print)
// clang-format on

/* X(table): the table is `const OpRule tj_TABLE_rules[]`. */
#define TJ_RULE_TABLES(X)                                                                          \
    X(affine)                                                                                      \
    X(arith) X(builtin) X(complex) X(func) X(llvm) X(llvm_symbol) X(math) X(memref) X(scf) X(vector)

#define X(dialect, table) extern const OpDef tj_##table##_ops[];
TJ_OP_TABLES(X)
#undef X
#define X(table) extern const OpRule tj_##table##_rules[];
TJ_RULE_TABLES(X)
#undef X

/* Rows for the ops that several dialects spell alike. The dialect's file defines DIALECT, its
 * prefix, and DIALECT_TRAITS. */
#define WHOLE_VECTORS (TRAIT_ELEMENTWISE | TRAIT_TAKES_VECTORS)
#define INT_ROW(name, code)                                                                        \
    {DIALECT name,                                                                                 \
     tj_parse_same_type,                                                                           \
     tj_lower_int,                                                                                 \
     2,                                                                                            \
     DIALECT_TRAITS | TRAIT_ELEMENTWISE | FAMILY_INT,                                              \
     code}
#define FLOAT_ROW(name, count, code)                                                               \
    {DIALECT name,                                                                                 \
     tj_parse_same_type,                                                                           \
     tj_lower_float,                                                                               \
     count,                                                                                        \
     DIALECT_TRAITS | TRAIT_ELEMENTWISE | FAMILY_FLOAT,                                            \
     code}
#define CAST_ROW(name, code)                                                                       \
    {DIALECT name,                                                                                 \
     tj_parse_cast,                                                                                \
     tj_lower_cast,                                                                                \
     1,                                                                                            \
     DIALECT_TRAITS | TRAIT_ELEMENTWISE | FAMILY_CAST,                                             \
     code}

/* What one dialect lends another. */
bool tj_check_module_attrs(Lowerer *l, const Operation *op);
/* Group k of the op's `reassociation` is the dimensions [ends[k - 1], ends[k]). */
bool tj_find_groups(Lowerer *l, const Operation *op, uint32_t num_groups, uint32_t num_dims,
                    uint32_t *ends);
bool tj_copy_memref(Lowerer *l, const TypedValue *source, const TypedValue *target);
bool tj_lower_index_cast(Lowerer *l, Operation *op);
Value tj_string_address(Lowerer *l, Attr attr); /* of a read-only copy, NUL-terminated */

#endif
