/* The JIT provider that PostgreSQL loads: when expressions are compiled, and how long code lives.
 *
 * An expression is interpreted at first, and compiled as a module of its own once it proves hot;
 * many never do. A query's modules belong to its JitContext, which the executor releases at the
 * end, or its resource owner after an error. */
#include "emit.h"

#include "jit/jit.h"
#include "utils/guc.h"
#include "utils/memutils.h"
#include "utils/resowner.h"
#if PG_MAJORVERSION_NUM < 17
#include "utils/resowner_private.h"
#endif

PG_MODULE_MAGIC;

typedef struct QueryCode {
    JitContext base;
    ResourceOwner owner; /* that must forget it; before 17, the server sees to that */
    List *modules;       /* in TopMemoryContext, as the query's own memory may go first */
} QueryCode;

typedef struct Warming {
    QueryCode *query;
    ExprStateEvalFunc interpret;
    int evaluations;
} Warming;

/* Compiling takes about as long as compiled code saves in a thousand evaluations. */
enum { DEFAULT_WARM_UP = 1000 };
static int warm_up = DEFAULT_WARM_UP;

/* A server process has one thread, and parallel workers are processes. */
static struct {
    tjit_context *context;
    tjit_builder *builder;
    tjit_op ops[NUM_OPS];
} compiler;

static void start_compiler(void)
{
#define OP_SPELLING(name, spelling) spelling,
    static const char *const spellings[] = {OPS(OP_SPELLING)};
    /* PostgreSQL's errors leave by longjmp, which needs no unwind tables. */
    tjit_context_options options = {.size = sizeof options, .flags = TJIT_CONTEXT_NO_UNWIND_TABLES};
    if (!compiler.context && tjit_context_create(&options, &compiler.context) != TJIT_OK)
        elog(ERROR, "tjit: could not start the compiler");
    index_operators();
    tjit_status status = TJIT_OK;
    for (int i = 0; i < NUM_OPS && status == TJIT_OK; i++)
        status = tjit_context_op(compiler.context, spellings[i], &compiler.ops[i]);
    if (status != TJIT_OK || tjit_builder_create(compiler.context, &compiler.builder) != TJIT_OK)
        elog(ERROR, "tjit: %s", tjit_context_error(compiler.context)->message);
}

/* NULL, after a warning, if the library refuses. */
static ExprStateEvalFunc compile(QueryCode *query, ExprState *state, ExprContext *econtext)
{
    static const char name[] = "expression";
    JitInstrumentation *figures = &query->base.instr;
    instr_time since;
    INSTR_TIME_SET_CURRENT(since);

    if (!compiler.builder)
        start_compiler();

    /* Its place in the list comes first, so that running out of memory cannot lose a module. */
    MemoryContext memory = MemoryContextSwitchTo(TopMemoryContext);
    query->modules = lappend(query->modules, NULL);
    MemoryContextSwitchTo(memory);

    Emitter e = {.b = compiler.builder,
                 .ops = compiler.ops,
                 .state = state,
                 .sample = econtext,
                 .may_deform = query->base.flags & PGJIT_DEFORM};
    tjit_builder_reset(e.b);
    emit_expression(&e, name);
    charge(&figures->generation_counter, &since);
#if PG_MAJORVERSION_NUM >= 17
    INSTR_TIME_ADD(figures->deform_counter, e.deform_time);
#endif

    /* The code arrives in SSA and has no loops: -O1 takes 45% longer and runs no faster. */
    tjit_compile_options options = {.size = sizeof options, .level = TJIT_O0};
    tjit_module *module;
    if (tjit_builder_compile(e.b, &options, &module) != TJIT_OK) {
        elog(WARNING, "tjit: interpreting an expression: %s",
             tjit_context_error(compiler.context)->message);
        return NULL;
    }
    llast(query->modules) = module;
    figures->created_functions += 1 + e.num_deformers;
    charge(&figures->emission_counter, &since);
    return (ExprStateEvalFunc)tjit_module_lookup(module, name);
}

