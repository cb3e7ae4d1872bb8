/* Makes the joined program ready to run. Its symbols are found by the library's own resolver, so
 * they are the ones that it would get under the JIT. */
#include "cli/runner/load.h"

#include "cli/report.h"
#include "exec/resolve.h"
#include "runtime/support.h"
#include "runtime/thread_local.h"
#include "target/cpu.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

extern char file_start[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));

/* Not constant, or the compiler would assume that it is still empty. */
__attribute__((section(MANIFEST_SECTION), used)) Manifest manifest = {.version = TJIT_VERSION_TEXT};

static Diag diag;
static Arena arena = {.diag = &diag};
static Resolver resolver = {.arena = &arena};
static bool is_running;

void *loaded_address(Address address)
{
    return address ? (void *)((uintptr_t)file_start + address) : NULL;
}

static void check_cpu(void)
{
    const char *name = loaded_address(manifest.cpu);
    const CpuFamily *family = &TJ_HOST(cpus);
    const Cpu *cpu = tj_cpu(family, name);
    unsigned features = 0;
    if (tj_cpu_features(family, name, &features) && tj_missing_features(family, features)) {
        complain("this program needs the CPU feature '%s', which this CPU lacks",
                 tj_chief_feature_name(family, tj_missing_features(family, features)));
        _exit(EXIT_FAILURE);
    }
    if (cpu && tj_cpu_runs_here(cpu))
        return;
    complain(
        "this program was compiled for %s (%s), which this CPU lacks; compile it with --cpu=%s",
        name, cpu ? cpu->summary : "an unknown level", tj_cpu(family, NULL)->name);
    _exit(EXIT_FAILURE);
}

/* As in the command, a library that does not load stops nothing until a symbol is missed. */
static void load_libraries(void)
{
    const char *paths = loaded_address(manifest.libraries.start);
    for (size_t at = 0; at < manifest.libraries.size_bytes; at += strlen(paths + at) + 1) {
        if (!tj_resolver_add_library(&resolver, paths + at))
            warn("%s", diag.message);
        diag.status = TJIT_OK;
    }
}

/* The manifest's address is the handle of the program's exit handlers. */
static uintptr_t find_symbol(const Binding *binding)
{
    const char *name = loaded_address(binding->name);
    if (binding->own) {
        void *other = name ? dlsym(RTLD_DEFAULT, name) : NULL;
        return (uintptr_t)(other ? other : loaded_address(binding->own));
    }
    return strcmp(name, "__dso_handle") == 0 ? (uintptr_t)&manifest
                                             : tj_resolver_find(&resolver, name, strlen(name));
}

static void bind_symbols(void)
{
    const Binding *bindings = loaded_address(manifest.bindings.start);
    for (size_t i = 0; i < manifest.bindings.size_bytes / sizeof *bindings; i++) {
        const char *name = loaded_address(bindings[i].name);
        uintptr_t address = find_symbol(&bindings[i]);
        if (!address && !bindings[i].is_weak) {
            complain("unresolved symbol '%s'; define it, or compile again with its library in "
                     "--shared-libs",
                     name);
            _exit(EXIT_FAILURE);
        }
        address += (uintptr_t)bindings[i].addend;
        memcpy(loaded_address(bindings[i].at), &address, sizeof address);
    }
    char *constants = loaded_address(manifest.constants.start);
    size_t slack_bytes = (uintptr_t)constants % (size_t)sysconf(_SC_PAGESIZE);
    if (manifest.constants.size_bytes)
        mprotect(constants - slack_bytes, slack_bytes + manifest.constants.size_bytes, PROT_READ);
}

typedef void (*Procedure)(void);

typedef void (*Constructor)(int argc, char **argv, char **environment);

void initialize_program(int argc, char **argv)
{
    const Constructor *constructors = loaded_address(manifest.constructors.start);
    is_running = true;
    for (size_t i = 0; i < manifest.constructors.size_bytes / sizeof(Procedure); i++)
        if (constructors[i]) /* a weak one may be absent */
            constructors[i](argc, argv, environ);
}

void finalize_program(void)
{
    const Procedure *destructors = loaded_address(manifest.destructors.start);
    if (!is_running)
        return;
    is_running = false;
    tj_support_wait_for_tasks();
    tj_run_exit_handlers(&manifest);
    for (size_t i = manifest.destructors.size_bytes / sizeof(Procedure); i--;)
        if (destructors[i])
            destructors[i]();
    tj_resolver_close(&resolver);
}

__attribute__((constructor)) static void load(int argc, char **argv)
{
    check_cpu();
    load_libraries();
    bind_symbols();
    if (!manifest.call)
        initialize_program(argc, argv);
}

__attribute__((destructor)) static void unload(void)
{
    finalize_program();
    tj_arena_free(&arena);
}
