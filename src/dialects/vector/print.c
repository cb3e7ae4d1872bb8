/* vector.print, as calls of the runner's printing functions. */
#include "dialects/dialect.h"

#define PUNCTUATION "no_punctuation newline comma open close"

Value tj_string_address(Lowerer *l, Attr attr)
{
    Text text;
    char *copy =
        tj_attr_string(l, attr, &text) ? tj_arena_string(&l->local, text.at, text.length) : NULL;
    if (!copy)
        return 0;
    return tj_ir_symbol(&l->ir, tj_module_add_constant(l->module, copy, text.length + 1, 1), 0);
}

bool tj_print_scalar(Lowerer *l, TypedValue value)
{
    static const char float_printers[][10] = {"printF16", "printBF16", "printF32", "printF64"};
    if (value.type->kind == TYPE_FLOAT && value.type->format == FLOAT_OTHER)
        value = tj_float_cast(l, value, l->f32);
    TypeRef type = value.type;
    const char *printer;
    if (type->kind == TYPE_FLOAT && type->format <= FLOAT_F64) {
        printer = float_printers[type->format];
        if (type->bits == 16)
            value = tj_int_cast(l, value, l->i32, false);
    } else if (tj_is_integer(type) && type->bits <= 64) {
        bool is_unsigned = type->kind == TYPE_INDEX || type->signedness == UNSIGNED;
        printer = is_unsigned ? "printU64" : "printI64";
        value = tj_int_cast(l, value, l->i64, !is_unsigned && type->bits > 1);
    } else {
        return tj_unsupported(l, "cannot print %s; cast it to i64 or f64 first",
                              tj_type_text(l, type));
    }
    tj_call_runtime(l, printer, TY_VOID, &value.one, 1);
    return true;
}

/* `%x : T`, `str "text"` and `punctuation <comma>`, each optional. */
static bool parse_print(Parser *p, Operation *op)
{
    if (*p->at == '%' && !(tj_parse_operand(p, op) && tj_resolve(p, op, 0, tj_parse_colon_type(p))))
        return false;
    for (int keyword; (keyword = tj_eat_one_of(p, "str punctuation")) >= 0;)
        if (!tj_add_attr(p->l, op, keyword ? "punctuation" : "stringLiteral",
                         tj_parse_untyped_attr(p)))
            return false;
    return tj_parse_attr_dict(p, op);
}

static bool lower_print(Lowerer *l, Operation *op)
{
    static const char printers[][13] = {"", "printNewline", "printComma", "printOpen",
                                        "printClose"};
    Attr string = tj_find_attr(op, "stringLiteral");
    Attr attr = tj_find_attr(op, "punctuation");
    int punctuation = attr ? tj_attr_enum(l, attr, PUNCTUATION) : 1;
    if (punctuation < 0 || op->operands.count > 1)
        return tj_op_error(l, "takes at most one operand");
    if (op->operands.count) {
        TypedValue value = op->operands.at[0];
        if (!(value.type->kind == TYPE_VECTOR ? tj_print_vector(l, value)
                                              : tj_print_scalar(l, value)))
            return false;
    }
    if (string) {
        Value address = tj_string_address(l, string);
        tj_call_runtime(l, "printString", TY_VOID, &address, 1);
    } else if (punctuation) {
        tj_call_runtime(l, printers[punctuation], TY_VOID, NULL, 0);
    }
    return true;
}

const OpDef tj_print_ops[] = {
    {"vector.print", parse_print, lower_print, VARIADIC, TRAIT_RULES, 0},
    {0},
};
