/* The scheme for matrix products and convolutions. The loops fall into four groups, and each group
 * is walked as one, through tables of offsets, so that strides and dilations cost nothing:
 *
 *     for each batch
 *       for each block of the depth, in order
 *         for each block of rows                       whose inputs stay in the second cache
 *           for each panel of columns                  whose inputs are copied, in the first
 *             for each tile of rows                    whose outputs stay in registers
 *               for each step of the depth: the body
 *
 * A tile at an edge repeats rows or columns. The copies get the same results, so there is no other
 * code for edges. */
#include "gen/serve/kernel/nest.h"

enum {
    BLOCK_DEPTH = 256,
    BLOCK_ROWS = 240, /* a multiple of every tile's */
    MAX_INPUTS = 4,   /* each may take 16 KB of stack */
    OFFSET_BYTES = 8,
};

/* Loops that are walked as one, a block at a time. */
typedef struct Group {
    LoopSet loops;
    int block;
    Name total, count;       /* of iterations: in all, and in the present block */
    Name tables[MAX_ARRAYS]; /* the block's offsets, for each array that the loops move */
    Variable indices[MAX_LOOPS];
} Group;

typedef struct Product {
    const Nest *nest;
    Writer *w;
    int output, tile_rows, tile_vectors;
    Point batch;
    Group depth, rows, columns;
    Name panels[MAX_ARRAYS]; /* of the inputs that the columns move */
} Product;

static LoopSet columns_of(const Nest *nest)
{
    return tj_loops_like(nest, nest->inner_loop);
}

/* The loops along which a copied panel serves again. */
static LoopSet rows_of(const Nest *nest)
{
    LoopSet moving = 0;
    for (int i = 0; i < nest->num_inputs; i++)
        if (nest->arrays[i].loops & columns_of(nest))
            moving |= nest->arrays[i].loops;
    return moving ? nest->parallel & ~moving : 0;
}

bool tj_is_product(const Nest *nest)
{
    if (!nest->reduced || !nest->parallel || nest->is_heavy || nest->has_index ||
        nest->num_arrays != nest->num_inputs + 1 || nest->num_inputs > MAX_INPUTS)
        return false;
    /* An input that both move, as in a depthwise convolution, is read once for each use anyway. */
    return rows_of(nest) != 0;
}

static Group new_group(const Nest *nest, LoopSet loops, int block)
{
    Group group = {.loops = loops, .block = block, .total = tj_count_trips(nest, loops)};
    for (int i = 0; i < nest->num_arrays; i++)
        if (nest->arrays[i].loops & loops)
            group.tables[i] = tj_stack_memory(nest->w, block * OFFSET_BYTES);
    return group;
}

static Name entry_at(Writer *w, Name table, Name index)
{
    return tj_offset(w, table, tj_multiply(w, index, tj_number(w, OFFSET_BYTES)));
}

static Name look_up(Writer *w, const Group *group, int array, Name index)
{
    if (!group->tables[array])
        return tj_number(w, 0);
    return tj_read(w, entry_at(w, group->tables[array], index), "i64");
}

/* Counts on by one, as an odometer does. */
static void advance(const Nest *nest, const Group *group)
{
    Writer *w = nest->w;
    int depth = 0;
    for (LoopSet left = group->loops; left; depth++) {
        int loop = 31 - __builtin_clz(left);
        left &= ~tj_loop_bit(loop);
        Name next = tj_add(w, tj_get(w, group->indices[loop]), tj_number(w, 1));
        tj_set(w, group->indices[loop], next);
        if (!left)
            break;
        tj_if(w, tj_compare(w, "eq", next, nest->trips[loop]));
        tj_set(w, group->indices[loop], tj_number(w, 0));
    }
    tj_end(w, depth);
}

