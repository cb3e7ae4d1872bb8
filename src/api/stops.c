/* The function needs only the C library, so an object file has it whole. Its data is a 32-bit
 * offset for each site, and then their messages as formats for dprintf. */
#include "api/stops.h"

#include "runtime/binding.h"
#include "runtime/share.h"

#include <stdlib.h>
#include <unistd.h>

enum { MAX_ARGUMENTS = 4 };

/* False if there is none. */
static bool find_live_sites(const Module *module, const Stops *stops, bool *is_live)
{
    bool has_any = false;
    for (SymbolId id = 1; id < module->symbols.count; id++) {
        const Symbol *symbol = &module->symbols.at[id];
        const Function *f = symbol->kind == SYMBOL_FUNCTION ? symbol->function : NULL;
        for (Value value = 1; f && value < f->num_ops; value++) {
            const Op *op = &f->ops[value];
            if (op->code != OP_CALL || f->ops[op->a].code != OP_SYMBOL ||
                f->ops[op->a].b != stops->function)
                continue;
            const Op *site = &f->ops[tj_list(f, op->b).at[0]];
            if (site->code != OP_CONST) {
                memset(is_live, true, stops->sites.count);
                return true;
            }
            has_any = is_live[tj_const_bits(site)] = true;
        }
    }
    return has_any;
}

static void add_place(Arena *arena, Chars *text, const char *file, uint32_t line, uint32_t column)
{
    tj_append_as_format(arena, text, tj_text_of(file));
    if (!line)
        return;
    tj_append_string(arena, text, ":");
    tj_append_integer(arena, text, line);
    tj_append_string(arena, text, ":");
    tj_append_integer(arena, text, column);
}

/* As the command words an error, but for the line of text. */
static void add_message(Arena *arena, Chars *text, const StopSite *site, SourceMap *map)
{
    SourcePlace place = tj_find_source(map, site->source);
    const char *origin = place.file ? map->files.at[place.file - 1] : NULL;
    if (place.text_line || !origin)
        add_place(arena, text, map->name, place.text_line, place.text_column);
    else
        add_place(arena, text, origin, place.line, place.column);
    tj_append_string(arena, text, ": error: '");
    tj_append(arena, text, site->op ? tj_text_of(site->op) : (Text){place.op, place.op_length});
    tj_append_string(arena, text, "' ");
    tj_append_string(arena, text, site->format);
    if (place.text_line && origin) {
        tj_append_string(arena, text, "\n");
        add_place(arena, text, origin, place.line, place.column);
        tj_append_string(arena, text, ": note: from here");
    }
    tj_append(arena, text, (Text){"\n", sizeof "\n"});
}

static SymbolId add_messages(Module *module, const Stops *stops, const bool *is_live,
                             SourceMap *map, Arena *scratch)
{
    uint32_t table_bytes = stops->sites.count * (uint32_t)sizeof(uint32_t);
    Chars data = {0};
    if (!TJ_RESERVE(scratch, data, table_bytes))
        return 0;
    memset(data.at, 0, data.count = table_bytes);
    for (size_t i = 0; i < stops->sites.count; i++) {
        if (!is_live[i])
            continue;
        memcpy(data.at + i * sizeof(uint32_t), &data.count, sizeof(uint32_t));
        add_message(scratch, &data, &stops->sites.at[i], map);
    }
    return tj_module_add_constant(module, data.at, data.count, sizeof(uint32_t));
}

/* The C library's own, whatever the program defines. */
static void call(IrBuilder *b, const char *name, const Value *args, uint32_t count)
{
    AbiValue params[MAX_ARGUMENTS] = {0};
    for (uint32_t i = 0; i < count; i++)
        params[i].type = TY_I64;
    Signature signature = {.params = params, .num_params = count, .is_variadic = count > 1};
    SymbolId callee = tj_module_add_symbol(b->module, name, strlen(name), TJ_NO_SOURCE);
    tj_ir_call(b, tj_ir_symbol(b, callee, 0), tj_module_add_signature(b->module, &signature), args,
               EFFECT_ANY);
}

