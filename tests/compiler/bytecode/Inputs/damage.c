/* Compiles a bytecode file cut at every length, and with each byte changed. Each copy ends at a
 * page that cannot be read. It fails if an error is not one that bad input should give. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <tjit.h>

enum { MAGIC_BYTES = 4, ROOM_BYTES = 1 << 16 };

typedef struct Tally {
    unsigned num_compiled, num_refused;
} Tally;

static void *resolve_anything(void *user, const char *name)
{
    (void)user, (void)name;
    return (void *)abort;
}

static void attempt(tjit_context *context, const char *bytes, size_t size_bytes, Tally *tally)
{
    tjit_compile_options options = {.size = sizeof options, .level = TJIT_O0};
    tjit_module *module;
    tjit_status status = tjit_compile(context, bytes, size_bytes, &options, &module);
    if (status == TJIT_ERR_INTERNAL || status == TJIT_ERR_MEMORY) {
        printf("status %d: %s\n", (int)status, tjit_context_error(context)->message);
        exit(EXIT_FAILURE);
    }
    tally->num_compiled += !status;
    tally->num_refused += !!status;
    tjit_module_free(module);
}

int main(int argc, char **argv)
{
    static char whole[ROOM_BYTES];
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    if (!file)
        return EXIT_FAILURE;
    size_t size_bytes = fread(whole, 1, sizeof whole, file);
    (void)fclose(file);
    char *room = mmap(NULL, (size_t)2 * ROOM_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    tjit_context_options options = {
        .size = sizeof options, .store = "/dev/null", .resolve = resolve_anything};
    tjit_context *context;
    if (room == MAP_FAILED || mprotect(room, ROOM_BYTES, PROT_READ | PROT_WRITE) ||
        tjit_context_create(&options, &context))
        return EXIT_FAILURE;
    Tally cut = {0}, changed = {0};
    char *end = room + ROOM_BYTES;
    for (size_t length = MAGIC_BYTES; length < size_bytes; length++)
        attempt(context, memcpy(end - length, whole, length), length, &cut);
    for (size_t at = MAGIC_BYTES; at < size_bytes; at++) {
        const char changes[] = {0, (char)0xFF, (char)(whole[at] + 2), (char)(whole[at] ^ 1)};
        for (size_t i = 0; i < sizeof changes; i++) {
            char *copy = memcpy(end - size_bytes, whole, size_bytes);
            copy[at] = changes[i];
            attempt(context, copy, size_bytes, &changed);
        }
    }
    printf("cut: %u compile, %u are refused\n", cut.num_compiled, cut.num_refused);
    printf("changed: %u compile, %u are refused\n", changed.num_compiled, changed.num_refused);
    tjit_context_free(context);
    return EXIT_SUCCESS;
}
