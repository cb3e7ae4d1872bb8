/* Times a query from the first builder call to callable code, against mlir::ExecutionEngine on the
 * same ops, and on two threads against one. All must compute the same sums.
 *
 *   builder-bench [ROUNDS]
 *
 * Each figure is the best of all rounds, which take turns. MLIR's time leaves out making its module
 * and its target machine; ours leaves out the context, the builder and the op handles. */
#include "query.h"
#include "stock.h"

#include <mlir-c/RegisterEverything.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { NUM_ROWS = 4096, COMPILES_A_ROUND = 100, NUM_LEVELS = 2, NUM_THREADS = 2 };

typedef struct Table {
    int64_t ints[NUM_INT_COLUMNS][NUM_ROWS];
    double floats[NUM_COLUMNS - NUM_INT_COLUMNS][NUM_ROWS];
    void *columns[NUM_COLUMNS];
    int64_t expected[1 + NUM_SUMS]; /* the count and the sums' bits, from the first run */
} Table;

typedef struct Timing {
    double compile_us, run_us;
} Timing;

typedef struct Worker {
    tjit_context *context;
    Query query;
    pthread_barrier_t *start;
    double started_us, ended_us;
} Worker;

static void require(bool condition, const char *what)
{
    if (!condition) {
        fprintf(stderr, "builder-bench: error: cannot %s\n", what);
        exit(EXIT_FAILURE);
    }
}

static double now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static void keep_least(double *least, double value)
{
    if (!*least || value < *least)
        *least = value;
}

static void fill(Table *table)
{
    uint32_t random = 1;
    for (int column = 0; column < NUM_COLUMNS; column++) {
        bool is_int = column < NUM_INT_COLUMNS;
        table->columns[column] =
            is_int ? (void *)table->ints[column] : table->floats[column - NUM_INT_COLUMNS];
        for (int row = 0; row < NUM_ROWS; row++) {
            random = random * 1664525 + 1013904223;
            if (is_int)
                table->ints[column][row] = random >> 12;
            else
                table->floats[column - NUM_INT_COLUMNS][row] = (random >> 24) / 5.0;
        }
    }
}

static void time_run(QueryFunction *function, Table *table, Timing *timing)
{
    int64_t results[1 + NUM_SUMS];
    require(function, "find the query");
    double started_us = now_us();
    results[0] = function(table->columns, NUM_ROWS, results + 1);
    keep_least(&timing->run_us, now_us() - started_us);
    if (!table->expected[0])
        memcpy(table->expected, results, sizeof results);
    require(results[0] && !memcmp(results, table->expected, sizeof results), "get the same sums");
}

static MlirModule parse_query(MlirContext context)
{
    MlirDialectRegistry registry = mlirDialectRegistryCreate();
    mlirRegisterAllDialects(registry);
    mlirContextAppendDialectRegistry(context, registry);
    mlirDialectRegistryDestroy(registry);
    mlirRegisterAllLLVMTranslations(context);
    char *text;
    size_t length;
    Query query = {.text = open_memstream(&text, &length)};
    require(query.text, "write the query");
    make_query(&query);
    fclose(query.text);
    MlirModule module = mlirModuleCreateParse(context, mlirStringRefCreate(text, length));
    require(!mlirModuleIsNull(module), "parse the query");
    free(text);
    return module;
}

static void time_stock(MlirModule module, Table *table, Timing *timing)
{
    Stock *stock = stock_create();
    require(stock, "make a target machine");
    double started_us = now_us();
    QueryFunction *function = stock_compile(stock, module, "query");
    keep_least(&timing->compile_us, now_us() - started_us);
    time_run(function, table, timing);
    stock_free(stock);
}

static void set_up(Worker *worker)
{
    require(tjit_context_create(NULL, &worker->context) == TJIT_OK &&
                tjit_builder_create(worker->context, &worker->query.builder) == TJIT_OK,
            "make a builder");
    for (int i = 0; i < NUM_OPS; i++)
        require(!tjit_context_op(worker->context, query_op_spellings[i], &worker->query.ops[i]),
                "look up an op");
}

