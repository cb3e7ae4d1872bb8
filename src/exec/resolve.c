/* Symbol look-up, and shared libraries as MLIR's ExecutionEngine loads them. */
#include "exec/resolve.h"

#include "runtime/support.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The layout of llvm::StringMap<void *>, which a library's init hook fills (ADT/StringMap.h). */
typedef struct StringMapEntry {
    size_t key_length;
    void *value;
    char key[];
} StringMapEntry;

typedef struct StringMap {
    StringMapEntry **buckets;
    unsigned num_buckets, num_items, num_tombstones, entry_bytes;
} StringMap;

#define STRING_MAP_TOMBSTONE ((uintptr_t)-1 << 3)

static uintptr_t look_up(const Definitions *table, const char *name, size_t length)
{
    const Definition *entry = tj_definition(table, name, length);
    return entry ? entry->address : 0;
}

static bool define(Definitions *table, const char *name, size_t length, uintptr_t address,
                   Diag *diag)
{
    Definition *entry = tj_definition_entry(table, name, length, diag);
    if (entry)
        tj_definition_set(table, entry, address, NULL);
    return entry != NULL;
}

bool tj_resolver_define(Resolver *resolver, const char *name, size_t length, uintptr_t address)
{
    return define(&resolver->defined, name, length, address, resolver->arena->diag);
}

static bool run_init_hook(Resolver *resolver, void (*init)(StringMap *))
{
    StringMap map = {.entry_bytes = sizeof(StringMapEntry)};
    init(&map);
    bool defined = true;
    for (unsigned i = 0; i < map.num_buckets; i++) {
        StringMapEntry *entry = map.buckets[i];
        if (!entry || (uintptr_t)entry == STRING_MAP_TOMBSTONE)
            continue;
        /* The entry stays allocated: only the library's own operator delete may free it. */
        defined &=
            tj_resolver_define(resolver, entry->key, entry->key_length, (uintptr_t)entry->value);
    }
    free((void *)map.buckets);
    return defined;
}

static bool load_library(Resolver *resolver, Library *library)
{
    library->handle = dlopen(library->path, RTLD_LAZY | RTLD_GLOBAL);
    if (!library->handle)
        return tj_fail(resolver->arena->diag, TJIT_ERR_SYSTEM, TJ_NO_SOURCE,
                       "cannot load a shared library: %s", dlerror());
    void *init = dlsym(library->handle, "__mlir_execution_engine_init");
    void *destroy = dlsym(library->handle, "__mlir_execution_engine_destroy");
    if (!init || !destroy)
        return true;
    library->destroy = (void (*)(void))destroy;
    return run_init_hook(resolver, (void (*)(StringMap *))init);
}

/* These pull in all of LLVM, and nearly all that they offer is built in. */
static bool is_mostly_built_in(const char *path)
{
    static const char stems[][29] = {"libmlir_c_runner_utils.so", "libmlir_runner_utils.so",
                                     "libmlir_float16_utils.so", "libmlir_arm_runner_utils.so",
                                     "libmlir_arm_sme_abi_stubs.so"};
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    for (size_t i = 0; i < sizeof stems / sizeof stems[0]; i++)
        if (strncmp(name, stems[i], strlen(stems[i])) == 0)
            return true;
    return false;
}

bool tj_resolver_add_library(Resolver *resolver, const char *path)
{
    /* mlir-runner takes a bare name from the working folder, where dlopen does not look. */
    char local[NAME_MAX + 3];
    if (!strchr(path, '/') && access(path, F_OK) == 0 &&
        snprintf(local, sizeof local, "./%s", path) < (int)sizeof local)
        path = local;
    Library library = {.path = tj_arena_string(resolver->arena, path, strlen(path))};
    if (!library.path || !(is_mostly_built_in(path) || load_library(resolver, &library)))
        return false;
    tj_definitions_clear(&resolver->found); /* the library comes before some of them */
    return TJ_PUSH(resolver->arena, resolver->libraries, library);
}

