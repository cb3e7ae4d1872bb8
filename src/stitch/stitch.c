/* Runs the stitcher's phases on each function, then adds the kernels that they call. */
#include "stitch/stitch.h"

#include "stitch/code.h"
#include "stitch/frame.h"
#include "stitch/modes.h"
#include "stitch/wide.h"

#include <string.h>

enum {
    GUESSED_BYTES_PER_OP = 12,
    FEW_REGISTERS = 4,
    KERNEL_ALIGN_BYTES = 16,
    IMAGE_ALIGN_BYTES = 64,
    MAX_NEAR_DATA_BYTES = 1 << 30 /* which leaves room for the code within 2 GiB */
};

/* Returns the reach of a branch that fell short, or 0 when all is patched. */
static unsigned apply_fixups(Stitcher *s)
{
    for (const Fixup *fixup = s->fixups.at, *end = fixup + s->fixups.count; fixup != end; fixup++) {
        uint8_t *at = s->image->code + fixup->at;
        int64_t destination = (int64_t)s->labels[fixup->label] + fixup->addend;
        const HoleKind *kind = &s->target->hole_kinds[fixup->kind];
        if (fixup->is_table_entry)
            memcpy(at, &destination, sizeof destination);
        else if (!kind->patch(at, destination, fixup->at))
            return kind->reach_log2;
    }
    return 0;
}

static bool prepare(Stitcher *s, SymbolId id, Arena *scratch)
{
    const Function *function = s->module->symbols.at[id].function;
    if (TJ_UNLIKELY(s->wide))
        tj_stitch_use_glue(s, s->target->glue, 0);
    memset((void *)&s->arena, 0, sizeof *s - offsetof(Stitcher, arena));
    tj_arena_reset(scratch);
    s->arena = scratch;
    s->function = function;
    s->ops = function->ops;
    s->is_tiled = s->module->symbols.at[id].is_tiled;
    if (TJ_UNLIKELY(s->module->features) && s->target->glue->scalable)
        tj_modes_prepare(s, id);
    if (!tj_stitch_order_blocks(s))
        return false;
    tj_stitch_select(s);
    if (TJ_UNLIKELY(s->types & (WIDE_TYPES | 1 << TY_BITS)) && !tj_failed(s->module->diag))
        tj_wide_prepare(s);
    if (!tj_failed(s->module->diag))
        tj_stitch_find_liveness(s);
    if (!tj_failed(s->module->diag))
        tj_stitch_plan_homes(s);
    return !tj_failed(s->module->diag);
}

static void place_symbol(Stitcher *s, SymbolId id, uint32_t start)
{
    Symbol *symbol = &s->module->symbols.at[id];
    symbol->code_offset = start;
    symbol->code_bytes = tj_code_offset(s, s->at) - start;
}

static void record_frame(Stitcher *s, SymbolId id, uint32_t body, uint32_t first_site)
{
    Image *image = s->image;
    for (uint32_t i = first_site; i < image->call_sites.count; i++)
        image->call_sites.at[i].landing = s->labels[image->call_sites.at[i].landing];
    TJ_PUSH(s->module->arena, image->frames,
            (FrameRecord){id, body, s->frame, first_site, image->call_sites.count, 0, NULL});
}

static bool needs_far_jumps(const Stitcher *s, uint32_t start)
{
    return s->glue->far_jump &&
           (tj_code_offset(s, s->at) - start + CODE_MARGIN_BYTES) >> s->glue->jump_reach_log2;
}

/* Returns false when a branch fell short, and the function must be stitched again. */
static bool try_function(Stitcher *s, SymbolId id, Arena *scratch)
{
    uint32_t align_bytes = 1U << s->module->symbols.at[id].align_log2;
    if (!prepare(s, id, scratch) || !tj_code_reserve(s, align_bytes))
        return true;
    if (align_bytes > 1)
        tj_code_align(s, align_bytes);
    if (align_bytes > s->image->align_bytes)
        s->image->align_bytes = align_bytes;
    uint32_t first_site = s->image->call_sites.count;
    uint32_t first_mark = s->image->marks.count;
    tj_code_mark(s, 0, "prologue");
    s->at += s->glue->prologue_bytes;
    uint32_t body = tj_code_offset(s, s->at);
    tj_stitch_emit_blocks(s);
    if (!tj_code_reserve(s, 0) || tj_failed(s->module->diag))
        return true;
    if (TJ_UNLIKELY(needs_far_jumps(s, body)))
        return false;
    unsigned short_reach = apply_fixups(s);
    if (short_reach > s->far_reach_log2) {
        s->far_reach_log2 = (uint8_t)short_reach;
        return false;
    }
    if (short_reach)
        tj_fail(s->module->diag, TJIT_ERR_RANGE, s->module->symbols.at[id].source,
                "this function is too large for %s's jumps; split it", s->target->name);
    if (TJ_UNLIKELY(s->modes))
        tj_modes_finish(s);
    uint32_t entry = tj_frame_finish(s, body, align_bytes);
    place_symbol(s, id, entry);
    record_frame(s, id, body, first_site);
    if (s->options.with_marks && !tj_failed(s->module->diag))
        s->image->marks.at[first_mark] =
            (CodeMark){entry, s->module->symbols.at[id].source, "prologue"};
    return true;
}

