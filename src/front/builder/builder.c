/* A builder's life: made, reset, asked for its error, compiled and freed. */
#include "front/builder/transcript.h"

#include "api/compile.h"

#include <stdlib.h>

enum { GUESSED_VALUES = 256, GUESSED_BLOCKS = 32 }; /* room that is not touched costs nothing */

bool tj_lowering_init(Lowering *lowering, const tjit_context *context, Arena *module_arena,
                      Arena *scratch)
{

    Lowerer *l = &lowering->lowerer;
    Arena local = l->local;
    local.diag = scratch->diag;
    tj_arena_reset(&local);
    tj_arena_reset(module_arena);
    tj_arena_reset(scratch);
    lowering->options = (ReadOptions){.has_fma = tj_context_has_fma(context),
                                      .is_fast_math = context->is_fast_math,
                                      .checks_bounds = context->checks_bounds,
                                      .fills_elided = context->fills_elided,
                                      .elided_seed = context->elided_seed,
                                      .num_threads = context->num_threads};
    lowering->result = (ReadResult){0};
    /* A host's calls cannot be made again, so nothing is guessed. */
    lowering->hindsight = (Hindsight){.copies_boxes = true};
    *l = (Lowerer){.module = &lowering->module,
                   .diag = scratch->diag,
                   .scratch = scratch,
                   .local = local,
                   .options = &lowering->options,
                   .result = &lowering->result,
                   .is_lenient = true,
                   .widens_bools = true};
    tj_have_no_text(l);
    return tj_store_new_module(context->store, l->module, module_arena) &&
           tj_lowerer_init(l, &lowering->hindsight);
}

uint32_t tj_builder_serial(tjit_builder *b)
{
    Handles *handles = b->context->handles;
    handles->serial += 1 + (handles->serial == UINT32_MAX); /* 0 would make a NULL handle */
    return handles->serial;
}

bool tj_builder_out_of_place(tjit_builder *b)
{
    if (b->is_compiled)
        return TJ_MISUSE(b, "this builder has been compiled; call tjit_builder_reset() first");
    if (!tj_lowerer_of(b)->function_type)
        return TJ_MISUSE(b, "no function is being built; call tjit_build_function() first");
    if (tj_only_evaluates(tj_lowerer_of(b)->region))
        return TJ_MISUSE(b, "a global's initializer takes only tjit_build_operation()");
    return TJ_INVALID(b, "the block already has its terminator; call tjit_build_enter() first");
}

static void free_arenas(tjit_builder *b)
{
    tj_arena_free(&tj_lowerer_of(b)->local);
    tj_arena_free(&b->scratch);
    tj_arena_free(&b->module_arena);
}

static void blame_use(Lowerer *l, const void *place)
{
    tjit_builder *b = (tjit_builder *)l;
    _Static_assert(offsetof(tjit_builder, lowering.lowerer) == 0, "a builder starts with it");
    b->op_number = (uint32_t)(uintptr_t)place;
    l->ir.source = (uint32_t)((uintptr_t)place >> 32);
    TJ_INVALID(b, "a value does not dominate this use: some path gets here first");
}

void tjit_builder_reset(tjit_builder *builder)
{
    if (!builder)
        return;
    tjit_context *context = builder->context;
    if (builder->diag.status == TJIT_ERR_MEMORY)
        free_arenas(builder);
    size_t kept_bytes = offsetof(tjit_builder, module_serial);
    memset((char *)builder + kept_bytes, 0, offsetof(tjit_builder, error) - kept_bytes);
    builder->diag.status = TJIT_OK;
    builder->diag.message[0] = '\0';
    builder->module_serial = builder->function_serial = tj_builder_serial(builder);

    builder->op = (Operation){0};
    if (tj_lowering_init(&builder->lowering, context, &builder->module_arena, &builder->scratch) &&
        TJ_RESERVE(&builder->scratch, builder->op.operands, 4) &&
        TJ_RESERVE(&builder->scratch, builder->values, GUESSED_VALUES) &&
        TJ_RESERVE(&builder->scratch, tj_lowerer_of(builder)->uses, GUESSED_VALUES / 2) &&
        TJ_RESERVE(&builder->scratch, builder->blocks, GUESSED_BLOCKS))
        tj_lowerer_of(builder)->blame_use = blame_use;
    if (builder->keeps_text)
        tj_begin_transcript(builder);
}

void tjit_builder_keep_text(tjit_builder *builder, int keeps)
{
    if (builder)
        builder->keeps_text = keeps;
    tjit_builder_reset(builder);
}

