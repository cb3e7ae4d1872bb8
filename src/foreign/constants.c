/* Some operands of intrinsics and of assembly must be constants, and only LLVM knows which. */
#include "foreign/foreign.h"
#include "lower/lower.h"
#include "syntax/extent.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_CONSTANTS = 64 };

/* Defines %kN for each operand N that is a constant. Returns the set of those. */
static uint64_t define_constants(const Spelling *spelling, TypeRef only, Chars *key)
{
    Lowerer *l = spelling->l;
    uint64_t constants = 0;
    for (uint32_t i = 0; i < spelling->operands.count && i < MAX_CONSTANTS; i++) {
        TypedValue operand = spelling->operands.at[i];
        uint32_t width = operand.type->bits;
        int64_t bits;
        char text[96];
        if (operand.type->kind != TYPE_INTEGER || width > 64 || (only && operand.type != only) ||
            !tj_is_const(l, operand.one, &bits))
            continue;
        bits = (int64_t)((uint64_t)bits << (64 - width)) >> (64 - width);
        int length =
            snprintf(text, sizeof text, "%%k%u = llvm.mlir.constant(%" PRId64 " : i%u) : i%u ", i,
                     bits, width, width);
        constants |= (uint64_t)tj_add_to_key(l, key, text, (size_t)length) << i;
    }
    return constants;
}

bool tj_spell_constants(Spelling *spelling, TypeRef only)
{
    Lowerer *l = spelling->l;
    Chars old = spelling->key;
    size_t head_bytes = (size_t)((char *)memchr(old.at, '{', old.count) + 1 - old.at);
    Chars key = {0};
    uint64_t constants =
        tj_add_to_key(l, &key, old.at, head_bytes) ? define_constants(spelling, only, &key) : 0;
    uint32_t body = key.count;
    if (!constants || !tj_add_to_key(l, &key, old.at + head_bytes, old.count - head_bytes))
        return false;
    for (const char *at = tj_skip_space(key.at + body); *at; at = tj_skip_space(tj_token_end(at))) {
        unsigned long index =
            at[0] == '%' && at[1] == 'a' ? strtoul(at + 2, NULL, 10) : MAX_CONSTANTS;
        if (index < MAX_CONSTANTS && constants >> index & 1)
            key.at[at + 1 - key.at] = 'k';
    }
    spelling->key = key;
    return true;
}
