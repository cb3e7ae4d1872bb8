/* Calls, returns and a function's entry: moves values to and from where a placed signature says. */
#include "stitch/emit_edge.h"

#include "stitch/wide.h"

static int32_t outgoing_bytes(const Signature *signature)
{
    uint32_t mask = (signature->stack_align_bytes > 16 ? signature->stack_align_bytes : 16) - 1;
    return (int32_t)((signature->stack_bytes + (signature->overhangs ? 8 : 0) + mask) & ~mask);
}

/* The value's own register, or a scratch register with a copy. Leaves the cache as it is. */
static Register borrow(Stitcher *s, Value value)
{
    Register reg = s->values[value].reg;
    if (reg == NO_REGISTER) {
        reg = tj_emit_scratch(s, s->values[value].type);
        tj_cache_fetch(s, reg, value);
    }
    return reg;
}

static Type widest_piece(uint32_t size_bytes)
{
    return size_bytes >= 16 ? TY_V128 : size_bytes >= 8 ? TY_I64 : size_bytes >= 4 ? TY_I32 : TY_I8;
}

static void copy_by_value(Stitcher *s, const AbiValue *param, Value address)
{
    for (uint32_t done = 0; done < param->size_bytes && tj_code_reserve(s, 0);) {
        Type piece = widest_piece(param->size_bytes - done);
        Register base = borrow(s, address);
        s->at = s->glue->load(s->at, piece, tj_emit_scratch(s, piece), base, (int32_t)done);
        s->at = s->glue->store(s->at, piece, tj_emit_scratch(s, piece), s->glue->stack_pointer,
                               (int32_t)(param->offset + done));
        done += tj_type_bytes(piece);
    }
}

/* In order, so that a general register stored whole is trimmed by its neighbour in a packed array.
 */
static void store_stack_args(Stitcher *s, const Signature *signature, const Use *args)
{
    const Glue *glue = s->glue;
    int32_t size_bytes = outgoing_bytes(signature);
    if (size_bytes < PROBE_BYTES) {
        s->at = glue->address(s->at, glue->stack_pointer, glue->stack_pointer, -size_bytes);
    } else {
        for (int32_t step; size_bytes && tj_code_reserve(s, 0); size_bytes -= step) {
            step = size_bytes < PROBE_BYTES ? size_bytes : PROBE_BYTES;
            s->at = glue->address(s->at, glue->stack_pointer, glue->stack_pointer, -step);
            s->at = glue->load(s->at, TY_I64, glue->scratch, glue->stack_pointer, 0);
        }
    }
    for (uint32_t i = 0; i < signature->num_params && tj_code_reserve(s, 0); i++) {
        const AbiValue *param = &signature->params[i];
        if (param->flags & ABI_BY_VALUE) {
            copy_by_value(s, param, args[i].value);
        } else if (param->reg == NO_REGISTER) {
            Register reg = borrow(s, args[i].value);
            Type type = param->offset % 8 && param->type != TY_I1 ? param->type
                                                                  : tj_spill_type(param->type);
            s->at = glue->store(s->at, type, reg, glue->stack_pointer, (int32_t)param->offset);
        }
    }
}

static RegisterSet destroyed_by_call(const Stitcher *s, const Signature *signature)
{
    if (signature->convention == CONVENTION_PRESERVE_NONE)
        return s->occupied;
    RegisterSet destroyed = s->occupied & ~s->glue->callee_saved;
    for (RegisterSet left = s->occupied & s->glue->callee_saved & VECTOR_REGISTERS; left;
         left &= left - 1)
        if (s->values[s->owner[tj_lowest_register(left)]].type >= TY_V128)
            destroyed |= left & -left;
    return destroyed;
}

/* A value that outlives the call goes to a callee-saved register, or else to its slot. */
static void preserve(Stitcher *s, Register reg, const Signature *signature)
{
    Value value = s->owner[reg];
    const ValueState *state = &s->values[value];
    if (state->flags & VALUE_FLOATING)
        return;
    RegisterSet refuge = (s->touched & ~s->avoid) | tj_register_set(state->home);
    refuge &=
        tj_cache_free(s) & tj_stitch_preserved(s, state->type) & tj_registers_for(s, state->type);
    if (refuge && signature->convention != CONVENTION_PRESERVE_NONE) {
        tj_cache_vacate(s, reg, refuge);
    } else if (s->dirty & REGISTER_BIT(reg)) {
        tj_cache_store(s, value, reg);
        s->dirty ^= REGISTER_BIT(reg);
    }
}

static void move_to_places(Stitcher *s, const AbiValue *places, uint32_t count, const Use *uses)
{
    for (uint32_t i = 0; i < count; i++)
        if (places[i].reg != NO_REGISTER)
            tj_moves_add(s, (MoveEnd){.reg = places[i].reg}, uses[i].value);
}

