/* Looks for a key in each place that may have it, cheapest first, and keeps what is generated. */
#include "store/store.h"

#include "base/hash.h"
#include "store/builtin.h"
#include "store/client.h"
#include "store/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NUM_BUCKETS = 256 };

/* A record, or a pack of them, in memory. */
typedef struct Held {
    struct Held *next;
    uint64_t name;
    Contents contents;
} Held;

struct Store {
    const Target *target;
    const Cpu *cpu;
    const Pack *builtin;
    StoreOptions options; /* with strings of its own, and no packs */
    Flavour flavour;
    uint64_t extensions;
    Passes passes;
    uint32_t questions, misses;
    unsigned features;         /* that its CPU is sure to have */
    unsigned assumed_features; /* that an op may ask for as well */
    bool has_saved, has_warned, has_generator;
    Held *packs, *transient;
    Held **buckets; /* NULL until the first question */
    Client client;
    Folder folder;
    char generator[PATH_MAX];
    tjit_store_info info;
};

static bool out_of_memory(Diag *diag)
{
    return tj_fail(diag, TJIT_ERR_MEMORY, TJ_NO_SOURCE, "out of memory");
}

/* One fault tends to bring many, so only the first is told. */
__attribute__((format(printf, 2, 3))) static void warn(Store *store, const char *format, ...)
{
    if (store->has_warned || !store->options.warn)
        return;
    store->has_warned = true;
    char message[PATH_MAX + 256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    store->options.warn(store->options.user, message);
}

/* Takes `contents`, even when it fails. */
static bool hold(Held **list, uint64_t name, Contents contents, Diag *diag)
{
    Held *held = malloc(sizeof *held);
    if (!held) {
        tj_contents_free(&contents);
        return out_of_memory(diag);
    }
    *held = (Held){*list, name, contents};
    *list = held;
    return true;
}

static void release(Held **list)
{
    while (*list) {
        Held *held = *list;
        *list = held->next;
        tj_contents_free(&held->contents);
        free(held);
    }
}

/* What a user's dialect means may change with any edit of its files, so they are in its digest. */
static bool add_extension(Store *store, const char *flag, const char *value, Diag *diag)
{
    char *whole;
    if (asprintf(&whole, "%s%s", flag, value) < 0)
        return out_of_memory(diag);
    ((const char **)store->options.extensions)[store->options.num_extensions++] = whole;
    store->extensions = tj_hash_mix(store->extensions, tj_hash_bytes(whole, strlen(whole)));
    const char *equals = strchr(whole, '=');
    if (equals)
        store->extensions = tj_digest_file(store->extensions, AT_FDCWD, equals + 1);
    return true;
}

static bool add_flag(Store *store, const char *flag, Diag *diag)
{
    if (!tj_is_passes_flag(flag))
        return add_extension(store, "", flag, diag);
    store->extensions = tj_digest_files_of_passes(store->extensions, flag);
    return store->passes.scope == PASSES_ON_MODULE || add_extension(store, "", flag, diag);
}

static bool check_pack(const Contents *pack, const char *path, Diag *diag)
{
    for (size_t at = 0; at < pack->size_bytes;) {
        const Record *record = (const Record *)((const char *)pack->bytes + at);
        bool fits = tj_record_fits(record, pack->size_bytes - at);
        bool is_of_other_version = tj_record_is_of_other_version(record, pack->size_bytes - at);
        if (!fits || is_of_other_version)
            return tj_fail(diag, TJIT_ERR_STORE, TJ_NO_SOURCE,
                           "the template pack '%s' is %s: make it again with mlir-tjit-gen --pack",
                           path, is_of_other_version ? "from another version" : "damaged");
        at += tj_record_size(record);
    }
    return true;
}

static bool add_pack(Store *store, const char *path, Diag *diag)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    Contents pack;
    bool is_read =
        fd >= 0 && fstat(fd, &status) == 0 && tj_contents_read(fd, (size_t)status.st_size, &pack);
    int reason = errno;
    if (fd >= 0)
        close(fd);
    if (!is_read && reason == ENOMEM)
        return out_of_memory(diag);
    if (!is_read)
        return tj_fail(diag, TJIT_ERR_STORE, TJ_NO_SOURCE, "cannot read the templates '%s': %s",
                       path, strerror(reason));
    /* No text starts with the magic number's first byte. */
    if (!pack.size_bytes || *(const char *)pack.bytes == RECORD_MAGIC[0])
        return hold(&store->packs, 0, pack, diag) && check_pack(&pack, path, diag);
    tj_contents_free(&pack);
    return add_extension(store, "--templates=", path, diag);
}

