// Frame and return addresses are the real ones, and functions are as aligned as they ask.
// RUN: %compare-forms %s -O0 -fno-omit-frame-pointer
// RUN: %compare-forms %s -O2 -fno-omit-frame-pointer
#include <stdint.h>
#include <stdio.h>

static volatile int calls;

__attribute__((noinline, aligned(4096))) uintptr_t return_address(void)
{
    calls++;
    return (uintptr_t)__builtin_return_address(0);
}

__attribute__((noinline, aligned(256))) uintptr_t frame_address(void)
{
    calls++;
    return (uintptr_t)__builtin_frame_address(0);
}

int main(void)
{
    uintptr_t first = return_address();
    uintptr_t second = return_address();
    printf("in main: %d, in order: %d\n", first - (uintptr_t)main < 512, first < second);
    printf("deeper: %d\n", (uintptr_t)__builtin_frame_address(0) - frame_address() - 1 < 512);
    volatile uintptr_t functions[] = {(uintptr_t)return_address, (uintptr_t)frame_address};
    printf("%d %d\n", (int)(functions[0] % 4096), (int)(functions[1] % 256));
}
