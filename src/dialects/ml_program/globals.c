/* The globals of ml_program, and the tokens that order their uses.
 *
 * A global's symbol has its value or its elements, as a memref.global's does, so a host can find or
 * supply them; loads and stores then copy. A tensor whose size may change is in a Cell instead, and
 * so is a large one that only the module can change. */
#include "lower/tensor/globals.h"
#include "dialects/dialect.h"
#include "foreign/foreign.h"
#include "lower/tensor/state.h"
#include "mlir/data.h"

typedef struct Global {
    Cell *cell;
    Attr splat; /* the value of a constant that needs no memory */
    bool is_declared, is_mutable;
    bool is_used, is_stored, is_loaded_as_constant;
} Global;

typedef struct Globals {
    NameMap numbers; /* by symbol, as the scope */
    TJ_ARRAY(Global *) list;
} Globals;

static bool has_static_shape(TypeRef type)
{
    for (uint32_t i = 0; type->kind == TYPE_TENSOR && i < type->rank; i++)
        if (type->shape[i] == DYNAMIC)
            return false;
    return type->kind == TYPE_TENSOR;
}

/* Adds it if it is new. NULL after an error. */
static Global *find_global(Lowerer *l, SymbolId symbol, TypeRef type)
{
    Tensors *t = symbol ? tj_tensors(l) : NULL;
    if (!t || !(t->ml_program || (t->ml_program = TJ_NEW_ZEROED(l->scratch, Globals, 1))))
        return NULL;
    Globals *all = t->ml_program;
    uint32_t number = tj_map_find(&all->numbers, symbol, (Text){"", 0});
    if (number)
        return all->list.at[number - 1];
    Global *global = TJ_NEW_ZEROED(l->scratch, Global, 1);
    if (!global ||
        (tj_is_tensor(type) && !has_static_shape(type) && !(global->cell = tj_new_cell(l, type))))
        return NULL;
    return TJ_PUSH(l->scratch, all->list, global) &&
                   tj_map_add(&all->numbers, l->scratch, symbol, (Text){"", 0}, all->list.count)
               ? global
               : NULL;
}

/* ---- Declarations ---- */

static bool parse_global(Parser *p, Operation *op)
{
    const char *visibility = p->at;
    if (tj_eat_one_of(p, "public private nested") < 0)
        return tj_expected(p, "'public', 'private' or 'nested'");
    if (!tj_add_attr(p->l, op, "sym_visibility", tj_text_attr(visibility)) ||
        (tj_eat_word(p, "mutable") && !tj_add_attr(p->l, op, "is_mutable", UNIT_ATTR)) ||
        !tj_parse_symbol_attr(p, op, "sym_name"))
        return false;
    if (tj_eat(p, '(') && !(tj_add_attr(p->l, op, "value", tj_parse_attr(p)) && tj_expect(p, ')')))
        return false;
    return (op->type = tj_parse_colon_type(p)) && tj_parse_attr_dict(p, op);
}

static bool is_extern(Attr value)
{
    return value && tj_is_dialect_attr(value, tj_text_of("ml_program.extern"));
}

/* A tensor of the global's type that is as small as may be. */
static TypeRef smallest_tensor(Lowerer *l, TypeRef type)
{
    int64_t shape[MAX_RANK] = {0};
    for (uint32_t i = 0; type->kind == TYPE_TENSOR && i < type->rank; i++)
        shape[i] = type->shape[i] == DYNAMIC ? 0 : type->shape[i];
    return tj_type_tensor(l, type->element, type->kind == TYPE_TENSOR ? type->rank : 1, shape);
}

static bool is_instance(TypeRef own, TypeRef type)
{
    if (!tj_is_tensor(type))
        return own == type;
    bool fits = has_static_shape(own) && own->element == type->element &&
                (type->kind != TYPE_TENSOR || own->rank == type->rank);
    for (uint32_t i = 0; fits && type->kind == TYPE_TENSOR && i < type->rank; i++)
        fits = type->shape[i] == DYNAMIC || type->shape[i] == own->shape[i];
    return fits;
}

