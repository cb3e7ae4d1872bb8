/* Cancels a running query. The query looks at a flag before each batch of rows, and returns.
 *
 *   cc cancel.c $(pkg-config --cflags --libs tjit)        or        cmake -B build
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>
#include <tjit.h>

enum { BATCH_ROWS = 4096, CANCELLED = -1 };

typedef int64_t Query(int64_t num_batches, atomic_int *is_cancelled);

static tjit_op poll_flag, differs, add;

/* The load is atomic, or it could be moved out of the loop. */
static void return_if_cancelled(tjit_builder *b, tjit_value flag)
{
    tjit_value is_set = tjit_build_unary(b, poll_flag, TJIT_TYPE_I32, flag);
    tjit_build_if(b, tjit_build_binary(b, differs, is_set, tjit_build_int(b, TJIT_TYPE_I32, 0)));
    tjit_build_return(b, tjit_build_int(b, TJIT_TYPE_I64, CANCELLED));
    tjit_build_end(b, NULL, 0);
}

/* Sums the rows' numbers within their batches. */
static void build_query(tjit_builder *b)
{
    const tjit_type i64 = TJIT_TYPE_I64, params[] = {i64, TJIT_TYPE_POINTER};
    tjit_block entry = tjit_build_function(b, tjit_build_declare(b, "query", 0, i64, params, 2));
    tjit_value zero = tjit_build_int(b, i64, 0), one = tjit_build_int(b, i64, 1);

    tjit_block batch = tjit_build_for(b, zero, tjit_build_argument(b, entry, 0), one, &zero, 1);
    return_if_cancelled(b, tjit_build_argument(b, entry, 1));
    tjit_value sum = tjit_build_argument(b, batch, 1);
    tjit_block row = tjit_build_for(b, zero, tjit_build_int(b, i64, BATCH_ROWS), one, &sum, 1);
    sum = tjit_build_binary(b, add, tjit_build_argument(b, row, 1), tjit_build_argument(b, row, 0));
    sum = tjit_build_argument(b, tjit_build_end(b, &sum, 1), 0);

    tjit_build_return(b, tjit_build_argument(b, tjit_build_end(b, &sum, 1), 0));
}

/* A signal handler could do the same. */
static void *cancel_soon(void *is_cancelled)
{
    nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    atomic_store((atomic_int *)is_cancelled, 1);
    return NULL;
}

static int run(Query *query)
{
    atomic_int is_cancelled = 0;
    pthread_t watchdog;
    printf("short query: %lld\n", (long long)query(2, &is_cancelled));
    if (pthread_create(&watchdog, NULL, cancel_soon, &is_cancelled) != 0)
        return 1;
    puts(query(INT64_MAX, &is_cancelled) == CANCELLED ? "endless query: cancelled" : "finished");
    return pthread_join(watchdog, NULL);
}

int main(void)
{
    tjit_context *context;
    tjit_builder *builder;
    tjit_module *module = NULL;
    if (tjit_context_create(NULL, &context) != TJIT_OK)
        return 1;
    int failed = tjit_builder_create(context, &builder) ||
                 tjit_context_op(context, "llvm.load monotonic", &poll_flag) ||
                 tjit_context_op(context, "arith.cmpi ne", &differs) ||
                 tjit_context_op(context, "arith.addi", &add);
    if (!failed) {
        build_query(builder);
        failed = tjit_builder_compile(builder, NULL, &module) != TJIT_OK;
    }
    if (failed)
        fprintf(stderr, "%s\n", tjit_context_error(context)->message);
    else
        failed = run(tjit_module_lookup(module, "query"));
    tjit_module_free(module);
    tjit_builder_free(builder);
    tjit_context_free(context);
    return failed;
}
