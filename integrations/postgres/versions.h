/* Gives one name to what PostgreSQL 15 to 18 name differently. */
#ifndef TJIT_POSTGRES_VERSIONS_H
#define TJIT_POSTGRES_VERSIONS_H

#include "postgres.h"

#include "executor/execExpr.h"

#if PG_MAJORVERSION_NUM < 15 || PG_MAJORVERSION_NUM > 18
#error "steps differ between major versions, and only those of 15 to 18 are known"
#endif

#if PG_MAJORVERSION_NUM < 16
#define ExecAggCopyTransValue ExecAggTransReparent
#endif

/* Whether NULLIF's comparison must not change its first argument. Early releases do not say. */
#if PG_VERSION_NUM < 150011 || (PG_VERSION_NUM >= 160000 && PG_VERSION_NUM < 160007) ||            \
    (PG_VERSION_NUM >= 170000 && PG_VERSION_NUM < 170003)
#define GUARDS_ARGUMENT(step) false
#else
#define GUARDS_ARGUMENT(step) ((step)->d.func.make_ro)
#endif

/* The slots that steps read, in the order of each family of steps, and then the one they fill. */
#if PG_MAJORVERSION_NUM < 18
typedef enum Source { INNER, OUTER, SCAN, RESULT, NUM_SOURCES } Source;
#define EEOP_DONE_RETURN EEOP_DONE
#define ROW_STRATEGY(step) ((step)->d.rowcompare_final.rctype)
#else
typedef enum Source { INNER, OUTER, SCAN, OLD_ROW, NEW_ROW, RESULT, NUM_SOURCES } Source;
#define ROW_STRATEGY(step) ((step)->d.rowcompare_final.cmptype)
#endif

/* For a `case` or a designator: a family of steps, one for each source. */
#define EACH_SOURCE(first) (first)...((first) + RESULT - 1)

/* Where an ExprContext has a source. */
static inline size_t slot_offset(Source source)
{
    static const size_t offsets[RESULT] = {
        [INNER] = offsetof(ExprContext, ecxt_innertuple),
        [OUTER] = offsetof(ExprContext, ecxt_outertuple),
        [SCAN] = offsetof(ExprContext, ecxt_scantuple),
#if PG_MAJORVERSION_NUM >= 18
        [OLD_ROW] = offsetof(ExprContext, ecxt_oldtuple),
        [NEW_ROW] = offsetof(ExprContext, ecxt_newtuple),
#endif
    };
    return offsets[source];
}

/* Some kinds of step are special cases of others, and only save the interpreter a test. */
static inline ExprEvalOp general_kind(ExprEvalOp kind)
{
    switch (kind) {
#if PG_MAJORVERSION_NUM >= 18
    case EEOP_FUNCEXPR_STRICT_1:
    case EEOP_FUNCEXPR_STRICT_2: return EEOP_FUNCEXPR_STRICT;
    case EEOP_AGG_STRICT_INPUT_CHECK_ARGS_1: return EEOP_AGG_STRICT_INPUT_CHECK_ARGS;
#endif
    default: return kind;
    }
}

#endif