static bool copy_options(Store *store, const StoreOptions *options, Diag *diag)
{
    StoreOptions *own = &store->options;
    *own = (StoreOptions){.no_generate = options->no_generate,
                          .warn = options->warn,
                          .progress = options->progress,
                          .user = options->user};
    size_t most = options->num_extensions + options->num_packs;
    own->generator = options->generator ? strdup(options->generator) : NULL;
    own->extensions = most ? (const char **)calloc(most, sizeof *own->extensions) : NULL;
    if ((options->generator && !own->generator) || (most && !own->extensions))
        return out_of_memory(diag);
    if (!tj_passes_collect(&store->passes, options->extensions, options->num_extensions))
        return out_of_memory(diag);
    for (size_t i = 0; i < options->num_extensions; i++)
        if (!add_flag(store, options->extensions[i], diag))
            return false;
    for (size_t i = 0; i < options->num_packs; i++)
        if (!add_pack(store, options->packs[i], diag))
            return false;
    return true;
}

static void refuse_cpu(const StoreOptions *options, Diag *diag)
{
    const CpuFamily *family = options->target->cpus;
    char levels[MAX_LEVELS_TEXT];
    char features[MAX_FEATURES_TEXT];
    tj_spell_levels(family, levels);
    tj_spell_features(family, features, family->all_features);
    if (!family->all_features)
        tj_fail(diag, TJIT_ERR_ARGUMENT, TJ_NO_SOURCE,
                "there are no templates for the CPU '%s' on %s: use %s", options->cpu,
                options->target->name, levels);
    else
        tj_fail(
            diag, TJIT_ERR_ARGUMENT, TJ_NO_SOURCE,
            "there are no templates for the CPU '%s' on %s: use %s, with features as in %s%s, from "
            "%s",
            options->cpu, options->target->name, levels, family->levels[0].name,
            family->feature_example, features);
}

Store *tj_store_open(const StoreOptions *options, Diag *diag)
{
    const Target *target = options->target;
    const Cpu *cpu = tj_cpu(target->cpus, options->cpu);
    unsigned features;
    if (!cpu || !tj_cpu_features(target->cpus, options->cpu, &features)) {
        refuse_cpu(options, diag);
        return NULL;
    }
    const Pack *builtin = tj_builtin_pack(cpu);
    if (!builtin) {
        tj_fail(diag, TJIT_ERR_UNSUPPORTED, TJ_NO_SOURCE,
                "this build has no templates for %s; build it without TJIT_ONE_TARGET",
                target->name);
        return NULL;
    }
    /* Not cleared whole: its paths would touch two more pages at every start. */
    Store *store = malloc(sizeof *store);
    if (!store) {
        out_of_memory(diag);
        return NULL;
    }
    memset(store, 0, offsetof(Store, folder));
    store->features = features;
    if (!tj_names_level(options->cpu) && target->cpus != &TJ_HOST(cpus))
        store->assumed_features = target->cpus->assumed_features;
    store->target = target;
    store->cpu = cpu;
    store->builtin = builtin;
    store->flavour.answer_version = ANSWER_VERSION;
    strncpy(store->flavour.target, cpu->target, sizeof store->flavour.target - 1);
    strncpy(store->flavour.cpu, tj_cpu_of_templates(cpu)->name, sizeof store->flavour.cpu - 1);
    store->client = (Client){.options = &store->options, .flavour = &store->flavour};
    tj_folder_init(&store->folder, options->folder);
    if (copy_options(store, options, diag))
        return store;
    tj_store_close(store);
    return NULL;
}

