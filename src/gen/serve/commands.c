/* Commands on the user's store: reading it, clearing it, and collecting a pack. */
#include "gen/serve/serve.h"

#include "base/hash.h"
#include "gen/library.h"
#include "gen/pack_writer.h"
#include "store/client.h"
#include "store/folder.h"
#include "target/targets.h"

#include <errno.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LONGEST_LISTED_KEY = 2000 };

typedef struct Survey {
    Folder folder;
    Buffer names; /* uint64_t, in order */
} Survey;

static void note_name(void *names, uint64_t name)
{
    tj_buffer_add(names, &name, sizeof name);
}

static int compare_names(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static bool open_folder(Folder *folder, const char *path)
{
    Diag diag = {.names_flags = true};
    tj_folder_init(folder, path);
    return tj_folder_open(folder, false, &diag) || !tj_gen_complain("%s", diag.message);
}

/* Appends every sound record of the folder, which makes a pack. */
static bool survey(Survey *s, const char *path, Buffer *records)
{
    if (!open_folder(&s->folder, path))
        return false;
    tj_folder_visit(&s->folder, note_name, &s->names);
    size_t count = BUFFER_COUNT(s->names, uint64_t);
    if (count)
        qsort(s->names.at, count, sizeof(uint64_t), compare_names);
    for (size_t i = 0; i < count; i++) {
        Contents contents;
        if (tj_folder_load(&s->folder, BUFFER_ITEMS(s->names, uint64_t)[i], &contents) != LOADED)
            continue;
        tj_buffer_add(records, contents.bytes, tj_record_size(contents.bytes));
        tj_contents_free(&contents);
    }
    tj_folder_close(&s->folder);
    tj_buffer_free(&s->names);
    return true;
}

static const Record *next_record(const Buffer *records, size_t *at)
{
    if (*at == records->size || !tj_record_fits(records->at + *at, records->size - *at))
        return NULL;
    const Record *record = (const Record *)(records->at + *at);
    *at += tj_record_size(record);
    return record;
}

static bool is_for(const Record *record, const Cpu *cpu)
{
    return strncmp(record->flavour.cpu, cpu->name, sizeof record->flavour.cpu) == 0 &&
           record->flavour.answer_version == ANSWER_VERSION;
}

static void add_record(const Record *record, PackWriter *out)
{
    const char *key = tj_record_key(record);
    Buffer name = {0};
    /* A module's key is all its text. */
    if (record->key_bytes > LONGEST_LISTED_KEY || memchr(key, '\n', record->key_bytes) ||
        memchr(key, 0, record->key_bytes))
        tj_buffer_print(&name, "%.*s %016" PRIx64, (int)strcspn(key, " "), key,
                        tj_hash_bytes(key, record->key_bytes));
    else
        tj_buffer_add(&name, key, record->key_bytes);
    const Answer *answer = tj_record_answer(record);
    if (answer->kind == ANSWER_TEMPLATE)
        tj_pack_writer_add(out, ENTRY_TEMPLATES, name.at, name.size, tj_answer_template(answer),
                           answer->template_bytes);
    else
        tj_pack_writer_add(out, ENTRY_BYTES, name.at, name.size, tj_answer_text(answer),
                           answer->text_bytes);
    tj_buffer_free(&name);
}

bool tj_add_records(const Buffer *records, PackWriter *out)
{
    size_t at = 0;
    for (const Record *record; (record = next_record(records, &at));) {
        if (!tj_record_is_sound(record))
            return false;
        if (is_for(record, out->cpu))
            add_record(record, out);
    }
    return at == records->size;
}

bool tj_add_store(const char *folder, PackWriter *out)
{
    Survey s = {0};
    Buffer records = {0};
    bool ok = survey(&s, folder, &records) && tj_add_records(&records, out);
    tj_buffer_free(&records);
    return ok;
}

int tj_command_store_info(const char *folder)
{
    Folder store;
    tjit_store_info info;
    if (!open_folder(&store, folder))
        return EXIT_FAILURE;
    tj_folder_describe(&store, &info);
    tj_folder_close(&store);
    printf("folder: %s\nversion: %" PRIu64 "\nrecords: %" PRIu64 "\nof other versions: %" PRIu64
           "\ndamaged: %" PRIu64 "\nbytes: %" PRIu64 "\nlimit: %" PRIu64 "\n",
           info.folder, info.version, info.num_records, info.num_of_other_versions,
           info.num_damaged, info.size_bytes, info.limit_bytes);
    return EXIT_SUCCESS;
}

int tj_command_clear_store(const char *folder)
{
    Folder store;
    Diag diag = {.names_flags = true};
    tj_folder_init(&store, folder);
    return tj_folder_clear(&store, &diag) ? EXIT_SUCCESS : tj_gen_complain("%s", diag.message);
}

/* Returns the exit status, or -1. Its errors go to `errors_fd`. */
static int run(char *const *arguments, int errors_fd)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, errors_fd, STDERR_FILENO);
    pid_t child;
    int status = 0;
    int error = posix_spawn(&child, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        tj_gen_complain("cannot start %s: %s", arguments[0], strerror(error));
    return !error && waitpid(child, &status, 0) == child ? status : -1;
}

