/* Runs machine code with every register set beforehand and read afterwards. */
#ifndef MACHINE_H
#define MACHINE_H

#include "target/target.h"
#include "template/template.h"

/* machine.S knows this layout. */
typedef struct Registers {
    uint64_t general[32];
    uint64_t vector[32][2];
    uint64_t taken; /* whether the code left by its branch */
} Registers;

typedef struct Machine {
    const HoleKind *hole_kinds;
    unsigned registers_per_class;
    uint32_t unusable; /* general registers that the harness or the system needs */
    unsigned num_general_arguments;
    Register general_arguments[8], general_results[2];
    RegisterSet callee_saved; /* their low 64 bits */
} Machine;

extern const Machine convention;

/* Memory that code may use; nothing is mapped for far around it. */
enum { MEMORY_BYTES = 256 };
uint8_t *machine_open(void);

/* Copies and patches a template into one of two places. False if a number does not fit, or a
 * symbol is unknown. */
bool machine_load(unsigned place, const Template *t, const Register *registers,
                  const int64_t numbers[2]);
/* False if the code faulted. */
bool machine_run(unsigned place, Registers *registers);

#endif
