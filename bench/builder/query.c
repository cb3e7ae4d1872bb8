/* Each helper makes one op, by the builder or in the `llvm` dialect, so that both compilers are
 * given the same ops and MLIR has nothing to lower. */
#include "query.h"

#include <stdbool.h>

enum { NUM_CARRIED = 2 + NUM_SUMS, NUM_FILTERS = NUM_COLUMNS };

const char *const query_op_spellings[NUM_OPS] = {"llvm.add",      "llvm.mul",     "llvm.and",
                                                 "llvm.fadd",     "llvm.fsub",    "llvm.fmul",
                                                 "llvm.icmp slt", "llvm.fcmp olt"};

typedef struct Value {
    tjit_value built;
    unsigned name;
    tjit_type type;
} Value;

typedef struct Block {
    tjit_block built;
    unsigned name, num_args;
} Block;

static const char *type_name(Value value)
{
    return value.type == TJIT_TYPE_POINTER ? "!llvm.ptr"
           : value.type == TJIT_TYPE_F64   ? "f64"
                                           : "i64";
}

static Value result(Query *q, tjit_type type)
{
    Value value = {.name = q->num_names++, .type = type};
    q->num_ops++;
    if (q->text)
        fprintf(q->text, "  %%%u = ", value.name);
    return value;
}

static Value constant(Query *q, tjit_type type, int number)
{
    Value value = result(q, type);
    if (q->text)
        fprintf(q->text, "llvm.mlir.constant(%d%s : %s) : %s\n", number,
                type == TJIT_TYPE_F64 ? ".0" : "", type_name(value), type_name(value));
    else if (type == TJIT_TYPE_F64)
        value.built = tjit_build_float(q->builder, type, number);
    else
        value.built = tjit_build_int(q->builder, type, number);
    return value;
}

static Value binary(Query *q, QueryOp op, Value a, Value b)
{
    static const char *const compares[] = {"llvm.icmp \"slt\"", "llvm.fcmp \"olt\""};
    Value value = result(q, op >= LESS ? TJIT_TYPE_I1 : a.type);
    if (q->text)
        fprintf(q->text, "%s %%%u, %%%u : %s\n",
                op >= LESS ? compares[op - LESS] : query_op_spellings[op], a.name, b.name,
                type_name(a));
    else
        value.built = tjit_build_binary(q->builder, q->ops[op], a.built, b.built);
    return value;
}

static Value element(Query *q, Value array, Value index)
{
    Value value = result(q, TJIT_TYPE_POINTER);
    if (q->text)
        fprintf(q->text, "llvm.getelementptr %%%u[%%%u] : (!llvm.ptr, i64) -> !llvm.ptr, i64\n",
                array.name, index.name);
    else
        value.built = tjit_build_element(q->builder, array.built, index.built, 8);
    return value;
}

static Value load(Query *q, tjit_type type, Value address)
{
    Value value = result(q, type);
    if (q->text)
        fprintf(q->text, "llvm.load %%%u : !llvm.ptr -> %s\n", address.name, type_name(value));
    else
        value.built = tjit_build_load(q->builder, type, address.built, 0);
    return value;
}

static void store(Query *q, Value value, Value address)
{
    q->num_ops++;
    if (q->text)
        fprintf(q->text, "  llvm.store %%%u, %%%u : %s, !llvm.ptr\n", value.name, address.name,
                type_name(value));
    else
        tjit_build_store(q->builder, value.built, address.built, 0);
}

/* Its arguments have the types of `like`. */
static Block new_block(Query *q, const Value *like, unsigned count)
{
    Block block = {.name = q->num_names++, .num_args = count};
    tjit_type types[NUM_CARRIED] = {0};
    for (unsigned i = 0; i < count; i++)
        types[i] = like[i].type;
    if (!q->text)
        block.built = tjit_build_block(q->builder, 0, types, count);
    return block;
}

/* `args` have their types, and get their values. */
static void name_arguments(Query *q, Block block, Value *args)
{
    for (unsigned i = 0; i < block.num_args; i++) {
        args[i].name = q->num_names++;
        if (q->text)
            fprintf(q->text, "%s%%%u: %s%s", i ? ", " : "(", args[i].name, type_name(args[i]),
                    i + 1 == block.num_args ? ")" : "");
        else
            args[i].built = tjit_build_argument(q->builder, block.built, i);
    }
}

static void enter(Query *q, Block block, Value *args)
{
    if (q->text)
        fprintf(q->text, "^%u", block.name);
    else
        tjit_build_enter(q->builder, block.built);
    name_arguments(q, block, args);
    if (q->text)
        fputs(":\n", q->text);
}

static void write_edge(const Query *q, Block block, const Value *args, const char *end)
{
    fprintf(q->text, "^%u", block.name);
    for (unsigned i = 0; i < block.num_args; i++)
        fprintf(q->text, "%s%%%u", i ? ", " : "(", args[i].name);
    for (unsigned i = 0; i < block.num_args; i++)
        fprintf(q->text, "%s%s", i ? ", " : " : ", type_name(args[i]));
    fprintf(q->text, "%s%s", block.num_args ? ")" : "", end);
}

