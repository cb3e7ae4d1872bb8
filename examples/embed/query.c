/* Builds a query without text, as a database would:  SELECT sum(price) WHERE quantity < limit
 *
 *   cc query.c $(pkg-config --cflags --libs tjit)        or        cmake -B build
 */
#include <stdio.h>
#include <tjit.h>

typedef struct Row {
    int32_t quantity;
    double price;
} Row;

typedef double Query(const Row *rows, int64_t count);

static tjit_op less, add;

/* No call needs a check: the first error sticks, and compiling returns it. */
static void build_query(tjit_builder *b, int32_t limit)
{
    const tjit_type params[] = {TJIT_TYPE_POINTER, TJIT_TYPE_I64};
    tjit_block entry =
        tjit_build_function(b, tjit_build_declare(b, "query", 0, TJIT_TYPE_F64, params, 2));
    tjit_value rows = tjit_build_argument(b, entry, 0);
    tjit_value count = tjit_build_argument(b, entry, 1);
    tjit_value sum = tjit_build_float(b, TJIT_TYPE_F64, 0);

    tjit_block body = tjit_build_for(b, tjit_build_int(b, TJIT_TYPE_I64, 0), count,
                                     tjit_build_int(b, TJIT_TYPE_I64, 1), &sum, 1);
    tjit_value row = tjit_build_element(b, rows, tjit_build_argument(b, body, 0), sizeof(Row));
    tjit_value quantity = tjit_build_load(b, TJIT_TYPE_I32, row, offsetof(Row, quantity));
    sum = tjit_build_argument(b, body, 1);

    tjit_build_if(b, tjit_build_binary(b, less, quantity, tjit_build_int(b, TJIT_TYPE_I32, limit)));
    tjit_value price = tjit_build_load(b, TJIT_TYPE_F64, row, offsetof(Row, price));
    tjit_value more = tjit_build_binary(b, add, sum, price);
    tjit_build_else(b, &more, 1);
    sum = tjit_build_argument(b, tjit_build_end(b, &sum, 1), 0);

    tjit_build_return(b, tjit_build_argument(b, tjit_build_end(b, &sum, 1), 0));
}

static tjit_status run_query(tjit_builder *builder, int32_t limit)
{
    static const Row rows[] = {{5, 1.5}, {30, 20}, {12, 300}};
    tjit_module *module;
    tjit_builder_reset(builder);
    build_query(builder, limit);
    tjit_status status = tjit_builder_compile(builder, NULL, &module);
    if (status == TJIT_OK) {
        Query *query = tjit_module_lookup(module, "query");
        printf("below %d: %.1f\n", limit, query(rows, 3));
    }
    tjit_module_free(module);
    return status;
}

int main(void)
{
    tjit_context *context;
    tjit_builder *builder;
    if (tjit_context_create(NULL, &context) != TJIT_OK)
        return 1;
    int failed = tjit_builder_create(context, &builder) ||
                 tjit_context_op(context, "arith.cmpi slt", &less) ||
                 tjit_context_op(context, "arith.addf", &add) || run_query(builder, 10) ||
                 run_query(builder, 24);
    if (failed)
        fprintf(stderr, "%s\n", tjit_context_error(context)->message);
    tjit_builder_free(builder);
    tjit_context_free(context);
    return failed;
}