static Datum evaluate_warming(ExprState *state, ExprContext *econtext, bool *isnull)
{
    Warming *warming = state->evalfunc_private;
    if (warming->evaluations == 0)
        CheckExprStillValid(state, econtext);
    if (warming->evaluations++ < warm_up)
        return warming->interpret(state, econtext, isnull);
    ExprStateEvalFunc code = compile(warming->query, state, econtext);
    state->evalfunc = code ? code : warming->interpret;
    return state->evalfunc(state, econtext, isnull);
}

#if PG_MAJORVERSION_NUM < 17

static QueryCode *new_query_code(void)
{
    ResourceOwnerEnlargeJIT(CurrentResourceOwner);
    QueryCode *query = MemoryContextAllocZero(TopMemoryContext, sizeof *query);
    query->base.resowner = CurrentResourceOwner;
    ResourceOwnerRememberJIT(CurrentResourceOwner, PointerGetDatum(query));
    return query;
}

#else

static void release_for_owner(Datum resource)
{
    QueryCode *query = (QueryCode *)DatumGetPointer(resource);
    query->owner = NULL;
    jit_release_context(&query->base);
}

static const ResourceOwnerDesc resource_kind = {.name = "tjit code",
                                                .release_phase = RESOURCE_RELEASE_BEFORE_LOCKS,
                                                .release_priority = RELEASE_PRIO_JIT_CONTEXTS,
                                                .ReleaseResource = release_for_owner};

static QueryCode *new_query_code(void)
{
    ResourceOwnerEnlarge(CurrentResourceOwner);
    QueryCode *query = MemoryContextAllocZero(TopMemoryContext, sizeof *query);
    query->owner = CurrentResourceOwner;
    ResourceOwnerRemember(query->owner, PointerGetDatum(query), &resource_kind);
    return query;
}

#endif

/* The interpreter has a function of its own for a lone constant or column. */
static bool is_trivial(const ExprState *state)
{
    intptr_t kind = state->steps[0].opcode;
    return state->steps_len == 2 &&
           (kind == EEOP_CONST || (kind >= EEOP_INNER_VAR && kind <= EEOP_SCAN_VAR));
}

static bool accept_expression(ExprState *state)
{
    if (is_trivial(state))
        return false;
    EState *executor = state->parent->state;
    if (!executor->es_jit) {
        executor->es_jit = &new_query_code()->base;
        executor->es_jit->flags = executor->es_jit_flags;
    }
    ExecReadyInterpretedExpr(state);
    Warming *warming = palloc(sizeof *warming);
    *warming = (Warming){(QueryCode *)executor->es_jit, state->evalfunc_private, 0};
    state->evalfunc = evaluate_warming;
    state->evalfunc_private = warming;
    return true;
}

static void release_query_code(JitContext *context)
{
    QueryCode *query = (QueryCode *)context;
    for (int i = 0; i < list_length(query->modules); i++)
        tjit_module_free(list_nth(query->modules, i));
    list_free(query->modules);
    query->modules = NIL;
#if PG_MAJORVERSION_NUM >= 17
    if (query->owner)
        ResourceOwnerForget(query->owner, PointerGetDatum(query), &resource_kind);
#endif
}

/* Nothing is left over: each compilation starts by resetting the builder. */
static void reset_after_error(void)
{
}

void _PG_init(void) /* NOLINT(bugprone-reserved-identifier,misc-use-internal-linkage) */
{
    DefineCustomIntVariable(
        "tjit.warm_up", "How many times an expression is interpreted before it is compiled.", NULL,
        &warm_up, DEFAULT_WARM_UP, 0, INT_MAX - 1, PGC_USERSET, 0, NULL, NULL, NULL);
}

void _PG_jit_provider_init(JitProviderCallbacks *cb)
{
    cb->reset_after_error = reset_after_error;
    cb->release_context = release_query_code;
    cb->compile_expr = accept_expression;
}
