/* What vector.print calls, for programs that stock LLVM compiles. */
#include <inttypes.h>
#include <stdio.h>

void printI64(int64_t value)
{
    printf("%" PRId64, value);
}

void printString(const char *text)
{
    printf("%s", text);
}

void printNewline(void)
{
    putchar('\n');
}
