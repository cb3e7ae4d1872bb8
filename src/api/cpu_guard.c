/* Builds the constructor that asks the C library for each feature, as target/cpu.c does. */
#include "api/cpu_guard.h"

#include "ir/build.h"
#include "target/target.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_ARGUMENTS = 3 };

/* Every argument and the result are taken as I64s. */
static Value call(IrBuilder *b, const char *name, const Value *args, uint32_t count)
{
    AbiValue params[MAX_ARGUMENTS] = {{.type = TY_I64}, {.type = TY_I64}, {.type = TY_I64}};
    Signature signature = {.params = params,
                           .num_params = count,
                           .results = &(AbiValue){.type = TY_I64},
                           .num_results = 1};
    SymbolId callee = tj_module_add_symbol(b->module, name, strlen(name), TJ_NO_SOURCE);
    return tj_ir_call(b, tj_ir_symbol(b, callee, 0), tj_module_add_signature(b->module, &signature),
                      args, EFFECT_ANY);
}

static Value is_absent(IrBuilder *b, const CpuFamily *family, const Feature *feature)
{
    Value bits = call(b, family->query, (Value[]){tj_ir_const(b, TY_I64, feature->entry)}, 1);
    if (family->query_gives_address)
        bits = tj_ir_load(b, TY_I64, bits, (int64_t)(feature->bit / 64) * 8, 0);
    Value bit = tj_ir_const(b, TY_I64, (int64_t)(UINT64_C(1) << feature->bit % 64));
    return tj_ir_compare(b, OP_ICMP, ICMP_EQ, tj_ir_binary(b, OP_AND, bits, bit),
                         tj_ir_const(b, TY_I64, 0));
}

static void give_up(IrBuilder *b, const Feature *feature)
{
    char text[128];
    int length = snprintf(text, sizeof text,
                          "error: code from mlir-tjit needs the CPU feature '%s', which this CPU "
                          "lacks\n",
                          feature->name);
    SymbolId message = tj_module_add_constant(b->module, text, (size_t)length, 1);
    Value args[] = {tj_ir_const(b, TY_I64, STDERR_FILENO), tj_ir_symbol(b, message, 0),
                    tj_ir_const(b, TY_I64, length)};
    call(b, "write", args, 3);
    call(b, "_exit", (Value[]){tj_ir_const(b, TY_I64, EXIT_FAILURE)}, 1);
    tj_ir_trap(b);
}

static Function *build_guard(IrBuilder *b, unsigned features)
{
    const CpuFamily *family = b->module->target->cpus;
    b->source = TJ_NO_SOURCE;
    tj_ir_begin(b, tj_module_add_signature(b->module, &(Signature){0}));
    for (; features; features &= features - 1) {
        const Feature *feature = tj_lowest_feature(family, features);
        Successor absent = {.block = tj_ir_new_block(b)};
        Successor present = {.block = tj_ir_new_block(b)};
        tj_ir_branch(b, is_absent(b, family, feature), absent, present);
        tj_ir_begin_block(b, absent.block);
        give_up(b, feature);
        tj_ir_begin_block(b, present.block);
    }
    tj_ir_return(b, NULL, 0);
    return tj_ir_finish(b, b->module->arena);
}

bool tj_add_cpu_guard(Module *module, Arena *scratch)
{
    static const char name[] = "tjit.check_cpu";
    unsigned features = module->features & ~module->cpu->added_features;
    IrBuilder builder;
    if (!features)
        return true;
    Function *function =
        tj_ir_init(&builder, module, scratch) ? build_guard(&builder, features) : NULL;
    SymbolId id = function ? tj_module_add_symbol(module, name, strlen(name), TJ_NO_SOURCE) : 0;
    if (!id || !TJ_PUSH(module->arena, module->constructors, (StartupCall){0}))
        return false;
    Symbol *symbol = &module->symbols.at[id];
    symbol->kind = SYMBOL_FUNCTION;
    symbol->flags = SYMBOL_PRIVATE | SYMBOL_KEEP;
    symbol->function = function;
    StartupCall *first = module->constructors.at + module->num_initializers;
    memmove(first + 1, first,
            (module->constructors.count - 1 - module->num_initializers) * sizeof *first);
    *first = (StartupCall){id, PRIORITY_INITIALIZER};
    return true;
}