static void transfer_control(Stitcher *s, const Op *callee, bool is_indirect)
{
    if (is_indirect) {
        s->at = s->glue->call_indirect(s->at);
        return;
    }
    int32_t offset = 0;
    SymbolId symbol = tj_module_final_symbol(s->module, callee->b, &offset);
    GlueHoles holes;
    s->at = s->glue->call(s->at, &holes);
    tj_code_relocate(s, &holes, symbol, offset, false);
}

/* C extends every I32 that it passes, but LLVM only one that has the attribute. */
static bool needs_extending(const Stitcher *s, const AbiValue *place)
{
    return s->word == TY_I64 && place->type == TY_I32 && !(place->flags & ABI_EXTENDED);
}

static inline void receive_in_register(Stitcher *s, const AbiValue *place, Value value)
{
    if (TJ_UNLIKELY(needs_extending(s, place)) && s->values[value].next_use)
        s->at = s->glue->extend_word(s->at, place->reg);
    tj_cache_define(s, place->reg, value);
}

static void receive_results(Stitcher *s, const Signature *signature, Value first)
{
    for (uint32_t i = 0; i < signature->num_results; i++)
        if (signature->results[i].reg != NO_REGISTER)
            receive_in_register(s, &signature->results[i], first + i);
    for (uint32_t i = 0; i < signature->num_results; i++) {
        if (signature->results[i].reg == NO_REGISTER) {
            Register reg = tj_cache_take(s, &s->values[first + i], tj_registers_for(s, TY_V128));
            s->at = s->glue->pop_x87(s->at, reg);
            tj_cache_define(s, reg, first + i);
        }
    }
}

static const Signature *signature_of(const Stitcher *s, const Insn *insn)
{
    return &s->module->signatures.at[s->ops[insn->op].c];
}

static void list_arguments(Stitcher *s, const Insn *insn, const Signature *signature)
{
    const Use *uses = s->uses + insn->first_use;
    move_to_places(s, signature->params, signature->num_params, uses);
    if (insn->num_uses > signature->num_params)
        tj_moves_add(s, (MoveEnd){.reg = s->glue->callee_register},
                     uses[signature->num_params].value);
}

static void drop_stack_args(Stitcher *s, const Signature *signature)
{
    if (signature->stack_bytes)
        s->at = s->glue->address(s->at, s->glue->stack_pointer, s->glue->stack_pointer,
                                 outgoing_bytes(signature));
}

/* Ends at the return address, with the cache as it is there. */
static inline void make_call(Stitcher *s, const Insn *insn, const Signature *signature)
{
    const Glue *glue = s->glue;
    const Use *uses = s->uses + insn->first_use;
    RegisterSet ending = 0;
    for (uint32_t i = 0; i < insn->num_uses; i++)
        if (tj_cache_is_last_use(s, uses[i].value, uses[i].next))
            ending |= tj_register_set(s->values[uses[i].value].reg);
    /* Listed first, so that an argument that is saved elsewhere is still taken from where it was.
     */
    list_arguments(s, insn, signature);
    for (RegisterSet left = destroyed_by_call(s, signature) & ~ending; left; left &= left - 1)
        preserve(s, tj_lowest_register(left), signature);
    if (signature->convention == CONVENTION_PRESERVE_NONE)
        s->touched |= glue->callee_saved;
    if (signature->stack_bytes)
        store_stack_args(s, signature, uses);
    tj_moves_flush(s);
    if (TJ_UNLIKELY(s->wide))
        tj_wide_leave(s, signature->params, signature->num_params);
    if (signature->is_variadic && glue->vector_count_register != NO_REGISTER)
        s->at = glue->constant(s->at, TY_I32, glue->vector_count_register, signature->vector_used);
    transfer_control(s, &s->ops[s->ops[insn->op].a], insn->num_uses > signature->num_params);
    for (RegisterSet left = destroyed_by_call(s, signature); left; left &= left - 1)
        tj_cache_forget(s, tj_lowest_register(left));
    for (uint32_t i = insn->num_uses; i--;)
        tj_cache_pass(s, &uses[i]);
}

void tj_emit_call(Stitcher *s, const Insn *insn)
{
    const Signature *signature = signature_of(s, insn);
    make_call(s, insn, signature);
    drop_stack_args(s, signature);
    receive_results(s, signature, insn->op);
}

/* An unwinder restores the registers that a callee keeps, so both edges start from one state. */
void tj_emit_invoke(Stitcher *s, const Insn *insn)
{
    const Edge *edges = tj_stitch_edges(s, &s->blocks[s->position]);
    make_call(s, insn, signature_of(s, insn));
    CallSite site = {.at = tj_code_offset(s, s->at),
                     .landing =
                         tj_edge_collect(s, &edges[1]), /* a label, until the function ends */
                     .pad = s->ops[s->function->blocks[edges[1].target].first].b};
    TJ_PUSH(s->module->arena, s->image->call_sites, site);
    tj_edge_follow(s, &edges[0]);
}

