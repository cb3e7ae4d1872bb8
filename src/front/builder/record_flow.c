/* Blocks, branches, loops and choices in a builder's transcript. */
#include "front/builder/transcript.h"

/* It stands out to the left of its ops. */
#define WRITE_LABEL(b, format, ...)                                                                \
    do {                                                                                           \
        (b)->transcript->pen.depth--;                                                              \
        tj_write(b, (b)->transcript->pen.ops, "$>" format ":\n", __VA_ARGS__);                     \
        (b)->transcript->pen.depth++;                                                              \
    } while (0)

void tj_record_enter(tjit_builder *b, tjit_block block)
{
    WRITE_LABEL(b, "$b$A", block, block);
}

void tj_record_branch(tjit_builder *b, tjit_value condition, tjit_edge if_true, tjit_edge if_false,
                      unsigned likelihood)
{
    const char *weights = likelihood == BRANCH_LIKELY     ? " weights([2000, 1])"
                          : likelihood == BRANCH_UNLIKELY ? " weights([1, 2000])"
                                                          : "";
    TJ_WRITE_OP(b, "cf.cond_br $v$s, $e, $e", condition, weights, if_true, if_false);
}

void tj_record_switch(tjit_builder *b, tjit_value selector, tjit_edge otherwise,
                      const tjit_case *cases, size_t count)
{
    Passage *to = b->transcript->pen.ops;
    TypeRef type = tj_built_value(b, selector).type;
    if (type->kind == TYPE_INDEX)
        tj_write(b, to, "$>cf.switch %n$u : i64", tj_record_as_i64(b, selector));
    else
        tj_write(b, to, "$>cf.switch $v : $t", selector, type);
    tj_write(b, to, ", [default: $e", otherwise);
    for (size_t i = 0; i < count; i++)
        tj_write(b, to, ",\n$>  $i: $e", cases[i].value, cases[i].edge);
    tj_write(b, to, "]$.");
}

static void write_exit(tjit_builder *b, const char *label, uint32_t name, const tjit_value *values,
                       size_t count)
{
    tj_write(b, b->transcript->pen.ops, count ? "^$s$u($V : $T)$." : "^$s$u$.", label, name, values,
             count, values, count);
}

/* What follows the counter's name on an edge to a loop's body. */
static void write_carried(tjit_builder *b, TypeRef counter, const tjit_value *values, size_t count)
{
    const char *comma = count ? ", " : "";
    tj_write(b, b->transcript->pen.ops, "$s$V : $t$s$T)", comma, values, count, counter, comma,
             values, count);
}

/* It has the shape that tj_begin_loop gives, so the same values dominate what follows. */
RecordedNesting tj_record_for(tjit_builder *b, tjit_block body, const tjit_value *bounds,
                              const tjit_value *carried, size_t count, bool has_guard)
{
    Passage *to = b->transcript->pen.ops;
    TypeRef type = tj_built_value(b, bounds[0]).type;
    uint32_t name = tj_new_text_name(b);
    if (has_guard) {
        TJ_WRITE_OP(b, "%runs$u = llvm.icmp \"slt\" $V : $t", name, bounds, (size_t)2, type);
        tj_write(b, to, "$>cf.cond_br %runs$u, ^loop$u, ", name, name);
        write_exit(b, "end", name, carried, count);
        WRITE_LABEL(b, "^loop$u", name);
    }
    tj_write(b, to, "$>cf.br $b($v", body, bounds[0]);
    write_carried(b, type, carried, count);
    tj_write(b, to, "$.");
    tj_record_enter(b, body);
    return (RecordedNesting){.name = name, .body = body, .upper = bounds[1], .step = bounds[2]};
}

static void write_latch(tjit_builder *b, const RecordedNesting *loop, const tjit_value *values,
                        size_t count)
{
    Passage *to = b->transcript->pen.ops;
    TypeRef type = tj_built_value(b, loop->step).type;
    uint32_t name = loop->name;
    TJ_WRITE_OP(b, "%next$u = llvm.add $v, $v$s : $t", name, tjit_build_argument(b, loop->body, 0),
                loop->step, type->bits == 64 ? " overflow<nsw>" : "", type);
    TJ_WRITE_OP(b, "%again$u = llvm.icmp \"slt\" %next$u, $v : $t", name, name, loop->upper, type);
    tj_write(b, to, "$>cf.cond_br %again$u, $b(%next$u", name, loop->body, name);
    write_carried(b, type, values, count);
    tj_write(b, to, ", ");
    write_exit(b, "end", name, values, count);
}

RecordedNesting tj_record_if(tjit_builder *b, tjit_value condition)
{
    uint32_t name = tj_new_text_name(b);
    TJ_WRITE_OP(b, "cf.cond_br $v, ^then$u, ^else$u", condition, name, name);
    WRITE_LABEL(b, "^then$u", name);
    return (RecordedNesting){.name = name};
}

static void write_jump(tjit_builder *b, const char *label, uint32_t name, const tjit_value *values,
                       size_t count)
{
    tj_write(b, b->transcript->pen.ops, "$>cf.br ");
    write_exit(b, label, name, values, count);
}

void tj_record_else(tjit_builder *b, RecordedNesting *nesting, bool yields,
                    const tjit_value *values, size_t count)
{
    nesting->has_else = true;
    if (yields)
        write_jump(b, "end", nesting->name, values, count);
    WRITE_LABEL(b, "^else$u", nesting->name);
}

void tj_record_end(tjit_builder *b, const RecordedNesting *nesting, bool yields,
                   const tjit_value *values, size_t count, tjit_block after)
{
    const char *label = nesting->body || nesting->has_else ? "end" : "else";
    if (yields && nesting->body)
        write_latch(b, nesting, values, count);
    else if (yields)
        write_jump(b, label, nesting->name, values, count);
    WRITE_LABEL(b, "^$s$u$A", label, nesting->name, after);
}
