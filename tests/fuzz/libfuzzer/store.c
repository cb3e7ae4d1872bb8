/* The libFuzzer target for stored templates. Its input is a program, zeros up to a multiple of 8,
 * and the records that the program needs. They reach the library as a pack or as a store's folder.
 * Their checksums are set right first, or no change would get past them. An input that is a
 * template library is checked and walked instead, as the generator does it. */
#include "harness.h"

#include "base/hash.h"
#include "store/check.h"
#include "store/folder.h"
#include "template/pack.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static Folder folder = {.fd = -1};

static size_t text_length(Input input)
{
    return strnlen((const char *)input.bytes, input.size_bytes);
}

static size_t records_offset(Input input)
{
    size_t offset = tj_pack_padded(text_length(input) + 1);
    return offset < input.size_bytes ? offset : input.size_bytes;
}

static void remove_folder(void)
{
    tj_folder_trim(&folder, 0);
    rmdir(folder.path);
}

static void empty_folder(void)
{
    if (folder.fd < 0) {
        tj_folder_init(&folder, "/dev/shm/tjit-fuzz-XXXXXX");
        if (!mkdtemp(folder.path) || !tj_folder_open(&folder, false, &(Diag){0}) ||
            atexit(remove_folder))
            abort();
    }
    tj_folder_trim(&folder, 0);
}

static void walk_library(Pack *pack, size_t size_bytes)
{
    if (size_bytes >= sizeof *pack) {
        pack->size_bytes = (uint32_t)size_bytes;
        pack->checksum = tj_pack_checksum(pack);
    }
    if (tj_pack_check(pack, size_bytes))
        return;
    static volatile uint64_t sum;
    for (const PackEntry *entry = NULL; (entry = tj_pack_next(pack, entry));)
        for (const Template *t = tj_pack_find(pack, entry->key, entry->key_bytes); t;
             t = tj_template_next(t))
            sum += tj_hash_bytes(t, t->size_bytes) + strlen(tj_template_text(t));
}

/* Seals each record, saves it if `to_folder`, and chooses the CPU of the first. */
static void take_records(char *bytes, size_t size_bytes, bool to_folder,
                         tjit_context_options *options)
{
    for (size_t at = 0; tj_record_fits(bytes + at, size_bytes - at);) {
        Record *record = (Record *)(bytes + at);
        tj_record_seal(record);
        const Cpu *cpu;
        for (unsigned i = 0; !at && (cpu = tj_nth_cpu(i)); i++) {
            if (strncmp(record->flavour.cpu, cpu->name, sizeof record->flavour.cpu) == 0) {
                options->target = cpu->target;
                options->cpu = cpu->name;
            }
        }
        if (to_folder)
            tj_folder_save(&folder,
                           tj_record_name(tj_record_key(record), record->key_bytes,
                                          &record->flavour, record->extensions),
                           record);
        at += tj_record_size(record);
    }
}

static const char *write_pack(const char *bytes, size_t size_bytes)
{
    static int file;
    static char path[32];
    if (!file) {
        file = memfd_create("pack", 0);
        (void)snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    }
    if (ftruncate(file, 0) != 0 || pwrite(file, bytes, size_bytes, 0) != (ssize_t)size_bytes)
        abort();
    return path;
}

void fuzz_prepare(Input input, tjit_context_options *options)
{
    static const char *pack;
    bool is_library = input.size_bytes >= 8 && memcmp(input.bytes, TJ_PACK_MAGIC, 8) == 0;
    size_t offset = is_library ? 0 : records_offset(input);
    size_t size_bytes = input.size_bytes - offset;
    char *copy = malloc(size_bytes);
    if (!copy)
        abort();
    memcpy(copy, input.bytes + offset, size_bytes);
    /* Each CPU has records of its own, so only one CPU's outcomes are alike at every level. */
    options->target = "x86_64";
    options->cpu = "x86-64-v3";
    if (is_library) {
        walk_library((Pack *)copy, size_bytes);
    } else if (tj_hash_bytes(copy, size_bytes) % 4 == 0) {
        empty_folder();
        take_records(copy, size_bytes, true, options);
        options->store = folder.path;
    } else {
        take_records(copy, size_bytes, false, options);
        pack = write_pack(copy, size_bytes);
        options->packs = &pack;
        options->num_packs = 1;
    }
    free(copy);
}

tjit_status fuzz_compile(Input input, tjit_context *context, const tjit_compile_options *options,
                         tjit_module **module)
{
    return tjit_compile(context, (const char *)input.bytes, text_length(input), options, module);
}

/* A record that moves or loses its key is never looked at, so mostly a few bytes of an answer
 * change in place, and more often near its start, where its sizes and operands are. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size_bytes, size_t max_bytes, unsigned seed)
{
    size_t at = records_offset((Input){bytes, size_bytes});
    Record record = {0};
    size_t answer = 0;
    for (; size_bytes - at >= sizeof record && (!answer || rand_r(&seed) % 2);) {
        memcpy(&record, bytes + at, sizeof record);
        if (!tj_record_fits(&record, size_bytes - at))
            return LLVMFuzzerMutate(bytes, size_bytes, max_bytes);
        answer = at + sizeof record;
        at += tj_record_size(&record);
    }
    size_t span = rand_r(&seed) % 2 && record.answer_bytes > 192 ? 192 : record.answer_bytes;
    if (span < 8 || rand_r(&seed) % 8 == 0)
        return LLVMFuzzerMutate(bytes, size_bytes, max_bytes);
    size_t width = (size_t)1 << rand_r(&seed) % 4;
    LLVMFuzzerMutate(bytes + answer + (size_t)rand_r(&seed) % (span / width) * width, width, width);
    return size_bytes;
}
