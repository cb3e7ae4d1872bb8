/* Chooses where a global's or a constant's bytes will lie, and puts them there. */
#include "mlir/data.h"

#include "base/pages.h"
#include "mlir/hooks.h"
#include "mlir/limits.h"
#include "mlir/verify.h"

/* Constant bytes that have been put apart. They serve every use, and a second reading too. */
typedef struct Decoded {
    const void *origin; /* where the program has them; as bytes, this is also the key */
    const uint8_t *bytes;
    uint64_t size_bytes;
    SymbolId symbol; /* from tj_constant_symbol, perhaps in an earlier reading */
} Decoded;

typedef struct AllDecoded {
    NameMap numbers;
    TJ_ARRAY(Decoded *) list;
} AllDecoded;

/* Its `bytes` are NULL if it is new. NULL after an error. */
static Decoded *find_decoded(Lowerer *l, const void *origin)
{
    Hindsight *hindsight = tj_hindsight(l);
    if (!hindsight->decoded && !(hindsight->decoded = TJ_NEW_ZEROED(l->scratch, AllDecoded, 1)))
        return NULL;
    AllDecoded *all = hindsight->decoded;
    uint32_t number = tj_map_find(&all->numbers, 0, (Text){(const char *)&origin, sizeof origin});
    if (number)
        return all->list.at[number - 1];
    Decoded *decoded = tj_arena_copy(l->scratch, &(Decoded){.origin = origin}, sizeof *decoded);
    return decoded && TJ_PUSH(l->scratch, all->list, decoded) &&
                   tj_map_add(&all->numbers, l->scratch, 0,
                              (Text){(const char *)&decoded->origin, sizeof origin},
                              all->list.count)
               ? decoded
               : NULL;
}

typedef struct Filling {
    Data *data;
    Attr elements;
    TypeRef element;
    uint64_t count;
    bool is_writable;
    Decoded *shared; /* set for a constant that is written out in full */
} Filling;

static bool is_aligned(const Data *data, const uint8_t *bytes)
{
    return (uintptr_t)bytes % data->align_bytes == 0;
}

static bool decode_into(Lowerer *l, const Filling *f, uint8_t *bytes)
{
    f->data->bytes = bytes;
    return bytes && tj_attr_bytes(l, f->elements, f->element, f->count, bytes);
}

static bool decode_apart(Lowerer *l, const Filling *f)
{
    Data *data = f->data;
    data->is_apart = true;
    return decode_into(
        l, f,
        tj_arena_pages(l->module->arena, data->size_bytes, data->align_bytes, f->is_writable));
}

/* `origin` is where the program has every byte, raw or in hexadecimal. */
static bool share(Lowerer *l, Filling *f, const void *origin)
{
    Data *data = f->data;
    Decoded *known = f->shared = find_decoded(l, origin);
    if (!known)
        return false;
    const AttrRecord *record = tj_attr_record(f->elements);
    if (record && record->is_lasting && is_aligned(data, origin))
        data->bytes = origin;
    else if (known->size_bytes == data->size_bytes && is_aligned(data, known->bytes))
        data->bytes = known->bytes;
    if (!(data->bytes ? tj_verify_elements(l, f->elements, f->element) : decode_apart(l, f)))
        return false;
    known->bytes = data->bytes;
    known->size_bytes = data->size_bytes;
    return data->is_apart = true;
}

/* What is small, or what a few characters may ask for. A host's allocator may refuse the latter. */
static bool expand(Lowerer *l, const Filling *f)
{
    Data *data = f->data;
    if (!tj_admit_data(l, data->size_bytes))
        return !tj_failed(l->diag);
    if (data->size_bytes >= MIN_APART_BYTES && !l->diag->allocator)
        return decode_apart(l, f);
    data->bytes = tj_attr_bytes_in_place(l, f->elements, f->element, f->count);
    return data->bytes || decode_into(l, f, tj_arena_zeroed(l->module->arena, data->size_bytes));
}

static bool is_zero_splat(Lowerer *l, const Filling *f)
{
    static const uint8_t zeros[16];
    uint8_t one[sizeof zeros] = {0};
    return tj_attr_is_splat(f->elements) && f->element->size_bytes <= sizeof one &&
           tj_attr_bytes(l, f->elements, f->element, 1, one) && !memcmp(one, zeros, sizeof one);
}

static bool fill(Lowerer *l, Filling *f)
{
    if (!f->count || is_zero_splat(l, f) || tj_failed(l->diag))
        return !tj_failed(l->diag);
    if (f->data->size_bytes < MIN_APART_BYTES)
        return expand(l, f);
    if (!(f->elements = tj_resolve_stand_in(l, f->elements)))
        return false;
    if (tj_is_elided(l, f->elements))
        return tj_allow_elided(l, f->elements) && decode_apart(l, f);
    const void *origin =
        tj_attr_record(f->elements)
            ? (const void *)tj_attr_bytes_in_place(l, f->elements, f->element, f->count)
            : tj_text_hex_string(l, tj_attr_text(f->elements), f->data->size_bytes);
    if (!origin || f->element->kind == TYPE_VECTOR)
        return !tj_failed(l->diag) && expand(l, f);
    return f->is_writable ? decode_apart(l, f) : share(l, f, origin);
}

bool tj_fill_data(Lowerer *l, Data *data, Attr elements, TypeRef element, uint64_t count,
                  bool is_writable)
{
    return fill(l, &(Filling){data, elements, element, count, is_writable, NULL});
}

static bool names_bytes(const Module *module, SymbolId id, const Data *data)
{
    const Symbol *symbol = &module->symbols.at[id < module->symbols.count ? id : 0];
    return symbol->kind == SYMBOL_DATA && !symbol->name_length &&
           symbol->data->bytes == data->bytes && symbol->data->size_bytes == data->size_bytes;
}

SymbolId tj_constant_symbol(Lowerer *l, Attr elements, TypeRef tensor)
{
    enum { VECTOR_ALIGN_BYTES = 16 };
    Shape shape;
    TypeRef element = tj_static_shape(l, tensor, &shape);
    if (!element || !tj_attr_is_present(l, elements))
        return 0;
    /* Bytecode does not align `dense` elements, and no load of a scalar needs that. */
    Data data = {.align_bytes = element->kind == TYPE_VECTOR ? element->align_bytes : 1};
    Filling filling = {&data, elements, element, tj_shape_count(&shape), false, NULL};
    if (__builtin_mul_overflow(filling.count, element->size_bytes, &data.size_bytes))
        return tj_past_limit(l, "a constant is larger than the address space");
    if (!fill(l, &filling))
        return 0;
    if (filling.shared && names_bytes(l->module, filling.shared->symbol, &data))
        return filling.shared->symbol;
    if (data.align_bytes < VECTOR_ALIGN_BYTES) /* for where it is copied, as by `-o` */
        data.align_bytes = VECTOR_ALIGN_BYTES;
    SymbolId symbol = tj_module_add_data(l->module, data);
    if (filling.shared)
        filling.shared->symbol = symbol;
    return symbol;
}
