/* Choices, loops and variables, and the ops that are refused. */
#include "dialects/tosa/tosa.h"
#include "lower/tensor/state.h"

static const char yield[] = "tosa.yield";

/* tosa lets two types differ in how much they say about the shape. This serves inside a region of
 * the op, so it ends its own uses. */
static bool convert(Lowerer *l, TypedValue *tensor, TypeRef type)
{
    if (!tj_is_tensor(tensor->type) || !tj_is_tensor(type) ||
        tensor->type->element != type->element)
        return tj_op_error(l, "needs a tensor like %s, not %s", tj_type_text(l, type),
                           tj_type_text(l, tensor->type));
    uint32_t first_use = tj_num_in_use(l);
    View view;
    if (type == tensor->type)
        return true;
    if (type->kind == TYPE_TENSOR)
        *tensor = tj_ranked_tensor(l, tensor, type);
    else if (tj_view(l, tensor, &view))
        *tensor = tj_tensor_of(l, type, &view);
    tj_end_uses(l, first_use);
    return !tj_failed(l->diag);
}

/* NULL after an error. */
static TypedValue *converted(Lowerer *l, TypedValues values, const TypeRef *types, uint32_t count)
{
    if (values.count != count) {
        tj_op_error(l, "passes on %u tensors where %u are needed", values.count, count);
        return NULL;
    }
    TypedValue *copies = TJ_NEW(&l->local, TypedValue, count);
    for (uint32_t i = 0; copies && i < count; i++) {
        copies[i] = values.at[i];
        if (!convert(l, &copies[i], types[i]))
            return NULL;
    }
    return copies;
}

/* The type in which a value crosses an edge, so that a rank which is known stays so. */
static TypeRef carried_type(Lowerer *l, TypeRef type, int rank)
{
    return type->kind == TYPE_UNRANKED_TENSOR && rank != ANY_RANK
               ? tj_dynamic_tensor(l, type->element, (uint32_t)rank)
               : type;
}

static bool jump(Lowerer *l, BlockId block, TypedValues values, const TypeRef *types,
                 uint32_t count)
{
    const TypedValue *passed = converted(l, values, types, count);
    if (passed)
        tj_ir_jump(&l->ir, tj_edge(l, block, (TypedValues){passed, count}));
    return passed != NULL;
}

/* Returns its parameters. */
static TypedValues begin_block(Lowerer *l, BlockId block, const TypeRef *types, uint32_t count)
{
    TypedValue *params = TJ_NEW(&l->local, TypedValue, count);
    for (uint32_t i = 0; params && i < count; i++)
        params[i].type = types[i];
    return (TypedValues){params && tj_begin_block(l, block, params, count) ? params : NULL, count};
}

static bool give_results(Lowerer *l, Operation *op, TypedValues values)
{
    values.at =
        values.at ? converted(l, values, op->result_types.at, op->result_types.count) : NULL;
    return values.at && tj_results(l, op, values);
}

/* Of a tensor with one i1. 0 after an error. */
static Value truth_of(Lowerer *l, const TypedValue *tensor)
{
    View view;
    if (!tj_is_tensor(tensor->type) || tensor->type->element != l->i1)
        return tj_op_error(l, "needs a tensor of i1 as its condition, not %s",
                           tj_type_text(l, tensor->type));
    uint32_t first_use = tj_num_in_use(l);
    if (!tj_flat_view(l, tensor, &view))
        return 0;
    tj_tosa_require_within(l, view.sizes[0], 1, 1, "needs a condition of one element, not of %ld");
    Value truth = tj_tosa_element(l, &view, (Value[]){tj_i64(l, 0)}).one;
    tj_end_uses(l, first_use);
    return tj_failed(l->diag) ? 0 : truth;
}

static bool check_two_regions(Lowerer *l, const Operation *op)
{
    return op->regions.count == 2 || tj_op_error(l, "needs 2 regions");
}