void tj_store_close(Store *store)
{
    if (!store)
        return;
    tj_store_end_module(store);
    tj_folder_close(&store->folder);
    release(&store->packs);
    for (size_t i = 0; store->buckets && i < NUM_BUCKETS; i++)
        release(&store->buckets[i]);
    free((void *)store->buckets);
    for (size_t i = 0; i < store->options.num_extensions; i++)
        free((void *)store->options.extensions[i]);
    free((void *)store->options.extensions);
    free((void *)store->options.generator);
    free(store->passes.flags);
    free(store);
}

bool tj_store_new_module(Store *store, Module *module, Arena *arena)
{
    module->arena = arena;
    module->platform = (Platform){store->target->name, store->builtin, store->features,
                                  store->cpu->vector_bytes, tj_place_signature};
    module->target = store->target;
    module->cpu = store->cpu;
    module->store = store;
    return tj_module_reset(module);
}

const Pack *tj_store_library(const Store *store)
{
    return store->builtin;
}

const Template *tj_store_find(Store *store, const char *key, size_t length)
{
    return tj_pack_find(store->builtin, key, length);
}

static bool serves(const Store *store, const Record *record, const Question *question)
{
    return tj_record_has_key(record, question->key, question->key_bytes) &&
           memcmp(&record->flavour, &store->flavour, sizeof store->flavour) == 0;
}

static const Record *find_held(const Store *store, const Held *list, uint64_t name,
                               const Question *question)
{
    for (; list; list = list->next)
        if (list->name == name && serves(store, list->contents.bytes, question))
            return list->contents.bytes;
    return NULL;
}

/* A pack stands in for the dialects that made it, so their digest is not compared. */
static const Record *find_packed(Store *store, const Question *question)
{
    for (const Held *pack = store->packs; pack; pack = pack->next) {
        const char *at = pack->contents.bytes;
        for (const char *end = at + pack->contents.size_bytes; at < end;) {
            const Record *record = (const Record *)at;
            at += tj_record_size(record);
            if (!serves(store, record, question))
                continue;
            if (tj_record_is_sound(record))
                return record;
            warn(store, "a template pack is damaged; its template for %s is not used",
                 question->what);
        }
    }
    return NULL;
}

static const Record *load(Store *store, Held **list, uint64_t name, const Question *question,
                          Diag *diag)
{
    Contents contents;
    Loaded loaded = tj_folder_load(&store->folder, name, &contents);
    if (loaded == LOADED_NO_MEMORY)
        out_of_memory(diag);
    if (loaded == LOADED_NOTHING || loaded == LOADED_NO_MEMORY)
        return NULL;
    if (loaded == LOADED) {
        const Record *record = contents.bytes;
        if (serves(store, record, question) && record->extensions == store->extensions)
            return hold(list, name, contents, diag) ? record : NULL;
        tj_contents_free(&contents);
    }
    warn(store, "the template store '%s' has damaged files, which are not used",
         store->folder.path);
    return NULL;
}

static bool save(Store *store, uint64_t name, const Record *record, Diag *diag)
{
    if (!tj_folder_open(&store->folder, true, diag))
        return false;
    if (!tj_folder_admits(tj_record_size(record)))
        warn(store, "a record is larger than TJIT_STORE_LIMIT, so every run will generate it");
    else if (store->folder.fd >= 0 && tj_folder_save(&store->folder, name, record))
        store->has_saved = true;
    else if (store->folder.path[0])
        warn(store, "cannot write to the template store '%s' (%s), so every run will generate",
             store->folder.path, strerror(errno));
    else
        warn(store,
             "there is no home folder for the template store, so every run will generate: "
             "name a folder with %s",
             tj_option(diag, OPTION_STORE));
    return true;
}

