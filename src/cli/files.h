/* Whole files, in and out. Each function ends the command at a fault. */
#ifndef TJ_CLI_FILES_H
#define TJ_CLI_FILES_H

#include <stdbool.h>
#include <stdio.h>

/* Followed by TJIT_TEXT_PADDING zero bytes. */
typedef struct Input {
    const char *name;
    char *text;
    size_t length;
    bool is_mapped;
    bool is_named_file; /* so it can be read again */
} Input;

/* `-` is standard input. The text is the caller's to free. */
Input read_input(const char *path);
/* The same for the rest of the run, and with no copy of a large file. A write changes only memory.
 */
Input map_input(const char *path, bool is_writable);

/* A file's next contents, which stay in memory until they are complete. It must not move. */
typedef struct Draft {
    const char *path;
    FILE *stream;
    bool is_executable;
    char *bytes;
    size_t size_bytes;
    char *destination, *temporary;
} Draft;

void start_draft(Draft *draft, const char *path, bool is_executable);
/* Completes `bytes`. */
void close_draft(Draft *draft);
/* Replaces each file in one step, and none until all are written. Each keeps its permissions. */
void publish_drafts(Draft *drafts, size_t count);
/* Whether a draft would be written into it, as for a device, a pipe or /dev/stdout. */
bool is_stream(const char *path);

bool write_all(int file, const char *bytes, size_t size_bytes);
bool has_suffix(const char *path, const char *suffix);

#endif
