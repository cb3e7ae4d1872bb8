/* The libFuzzer target for saved modules. An input that starts as one does is loaded, with its size
 * and checksum set right first, or no change would get past them. Any other is a program's text,
 * which is saved and must then load. */
#include "harness.h"

#include "base/pages.h"
#include "saved/format.h"
#include "saved/saved.h"
#include "target/targets.h"

#include <stdlib.h>

/* A few bytes may ask for a global of any size, as a few of text may. */
enum { MAX_MAPPED_BYTES = 16 << 20, MAX_FILE_BYTES = 1 << 20 };

static struct {
    _Alignas(4096) uint8_t bytes[MAX_FILE_BYTES];
    size_t size_bytes;
    bool is_too_large;
    bool is_inert; /* loading and freeing it runs none of its code, and opens no library */
} file;

static bool is_saved(Input input)
{
    return input.size_bytes >= sizeof(SavedHeader) + SAVED_WORD_BYTES &&
           *input.bytes == (uint8_t)*TJIT_SAVED_MAGIC;
}

static void seal(Input input)
{
    size_t end = input.size_bytes / SAVED_WORD_BYTES * SAVED_WORD_BYTES - SAVED_WORD_BYTES;
    uint64_t size_bytes = file.size_bytes = end + SAVED_WORD_BYTES;
    memcpy(file.bytes, input.bytes, end);
    memcpy(file.bytes + offsetof(SavedHeader, size_bytes), &size_bytes, sizeof size_bytes);
    uint64_t checksum = tj_saved_checksum(0, file.bytes, end);
    memcpy(file.bytes + end, &checksum, sizeof checksum);
}

/* False if it is not for this target, or is damaged. */
static bool survey(const Target *target, const Cpu *cpu)
{
    Arena arena = {.diag = &(Diag){0}};
    Module module = {.arena = &arena, .target = target, .cpu = cpu};
    Image image;
    Restored restored;
    Layout layout;
    LoadRequest request = {file.bytes, file.size_bytes, .is_lent = true};
    bool is_sound = tj_module_reset(&module) &&
                    tj_read_saved(&request, &module, &image, &restored) &&
                    tj_lay_out(&layout, &module, &image, &arena);
    for (Section section = 0; is_sound && section < NUM_SECTIONS; section++)
        file.is_too_large |= layout.size_bytes[section] + layout.align_bytes > MAX_MAPPED_BYTES;
    file.is_inert = is_sound && !restored.saved.libraries.count && !restored.saved.profile &&
                    !module.num_initializers && !module.destructors.count &&
                    !module.thread_descriptors;
    tj_pages_free(tj_arena_take_pages(&arena));
    tj_arena_free(&arena);
    return is_sound;
}

/* A file suits one target, so only that one's outcomes are alike at every level. */
void fuzz_prepare(Input input, tjit_context_options *options)
{
    file.is_too_large = file.is_inert = false;
    options->threads = 2;
    if (!is_saved(input))
        return;
    seal(input);
    for (const Target *const *target = tj_targets; *target; target++) {
        options->target = (*target)->name;
        options->cpu = (*target)->cpus->levels->name;
        if (survey(*target, (*target)->cpus->levels) ||
            memmem(input.bytes, input.size_bytes, options->target, strlen(options->target)))
            return;
    }
}

static void keep(void *user, tjit_dump kind, const void *bytes, size_t size_bytes)
{
    (void)user, (void)kind;
    file.is_too_large |= size_bytes > sizeof file.bytes - file.size_bytes;
    if (!file.is_too_large) {
        memcpy(file.bytes + file.size_bytes, bytes, size_bytes);
        file.size_bytes += size_bytes;
    }
}

static tjit_status save(Input input, tjit_context *context, tjit_level level)
{
    tjit_module *module;
    tjit_compile_options options = {.size = sizeof options,
                                    .flags = TJIT_COMPILE_ONLY | TJIT_COMPILE_PLACES,
                                    .level = level,
                                    .dumps = TJIT_DUMP_SAVED,
                                    .dump = keep};
    file.size_bytes = 0;
    tjit_status status =
        tjit_compile(context, (const char *)input.bytes, input.size_bytes, &options, &module);
    tjit_module_free(module);
    return status;
}

/* With its places, if it has any. */
static tjit_status load(tjit_context *context, tjit_compile_options *options, tjit_module **module)
{
    tjit_status status = tjit_load(context, file.bytes, file.size_bytes, options, module);
    if (status == TJIT_ERR_UNSUPPORTED && strstr(tjit_context_error(context)->message, "places")) {
        options->flags &= ~(uint64_t)TJIT_COMPILE_PLACES;
        status = tjit_load(context, file.bytes, file.size_bytes, options, module);
    }
    return status;
}

tjit_status fuzz_compile(Input input, tjit_context *context, const tjit_compile_options *options,
                         tjit_module **module)
{
    tjit_status status = is_saved(input) ? TJIT_OK : save(input, context, options->level);
    if (status || file.is_too_large)
        return status ? status : TJIT_ERR_RANGE;
    tjit_compile_options loading = {.size = sizeof loading,
                                    .flags = options->flags | TJIT_COMPILE_PLACES |
                                             (file.is_inert ? 0 : TJIT_COMPILE_ONLY) |
                                             (options->level > TJIT_O1 ? TJIT_COMPILE_LENT : 0)};
    status = load(context, &loading, module);
    return !status || status == TJIT_ERR_MEMORY || is_saved(input) ? status : TJIT_ERR_INTERNAL;
}