/* The type of what it holds at first. */
static TypeRef initial_type(Lowerer *l, TypeRef type, Attr value)
{
    if (!value)
        return tj_is_tensor(type) ? smallest_tensor(l, type) : type;
    const char *inside = tj_text_inside(tj_attr_text(value));
    /* The dialect's manual has `extern<type>`, and MLIR prints `extern : type`. */
    bool has_type_inside = is_extern(value) && inside != tj_attr_text(value) && *inside != '>';
    TypeRef own = has_type_inside ? tj_text_as_type(l, inside) : tj_attr_type(l, value);
    if (own == l->none && is_extern(value))
        own = type;
    if (!own || is_instance(own, type))
        return own;
    tj_refuse(l, "needs an initial value of type %s with every size known, not %s",
              tj_type_text(l, type), tj_type_text(l, own));
    return NULL;
}

/* With no bytes yet. */
static bool measure(Lowerer *l, TypeRef type, TypeRef *element, uint64_t *count, Data *data)
{
    Shape shape = {.rank = 0};
    *element = type->kind == TYPE_TENSOR ? tj_static_shape(l, type, &shape) : type;
    *count = tj_shape_count(&shape);
    *data = (Data){.align_bytes = (*element)->align_bytes ? (*element)->align_bytes : 1};
    return !__builtin_mul_overflow(*count, (*element)->size_bytes, &data->size_bytes) ||
           tj_past_limit(l, "a global is larger than the address space");
}

static bool define_symbol(Lowerer *l, SymbolId id, Data contents, unsigned flags)
{
    Data *data = tj_arena_copy(l->module->arena, &contents, sizeof contents);
    if (!data)
        return false;
    Symbol *symbol = &l->module->symbols.at[id];
    symbol->kind = SYMBOL_DATA;
    symbol->data = data;
    symbol->flags |= flags;
    return true;
}

/* `own` is the type of its initial value. */
static bool define_global(Lowerer *l, SymbolId symbol, Global *global, TypeRef own, Attr value,
                          bool is_private)
{
    TypeRef element;
    uint64_t count;
    Data data;
    if (!measure(l, own, &element, &count, &data))
        return false;
    bool is_enclosed = own->kind == TYPE_TENSOR && is_private && !global->is_used && !global->cell;
    if (is_enclosed && !global->is_mutable && tj_attr_is_splat(value))
        return tj_verify_attr(l, global->splat = value);
    if (is_enclosed && global->is_mutable && data.size_bytes >= MIN_APART_BYTES &&
        !(global->cell = tj_new_cell(l, own)))
        return false;
    bool is_writable = global->is_mutable && !global->cell;
    if (value && !element->bits && element->kind != TYPE_COMPLEX && element->kind != TYPE_VECTOR)
        return tj_refuse(l, "cannot have an initial value of type %s", tj_type_text(l, own));
    if (own->kind == TYPE_TENSOR && is_private && !is_writable && element->kind != TYPE_VECTOR)
        data.align_bytes = 1; /* as for any tensor constant, so that bytecode's stays in place */
    if (value && !tj_fill_data(l, &data, value, element, count, is_writable))
        return false;
    data.align_bytes = element->align_bytes ? element->align_bytes : 1;
    return define_symbol(l, symbol, data,
                         (is_private || global->cell ? SYMBOL_PRIVATE : 0) |
                             (is_writable ? 0 : SYMBOL_READ_ONLY));
}

static bool check_uses(Lowerer *l, const Global *global, SymbolId symbol)
{
    const char *name = l->module->symbols.at[symbol].name;
    if (global->is_stored && !global->is_mutable)
        return tj_error_at(l, NULL, "@%s is stored to, but is not mutable", name);
    return !global->is_loaded_as_constant || !global->is_mutable ||
           tj_error_at(l, NULL, "@%s is loaded as a constant, but is mutable", name);
}

