/* Places templates in executable memory, and runs them under a handler for faults. */
#include "machine.h"
#include "runtime/support.h"
#include "target/aarch64/holes.h"
#include "target/riscv64/holes.h"
#include "target/x86_64/holes.h"

#include <dlfcn.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#ifdef __x86_64__
const Machine convention = {.hole_kinds = tj_x86_64_hole_kinds,
                            .registers_per_class = 16,
                            .unusable = 1U << 4,
                            .num_general_arguments = 6,
                            .general_arguments = {7, 6, 2, 1, 8, 9},
                            .general_results = {0, 2},
                            .callee_saved = 0xf028};
#elif defined(__riscv)
const Machine convention = {.hole_kinds = tj_riscv64_hole_kinds,
                            .registers_per_class = 32,
                            .unusable = 0x1f,
                            .num_general_arguments = 8,
                            .general_arguments = {10, 11, 12, 13, 14, 15, 16, 17},
                            .general_results = {10, 11},
                            .first_float = 10,
                            .callee_saved = UINT64_C(0x0ffc03000ffc0300),
                            .fills_words = true};
#else
const Machine convention = {.hole_kinds = tj_aarch64_hole_kinds,
                            .registers_per_class = 32,
                            .unusable = 3U << 30 | 1U << 18,
                            .num_general_arguments = 8,
                            .general_arguments = {0, 1, 2, 3, 4, 5, 6, 7},
                            .general_results = {0, 1},
                            .callee_saved = UINT64_C(0xff003ff80000)};
#endif

enum { PLACE_BYTES = 1 << 16, EXIT_BYTES = 8, JUMP_BYTES = 16 };
enum { DATA_AT = PLACE_BYTES / 2, STUBS_AT = PLACE_BYTES / 4 * 3 };
#define GUARD_BYTES (UINT64_C(1) << 36)

void machine_call(Registers *registers, const void *code);
extern const uint8_t machine_exits[2][EXIT_BYTES], machine_stub[JUMP_BYTES];

static uint8_t *places;
static sigjmp_buf on_fault;

static void handle_fault(int signal)
{
    siglongjmp(on_fault, signal);
}

static void protect(uint8_t *at, size_t size_bytes, int protection)
{
    if (mprotect(at, size_bytes, protection) != 0) {
        perror("mprotect");
        exit(2);
    }
}

uint8_t *machine_open(void)
{
    struct sigaction action = {.sa_handler = handle_fault, .sa_flags = SA_NODEFER};
    const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        sigaction(signals[i], &action, NULL);
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    places = mmap(NULL, (size_t)2 * PLACE_BYTES, PROT_NONE, flags, -1, 0);
    uint8_t *memory = (uint8_t *)mmap(NULL, 2 * GUARD_BYTES, PROT_NONE, flags, -1, 0) + GUARD_BYTES;
    protect(memory, MEMORY_BYTES, PROT_READ | PROT_WRITE);
    return memory;
}

static bool write_stub(uint8_t *stub, const char *name)
{
    uintptr_t address = tj_support_find(name, strlen(name));
    address = address ? address : (uintptr_t)dlsym(RTLD_DEFAULT, name);
    memcpy(mempcpy(stub, machine_stub, JUMP_BYTES), &address, sizeof address);
    __builtin___clear_cache((char *)stub, (char *)stub + JUMP_BYTES);
    return address;
}

static bool patch_holes(const Template *t, uint8_t *code, const int64_t numbers[2])
{
    const Hole *holes = tj_template_holes(t);
    for (unsigned i = 0; i < t->num_holes; i++) {
        uint8_t *stub = code + STUBS_AT + i * (JUMP_BYTES + sizeof(uintptr_t));
        if (holes[i].source >= HOLE_SYMBOL &&
            !write_stub(stub, tj_template_text(t) + holes[i].name))
            return false;
        const int64_t sources[] = {
            [HOLE_IMMEDIATE] = numbers[0],
            [HOLE_DISPLACEMENT] = numbers[1],
            [HOLE_BRANCH] = (intptr_t)(code + t->code_bytes + EXIT_BYTES),
            [HOLE_DATA] = (intptr_t)(code + DATA_AT),
            [HOLE_SYMBOL] = (intptr_t)stub,
            [HOLE_SYMBOL_SLOT] = (intptr_t)(stub + JUMP_BYTES),
        };
        uint8_t *at = code + holes[i].at;
        if (!convention.hole_kinds[holes[i].kind].patch(
                at, tj_hole_value(&holes[i], sources[holes[i].source]), (uintptr_t)at))
            return false;
    }
    return true;
}

bool machine_load(unsigned place, const Template *t, const Register *registers,
                  const int64_t numbers[2])
{
    uint8_t *code = places + (size_t)place * PLACE_BYTES;
    protect(code, PLACE_BYTES, PROT_READ | PROT_WRITE);
    memcpy(code, tj_template_code(t), t->code_bytes);
    memcpy(code + t->code_bytes, machine_exits, sizeof machine_exits);
    memcpy(code + DATA_AT, tj_template_data(t), t->data_bytes);
    tj_template_patch_registers(t, code, registers);
    bool fits = patch_holes(t, code, numbers);
    protect(code, PLACE_BYTES, PROT_READ | PROT_EXEC);
    __builtin___clear_cache((char *)code, (char *)code + t->code_bytes + sizeof machine_exits);
    return fits;
}

bool machine_run(unsigned place, Registers *registers)
{
    if (sigsetjmp(on_fault, 0))
        return false;
    machine_call(registers, places + (size_t)place * PLACE_BYTES);
    return true;
}
