/* The user's folder of generated records: a file each, named by a hash, written whole or not at
 * all. No file is ever changed in place, so readers and writers need no lock. */
#ifndef TJ_STORE_FOLDER_H
#define TJ_STORE_FOLDER_H

#include "base/diag.h"
#include "base/fd.h"
#include "store/record.h"

#include <limits.h>

typedef struct Folder {
    int fd;              /* -1 until it is open */
    FileId id;           /* a builder keeps `fd` from call to call */
    char path[PATH_MAX]; /* empty when the environment names no place */
} Folder;

/* The bytes of a file, aligned to 8. */
typedef struct Contents {
    void *bytes;
    size_t size_bytes;
    bool is_mapped;
} Contents;

typedef enum Loaded { LOADED, LOADED_NOTHING, LOADED_DAMAGE, LOADED_NO_MEMORY } Loaded;

/* Chooses the path, and touches nothing. `path` may be NULL. */
void tj_folder_init(Folder *folder, const char *path);
/* Fails only for a folder that must not be trusted. One that is not there leaves `fd` at -1 and
 * the reason in errno. */
bool tj_folder_open(Folder *folder, bool create, Diag *diag);
void tj_folder_close(Folder *folder);

/* On LOADED, `out` holds one sound record. */
Loaded tj_folder_load(const Folder *folder, uint64_t name, Contents *out);
/* False, with errno set, if nothing was written. */
bool tj_folder_save(const Folder *folder, uint64_t name, const Record *record);
/* Calls `visit` with the name of each file that looks like a record's. */
void tj_folder_visit(const Folder *folder, void (*visit)(void *user, uint64_t name), void *user);
/* Reads every record. `info` borrows the folder's path. */
void tj_folder_describe(const Folder *folder, tjit_store_info *info);
/* An environment variable that holds a number of up to 1e9, with a point in any locale. */
double tj_positive_setting(const char *name, double otherwise);
/* $TJIT_STORE_LIMIT, in megabytes, or the default. */
uint64_t tj_folder_limit_bytes(void);
/* Whether a record of this size would outlast the next trim. */
bool tj_folder_admits(uint64_t size_bytes);
/* Keeps each record that still fits in `limit_bytes`, from the most recently used on, and removes
 * the rest and what killed writers left. Unless the user has set the limit, the most recent record
 * that is larger than all of it stays too. Other files stay. A limit of 0 removes every record.
 * False, with errno set, if one could not be removed. */
bool tj_folder_trim(const Folder *folder, uint64_t limit_bytes);
/* Removes every record, if the folder is there, and leaves it closed. */
bool tj_folder_clear(Folder *folder, Diag *diag);

/* False, with errno set, on failure. */
bool tj_contents_read(int fd, size_t size_bytes, Contents *out);
void tj_contents_free(Contents *contents);

#endif
