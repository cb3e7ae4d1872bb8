/* Reads, writes and trims the user's folder of generated records. */
#include "store/folder.h"

#include "base/options.h"
#include "base/system.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define SUFFIX ".tjit"

enum {
    NAME_DIGITS = 16,
    NAME_BYTES = 64,
    MAP_FROM_BYTES = 64 << 10, /* below this, reading costs less than mapping and faulting */
    DEFAULT_LIMIT_MB = 256,
    ABANDONED_AFTER_SECONDS = 600,
};

static const char *variable(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

void tj_folder_init(Folder *folder, const char *path)
{
    const char *below = "";
    if (!path)
        path = variable("TJIT_STORE");
    if (!path) {
        path = variable("XDG_CACHE_HOME");
        below = "/mlir-tjit";
        /* The XDG Base Directory Specification says to ignore a relative path. */
        if (!path || *path != '/') {
            path = variable("HOME");
            below = "/.cache/mlir-tjit";
        }
    }
    folder->fd = -1;
    if (!path || strlen(path) + strlen(below) >= sizeof folder->path)
        folder->path[0] = 0;
    else
        stpcpy(stpcpy(folder->path, path), below);
}

static bool make_folders(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        mkdir(path, S_IRWXU); /* a failure that matters shows in the last step */
        *slash = '/';
    }
    return mkdir(path, S_IRWXU) == 0 || errno == EEXIST;
}

/* What the store holds is executed, so only this user and root may have written it. */
static bool is_trusted(const struct stat *status)
{
    return (status->st_uid == geteuid() || status->st_uid == 0) &&
           !(status->st_mode & (S_IWGRP | S_IWOTH));
}

static bool is_open(const Folder *folder)
{
    return folder->fd >= 0 && tj_fd_holds(folder->fd, folder->id);
}

static int open_inside(const Folder *folder, const char *file, int flags)
{
    return folder->fd < 0 ? -1 : tj_fd_raise(openat(folder->fd, file, flags | O_CLOEXEC, 0644));
}

bool tj_folder_open(Folder *folder, bool create, Diag *diag)
{
    if (is_open(folder))
        return true;
    folder->fd = -1;
    errno = ENOENT;
    if (!folder->path[0] || (create && !make_folders(folder->path)))
        return true;
    folder->fd = tj_fd_raise(open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (folder->fd < 0)
        return true;
    folder->id = tj_file_id(folder->fd);
    struct stat status;
    if (fstat(folder->fd, &status) == 0 && is_trusted(&status))
        return true;
    tj_folder_close(folder);
    return tj_fail(diag, TJIT_ERR_STORE, TJ_NO_SOURCE,
                   "another user can write to the template store '%s', so it is not used: own it "
                   "and run 'chmod go-w' on it, or name another with %s",
                   folder->path, tj_option(diag, OPTION_STORE));
}

void tj_folder_close(Folder *folder)
{
    if (folder->fd >= 0)
        tj_fd_close_kept(folder->fd, folder->id);
    folder->fd = -1;
}

bool tj_contents_read(int fd, size_t size_bytes, Contents *out)
{
    *out = (Contents){.size_bytes = size_bytes, .is_mapped = size_bytes >= MAP_FROM_BYTES};
    if (out->is_mapped) {
        void *bytes = mmap(NULL, size_bytes, PROT_READ, MAP_PRIVATE, fd, 0);
        out->bytes = bytes == MAP_FAILED ? NULL : bytes;
        return out->bytes != NULL;
    }
    out->bytes = malloc(size_bytes + 1);
    ssize_t got = out->bytes ? pread(fd, out->bytes, size_bytes, 0) : -1;
    if (got < 0) {
        tj_contents_free(out);
        return false;
    }
    out->size_bytes = (size_t)got;
    return true;
}

void tj_contents_free(Contents *contents)
{
    if (contents->is_mapped && contents->bytes)
        munmap(contents->bytes, contents->size_bytes);
    else
        free(contents->bytes);
    contents->bytes = NULL;
}

static void spell_name(char *file, uint64_t name)
{
    snprintf(file, NAME_BYTES, "%016" PRIx64 SUFFIX, name);
}

Loaded tj_folder_load(const Folder *folder, uint64_t name, Contents *out)
{
    char file[NAME_BYTES];
    spell_name(file, name);
    int fd = open_inside(folder, file, O_RDONLY | O_NONBLOCK);
    if (fd < 0)
        return LOADED_NOTHING;
    struct stat status;
    Loaded loaded = LOADED_DAMAGE;
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && is_trusted(&status)) {
        if (tj_contents_read(fd, (size_t)status.st_size, out))
            loaded = LOADED;
        else if (errno == ENOMEM)
            loaded = LOADED_NO_MEMORY;
    }
    close(fd);
    if (loaded != LOADED)
        return loaded;
    if (tj_record_fits(out->bytes, out->size_bytes) && tj_record_is_sound(out->bytes))
        return LOADED;
    tj_contents_free(out);
    return LOADED_DAMAGE;
}

