/* The module, its functions and globals, and calls, in a builder's transcript. */
#include "front/builder/transcript.h"

static Passage *new_passage(tjit_builder *b)
{
    return TJ_NEW_ZEROED(&b->scratch, Passage, 1);
}

void tj_begin_transcript(tjit_builder *b)
{
    Transcript *t = b->transcript = TJ_NEW_ZEROED(&b->scratch, Transcript, 1);
    if (!t)
        return;
    t->pen = t->outermost =
        (Pen){.ops = new_passage(b), .declarations = new_passage(b), .depth = 1};
    tj_write(b, &t->whole,
             "// Built with mlir-tjit " TJIT_VERSION_TEXT ", for --target=$s --cpu=$s\n",
             b->context->target->name, tjit_context_cpu(b->context));
    tj_write(b, &t->whole, "module attributes {" BUILT_ATTR "} {\n$p$p}\n", t->pen.declarations,
             t->pen.ops);
}

static uint32_t flags_of(const tjit_builder *b, SymbolId function)
{
    const Transcript *t = b->transcript;
    return function < t->symbols.count ? t->symbols.at[function].flags : 0;
}

/* Only `llvm.func` can be variadic, and only `func.func` takes every type. With no `entry` it is a
 * declaration. */
static void write_head(tjit_builder *b, Passage *to, SymbolId function, tjit_block entry)
{
    TypeRef type = tj_symbol_info(tj_lowerer_of(b), function)->type;
    uint32_t flags = flags_of(b, function);
    bool is_private = entry ? flags & TJIT_SYMBOL_PRIVATE : !type->is_variadic;
    tj_write(b, to, "  $s $s$@(", type->is_variadic ? "llvm.func" : "func.func",
             is_private ? "private " : "", function);
    for (uint32_t i = 0; i < type->num_inputs; i++) {
        tj_write(b, to, i ? ", " : "");
        tj_write(b, to, entry ? "$v: " : "", entry ? tjit_build_argument(b, entry, i) : NULL);
        tj_write(b, to, "$t", type->members[i].type);
    }
    tj_write(b, to, !type->is_variadic ? ")" : type->num_inputs ? ", ...)" : "...)");
    if (tj_num_results(type))
        tj_write(b, to, " -> ($t)", tj_function_result(type, 0));
    bool has_c_structs = flags & TJIT_SYMBOL_C_STRUCTS, is_apart = flags & TJIT_SYMBOL_NO_INLINE;
    if (has_c_structs || is_apart)
        tj_write(b, to, " attributes {$s$s$s}", is_apart ? "no_inline" : "",
                 has_c_structs && is_apart ? ", " : "", has_c_structs ? C_STRUCTS_ATTR : "");
}

void tj_record_declaration(tjit_builder *b, SymbolId function, uint32_t flags)
{
    Transcript *t = b->transcript;
    while (t->symbols.count <= function)
        if (!TJ_PUSH(&b->scratch, t->symbols, (Declared){0}))
            return;
    Passage *text = new_passage(b);
    t->symbols.at[function] = (Declared){text, flags};
    write_head(b, text, function, NULL);
    tj_write(b, text, "\n");
    tj_write(b, t->pen.declarations, "$p", text);
}

void tj_record_function(tjit_builder *b, SymbolId function, tjit_block entry)
{
    Transcript *t = b->transcript;
    if (function < t->symbols.count && t->symbols.at[function].text)
        *t->symbols.at[function].text = (Passage){0};
    t->pen = (Pen){new_passage(b), new_passage(b), t->outermost.declarations, 2};
    write_head(b, t->outermost.ops, function, entry);
    tj_write(b, t->outermost.ops, " {\n$p$p  }$.", t->pen.constants, t->pen.ops);
}

void tj_record_global(tjit_builder *b, SymbolId global, const Data *data)
{
    Passage *to = b->transcript->pen.declarations;
    unsigned flags = b->lowering.module.symbols.at[global].flags;
    tj_write(b, to, "  llvm.mlir.global $s $s$@(", flags & SYMBOL_PRIVATE ? "private" : "external",
             flags & SYMBOL_READ_ONLY ? "constant " : "", global);
    if (!data) {
        tj_write(b, to, ") : i8\n");
        return;
    }
    tj_write(b, to, data->bytes ? "$q" : "#llvm.zero",
             (Text){(const char *)data->bytes, data->size_bytes});
    tj_write(b, to, ") {alignment = $u : i64} : !llvm.array<$i x i8>\n", data->align_bytes,
             (int64_t)data->size_bytes);
}

/* `func.call` would move an unranked result's descriptor, and `llvm.call` take some names for
 * intrinsics. */
static const char *call_op(const tjit_builder *b, SymbolId symbol)
{
    const char *name = b->lowering.module.symbols.at[symbol].name;
    return tj_starts_with(tj_text_of(name), "llvm.") ? "func.call" : "llvm.call";
}

void tj_record_call(tjit_builder *b, tjit_value result, tjit_value callee, SymbolId symbol,
                    const tjit_value *arguments, size_t count, bool has_c_structs)
{
    Passage *to = b->transcript->pen.ops;
    TypeRef declared = symbol ? tj_symbol_info(tj_lowerer_of(b), symbol)->type : NULL;
    tj_write(b, to, result ? "$>$v = " : "$>", result);
    if (declared)
        tj_write(b, to, "$s $@($V)", call_op(b, symbol), symbol, arguments, count);
    else
        tj_write(b, to, "llvm.call $v($V)", callee, arguments, count);
    if (declared && declared->is_variadic) {
        SourceType in_llvm = *declared;
        in_llvm.is_llvm = true;
        tj_write(b, to, " vararg($t)", &in_llvm);
    } else {
        /* The text may have the call before the function. */
        has_c_structs |= flags_of(b, symbol) & TJIT_SYMBOL_C_STRUCTS;
    }
    tj_write(b, to, "$s : $s($T) -> ($T)$.", has_c_structs ? " {" C_STRUCTS_ATTR "}" : "",
             declared ? "" : "!llvm.ptr, ", arguments, count, &result, (size_t)(result != NULL));
}
