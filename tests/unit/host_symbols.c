/* Host functions and data may lie at any distance from the code, and a warm context finds them
 * without a lock. */
#include "expect.h"
#include "tjit.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static int num_locks;

/* These stand in for the C library's, which take locks that all threads share. */
#ifndef __SANITIZE_ADDRESS__
int pthread_mutex_lock(pthread_mutex_t *mutex)
{
    num_locks++;
    return pthread_mutex_trylock(mutex);
}

void *dlsym(void *handle, const char *name)
{
    void *(*real)(void *, const char *) = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
    num_locks++;
    return real(handle, name);
}
#endif

static const char text[] = "llvm.func @far_function() -> i64\n"
                           "llvm.func @labs(i64) -> i64\n"
                           "llvm.mlir.global external @far_data() : i64\n"
                           "llvm.func @f(%n: i64) -> i64 {\n"
                           "  %address = llvm.mlir.addressof @far_data : !llvm.ptr\n"
                           "  %data = llvm.load %address : !llvm.ptr -> i64\n"
                           "  %size = llvm.call @labs(%n) : (i64) -> i64\n"
                           "  %answer = llvm.call @far_function() : () -> i64\n"
                           "  llvm.store %size, %address : i64, !llvm.ptr\n"
                           "  %sum = llvm.add %data, %answer : i64\n"
                           "  llvm.return %sum : i64\n"
                           "}\n"
                           "llvm.func @where() -> !llvm.ptr {\n"
                           "  %address = llvm.mlir.addressof @far_function : !llvm.ptr\n"
                           "  llvm.return %address : !llvm.ptr\n"
                           "}\n";

static tjit_module *compile(tjit_context *context, const char *program, tjit_level level)
{
    tjit_compile_options options = {.size = sizeof options, .level = level};
    tjit_module *module;
    EXPECT(tjit_compile(context, program, strlen(program), &options, &module) == TJIT_OK);
    return module;
}

/* A page with a copy of a function that returns 42, and then a page of data; NULL if the place is
 * taken. */
static char *map_at(char *place, const tjit_module *model)
{
    size_t page_bytes = (size_t)getpagesize();
    char *pages = mmap(place, 2 * page_bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    if (pages != place)
        return NULL;
    memcpy(pages, tjit_module_lookup(model, "answer"), tjit_module_stats(model)->code_bytes);
    EXPECT(mprotect(pages, page_bytes, PROT_READ | PROT_EXEC) == 0);
    __builtin___clear_cache(pages, pages + page_bytes);
    return pages;
}

static void check(tjit_context *context, char *pages, tjit_level level)
{
    int64_t *data = (int64_t *)(pages + getpagesize());
    EXPECT(tjit_context_define(context, "far_function", pages) == TJIT_OK);
    EXPECT(tjit_context_define(context, "far_data", data) == TJIT_OK);
    tjit_module *module = compile(context, text, level);
    int64_t (*f)(int64_t) = tjit_module_lookup(module, "f");
    void *(*where)(void) = tjit_module_lookup(module, "where");
    *data = 100;
    EXPECT(f(-7) == 142 && *data == 7 && where() == pages);
    tjit_module_free(module);
}

int main(void)
{
    tjit_context *context;
    tjit_context_options options = {.size = sizeof options, .flags = TJIT_CONTEXT_NO_UNWIND_TABLES};
    EXPECT(tjit_context_create(&options, &context) == TJIT_OK);
    tjit_module *model = compile(context,
                                 "func.func @answer() -> i64 {\n"
                                 "  %c = arith.constant 42 : i64\n"
                                 "  return %c : i64\n"
                                 "}",
                                 TJIT_O1);
    uintptr_t code = (uintptr_t)tjit_module_lookup(model, "answer") & ~(uintptr_t)0xffff;
    int num_checked = 0;
    int first_locks = 0;
    /* Either side of each target's reach, and far beyond, in both directions. */
    for (int log = 26; log <= 38; log++) {
        for (intptr_t sign = -1; sign <= 1; sign += 2) {
            char *pages = map_at((char *)(code + (uintptr_t)(sign * ((intptr_t)1 << log))), model);
            if (!pages)
                continue;
            check(context, pages, TJIT_O0);
            if (!num_checked++)
                first_locks = num_locks;
            check(context, pages, TJIT_O1);
        }
    }
    EXPECT(num_checked >= 12);
#ifndef __SANITIZE_ADDRESS__
    EXPECT(first_locks > 0);
#endif
    EXPECT(num_locks == first_locks);
    tjit_module_free(model);
    tjit_context_free(context);
    return 0;
}
