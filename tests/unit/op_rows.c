/* Each op's row, which is written here, agrees with its schema, which MLIR's .td files give. */
#include "dialects/dialect.h"
#include "mlir/schema.h"

#include <stdio.h>

static unsigned num_failures;

static void check(const OpDef *def, bool holds, const char *otherwise)
{
    if (!holds)
        (void)fprintf(stderr, "%s %s\n", def->name, otherwise);
    num_failures += !holds;
}

static bool has_attr(const OpSchema *schema, const char *name)
{
    for (uint32_t i = 0; i < schema->num_attrs; i++)
        if (strcmp(tj_schema_text(tj_schema_attrs(schema)[i].name), name) == 0)
            return true;
    return false;
}

static void check_row(const OpDef *def)
{
    Text name = tj_text_of(def->name);
    check(def, tj_find_row(name) == def, "is hidden by another row");
    check(def, tj_is_llvm_op(def) == tj_starts_with(name, "llvm."), "has the wrong TRAIT_LLVM");
    const OpSchema *schema = tj_find_schema(name);
    bool is_text_only = tj_word_index(name, "arith.minf arith.maxf bufferization.to_memref") >= 0 ||
                        tj_starts_with(name, "stablehlo."); /* gone from MLIR, or never in it */
    check(def, schema || is_text_only, "has no schema, so bytecode cannot have it");
    if (!schema)
        return;
    check(def, !schema->num_segments || def->num_operands == VARIADIC,
          "has groups of operands, but takes a fixed number");
    check(def, !has_attr(schema, "sym_name") || def->traits & TRAIT_IN_MODULE,
          "defines a symbol, but belongs in a function");
    if (tj_family(def) == FAMILY_INT_COMPARE || tj_family(def) == FAMILY_FLOAT_COMPARE)
        check(def, has_attr(schema, "predicate") || has_attr(schema, "pred"),
              "compares, but has no predicate");
    if (tj_starts_with(name, "complex.") && def->num_operands > 0 && !strstr(def->name, "create"))
        check(def, has_attr(schema, "fastmath") == !(def->traits & TRAIT_NO_FAST_MATH),
              "has the wrong TRAIT_NO_FAST_MATH");
}

int main(void)
{
#define X(dialect, table) tj_##table##_ops,
    const OpDef *const tables[] = {TJ_OP_TABLES(X)};
#undef X
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++)
        for (const OpDef *def = tables[i]; def->name; def++)
            check_row(def);
    return num_failures != 0;
}
