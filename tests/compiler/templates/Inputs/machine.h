/* Runs machine code with every register set beforehand and read afterwards. */
#ifndef MACHINE_H
#define MACHINE_H

#include "target/target.h"
#include "template/template.h"

/* In the widest register. */
enum { WORDS = MAX_VECTOR_BYTES / 8 };
/* As in the stitcher, mask registers take numbers that x86-64's general ones leave free. */
enum { FIRST_BITS = 16, NUM_BITS = 8 };

/* machine.S knows this layout. */
typedef struct Registers {
    uint64_t general[32];
    uint64_t vector[32][WORDS];
    uint64_t taken;        /* whether the code left by its branch */
    uint64_t vector_bytes; /* how much of each is set and read; with 64, the masks are too */
} Registers;

typedef struct Machine {
    const HoleKind *hole_kinds;
    unsigned registers_per_class;
    uint32_t unusable; /* general registers that the harness or the system needs */
    unsigned num_general_arguments;
    Register general_arguments[8], general_results[2];
    uint8_t first_float;      /* of arguments and results */
    RegisterSet callee_saved; /* their low 64 bits */
    bool fills_words; /* an f32 has ones above it, and an inline template's i32 has its sign */
} Machine;

extern const Machine convention;

/* Memory that code may use; nothing is mapped for far around it. */
enum { MEMORY_BYTES = 512 };
uint8_t *machine_open(void);

/* Copies and patches a template into one of two places. False if a number does not fit, or a
 * symbol is unknown. */
bool machine_load(unsigned place, const Template *t, const Register *registers,
                  const int64_t numbers[2]);
/* False if the code faulted. */
bool machine_run(unsigned place, Registers *registers);

#endif