static void stitch_function(Stitcher *s, SymbolId id, Arena *scratch)
{
    Image *image = s->image;
    uint32_t start = tj_code_offset(s, s->at);
    uint32_t num_relocations = image->relocations.count;
    uint32_t num_marks = image->marks.count;
    uint32_t num_sites = image->call_sites.count;
    s->far_reach_log2 = 0;
    Glue far;
    while (!try_function(s, id, scratch)) {
        if (needs_far_jumps(s, start)) {
            far = *s->glue;
            far.jump = far.far_jump;
            far.far_jump = NULL;
            s->glue = &far;
        }
        s->at = image->code + start;
        image->relocations.count = num_relocations;
        image->marks.count = num_marks;
        image->call_sites.count = num_sites;
    }
    if (s->glue == &far)
        s->glue = s->target->glue;
}

static void copy_kernel(Stitcher *s, SymbolId id)
{
    const Template *t = s->module->symbols.at[id].kernel;
    if (!tj_code_reserve(s, t->code_bytes))
        return;
    tj_code_align(s, KERNEL_ALIGN_BYTES);
    tj_code_mark(s, 0, s->module->symbols.at[id].name);
    uint8_t *code = s->at;
    s->at = mempcpy(code, tj_template_code(t), t->code_bytes);
    place_symbol(s, id, tj_code_offset(s, code));
    for (unsigned i = 0; i < t->num_holes; i++)
        tj_code_relocate_hole(s, t, tj_template_holes(t) + i, code);
}

static void copy_called_kernels(Stitcher *s)
{
    for (uint32_t i = 0; i < s->image->relocations.count && !tj_failed(s->module->diag); i++) {
        SymbolId id = s->image->relocations.at[i].symbol;
        if (s->module->symbols.at[id].kind == SYMBOL_KERNEL &&
            !s->module->symbols.at[id].code_bytes)
            copy_kernel(s, id);
    }
}

static RegisterSet lowest_of(RegisterSet set, int count)
{
    RegisterSet rest = set;
    while (count--)
        rest &= rest - 1;
    return set ^ rest;
}

static RegisterSet few_of(const Glue *glue, RegisterSet class)
{
    RegisterSet all = glue->allocatable & class;
    return lowest_of(all & ~glue->callee_saved, FEW_REGISTERS) |
           lowest_of(all & glue->callee_saved, 1);
}

void tj_stitch_use_glue(Stitcher *s, const Glue *glue, RegisterSet masks)
{
    s->glue = glue;
    s->allocatable = glue->allocatable;
    if (s->options.few_registers)
        s->allocatable &= few_of(glue, GENERAL_REGISTERS) | few_of(glue, VECTOR_REGISTERS) | masks;
    for (Type type = TY_VOID; type < NUM_TYPES; type++)
        s->classes[type] =
            tj_type_is_vector_class(type) ? VECTOR_REGISTERS & ~masks : GENERAL_REGISTERS;
    s->classes[TY_MASK] = masks;
    s->classes[TY_BITS] = 0;
}

static bool has_body(const Symbol *symbol)
{
    return symbol->kind == SYMBOL_FUNCTION && symbol->function;
}

/* Pages that are never written cost nothing, so the guess is generous. */
static bool allocate_code(Stitcher *s)
{
    size_t size_bytes = 2 * (size_t)CODE_MARGIN_BYTES;
    for (SymbolId id = 1; id < s->module->symbols.count; id++)
        if (has_body(&s->module->symbols.at[id]))
            size_bytes +=
                (size_t)s->module->symbols.at[id].function->num_ops * GUESSED_BYTES_PER_OP;
    s->at = s->image->code = tj_arena_alloc(s->module->arena, size_bytes);
    s->limit = s->end = s->at ? s->at + size_bytes : NULL;
    return s->at != NULL;
}

static bool has_far_data(const Module *module)
{
    uint64_t room_bytes = MAX_NEAR_DATA_BYTES;
    for (const Symbol *symbol = module->symbols.at, *end = symbol + module->symbols.count;
         symbol != end; symbol++)
        if (symbol->kind == SYMBOL_DATA &&
            __builtin_sub_overflow(room_bytes, symbol->data->size_bytes + symbol->data->align_bytes,
                                   &room_bytes))
            return true;
    return false;
}

bool tj_stitch(Image *image, Module *module, FormCache *forms, Arena *scratch,
               const StitchOptions *options)
{
    Stitcher s = {.module = module,
                  .target = module->target,
                  .word = module->target->extends_words ? TY_I64 : TY_I32,
                  .forms = forms,
                  .image = image,
                  .has_far_data = has_far_data(module),
                  .options = *options};
    tj_stitch_use_glue(&s, module->target->glue, 0);
    *image = (Image){.align_bytes = IMAGE_ALIGN_BYTES};
    if (!allocate_code(&s))
        return false;
    for (SymbolId id = 1; id < module->symbols.count && !tj_failed(module->diag); id++)
        if (has_body(&module->symbols.at[id]))
            stitch_function(&s, id, scratch);
    s.glue = module->target->glue;
    copy_called_kernels(&s);
    image->code_bytes = tj_code_offset(&s, s.at);
    tj_arena_reset(scratch);
    return !tj_failed(module->diag);
}
