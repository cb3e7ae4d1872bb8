/* The linalg dialect. Most of its ops are loops over operands, with a map for each and a body:
 *
 *     an op ── maps.c ─────────────────────────┐
 *        └── its region, or formula.c's ── record.c ── a Script ── structured.c ── a kernel
 *                                              └── blocks of IR ───────┴── loops.c
 */
#ifndef TJ_DIALECTS_LINALG_LINALG_H
#define TJ_DIALECTS_LINALG_LINALG_H

#include "dialects/dialect.h"
#include "lower/kernel/kernel.h"
#include "lower/stop.h"

/* ---- maps.c: a function that gives a pointer gives NULL after an error ---- */

enum { NO_LOOP = -1 };

/* From an op's loops to the subscripts of one operand. */
typedef struct IndexingMap {
    uint32_t num_loops, rank;
    const int64_t *loops; /* for each subscript: the loop that it is, or NO_LOOP */
    /* For each subscript: a factor for each loop, and then a constant. NULL unless all are linear.
     */
    const int64_t *forms;
    Ints program;       /* as lower/affine.h has it, if they are not */
    bool is_projection; /* each subscript is a constant, or a loop that no other is */
} IndexingMap;

static inline const int64_t *tj_subscript_form(const IndexingMap *map, uint32_t dim)
{
    return map->forms + (size_t)dim * (map->num_loops + 1);
}

const IndexingMap *tj_linalg_map_of_attr(Lowerer *l, Attr attr);
/* `loops` is NULL for the first `rank` in order. */
const IndexingMap *tj_linalg_map_of_loops(Lowerer *l, uint32_t num_loops, uint32_t rank,
                                          const int64_t *loops);
/* In a spelling such as "a,b0d3;d;a,b;" each map ends with `;`, and each subscript is a sum of
 * loops, which are letters. A digit after one is its factor: from 0 an index into the op's
 * `strides`, and from 3 into its `dilations`. */
bool tj_linalg_spelled_maps(Lowerer *l, const Operation *op, const char *spelling,
                            const IndexingMap **maps);
/* Sets `inverse[order[k]]` to k, and the rest to -1. False, with no error, unless the dimensions
 * differ and are below `rank`. */
bool tj_linalg_invert(Ints order, uint32_t rank, int64_t *inverse);

/* ---- structured.c ---- */

typedef struct Linalg {
    Operation *op;
    uint32_t num_inputs, num_loops;
    const IndexingMap **maps; /* for each operand */
    Region region;
    bool omits_outputs; /* from the region's arguments */
} Linalg;

static inline uint32_t tj_linalg_rank(TypeRef operand)
{
    return tj_is_ranked(operand) ? operand->rank : 0;
}

static inline TypeRef tj_linalg_element(TypeRef operand)
{
    return tj_is_ranked(operand) ? operand->element : operand;
}

/* Checks the operands, and makes room for the maps. Unless the op says how many are inputs,
 * `num_outputs` are not. */
bool tj_linalg_begin(Lowerer *l, Operation *op, uint32_t num_outputs, Linalg *linalg);
/* Sets the maps and the number of loops from a list. */
bool tj_linalg_set_maps(Lowerer *l, Linalg *linalg, Attr list);
/* Does the op, once all of `linalg` is set. */
bool tj_linalg_lower(Lowerer *l, const Linalg *linalg);

/* ---- sizes.c ---- */

/* As tj_stop_unless for a comparison of two sizes. If `is_static`, because types fix them, one that
 * fails is an error now. */
bool tj_linalg_require(Lowerer *l, Value holds, bool is_static, const char *format, Value a,
                       Value b);
/* The trips of each loop, with which all the operands must agree. NULL after an error. */
const Value *tj_linalg_trips(Lowerer *l, const Linalg *linalg);

/* ---- formula.c ---- */

#define UNARY_FUNCTIONS "exp log abs ceil floor negf reciprocal round sqrt rsqrt square tanh erf"
#define BINARY_FUNCTIONS                                                                           \
    "add sub mul div div_unsigned max_signed min_signed max_unsigned min_unsigned powf"
#define ALL_FUNCTIONS UNARY_FUNCTIONS " " BINARY_FUNCTIONS " select"
enum { FIRST_BINARY_FUNCTION = 13, SELECT_FUNCTION = 23 };

/* The body of a named op, in postfix. `%2` is an argument, `#1` a loop's index, and `=5:i32` a
 * constant's bits. `cast_signed` and `cast_unsigned` give a value the type of the one after it. */
typedef struct NamedFormula {
    const char *spelling;
    bool is_unsigned; /* which of those the word `cast` is */
    int function;     /* which of ALL_FUNCTIONS the word `function` is */
} NamedFormula;

/* A region that reads `formula`, which must last as long. */
Region tj_linalg_formula_region(const NamedFormula *formula);
/* One that is the single op `payload`, as in `linalg.map { arith.addf }`. */
Region tj_linalg_payload_region(Operation *payload);

/* ---- named.c ---- */

typedef struct NamedOp {
    uint32_t num_operands;
    const char *maps; /* a spelling; empty if each is the identity, or has no subscripts */
    const char *formula;
} NamedOp;

bool tj_linalg_lower_named(Lowerer *l, Operation *op, const NamedOp *named, int function);

/* ---- syntax.c: each is an OpDef.parse ---- */

bool tj_linalg_parse_generic(Parser *p, Operation *op);
bool tj_linalg_parse_named(Parser *p, Operation *op);
bool tj_linalg_parse_map(Parser *p, Operation *op);
bool tj_linalg_parse_reduce(Parser *p, Operation *op);
bool tj_linalg_parse_transpose(Parser *p, Operation *op);
bool tj_linalg_parse_broadcast(Parser *p, Operation *op);
/* `ins(...) outs(...) -> types`, with two groups of operands. Each part is optional. */
bool tj_linalg_parse_operands(Parser *p, Operation *op);
/* `name(value)`, as an attribute. */
bool tj_linalg_parse_parameter(Parser *p, Operation *op, const char *name);
/* `name = [1, 2]`, as an attribute. */
bool tj_linalg_parse_ints(Parser *p, Operation *op, const char *name);

/* ---- For rows of older ops too, which have TRAIT_OLDER ---- */

/* OpDef.code */
enum { UNPACKS = 1 };
enum { OF_FILTER, OF_INPUT, OF_OUTPUT };

bool tj_linalg_lower_map(Lowerer *l, Operation *op);
bool tj_linalg_parse_pack(Parser *p, Operation *op);
bool tj_linalg_lower_pack(Lowerer *l, Operation *op);
bool tj_linalg_lower_winograd(Lowerer *l, Operation *op);

static inline const OpDef *tj_row_named(const char *name)
{
    return tj_find_row(tj_text_of(name));
}

#endif
