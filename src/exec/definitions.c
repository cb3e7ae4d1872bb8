/* A hash table with linear probing, at most half full. */
#include "exec/definitions.h"

#include "base/hash.h"

#include <stdlib.h>

static Definition *probe(const Definitions *table, const char *name, size_t length)
{
    for (uint64_t i = tj_hash_bytes(name, length);; i++) {
        Definition *entry = &table->at[i & (table->capacity - 1)];
        if (!entry->name || (entry->length == length && memcmp(entry->name, name, length) == 0))
            return entry;
    }
}

Definition *tj_definition(const Definitions *table, const char *name, size_t length)
{
    Definition *entry = table->count ? probe(table, name, length) : NULL;
    return entry && entry->name ? entry : NULL;
}

static bool grow(Definitions *table)
{
    Definitions old = *table;
    uint32_t capacity = old.capacity ? 2 * old.capacity : 16;
    Definition *grown = calloc(capacity, sizeof *grown);
    if (!grown)
        return false;
    table->at = grown;
    table->capacity = capacity;
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.at[i].name)
            *probe(table, old.at[i].name, old.at[i].length) = old.at[i];
    free(old.at);
    return true;
}

Definition *tj_definition_entry(Definitions *table, const char *name, size_t length, Diag *diag)
{
    Definition *entry = tj_definition(table, name, length);
    if (entry)
        return entry;
    char *copy = 2 * table->count < table->capacity || grow(table) ? malloc(length + 1) : NULL;
    if (!copy) {
        tj_fail(diag, TJIT_ERR_MEMORY, TJ_NO_SOURCE, "out of memory");
        return NULL;
    }
    copy[length] = '\0';
    entry = probe(table, name, length);
    *entry = (Definition){.name = memcpy(copy, name, length), .length = length};
    table->count++;
    return entry;
}

void tj_definition_set(const Definitions *table, Definition *entry, uintptr_t address,
                       tjit_module *owner)
{
    tjit_module *former = entry->owner;
    entry->address = address;
    entry->owner = owner;
    if (former)
        table->let_go(former);
}

/* The entries after it may have passed it on their way, so each is put in afresh. */
void tj_definition_remove(Definitions *table, Definition *entry)
{
    tj_definition_set(table, entry, 0, NULL);
    free(entry->name);
    *entry = (Definition){0};
    table->count--;
    for (size_t i = (size_t)(entry - table->at) + 1;; i++) {
        Definition *next = &table->at[i & (table->capacity - 1)], moved = *next;
        if (!moved.name)
            return;
        *next = (Definition){0};
        *probe(table, moved.name, moved.length) = moved;
    }
}

void tj_definitions_clear(Definitions *table)
{
    for (uint32_t i = 0; i < table->capacity; i++) {
        tj_definition_set(table, &table->at[i], 0, NULL);
        free(table->at[i].name);
    }
    free(table->at);
    *table = (Definitions){.let_go = table->let_go};
}
