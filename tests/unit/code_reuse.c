/* Freed code and data are reused around modules that stay, while those run on another thread or in
 * a forked process, and no page of code is ever writable.
 *
 *   code_reuse [CYCLES] */
#include "expect.h"
#include "tjit.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NUM_SURVIVORS = 64, LARGEST_BYTES = 6000, SHORT_RUN = 400 };

typedef struct Tenant {
    tjit_module *module;
    int64_t (*get)(void);
    uint8_t *data;
    size_t size_bytes;
    int64_t number;
} Tenant;

static tjit_builder *builder;

static uint32_t next_random(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(state >> 33);
}

static bool is_filled(const uint8_t *bytes, size_t size_bytes, uint8_t value)
{
    return bytes[0] == value && memcmp(bytes, bytes + 1, size_bytes - 1) == 0;
}

/* A function that returns a number of its own, with constants and data of a random size. */
static Tenant move_in(void)
{
    Tenant tenant = {.size_bytes = 1 + next_random() % LARGEST_BYTES, .number = next_random() | 1};
    size_t align_bytes = (size_t)1 << next_random() % 10;
    tjit_builder_reset(builder);
    tjit_build_global(builder, "constants", TJIT_SYMBOL_READ_ONLY, NULL,
                      1 + next_random() % LARGEST_BYTES, 1);
    tjit_build_global(builder, "data", 0, NULL, tenant.size_bytes, align_bytes);
    tjit_build_function(builder, tjit_build_declare(builder, "get", 0, TJIT_TYPE_I64, NULL, 0));
    tjit_build_return(builder, tjit_build_int(builder, TJIT_TYPE_I64, tenant.number));
    EXPECT(tjit_builder_compile(builder, NULL, &tenant.module) == TJIT_OK);
    tenant.get = tjit_module_lookup(tenant.module, "get");
    tenant.data = tjit_module_lookup(tenant.module, "data");
    EXPECT(tenant.get() == tenant.number && (uintptr_t)tenant.data % align_bytes == 0);
    EXPECT(is_filled(tenant.data, tenant.size_bytes, 0));
    memset(tenant.data, (uint8_t)tenant.number, tenant.size_bytes);
    return tenant;
}

static void check(const Tenant *tenant)
{
    EXPECT(tenant->get() == tenant->number);
    EXPECT(is_filled(tenant->data, tenant->size_bytes, (uint8_t)tenant->number));
}

static void move_out(const Tenant *tenant)
{
    check(tenant);
    tjit_module_free(tenant->module);
}

static void churn(long count)
{
    while (count--) {
        Tenant tenant = move_in();
        move_out(&tenant);
    }
}

static int count_regions(void)
{
    FILE *file = fopen("/proc/self/maps", "r");
    int count = 0;
    EXPECT(file);
    for (char line[512]; fgets(line, sizeof line, file);) {
        if (strstr(line, "tjit-code")) {
            EXPECT(strstr(line, " r-x"));
            count++;
        }
    }
    EXPECT(fclose(file) == 0);
    return count;
}

/* Without reuse, nearly every survivor would keep a region of its own. */
static void test_survivors(long num_cycles)
{
    Tenant survivors[NUM_SURVIVORS];
    for (int i = 0; i < NUM_SURVIVORS; i++)
        survivors[i] = move_in();
    for (long i = 0; i < num_cycles / 50; i++) {
        Tenant *replaced = &survivors[next_random() % NUM_SURVIVORS];
        move_out(replaced);
        *replaced = move_in();
        churn(49);
    }
    int num_regions = count_regions();
    printf("%ld cycles: %d survivors in %d regions\n", num_cycles, NUM_SURVIVORS, num_regions);
    EXPECT(num_regions >= 1 && num_regions <= 4);
    for (int i = 0; i < NUM_SURVIVORS; i++)
        move_out(&survivors[i]);
}

static void test_regions_are_returned(void)
{
    static Tenant crowd[SHORT_RUN];
    for (int i = 0; i < SHORT_RUN; i++)
        crowd[i] = move_in();
    EXPECT(count_regions() > 4);
    for (int i = 0; i < SHORT_RUN; i++)
        move_out(&crowd[i]);
    EXPECT(count_regions() == 1);
}

/* One process frees a module and reuses its place; the other must still be able to run it. */
static void test_fork(bool child_reuses)
{
    Tenant tenant = move_in();
    int done[2];
    EXPECT(pipe(done) == 0 && fflush(stdout) == 0);
    pid_t child = fork();
    EXPECT(child >= 0);
    if ((child == 0) == child_reuses) {
        move_out(&tenant);
        churn(SHORT_RUN); /* several times round the region */
        EXPECT(close(done[1]) == 0);
    } else {
        char byte;
        EXPECT(close(done[1]) == 0 && read(done[0], &byte, 1) == 0);
        move_out(&tenant);
    }
    if (!child)
        _exit(EXIT_SUCCESS);
    int status;
    EXPECT(waitpid(child, &status, 0) == child && status == 0 && close(done[0]) == 0);
}

static atomic_bool is_churning;

static void *keep_running(void *tenant)
{
    do
        check(tenant);
    while (is_churning);
    move_out(tenant);
    return NULL;
}

static void test_running_meanwhile(void)
{
    Tenant tenant = move_in();
    pthread_t thread;
    is_churning = true;
    EXPECT(pthread_create(&thread, NULL, keep_running, &tenant) == 0);
    churn(4L * SHORT_RUN);
    is_churning = false;
    churn(SHORT_RUN);
    EXPECT(pthread_join(thread, NULL) == 0);
}

int main(int argc, char **argv)
{
    tjit_context *context;
    EXPECT(tjit_context_create(NULL, &context) == TJIT_OK);
    EXPECT(tjit_builder_create(context, &builder) == TJIT_OK);
    test_fork(false);
    test_fork(true);
    test_running_meanwhile();
    test_survivors(argc > 1 ? strtol(argv[1], NULL, 10) : 5000);
    test_regions_are_returned();
    tjit_builder_free(builder);
    tjit_context_free(context);
    EXPECT(count_regions() == 0);
    return 0;
}
