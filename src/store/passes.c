/* Decides what the user's passes run on, and finds the files that their outcome depends on. */
#include "store/passes.h"

#include "base/hash.h"
#include "store/answer.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool tj_is_passes_flag(const char *flag)
{
    return starts_with(flag, PASSES_FLAG);
}

bool tj_is_dialect_flag(const char *flag)
{
    return starts_with(flag, "--load-dialect-plugin=") || starts_with(flag, "--templates=");
}

bool tj_passes_collect(Passes *passes, const char *const *extensions, size_t count)
{
    size_t size_bytes = 0;
    bool has_dialect = false;
    for (size_t i = 0; i < count; i++) {
        size_bytes += tj_is_passes_flag(extensions[i]) ? strlen(extensions[i]) + 1 : 0;
        has_dialect |= starts_with(extensions[i], "--load-dialect-plugin=");
    }
    *passes = (Passes){.scope = size_bytes ? PASSES_ON_OPS : PASSES_NONE};
    if (!size_bytes || has_dialect)
        return true;
    *passes = (Passes){PASSES_ON_MODULE, malloc(size_bytes), size_bytes};
    char *end = passes->flags;
    for (size_t i = 0; end && i < count; i++)
        if (tj_is_passes_flag(extensions[i]))
            end = stpcpy(end, extensions[i]) + 1;
    return end != NULL;
}

uint64_t tj_digest_file(uint64_t digest, int folder, const char *path)
{
    struct stat file;
    if (fstatat(folder, path, &file, 0) != 0)
        return digest;
    uint64_t identity[] = {file.st_ino, (uint64_t)file.st_size, (uint64_t)file.st_ctim.tv_sec,
                           (uint64_t)file.st_ctim.tv_nsec};
    return tj_hash_mix(digest, tj_hash_bytes(identity, sizeof identity));
}

/* Of a folder, MLIR reads the .mlir files. */
static uint64_t digest_path(uint64_t digest, const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        return tj_digest_file(digest, AT_FDCWD, path);
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (strstr(entry->d_name, ".mlir"))
            digest = tj_digest_file(digest, dirfd(folder), entry->d_name);
    closedir(folder);
    return digest;
}

static uint64_t digest_word(uint64_t digest, const char *word, size_t length)
{
    char path[PATH_MAX];
    if (!length || length >= sizeof path)
        return digest;
    *(char *)mempcpy(path, word, length) = 0;
    return digest_path(digest, path);
}

uint64_t tj_digest_files_of_passes(uint64_t digest, const char *flag)
{
    /* Only the options of passes, which are in braces, can name files. */
    for (const char *at = strchr(flag, '{'); at && *at;) {
        char quote[] = {*at == '"' || *at == '\'' ? *at : 0, 0};
        size_t length = strcspn(++at, *quote ? quote : "{}=, \t\n\"'");
        digest = digest_word(digest, at, length);
        at += length + (*quote && at[length]);
    }
    return digest;
}