static bool lower_global(Lowerer *l, Operation *op)
{
    TypeRef type = op->is_generic ? tj_attr_as_type(l, tj_require_attr(l, op, "type")) : op->type;
    if (!type || !(type->is_native || tj_refuse_type(l, NULL, type)))
        return false;
    op->type = NULL;
    SymbolId symbol = tj_declare_symbol(l, tj_require_attr(l, op, "sym_name"), type);
    Global *global = find_global(l, symbol, type);
    Attr value = tj_find_attr(op, "value"), visibility = tj_find_attr(op, "sym_visibility");
    if (!global)
        return false;
    global->is_declared = true;
    global->is_mutable = tj_find_attr(op, "is_mutable");
    if (!value && !global->is_mutable)
        return tj_op_error(l, "needs an initial value, unless it is mutable");
    bool is_private = visibility && tj_attr_enum(l, visibility, "public private nested") > 0;
    TypeRef own = initial_type(l, type, value);
    return own && check_uses(l, global, symbol) &&
           (is_extern(value) || define_global(l, symbol, global, own, value, is_private)) &&
           (!global->cell || tj_start_cell(l, global->cell, own, symbol));
}

/* ---- Uses ---- */

enum { IS_PLAIN, IS_CONSTANT, HAS_TOKENS }; /* OpDef.code */

/* `ordering(%a, %b -> !ml_program.token)`, with `()` for no operands. Gives the token's type. */
static TypeRef parse_ordering(Parser *p, Operation *op)
{
    uint32_t first = op->operands.count;
    if (!tj_expect_word(p, "ordering") || !tj_expect(p, '(') ||
        !(tj_eat(p, '(') ? tj_expect(p, ')') : tj_parse_operands(p, op)) || !tj_expect_arrow(p))
        return NULL;
    TypeRef token = tj_parse_type(p);
    return token && tj_resolve_from(p, op, first, token) && tj_expect(p, ')') ? token : NULL;
}

static bool parse_load(Parser *p, Operation *op)
{
    TypeRef token = NULL;
    return tj_add_attr(p->l, op, "global", tj_parse_untyped_attr(p)) &&
           (op->def->code != HAS_TOKENS || (token = parse_ordering(p, op))) &&
           tj_add_result_type(p->l, op, tj_parse_colon_type(p)) &&
           (!token || tj_add_result_type(p->l, op, token)) && tj_parse_attr_dict(p, op);
}

static bool parse_store(Parser *p, Operation *op)
{
    return tj_add_attr(p->l, op, "global", tj_parse_untyped_attr(p)) && tj_expect(p, '=') &&
           tj_parse_operand(p, op) &&
           (op->def->code != HAS_TOKENS || tj_add_result_type(p->l, op, parse_ordering(p, op))) &&
           tj_resolve(p, op, 0, tj_parse_colon_type(p)) && tj_parse_attr_dict(p, op);
}

static bool is_token(TypeRef type)
{
    return type->kind == TYPE_FOREIGN && strcmp(type->name, ML_PROGRAM_TOKEN) == 0;
}

/* Ops run in the order that they are written, which is one that their tokens allow. */
static bool give_token(Lowerer *l, Operation *op, uint32_t first_operand)
{
    bool are_tokens = op->result_types.count == op->results.count + 1 &&
                      is_token(op->result_types.at[op->results.count]);
    for (uint32_t i = first_operand; i < op->operands.count; i++)
        are_tokens &= is_token(op->operands.at[i].type);
    if (!are_tokens)
        return tj_op_error(l, "is ordered by values of " ML_PROGRAM_TOKEN ", and gives one");
    return tj_result(l, op, tj_undef(l, op->result_types.at[op->results.count]));
}

