/* What a host can do with a saved module, and what is refused. */
#include "building.h"

#include "saved/format.h"

#include <dirent.h>

typedef struct File {
    uint8_t *bytes;
    size_t size_bytes;
} File;

static void keep(void *user, tjit_dump kind, const void *bytes, size_t size_bytes)
{
    File *file = user;
    EXPECT(kind == TJIT_DUMP_SAVED);
    uint8_t *grown = realloc(file->bytes, file->size_bytes + size_bytes);
    EXPECT(grown);
    file->bytes = grown;
    memcpy(file->bytes + file->size_bytes, bytes, size_bytes);
    file->size_bytes += size_bytes;
}

static tjit_compile_options saving(File *file, uint64_t flags)
{
    *file = (File){0};
    return (tjit_compile_options){.size = sizeof(tjit_compile_options),
                                  .flags = flags,
                                  .name = "kept.mlir",
                                  .dumps = TJIT_DUMP_SAVED,
                                  .dump = keep,
                                  .user = file};
}

static tjit_context *new_context(tjit_context_options options)
{
    tjit_context *made;
    options.size = sizeof options;
    EXPECT(tjit_context_create(&options, &made) == TJIT_OK);
    return made;
}

static File save(tjit_context_options setting, const char *text, uint64_t flags)
{
    File file;
    tjit_module *module;
    tjit_context *own = new_context(setting);
    tjit_compile_options options = saving(&file, flags | TJIT_COMPILE_ONLY);
    EXPECT(tjit_compile(own, text, strlen(text), &options, &module) == TJIT_OK);
    tjit_module_free(module);
    tjit_context_free(own);
    return file;
}

static tjit_module *load(tjit_context *into, File file, uint64_t flags)
{
    tjit_module *module;
    tjit_compile_options options = {.size = sizeof options, .flags = flags};
    tjit_status status = tjit_load(into, file.bytes, file.size_bytes, &options, &module);
    EXPECT(!status == !!module);
    return module;
}

static bool failed_with(tjit_context *in, tjit_status status, const char *words)
{
    return tjit_context_error(in)->status == status &&
           strstr(tjit_context_error(in)->message, words);
}

static const char counter[] = "func.func private @step() -> i64\n"
                              "memref.global @count : memref<i64> = dense<40>\n"
                              "func.func @next(%unused: memref<?xf32>) -> i64 {\n"
                              "  %count = memref.get_global @count : memref<i64>\n"
                              "  %old = memref.load %count[] : memref<i64>\n"
                              "  %step = call @step() : () -> i64 loc(\"query.sql\":3:9)\n"
                              "  %new = arith.addi %old, %step : i64\n"
                              "  memref.store %new, %count[] : memref<i64>\n"
                              "  return %new : i64\n"
                              "}";

static const void *returns_to;

static int64_t one(void)
{
    returns_to = __builtin_return_address(0);
    return 1;
}

static int64_t ten(void)
{
    return 10;
}

static int64_t call_next(tjit_module *module)
{
    tjit_packed_function next;
    int64_t word = 0, result = 0;
    EXPECT(tjit_module_lookup_packed(module, context, "next", &next) == TJIT_OK);
    next((void *[]){&word, &word, &word, &word, &word, &result});
    return result;
}

static void test_binding(void)
{
    File file = save((tjit_context_options){0}, counter, TJIT_COMPILE_PLACES);
    EXPECT(!load(context, file, 0) && failed_with(context, TJIT_ERR_SYMBOL, "'step'"));
    EXPECT(tjit_context_define(context, "step", one) == TJIT_OK);
    tjit_module *first = load(context, file, TJIT_COMPILE_PLACES);
    EXPECT(call_next(first) == 41);
    EXPECT(tjit_context_define(context, "step", ten) == TJIT_OK);
    tjit_module *second = load(context, file, 0);
    memset(file.bytes, 0, file.size_bytes);
    free(file.bytes);
    EXPECT(call_next(second) == 50 && call_next(first) == 42);
    EXPECT(*(int64_t *)tjit_module_lookup(second, "count") == 50);

    const tjit_function *next = tjit_module_function(second, "next");
    EXPECT(next->num_params == 1 && next->num_results == 1 && next->results[0] == TJIT_TYPE_I64);
    EXPECT(strcmp(next->spellings[0], "memref<?xf32>") == 0 &&
           !tjit_module_function(second, "count"));
    const tjit_code_place *place = tjit_module_locate(first, (const char *)returns_to - 1);
    EXPECT(strcmp(place->function, "next") == 0 && strcmp(place->location.file, "query.sql") == 0);
    EXPECT(place->location.line == 3 && place->location.column == 9);
    tjit_module_free(first);
    tjit_module_free(second);
}