/* Opens the loop over a group's blocks, and fills its tables for each. */
static void open_blocks(const Nest *nest, Group *group)
{
    Writer *w = nest->w;
    Name zero = tj_number(w, 0);
    FOR_EACH_LOOP (loop, group->loops)
        group->indices[loop] = tj_variable(w, "i64", zero);
    Name first = tj_loop(w, zero, group->total, group->block);
    group->count = tj_least(w, tj_subtract(w, group->total, first), tj_number(w, group->block));
    Name entry = tj_loop(w, zero, group->count, 1);
    for (int i = 0; i < nest->num_arrays; i++) {
        if (!group->tables[i])
            continue;
        Name offset = zero;
        FOR_EACH_LOOP (loop, group->loops & nest->arrays[i].loops)
            offset = tj_add(
                w, offset,
                tj_multiply(w, tj_get(w, group->indices[loop]), nest->arrays[i].strides[loop]));
        tj_put(w, entry_at(w, group->tables[i], entry), offset, "i64");
    }
    advance(nest, group);
    tj_end(w, 1);
}

/* A panel of less than one vector repeats its last column. */
static void pad_columns(const Product *p)
{
    Writer *w = p->w;
    Name column = tj_loop(w, p->columns.count, tj_number(w, p->nest->lanes), 1);
    Name last = tj_subtract(w, p->columns.count, tj_number(w, 1));
    for (int i = 0; i < p->nest->num_arrays; i++)
        if (p->columns.tables[i])
            tj_put(w, entry_at(w, p->columns.tables[i], column), look_up(w, &p->columns, i, last),
                   "i64");
    tj_end(w, 1);
}

/* A vector that would pass the panel's end moves back, over its neighbour. */
static Name first_column(const Product *p, Name vector)
{
    Writer *w = p->w;
    Name lanes = tj_number(w, p->nest->lanes);
    Name latest = tj_greatest(w, tj_subtract(w, p->columns.count, lanes), tj_number(w, 0));
    return tj_least(w, tj_multiply(w, vector, lanes), latest);
}

static Name is_consecutive(const Product *p, int array, Name column)
{
    Writer *w = p->w;
    int lanes = p->nest->lanes;
    const char *type = tj_vector_type(w, "i64", lanes);
    Name offsets = tj_read(w, entry_at(w, p->columns.tables[array], column), type);
    Name first = tj_splat(w, look_up(w, &p->columns, array, column), "i64", lanes);
    Name ramp = tj_ramp(w, lanes, p->nest->arrays[array].element_bytes);
    Name equal = tj_write(w, "llvm.icmp \"eq\" %%%d, %%%d : %s", offsets,
                          tj_binary(w, "add", first, ramp, type), type);
    return tj_write(w, "vector.reduction <and>, %%%d : %s into i1", equal,
                    tj_vector_type(w, "i1", lanes));
}

/* Where a vector lies in a panel or in a copy of a tile, both of which are dense. */
static Name dense_address(const Product *p, Name start, const Array *array, Name row, Name vector)
{
    Writer *w = p->w;
    Name index = tj_add(w, tj_multiply(w, row, tj_number(w, p->tile_vectors)), vector);
    Name bytes = tj_number(w, (int64_t)p->nest->lanes * array->element_bytes);
    return tj_offset(w, start, tj_multiply(w, index, bytes));
}

static void find_offsets(const Product *p, int array, Name column, Name *offsets, int count)
{
    for (int i = 0; i < count; i++)
        offsets[i] = look_up(p->w, &p->columns, array, tj_add(p->w, column, tj_number(p->w, i)));
}

static void copy_vector_to_panel(const Product *p, int input, Name vector, bool is_run)
{
    Writer *w = p->w;
    const Nest *nest = p->nest;
    const Array *array = &nest->arrays[input];
    Name offsets[MAX_LANES] = {0};
    find_offsets(p, input, first_column(p, vector), offsets, is_run ? 1 : nest->lanes);
    Name step = tj_loop(w, tj_number(w, 0), p->depth.count, 1);
    Name from = tj_offset(w, p->batch.addresses[input], look_up(w, &p->depth, input, step));
    Name value = is_run ? tj_load_run(nest, array, tj_offset(w, from, offsets[0]), nest->lanes)
                        : tj_gather(nest, array, from, offsets, nest->lanes);
    tj_store_run(nest, array, dense_address(p, p->panels[input], array, step, vector), value,
                 nest->lanes);
    tj_end(w, 1);
}

