/* Seals records, and checks them before anything in them is believed. */
#include "store/record.h"

#include "base/hash.h"
#include "store/check.h"

static uint64_t checksum(const Record *record)
{
    return tj_hash_bytes(&record->flavour, tj_record_size(record) - offsetof(Record, flavour));
}

uint64_t tj_record_name(const char *key, size_t length, const Flavour *flavour, uint64_t extensions)
{
    uint64_t name =
        tj_hash_mix(tj_hash_bytes(key, length), tj_hash_bytes(flavour, sizeof *flavour));
    return tj_hash_mix(name, extensions);
}

void tj_record_seal(Record *record)
{
    memcpy(record->magic, RECORD_MAGIC, sizeof record->magic);
    record->checksum = checksum(record);
}

bool tj_record_fits(const void *bytes, size_t size_bytes)
{
    const Record *record = bytes;
    return size_bytes >= sizeof *record &&
           memcmp(record->magic, RECORD_MAGIC, sizeof record->magic) == 0 &&
           tj_record_size(record) <= size_bytes;
}

bool tj_record_is_of_other_version(const void *bytes, size_t size_bytes)
{
    const Record *record = bytes;
    size_t last = sizeof record->magic - 1;
    return size_bytes >= sizeof *record && memcmp(record->magic, RECORD_MAGIC, last) == 0 &&
           (record->magic[last] != RECORD_MAGIC[last] ||
            record->flavour.answer_version != ANSWER_VERSION);
}

/* NULL for a CPU of a later release, whose records are never used. */
static const Cpu *cpu_of(const Record *record)
{
    const Cpu *cpu;
    for (unsigned i = 0; (cpu = tj_nth_cpu(i)); i++)
        if (strncmp(cpu->target, record->flavour.target, sizeof record->flavour.target) == 0 &&
            strncmp(cpu->name, record->flavour.cpu, sizeof record->flavour.cpu) == 0)
            return cpu;
    return NULL;
}

static bool answer_is_sound(const Answer *answer, size_t size_bytes)
{
    static const char padding[ANSWER_PADDING];
    return size_bytes >= sizeof *answer && answer->size_bytes == size_bytes &&
           tj_answer_size(answer) == size_bytes && answer->template_bytes % 8 == 0 &&
           answer->kind <= ANSWER_FAILED && answer->option < NUM_OPTIONS &&
           memcmp(tj_answer_text(answer) + answer->text_bytes, padding, sizeof padding) == 0;
}

bool tj_record_is_sound(const Record *record)
{
    const Answer *answer = tj_record_answer(record);
    if (record->checksum != checksum(record) || !answer_is_sound(answer, record->answer_bytes))
        return false;
    const Cpu *cpu = answer->kind == ANSWER_TEMPLATE ? cpu_of(record) : NULL;
    return !cpu || tj_templates_are_sound(tj_answer_template(answer), answer->template_bytes, cpu);
}

bool tj_record_has_key(const Record *record, const char *key, size_t length)
{
    return record->key_bytes == length && memcmp(tj_record_key(record), key, length) == 0;
}
