/* Prints blocks by number. Floating values appear where they are used. */
#include "ir/print.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

typedef struct Printer {
    const Module *module;
    const Function *function;
    PrintSink *sink;
    void *user;
} Printer;

static void put(const Printer *printer, const char *text)
{
    printer->sink(printer->user, text, strlen(text));
}

/* For short pieces; names go through `put`. */
__attribute__((format(printf, 2, 3))) static void format(const Printer *printer,
                                                         const char *pattern, ...)
{
    char text[96];
    va_list arguments;
    va_start(arguments, pattern);
    int length = vsnprintf(text, sizeof text, pattern, arguments);
    va_end(arguments);
    if (length > 0)
        put(printer, text);
}

static void print_symbol(const Printer *printer, SymbolId id)
{
    const Symbol *symbol = &printer->module->symbols.at[id];
    put(printer, "@");
    if (symbol->name_length)
        put(printer, symbol->name);
    else
        format(printer, "%u", id);
}

static void print_constant(const Printer *printer, const Op *op)
{
    int64_t bits = tj_const_bits(op);
    float narrow;
    double wide;
    memcpy(&narrow, &bits, sizeof narrow);
    memcpy(&wide, &bits, sizeof wide);
    if (op->type == TY_I1)
        put(printer, bits ? "true" : "false");
    else if (tj_type_is_int(op->type))
        format(printer, "%" PRId64, bits);
    else if (op->type >= TY_V128)
        format(printer, "splat(0x%" PRIx64 ")", (uint64_t)bits);
    else
        format(printer, "%.17g", op->type == TY_F32 ? narrow : wide);
}

static void print_offset(const Printer *printer, uint32_t offset)
{
    if (offset)
        format(printer, "%+d", (int32_t)offset);
}

static void print_value(const Printer *printer, Value value)
{
    const Op *op = &printer->function->ops[value];
    switch (op->code) {
    case OP_CONST: print_constant(printer, op); return;
    case OP_UNDEF: put(printer, "undef"); return;
    case OP_VECTOR: put(printer, "*"); /* fall through */
    case OP_SYMBOL: print_symbol(printer, op->b); break;
    case OP_SLOT: format(printer, "slot%u", op->b); break;
    default: format(printer, "%%%u", value); return;
    }
    print_offset(printer, op->c);
}

static void print_list(const Printer *printer, ListId id)
{
    List list = tj_list(printer->function, id);
    for (uint32_t i = 0; i < list.count; i++) {
        put(printer, i ? ", " : "(");
        print_value(printer, list.at[i]);
    }
    if (list.count)
        put(printer, ")");
}

static void print_detail(const Printer *printer, const Op *op)
{
    if (op->code == OP_ICMP || op->code == OP_FCMP) {
        format(printer, " %s", tj_predicate_name(op->code, op->aux));
    } else if (op->code == OP_TEMPLATE) {
        put(printer, " ");
        put(printer, printer->module->templates.at[op->c].key);
    } else if (op->code == OP_RECEIVE && op->aux == RECEIVE_EXCEPTION) {
        put(printer, " exception");
    } else if (op->code == OP_BRANCH && op->aux) {
        put(printer, op->aux == BRANCH_LIKELY ? " likely" : " unlikely");
    } else if ((op->code == OP_LOAD || op->code == OP_STORE) && op->effects & EFFECT_ORDERED) {
        put(printer, " volatile");
    }
}

static void print_op(const Printer *printer, Value value)
{
    const Op *op = &printer->function->ops[value];
    put(printer, "  ");
    if (op->type != TY_VOID)
        format(printer, "%%%u: %s = ", value, tj_type_name(op->type));
    put(printer, tj_opcodes[op->code].name);
    print_detail(printer, op);
    for (unsigned i = 0; i < tj_opcodes[op->code].num_values; i++) {
        bool is_address = !i && (op->code == OP_LOAD || op->code == OP_STORE);
        put(printer, i ? ", " : " ");
        put(printer, is_address ? "[" : "");
        print_value(printer, op->in[i]);
        if (is_address) {
            print_offset(printer, op->c);
            put(printer, "]");
        }
    }
    if (tj_op_is(op, HAS_LIST))
        print_list(printer, op->b);
}

static void print_block(const Printer *printer, BlockId id)
{
    const Function *function = printer->function;
    const Block *block = &function->blocks[id];
    Value value = block->first;
    format(printer, "^%u", id);
    for (; value < block->end && function->ops[value].code == OP_PARAM; value++)
        format(printer, "%s%%%u: %s", value == block->first ? "(" : ", ", value,
               tj_type_name(function->ops[value].type));
    put(printer, value == block->first ? ":" : "):");
    for (; value < block->end; value++) {
        if (tj_op_is(&function->ops[value], IS_FLOATING))
            continue;
        put(printer, "\n");
        print_op(printer, value);
    }
    for (uint32_t i = 0; i < block->num_edges; i++) {
        const Edge *edge = &function->edges[block->first_edge + i];
        format(printer, " ^%u", edge->target);
        print_list(printer, edge->args);
    }
    put(printer, "\n");
}

void tj_print_function(const Module *module, SymbolId symbol, const Function *function,
                       PrintSink *sink, void *user)
{
    Printer printer = {module, function, sink, user};
    put(&printer, "func ");
    print_symbol(&printer, symbol);
    put(&printer, " {\n");
    for (BlockId block = ENTRY_BLOCK; block < function->num_blocks; block++)
        if (function->blocks[block].first != function->blocks[block].end)
            print_block(&printer, block);
    put(&printer, "}\n");
}