/* A program may need more than a lower level has. The pack then holds what such a machine needs to
 * say so. */
static bool run_for_lower_level(char *const *arguments)
{
    int fd = memfd_create("errors", MFD_CLOEXEC);
    if (fd < 0)
        return !tj_gen_complain("cannot make a temporary file: %s", strerror(errno));
    bool ok = run(arguments, fd) == 0;
    char errors[4096] = "";
    bool has_errors = pread(fd, errors, sizeof errors - 1, 0) > 0;
    close(fd);
    if (has_errors && strstr(errors, "needs the CPU feature"))
        return true;
    (void)fputs(errors, stderr);
    return ok;
}

/* Compiling a program into an empty store leaves there exactly what it needs. */
static bool compile_into(const char *folder, const PackRequest *request, const Cpu *cpu,
                         const char *program)
{
    char runner[PATH_MAX];
    if (!tj_find_program("mlir-tjit", runner))
        return !tj_gen_complain("--pack needs mlir-tjit, beside this program or on PATH");
    /* With every feature that the level can have, which changes no key and no answer. */
    char name[sizeof((Flavour *)0)->cpu + MAX_FEATURES_TEXT];
    const CpuFamily *family = tj_target_named(cpu->target)->cpus;
    tj_spell_features(family, stpcpy(name, cpu->name), tj_features_within(family, cpu));
    const char *fixed[] = {runner,     program,     "--compile-only", "--store", folder,
                           "--target", cpu->target, "--cpu",          name};
    Buffer arguments = {0};
    tj_buffer_add(&arguments, (const void *)fixed, sizeof fixed);
    tj_buffer_add(&arguments, request->flags.at, request->flags.size);
    tj_buffer_add(&arguments, NULL, sizeof(char *));
    bool ok = cpu == &family->levels[family->num_levels - 1]
                  ? run(BUFFER_ITEMS(arguments, char *), STDERR_FILENO) == 0
                  : run_for_lower_level(BUFFER_ITEMS(arguments, char *));
    tj_buffer_free(&arguments);
    return ok;
}

static bool fill_folder(const char *folder, const PackRequest *request)
{
    const Target *target = tj_target_named(request->target);
    if (!target)
        return !tj_gen_complain("unknown target '%s'; use " TJ_TARGET_NAMES, request->target);
    setenv("TJIT_STORE_LIMIT", "1e9", 1);
    for (unsigned level = target->cpus->num_levels; level--;)
        for (size_t i = 0; i < request->num_programs; i++)
            if (!compile_into(folder, request, &target->cpus->levels[level], request->programs[i]))
                return false;
    return true;
}

/* The digest of the user's dialects depends on their files' dates, and so do the records' names.
 * A pack needs neither, and without them the same programs give the same bytes. */
static int compare_records(const void *left, const void *right)
{
    return compare_names(&(*(const Record *const *)left)->checksum,
                         &(*(const Record *const *)right)->checksum);
}

static bool write_pack(const Buffer *records, const char *path)
{
    Buffer order = {0};
    size_t at = 0;
    for (Record *record; (record = (Record *)next_record(records, &at));) {
        record->extensions = 0;
        tj_record_seal(record);
        tj_buffer_add(&order, (const void *)&record, sizeof(Record *));
    }
    size_t count = BUFFER_COUNT(order, Record *);
    if (count)
        qsort(order.at, count, sizeof(Record *), compare_records);
    Buffer pack = {0};
    for (size_t i = 0; i < count; i++) {
        const Record *record = BUFFER_ITEMS(order, Record *)[i];
        tj_buffer_add(&pack, record, tj_record_size(record));
    }
    bool ok = tj_gen_write_file(path, pack.size ? pack.at : "", pack.size) ||
              !tj_gen_complain("cannot write %s: %s", path, strerror(errno));
    tj_buffer_free(&order);
    tj_buffer_free(&pack);
    return ok;
}

int tj_command_pack(const PackRequest *request)
{
    if (!request->output || !request->num_programs)
        return tj_gen_complain("say mlir-tjit-gen --pack PROGRAM... -o PACK");
    Buffer folder = {0};
    tj_buffer_print(&folder, "%s.XXXXXX", request->output);
    if (!mkdtemp(folder.at)) {
        tj_buffer_free(&folder);
        return tj_gen_complain("cannot write %s: %s", request->output, strerror(errno));
    }
    Survey s = {0};
    Buffer records = {0};
    bool ok = fill_folder(folder.at, request) && survey(&s, folder.at, &records) &&
              write_pack(&records, request->output);
    tj_command_clear_store(folder.at);
    rmdir(folder.at);
    tj_buffer_free(&records);
    tj_buffer_free(&folder);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
