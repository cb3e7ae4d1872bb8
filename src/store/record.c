/* Seals records, and checks them before anything in them is believed. */
#include "store/record.h"

#include "base/hash.h"
#include "ir/ir.h"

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

static bool holes_are_sound(const Template *t)
{
    const RegisterHole *registers = tj_template_register_holes(t);
    for (unsigned i = 0; i < t->num_register_holes; i++)
        if (registers[i].at >= t->code_bytes ||
            (unsigned)registers[i].operand_and_rotation >> 3 >= tj_template_num_operands(t))
            return false;
    const Hole *holes = tj_template_holes(t);
    for (unsigned i = 0; i < t->num_holes; i++) {
        if (holes[i].at >= t->code_bytes || holes[i].source > HOLE_SYMBOL_SLOT)
            return false;
        if (holes[i].source >= HOLE_SYMBOL && holes[i].name >= t->text_bytes)
            return false;
    }
    return true;
}

static bool template_is_sound(const Template *t, size_t room_bytes)
{
    if (room_bytes < sizeof *t || t->size_bytes > room_bytes || t->size_bytes % 8)
        return false;
    uint64_t parts = sizeof *t + tj_template_num_operands(t) * sizeof(Operand) +
                     t->num_register_holes * sizeof(RegisterHole) +
                     (((uint64_t)t->code_bytes + 3) & ~(uint64_t)3) + t->num_holes * sizeof(Hole) +
                     t->data_bytes + t->text_bytes;
    if (parts > t->size_bytes || t->kind > TEMPLATE_KERNEL)
        return false;
    for (unsigned i = 0; i < tj_template_num_operands(t); i++)
        if (t->operands[i].type >= NUM_TYPES)
            return false;
    return (!t->text_bytes || !tj_template_text(t)[t->text_bytes - 1]) && holes_are_sound(t);
}

static bool answer_is_sound(const Answer *answer, size_t size_bytes)
{
    if (size_bytes < sizeof *answer || answer->size_bytes != size_bytes ||
        tj_answer_size(answer) != size_bytes || answer->template_bytes % 8 ||
        answer->kind > ANSWER_FAILED || tj_answer_text(answer)[answer->text_bytes])
        return false;
    if (answer->kind != ANSWER_TEMPLATE)
        return true;
    size_t room_bytes = answer->template_bytes;
    for (const Template *t = tj_answer_template(answer); t; t = tj_template_next(t)) {
        if (!template_is_sound(t, room_bytes))
            return false;
        room_bytes -= t->size_bytes;
    }
    return true;
}

bool tj_record_is_sound(const Record *record)
{
    return record->checksum == checksum(record) &&
           answer_is_sound(tj_record_answer(record), record->answer_bytes);
}

bool tj_record_has_key(const Record *record, const char *key, size_t length)
{
    return record->key_bytes == length && memcmp(tj_record_key(record), key, length) == 0;
}
