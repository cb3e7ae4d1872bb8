/* The contents of globals and tensor constants. Large ones, such as a model's weights, are *apart*:
 * they are used where they lie in lent bytes, or decoded once into pages that the module keeps. */
#ifndef TJ_MLIR_DATA_H
#define TJ_MLIR_DATA_H

#include "mlir/lowerer.h"

enum { MIN_APART_BYTES = 4096 };

/* ---- data.c ---- */

/* Fills `data`, whose size and alignment are set, with `count` elements as tj_attr_bytes gives
 * them. Its bytes may stay NULL, which stands for zeros. */
bool tj_fill_data(Lowerer *l, Data *data, Attr elements, TypeRef element, uint64_t count,
                  bool is_writable);
/* Anonymous read-only data with all the elements of a static tensor. 0 after an error. */
SymbolId tj_constant_symbol(Lowerer *l, Attr elements, TypeRef tensor);

/* ---- elided.c ---- */

/* What a program had before it was stripped for MLIR to rewrite. */
typedef struct Weights {
    Text bytes;
    AttrKind kind;
    bool is_lasting;
} Weights;

typedef struct StandIns {
    TJ_ARRAY(Weights) list;
} StandIns;

/* The name of the resource that stands in for the weights of this index. */
bool tj_append_stand_in(Arena *arena, Chars *chars, uint32_t index);
/* Those weights if it is such a resource, and otherwise itself. NULL after an error. */
Attr tj_resolve_stand_in(Lowerer *l, Attr attr);

/* Whether it is a `dense_resource` whose data was left out of the file. */
bool tj_is_elided(Lowerer *l, Attr attr);
/* An error unless ReadOptions.fills_elided. */
bool tj_allow_elided(Lowerer *l, Attr attr);
/* As tj_attr_bytes, for elements that are scalar or complex. */
bool tj_elided_bytes(Lowerer *l, const Shape *shape, TypeRef element, uint64_t count,
                     uint8_t *bytes);

#endif
