/* Gathers what src/saved/ writes. */
#include "api/save.h"

#include "api/module.h"
#include "runtime/share.h"
#include "saved/saved.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

static bool is_mapped(uintptr_t address)
{
    unsigned char is_resident;
    return mincore((void *)(address & -(uintptr_t)getpagesize()), 1, &is_resident) == 0;
}

/* Programs also make pointers of numbers that mean something else, such as -1 or 0xdeadbeef. */
static bool is_host_address(const RawPointer *pointer)
{
    enum { SMALL = 4096 };
    return pointer->is_hosts ? pointer->address + SMALL >= 2 * (uint64_t)SMALL
                             : is_mapped(pointer->address);
}

bool tj_check_savable(Compilation *c)
{
    for (uint32_t i = 0; i < c->read.raw_pointers.count; i++) {
        const RawPointer *pointer = &c->read.raw_pointers.at[i];
        if (is_host_address(pointer))
            return tj_fail(c->module.diag, TJIT_ERR_UNSUPPORTED, pointer->source,
                           "cannot save a module that holds the host address 0x%" PRIx64
                           "; declare a symbol, and give it its address by name",
                           pointer->address);
    }
    return true;
}

static Function *build_limiter(IrBuilder *b, SymbolId share, SymbolId limit)
{
    enum { NUM_ARGUMENTS = 5 };
    _Static_assert(
        __builtin_types_compatible_p(__typeof__(tj_share),
                                     void(RangeFunction, void *, uint64_t, uint64_t, int64_t)),
        "saved code calls it so; see saved/format.h");
    AbiValue params[NUM_ARGUMENTS];
    Value args[NUM_ARGUMENTS];
    for (size_t i = 0; i < NUM_ARGUMENTS; i++)
        params[i] = (AbiValue){.type = TY_I64};
    SignatureId signature =
        tj_module_add_signature(b->module, &(Signature){params, .num_params = NUM_ARGUMENTS});
    b->source = TJ_NO_SOURCE;
    tj_ir_begin(b, signature);
    for (size_t i = 0; i < NUM_ARGUMENTS; i++)
        args[i] = tj_ir_param(b, TY_I64);
    Value *count = &args[NUM_ARGUMENTS - 1];
    Value most = tj_ir_load(b, TY_I64, tj_ir_symbol(b, limit, 0), 0, 0);
    *count = tj_ir_select(b, tj_ir_compare(b, OP_ICMP, ICMP_SLT, most, *count), most, *count);
    tj_ir_call(b, tj_ir_symbol(b, share, 0), signature, args, EFFECT_ANY);
    tj_ir_return(b, NULL, 0);
    return tj_ir_finish(b, b->module->arena);
}

/* The code has the number of threads that it was compiled for. Its calls of the pool are made to
 * pass through a function that lowers that to what the loading context allows. */
static bool limit_threads(Compilation *c)
{
    static const char name[] = "tjit.limit_threads";
    static const int64_t unlimited = INT64_MAX;
    Module *module = &c->module;
    SymbolId called = tj_module_find_symbol(module, SHARE_FUNCTION, strlen(SHARE_FUNCTION));
    if (!called || module->symbols.at[called].kind != SYMBOL_EXTERNAL)
        return true;
    SymbolId share =
        tj_module_add_symbol(module, SHARE_FUNCTION, strlen(SHARE_FUNCTION), TJ_NO_SOURCE);
    c->thread_limit =
        tj_module_add_constant(module, &unlimited, sizeof unlimited, sizeof unlimited);
    IrBuilder builder;
    Function *function = c->thread_limit && tj_ir_init(&builder, module, &c->context->scratch)
                             ? build_limiter(&builder, share, c->thread_limit)
                             : NULL;
    if (!function)
        return false;
    module->symbols.at[called] = (Symbol){.name = name,
                                          .name_length = sizeof name - 1,
                                          .flags = SYMBOL_PRIVATE,
                                          .kind = SYMBOL_FUNCTION,
                                          .source = TJ_NO_SOURCE,
                                          .function = function};
    return true;
}

bool tj_prepare_to_save(Compilation *c)
{
    c->callers = TJ_NEW_ZEROED(c->module.arena, SymbolId, c->read.num_symbol_types);
    return c->callers && limit_threads(c) &&
           tj_add_private_callers(&c->module, &c->read, &c->context->scratch, c->callers);
}

static void write_piece(void *compilation, const void *bytes, size_t size_bytes)
{
    const Compilation *c = compilation;
    c->options.dump(c->options.user, TJIT_DUMP_SAVED, bytes, size_bytes);
}

bool tj_save(Compilation *c, const tjit_module *loaded)
{
    tjit_context *context = c->context;
    Arena *scratch = &context->scratch;
    Saved saved = {.shapes = c->shapes,
                   .profile = c->profile,
                   .thread_limit = c->thread_limit,
                   .num_ops = c->stats.ops,
                   .checks_bounds = context->checks_bounds,
                   .has_places = c->options.flags & (TJIT_COMPILE_PLACES | TJIT_COMPILE_GDB)};
    for (uint32_t i = 0; i < context->resolver.libraries.count; i++)
        TJ_PUSH(scratch, saved.libraries, context->resolver.libraries.at[i].path);
    for (uint32_t i = 0; i < loaded->num_exports; i++) {
        const Export *export = &loaded->exports[i];
        SymbolId caller = export->is_function ? c->callers[export->symbol] : 0;
        if (tj_loaded_find(loaded, export->name) == export)
            TJ_PUSH(scratch, saved.exports,
                    (SavedExport){export->symbol, caller, export->is_function, export->function});
    }
    SaveRequest request = {&c->module,      &c->image,   &c->layout, &saved,
                           &c->origins.map, write_piece, c};
    return !tj_failed(&context->diag) && tj_write_saved(&request, scratch);
}
