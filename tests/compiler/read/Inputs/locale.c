/* A host that has set its user's locale, with a comma for a point. */
#include "tjit.h"

#include <locale.h>
#include <stdio.h>
#include <string.h>

int main(void)
{
    static const char text[] = "func.func @f() -> f64 {\n"
                               "  %x = arith.constant 1.25000000000000000000001e2 : f64\n"
                               "  return %x : f64\n}";
    tjit_context *context;
    tjit_module *module;
    const tjit_store_info *info;
    if (!setlocale(LC_NUMERIC, "") || tjit_context_create(NULL, &context) ||
        tjit_compile(context, text, strlen(text), NULL, &module) ||
        tjit_context_store_info(context, &info))
        return 1;
    double (*f)(void) = tjit_module_lookup(module, "f");
    printf("%.1f %d\n", f(), (int)info->limit_bytes);
    tjit_module_free(module);
    tjit_context_free(context);
    return 0;
}