tjit_status tjit_builder_create(tjit_context *context, tjit_builder **out)
{
    if (out)
        *out = NULL;
    if (!context)
        return TJIT_ERR_ARGUMENT;
    tj_context_begin_call(context);
    tjit_builder *b = out && tj_handles(context) ? calloc(1, sizeof *b) : NULL;
    if (b) {
        b->context = context;
        b->diag.allocator = context->diag.allocator;
        b->diag.names_flags = context->diag.names_flags;
        b->module_arena.diag = b->scratch.diag = &b->diag;
        b->error = (tjit_diagnostic){.message = b->diag.message, .file = ""};
        tjit_builder_reset(b);
    }
    if (!out) {
        tj_fail(&context->diag, TJIT_ERR_ARGUMENT, TJ_NO_SOURCE, "a builder needs a place");
    } else if (!b || tj_failed(&b->diag)) {
        tj_fail(&context->diag, TJIT_ERR_MEMORY, TJ_NO_SOURCE, "out of memory");
        tjit_builder_free(b);
    } else {
        *out = b;
    }
    return tj_context_end_call(context, NULL);
}

void tjit_builder_free(tjit_builder *builder)
{
    if (!builder)
        return;
    free_arenas(builder);
    free(builder);
}

/* Nothing moves after an error, so its place can be added when somebody asks. */
static void place_error(tjit_builder *b)
{
    const Lowerer *l = tj_lowerer_of(b);
    Diag bare = b->diag;
    b->is_error_placed = true;
    if (!l->function_type || bare.status == TJIT_ERR_MEMORY)
        return;
    b->diag.status = TJIT_OK;
    tj_fail(&b->diag, bare.status, bare.source, "@%s, op %u: %s",
            l->module->symbols.at[l->function].name, b->op_number, bare.message);
}

static tjit_location locate_error(const tjit_builder *b)
{
    const Origin *origin = tj_failed(&b->diag) && b->diag.source < b->origins.count
                               ? &b->origins.at[b->diag.source]
                               : NULL;
    return origin && origin->file_length && origin->line
               ? (tjit_location){origin->file, origin->line, origin->column}
               : (tjit_location){0};
}

const tjit_diagnostic *tjit_builder_error(tjit_builder *builder)
{
    if (!builder)
        return NULL;
    if (tj_failed(&builder->diag) && !builder->is_error_placed)
        place_error(builder);
    builder->error.status = builder->diag.status;
    builder->error.file = "";
    tj_place_at_location(&builder->error, locate_error(builder));
    return &builder->error;
}

void tjit_builder_fail(tjit_builder *builder, tjit_status status, const char *message)
{
    if (!tj_in_module(builder))
        return;
    if (status == TJIT_OK || (unsigned)status > TJIT_ERR_INTERNAL || !message)
        TJ_MISUSE(builder, "tjit_builder_fail() needs an error's status and a message");
    else
        tj_fail(&builder->diag, status, tj_lowerer_of(builder)->ir.source, "%s", message);
}

/* It comes before all that could go wrong from here on. Bad options are refused later. */
static void dump_transcript(tjit_builder *b, const tjit_compile_options *given)
{
    tjit_compile_options options;
    if (!tj_in_module(b) || !tj_copy_options(&options, sizeof options, given, &b->diag) ||
        !(options.dumps & TJIT_DUMP_MLIR) || !options.dump)
        return;
    if (b->transcript)
        tj_dump_passage(&b->transcript->whole, &options);
    else
        TJ_MISUSE(b, "TJIT_DUMP_MLIR needs tjit_builder_keep_text() before the module is built");
}

static bool finish_module(tjit_builder *b)
{
    Lowerer *l = tj_lowerer_of(b);
    l->result->origins = b->origins.at;
    l->result->num_origins = b->origins.count;
    return tj_in_module(b) && tj_builder_end_function(b) && tj_finish_module(l);
}

tjit_status tjit_builder_compile(tjit_builder *builder, const tjit_compile_options *options,
                                 tjit_module **out)
{
    if (out)
        *out = NULL;
    if (!builder)
        return TJIT_ERR_ARGUMENT;
    tjit_context *context = builder->context;
    Lowering *lowering = &builder->lowering;
    tj_context_begin_call(context);
    lowering->options.adds_callers = options &&
                                     options->size >= offsetof(tjit_compile_options, name) &&
                                     options->flags & TJIT_COMPILE_PACKED;
    if (options)
        dump_transcript(builder, options);
    if (!finish_module(builder)) {
        tjit_builder_error(builder);
        context->diag = builder->diag;
    }
    builder->is_compiled = true;
    tj_store_end_module(context->store);
    lowering->module.diag = builder->module_arena.diag = &context->diag;
    tjit_status status = tj_compile_built(context, &lowering->module, &lowering->result,
                                          builder->num_misses, options, out);
    lowering->module.diag = builder->module_arena.diag = &builder->diag;
    if (status != TJIT_OK) {
        builder->diag = context->diag;
        builder->is_error_placed = true;
    }
    return status;
}
