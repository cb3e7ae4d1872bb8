/* Asks the store for the templates of scalable ops. A key is an op's spelling after the word for
 * its function's mode, since the same op is other code in streaming mode. */
#include "read/core.h"
#include "read/foreign/foreign.h"
#include "read/scalable/scalable.h"

static bool add(Reader *r, Chars *key, const char *text)
{
    return tj_add_to_key(r, key, text, strlen(text));
}

static bool add_type(Reader *r, Chars *key, TypeRef type)
{
    char none[1];
    size_t length = tj_type_print(type, none, sizeof none);
    if (!TJ_RESERVE(&r->local, *key, length + 1))
        return false;
    key->count += (uint32_t)tj_type_print(type, key->at + key->count, length + 1);
    return true;
}

static bool begin_key(Reader *r, Chars *key)
{
    unsigned mode = tj_function_mode(r);
    return add(r, key,
               mode & (MODE_STREAMING | MODE_LOCALLY_STREAMING) ? "streaming "
               : mode & MODE_COMPATIBLE                         ? "compatible "
                                                                : "sve ");
}

static bool mentions(const Spelling *spelling, const char *text)
{
    return memmem(spelling->key.at, spelling->key.count, text, strlen(text)) != NULL;
}

static bool mentions_scalable_type(const Spelling *spelling)
{
    const char *end = spelling->key.at + spelling->key.count;
    for (const char *at = spelling->key.at;
         (at = memmem(at, (size_t)(end - at), "vector<", strlen("vector<")));) {
        for (at += strlen("vector<");
             at < end && (tj_char_is(*at, CHAR_DIGIT) || *at == 'x' || *at == ' ');)
            at++;
        if (at < end && *at == '[')
            return true;
    }
    return false;
}

bool tj_is_scalable_spelling(const Spelling *spelling)
{
    return mentions_scalable_type(spelling) || mentions(spelling, "vector.vscale") ||
           mentions(spelling, "llvm.intr.vscale") || mentions(spelling, "llvm.vscale.") ||
           mentions(spelling, "arm_sme.") || mentions(spelling, "llvm.aarch64.sve.") ||
           mentions(spelling, "llvm.aarch64.sme.");
}

/* Without them, the instruction would be illegal. */
static bool check_za_state(const Spelling *spelling)
{
    Reader *r = spelling->r;
    unsigned mode = tj_function_mode(r);
    if (!(mode & (MODE_NEW_ZA | MODE_SHARES_ZA)))
        return tj_unsupported(r, "needs ZA state: give its function the attribute arm_new_za");
    return mode & (MODE_STREAMING | MODE_LOCALLY_STREAMING) ||
           mentions(spelling, "arm_sme.intr.zero") || mentions(spelling, "arm_sme.intr.str") ||
           tj_unsupported(r, "needs streaming mode: give its function the attribute "
                             "arm_locally_streaming");
}

static bool respell(Spelling *spelling)
{
    Reader *r = spelling->r;
    if (mentions(spelling, "llvm.aarch64.s"))
        tj_spell_constants(spelling, r->i32);
    const char *start = memchr(spelling->key.at, '(', spelling->key.count);
    Chars key = {0};
    if (!begin_key(r, &key) ||
        !tj_add_to_key(r, &key, start, (size_t)(spelling->key.at + spelling->key.count - start)))
        return false;
    spelling->key = key;
    return true;
}

bool tj_read_scalable_op(Spelling *spelling, Operation *op)
{
    Reader *r = spelling->r;
    bool is_sme = mentions(spelling, "arm_sme.");
    bool reads_length =
        mentions(spelling, "arm_sme.streaming_vl") || mentions(spelling, "intr.cnts");
    r->module->symbols.at[r->function].mode |= MODE_SCALABLE;
    if (!(is_sme ? tj_require_features(r, FEATURE_SME) : tj_require_scalable(r)))
        return false;
    /* Only a pass over the whole function can give tiles their places in ZA. */
    if (mentions(spelling, "]x[") || (is_sme && !reads_length && !mentions(spelling, "sme.intr.")))
        return tj_rewrite_for(r, op);
    if (is_sme && !reads_length && !check_za_state(spelling))
        return false;
    /* A memref would make it a kernel, where MLIR's lowering gives ops that are inline. */
    for (uint32_t i = 0; i < spelling->operands.count; i++)
        if (spelling->operands.at[i].type->kind == TYPE_MEMREF)
            return tj_rewrite_for(r, op);
    return respell(spelling) && tj_use_spelling(spelling, op);
}

static bool spell_text(Reader *r, Chars *key, TypeRef result, Vals args, const char *text)
{
    bool ok = begin_key(r, key) && add(r, key, "(");
    for (uint32_t i = 0; ok && i < args.count; i++)
        ok = add(r, key, i ? ", %a" : "%a") && tj_add_to_key(r, key, &"0123456789"[i], 1) &&
             add(r, key, ": ") && add_type(r, key, args.at[i].type);
    ok = ok && add(r, key, ") { ");
    for (const char *mark; ok && (mark = strchr(text, '$')); text = mark + 2)
        ok = tj_add_to_key(r, key, text, (size_t)(mark - text)) &&
             add_type(r, key, mark[1] == 'R' ? result : args.at[mark[1] - '0'].type);
    return ok && add(r, key, text) && add(r, key, " }");
}

Val tj_apply_text(Reader *r, TypeRef result, Vals args, const char *text)
{
    Val value;
    Operation applied = {.start = r->op ? r->op->start : "scalable", .results = {&value, 0, 1}};
    Spelling spelling = {
        .r = r, .op = &applied, .operands = {(Val *)args.at, args.count, args.count}};
    bool ok = !tj_failed(r->diag) && tj_require_scalable(r) &&
              spell_text(r, &spelling.key, result, args, text) &&
              tj_use_spelling(&spelling, &applied);
    if (!result)
        return (Val){0};
    if (ok && (applied.results.count != 1 || value.type != result))
        ok = tj_fail(r->diag, TJIT_ERR_STORE, r->builder.source,
                     "a stored template has the wrong type");
    return ok ? value : tj_undef(r, result);
}
