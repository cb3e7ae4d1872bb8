/* Chooses among the forms of a template that an op names: with an input in memory, with a constant
 * count, or with the result in another input's register. */
#include "stitch/select.h"

#include "simd/ops.h"

Value tj_select_whole(const Stitcher *s, Value value)
{
    for (const Op *op; (op = &s->ops[value])->code == OP_TEMPLATE && !s->options.no_fused_forms;) {
        const TemplateUse *use = &s->module->templates.at[op->c];
        if (use->template->code_bytes || !use->simd_op)
            break;
        value = tj_list(s->function, op->b).at[0];
    }
    return value;
}

/* With input `loaded` taken from memory. The others keep their order. */
static bool try_memory(Stitcher *s, Choice *choice, Form form, Value value, List inputs,
                       uint32_t loaded)
{
    if (s->ops[inputs.at[loaded]].code != OP_LOAD)
        return false;
    for (uint32_t i = 0; i < inputs.count; i++)
        if (i != loaded && inputs.at[i] == inputs.at[loaded])
            return false;
    for (uint32_t i = 0; i < inputs.count; i++)
        if (i != loaded)
            tj_choice_add(choice, tj_select_whole(s, inputs.at[i]));
    if (tj_select_memory_operand(s, choice, form, inputs.at[loaded], value))
        return true;
    choice->num_inputs = 0;
    return false;
}

static bool try_registers(Stitcher *s, Choice *choice, Form form, List inputs)
{
    if (!tj_choice_try(s, choice, form))
        return false;
    for (uint32_t i = 0; i < inputs.count; i++)
        tj_choice_add(choice, tj_select_whole(s, inputs.at[i]));
    return true;
}

/* Only a guess for a value from another block. A wrong one costs a move. */
static bool ends_here(const Stitcher *s, Value value)
{
    return !s->values[value].next_use && !(s->values[value].flags & VALUE_FLOATING) &&
           (tj_select_nearby(s, value) != s->ops || tj_stitch_is_param(s, value));
}

/* a * b + c overwrites whichever input is not needed again. */
static bool choose_multiply_add(Stitcher *s, Choice *choice, Form form, Value value, List inputs)
{
    List swapped = {(Value[]){inputs.at[1], inputs.at[0], inputs.at[2]}, 3};
    bool keeps_addend = !ends_here(s, inputs.at[2]);
    for (int swaps = 0; swaps < 2; swaps++) {
        List order = swaps ? swapped : inputs;
        Form tie = keeps_addend && ends_here(s, order.at[0]) ? FORM_FIRST : 0;
        if (try_memory(s, choice, form | tie | FORM_MEMORY, value, order, 1))
            return true;
    }
    bool has_spare_factor = ends_here(s, inputs.at[0]) || ends_here(s, inputs.at[1]);
    choice->commutes = true;
    if (has_spare_factor &&
        try_memory(s, choice, form | FORM_FIRST | FORM_MEMORY2, value, inputs, 2))
        return true;
    return try_registers(s, choice, form | (keeps_addend && has_spare_factor ? FORM_FIRST : 0),
                         inputs);
}

/* Every lane has the same count, and one that does not fit in a byte gives poison. */
static bool try_count(Stitcher *s, Choice *choice, Form form, List inputs)
{
    const Op *count = &s->ops[inputs.at[1]];
    choice->immediate = (uint8_t)count->b;
    return count->code == OP_CONST && !s->options.no_immediates &&
           try_registers(s, choice, form | FORM_IMMEDIATE, (List){inputs.at, 1});
}

static bool choose_binary(Stitcher *s, Choice *choice, Form form, Value value, List inputs,
                          unsigned traits)
{
    List swapped = {(Value[]){inputs.at[1], inputs.at[0]}, 2};
    if ((traits & SIMD_COUNTS && try_count(s, choice, form, inputs)) ||
        try_memory(s, choice, form | FORM_MEMORY, value, inputs, 1) ||
        (traits & SIMD_COMMUTES && try_memory(s, choice, form | FORM_MEMORY, value, swapped, 1)))
        return true;
    choice->commutes = traits & SIMD_COMMUTES;
    return try_registers(s, choice, form, inputs);
}

/* An op that widens may read no more than a scalar that was loaded into a vector. */
static bool try_unary_memory(Stitcher *s, Choice *choice, Form form, Value value, Value input,
                             unsigned traits)
{
    const Op *source = tj_select_fusible(s, input);
    if (source->code == OP_TEMPLATE && traits & (SIMD_DOUBLES | SIMD_QUADRUPLES) &&
        s->module->templates.at[source->c].simd_op == SIMD_FROM_SCALAR) {
        input = tj_list(s->function, source->b).at[0];
        unsigned read_bytes = tj_type_bytes(s->ops[value].type) / (traits & SIMD_DOUBLES ? 2 : 4);
        if (tj_type_bytes(s->ops[input].type) < read_bytes)
            return false;
    }
    return tj_select_memory_operand(s, choice, form | FORM_MEMORY, input, value);
}

static void note_scratch_types(Stitcher *s, const Template *t)
{
    for (unsigned i = t->num_inputs; i < tj_template_num_operands(t); i++)
        s->types |= 1U << t->operands[i].type;
}

bool tj_select_named_form(Stitcher *s, Choice *choice, Value value)
{
    const Op *op = &s->ops[value];
    TemplateUse *use = &s->module->templates.at[op->c];
    if (use->template->features)
        note_scratch_types(s, use->template);
    List inputs = tj_list(s->function, op->b);
    if (!tj_type_is_vector_class(op->type) || op->effects || !inputs.count || inputs.count > 3)
        return false;
    if (!use->form)
        use->form = tj_form_named(s->forms, use);
    Form form = use->form;
    if (form == NO_FORM)
        return false;
    unsigned traits = tj_simd_ops[use->simd_op].traits;
    if (inputs.count == 2)
        return choose_binary(s, choice, form, value, inputs, traits);
    if (inputs.count == 3 && tj_form_find(s->forms, form | FORM_FIRST))
        return choose_multiply_add(s, choice, form, value, inputs);
    return (inputs.count == 1 && try_unary_memory(s, choice, form, value, inputs.at[0], traits)) ||
           try_registers(s, choice, form, inputs);
}