static Global *use_global(Lowerer *l, const Operation *op, TypeRef type, bool stores,
                          SymbolId *symbol)
{
    Attr attr = tj_require_attr(l, op, "global");
    Text name, nested;
    if (!attr || (tj_attr_kind(attr) != ATTR_SYMBOL && !tj_op_error(l, "needs a symbol")) ||
        !tj_attr_name(l, attr, &name, &nested) ||
        (nested.length && !tj_refuse(l, "cannot use a global of another module")))
        return NULL;
    Global *global = find_global(l, *symbol = tj_use_symbol(l, attr, type), type);
    if (!global)
        return NULL;
    global->is_used = true;
    global->is_stored |= stores;
    global->is_loaded_as_constant |= op->def->code == IS_CONSTANT;
    if (global->is_declared)
        return check_uses(l, global, *symbol) ? global : NULL;
    return !tj_symbol_info(l, *symbol)->is_declared ||
                   tj_op_error(l, "needs an 'ml_program.global'")
               ? global
               : NULL;
}

static TypedValue load_tensor(Lowerer *l, const Operation *op, const Global *global,
                              SymbolId symbol)
{
    TypeRef type = tj_result_type(l, op);
    if (global->cell)
        return tj_load_cell(l, global->cell);
    View view = tj_symbol_view(l, symbol, type);
    if (global->splat && !tj_constant_view(l, global->splat, type, &view))
        return tj_undef(l, type);
    if (op->def->code != IS_CONSTANT && (global->is_mutable || !global->is_declared))
        view.buffer = 0; /* like a memref, it is then copied */
    return tj_tensor_of(l, type, &view);
}

static bool lower_load(Lowerer *l, Operation *op)
{
    TypeRef type = tj_result_type(l, op);
    SymbolId symbol;
    const Global *global = use_global(l, op, type, false, &symbol);
    return global &&
           tj_result(l, op,
                     tj_is_tensor(type)
                         ? load_tensor(l, op, global, symbol)
                         : tj_load(l, type, tj_ir_symbol(&l->ir, symbol, 0), 0, 0)) &&
           (op->def->code != HAS_TOKENS || give_token(l, op, 0));
}

static bool store_value(Lowerer *l, const Global *global, SymbolId symbol, const TypedValue *value)
{
    if (global->cell)
        return tj_store_cell(l, global->cell, value);
    if (!tj_is_tensor(value->type)) {
        tj_store(l, *value, tj_ir_symbol(&l->ir, symbol, 0), 0, 0);
        return true;
    }
    View from, to = tj_symbol_view(l, symbol, value->type);
    to.buffer = 0; /* it is memory, and no constant */
    return tj_view(l, value, &from) && tj_copy_view(l, &to, &from);
}

static bool lower_store(Lowerer *l, Operation *op)
{
    if (!tj_require_operands(l, op, 1))
        return false;
    SymbolId symbol;
    const Global *global = use_global(l, op, op->operands.at->type, true, &symbol);
    return global && store_value(l, global, symbol, op->operands.at) &&
           (op->def->code != HAS_TOKENS || give_token(l, op, 1));
}

static bool parse_token(Parser *p, Operation *op)
{
    return tj_parse_attr_dict(p, op) &&
           tj_add_result_type(p->l, op, tj_spelled_type(p->l, tj_text_of(ML_PROGRAM_TOKEN)));
}

static bool lower_token(Lowerer *l, Operation *op)
{
    return give_token(l, op, 0);
}

const OpDef tj_ml_program_global_ops[] = {
    {"ml_program.global", parse_global, lower_global, 0, TRAIT_IN_MODULE, 0},
    {"ml_program.global_load", parse_load, lower_load, 0, 0, IS_PLAIN},
    {"ml_program.global_load_const", parse_load, lower_load, 0, 0, IS_CONSTANT},
    {"ml_program.global_load_graph", parse_load, lower_load, VARIADIC, 0, HAS_TOKENS},
    {"ml_program.global_store", parse_store, lower_store, 1, 0, IS_PLAIN},
    {"ml_program.global_store_graph", parse_store, lower_store, VARIADIC, 0, HAS_TOKENS},
    {"ml_program.token", parse_token, lower_token, 0, 0, 0},
    {0},
};
