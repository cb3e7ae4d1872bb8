#include "lower/tensor/globals.h"

#include "lower/tensor/state.h"

/* A load that the next store to its cell certainly follows, if that is in the same block. */
typedef struct Load {
    Cell *cell;
    const RegionCall *region;
    Value retain, buffer;
    uint32_t num_calls; /* of the program's functions, which might use the cell */
} Load;

struct Cell {
    TypeRef type;
    SymbolId symbol, start; /* the second is a constant copy of how the first starts */
    uint32_t latest_load;   /* 1 + its index in Cells.loads, if no store has followed it */
    bool is_stored;
};

typedef struct Cells {
    TJ_ARRAY(Load) loads; /* of the regions that are being read */
    TJ_ARRAY(Cell *) stored;
} Cells;

static Cells *cells_of(Lowerer *l)
{
    Tensors *t = tj_tensors(l);
    if (t && !t->cells)
        t->cells = TJ_NEW_ZEROED(l->scratch, Cells, 1);
    return t ? t->cells : NULL;
}

static uint64_t bytes_of_words(uint32_t count)
{
    return count * sizeof(int64_t);
}

Cell *tj_new_cell(Lowerer *l, TypeRef type)
{
    Data words = {.size_bytes = bytes_of_words(type->num_parts), .align_bytes = sizeof(int64_t)};
    Cell cell = {.type = type,
                 .symbol = tj_module_add_data(l->module, words),
                 .start = tj_module_add_data(l->module, words)};
    if (!cell.symbol || !cell.start || !cells_of(l))
        return NULL;
    l->module->symbols.at[cell.symbol].flags &= ~SYMBOL_READ_ONLY;
    return tj_arena_copy(l->scratch, &cell, sizeof cell);
}

static Data words_with_addresses(Lowerer *l, const int64_t *words, uint32_t count,
                                 const DataAddress pair[2])
{
    Arena *arena = l->module->arena;
    return (Data){.bytes = tj_arena_copy(arena, words, bytes_of_words(count)),
                  .size_bytes = bytes_of_words(count),
                  .align_bytes = sizeof *words,
                  .num_addresses = 2,
                  .addresses = tj_arena_copy(arena, pair, 2 * sizeof *pair)};
}

static Data descriptor_of(Lowerer *l, TypeRef tensor, SymbolId header, SymbolId elements)
{
    int64_t words[MEMREF_SIZES + 2 * MAX_RANK] = {0};
    uint64_t stride = 1;
    for (uint32_t i = tensor->rank; i--; stride *= (uint64_t)tensor->shape[i]) {
        words[MEMREF_SIZES + i] = tensor->shape[i];
        words[MEMREF_SIZES + tensor->rank + i] = (int64_t)stride;
    }
    return words_with_addresses(l, words, MEMREF_SIZES + 2 * tensor->rank,
                                (DataAddress[]){{bytes_of_words(MEMREF_ALLOCATED), header, 0},
                                                {bytes_of_words(MEMREF_ALIGNED), elements, 0}});
}

bool tj_start_cell(Lowerer *l, Cell *cell, TypeRef tensor, SymbolId elements)
{
    SymbolId unowned = tj_module_add_data(
        l->module, (Data){.size_bytes = BUFFER_HEADER_BYTES, .align_bytes = sizeof(int64_t)});
    Data start = descriptor_of(l, tensor, unowned, elements);
    if (cell->type->kind == TYPE_UNRANKED_TENSOR) {
        DataAddress pair[] = {
            {bytes_of_words(TENSOR_BUFFER), unowned, 0},
            {bytes_of_words(TENSOR_DESCRIPTOR), tj_module_add_data(l->module, start), 0}};
        int64_t words[TENSOR_DESCRIPTOR + 1] = {[TENSOR_RANK] = tensor->rank};
        start = words_with_addresses(l, words, TENSOR_DESCRIPTOR + 1, pair);
    }
    const Symbol *symbols = l->module->symbols.at;
    *symbols[cell->symbol].data = *symbols[cell->start].data = start;
    return !tj_failed(l->diag);
}

static Value load_word(Lowerer *l, SymbolId symbol, uint32_t index)
{
    return tj_ir_load(&l->ir, TY_I64, tj_ir_symbol(&l->ir, symbol, 0),
                      (int64_t)bytes_of_words(index), 0);
}

static void store_word(Lowerer *l, const Cell *cell, uint32_t index, Value word)
{
    tj_ir_store(&l->ir, word, tj_ir_symbol(&l->ir, cell->symbol, 0), (int64_t)bytes_of_words(index),
                0);
}