/* Trips on several threads may fail together. The first gives the message, and ends them all. */
static void let_one_thread_pass(IrBuilder *b)
{
    SymbolId flag = tj_module_add_data(b->module, (Data){.size_bytes = 8, .align_bytes = 8});
    b->module->symbols.at[flag].flags &= ~SYMBOL_READ_ONLY;
    Value zero = tj_ir_const(b, TY_I64, 0);
    Value args[] = {tj_ir_symbol(b, flag, 0), zero, tj_ir_const(b, TY_I64, 1)};
    Value old = tj_ir_named(b, "memref.compare_and_swap.i64", args);
    Successor first = {.block = tj_ir_new_block(b)}, later = {.block = tj_ir_new_block(b)};
    tj_ir_branch(b, tj_ir_compare(b, OP_ICMP, ICMP_EQ, old, zero), first, later);
    tj_ir_begin_block(b, later.block);
    call(b, "pause", NULL, 0);
    tj_ir_jump(b, later);
    tj_ir_begin_block(b, first.block);
}

/* A global may have lost its tensor where memory runs out, so there is no going on from there. */
static void tell_binding(IrBuilder *b, const ReadResult *read, Value site, const Value *message)
{
    Value args[] = {message[0], message[1], message[2]};
    if (read->empties_cells) {
        Value is_fatal = tj_ir_compare(b, OP_ICMP, ICMP_EQ, site,
                                       tj_ir_const(b, TY_I64, read->stops->memory_site));
        args[0] = tj_ir_select(b, is_fatal, tj_ir_const(b, TY_I64, 0), args[0]);
    }
    SymbolId hook = tj_module_symbol(b->module, BINDING_STOP, strlen(BINDING_STOP), TJ_NO_SOURCE);
    tj_ir_call(b, tj_ir_symbol(b, hook, 0), read->stops->signature, args, EFFECT_ANY);
}

static Function *build_stop(IrBuilder *b, const ReadResult *read, SymbolId messages)
{
    b->source = TJ_NO_SOURCE;
    tj_ir_begin(b, read->stops->signature);
    Value site = tj_ir_param(b, TY_I64);
    Value first = tj_ir_param(b, TY_I64);
    Value second = tj_ir_param(b, TY_I64);
    Value data = tj_ir_symbol(b, messages, 0);
    Value entry = tj_ir_binary(b, OP_ADD, data, tj_ir_scaled(b, site, sizeof(uint32_t)));
    Value offset = tj_ir_unary(b, OP_ZEXT, TY_I64, tj_ir_load(b, TY_I32, entry, 0, 0));
    Value args[] = {tj_ir_const(b, TY_I64, STDERR_FILENO), tj_ir_binary(b, OP_ADD, data, offset),
                    first, second};
    if (read->stops->tells_binding)
        tell_binding(b, read, site, args + 1);
    if (tj_module_find_symbol(b->module, SHARE_FUNCTION, strlen(SHARE_FUNCTION)))
        let_one_thread_pass(b);
    call(b, "fflush", (Value[]){tj_ir_const(b, TY_I64, 0)}, 1);
    call(b, "dprintf", args, MAX_ARGUMENTS);
    /* Exit handlers could wait for threads that will now never finish. */
    call(b, "_exit", (Value[]){tj_ir_const(b, TY_I64, EXIT_FAILURE)}, 1);
    tj_ir_trap(b);
    return tj_ir_finish(b, b->module->arena);
}

bool tj_define_stops(Module *module, const ReadResult *read, SourceMap *map, Arena *scratch)
{
    const Stops *stops = read->stops;
    bool *is_live = TJ_NEW_ZEROED(scratch, bool, stops->sites.count);
    if (!is_live || !find_live_sites(module, stops, is_live))
        return is_live != NULL;
    SymbolId messages = add_messages(module, stops, is_live, map, scratch);
    IrBuilder builder;
    Function *function = messages && tj_ir_init(&builder, module, scratch)
                             ? build_stop(&builder, read, messages)
                             : NULL;
    if (!function)
        return false;
    Symbol *symbol = &module->symbols.at[stops->function];
    symbol->kind = SYMBOL_FUNCTION;
    symbol->flags = SYMBOL_PRIVATE | SYMBOL_COLD;
    symbol->function = function;
    return true;
}
