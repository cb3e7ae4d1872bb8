#include "dialects/dialect.h"

/* `name` is what follows the dialect's `prefix` characters. */
static const OpDef *search_table(const OpDef *def, size_t prefix, Text name)
{
    for (; def->name; def++) {
        const char *row = def->name + prefix;
        size_t same = 0;
        while (same < name.length && row[same] == name.at[same])
            same++;
        if (same == name.length && !row[same])
            return def;
    }
    return NULL;
}

const OpDef *tj_find_row(Text name)
{
    static const struct {
        char dialect[16];
        size_t prefix;
        const OpDef *ops;
    } tables[] = {
#define X(dialect, table) {#dialect, sizeof #dialect, tj_##table##_ops},
        TJ_OP_TABLES(X)
#undef X
    };
    const char *dot = memchr(name.at, '.', name.length);
    if (!dot) {
        const OpDef *def = search_table(tj_func_ops, strlen("func."), name);
        return def ? def : search_table(tj_builtin_ops, strlen("builtin."), name);
    }
    size_t prefix = (size_t)(dot + 1 - name.at);
    Text rest = {dot + 1, name.length - prefix};
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++) {
        if (tables[i].prefix != prefix || tables[i].dialect[0] != *name.at ||
            memcmp(tables[i].dialect, name.at, prefix - 1) != 0)
            continue;
        const OpDef *def = search_table(tables[i].ops, prefix, rest);
        if (def)
            return def;
    }
    return NULL;
}

OpCheck *tj_find_rule(const OpDef *def)
{
#define X(table) {#table, tj_##table##_rules},
    static const struct {
        char dialect[12];
        const OpRule *rules;
    } tables[] = {TJ_RULE_TABLES(X)};
#undef X
    size_t length = strcspn(def->name, ".");
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++) {
        if (strncmp(tables[i].dialect, def->name, length) != 0)
            continue;
        for (const OpRule *rule = tables[i].rules; rule->prefix; rule++)
            if (strncmp(def->name, rule->prefix, strlen(rule->prefix)) == 0)
                return rule->verify;
    }
    return NULL;
}
