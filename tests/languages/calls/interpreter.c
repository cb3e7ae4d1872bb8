// An interpreter whose handlers end in `musttail` calls runs in constant stack, by each convention.
// DEFINE: %{none} = '-DHANDLER=__attribute__((preserve_none))'
// RUN: %if !riscv64 %{ %compare-forms %s -O0 && %compare-forms %s -O0 %{none} %}
// RUN: %if !riscv64 %{ %compare-forms %s -O2 && %compare-forms %s -O2 %{none} %}
// LLVM cannot make these calls for RISC-V, so the host's build gives the answer.
// RUN: %if riscv64 %{ clang %s -o %t && %t > %t.expected && c-to-mlir --target=%target %s \
// RUN:   | mlir-tjit - --entry-point-result=exit | diff %t.expected - %}
#include <stdint.h>
#include <stdio.h>

#ifndef HANDLER
#define HANDLER
#endif

enum { ADD, ROTATE, SCALE, NOTE, REPEAT, STOP, NUM_OPCODES };

typedef struct Outcome {
    uint64_t sum, mix, notes;
    double scale;
} Outcome;

// More integers than C has registers for, and a result that goes through memory.
#define STATE                                                                                      \
    const uint8_t *pc, uint64_t left, uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e,  \
        uint64_t f, uint64_t g, double x
#define NEXT(...) __attribute__((musttail)) return handlers[*pc](pc + 1, __VA_ARGS__)

typedef HANDLER Outcome Handler(STATE);
static Handler *handlers[NUM_OPCODES];
static uint64_t notes;

__attribute__((preserve_most, noinline)) static void take_note(uint64_t value)
{
    char text[32];
    notes += (uint64_t)snprintf(text, sizeof text, "%lu", (unsigned long)value);
}

HANDLER static Outcome add(STATE)
{
    NEXT(left, a + g, b ^ f, c + 1, d, e + d, f, g + 3, x);
}

HANDLER static Outcome rotate(STATE)
{
    NEXT(left, g, a, b, c, d, e, f, x);
}

HANDLER static Outcome scale(STATE)
{
    NEXT(left, a, b, c, d, e, g, f, x * 0.5 + (double)(a & 3));
}

HANDLER static Outcome note(STATE)
{
    if (left % 4096 == 0)
        take_note(a);
    NEXT(left, a, b, c, d, e, f, g, x);
}

HANDLER static Outcome repeat(STATE)
{
    pc += left ? -*pc : 1;
    NEXT(left - 1, a, b, c, d, e, f, g, x);
}

HANDLER static Outcome stop(STATE)
{
    return (Outcome){a + b + c + *pc, d ^ e ^ f ^ g ^ left, notes, x};
}

int main(void)
{
    static const uint8_t program[] = {ADD, ROTATE, SCALE, NOTE, REPEAT, 5, STOP, 0};
    Handler *const table[] = {add, rotate, scale, note, repeat, stop};
    for (int i = 0; i < NUM_OPCODES; i++)
        handlers[i] = table[i];
    Outcome outcome = handlers[*program](program + 1, 1000000, 1, 2, 3, 4, 5, 6, 7, 1.0);
    printf("%lx %lx %lu %.6f\n", (unsigned long)outcome.sum, (unsigned long)outcome.mix,
           (unsigned long)outcome.notes, outcome.scale);
}
