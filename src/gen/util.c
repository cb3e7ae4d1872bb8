/* Memory, byte buffers and files for the generator. */
#include "gen/util.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void *checked(void *memory)
{
    if (!memory) {
        (void)fputs("mlir-tjit-gen: error: out of memory\n", stderr);
        _exit(1);
    }
    return memory;
}

void *tj_gen_alloc(size_t count, size_t item_bytes)
{
    return checked(calloc(count ? count : 1, item_bytes));
}

void *tj_buffer_add(Buffer *buffer, const void *bytes, size_t size_bytes)
{
    if (!buffer->at || size_bytes >= buffer->capacity - buffer->size) {
        buffer->capacity = 2 * (buffer->size + size_bytes) + 16;
        buffer->at = checked(realloc(buffer->at, buffer->capacity));
    }
    char *place = buffer->at + buffer->size;
    if (bytes)
        memcpy(place, bytes, size_bytes);
    else
        memset(place, 0, size_bytes);
    buffer->size += size_bytes;
    buffer->at[buffer->size] = 0;
    return place;
}

void tj_buffer_print(Buffer *buffer, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    size_t length = (size_t)vsnprintf(NULL, 0, format, args);
    va_end(args);
    va_start(args, format);
    (void)vsnprintf(tj_buffer_add(buffer, NULL, length), length + 1, format, args);
    va_end(args);
}

void tj_buffer_add_mlir(MlirStringRef text, void *buffer)
{
    tj_buffer_add(buffer, text.data, text.length);
}

void tj_buffer_align(Buffer *buffer, size_t align_bytes)
{
    tj_buffer_add(buffer, NULL, -buffer->size & (align_bytes - 1));
}

void tj_buffer_free(Buffer *buffer)
{
    free(buffer->at);
    *buffer = (Buffer){0};
}

bool tj_gen_read_file(const char *path, Buffer *contents)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    char chunk[1 << 16];
    size_t size_bytes;
    do {
        size_bytes = fread(chunk, 1, sizeof chunk, file);
        tj_buffer_add(contents, chunk, size_bytes);
    } while (size_bytes == sizeof chunk);
    bool ok = !ferror(file);
    return fclose(file) == 0 && ok;
}

static bool write_into(const char *path, const void *bytes, size_t size_bytes)
{
    FILE *file = fopen(path, "wb");
    if (!file)
        return false;
    bool ok = fwrite(bytes, 1, size_bytes, file) == size_bytes;
    return fclose(file) == 0 && ok;
}

/* A device or a pipe must not be replaced, and nor should a symbolic link. */
bool tj_gen_write_file(const char *path, const void *bytes, size_t size_bytes)
{
    struct stat old;
    bool exists = lstat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return write_into(path, bytes, size_bytes);
    Buffer draft = {0};
    tj_buffer_print(&draft, "%s.%ld.tmp", path, (long)getpid());
    bool ok = write_into(draft.at, bytes, size_bytes) &&
              (!exists || chmod(draft.at, old.st_mode & ACCESSPERMS) == 0) &&
              rename(draft.at, path) == 0;
    int reason = errno;
    if (!ok)
        unlink(draft.at);
    errno = reason;
    tj_buffer_free(&draft);
    return ok;
}
