/* The built-in packs are sound; damage is noticed; and a pack that passes the check, however it
 * was changed, leads no reader outside it. */
#include "store/builtin.h"
#include "store/check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NUM_CHANGES = 300 };

static bool is_inside(const Pack *pack, const void *end)
{
    return (size_t)((const char *)end - (const char *)pack) <= pack->size_bytes - PACK_SPARE_BYTES;
}

static bool reads_stay_inside(const Pack *pack)
{
    for (const PackEntry *e = tj_pack_next(pack, NULL); e; e = tj_pack_next(pack, e))
        for (const Template *t = tj_pack_find(pack, e->key, e->key_bytes); t;
             t = tj_template_next(t))
            if (!is_inside(pack, tj_template_text(t) + t->text_bytes) ||
                tj_template_text(t) + t->text_bytes > (const char *)t + t->size_bytes)
                return false;
    return true;
}

static const char *check_index(const Pack *pack)
{
    for (const PackEntry *e = tj_pack_next(pack, NULL); e; e = tj_pack_next(pack, e))
        if (tj_pack_entry(pack, e->key, e->key_bytes) != e)
            return "a key is not found";
    return tj_pack_find(pack, "add.i32", 7) && !tj_pack_find(pack, "add.i3", 6)
               ? NULL
               : "look-up is wrong";
}

static const char *check_damage(const Pack *pack, Pack *copy)
{
    uint32_t state = 1;
    unsigned num_refused = 0;
    for (unsigned i = 0; i < NUM_CHANGES; i++) {
        state = state * 1664525 + 1013904223;
        size_t at = i < sizeof *pack ? i : (state >> 3) % pack->size_bytes;
        memcpy(copy, pack, pack->size_bytes);
        ((uint8_t *)copy)[at] ^= (uint8_t)(1U << (state >> 29));
        if (!tj_pack_check(copy, pack->size_bytes) || !tj_pack_check(pack, at))
            return "damage is not noticed";
        copy->size_bytes = pack->size_bytes;
        copy->checksum = tj_pack_checksum(copy);
        if (tj_pack_check(copy, pack->size_bytes))
            num_refused += at >= sizeof *pack;
        else if (!reads_stay_inside(copy))
            return "a malformed pack passes";
    }
    return num_refused ? NULL : "only the header is checked";
}

/* Each of these would index a table past its end. */
static const char *check_indices(const Pack *pack, Pack *copy)
{
    for (unsigned field = 0; field < 3; field++) {
        memcpy(copy, pack, pack->size_bytes);
        Template *t = (Template *)tj_pack_find(copy, "add.i32", 7);
        if (field == 0)
            t->features = UINT16_MAX;
        else if (field == 1)
            t->mode = TEMPLATE_OWN_MODE + 1;
        else
            t->operands[t->num_inputs].avoids = (uint16_t)(1 << t->num_inputs);
        copy->checksum = tj_pack_checksum(copy);
        if (!tj_pack_check(copy, pack->size_bytes))
            return "a template names a feature, a mode or an input that there is not";
    }
    return NULL;
}

int main(void)
{
    const Cpu *cpu;
    for (unsigned i = 0; (cpu = tj_nth_cpu(i)); i++) {
        const Pack *pack = tj_builtin_pack(cpu);
        Pack *copy = malloc(pack->size_bytes);
        const char *fault = copy ? tj_pack_check(pack, pack->size_bytes) : "out of memory";
        fault = fault ? fault : check_index(pack);
        fault = fault ? fault : check_damage(pack, copy);
        fault = fault ? fault : check_indices(pack, copy);
        free(copy);
        if (fault || tj_cpu_of_pack(pack) != cpu) {
            printf("%s: %s\n", cpu->library, fault ? fault : "the level is wrong");
            return 1;
        }
    }
    return 0;
}