static const Record *generate(Store *store, Held **list, uint64_t name, const Question *question,
                              Diag *diag)
{
    store->misses++;
    if (store->options.no_generate) {
        tj_fail(diag, TJIT_ERR_GENERATOR, question->source,
                "%s is not in the template store, and %s, or load a pack with %s", question->what,
                tj_option(diag, OPTION_MAY_GENERATE), tj_option(diag, OPTION_PACKS));
        return NULL;
    }
    Record *record = tj_client_ask(&store->client, question, diag);
    if (!record)
        return NULL;
    record->flavour = store->flavour;
    record->extensions = store->extensions;
    tj_record_seal(record);
    bool is_sound = tj_record_is_sound(record);
    bool is_kept = is_sound && tj_record_answer(record)->kind < ANSWER_INVALID;
    Contents contents = {record, tj_record_size(record), false};
    if (!hold(is_kept ? list : &store->transient, is_kept ? name : ~name, contents, diag))
        return NULL;
    if (!is_sound) {
        tj_fail(diag, TJIT_ERR_GENERATOR, question->source,
                "the generator gave an answer that makes no sense for %s", question->what);
        return NULL;
    }
    return !is_kept || save(store, name, record, diag) ? record : NULL;
}

const Answer *tj_store_ask(Store *store, const Question *question, Diag *diag)
{
    if (!store->buckets)
        store->buckets = (Held **)calloc(NUM_BUCKETS, sizeof(Held *));
    if (!store->buckets) {
        out_of_memory(diag);
        return NULL;
    }
    store->questions++;
    uint64_t name =
        tj_record_name(question->key, question->key_bytes, &store->flavour, store->extensions);
    Held **list = question->is_transient ? &store->transient : &store->buckets[name % NUM_BUCKETS];
    const Record *record = find_held(store, *list, name, question);
    if (!record)
        record = find_packed(store, question);
    if (!record && tj_folder_open(&store->folder, false, diag))
        record = load(store, list, name, question, diag);
    if (!record && !tj_failed(diag) && !question->only_if_kept)
        record = generate(store, list, name, question, diag);
    return record ? tj_record_answer(record) : NULL;
}

const char *tj_store_generator_path(Store *store, Diag *diag)
{
    const char *path = tj_generator_path(&store->options, store->generator);
    if (!path)
        tj_fail(diag, TJIT_ERR_GENERATOR, TJ_NO_SOURCE,
                "cannot find mlir-tjit-gen: install it beside mlir-tjit, or name it in %s",
                tj_option(diag, OPTION_GENERATOR));
    return path;
}

bool tj_store_can_generate(Store *store)
{
    if (store->options.no_generate || store->has_generator)
        return store->has_generator;
    const char *path = tj_generator_path(&store->options, store->generator);
    return store->has_generator = path && access(path, X_OK) == 0;
}

const tjit_store_info *tj_store_describe(Store *store, Diag *diag)
{
    if (!tj_folder_open(&store->folder, false, diag))
        return NULL;
    tj_folder_describe(&store->folder, &store->info);
    tj_folder_close(&store->folder);
    return &store->info;
}

bool tj_store_clear(Store *store, Diag *diag)
{
    return tj_folder_clear(&store->folder, diag);
}

const Cpu *tj_store_cpu(const Store *store)
{
    return store->cpu;
}

unsigned tj_store_features(const Store *store)
{
    return store->features | store->assumed_features;
}

const Passes *tj_store_passes(const Store *store)
{
    return &store->passes;
}

bool tj_store_may_define_ops(const Store *store)
{
    for (size_t i = 0; i < store->options.num_extensions; i++)
        if (tj_is_dialect_flag(store->options.extensions[i]))
            return true;
    return store->packs != NULL;
}

uint32_t tj_store_questions(const Store *store)
{
    return store->questions;
}

uint32_t tj_store_misses(const Store *store)
{
    return store->misses;
}

void tj_store_end_module(Store *store)
{
    tj_client_stop(&store->client);
    release(&store->transient);
    if (store->has_saved)
        tj_folder_trim(&store->folder, tj_folder_limit_bytes());
    store->has_saved = false;
    /* The program is about to run, and may close or inherit any descriptor. */
    tj_folder_close(&store->folder);
}
