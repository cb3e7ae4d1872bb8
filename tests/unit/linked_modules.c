/* Modules that call one another: what each is bound to, and how long it lives. */
#include "expect.h"
#include "tjit.h"

#include <malloc.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <string.h>

static tjit_context *context;
static char events[16];

static void note(int32_t event)
{
    events[strlen(events)] = (char)event;
}

__attribute__((format(printf, 1, 2))) static tjit_module *compile(const char *format, ...)
{
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    tjit_module *module;
    tjit_compile(context, text, (size_t)length, NULL, &module);
    return module;
}

static bool failed_with(const char *words)
{
    const tjit_diagnostic *error = tjit_context_error(context);
    return error->status == TJIT_ERR_SYMBOL && strstr(error->message, words);
}

static int64_t call(const tjit_module *module, const char *name)
{
    EXPECT(module);
    return ((int64_t (*)(void))tjit_module_lookup(module, name))();
}

/* Its constructor notes the capital, and its destructor the small letter. */
static tjit_module *define_value(char letter, int value)
{
    return compile(
        "llvm.func @note(i32)\n"
        "llvm.func @value() -> i64 { %%x = llvm.mlir.constant(%d) : i64 llvm.return %%x : i64 }\n"
        "llvm.func internal @start() { %%x = llvm.mlir.constant(%d : i32) : i32 llvm.call "
        "@note(%%x) : (i32) -> () llvm.return }\n"
        "llvm.func internal @end() { %%x = llvm.mlir.constant(%d : i32) : i32 llvm.call @note(%%x) "
        ": (i32) -> () llvm.return }\n"
        "llvm.mlir.global_ctors ctors = [@start], priorities = [0 : i32], data = [#llvm.zero]\n"
        "llvm.mlir.global_dtors dtors = [@end], priorities = [0 : i32], data = [#llvm.zero]",
        value, letter - 'a' + 'A', letter);
}

static tjit_module *add_one_to(const char *callee, const char *name)
{
    return compile(
        "func.func private @%s() -> i64\n"
        "func.func @%s() -> i64 { %%x = call @%s() : () -> i64\n"
        "  %%one = arith.constant 1 : i64 %%y = arith.addi %%x, %%one : i64 return %%y : i64 }",
        callee, name, callee);
}

static void give_away(tjit_module *module)
{
    EXPECT(tjit_context_add_module(context, module) == TJIT_OK);
    tjit_module_free(module);
}

static void test_defining_again(void)
{
    EXPECT(!add_one_to("value", "f") && failed_with("unresolved symbol 'value'"));
    give_away(define_value('a', 10));
    tjit_module *early = add_one_to("value", "f");
    give_away(define_value('b', 20));
    tjit_module *late = add_one_to("value", "f");
    EXPECT(call(early, "f") == 11 && call(late, "f") == 21 && strcmp(events, "AB") == 0);
    tjit_module_free(early);
    EXPECT(strcmp(events, "ABa") == 0);

    EXPECT(tjit_context_undefine(context, "value") == TJIT_OK);
    EXPECT(tjit_context_undefine(context, "value") != TJIT_OK &&
           failed_with("does not define 'value'"));
    EXPECT(!add_one_to("value", "f") && call(late, "f") == 21 && strcmp(events, "ABa") == 0);
    tjit_module_free(late);
    EXPECT(strcmp(events, "ABab") == 0);

    tjit_module *old = define_value('c', 30), *new = define_value('d', 40);
    EXPECT(!tjit_context_add_module(context, old) && !tjit_context_add_module(context, new));
    EXPECT(tjit_context_remove_module(context, old) == TJIT_OK);
    tjit_module_free(old);
    late = add_one_to("value", "f");
    EXPECT(tjit_context_remove_module(context, new) == TJIT_OK && !add_one_to("value", "f"));
    tjit_module_free(new);
    EXPECT(call(late, "f") == 41 && strcmp(events, "ABabCDc") == 0);
    tjit_module_free(late);

    give_away(define_value('e', 50));
    EXPECT(tjit_context_define(context, "value", note) == TJIT_OK);
    EXPECT(strcmp(events, "ABabCDcdEe") == 0);
}

