/* A builder's life: made, reset, asked for its error, compiled and freed. */
#include "builder/builder.h"

#include "api/compile.h"

#include <stdlib.h>

enum { GUESSED_VALUES = 256, GUESSED_BLOCKS = 32 }; /* room that is not touched costs nothing */

bool tj_lowering_init(Lowering *lowering, const tjit_context *context, Arena *module_arena,
                      Arena *scratch)
{
    static const char no_text[TEXT_PADDING];
    Reader *r = &lowering->reader;
    Arena local = r->local;
    local.diag = scratch->diag;
    tj_arena_reset(&local);
    tj_arena_reset(module_arena);
    tj_arena_reset(scratch);
    lowering->options = (ReadOptions){.has_fma = tj_context_has_fma(context)};
    lowering->result = (ReadResult){0};
    lowering->hindsight = (Hindsight){0};
    /* The cursor is kept off the text, so that no message has a place in it. */
    *r = (Reader){.at = no_text + 1,
                  .text = no_text,
                  .end = no_text,
                  .module = &lowering->module,
                  .diag = scratch->diag,
                  .scratch = scratch,
                  .local = local,
                  .options = &lowering->options,
                  .result = &lowering->result};
    bool is_ready = tj_store_new_module(context->store, r->module, module_arena) &&
                    tj_build_init(&r->builder, r->module, scratch) && tj_types_init(r) &&
                    tj_names_init(r) && tj_symbols_init(r, &lowering->hindsight) &&
                    tj_calls_init(r);
    r->builder.source = TJ_NO_SOURCE;
    return is_ready;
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
    if (!tj_reader_of(b)->function_type)
        return TJ_MISUSE(b, "no function is being built; call tjit_build_function() first");
    return TJ_INVALID(b, "the block already has its terminator; call tjit_build_enter() first");
}

static void free_arenas(tjit_builder *b)
{
    tj_arena_free(&tj_reader_of(b)->local);
    tj_arena_free(&b->scratch);
    tj_arena_free(&b->module_arena);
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
    /* Without labels, a lowering may assume that it runs once. */
    builder->region = (RegionCall){.has_labels = true};
    builder->op = (Operation){0};
    if (tj_lowering_init(&builder->lowering, context, &builder->module_arena, &builder->scratch) &&
        TJ_RESERVE(&builder->scratch, builder->op.operands, 4) &&
        TJ_RESERVE(&builder->scratch, builder->values, GUESSED_VALUES) &&
        TJ_RESERVE(&builder->scratch, builder->uses, GUESSED_VALUES / 2) &&
        TJ_RESERVE(&builder->scratch, builder->blocks, GUESSED_BLOCKS))
        tj_reader_of(builder)->region = &builder->region;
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
    const Reader *r = tj_reader_of(b);
    Diag bare = b->diag;
    b->is_error_placed = true;
    if (!r->function_type || bare.status == TJIT_ERR_MEMORY)
        return;
    b->diag.status = TJIT_OK;
    tj_fail(&b->diag, bare.status, TJ_NO_SOURCE, "@%s, op %u: %s",
            r->module->symbols.at[r->function].name, b->op_number, bare.message);
}

const tjit_diagnostic *tjit_builder_error(tjit_builder *builder)
{
    if (!builder)
        return NULL;
    if (tj_failed(&builder->diag) && !builder->is_error_placed)
        place_error(builder);
    builder->error.status = builder->diag.status;
    return &builder->error;
}

void tjit_builder_fail(tjit_builder *builder, tjit_status status, const char *message)
{
    if (!tj_in_module(builder))
        return;
    if (status == TJIT_OK || (unsigned)status > TJIT_ERR_INTERNAL || !message)
        TJ_MISUSE(builder, "tjit_builder_fail() needs an error's status and a message");
    else
        tj_fail(&builder->diag, status, TJ_NO_SOURCE, "%s", message);
}

static bool finish_module(tjit_builder *b)
{
    Reader *r = tj_reader_of(b);
    return tj_in_module(b) && tj_builder_end_function(b) && tj_llvm_finish_module(r) &&
           tj_finish_symbols(r);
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