static void test_damage(void)
{
    File file = save((tjit_context_options){0}, counter, 0);
    EXPECT(!load(context, file, TJIT_COMPILE_PLACES) &&
           failed_with(context, TJIT_ERR_UNSUPPORTED, "without places"));
    for (size_t at = 0; at < file.size_bytes; at++) {
        EXPECT(!load(context, (File){file.bytes, at}, 0));
        EXPECT(failed_with(context, TJIT_ERR_INPUT, at ? "cut short" : "not a saved module"));
        file.bytes[at] ^= 1 << at % 8;
        EXPECT(!load(context, file, 0));
        file.bytes[at] ^= 1 << at % 8;
        EXPECT(at < sizeof(SavedHeader) || failed_with(context, TJIT_ERR_INPUT, "damaged"));
    }
    tjit_module *module;
    EXPECT(tjit_compile(context, (char *)file.bytes, file.size_bytes, NULL, &module) != TJIT_OK);
    EXPECT(failed_with(context, TJIT_ERR_INPUT, "tjit_load"));
    file.bytes[offsetof(SavedHeader, version)]++;
    EXPECT(!load(context, file, 0) && failed_with(context, TJIT_ERR_UNSUPPORTED, "has format 2"));
    free(file.bytes);
}

static void expect_unsuited(tjit_context_options from, tjit_context_options to, const char *words)
{
    File file = save(from, counter, 0);
    tjit_context *other = new_context(to);
    EXPECT(!load(other, file, TJIT_COMPILE_ONLY) &&
           failed_with(other, TJIT_ERR_UNSUPPORTED, words));
    tjit_context_free(other);
    free(file.bytes);
}

static void test_other_machines(void)
{
    tjit_context_options arm = {.target = "aarch64"}, old = {.target = "x86_64", .cpu = "x86-64"},
                         new = {.target = "x86_64", .cpu = "x86-64-v3"};
    expect_unsuited(arm, old, "saved for aarch64, not for x86_64");
    expect_unsuited(new, old, "saved for the CPU x86-64-v3, and this is x86-64");
}

static tjit_status save_built(File *file, uint64_t flags)
{
    tjit_module *module;
    tjit_compile_options options = saving(file, flags);
    tjit_status status = tjit_builder_compile(b, &options, &module);
    tjit_module_free(module);
    tjit_builder_reset(b);
    return status;
}

static bool can_save_pointer(const void *address, bool is_cast)
{
    File file;
    begin_f();
    tjit_build_location(b, "plan", 4, 2);
    tjit_value pointer = is_cast ? tjit_build_unary(b, op("llvm.inttoptr"), PTR,
                                                    tjit_build_int(b, I64, (intptr_t)address))
                                 : tjit_build_pointer(b, address);
    tjit_build_return(b, tjit_build_unary(b, op("llvm.ptrtoint"), I64, pointer));
    tjit_status status = save_built(&file, 0);
    EXPECT(!status == !!file.bytes);
    EXPECT(!status || (failed_with(context, TJIT_ERR_UNSUPPORTED, "holds the host address") &&
                       tjit_context_error(context)->location.line == 4));
    free(file.bytes);
    return status == TJIT_OK;
}

static void test_host_addresses(void)
{
    EXPECT(!can_save_pointer(&returns_to, false) && !can_save_pointer(&returns_to, true));
    EXPECT(can_save_pointer(NULL, false) && can_save_pointer((void *)-1, false));
    EXPECT(can_save_pointer((void *)0xdeadbeef00000000, true));
}

