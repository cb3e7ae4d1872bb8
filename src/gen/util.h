/* Memory, byte buffers and files for the generator, which exits when memory runs out. */
#ifndef TJ_GEN_UTIL_H
#define TJ_GEN_UTIL_H

#include <mlir-c/Support.h>
#include <stdbool.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Cleared; release with free(). */
__attribute__((returns_nonnull)) void *tj_gen_alloc(size_t count, size_t item_bytes);

/* All zero is empty. Once anything is added, a NUL follows the last byte. */
typedef struct Buffer {
    char *at;
    size_t size, capacity;
} Buffer;

/* Adds zeros for NULL. Returns where the bytes went. */
void *tj_buffer_add(Buffer *buffer, const void *bytes, size_t size_bytes);
__attribute__((format(printf, 2, 3))) void tj_buffer_print(Buffer *buffer, const char *format, ...);
/* An MlirStringCallback. */
void tj_buffer_add_mlir(MlirStringRef text, void *buffer);
void tj_buffer_align(Buffer *buffer, size_t align_bytes);
void tj_buffer_free(Buffer *buffer);

/* A buffer used as an array. */
#define BUFFER_COUNT(buffer, Type) ((buffer).size / sizeof(Type))
#define BUFFER_ITEMS(buffer, Type) ((Type *)(buffer).at)

/* Both leave errno set on failure. A plain file is written whole or not at all. */
bool tj_gen_read_file(const char *path, Buffer *contents);
bool tj_gen_write_file(const char *path, const void *bytes, size_t size_bytes);

#endif
