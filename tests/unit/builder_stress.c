/* A host that must never die: memory runs out, modules come and go for ever, threads compile at
 * once, and the process forks.
 *
 *   builder_stress [CYCLES] */
#include "expect.h"
#include "tjit.h"

#include <pthread.h>
#include <stdbool.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NUM_THREADS = 3, SLACK_PAGES = 256, SLACK_MAPPINGS = 4 };

static _Thread_local long allocations_left = -1; /* the next fails at 0, and only that one */

/* A sanitizer has its own malloc, and keeps what is freed. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
enum { IS_SANITIZED = true };
#else
enum { IS_SANITIZED = false };

void *libc_malloc(size_t size) __asm__("__libc_malloc");
void *libc_calloc(size_t nmemb, size_t size) __asm__("__libc_calloc");

void *malloc(size_t size)
{
    return allocations_left-- ? libc_malloc(size) : NULL;
}

void *calloc(size_t nmemb, size_t size)
{
    return allocations_left-- ? libc_calloc(nmemb, size) : NULL;
}
#endif

typedef struct Host {
    tjit_context *context;
    tjit_builder *builder;
    tjit_op add, less;
} Host;

/* Fills in whatever is still missing. */
static tjit_status open_host(Host *host)
{
    tjit_status status = host->context ? TJIT_OK : tjit_context_create(NULL, &host->context);
    if (!status && !host->builder)
        status = tjit_builder_create(host->context, &host->builder);
    if (!status)
        status = tjit_context_op(host->context, "llvm.intr.sadd.with.overflow", &host->add);
    return status ? status : tjit_context_op(host->context, "arith.cmpi slt", &host->less);
}

static void close_host(Host *host)
{
    tjit_builder_free(host->builder);
    tjit_context_free(host->context);
}

/* f(n) adds `amount` once for each pair of an i below n and a greater k below `num_steps`. */
static tjit_status build(const Host *host, int num_steps, int64_t amount, tjit_module **module)
{
    tjit_builder *b = host->builder;
    tjit_type i64 = TJIT_TYPE_I64;
    tjit_builder_reset(b);
    tjit_block entry = tjit_build_function(b, tjit_build_declare(b, "f", 0, i64, &i64, 1));
    tjit_value sum = tjit_build_int(b, i64, 0);
    tjit_block body = tjit_build_for(b, sum, tjit_build_argument(b, entry, 0),
                                     tjit_build_int(b, i64, 1), &sum, 1);
    tjit_value i = tjit_build_argument(b, body, 0);
    sum = tjit_build_argument(b, body, 1);
    for (int k = 0; k < num_steps; k++) {
        tjit_build_if(b, tjit_build_binary(b, host->less, i, tjit_build_int(b, i64, k)));
        tjit_value pair = tjit_build_binary(b, host->add, sum, tjit_build_int(b, i64, amount));
        tjit_value more = tjit_build_member(b, pair, 0);
        tjit_build_else(b, &more, 1);
        sum = tjit_build_argument(b, tjit_build_end(b, &sum, 1), 0);
    }
    tjit_build_return(b, tjit_build_argument(b, tjit_build_end(b, &sum, 1), 0));
    return tjit_builder_compile(b, NULL, module);
}

static void check(const tjit_module *module, int num_steps, int64_t amount)
{
    int64_t (*f)(int64_t) = tjit_module_lookup(module, "f");
    EXPECT(f && f(2) == (2 * num_steps - 3) * amount);
}

static void cycle(const Host *host, long count)
{
    for (long i = 0; i < count; i++) {
        tjit_module *module;
        EXPECT(build(host, 2, i, &module) == TJIT_OK);
        check(module, 2, i);
        tjit_module_free(module);
    }
}

/* False once there are fewer allocations than that. */
static bool survive_failure(long allocation, int num_steps)
{
    Host host = {0};
    tjit_module *module = NULL;
    allocations_left = allocation;
    tjit_status status = open_host(&host);
    status = status ? status : build(&host, num_steps, 7, &module);
    bool has_failed = allocations_left < 0;
    allocations_left = -1;
    if (status != TJIT_OK) {
        EXPECT(has_failed && status == TJIT_ERR_MEMORY && !module);
        EXPECT(!host.context || strstr(tjit_context_error(host.context)->message, "memory"));
        EXPECT(open_host(&host) == TJIT_OK && build(&host, num_steps, 7, &module) == TJIT_OK);
    }
    check(module, num_steps, 7);
    tjit_module_free(module);
    close_host(&host);
    return has_failed;
}

/* Arenas allocate rarely, so each size runs out at other places. */
static void test_running_out(void)
{
    for (int num_steps = 2; num_steps < 200; num_steps += 1 + num_steps / 4) {
        long allocation = 0;
        while (survive_failure(allocation, num_steps))
            allocation++;
        EXPECT(allocation > 5);
    }
}

enum { BUDGET_BYTES = 1 << 20 };

