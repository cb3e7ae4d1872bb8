/* Linked with --wrap, this gives a program the module that comes from its builder's text, in place
 * of the builder's own. The latest text is left in $DUMP. */
#include "../../../unit/expect.h"
#include "tjit.h"

#include <string.h>

// NOLINTBEGIN(bugprone-reserved-identifier, misc-use-internal-linkage)
__typeof__(tjit_builder_create) __real_tjit_builder_create, __wrap_tjit_builder_create;
__typeof__(tjit_builder_compile) __real_tjit_builder_compile, __wrap_tjit_builder_compile;

static struct {
    tjit_builder *builder;
    tjit_context *context;
} made[64];
static size_t num_made;

tjit_status __wrap_tjit_builder_create(tjit_context *context, tjit_builder **out)
{
    tjit_status status = __real_tjit_builder_create(context, out);
    if (status == TJIT_OK) {
        tjit_builder_keep_text(*out, 1);
        EXPECT(num_made < sizeof made / sizeof *made);
        made[num_made].builder = *out;
        made[num_made++].context = context;
    }
    return status;
}

static tjit_context *context_of(const tjit_builder *builder)
{
    size_t i = num_made;
    while (made[--i].builder != builder)
        EXPECT(i);
    return made[i].context;
}

static void write_text(void *stream, tjit_dump kind, const void *bytes, size_t size_bytes)
{
    EXPECT(kind == TJIT_DUMP_MLIR && fwrite(bytes, size_bytes, 1, stream) == 1);
}

tjit_status __wrap_tjit_builder_compile(tjit_builder *builder, const tjit_compile_options *given,
                                        tjit_module **out)
{
    char *text;
    size_t length;
    tjit_compile_options options = given ? *given : (tjit_compile_options){.size = sizeof options};
    options.dumps = TJIT_DUMP_MLIR;
    options.dump = write_text;
    EXPECT((options.user = open_memstream(&text, &length)));
    tjit_status status = __real_tjit_builder_compile(builder, &options, out);
    EXPECT(fclose(options.user) == 0);
    if (status == TJIT_OK) {
        const char *path = getenv("DUMP");
        FILE *file = path ? fopen(path, "we") : NULL;
        EXPECT(file && fwrite(text, length, 1, file) == 1 && fclose(file) == 0);
        tjit_context *context = context_of(builder);
        tjit_stats stats = *tjit_module_stats(*out); /* the text has other ops */
        tjit_module_free(*out);
        if (tjit_compile(context, text, length, given, out) != TJIT_OK) {
            const tjit_diagnostic *error = tjit_context_error(context);
            fprintf(stderr, "%s:%u: %s\n%s\n", path, error->place.line, error->message,
                    error->place.excerpt);
            exit(EXIT_FAILURE);
        }
        *(tjit_stats *)tjit_module_stats(*out) = stats;
    }
    free(text);
    return status;
}
// NOLINTEND(bugprone-reserved-identifier, misc-use-internal-linkage)
