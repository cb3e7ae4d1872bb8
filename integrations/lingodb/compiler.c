/* Keeps a context and a builder warm from query to query, and times each compilation. */
#include "util.h"

#include <time.h>

struct tjit_lingodb_compiler {
    tjit_lingodb_host host;
    tjit_context *context; /* NULL until a query has started it */
    tjit_builder *builder;
    Util util;
    tjit_lingodb_query *query; /* being compiled */
};

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void report(void *user, const tjit_diagnostic *diagnostic)
{
    tjit_lingodb_query *query = ((tjit_lingodb_compiler *)user)->query;
    if (diagnostic->severity == TJIT_SEVERITY_ERROR)
        snprintf(query->error, sizeof query->error, "%s", diagnostic->message);
}

static void *resolve(void *user, const char *name)
{
    return ((tjit_lingodb_compiler *)user)->host.resolve(name);
}

static void stop(tjit_lingodb_compiler *c)
{
    tjit_builder_free(c->builder);
    tjit_context_free(c->context);
    c->builder = NULL;
    c->context = NULL;
}

/* The context may not start the generator, so an op that nothing provides is an error. */
static bool start(tjit_lingodb_compiler *c)
{
    tjit_context_options options = {.size = sizeof options,
                                    .packs = &c->host.pack,
                                    .num_packs = 1,
                                    .report = report,
                                    .resolve = resolve,
                                    .user = c};
    if (tjit_context_create(&options, &c->context) != TJIT_OK ||
        tjit_builder_create(c->context, &c->builder) != TJIT_OK ||
        !tjit_lingodb_util_init(&c->util, c->context, &c->host))
        stop(c);
    return c->context != NULL;
}

tjit_lingodb_compiler *tjit_lingodb_create(const tjit_lingodb_host *host)
{
    tjit_lingodb_compiler *compiler = calloc(1, sizeof *compiler);
    if (compiler)
        compiler->host = *host;
    return compiler;
}

void tjit_lingodb_free(tjit_lingodb_compiler *compiler)
{
    if (compiler)
        stop(compiler);
    free(compiler);
}

tjit_lingodb_query tjit_lingodb_compile(tjit_lingodb_compiler *compiler, MlirModule module)
{
    tjit_lingodb_query query = {.error = "out of memory"};
    double start_ms = now_ms();
    if (!compiler)
        return query;
    compiler->query = &query;
    if (compiler->context || start(compiler)) {
        tjit_builder_reset(compiler->builder);
        tjit_lingodb_util_build(&compiler->util, compiler->context, compiler->builder, module);
        query.build_ms = now_ms() - start_ms;
        tjit_compile_options options = {.size = sizeof options, .entry = "main"};
        if (tjit_builder_compile(compiler->builder, &options, &query.module) == TJIT_OK) {
            query.main = (void (*)(void))tjit_module_lookup(query.module, "main");
            query.error[0] = '\0';
        }
        query.compile_ms = now_ms() - start_ms - query.build_ms;
    }
    compiler->query = NULL;
    return query;
}