static void copy_to_panel(const Product *p, int input)
{
    Writer *w = p->w;
    Name vector = tj_loop(w, tj_number(w, 0), tj_number(w, p->tile_vectors), 1);
    tj_if(w, is_consecutive(p, input, first_column(p, vector)));
    copy_vector_to_panel(p, input, vector, true);
    tj_else(w);
    copy_vector_to_panel(p, input, vector, false);
    tj_end(w, 2);
}

static Name row_address(const Product *p, int array, Name first_row, Name row)
{
    Writer *w = p->w;
    Name last = tj_subtract(w, p->rows.count, tj_number(w, 1));
    Name offset = look_up(w, &p->rows, array, tj_least(w, tj_add(w, first_row, row), last));
    return tj_offset(w, p->batch.addresses[array], offset);
}

/* Moves a tile whose columns are not consecutive to a dense copy, or back. */
static void copy_tile(const Product *p, Name is_direct, Name first_row, Name copy, bool is_back)
{
    Writer *w = p->w;
    const Nest *nest = p->nest;
    const Array *array = &nest->arrays[p->output];
    tj_if(w, is_direct);
    tj_else(w);
    Name vector = tj_loop(w, tj_number(w, 0), tj_number(w, p->tile_vectors), 1);
    Name offsets[MAX_LANES];
    find_offsets(p, p->output, first_column(p, vector), offsets, nest->lanes);
    Name row = tj_loop(w, tj_number(w, 0), tj_number(w, p->tile_rows), 1);
    Name home = row_address(p, p->output, first_row, row);
    Name dense = dense_address(p, copy, array, row, vector);
    if (is_back)
        tj_scatter(nest, array, home, offsets, tj_load_run(nest, array, dense, nest->lanes),
                   nest->lanes);
    else
        tj_store_run(nest, array, dense, tj_gather(nest, array, home, offsets, nest->lanes),
                     nest->lanes);
    tj_end(w, 3);
}

typedef struct Tile {
    Name rows[MAX_TILE_ROWS][MAX_INPUTS]; /* where each input that is not copied starts */
    Name homes[MAX_TILE_ROWS][MAX_TILE_VECTORS];
    Variable sums[MAX_TILE_ROWS][MAX_TILE_VECTORS];
} Tile;

static void write_step(const Product *p, const Tile *tile, Name step)
{
    Writer *w = p->w;
    const Nest *nest = p->nest;
    Name copied[MAX_INPUTS][MAX_TILE_VECTORS] = {0};
    Name offsets[MAX_INPUTS] = {0};
    for (int i = 0; i < nest->num_inputs; i++) {
        const Array *array = &nest->arrays[i];
        for (int v = 0; p->panels[i] && v < p->tile_vectors; v++)
            copied[i][v] = tj_load_run(nest, array,
                                       dense_address(p, p->panels[i], array, step, tj_number(w, v)),
                                       nest->lanes);
        offsets[i] = look_up(w, &p->depth, i, step);
    }
    for (int row = 0; row < p->tile_rows; row++) {
        Arguments arguments = {.lanes = nest->lanes};
        for (int i = 0; i < nest->num_inputs; i++)
            if (!p->panels[i])
                arguments.values[i] =
                    tj_load_splat(nest, &nest->arrays[i],
                                  tj_offset(w, tile->rows[row][i], offsets[i]), nest->lanes);
        for (int v = 0; v < p->tile_vectors; v++) {
            for (int i = 0; i < nest->num_inputs; i++)
                if (p->panels[i])
                    arguments.values[i] = copied[i][v];
            arguments.values[p->output] = tj_get(w, tile->sums[row][v]);
            tj_write_body(nest, &arguments);
            tj_set(w, tile->sums[row][v], arguments.values[p->output]);
        }
    }
}