static void test_types(void)
{
    give_away(compile("func.func @twice(%%x: tensor<?xi64>) -> tensor<?xi64> {\n"
                      "  %%y = arith.addi %%x, %%x : tensor<?xi64> return %%y : tensor<?xi64> }"));
    EXPECT(!add_one_to("twice", "f") &&
           failed_with("defines 'twice' with other parameters or results"));
    EXPECT(tjit_context_error(context)->place.line == 1);
    tjit_module *user = compile(
        "func.func private @twice(tensor<?xi64>) -> tensor<?xi64>\n"
        "func.func @f() -> i64 { %%all = arith.constant dense<[1, 2, 3, 4, 5]> : tensor<5xi64>\n"
        "  %%one = arith.constant 1 : index %%two = arith.constant 2 : index\n"
        "  %%odd = tensor.extract_slice %%all[2] [%%two] [2] : tensor<5xi64> to tensor<?xi64>\n"
        "  %%y = call @twice(%%odd) : (tensor<?xi64>) -> tensor<?xi64>\n"
        "  %%x = tensor.extract %%y[%%one] : tensor<?xi64> return %%x : i64 }");
    EXPECT(call(user, "f") == 10);
    tjit_module_free(user);
}

static void *bump_elsewhere(void *module)
{
    return (void *)call(module, "bump");
}

static void test_globals(void)
{
    static const char bump[] =
        "llvm.mlir.global external %s @%s() : i64\n"
        "llvm.func @bump() -> i64 { %%p = llvm.mlir.addressof @%s : !llvm.ptr\n"
        "  %%x = llvm.load %%p : !llvm.ptr -> i64 %%y = llvm.add %%x, %%x : i64\n"
        "  llvm.store %%y, %%p : i64, !llvm.ptr llvm.return %%y : i64 }";
    tjit_module *owner = compile("llvm.mlir.global @common(3 : i64) : i64\n"
                                 "llvm.mlir.global external hidden @secret(3 : i64) : i64\n"
                                 "llvm.mlir.global thread_local @own(5 : i64) : i64");
    EXPECT(tjit_context_add_module(context, owner) == TJIT_OK);
    give_away(compile("llvm.mlir.global weak @common(100 : i64) : i64"));
    tjit_module *common = compile(bump, "", "common", "common"),
                *own = compile(bump, "thread_local", "own", "own");
    EXPECT(call(common, "bump") == 6 && *(int64_t *)tjit_module_lookup(owner, "common") == 6);
    EXPECT(call(own, "bump") == 10 && *(int64_t *)tjit_module_lookup(owner, "own") == 10);
    EXPECT(tjit_context_lookup(context, "own") == tjit_module_lookup(owner, "own"));
    pthread_t thread;
    void *result;
    EXPECT(!pthread_create(&thread, NULL, bump_elsewhere, own) && !pthread_join(thread, &result));
    EXPECT(result == (void *)10 && call(own, "bump") == 20);
    EXPECT(!compile(bump, "", "own", "own") && failed_with("as a thread-local"));
    EXPECT(!compile(bump, "thread_local", "common", "common") && failed_with("as no thread-local"));
    EXPECT(!compile(bump, "", "secret", "secret") && failed_with("unresolved"));
    tjit_module_free(owner);
    tjit_module_free(common);
    tjit_module_free(own);
}

static void test_names_come_and_go(void)
{
    enum { NUM_ALIVE = 50, WARM = 1000, NUM_NAMES = 50000 };
    size_t warm_bytes = 0;
    for (int i = 0; i < NUM_NAMES; i++) {
        char name[16];
        snprintf(name, sizeof name, "n%d", i);
        EXPECT(tjit_context_define(context, name, note) == TJIT_OK);
        snprintf(name, sizeof name, "n%d", i - NUM_ALIVE);
        EXPECT((tjit_context_undefine(context, name) == TJIT_OK) == (i >= NUM_ALIVE));
        warm_bytes = i == WARM ? mallinfo2().uordblks : warm_bytes;
    }
    EXPECT(mallinfo2().uordblks <= warm_bytes + 4096);
}

/* The last of a chain outlives the context and every other handle. */
static void test_chain(void)
{
    enum { LENGTH = 500 };
    memset(events, 0, sizeof events);
    give_away(define_value('a', 0));
    for (int i = 0; i < LENGTH; i++) {
        give_away(add_one_to("value", "other"));
        give_away(add_one_to("other", "value"));
    }
    tjit_module *last = add_one_to("value", "f");
    tjit_context_free(context);
    EXPECT(call(last, "f") == 2 * LENGTH + 1 && strcmp(events, "A") == 0);
    tjit_module_free(last);
    EXPECT(strcmp(events, "Aa") == 0);
}

int main(void)
{
    EXPECT(tjit_context_create(NULL, &context) == TJIT_OK);
    EXPECT(tjit_context_define(context, "note", note) == TJIT_OK);
    test_defining_again();
    test_types();
    test_globals();
    test_names_come_and_go();
    test_chain();
    return 0;
}