static bool write_all(int fd, const char *bytes, size_t size_bytes)
{
    /* Passing this limit raises a signal that would end the caller's process. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size_bytes > limit.rlim_cur) {
        errno = EFBIG;
        return false;
    }
    while (size_bytes) {
        ssize_t written = TEMP_FAILURE_RETRY(write(fd, bytes, size_bytes));
        if (written < 0)
            return false;
        bytes += written;
        size_bytes -= (size_t)written;
    }
    return true;
}

/* There is no fsync: what a power cut tears fails its checksum and is made again. */
bool tj_folder_save(const Folder *folder, uint64_t name, const Record *record)
{
    char file[NAME_BYTES];
    char partial[2 * NAME_BYTES];
    struct timespec now;
    spell_name(file, name);
    clock_gettime(CLOCK_REALTIME, &now);
    snprintf(partial, sizeof partial, "%s.%d.%ld", file, tj_gettid(), now.tv_nsec);
    int fd = open_inside(folder, partial, O_WRONLY | O_CREAT | O_EXCL);
    if (fd < 0)
        return false;
    bool written = write_all(fd, (const char *)record, tj_record_size(record));
    if (close(fd) == 0 && written && renameat(folder->fd, partial, folder->fd, file) == 0)
        return true;
    int reason = errno;
    unlinkat(folder->fd, partial, 0);
    errno = reason;
    return false;
}

static DIR *open_listing(const Folder *folder)
{
    int fd = is_open(folder) ? open_inside(folder, ".", O_RDONLY | O_DIRECTORY) : -1;
    DIR *listing = fd < 0 ? NULL : fdopendir(fd);
    if (!listing && fd >= 0)
        close(fd);
    return listing;
}

/* The next record's file, whole or partial. */
static const char *next_file(DIR *listing, bool *is_partial)
{
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *file = entry->d_name;
        if (strspn(file, "0123456789abcdef") != NAME_DIGITS ||
            strncmp(file + NAME_DIGITS, SUFFIX, strlen(SUFFIX)) != 0)
            continue;
        const char *rest = file + NAME_DIGITS + strlen(SUFFIX);
        *is_partial = *rest != 0;
        if (strspn(rest, ".0123456789") == strlen(rest))
            return file;
    }
    return NULL;
}

void tj_folder_visit(const Folder *folder, void (*visit)(void *user, uint64_t name), void *user)
{
    DIR *listing = open_listing(folder);
    if (!listing)
        return;
    bool is_partial;
    for (const char *file; (file = next_file(listing, &is_partial));)
        if (!is_partial)
            visit(user, strtoull(file, NULL, 16));
    closedir(listing);
}

typedef struct Census {
    const Folder *folder;
    tjit_store_info *info;
} Census;

static void count_record(void *user, uint64_t name)
{
    const Census *census = user;
    Contents contents;
    Loaded loaded = tj_folder_load(census->folder, name, &contents);
    census->info->num_damaged += loaded == LOADED_DAMAGE;
    if (loaded != LOADED)
        return;
    const Record *record = contents.bytes;
    census->info->num_records++;
    census->info->num_of_other_versions += record->flavour.answer_version != ANSWER_VERSION;
    census->info->size_bytes += contents.size_bytes;
    tj_contents_free(&contents);
}

void tj_folder_describe(const Folder *folder, tjit_store_info *info)
{
    *info = (tjit_store_info){
        .folder = folder->path, .version = ANSWER_VERSION, .limit_bytes = tj_folder_limit_bytes()};
    tj_folder_visit(folder, count_record, &(Census){folder, info});
}

