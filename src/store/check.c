/* Checks every size and index that a reader of templates would follow. */
#include "store/check.h"

#include <string.h>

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

static bool holes_are_sound(const Template *t, const Target *target)
{
    const Hole *holes = tj_template_holes(t);
    for (unsigned i = 0; i < t->num_holes; i++)
        if (holes[i].at >= t->code_bytes || holes[i].source > HOLE_SYMBOL_SLOT ||
            holes[i].kind >= target->num_hole_kinds || holes[i].name >= t->text_bytes)
            return false;
    return true;
}

static bool template_is_sound(const Template *t, size_t room_bytes, const Target *target)
{
    if (room_bytes < sizeof *t || t->size_bytes > room_bytes)
        return false;
    size_t needed = sizeof *t + tj_template_num_operands(t) * sizeof(Operand) +
                    t->num_register_holes * sizeof(RegisterHole) +
                    (((size_t)t->code_bytes + 3) & ~(size_t)3) + t->num_holes * sizeof(Hole) +
                    t->data_bytes + t->text_bytes;
    return t->size_bytes == tj_pack_padded(needed) && t->data_align_log2 <= 12 &&
           t->features <= target->cpus->all_features && t->mode <= TEMPLATE_OWN_MODE &&
           t->text_bytes && !tj_template_text(t)[t->text_bytes - 1] && operands_are_sound(t) &&
           holes_are_sound(t, target);
}

bool tj_templates_are_sound(const Template *first, size_t size_bytes, const Cpu *cpu)
{
    const Target *target = tj_target_named(cpu->target);
    for (const Template *t = first; t; t = tj_template_next(t)) {
        if (!template_is_sound(t, size_bytes, target))
            return false;
        size_bytes -= t->size_bytes;
    }
    return size_bytes == 0;
}

static bool entry_is_sound(const Pack *pack, size_t offset)
{
    size_t end = pack->size_bytes - PACK_SPARE_BYTES;
    if (offset % 8 || offset < tj_pack_first_offset(pack) || offset + sizeof(PackEntry) > end)
        return false;
    const PackEntry *entry = tj_pack_entry_at(pack, offset);
    if (tj_pack_entry_size(entry) > end - offset)
        return false;
    if (entry->kind != ENTRY_TEMPLATES)
        return entry->kind == ENTRY_BYTES;
    return tj_templates_are_sound(tj_pack_payload(entry), entry->payload_bytes,
                                  tj_cpu_of_pack(pack));
}

static bool contents_are_sound(const Pack *pack)
{
    size_t end = pack->size_bytes - PACK_SPARE_BYTES;
    if (!tj_cpu_of_pack(pack) || (pack->num_slots & (pack->num_slots - 1)) ||
        tj_pack_first_offset(pack) > end)
        return false;
    for (size_t at = tj_pack_first_offset(pack); at < end;
         at += tj_pack_entry_size(tj_pack_entry_at(pack, at)))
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