bool tj_resolver_note_library(Resolver *resolver, const char *path)
{
    Library library = {.path = tj_arena_string(resolver->arena, path, strlen(path))};
    return library.path && TJ_PUSH(resolver->arena, resolver->libraries, library);
}

static uintptr_t find_in_loaded_libraries(const Resolver *resolver, const char *name)
{
    void *address = NULL;
    for (uint32_t i = 0; i < resolver->libraries.count && !address; i++) {
        const Library *library = &resolver->libraries.at[i];
        if (library->handle && !library->destroy)
            address = dlsym(library->handle, name);
    }
    return (uintptr_t)address;
}

static uintptr_t load_and_find(const char *path, const char *name)
{
    void *handle = dlopen(path, RTLD_LAZY | RTLD_NODELETE);
    if (!handle)
        return 0;
    uintptr_t address = (uintptr_t)dlsym(handle, name);
    dlclose(handle);
    return address;
}

static uintptr_t find_in_unloaded_libraries(Resolver *resolver, const char *name)
{
    uintptr_t address = load_and_find("libm.so.6", name);
    if (!address && strncmp(name, "__atomic_", strlen("__atomic_")) == 0)
        address = load_and_find("libatomic.so.1", name);
    if (!address && (strncmp(name, "_Unwind_", strlen("_Unwind_")) == 0 ||
                     strcmp(name, "__gcc_personality_v0") == 0)) {
        address = load_and_find("libgcc_s.so.1", name);
        resolver->has_loaded_unwinder = true;
    }
    for (uint32_t i = 0; i < resolver->libraries.count && !address; i++)
        if (!resolver->libraries.at[i].handle)
            address = load_and_find(resolver->libraries.at[i].path, name);
    return address;
}

/* A second runtime would know nothing of the built-in one's threads. */
static bool is_of_openmp(const char *name)
{
    return strncmp(name, "__kmpc_", strlen("__kmpc_")) == 0 ||
           strncmp(name, "omp_", strlen("omp_")) == 0;
}

/* The answers last: the C library keeps loaded what RTLD_DEFAULT has found. */
static uintptr_t search(Resolver *resolver, const char *name, size_t length)
{
    /* The C++ library's own would keep a destructor after its module is freed. */
    bool is_ours =
        strcmp(name, "__cxa_thread_atexit") == 0 || strcmp(name, "__cxa_thread_atexit_impl") == 0;
    uintptr_t address = is_ours ? 0 : find_in_loaded_libraries(resolver, name);
    if (!address)
        address = tj_support_find(name, length);
    if (address || is_of_openmp(name))
        return address;
    address = (uintptr_t)dlsym(RTLD_DEFAULT, name);
    return address ? address : find_in_unloaded_libraries(resolver, name);
}

uintptr_t tj_resolver_find(Resolver *resolver, const char *name, size_t length)
{
    uintptr_t address = look_up(&resolver->defined, name, length);
    if (!address && resolver->ask_host)
        address = (uintptr_t)resolver->ask_host(resolver->user, name);
    if (!address)
        address = look_up(&resolver->found, name, length);
    if (!address && (address = search(resolver, name, length)))
        define(&resolver->found, name, length, address, resolver->arena->diag);
    return address;
}

uintptr_t tj_resolver_find_stronger(const Resolver *resolver, const char *name, size_t length,
                                    bool is_unique)
{
    uintptr_t address = look_up(&resolver->defined, name, length);
    if (!address && is_unique)
        address = find_in_loaded_libraries(resolver, name);
    return address || !is_unique ? address : (uintptr_t)dlsym(RTLD_DEFAULT, name);
}

void tj_resolver_close(Resolver *resolver)
{
    tj_definitions_clear(&resolver->defined);
    tj_definitions_clear(&resolver->found);
    for (uint32_t i = 0; i < resolver->libraries.count; i++)
        if (resolver->libraries.at[i].destroy)
            resolver->libraries.at[i].destroy();
    resolver->libraries.count = 0;
}
