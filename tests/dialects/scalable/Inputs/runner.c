/* What a program compiled by stock MLIR needs in place of mlir-runner. */
#include <inttypes.h>
#include <stdio.h>

void program(void);

// NOLINTBEGIN(readability-identifier-naming): these are MLIR's names
// clang-format off
void printI64(int64_t value) { printf("%" PRId64, value); }
void printU64(uint64_t value) { printf("%" PRIu64, value); }
void printF32(float value) { printf("%g", value); }
void printF64(double value) { printf("%g", value); }
void printString(const char *text) { fputs(text, stdout); }
void printOpen(void) { fputs("( ", stdout); }
void printClose(void) { fputs(" )", stdout); }
void printComma(void) { fputs(", ", stdout); }
void printNewline(void) { putchar('\n'); }
// clang-format on
// NOLINTEND(readability-identifier-naming)

int main(void)
{
    program();
    return 0;
}
