/* Small conveniences over MLIR's C interface. */
#ifndef TJ_GEN_SERVE_OPS_H
#define TJ_GEN_SERVE_OPS_H

#include "gen/util.h"

#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>
#include <mlir-c/IR.h>

static inline MlirStringRef tj_ref(const char *text)
{
    return mlirStringRefCreateFromCString(text);
}

static inline MlirStringRef tj_op_name(MlirOperation op)
{
    return mlirIdentifierStr(mlirOperationGetName(op));
}

static inline MlirAttribute tj_op_attr(MlirOperation op, const char *name)
{
    return mlirOperationGetAttributeByName(op, tj_ref(name));
}

static inline void tj_op_set_attr(MlirOperation op, const char *name, MlirAttribute value)
{
    mlirOperationSetAttributeByName(op, tj_ref(name), value);
}

static inline MlirBlock tj_op_body(MlirOperation op)
{
    return mlirRegionGetFirstBlock(mlirOperationGetRegion(op, 0));
}

/* `prefixes` is a list such as "tensor. linalg.fill". */
bool tj_starts_with_any(MlirStringRef text, const char *prefixes);
bool tj_op_is_any(MlirOperation op, const char *prefixes);
bool tj_op_is_named(MlirOperation op, const char *name);

/* `root` and all in it that match `prefixes`, or all for NULL, each after those in it. The caller
 * frees this array of MlirOperation. */
Buffer tj_collect_ops(MlirOperation root, const char *prefixes);
bool tj_has_op(MlirOperation root, const char *prefixes);
/* The op of this symbol name in the module's body, or a null one. */
MlirOperation tj_find_symbol_op(MlirModule module, const char *name);

/* Arrays of MlirValue, which the caller frees. */
Buffer tj_operands_of(MlirOperation op);
Buffer tj_results_of(MlirOperation op);
Buffer tj_arguments_of(MlirBlock block);
/* An array of MlirType. Frees `values`. */
Buffer tj_types_of(Buffer values);
/* Frees both arrays of MlirValue. */
MlirType tj_function_type_of(MlirContext context, Buffer inputs, Buffer results);

/* A new op before `anchor`, at its location. Frees the arrays, of MlirValue and MlirType. */
MlirOperation tj_insert_op(MlirOperation anchor, const char *name, Buffer operands,
                           Buffer result_types);
/* A new op with one empty region, at the module's end. */
MlirOperation tj_append_region_op(MlirModule module, const char *name);
/* Gives the uses of `op`'s results to those of `replacement`, and erases it. */
void tj_replace_op(MlirOperation op, MlirOperation replacement);

/* The line and column that the parser gave it; false if it has none. */
bool tj_location_place(MlirLocation location, unsigned *line, unsigned *column);
/* Into an empty buffer, without locations or verifying. With `is_local`, also without aliases. */
void tj_print_op(MlirOperation op, bool is_local, Buffer *out);

#endif