/* `%c (%x = %a) : T (U) -> V`, with or without the inputs. Each region names them again itself.
 * Before MLIR 22 the condition's type was left out. */
static bool parse_if(Parser *p, Operation *op)
{
    if (!tj_parse_operand(p, op) || (*p->at == '(' && !tj_parse_assignments(p, op)))
        return false;
    op->region_args.count = 0;
    TypeRef condition = tj_eat(p, ':') ? tj_parse_type(p) : tj_type_tensor(p->l, p->l->i1, 0, NULL);
    return tj_resolve(p, op, 0, condition) &&
           (*p->at != '(' && op->operands.count == 1
                ? tj_parse_choice(p, op)
                : tj_parse_function_type(p, op, 1) && tj_parse_choice(p, op));
}

/* Leaves the arm at the block `end`, which is not begun. */
static bool read_arm(Lowerer *l, Operation *op, uint32_t index, BlockId end, TypedValues *yielded)
{
    RegionCall arm = {.args = tj_operands_from(op, 1), .terminator = yield, .may_omit_yield = true};
    if (!tj_region_is_empty(op, index) && !tj_read_region(l, op, index, &arm))
        return false;
    *yielded = arm.yielded;
    tj_ir_jump(&l->ir, tj_plain_edge(end));
    return arm.yielded.count == op->result_types.count ||
           tj_op_error(l, "has %u results, but a region yields %u", op->result_types.count,
                       arm.yielded.count);
}

static bool lower_if(Lowerer *l, Operation *op)
{
    IrBuilder *b = &l->ir;
    uint32_t count = op->result_types.count;
    TypeRef *types = TJ_NEW(&l->local, TypeRef, count);
    Value truth = tj_require_operands(l, op, 1) ? truth_of(l, op->operands.at) : 0;
    if (!types || !truth || (op->is_generic && !check_two_regions(l, op)))
        return false;
    BlockId starts[] = {tj_ir_new_block(b), tj_ir_new_block(b)};
    BlockId ends[] = {tj_ir_new_block(b), tj_ir_new_block(b)}, join = tj_ir_new_block(b);
    TypedValues yielded[2];
    tj_ir_branch(b, truth, tj_plain_edge(starts[0]), tj_plain_edge(starts[1]));
    for (uint32_t arm = 0; arm < 2; arm++) {
        tj_ir_begin_block(b, starts[arm]);
        if (!read_arm(l, op, arm, ends[arm], &yielded[arm]))
            return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        int rank = tj_known_rank(l, &yielded[0].at[i]);
        if (!(types[i] =
                  carried_type(l, op->result_types.at[i],
                               rank == tj_known_rank(l, &yielded[1].at[i]) ? rank : ANY_RANK)))
            return false;
    }
    for (uint32_t arm = 0; arm < 2; arm++) {
        tj_ir_begin_block(b, ends[arm]);
        if (!jump(l, join, yielded[arm], types, count))
            return false;
    }
    return give_results(l, op, begin_block(l, join, types, count));
}

static bool parse_while(Parser *p, Operation *op)
{
    return (*p->at != '(' || tj_parse_assignments(p, op)) && tj_expect(p, ':') &&
           tj_parse_function_type(p, op, 0) && tj_parse_region(p, op) && tj_expect_word(p, "do") &&
           tj_parse_region(p, op) && tj_parse_attr_dict_with_keyword(p, op);
}

static bool read_loop_region(Lowerer *l, Operation *op, uint32_t index, TypedValues args,
                             TypedValues *yielded)
{
    RegionCall call = {.args = args, .terminator = yield, .may_omit_yield = true};
    bool is_read = tj_read_region(l, op, index, &call);
    *yielded = call.yielded;
    return is_read;
}

