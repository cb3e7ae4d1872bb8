/* Grows the code buffer, and records marks, fix-ups and relocations. */
#include "stitch/code.h"

#include "base/hash.h"

#include <string.h>

/* A direct call or jump reaches this far on every target. */
enum { MAX_CODE_BYTES = 120 << 20 };

static bool enlarge(Stitcher *s, size_t size_bytes)
{
    size_t used_bytes = tj_code_offset(s, s->at);
    size_t capacity = 2 * (used_bytes + size_bytes + CODE_MARGIN_BYTES);
    if (used_bytes + size_bytes > MAX_CODE_BYTES)
        tj_fail(s->module->diag, TJIT_ERR_RANGE, TJ_NO_SOURCE,
                "the module needs more than %d MB of code; split it", MAX_CODE_BYTES >> 20);
    uint8_t *code = tj_failed(s->module->diag) ? NULL : tj_arena_alloc(s->module->arena, capacity);
    if (!code) {
        s->at = s->image->code;
        return false;
    }
    memcpy(code, s->image->code, used_bytes);
    s->image->code = code;
    s->at = code + used_bytes;
    s->limit = s->end = code + capacity;
    return true;
}

bool tj_code_grow(Stitcher *s, size_t size_bytes)
{
    enum { ISLAND_BYTES = 2 * CODE_MARGIN_BYTES };
    if (TJ_LIKELY(!s->first_waiting) || tj_failed(s->module->diag))
        return enlarge(s, size_bytes);
    if ((size_t)(s->end - s->at) < size_bytes + ISLAND_BYTES + CODE_MARGIN_BYTES &&
        !enlarge(s, size_bytes + ISLAND_BYTES))
        return false;
    tj_islands_place(s, size_bytes, false);
    return true;
}

void tj_code_align(Stitcher *s, unsigned align_bytes)
{
    s->at = s->glue->pad(s->at, (0 - tj_code_offset(s, s->at)) & (align_bytes - 1));
}

void tj_code_add_mark(Stitcher *s, Value op, const char *what)
{
    CodeMark mark = {tj_code_offset(s, s->at), op ? s->function->sources[op] : TJ_NO_SOURCE, what};
    if (s->image->marks.count && s->image->marks.at[s->image->marks.count - 1].at == mark.at)
        s->image->marks.count--;
    TJ_PUSH(s->module->arena, s->image->marks, mark);
}

void tj_code_fix_up(Stitcher *s, const uint8_t *at, unsigned kind, int32_t addend, uint32_t label)
{
    TJ_PUSH(
        s->arena, s->fixups,
        (Fixup){
            .at = tj_code_offset(s, at), .label = label, .addend = addend, .kind = (uint8_t)kind});
}

void tj_code_jump(Stitcher *s, uint32_t label)
{
    GlueHoles holes;
    s->at = s->glue->jump(s->at, &holes);
    tj_code_fix_up(s, holes.hole[0].at, holes.hole[0].kind, holes.hole[0].addend, label);
}

void tj_code_relocate(Stitcher *s, const GlueHoles *holes, SymbolId symbol, int32_t addend,
                      bool through_slot)
{
    for (unsigned i = 0; i < holes->count; i++) {
        Relocation relocation = {tj_code_offset(s, holes->hole[i].at), symbol,
                                 addend + holes->hole[i].addend, holes->hole[i].kind, through_slot};
        TJ_PUSH(s->module->arena, s->image->relocations, relocation);
    }
}

SymbolId tj_code_pool(Stitcher *s, int64_t bits)
{
    struct Repeated *known = &s->repeated[tj_hash_mix((uint64_t)bits, 0) % NUM_REPEATED];
    if (known->bits != bits)
        *known = (struct Repeated){bits, tj_module_add_constant(s->module, &bits, 8, 8)};
    return known->data;
}

static SymbolId data_of(Module *module, const Template *t)
{
    uint32_t use = tj_module_use_template(module, t, "", 0);
    if (use && !module->templates.at[use].data)
        module->templates.at[use].data = tj_module_add_constant(
            module, tj_template_data(t), t->data_bytes, 1U << t->data_align_log2);
    return module->templates.at[use].data;
}

/* A private definition is the program's own business, and does not stand in for a library's. */
static SymbolId symbol_named(Module *module, const char *name)
{
    size_t length = strlen(name);
    SymbolId id = tj_module_symbol(module, name, length, TJ_NO_SOURCE);
    const Symbol *symbol = &module->symbols.at[id];
    bool is_hidden =
        symbol->kind != SYMBOL_EXTERNAL &&
        (symbol->flags & SYMBOL_PRIVATE || (symbol->kind == SYMBOL_FUNCTION && !symbol->function));
    return is_hidden ? tj_module_add_symbol(module, name, length, TJ_NO_SOURCE) : id;
}

void tj_code_relocate_hole(Stitcher *s, const Template *t, const Hole *hole, const uint8_t *code)
{
    SymbolId symbol = hole->source == HOLE_DATA
                          ? data_of(s->module, t)
                          : symbol_named(s->module, tj_template_text(t) + hole->name);
    Relocation relocation = {tj_code_offset(s, code) + hole->at, symbol, hole->addend, hole->kind,
                             hole->source == HOLE_SYMBOL_SLOT};
    TJ_PUSH(s->module->arena, s->image->relocations, relocation);
}
