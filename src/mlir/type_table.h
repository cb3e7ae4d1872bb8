/* The table that interns types, for those who make new kinds of them. */
#ifndef TJ_MLIR_TYPE_TABLE_H
#define TJ_MLIR_TYPE_TABLE_H

#include "mlir/lowerer.h"

bool tj_types_init(Lowerer *l);
/* `key` has the fields that tell types apart; its arrays and name are copied if it is new. It
 * must not be one of the types that the Lowerer or tj_type_float has ready. */
TypeRef tj_type_intern(Lowerer *l, const SourceType *key);
/* Gives a named struct its body, or checks that it has this one. */
bool tj_type_set_body(Lowerer *l, TypeRef named, TypeRef body);
bool tj_same_signature(TypeRef a, TypeRef b);

typedef struct SpelledType {
    const char *at;
    uint32_t length, hash;
    TypeRef type;
} SpelledType;

typedef struct TypeTable {
    TypeRef *slots;
    uint32_t count, capacity;

    SpelledType *spellings; /* a cache of the types that end in `>` */
    uint32_t spelling_mask;
    /* Enough parts for any type, so that a value keeps its type when memory runs out. */
    Value *no_parts;
    uint32_t max_parts;
    uint32_t num_open_structs;
    TJ_ARRAY(Member) stack; /* the members of the types being read or made */
} TypeTable;

static inline bool tj_push_member(Lowerer *l, TypeRef type)
{
    return type && TJ_PUSH(l->scratch, l->types->stack, (Member){.type = type});
}

/* Interns `key` with the members pushed since the stack had `base`, and pops them. */
TypeRef tj_type_of_members(Lowerer *l, SourceType key, uint32_t base);

#endif
