/* Asks the store for the templates of scalable ops. A key is an op's spelling after the word for
 * its function's mode, since the same op is other code in streaming mode. */
#include "lower/scalable/scalable.h"
#include "foreign/foreign.h"

static bool add(Lowerer *l, Chars *key, const char *text)
{
    return tj_add_to_key(l, key, text, strlen(text));
}

static bool begin_key(Lowerer *l, Chars *key)
{
    unsigned mode = tj_function_mode(l);
    return add(l, key,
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
    Lowerer *l = spelling->l;
    unsigned mode = tj_function_mode(l);
    if (!(mode & (MODE_NEW_ZA | MODE_SHARES_ZA)))
        return tj_unsupported(l, "needs ZA state: give its function the attribute arm_new_za");
    return mode & (MODE_STREAMING | MODE_LOCALLY_STREAMING) ||
           mentions(spelling, "arm_sme.intr.zero") || mentions(spelling, "arm_sme.intr.str") ||
           tj_unsupported(l, "needs streaming mode: give its function the attribute "
                             "arm_locally_streaming");
}

static bool respell(Spelling *spelling)
{
    Lowerer *l = spelling->l;
    if (mentions(spelling, "llvm.aarch64.s"))
        tj_spell_constants(spelling, l->i32);
    const char *start = memchr(spelling->key.at, '(', spelling->key.count);
    Chars key = {0};
    if (!begin_key(l, &key) ||
        !tj_add_to_key(l, &key, start, (size_t)(spelling->key.at + spelling->key.count - start)))
        return false;
    spelling->key = key;
    return true;
}

bool tj_read_scalable_op(Spelling *spelling, Operation *op)
{
    Lowerer *l = spelling->l;
    bool is_sme = mentions(spelling, "arm_sme.");
    bool reads_length =
        mentions(spelling, "arm_sme.streaming_vl") || mentions(spelling, "intr.cnts");
    l->module->symbols.at[l->function].mode |= MODE_SCALABLE;
    if (!(is_sme ? tj_require_scalable_feature(l, FEATURE_SME) : tj_require_scalable(l)))
        return false;
    /* Only a pass over the whole function can give tiles their places in ZA. */
    if (mentions(spelling, "]x[") || (is_sme && !reads_length && !mentions(spelling, "sme.intr.")))
        return tj_rewrite_for(l, op);
    if (is_sme && !reads_length && !check_za_state(spelling))
        return false;
    /* A memref would make it a kernel, where MLIR's lowering gives ops that are inline. */
    for (uint32_t i = 0; i < spelling->operands.count; i++)
        if (spelling->operands.at[i].type->kind == TYPE_MEMREF)
            return tj_rewrite_for(l, op);
    return respell(spelling) && tj_use_spelling(spelling, op);
}

static bool spell_text(Lowerer *l, Chars *key, TypeRef result, TypedValues args, const char *text)
{
    bool ok = begin_key(l, key) && add(l, key, "(");
    for (uint32_t i = 0; ok && i < args.count; i++)
        ok = add(l, key, i ? ", %a" : "%a") && tj_add_to_key(l, key, &"0123456789"[i], 1) &&
             add(l, key, ": ") && tj_append_type(&l->local, key, args.at[i].type);
    ok = ok && add(l, key, ") { ");
    for (const char *mark; ok && (mark = strchr(text, '$')); text = mark + 2)
        ok = tj_add_to_key(l, key, text, (size_t)(mark - text)) &&
             tj_append_type(&l->local, key, mark[1] == 'R' ? result : args.at[mark[1] - '0'].type);
    return ok && add(l, key, text) && add(l, key, " }");
}

TypedValue tj_apply_text(Lowerer *l, TypeRef result, TypedValues args, const char *text)
{
    TypedValue value;
    Operation applied = {.start = l->op ? l->op->start : "scalable", .results = {&value, 0, 1}};
    Spelling spelling = {
        .l = l, .op = &applied, .operands = {(TypedValue *)args.at, args.count, args.count}};
    bool ok = !tj_failed(l->diag) && tj_require_scalable(l) &&
              spell_text(l, &spelling.key, result, args, text) &&
              tj_use_spelling(&spelling, &applied);
    if (!result)
        return (TypedValue){0};
    if (ok && (applied.results.count != 1 || value.type != result))
        ok = tj_fail(l->diag, TJIT_ERR_STORE, l->ir.source, "a stored template has the wrong type");
    return ok ? value : tj_undef(l, result);
}