static bool lower_while(Lowerer *l, Operation *op)
{
    IrBuilder *b = &l->ir;
    uint32_t count = op->operands.count;
    TypeRef *types = TJ_NEW(&l->local, TypeRef, count);
    for (uint32_t i = 0; types && i < count; i++)
        types[i] = op->operands.at[i].type;
    BlockId head = tj_ir_new_block(b), body = tj_ir_new_block(b), exit = tj_ir_new_block(b);
    if (tj_failed(l->diag) || !check_two_regions(l, op) ||
        !jump(l, head, tj_operands_from(op, 0), types, count))
        return false;
    TypedValues carried = begin_block(l, head, types, count), yielded;
    if (!carried.at || !read_loop_region(l, op, 0, carried, &yielded))
        return false;
    Value truth = yielded.count == 1
                      ? truth_of(l, yielded.at)
                      : tj_op_error(l, "needs its first region to yield one condition");
    if (!truth)
        return false;
    tj_ir_branch(b, truth, tj_plain_edge(body), tj_plain_edge(exit));
    tj_ir_begin_block(b, body);
    if (!read_loop_region(l, op, 1, carried, &yielded) || !jump(l, head, yielded, types, count))
        return false;
    tj_ir_begin_block(b, exit);
    return give_results(l, op, carried);
}

static bool parse_yield(Parser *p, Operation *op)
{
    return tj_parse_operands(p, op) && tj_parse_attr_dict(p, op) && tj_expect(p, ':') &&
           tj_parse_operand_types(p, op, 0);
}

/* `@name = dense<...> : T` or `@name : T` */
static bool parse_variable(Parser *p, Operation *op)
{
    if (!tj_parse_symbol_attr(p, op, "sym_name") || !tj_parse_attr_dict(p, op))
        return false;
    if (!tj_eat(p, '='))
        return (op->type = tj_parse_colon_type(p)) != NULL;
    return tj_add_attr(p->l, op, "initial_value", tj_parse_typed_attr(p, &op->type));
}

/* The memref that holds a variable of this type. */
static TypeRef storage_type(Lowerer *l, TypeRef tensor)
{
    Number number;
    if (!tensor || !tj_check_tensor(l, tensor) || !tj_static_sizes(l, tensor) ||
        !tj_number_of(l, tensor->element, &number) || tj_failed(l->diag))
        return NULL;
    TypeRef element = tensor->element->quantization ? number.type : tensor->element;
    return tj_type_memref(l, element, tensor->rank, tensor->shape, NULL, 0, 0);
}

static TypeRef stated_type(Lowerer *l, const Operation *op)
{
    Ints shape;
    TypeRef element = tj_attr_as_type(l, tj_require_attr(l, op, "type"));
    if (!element || !tj_attr_ints(l, tj_require_attr(l, op, "var_shape"), &shape))
        return NULL;
    for (uint32_t k = 0; k < shape.count; k++)
        shape.at[k] = shape.at[k] < 0 ? DYNAMIC : shape.at[k];
    return tj_type_tensor(l, element, shape.count, shape.at);
}

/* It is a private memref.global, which starts as zeros if it has no value. */
static bool lower_variable(Lowerer *l, Operation *op)
{
    TypeRef type = storage_type(l, op->is_generic ? stated_type(l, op) : op->type);
    Operation global = {
        .def = tj_find_row(tj_text_of("memref.global")), .start = op->start, .type = type};
    Attr value = tj_find_attr(op, "initial_value");
    AttrRecord private = {.kind = ATTR_STRING, .bytes = tj_text_of("private")};
    op->type = type;
    return type && tj_add_attr(l, &global, "sym_name", tj_require_attr(l, op, "sym_name")) &&
           tj_add_attr(l, &global, "sym_visibility", tj_new_attr(l, private)) &&
           tj_add_attr(l, &global, "initial_value", value ? value : UNIT_ATTR) &&
           tj_lower_generic(l, &global);
}