static void load_tile(const Product *p, Tile *tile, Name is_direct, Name first_row, Name copy)
{
    Writer *w = p->w;
    const Nest *nest = p->nest;
    const Array *output = &nest->arrays[p->output];
    Name columns[MAX_TILE_VECTORS];
    for (int v = 0; v < p->tile_vectors; v++)
        columns[v] = tj_choose(w, is_direct,
                               look_up(w, &p->columns, p->output, first_column(p, tj_number(w, v))),
                               tj_number(w, (int64_t)v * nest->lanes * output->element_bytes));
    for (int row = 0; row < p->tile_rows; row++) {
        Name number = tj_number(w, row);
        for (int i = 0; i < nest->num_inputs; i++)
            tile->rows[row][i] = row_address(p, i, first_row, number);
        Name direct = row_address(p, p->output, first_row, number);
        Name start = tj_write(w, "llvm.select %%%d, %%%d, %%%d : i1, !llvm.ptr", is_direct, direct,
                              dense_address(p, copy, output, number, tj_number(w, 0)));
        for (int v = 0; v < p->tile_vectors; v++) {
            Name home = tile->homes[row][v] = tj_offset(w, start, columns[v]);
            tile->sums[row][v] = tj_variable(w, tj_vector_type(w, output->element, nest->lanes),
                                             tj_load_run(nest, output, home, nest->lanes));
        }
    }
}

static void write_tiles(const Product *p)
{
    Writer *w = p->w;
    const Array *output = &p->nest->arrays[p->output];
    Name is_direct = 0;
    for (int v = 0; v < p->tile_vectors; v++)
        is_direct =
            tj_both(w, is_direct, is_consecutive(p, p->output, first_column(p, tj_number(w, v))));
    Name copy = tj_stack_memory(w, p->tile_rows * p->columns.block * output->element_bytes);
    Name first_row = tj_loop(w, tj_number(w, 0), p->rows.count, p->tile_rows);
    copy_tile(p, is_direct, first_row, copy, false);
    Tile tile = {0};
    load_tile(p, &tile, is_direct, first_row, copy);
    write_step(p, &tile, tj_loop(w, tj_number(w, 0), p->depth.count, 1));
    tj_end(w, 1);
    for (int row = 0; row < p->tile_rows; row++)
        for (int v = 0; v < p->tile_vectors; v++)
            tj_store_run(p->nest, output, tile.homes[row][v], tj_get(w, tile.sums[row][v]),
                         p->nest->lanes);
    copy_tile(p, is_direct, first_row, copy, true);
    tj_end(w, 1);
}

static void write_blocks(const Nest *nest)
{
    Product p = {.nest = nest,
                 .w = nest->w,
                 .output = nest->num_inputs,
                 .tile_rows = nest->cpu->tile_rows,
                 .tile_vectors = nest->cpu->tile_vectors,
                 .batch = nest->origin};
    p.depth = new_group(nest, nest->reduced, BLOCK_DEPTH);
    p.rows = new_group(nest, rows_of(nest), BLOCK_ROWS);
    p.columns = new_group(nest, columns_of(nest), p.tile_vectors * nest->lanes);
    int depth = tj_open_loops(nest, nest->parallel & ~(p.rows.loops | p.columns.loops), &p.batch);
    open_blocks(nest, &p.depth);
    open_blocks(nest, &p.rows);
    open_blocks(nest, &p.columns);
    pad_columns(&p);
    for (int i = 0; i < nest->num_inputs; i++) {
        if (!p.columns.tables[i])
            continue;
        p.panels[i] =
            tj_stack_memory(p.w, BLOCK_DEPTH * p.columns.block * nest->arrays[i].element_bytes);
        copy_to_panel(&p, i);
    }
    write_tiles(&p);
    tj_end(p.w, depth + 3);
}

void tj_write_product(const Nest *nest)
{
    /* With so few rows, copying costs more than it saves. */
    Name few = tj_number(nest->w, nest->cpu->tile_rows / 2);
    tj_write_strips(nest, tj_compare(nest->w, "sle", tj_count_trips(nest, rows_of(nest)), few),
                    write_blocks);
}
