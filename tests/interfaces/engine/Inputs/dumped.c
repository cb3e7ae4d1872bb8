/* Calls the packed callers in the object file that life.mlir dumps. */
#include <stdint.h>
#include <stdio.h>

void packed_f(void **arguments) __asm__("_mlir_f");
void packed_double(void **arguments) __asm__("_mlir_double");

int main(void)
{
    _Alignas(16) int64_t pair[] = {20, 30};
    packed_f((void *[]){&pair[0], &pair[0]});
    packed_double((void *[]){pair, pair});
    printf("%ld %ld\n", pair[0], pair[1]);
    return 0;
}
