/* Chooses templates for loads and stores, with as much of the address as they can compute. */
#include "stitch/select.h"

enum {
    MAX_ADDRESSES = 6,
    MAX_LOAD_DISTANCE = 12 /* ops searched for a store between a load and its use */
};

typedef struct Address {
    Value base, index; /* no index when 0 */
    unsigned scale_log2;
    int64_t displacement;
    Form extension; /* of the index */
} Address;

static bool is_short(int64_t number)
{
    return number == (int32_t)number;
}

/* Moves constant terms of `value`, scaled, into the displacement. Unlike other fusing this looks
 * into earlier blocks: one base then serves many accesses. */
static Value strip_constants(const Stitcher *s, Value value, unsigned scale_log2,
                             int64_t *displacement)
{
    for (int depth = 0; depth < 3 && !s->options.no_fused_forms; depth++) {
        const Op *op = &s->ops[value];
        int64_t term;
        if (op->code != OP_ADD || s->values[value].next_use ||
            !tj_select_constant(s, op->b, &term) || !is_short(term) ||
            !is_short(*displacement + term * (1 << scale_log2)))
            break;
        *displacement += term * (1 << scale_log2);
        value = op->a;
    }
    return value;
}

static Address from_frame(Stitcher *s, Address address)
{
    if (s->ops[address.base].code == OP_SLOT) {
        address.displacement += tj_stitch_slot_offset(s, &s->ops[address.base]);
        address.base = FRAME;
    }
    return address;
}

/* Ways to compute `sum` + displacement with an index, best first. */
static unsigned list_indexed(Stitcher *s, const Op *sum, int64_t displacement, Address *list)
{
    Address plain = {sum->a, sum->b, 0, displacement, 0};
    unsigned scale_log2 = 0;
    if (s->ops[plain.index].code == OP_SLOT ||
        tj_select_scaled(s, tj_select_nearby(s, plain.base), &scale_log2))
        plain = (Address){sum->b, sum->a, 0, displacement, 0};
    Address scaled = plain;
    if (tj_select_scaled(s, tj_select_nearby(s, plain.index), &scaled.scale_log2))
        scaled.index = s->ops[plain.index].a;
    Address best = scaled;
    best.base = strip_constants(s, best.base, 0, &best.displacement);
    if (tj_select_nearby(s, best.index)->code == OP_ADD)
        best.index = strip_constants(s, best.index, best.scale_log2, &best.displacement);
    unsigned count = 0;
    Value narrow = displacement ? 0 : tj_select_narrow_index(s, scaled.index);
    if (narrow)
        list[count++] = (Address){scaled.base, narrow, scaled.scale_log2, 0, FORM_SEXT};
    list[count++] = from_frame(s, best);
    list[count++] = scaled;
    list[count++] = plain;
    return count;
}

/* The last has no index and the op's own displacement. */
static unsigned list_addresses(Stitcher *s, const Op *access, Address *list)
{
    Address given = {.base = access->a, .displacement = (int32_t)access->c};
    Address stripped = given;
    stripped.base = strip_constants(s, given.base, 0, &stripped.displacement);
    const Op *sum = tj_select_fusible(s, stripped.base);
    unsigned count = sum->code == OP_ADD && s->ops[sum->b].code != OP_CONST
                         ? list_indexed(s, sum, stripped.displacement, list)
                         : 0;
    list[count++] = from_frame(s, stripped);
    list[count++] = given;
    return count;
}

static bool try_address(Stitcher *s, Choice *choice, Form form, const Address *address)
{
    choice->displacement = address->displacement;
    if (!tj_choice_try(s, choice,
                       address->index
                           ? form | address->extension | tj_form_scale(address->scale_log2)
                           : form)) {
        choice->displacement = 0;
        return false;
    }
    choice->base_use = choice->num_inputs;
    tj_choice_add(choice, address->base);
    if (address->index)
        tj_choice_add(choice, address->index);
    return true;
}

