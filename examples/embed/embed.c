/* Compiles MLIR inside a C program, lets it call the host, and calls it.
 *
 *   cc embed.c $(pkg-config --cflags --libs tjit)        or        cmake -B build
 */
#include <stdio.h>
#include <string.h>
#include <tjit.h>

static const char program[] = "func.func private @tax(i64) -> i64\n"
                              "func.func @price(%count: i64, %each: i64) -> i64 {\n"
                              "  %net = arith.muli %count, %each : i64\n"
                              "  %tax = call @tax(%net) : (i64) -> i64\n"
                              "  %gross = arith.addi %net, %tax : i64\n"
                              "  return %gross : i64\n"
                              "}\n";

static int64_t tax(int64_t net)
{
    return net / 5;
}

int main(void)
{
    tjit_context *context;
    tjit_module *module;
    if (tjit_context_create(NULL, &context) != TJIT_OK)
        return 1;
    if (tjit_context_define(context, "tax", (void *)tax) != TJIT_OK ||
        tjit_compile(context, program, strlen(program), NULL, &module) != TJIT_OK) {
        const tjit_diagnostic *error = tjit_context_error(context);
        fprintf(stderr, "%u:%u: %s\n", error->place.line, error->place.column, error->message);
        tjit_context_free(context);
        return 1;
    }
    int64_t (*price)(int64_t, int64_t) = tjit_module_lookup(module, "price");
    printf("price: %lld\n", (long long)price(3, 100));
    tjit_module_free(module);
    tjit_context_free(context);
    return 0;
}
