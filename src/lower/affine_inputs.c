/* Which indices may be the dimensions and symbols of an affine map.
 *
 * A symbol is defined directly in the function, or computed from symbols alone. The IR shows both,
 * since values are numbered as they are made. It does not show that a value came from an affine
 * loop or from affine.apply, as a dimension must, so those are noted. */
#include "lower/lower.h"

enum { MAX_STEPS = 64 };

/* Where the note of `value` is, or would be. */
static uint32_t place_of(const Verifier *verifier, Value value)
{
    uint32_t low = 0;
    for (uint32_t high = verifier->affine_inputs.count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (verifier->affine_inputs.at[middle].value < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static const AffineInput *find_note(const Verifier *verifier, Value value)
{
    uint32_t place = verifier ? place_of(verifier, value) : 0;
    bool is_noted = verifier && place < verifier->affine_inputs.count &&
                    verifier->affine_inputs.at[place].value == value;
    return is_noted ? &verifier->affine_inputs.at[place] : NULL;
}

static bool is_cast_to_index(const Lowerer *l, const Op *op)
{
    return (op->code == OP_SEXT || op->code == OP_ZEXT) && tj_ir_type(&l->ir, op->a) != TY_I1;
}

/* A computation of more than `*steps` ops has the benefit of the doubt. */
static bool follows_from_symbols(const Lowerer *l, Value value, unsigned *steps)
{
    if (value < l->region->first_nested || !*steps)
        return true;
    --*steps;
    const Op *op = tj_ir_op(&l->ir, value);
    if (op->effects & ~EFFECT_TRAPS) {
        const AffineInput *note = find_note(l->verifier, value);
        return note && note->is_symbol;
    }
    if (op->code == OP_PARAM || is_cast_to_index(l, op))
        return false;
    for (unsigned i = 0; i < tj_opcodes[op->code].num_values; i++)
        if (!follows_from_symbols(l, op->in[i], steps))
            return false;
    return true;
}

static bool is_symbol(const Lowerer *l, Value value)
{
    return follows_from_symbols(l, value, &(unsigned){MAX_STEPS});
}

static bool is_dimension(const Lowerer *l, Value value)
{
    return find_note(l->verifier, value) || is_symbol(l, value);
}

bool tj_note_affine_input(Lowerer *l, Value value, bool is_symbol)
{
    if (!l->checked_bytes || value < l->region->first_nested)
        return true;
    Verifier *verifier = tj_verifier(l);
    if (!verifier || !TJ_RESERVE(l->scratch, verifier->affine_inputs, 1))
        return false;
    uint32_t place = place_of(verifier, value);
    AffineInput *notes = verifier->affine_inputs.at;
    if (place < verifier->affine_inputs.count && notes[place].value == value)
        return true;
    memmove(notes + place + 1, notes + place,
            (verifier->affine_inputs.count++ - place) * sizeof *notes);
    notes[place] = (AffineInput){value, is_symbol};
    return true;
}

bool tj_verify_affine_input(Lowerer *l, Value value, bool as_symbol)
{
    if (!tj_needs_verifying(l, l->op->start) ||
        (as_symbol ? is_symbol(l, value) : is_dimension(l, value)))
        return true;
    if (as_symbol)
        return tj_op_error(l, "takes as a symbol only a constant, an index from outside all loops "
                              "and regions, or arithmetic on those");
    return tj_op_error(l, "takes as a dimension only a symbol, the counter of an affine loop, or "
                          "an 'affine.apply' of those");
}

bool tj_verify_affine_inputs(Lowerer *l, TypedValues inputs, uint32_t num_dims)
{
    for (uint32_t i = 0; i < inputs.count; i++)
        if (inputs.at[i].type == l->index &&
            !tj_verify_affine_input(l, inputs.at[i].one, i >= num_dims))
            return false;
    return true;
}

bool tj_verify_affine_results(Lowerer *l, const Operation *op, uint32_t num_dims)
{
    if (!tj_needs_verifying(l, op->start))
        return true;
    bool gives_dimensions = true;
    for (uint32_t i = 0; i < op->operands.count; i++) {
        Value value = op->operands.at[i].one;
        if (!is_dimension(l, value))
            gives_dimensions = false;
        else if (i >= num_dims && !tj_verify_affine_input(l, value, true))
            return false;
    }
    for (uint32_t i = 0; gives_dimensions && i < op->results.count; i++)
        if (!tj_note_affine_input(l, op->results.at[i].one, false))
            return false;
    return true;
}
