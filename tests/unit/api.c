/* The promises of tjit.h, through that header alone. */
#include "expect.h"
#include "tjit.h"

#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static tjit_context *new_context(void)
{
    tjit_context *context;
    EXPECT(tjit_context_create(NULL, &context) == TJIT_OK);
    return context;
}

static tjit_module *compile(tjit_context *context, const char *text)
{
    tjit_module *module;
    if (tjit_compile(context, text, strlen(text), NULL, &module) != TJIT_OK)
        fprintf(stderr, "%s\n", tjit_context_error(context)->message);
    EXPECT(module);
    return module;
}

static tjit_module *compile_constant(tjit_context *context, int value)
{
    char text[128];
    snprintf(text, sizeof text,
             "func.func @f() -> i32 { %%0 = arith.constant %d : i32 return %%0 : i32 }", value);
    return compile(context, text);
}

static int call_f(const tjit_module *module)
{
    return ((int (*)(void))tjit_module_lookup(module, "f"))();
}

static void churn(tjit_context *context, int first, int count)
{
    for (int i = first; i < first + count; i++) {
        tjit_module *module = compile_constant(context, i);
        EXPECT(call_f(module) == i);
        tjit_module_free(module);
    }
}

static void errors_have_a_place_and_leave_the_context_usable(tjit_context *context)
{
    static const char text[] = "func.func @f() -> i32 {\n  return %nothing : i32\n}";
    tjit_compile_options options = {.size = sizeof options, .name = "broken.mlir"};
    tjit_module *module;
    EXPECT(tjit_compile(context, text, strlen(text), &options, &module) == TJIT_ERR_INPUT);
    const tjit_diagnostic *error = tjit_context_error(context);
    EXPECT(!module && error->status == TJIT_ERR_INPUT && strcmp(error->file, "broken.mlir") == 0);
    EXPECT(error->place.line == 2 && error->place.column == 10);
    EXPECT(strcmp(error->place.excerpt, "  return %nothing : i32") == 0);
    churn(context, 0, 1);
    EXPECT(tjit_context_error(context)->status == TJIT_OK);
}

static void options_may_be_older_or_newer(tjit_context *context)
{
    struct {
        tjit_compile_options options;
        uint64_t future;
    } newer = {.options.size = sizeof newer};
    tjit_module *module;
    EXPECT(tjit_compile(context, "", 0, &newer.options, &module) == TJIT_OK);
    tjit_module_free(module);
    newer.future = 1;
    EXPECT(tjit_compile(context, "", 0, &newer.options, &module) == TJIT_ERR_ARGUMENT);
    newer.options = (tjit_compile_options){.size = sizeof(size_t), .entry = "unread"};
    EXPECT(tjit_compile(context, "", 0, &newer.options, &module) == TJIT_OK);
    tjit_module_free(module);
    newer.options = (tjit_compile_options){.size = sizeof newer.options, .flags = 1 << 30};
    EXPECT(tjit_compile(context, "", 0, &newer.options, &module) == TJIT_ERR_ARGUMENT);
    newer.options.size = 0;
    EXPECT(tjit_compile(context, "", 0, &newer.options, &module) == TJIT_ERR_ARGUMENT);
    EXPECT(tjit_compile(context, NULL, 0, NULL, &module) == TJIT_ERR_ARGUMENT);
}

static int twice(int value)
{
    return 2 * value;
}

static int negated(int value)
{
    return -value;
}

static void *resolve_anything(void *user, const char *name)
{
    (void)name;
    return user;
}