/* Until the variable has been declared, the type of the tensor that is read or written tells. */
static bool view_variable(Lowerer *l, const Operation *op, TypeRef tensor, View *view)
{
    Attr name = tj_require_attr(l, op, "name");
    SymbolId symbol = name ? tj_use_symbol(l, name, NULL) : 0;
    TypeRef type = tj_symbol_info(l, symbol)->type;
    if (!symbol ||
        (!type && !((type = storage_type(l, tensor)) && tj_expect_symbol_type(l, symbol, type))))
        return false;
    Number number;
    if (type->kind != TYPE_MEMREF || type->has_layout)
        return tj_op_error(l, "needs the name of a 'tosa.variable'");
    if (!tj_number_of(l, type->element, &number))
        return false;
    *view = tj_row_major_view(l, number.type, type->rank, tj_static_sizes(l, type));
    view->address = tj_ir_symbol(&l->ir, symbol, 0);
    return !tj_failed(l->diag);
}

bool tj_parse_variable_read(Parser *p, Operation *op)
{
    return tj_parse_symbol_attr(p, op, "name") && tj_parse_result_only(p, op);
}

/* A view with no buffer is copied. */
static bool lower_variable_read(Lowerer *l, Operation *op)
{
    View variable;
    return view_variable(l, op, tj_result_type(l, op), &variable) && tj_tosa_give(l, op, &variable);
}

bool tj_parse_variable_write(Parser *p, Operation *op)
{
    return tj_parse_symbol_attr(p, op, "name") && tj_parse_attr_dict(p, op) && tj_expect(p, ',') &&
           tj_parse_operand(p, op) && tj_resolve(p, op, 0, tj_parse_colon_type(p));
}

static bool lower_variable_write(Lowerer *l, Operation *op)
{
    View variable;
    Input a;
    if (!view_variable(l, op, op->operands.at->type, &variable) ||
        !tj_tosa_input(l, op, 0, (int)variable.rank, &a) ||
        !tj_tosa_check_element(l, a.view.element, variable.element))
        return false;
    for (uint32_t k = 0; k < variable.rank; k++)
        tj_tosa_agree(l, variable.sizes[k], a.view.sizes[k]);
    return !tj_failed(l->diag) && tj_copy_view(l, &variable, &a.view);
}

static bool refuse_custom(Lowerer *l, Operation *op)
{
    (void)op;
    return tj_refuse(l, "means only what a back end of its own gives it; use a 'func.call'");
}

static bool refuse_block_scaled(Lowerer *l, Operation *op)
{
    (void)op;
    return tj_refuse(l, "is not supported, and nor are the other block-scaled ops");
}

#define BLOCK_SCALED(name)                                                                         \
    {"tosa." name "_block_scaled",                                                                 \
     tj_parse_tosa_with_enums,                                                                     \
     refuse_block_scaled,                                                                          \
     VARIADIC,                                                                                     \
     TRAIT_ANY_TYPE,                                                                               \
     0}

const OpDef tj_tosa_control_ops[] = {
    {"tosa.cond_if", parse_if, lower_if, VARIADIC, TRAIT_REGIONS, 0},
    {"tosa.while_loop", parse_while, lower_while, VARIADIC, TRAIT_REGIONS, 0},
    {yield, parse_yield, tj_lower_yield, VARIADIC, TRAIT_ENDS_BLOCK, 0},
    {"tosa.variable", parse_variable, lower_variable, 0, TRAIT_IN_MODULE, 0},
    {"tosa.variable_read", tj_parse_variable_read, lower_variable_read, 0, 0, 0},
    {"tosa.variable_write", tj_parse_variable_write, lower_variable_write, 1, 0, 0},
    {"tosa.custom", tj_parse_tosa, refuse_custom, VARIADIC, TRAIT_ANY_TYPE, 0},
    BLOCK_SCALED("cast_from"),
    BLOCK_SCALED("cast_to"),
    BLOCK_SCALED("matmul_t"),
    {0},
};