void tj_emit_receive(Stitcher *s, const Insn *insn)
{
    drop_stack_args(s, signature_of(s, insn));
    if (s->ops[insn->op].aux != RECEIVE_EXCEPTION) {
        receive_results(s, signature_of(s, insn), insn->op);
        return;
    }
    tj_cache_define(s, s->glue->exception_registers[0], insn->op);
    receive_in_register(s, &(AbiValue){.type = TY_I32, .reg = s->glue->exception_registers[1]},
                        insn->op + 1);
}

/* Which registers to restore is not known yet. */
static void leave_room_for_epilogue(Stitcher *s, bool is_tail_call)
{
    TJ_PUSH(s->arena, s->exits[is_tail_call], tj_code_offset(s, s->at));
    s->at += tj_stitch_exit_bytes(s, is_tail_call);
}

static void copy_over_incoming(Stitcher *s, const Signature *signature)
{
    const Glue *glue = s->glue;
    s->at = glue->load(s->at, TY_I64, glue->scratch, glue->frame_pointer, s->incoming_slot);
    for (int32_t at = 0; at < (int32_t)signature->stack_bytes && tj_code_reserve(s, 0); at += 8) {
        s->at = glue->load(s->at, TY_F64, glue->vector_scratch, glue->stack_pointer, at);
        s->at = glue->store(s->at, TY_F64, glue->vector_scratch, glue->scratch,
                            glue->incoming_offset + at);
    }
}

/* Stack arguments replace the function's own, which they may be made from, so they are first put
 * where an ordinary call has them. */
void tj_emit_tail_call(Stitcher *s, const Insn *insn)
{
    const Signature *signature = signature_of(s, insn);
    list_arguments(s, insn, signature);
    if (signature->stack_bytes)
        store_stack_args(s, signature, s->uses + insn->first_use);
    tj_moves_flush(s);
    if (signature->stack_bytes)
        copy_over_incoming(s, signature);
    drop_stack_args(s, signature);
    if (TJ_UNLIKELY(s->wide))
        tj_wide_leave(s, signature->params, signature->num_params);
    leave_room_for_epilogue(s, true);
}

void tj_emit_return(Stitcher *s, const Insn *insn)
{
    const Signature *signature = &s->module->signatures.at[s->function->signature];
    const Use *uses = s->uses + insn->first_use;
    for (uint32_t i = insn->num_uses; i--;) {
        if (signature->results[i].reg == NO_REGISTER) {
            Register reg = borrow(s, uses[i].value);
            s->at = s->glue->push_x87(s->at, reg);
        }
    }
    move_to_places(s, signature->results, insn->num_uses, uses);
    tj_moves_flush(s);
    if (TJ_UNLIKELY(s->wide))
        tj_wide_leave(s, signature->results, signature->num_results);
    leave_room_for_epilogue(s, false);
}

static void receive_from_stack(Stitcher *s, const AbiValue *param, Value value)
{
    const Glue *glue = s->glue;
    int32_t offset = (int32_t)param->offset + glue->incoming_offset +
                     (s->needs_varargs ? glue->incoming_varargs_bytes : 0);
    Register through = tj_emit_scratch(s, param->type);
    s->frame.reads_incoming = true;
    if (param->flags & ABI_BY_VALUE) {
        s->at = glue->address(s->at, through, glue->incoming_base, offset);
    } else if (glue->incoming_base == glue->frame_pointer && offset && !needs_extending(s, param)) {
        s->values[value].slot = offset; /* the callee owns that memory */
        return;
    } else {
        s->at = glue->load(s->at, param->type == TY_I1 ? TY_I8 : param->type, through,
                           glue->incoming_base, offset);
    }
    tj_cache_store(s, value, through);
}

void tj_emit_entry(Stitcher *s)
{
    const Signature *signature = &s->module->signatures.at[s->function->signature];
    Value first = s->blocks[0].block->first;
    if (s->rewrites_incoming) {
        s->frame.reads_incoming = true;
        s->incoming_slot = tj_stitch_frame_space(s, 8, 8);
        s->at = s->glue->store(s->at, TY_I64, s->glue->incoming_base, s->glue->frame_pointer,
                               s->incoming_slot);
    }
    if (s->needs_varargs) {
        s->frame.reads_incoming = s->frame.has_varargs = true;
        s->varargs_offset = tj_stitch_frame_space(s, s->glue->varargs_bytes, 16);
        s->at = s->glue->save_varargs(s->at, signature, s->varargs_offset);
    }
    for (uint32_t i = 0; i < signature->num_params && tj_code_reserve(s, 0); i++) {
        const AbiValue *param = &signature->params[i];
        if (tj_register_set(param->reg) & GENERAL_REGISTERS && !tj_type_is_int(param->type))
            tj_cache_store(s, first + i, param->reg);
        else if (param->reg != NO_REGISTER)
            receive_in_register(s, param, first + i);
        else if (s->values[first + i].next_use)
            receive_from_stack(s, param, first + i);
    }
}