static void definitions_come_before_the_callback_and_the_process(void)
{
    tjit_context_options options = {
        .size = sizeof options, .resolve = resolve_anything, .user = (void *)negated};
    tjit_context *context;
    EXPECT(tjit_context_create(&options, &context) == TJIT_OK);
    EXPECT(tjit_context_define(context, "toupper", (void *)twice) == TJIT_OK);
    for (int i = 0; i < 200; i++) {
        char name[16];
        snprintf(name, sizeof name, "other%d", i);
        EXPECT(tjit_context_define(context, name, (void *)negated) == TJIT_OK);
    }
    tjit_module *module = compile(context, "func.func private @toupper(i32) -> i32\n"
                                           "func.func private @tolower(i32) -> i32\n"
                                           "func.func @f() -> i32 {\n"
                                           "  %0 = arith.constant 21 : i32\n"
                                           "  %1 = call @toupper(%0) : (i32) -> i32\n"
                                           "  %2 = call @tolower(%1) : (i32) -> i32\n"
                                           "  return %2 : i32\n}");
    tjit_context_free(context);
    EXPECT(call_f(module) == -42);
    EXPECT(!tjit_module_lookup(module, "toupper") && !tjit_module_function(module, "g"));
    tjit_module_free(module);
}

static void packed_calls_take_addresses(tjit_context *context)
{
    tjit_module *module = compile(context, "func.func @swap(%a: i8, %b: f64) -> (f64, i8) {\n"
                                           "  return %b, %a : f64, i8\n}\n"
                                           "func.func @wide(%a: i128) { return }");
    int8_t a = -3;
    double b = 2.5;
    struct {
        double first;
        int8_t second;
    } results;
    tjit_packed_function swap;
    EXPECT(tjit_module_lookup_packed(module, context, "swap", &swap) == TJIT_OK);
    swap((void *[]){&a, &b, &results});
    EXPECT(results.first == 2.5 && results.second == -3);
    EXPECT(tjit_module_lookup_packed(module, context, "wide", &swap) == TJIT_ERR_UNSUPPORTED);
    EXPECT(tjit_module_lookup_packed(module, context, "none", &swap) == TJIT_ERR_SYMBOL && !swap);
    tjit_module_free(module);
}

static int count_code_mappings(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    char line[512];
    int count = 0;
    while (fgets(line, sizeof line, maps)) {
        EXPECT(!strstr(line, " rwx"));
        count += strstr(line, "tjit-code") != NULL;
    }
    fclose(maps);
    return count;
}

static void freed_code_is_unmapped(tjit_context *context)
{
    tjit_module *kept = compile_constant(context, -1);
    churn(context, 0, 20000);
    EXPECT(call_f(kept) == -1);
    tjit_module_free(kept);
    EXPECT(count_code_mappings() == 1);
}

/* Parent and child each compile while the other's code is live. */
static void fork_shares_no_new_code(tjit_context *context)
{
    tjit_module *inherited = compile_constant(context, 7);
    int to_child[2];
    int to_parent[2];
    char token = 0;
    EXPECT(pipe(to_child) == 0 && pipe(to_parent) == 0);
    pid_t child = fork();
    int value = child ? 100 : 200;
    if (child)
        tjit_module_free(inherited);
    tjit_module *own = compile_constant(context, value);
    EXPECT(write((child ? to_child : to_parent)[1], &token, 1) == 1);
    EXPECT(read((child ? to_parent : to_child)[0], &token, 1) == 1);
    EXPECT(call_f(own) == value);
    if (!child)
        _exit(call_f(inherited) != 7);
    int status;
    EXPECT(waitpid(child, &status, 0) == child && status == 0);
    tjit_module_free(own);
}

static void *compile_many(void *first)
{
    tjit_context *context = new_context();
    churn(context, *(int *)first, 2000);
    tjit_context_free(context);
    return NULL;
}

static void contexts_work_at_once(void)
{
    pthread_t thread;
    int first = 1000000;
    EXPECT(pthread_create(&thread, NULL, compile_many, &first) == 0);
    compile_many(&(int){0});
    EXPECT(pthread_join(thread, NULL) == 0);
}

int main(void)
{
    tjit_context *context = new_context();
    errors_have_a_place_and_leave_the_context_usable(context);
    options_may_be_older_or_newer(context);
    definitions_come_before_the_callback_and_the_process();
    packed_calls_take_addresses(context);
    freed_code_is_unmapped(context);
    fork_shares_no_new_code(context);
    contexts_work_at_once();
    tjit_context_free(context);
    tjit_context_free(NULL);
    tjit_module_free(NULL);
    EXPECT(count_code_mappings() == 0);
    return 0;
}