TypedValue tj_load_cell(Lowerer *l, Cell *cell)
{
    TypedValue tensor;
    Value *parts = tj_new_typed(l, &tensor, cell->type);
    if (!parts)
        return tensor;
    for (uint32_t i = 0; i < cell->type->num_parts; i++) {
        const Part *part = &cell->type->parts[i];
        parts[i] = part->is_fixed ? tj_i64(l, part->fixed) : load_word(l, cell->symbol, i);
    }
    Load load = {cell, l->region, 0, parts[TENSOR_BUFFER], l->tensors->num_calls};
    parts[TENSOR_BUFFER] = load.retain = tj_call_helper(l, HELPER_RETAIN, &load.buffer);
    tj_share_tensors(l, (TypedValues){&tensor, 1});
    Cells *cells = l->tensors->cells;
    cell->latest_load = TJ_PUSH(l->scratch, cells->loads, load) ? cells->loads.count : 0;
    return tensor;
}

void tj_forget_loads(Lowerer *l, const RegionCall *region)
{
    Cells *cells = l->tensors->cells;
    while (cells && cells->loads.count && cells->loads.at[cells->loads.count - 1].region == region)
        cells->loads.at[--cells->loads.count].cell->latest_load = 0;
}

/* If nothing can have seen the cell since it was loaded, that load takes its owner in place of a
 * new one. An update between the two is then in place. */
static bool has_given_owner_to_load(Lowerer *l, const Cell *cell)
{
    const Load *load =
        cell->latest_load ? &l->tensors->cells->loads.at[cell->latest_load - 1] : NULL;
    if (!load || load->region != l->region || l->region->has_labels ||
        load->num_calls != l->tensors->num_calls ||
        (l->options->binding && l->options->checks_bounds))
        return false;
    l->result->empties_cells = true;
    Op same = {.code = OP_ADD, .type = TY_I64, .a = load->buffer, .b = tj_i64(l, 0)};
    l->ir.function.ops[load->retain] = same;
    return true;
}

/* A buffer that is not its own home shows a caller's memory, which the cell would outlast. */
static void take_lasting(Lowerer *l, const TypedValue *tensor, Value *parts)
{
    View view;
    if (!tj_dense_view(l, tensor, &view))
        return;
    tj_note(l, EVENT_ALIASES, view.buffer, 0);
    parts[TENSOR_BUFFER] = tj_call_helper(l, HELPER_RETAIN, &view.buffer);
    Value home = tj_ir_load(&l->ir, TY_I64, view.buffer, BUFFER_HOME, 0);
    Guard is_lent =
        tj_begin_rare_guard(l, tj_index_compare(l, ICMP_EQ, home, view.buffer), parts, 2);
    Value bytes = tj_view_bytes(l, &view);
    parts[TENSOR_BUFFER] =
        tj_call_helper(l, HELPER_COPY, (Value[]){view.buffer, view.address, bytes, bytes});
    parts[MEMREF_ALIGNED] = tj_elements_of(l, parts[TENSOR_BUFFER]);
    tj_end_guard(l, is_lent);
}

static void take_boxed_copy(Lowerer *l, const TypedValue *tensor, Value *parts)
{
    View flat, copy;
    if (!tj_flat_view(l, tensor, &flat) || !tj_new_buffer(l, flat.element, 1, flat.sizes, &copy) ||
        !tj_copy_view(l, &copy, &flat))
        return;
    TypedValue box = tj_unranked_tensor(l, tensor->type, &copy, tj_tensor_rank(l, tensor),
                                        tj_tensor_sizes(l, tensor));
    tj_take_tensors(l, (TypedValues){&box, 1});
    memcpy(parts, box.many, box.type->num_parts * sizeof *parts);
}

bool tj_store_cell(Lowerer *l, Cell *cell, const TypedValue *tensor)
{
    Value parts[MEMREF_SIZES + 2 * MAX_RANK];
    memcpy(parts, tensor->many, cell->type->num_parts * sizeof *parts);
    (cell->type->kind == TYPE_TENSOR ? take_lasting : take_boxed_copy)(l, tensor, parts);
    if (tj_failed(l->diag))
        return false;
    if (!has_given_owner_to_load(l, cell))
        tj_call_helper(l, HELPER_RELEASE, (Value[]){load_word(l, cell->symbol, TENSOR_BUFFER)});
    for (uint32_t i = 0; i < cell->type->num_parts; i++)
        if (!cell->type->parts[i].is_fixed)
            store_word(l, cell, i, parts[i]);
    bool is_listed = cell->is_stored;
    l->result->keeps_addresses = true;
    cell->is_stored = true;
    cell->latest_load = 0;
    return is_listed || TJ_PUSH(l->scratch, l->tensors->cells->stored, cell);
}

bool tj_has_stored_cells(const Lowerer *l)
{
    return l->tensors->cells && l->tensors->cells->stored.count;
}

void tj_release_cells(Lowerer *l)
{
    const Cells *cells = l->tensors->cells;
    for (uint32_t k = 0; cells && k < cells->stored.count; k++) {
        const Cell *cell = cells->stored.at[k];
        tj_call_helper(l, HELPER_RELEASE, (Value[]){load_word(l, cell->symbol, TENSOR_BUFFER)});
        for (uint32_t i = 0; i < cell->type->num_parts; i++)
            store_word(l, cell, i, load_word(l, cell->start, i));
    }
}
