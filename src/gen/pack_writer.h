/* Collects entries and lays them out as a pack. The bytes do not depend on the order of adding. */
#ifndef TJ_GEN_PACK_WRITER_H
#define TJ_GEN_PACK_WRITER_H

#include "gen/util.h"
#include "target/cpu.h"

/* Start one as `(PackWriter){.cpu = cpu}`. */
typedef struct PackWriter {
    const Cpu *cpu;
    Buffer entries; /* as they will lie in the pack */
    Buffer offsets; /* size_t: of each entry */
} PackWriter;

/* Of several entries with one key, the first is kept. */
void tj_pack_writer_add(PackWriter *writer, EntryKind kind, const char *key, size_t key_bytes,
                        const void *payload, size_t payload_bytes);
void tj_pack_writer_copy(PackWriter *writer, const PackEntry *entry);

/* An entry whose key was added before with another payload, or NULL. */
const PackEntry *tj_pack_writer_conflict(const PackWriter *writer);

/* Returns the pack, which the caller frees, and empties the writer. */
Pack *tj_pack_writer_finish(PackWriter *writer);

#endif