static void *allocate(void *used_bytes, size_t size_bytes)
{
    if (*(size_t *)used_bytes + size_bytes > BUDGET_BYTES)
        return NULL;
    *(size_t *)used_bytes += size_bytes;
    return malloc(size_bytes);
}

static void release(void *used_bytes, void *memory, size_t size_bytes)
{
    *(size_t *)used_bytes -= size_bytes;
    free(memory);
}

static void test_limits(void)
{
    size_t used_bytes = 0;
    tjit_context_options options = {
        .size = sizeof options, .user = &used_bytes, .allocate = allocate, .code_limit_bytes = 300};
    Host host = {0};
    tjit_module *module;
    EXPECT(tjit_context_create(&options, &host.context) == TJIT_ERR_ARGUMENT);
    options.release = release;
    EXPECT(tjit_context_create(&options, &host.context) == TJIT_OK && open_host(&host) == TJIT_OK);
    EXPECT(build(&host, 50, 1000, &module) == TJIT_ERR_RANGE && used_bytes);
    EXPECT(strstr(tjit_context_error(host.context)->message, "limit is 300"));
    for (int num_steps = 500; num_steps < 20000; num_steps *= 2) {
        EXPECT(build(&host, num_steps, 1, &module) == TJIT_ERR_MEMORY);
        cycle(&host, 1);
    }
    close_host(&host);
    EXPECT(!used_bytes);
}

static long count_mappings(void)
{
    FILE *file = fopen("/proc/self/maps", "r");
    long count = 0;
    EXPECT(file);
    for (int c; (c = getc(file)) != EOF;)
        count += c == '\n';
    EXPECT(fclose(file) == 0);
    return count;
}

/* 0 under QEMU, whose own pages would be counted. */
static long count_resident_pages(void)
{
    enum { FIELDS_AFTER_NAME = 22 }; /* proc(5) */
    FILE *file = fopen("/proc/self/stat", "r");
    char line[1024];
    EXPECT(file && fgets(line, sizeof line, file) && fclose(file) == 0);
    const char *at = strrchr(line, ')');
    for (int i = 0; at && i < FIELDS_AFTER_NAME; i++)
        at = strchr(at + 1, ' ');
    EXPECT(at);
    return strtol(at, NULL, 10);
}

static void test_cycles(const Host *host, long count)
{
    cycle(host, count / 8);
    long pages = count_resident_pages();
    long mappings = count_mappings();
    cycle(host, count);
    long more_pages = count_resident_pages() - pages;
    long more_mappings = count_mappings() - mappings;
    printf("%ld cycles: %ld%+ld resident pages, %ld%+ld mappings\n", count, pages, more_pages,
           mappings, more_mappings);
    EXPECT(IS_SANITIZED || more_pages < SLACK_PAGES);
    EXPECT(IS_SANITIZED || more_mappings < SLACK_MAPPINGS);
}

/* Compiles on its own, while it runs and then frees a module of another thread's. */
static void *work(void *module)
{
    Host host = {0};
    EXPECT(open_host(&host) == TJIT_OK);
    for (int i = 0; i < 50; i++) {
        cycle(&host, 10);
        check(module, 5, 11);
    }
    tjit_module_free(module);
    close_host(&host);
    return NULL;
}

static void test_threads(const Host *host)
{
    pthread_t threads[NUM_THREADS];
    for (int i = 0; i < NUM_THREADS; i++) {
        tjit_module *module;
        EXPECT(build(host, 5, 11, &module) == TJIT_OK);
        EXPECT(pthread_create(&threads[i], NULL, work, module) == 0);
    }
    cycle(host, 1000);
    for (int i = 0; i < NUM_THREADS; i++)
        EXPECT(pthread_join(threads[i], NULL) == 0);
}

/* Each process keeps a module of its own, made while the other may be compiling. */
static void test_fork(const Host *host)
{
    tjit_module *shared;
    tjit_module *own;
    EXPECT(build(host, 3, 5, &shared) == TJIT_OK);
    pid_t child = fork();
    EXPECT(child >= 0 && build(host, 4, child, &own) == TJIT_OK);
    cycle(host, 200);
    int status = 0;
    EXPECT(!child || (waitpid(child, &status, 0) == child && status == 0));
    check(shared, 3, 5);
    check(own, 4, child);
    if (!child)
        _exit(EXIT_SUCCESS);
    tjit_module_free(shared);
    tjit_module_free(own);
}

int main(int argc, char **argv)
{
    Host host = {0};
    if (!IS_SANITIZED)
        test_running_out();
    EXPECT(open_host(&host) == TJIT_OK);
    test_limits();
    test_fork(&host);
    test_threads(&host);
    long num_cycles = count_resident_pages() ? 20000 : 2000;
    test_cycles(&host, argc > 1 ? strtol(argv[1], NULL, 10) : num_cycles);
    close_host(&host);
    return 0;
}