static bool try_access(Stitcher *s, Choice *choice, Form form, const Op *access)
{
    if (s->ops[access->a].code == OP_SLOT) { /* most accesses at -O0 */
        Address local =
            from_frame(s, (Address){.base = access->a, .displacement = (int32_t)access->c});
        if (try_address(s, choice, form, &local))
            return true;
    }
    Address list[MAX_ADDRESSES];
    for (unsigned i = 0, count = list_addresses(s, access, list); i < count; i++)
        if (try_address(s, choice, form, &list[i]))
            return true;
    return false;
}

static void choose_access(Stitcher *s, Choice *choice, Form form, const Op *access)
{
    choice->form = form;
    if (try_access(s, choice, form, access) ||
        !try_address(s, choice, form, &(Address){.base = access->a}))
        return;
    choice->far_base = true;
    choice->displacement = (int32_t)access->c;
}

void tj_select_load(Stitcher *s, Choice *choice, Value value)
{
    const Op *op = &s->ops[value];
    choose_access(s, choice, tj_form(OP_LOAD, op->type), op);
}

/* Whether `user` may do the load itself, in its place. */
static bool can_move_down(const Stitcher *s, Value load, Value user)
{
    if (tj_select_fusible(s, load)->code != OP_LOAD || user - load > MAX_LOAD_DISTANCE)
        return false;
    for (const Op *between = s->ops + load; between < s->ops + user; between++)
        if (between->effects & EFFECT_KEPT)
            return false;
    return true;
}

/* A store of a sum whose first term was loaded from the same place. */
static bool try_increase(Stitcher *s, Choice *choice, Value value)
{
    const Op *store = &s->ops[value];
    const Op *sum = tj_select_fusible(s, store->b);
    const Op *load = &s->ops[sum->a];
    Form form = tj_form(FAMILY_INCREASE, sum->type);
    if (sum->code != OP_ADD || load->code != OP_LOAD || load->a != store->a ||
        load->c != store->c || store->effects & EFFECT_ORDERED || !tj_form_find(s->forms, form) ||
        !can_move_down(s, sum->a, value))
        return false;
    if (tj_select_constant(s, sum->b, &choice->immediate))
        return try_access(s, choice, form | FORM_IMMEDIATE, store);
    if (!try_access(s, choice, form, store))
        return false;
    tj_choice_add(choice, sum->b);
    return true;
}

void tj_select_store(Stitcher *s, Choice *choice, Value value)
{
    const Op *op = &s->ops[value];
    Form form = tj_form(OP_STORE, s->ops[op->b].type);
    if (s->ops[op->b].code == OP_ADD && try_increase(s, choice, value))
        return;
    if (tj_select_constant(s, op->b, &choice->immediate)) {
        if (!choice->immediate && tj_form_find(s->forms, form | FORM_ZERO) &&
            try_access(s, choice, form | FORM_ZERO, op))
            return;
        if (tj_form_find(s->forms, form | FORM_IMMEDIATE) &&
            try_access(s, choice, form | FORM_IMMEDIATE, op))
            return;
    }
    choose_access(s, choice, form, op);
    tj_choice_add(choice, s->ops[op->b].code == OP_TEMPLATE ? tj_select_whole(s, op->b)
                                                            : tj_select_low_bits(s, op->b));
}

bool tj_select_memory_operand(Stitcher *s, Choice *choice, Form form, Value operand, Value user)
{
    return s->ops[operand].code == OP_LOAD && tj_form_find(s->forms, form) &&
           can_move_down(s, operand, user) && try_access(s, choice, form, &s->ops[operand]);
}

void tj_select_extension(Stitcher *s, Choice *choice, Value value)
{
    const Op *op = &s->ops[value];
    Type from = s->ops[op->a].type;
    unsigned load = op->code == OP_SEXT ? FAMILY_LOAD_SEXT : FAMILY_LOAD_ZEXT;
    if (tj_select_memory_operand(s, choice, tj_form(load, from), op->a, value))
        return;
    choice->form = tj_form(op->code, from);
    tj_choice_add(choice, op->a);
    tj_choice_try(s, choice, choice->form);
}