static tjit_edge edge(Block block, const Value *args, tjit_value *room)
{
    for (unsigned i = 0; i < block.num_args; i++)
        room[i] = args[i].built;
    return (tjit_edge){block.built, room, block.num_args};
}

static void jump(Query *q, Block block, const Value *args)
{
    tjit_value room[NUM_CARRIED];
    q->num_ops++;
    if (q->text) {
        fputs("  llvm.br ", q->text);
        write_edge(q, block, args, "\n");
    } else {
        tjit_build_jump(q->builder, edge(block, args, room));
    }
}

/* Goes on in a new block if the condition holds. */
static void leave_unless(Query *q, Value condition, Block exit)
{
    Block next = new_block(q, NULL, 0);
    q->num_ops++;
    if (q->text)
        fprintf(q->text, "  llvm.cond_br %%%u, ^%u, ^%u\n", condition.name, next.name, exit.name);
    else
        tjit_build_branch(q->builder, condition.built, (tjit_edge){.block = next.built},
                          (tjit_edge){.block = exit.built});
    enter(q, next, NULL);
}

static void begin_function(Query *q, Value *params)
{
    static const tjit_type types[] = {TJIT_TYPE_POINTER, TJIT_TYPE_I64, TJIT_TYPE_POINTER};
    Block entry = {.num_args = 3};
    q->num_ops = q->num_names = 0;
    for (unsigned i = 0; i < entry.num_args; i++)
        params[i].type = types[i];
    if (q->text)
        fputs("llvm.func @query", q->text);
    else
        entry.built = tjit_build_function(
            q->builder, tjit_build_declare(q->builder, "query", 0, TJIT_TYPE_I64, types, 3));
    name_arguments(q, entry, params);
    if (q->text)
        fputs(" -> i64 {\n", q->text);
}

static void end_function(Query *q, Value value)
{
    q->num_ops++;
    if (q->text)
        fprintf(q->text, "  llvm.return %%%u : i64\n}\n", value.name);
    else
        tjit_build_return(q->builder, value.built);
}

typedef struct Row {
    Value indices[NUM_COLUMNS]; /* the constants 0, 1, 2... */
    Value columns[NUM_COLUMNS];
    Value position;
} Row;

static Value field(Query *q, const Row *row, int column)
{
    return load(q, column < NUM_INT_COLUMNS ? TJIT_TYPE_I64 : TJIT_TYPE_F64,
                element(q, row->columns[column], row->position));
}

static Value passes(Query *q, const Row *row, int filter)
{
    Value x = field(q, row, filter);
    bool is_float = x.type == TJIT_TYPE_F64;
    x = binary(q, is_float ? FMUL : MUL, x, constant(q, x.type, 3 + 2 * filter));
    if (!is_float)
        x = binary(q, AND, x, constant(q, x.type, 1023));
    return binary(q, is_float ? FLESS : LESS, x, constant(q, x.type, 950 + filter));
}

static void aggregate(Query *q, const Row *row, Value *sums)
{
    Value price = {0};
    for (int i = 0; i < NUM_SUMS / 2; i++) {
        Value count = field(q, row, 2 * i + 1);
        Value weight = binary(q, AND, row->position, row->indices[7 + i]);
        sums[i] = binary(q, ADD, sums[i], binary(q, MUL, count, weight));
        Value part = field(q, row, NUM_INT_COLUMNS + i);
        price = i ? binary(q, FADD, price, part) : part;
        Value *total = &sums[NUM_SUMS / 2 + i];
        *total = binary(q, i % 2 ? FSUB : FADD, *total, binary(q, FMUL, price, part));
    }
}

void make_query(Query *q)
{
    Value params[3];
    Row row;
    begin_function(q, params);
    for (int i = 0; i < NUM_COLUMNS; i++) {
        row.indices[i] = constant(q, TJIT_TYPE_I64, i);
        row.columns[i] = load(q, TJIT_TYPE_POINTER, element(q, params[0], row.indices[i]));
    }
    Value zero = constant(q, TJIT_TYPE_F64, 0);
    Value state[NUM_CARRIED]; /* the position, the count and the sums */
    for (int i = 0; i < NUM_CARRIED; i++)
        state[i] = i < NUM_CARRIED - NUM_SUMS / 2 ? row.indices[0] : zero;
    Block head = new_block(q, state, NUM_CARRIED);
    Block skip = new_block(q, NULL, 0);
    Block done = new_block(q, NULL, 0);
    jump(q, head, state);

    enter(q, head, state);
    row.position = state[0];
    state[0] = binary(q, ADD, row.position, row.indices[1]);
    leave_unless(q, binary(q, LESS, row.position, params[1]), done);
    for (int filter = 0; filter < NUM_FILTERS; filter++)
        leave_unless(q, passes(q, &row, filter), skip);
    Value next[NUM_CARRIED];
    for (int i = 0; i < NUM_CARRIED; i++)
        next[i] = state[i];
    next[1] = binary(q, ADD, state[1], row.indices[1]);
    aggregate(q, &row, next + 2);
    jump(q, head, next);

    enter(q, skip, NULL);
    jump(q, head, state);

    enter(q, done, NULL);
    for (int i = 0; i < NUM_SUMS; i++)
        store(q, state[2 + i], element(q, params[2], row.indices[i]));
    end_function(q, state[1]);
}