enum { NUM_WEIGHTS = 100000 };

static void build_weights(const char *name, const int32_t *weights, bool is_constant)
{
    const char *names[] = {"sym_name", "type", "initial_value", "constant"};
    tjit_attr values[] = {tjit_build_string_attr(b, name, strlen(name)),
                          tjit_build_attr(b, "memref<100000xi32>"),
                          tjit_build_lent_attr(b, TJIT_DATA_RESOURCE, type("tensor<100000xi32>"),
                                               weights, NUM_WEIGHTS * sizeof *weights),
                          tjit_build_attr(b, "unit")};
    tjit_build_operation(
        b, &(tjit_operation){.size = sizeof(tjit_operation),
                             .op = op("memref.global"),
                             .attrs = tjit_build_dictionary(b, names, values, 3 + is_constant)});
}

static bool is_within(File file, const void *address)
{
    return (uintptr_t)address - (uintptr_t)file.bytes < file.size_bytes;
}

static void test_weights(void)
{
    static _Alignas(64) int32_t weights[NUM_WEIGHTS];
    for (int32_t i = 0; i < NUM_WEIGHTS; i++)
        weights[i] = i * 7;
    build_weights("fixed", weights, true);
    build_weights("trained", weights, false);
    File file;
    EXPECT(save_built(&file, 0) == TJIT_OK);
    File aligned = {aligned_alloc(4096, (file.size_bytes | 4095) + 1), file.size_bytes};
    EXPECT(aligned.bytes);
    memcpy(aligned.bytes, file.bytes, file.size_bytes);
    for (uint64_t flags = 0; flags <= TJIT_COMPILE_LENT; flags += TJIT_COMPILE_LENT) {
        tjit_module *module = load(context, aligned, flags);
        int32_t *fixed = tjit_module_lookup(module, "fixed"),
                *trained = tjit_module_lookup(module, "trained");
        EXPECT(memcmp(fixed, weights, sizeof weights) == 0 &&
               memcmp(trained, weights, sizeof weights) == 0);
        EXPECT(is_within(aligned, fixed) == !!flags && !is_within(aligned, trained));
        trained[5] = -1;
        tjit_module_free(module);
    }
    free(aligned.bytes);
    free(file.bytes);
}

static int count_threads(void)
{
    int count = 0;
    DIR *tasks = opendir("/proc/self/task");
    EXPECT(tasks);
    while (readdir(tasks))
        count++;
    closedir(tasks);
    return count;
}

static int threads_started(File file, int64_t allowed)
{
    int before = count_threads();
    tjit_context *own = new_context((tjit_context_options){.threads = allowed});
    tjit_module *module = load(own, file, 0);
    for (int i = 0; i < 4; i++)
        ((void (*)(void))tjit_module_lookup(module, "fill"))();
    EXPECT(((int32_t *)tjit_module_lookup(module, "all"))[3999999] == 3999999);
    int started = count_threads() - before;
    tjit_module_free(module);
    tjit_context_free(own);
    return started;
}

static void test_threads(void)
{
    File file = save((tjit_context_options){.threads = 3},
                     "memref.global @all : memref<4000000xi32> = uninitialized\n"
                     "func.func @fill() {\n"
                     "  %all = memref.get_global @all : memref<4000000xi32>\n"
                     "  scf.forall (%i) in (4000000) {\n"
                     "    %n = arith.index_cast %i : index to i32\n"
                     "    memref.store %n, %all[%i] : memref<4000000xi32>\n"
                     "  }\n"
                     "  return\n"
                     "}",
                     0);
    EXPECT(threads_started(file, 1) == 0);
    EXPECT(threads_started(file, 8) == 2);
    free(file.bytes);
}

int main(void)
{
    context = new_context((tjit_context_options){0});
    EXPECT(tjit_builder_create(context, &b) == TJIT_OK);
    test_binding();
    test_damage();
    test_other_machines();
    test_host_addresses();
    test_weights();
    test_threads();
    tjit_builder_free(b);
    tjit_context_free(context);
    return 0;
}
