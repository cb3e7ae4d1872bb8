/* What joining a program to a runner needs to know of a target. */
#ifndef TJ_CLI_AOT_MACHINE_H
#define TJ_CLI_AOT_MACHINE_H

#include <stdbool.h>
#include <stdint.h>

enum { STUB_BYTES = 16 };

typedef struct Machine {
    const char *name, *debian_name;
    const char *interpreter;
    uint32_t page_bytes; /* the largest that a system may have */
    uint32_t address_relocation;
    bool (*needs_slot)(uint32_t relocation);
    /* `place` is the address that `at` will have. Both are false if the value is out of reach. */
    bool (*relocate)(char *at, uint32_t relocation, uint64_t value, uint64_t place);
    bool (*write_stub)(char *at, uint64_t slot, uint64_t place);
} Machine;

/* `name` is a target that the library has accepted. */
const Machine *machine_named(const char *name);

#endif
