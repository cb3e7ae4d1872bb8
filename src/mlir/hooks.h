/* What the model asks of the layers above it. */
#ifndef TJ_MLIR_HOOKS_H
#define TJ_MLIR_HOOKS_H

#include "mlir/lowerer.h"

/* syntax/: the decoders of attr.h, for an attribute that is text. */
bool tj_text_is_dialect_attr(const char *at, Text name);
bool tj_text_int(Lowerer *l, const char *at, int64_t *value);
bool tj_text_string(Lowerer *l, const char *at, Text *string);
bool tj_text_name(Lowerer *l, const char *at, Text *name, Text *nested);
TypeRef tj_text_as_type(Lowerer *l, const char *at);
TypeRef tj_text_type(Lowerer *l, const char *at);
/* Past `#dialect.name<`, `#dialect<name` or `<`; `at` itself if it has none of these. */
const char *tj_text_inside(const char *at);
unsigned tj_text_flags(const char *at, const char *words);
AttrWalk tj_text_walk(Lowerer *l, const char *at);
bool tj_text_next(Lowerer *l, AttrWalk *walk);
bool tj_text_ints(Lowerer *l, const char *at, Ints *ints);
bool tj_text_bytes(Lowerer *l, const char *at, TypeRef element, uint64_t count, uint8_t *bytes);
/* The string of dense elements or of a resource, if it is as long as `size_bytes` need; or NULL. */
const char *tj_text_hex_string(Lowerer *l, const char *at, uint64_t size_bytes);
bool tj_text_is_elided(Lowerer *l, const char *at);
bool tj_text_is_splat(const char *at);
/* Checks `dense<...> : type` or its like, and returns the element type. The type of a
 * memref.global, unless NULL, may stand for its own. */
TypeRef tj_text_elements_type(Lowerer *l, const char *at, TypeRef memref, Shape *shape);
TypeRef tj_text_array_type(Lowerer *l, const char *at);
bool tj_text_verify(Lowerer *l, const char *at);
/* The whole of it, without what follows. */
Text tj_text_extent(Lowerer *l, const char *at);

/* foreign/: gives a new TYPE_FOREIGN its parts, size and is_native, if it can. */
void tj_split_foreign(Lowerer *l, SourceType *type);

/* lower/: each gives a new vector type, whose shape, size and alignment are set, its parts (in the
 * module's arena), is_boxed and is_native. */
void tj_split_vector(Lowerer *l, SourceType *type);
void tj_split_scalable(Lowerer *l, SourceType *type);

#endif