double tj_positive_setting(const char *name, double otherwise)
{
    const char *setting = variable(name);
    locale_t plain = setting ? newlocale(LC_NUMERIC_MASK, "C", NULL) : NULL;
    if (!plain)
        return otherwise;
    double number = strtod_l(setting, NULL, plain);
    freelocale(plain);
    return number > 0 && number <= 1e9 ? number : otherwise;
}

static double limit_mb(double otherwise)
{
    return tj_positive_setting("TJIT_STORE_LIMIT", otherwise);
}

uint64_t tj_folder_limit_bytes(void)
{
    return (uint64_t)(limit_mb(DEFAULT_LIMIT_MB) * 0x1p20);
}

/* The default limit gives way, or a large model would be rewritten at every run. */
bool tj_folder_admits(uint64_t size_bytes)
{
    return limit_mb(0) == 0 || size_bytes <= tj_folder_limit_bytes();
}

typedef struct Use {
    uint64_t name, size_bytes;
    int64_t time_ns;
} Use;

typedef struct Uses {
    Use *at;
    size_t count, capacity;
} Uses;

static int newest_first(const void *left, const void *right)
{
    const Use *a = left;
    const Use *b = right;
    return (a->time_ns < b->time_ns) - (a->time_ns > b->time_ns);
}

static bool add_use(Uses *uses, const char *file, const struct stat *status)
{
    if (uses->count == uses->capacity) {
        uses->capacity = uses->capacity * 2 + 64;
        Use *grown = realloc(uses->at, uses->capacity * sizeof *grown);
        if (!grown)
            return false;
        uses->at = grown;
    }
    struct timespec used = status->st_atime > status->st_mtime ? status->st_atim : status->st_mtim;
    uses->at[uses->count++] = (Use){strtoull(file, NULL, 16), (uint64_t)status->st_size,
                                    (int64_t)used.tv_sec * 1000000000 + used.tv_nsec};
    return true;
}

static bool remove_file(const Folder *folder, const char *file)
{
    return unlinkat(folder->fd, file, 0) == 0 || errno == ENOENT;
}

typedef struct Room {
    uint64_t limit_bytes, left_bytes;
    bool has_oversized;
} Room;

/* A record that goes takes no room, and so takes no older one with it. */
static bool take_room(Room *room, uint64_t size_bytes)
{
    if (size_bytes <= room->left_bytes) {
        room->left_bytes -= size_bytes;
        return true;
    }
    if (size_bytes <= room->limit_bytes || room->has_oversized || !tj_folder_admits(size_bytes))
        return false;
    room->has_oversized = true;
    return true;
}

bool tj_folder_trim(const Folder *folder, uint64_t limit_bytes)
{
    DIR *listing = open_listing(folder);
    if (!listing)
        return folder->fd < 0;
    Uses uses = {0};
    bool ok = true;
    bool is_partial;
    for (const char *file; ok && (file = next_file(listing, &is_partial));) {
        struct stat status;
        if (fstatat(folder->fd, file, &status, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        if (!is_partial)
            ok = add_use(&uses, file, &status);
        else if (!limit_bytes || status.st_mtime + ABANDONED_AFTER_SECONDS < time(NULL))
            ok = remove_file(folder, file);
    }
    closedir(listing);
    if (uses.count)
        qsort(uses.at, uses.count, sizeof *uses.at, newest_first);
    Room room = {limit_bytes, limit_bytes, false};
    for (size_t i = 0; ok && i < uses.count; i++) {
        if (limit_bytes && take_room(&room, uses.at[i].size_bytes))
            continue;
        char file[NAME_BYTES];
        spell_name(file, uses.at[i].name);
        ok = remove_file(folder, file);
    }
    free(uses.at);
    return ok;
}

bool tj_folder_clear(Folder *folder, Diag *diag)
{
    if (!tj_folder_open(folder, false, diag))
        return false;
    bool is_cleared = (folder->fd < 0 ? errno == ENOENT : tj_folder_trim(folder, 0)) ||
                      tj_fail(diag, TJIT_ERR_STORE, TJ_NO_SOURCE,
                              "cannot clear the template store '%s': %m", folder->path);
    tj_folder_close(folder);
    return is_cleared;
}
