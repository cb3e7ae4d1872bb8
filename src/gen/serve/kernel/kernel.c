/* Chooses a scheme for a structured op, and puts the op's own loops beside it. */
#include "gen/serve/kernel/kernel.h"

#include "gen/serve/kernel/nest.h"

/* Fewer iterations take less time than the tests that a scheme starts with. */
enum { SCHEME_FROM_ITERATIONS = 24 };

static void write_plain_loops(const Nest *nest)
{
    Point point = nest->origin;
    int depth = tj_open_loops(nest, nest->parallel | nest->reduced, &point);
    Arguments arguments = {.lanes = 1};
    for (int i = 0; i < nest->num_arrays; i++)
        arguments.values[i] = tj_load_run(nest, &nest->arrays[i], point.addresses[i], 1);
    for (int loop = 0; loop < MAX_LOOPS; loop++)
        arguments.indices[loop] = point.indices[loop];
    tj_write_body(nest, &arguments);
    for (int i = nest->num_inputs; i < nest->num_arrays; i++)
        tj_store_run(nest, &nest->arrays[i], point.addresses[i], arguments.values[i], 1);
    tj_end(nest->w, depth);
}

static void write_kernel(const Nest *nest)
{
    Writer *w = nest->w;
    Variable is_done = tj_variable(w, "i64", tj_number(w, 0));
    Name iterations = tj_count_trips(nest, nest->parallel | nest->reduced);
    tj_if(w, tj_compare(w, "sge", iterations, tj_number(w, SCHEME_FROM_ITERATIONS)));
    tj_if(w, tj_write_independence(nest));
    if (tj_is_product(nest))
        tj_write_product(nest);
    else
        tj_write_strips(nest, 0, NULL);
    tj_set(w, is_done, tj_number(w, 1));
    tj_end(w, 2);
    tj_if(w, tj_compare(w, "eq", tj_get(w, is_done), tj_number(w, 0)));
    write_plain_loops(nest);
    tj_end(w, 1);
}

MlirModule tj_kernel_for(Session *session, MlirModule module)
{
    MlirOperation function = tj_find_symbol_op(module, "op");
    if (mlirOperationIsNull(function))
        return (MlirModule){0};
    MlirBlock block = tj_op_body(function);
    Writer w = {0};
    Nest nest = {.w = &w,
                 .op = mlirBlockGetFirstOperation(block),
                 .cpu = session->cpu,
                 .is_fast_math = session->is_fast_math};
    if (!tj_op_is_named(nest.op, "linalg.generic") ||
        !tj_op_is_named(mlirOperationGetNextInBlock(nest.op), "func.return"))
        return (MlirModule){0};
    bool has_scheme = tj_nest_open(&nest) && tj_has_strips(&nest);
    if (has_scheme)
        write_kernel(&nest);
    Buffer text = {0};
    tj_buffer_print(&text, "func.func @op(");
    for (int i = 0; i < mlirBlockGetNumArguments(block); i++)
        tj_buffer_print(&text, "%s%%a%d: %s", i ? ", " : "", i,
                        tj_type_text(&w, mlirValueGetType(mlirBlockGetArgument(block, i))));
    tj_buffer_print(&text, ") ");
    tj_writer_finish(&w, &text);
    MlirModule kernel =
        has_scheme ? mlirModuleCreateParse(session->context, tj_ref(text.at)) : (MlirModule){0};
    tj_buffer_free(&text);
    return kernel;
}
