/* Looks up keys in a pack, and checks one that came from a file. */
#include "store/pack.h"

#include "base/hash.h"
#include "store/record.h"
#include "target/aarch64/holes.h"
#include "target/x86_64/holes.h"

static const struct {
    char name[12];
    uint8_t num_hole_kinds;
} levels[NUM_CPU_LEVELS] = {
    [CPU_X86_64] = {"x86_64", X86_NUM_HOLE_KINDS},
    [CPU_X86_64_V3] = {"x86_64-v3", X86_NUM_HOLE_KINDS},
    [CPU_AARCH64] = {"aarch64", A64_NUM_HOLE_KINDS},
};

const char *tj_cpu_level_name(CpuLevel level)
{
    return levels[level].name;
}

CpuLevel tj_cpu_level_named(const char *name)
{
    CpuLevel level = CPU_X86_64;
    while (level < NUM_CPU_LEVELS && strcmp(levels[level].name, name) != 0)
        level++;
    return level;
}

static const PackEntry *entry_at(const Pack *pack, size_t offset)
{
    return (const PackEntry *)((const char *)pack + offset);
}

static size_t first_entry_offset(const Pack *pack)
{
    return sizeof *pack + (size_t)pack->num_slots * sizeof(PackSlot);
}

static size_t entry_size(const PackEntry *entry)
{
    return tj_pack_padded(sizeof *entry + entry->key_bytes) + tj_pack_padded(entry->payload_bytes);
}

const PackEntry *tj_pack_entry(const Pack *pack, const char *key, size_t length)
{
    uint64_t hash = tj_hash_bytes(key, length);
    uint32_t mask = pack->num_slots - 1;
    for (uint32_t i = (uint32_t)hash & mask; pack->slots[i].entry; i = (i + 1) & mask) {
        if (pack->slots[i].hash != hash >> 32)
            continue;
        const PackEntry *entry = entry_at(pack, pack->slots[i].entry);
        if (entry->key_bytes == length && memcmp(entry->key, key, length) == 0)
            return entry;
    }
    return NULL;
}

const Template *tj_pack_find(const Pack *pack, const char *key, size_t length)
{
    const PackEntry *entry = tj_pack_entry(pack, key, length);
    return entry && entry->kind == ENTRY_TEMPLATES ? tj_pack_payload(entry) : NULL;
}

const PackEntry *tj_pack_next(const Pack *pack, const PackEntry *entry)
{
    size_t offset = entry ? (size_t)((const char *)entry - (const char *)pack) + entry_size(entry)
                          : first_entry_offset(pack);
    return offset < pack->size_bytes - PACK_SPARE_BYTES ? entry_at(pack, offset) : NULL;
}

uint64_t tj_pack_checksum(const Pack *pack)
{
    size_t skipped = offsetof(Pack, version);
    return tj_hash_bytes((const char *)pack + skipped, pack->size_bytes - skipped);
}

static bool operands_are_sound(const Template *t)
{
    unsigned count = tj_template_num_operands(t);
    if (t->kind == TEMPLATE_INLINE ? count > MAX_INLINE_OPERANDS
                                   : t->kind != TEMPLATE_KERNEL || t->num_scratch)
        return false;
    for (unsigned i = 0; i < count; i++) {
        const Operand *operand = &t->operands[i];
        if (operand->type == TY_VOID || operand->type >= NUM_TYPES ||
            (operand->tied != NOT_TIED && operand->tied >= t->num_inputs) ||
            (t->kind == TEMPLATE_INLINE && (!operand->allowed || operand->avoids >> t->num_inputs)))
            return false;
    }
    const RegisterHole *holes = tj_template_register_holes(t);
    for (unsigned i = 0; i < t->num_register_holes; i++)
        if (holes[i].at >= t->code_bytes || (unsigned)holes[i].operand_and_rotation >> 3 >= count)
            return false;
    return true;
}

static bool holes_are_sound(const Template *t, CpuLevel level)
{
    const Hole *holes = tj_template_holes(t);
    for (unsigned i = 0; i < t->num_holes; i++)
        if (holes[i].at >= t->code_bytes || holes[i].source > HOLE_SYMBOL_SLOT ||
            holes[i].kind >= levels[level].num_hole_kinds || holes[i].name >= t->text_bytes)
            return false;
    return true;
}

static bool template_is_sound(const Template *t, size_t room_bytes, CpuLevel level)
{
    if (room_bytes < sizeof *t || t->size_bytes > room_bytes)
        return false;
    size_t needed = sizeof *t + tj_template_num_operands(t) * sizeof(Operand) +
                    t->num_register_holes * sizeof(RegisterHole) +
                    (((size_t)t->code_bytes + 3) & ~(size_t)3) + t->num_holes * sizeof(Hole) +
                    t->data_bytes + t->text_bytes;
    return t->size_bytes == tj_pack_padded(needed) && t->data_align_log2 <= 12 &&
           t->features <= ALL_FEATURES && t->mode <= TEMPLATE_OWN_MODE && t->text_bytes &&
           !tj_template_text(t)[t->text_bytes - 1] && operands_are_sound(t) &&
           holes_are_sound(t, level);
}

bool tj_templates_are_sound(const Template *first, size_t size_bytes, CpuLevel level)
{
    for (const Template *t = first; t; t = tj_template_next(t)) {
        if (!template_is_sound(t, size_bytes, level))
            return false;
        size_bytes -= t->size_bytes;
    }
    return size_bytes == 0;
}

static bool entry_is_sound(const Pack *pack, size_t offset)
{
    size_t end = pack->size_bytes - PACK_SPARE_BYTES;
    if (offset % 8 || offset < first_entry_offset(pack) || offset + sizeof(PackEntry) > end)
        return false;
    const PackEntry *entry = entry_at(pack, offset);
    if (entry_size(entry) > end - offset)
        return false;
    if (entry->kind != ENTRY_TEMPLATES)
        return entry->kind == ENTRY_BYTES;
    return tj_templates_are_sound(tj_pack_payload(entry), entry->payload_bytes, pack->level);
}

static bool contents_are_sound(const Pack *pack)
{
    size_t end = pack->size_bytes - PACK_SPARE_BYTES;
    if (pack->level >= NUM_CPU_LEVELS || (pack->num_slots & (pack->num_slots - 1)) ||
        first_entry_offset(pack) > end)
        return false;
    for (size_t at = first_entry_offset(pack); at < end; at += entry_size(entry_at(pack, at)))
        if (!entry_is_sound(pack, at))
            return false;
    bool has_empty_slot = false;
    for (uint32_t i = 0; i < pack->num_slots; i++) {
        if (!pack->slots[i].entry)
            has_empty_slot = true;
        else if (!entry_is_sound(pack, pack->slots[i].entry))
            return false;
    }
    return has_empty_slot;
}

const char *tj_pack_check(const void *bytes, size_t size_bytes)
{
    const Pack *pack = bytes;
    if (size_bytes < sizeof *pack + PACK_SPARE_BYTES ||
        memcmp(pack->magic, TJ_PACK_MAGIC, sizeof pack->magic) != 0)
        return "it is not a template pack";
    if (pack->version != PACK_VERSION)
        return "it is from another version";
    if (pack->size_bytes != size_bytes)
        return "it has the wrong size";
    if (pack->checksum != tj_pack_checksum(pack))
        return "its checksum is wrong";
    return contents_are_sound(pack) ? NULL : "its contents are malformed";
}