static tjit_module *build(Worker *worker, tjit_level level)
{
    tjit_compile_options options = {.size = sizeof options, .level = level};
    tjit_module *module;
    tjit_builder_reset(worker->query.builder);
    make_query(&worker->query);
    if (tjit_builder_compile(worker->query.builder, &options, &module) != TJIT_OK)
        fprintf(stderr, "%s\n", tjit_context_error(worker->context)->message);
    require(module, "build the query");
    return module;
}

static void time_builder(Worker *worker, tjit_level level, Table *table, Timing *timing)
{
    for (int i = 0; i < COMPILES_A_ROUND; i++) {
        double started_us = now_us();
        tjit_module *module = build(worker, level);
        QueryFunction *function = tjit_module_lookup(module, "query");
        keep_least(&timing->compile_us, now_us() - started_us);
        if (i + 1 == COMPILES_A_ROUND)
            time_run(function, table, timing);
        tjit_module_free(module);
    }
}

static void *work(void *argument)
{
    Worker *worker = argument;
    pthread_barrier_wait(worker->start);
    worker->started_us = now_us();
    for (int i = 0; i < COMPILES_A_ROUND; i++)
        tjit_module_free(build(worker, TJIT_LEVEL_DEFAULT));
    worker->ended_us = now_us();
    return NULL;
}

/* The time for each module, from the first thread's start to the last one's end. */
static double time_threads(Worker *workers, unsigned count)
{
    pthread_barrier_t start;
    pthread_t threads[NUM_THREADS];
    pthread_barrier_init(&start, NULL, count);
    for (unsigned i = 0; i < count; i++) {
        workers[i].start = &start;
        require(!pthread_create(&threads[i], NULL, work, &workers[i]), "start a thread");
    }
    double started_us = 0;
    double ended_us = 0;
    for (unsigned i = 0; i < count; i++) {
        pthread_join(threads[i], NULL);
        keep_least(&started_us, workers[i].started_us);
        ended_us = workers[i].ended_us > ended_us ? workers[i].ended_us : ended_us;
    }
    pthread_barrier_destroy(&start);
    return (ended_us - started_us) / (count * COMPILES_A_ROUND);
}

int main(int argc, char **argv)
{
    static Table table;
    static Worker workers[NUM_THREADS];
    long num_rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 100;
    require(num_rounds > 0, "read the number of rounds");
    fill(&table);
    MlirModule module = parse_query(mlirContextCreateWithThreading(false));
    for (int i = 0; i < NUM_THREADS; i++)
        set_up(&workers[i]);

    Timing stock = {0};
    Timing ours[NUM_LEVELS] = {0};
    double each_us[NUM_THREADS] = {0};
    for (long round = 0; round < num_rounds; round++) {
        for (int i = 0; i < 3; i++) /* so that its caches are as warm as ours */
            time_stock(module, &table, &stock);
        for (int i = 0; i < NUM_LEVELS; i++)
            time_builder(workers, TJIT_O0 + i, &table, &ours[i]);
        for (unsigned i = 0; i < NUM_THREADS; i++)
            keep_least(&each_us[i], time_threads(workers, i + 1));
    }

    printf("%u ops; %d rows\n", workers->query.num_ops, NUM_ROWS);
    printf("%-28s %11s %9s %9s\n", "", "compile, us", "share", "run, us");
    printf("%-28s %11.1f %9s %9.1f\n", "mlir::ExecutionEngine, None", stock.compile_us, "1",
           stock.run_us);
    for (int i = 0; i < NUM_LEVELS; i++)
        printf("builder, -O%-17d %11.1f     1/%-3.0f %9.1f\n", i, ours[i].compile_us,
               stock.compile_us / ours[i].compile_us, ours[i].run_us);
    printf("modules a second at -O1: %.0f on one thread, %.0f on two (%.2fx)\n", 1e6 / each_us[0],
           1e6 / each_us[1], each_us[0] / each_us[1]);
    return 0;
}
