/* Frees the buffers that bufferization makes. MLIR's own deallocation would copy each argument that
 * a function returns, which makes an update in place cost the whole tensor; this only adds frees,
 * and leaves alone whatever it cannot follow. */
#include "gen/serve/tensors.h"

/* Of uses followed for one buffer, which bounds the time and the recursion. */
enum { MAX_STEPS = 1000 };

static const char views[] = "memref.subview memref.cast memref.collapse_shape memref.expand_shape "
                            "memref.reinterpret_cast memref.reshape memref.transpose memref.view";
static const char accesses[] = "linalg. memref.load memref.copy memref.dim memref.rank affine.load "
                               "vector.transfer_ vector.load vector.store";
/* Each has ended its regions by the time that it ends. */
static const char synchronous[] = "scf. affine. linalg.";

typedef struct Trace {
    MlirSymbolTable symbols;
    int steps;
} Trace;

/* What is known of a buffer and its views, within the block that defines it. */
typedef struct Life {
    MlirBlock block;
    MlirOperation last; /* that uses it, or holds a use; may be null */
    int num_returns;
    intptr_t returned_as;
} Life;

static bool follow(Trace *trace, MlirValue value, Life *life);

/* Null unless the callee has a body of one block. */
static MlirBlock body_called(const Trace *trace, MlirOperation call)
{
    MlirOperation callee = mlirSymbolTableLookup(
        trace->symbols, mlirFlatSymbolRefAttrGetValue(tj_op_attr(call, "callee")));
    MlirBlock body = mlirOperationIsNull(callee) ? (MlirBlock){0} : tj_op_body(callee);
    return mlirBlockIsNull(body) || mlirBlockIsNull(mlirBlockGetNextInRegion(body))
               ? body
               : (MlirBlock){0};
}

static bool follow_call(Trace *trace, MlirOperation call, intptr_t operand, Life *life)
{
    MlirBlock body = body_called(trace, call);
    if (mlirBlockIsNull(body))
        return false;
    Life inside = {.block = body};
    if (!follow(trace, mlirBlockGetArgument(body, operand), &inside) || inside.num_returns > 1)
        return false;
    return !inside.num_returns ||
           follow(trace, mlirOperationGetResult(call, inside.returned_as), life);
}

static bool note_use(MlirOperation op, Life *life)
{
    while (!mlirBlockEqual(mlirOperationGetBlock(op), life->block)) {
        op = mlirOperationGetParentOperation(op);
        if (!tj_op_is_any(op, synchronous))
            return false;
    }
    if (mlirOperationIsNull(life->last) || mlirOperationIsBeforeInBlock(life->last, op))
        life->last = op;
    return true;
}

static bool follow_use(Trace *trace, MlirOpOperand use, Life *life)
{
    MlirOperation op = mlirOpOperandGetOwner(use);
    intptr_t operand = mlirOpOperandGetOperandNumber(use);
    if (++trace->steps > MAX_STEPS || !note_use(op, life))
        return false;
    if (tj_op_is_any(op, views))
        return follow(trace, mlirOperationGetResult(op, 0), life);
    if (tj_op_is_named(op, "func.call"))
        return follow_call(trace, op, operand, life);
    if (tj_op_is_named(op, "func.return")) {
        life->num_returns++;
        life->returned_as = operand;
        return true;
    }
    /* What these store may itself be a memref. */
    if (tj_op_is_any(op, "memref.store affine.store"))
        return operand == 1;
    if (tj_op_is_named(op, "linalg.yield"))
        return false;
    return tj_op_is_any(op, accesses);
}

/* False if a pointer to the buffer may be kept, other than by returning it. */
static bool follow(Trace *trace, MlirValue value, Life *life)
{
    for (MlirOpOperand use = mlirValueGetFirstUse(value); !mlirOpOperandIsNull(use);
         use = mlirOpOperandGetNextUse(use))
        if (!follow_use(trace, use, life))
            return false;
    return true;
}

static bool has_one_owner(Trace *trace, MlirValue value, Life *life);

/* Whether the call gives a new buffer that nothing else points to. */
static bool returns_new(Trace *trace, MlirOperation call, intptr_t result)
{
    MlirBlock body = body_called(trace, call);
    if (mlirBlockIsNull(body) || !tj_op_is_named(mlirBlockGetTerminator(body), "func.return"))
        return false;
    MlirValue value = mlirOperationGetOperand(mlirBlockGetTerminator(body), result);
    while (mlirValueIsAOpResult(value) && tj_op_is_any(mlirOpResultGetOwner(value), views))
        value = mlirOperationGetOperand(mlirOpResultGetOwner(value), 0);
    Life life;
    return has_one_owner(trace, value, &life) && life.num_returns == 1;
}

static bool has_one_owner(Trace *trace, MlirValue value, Life *life)
{
    if (++trace->steps > MAX_STEPS || !mlirValueIsAOpResult(value) ||
        !mlirTypeIsAMemRef(mlirValueGetType(value)))
        return false;
    MlirOperation op = mlirOpResultGetOwner(value);
    *life = (Life){.block = mlirOperationGetBlock(op), .last = op};
    bool is_new = tj_op_is_named(op, "func.call")
                      ? returns_new(trace, op, mlirOpResultGetResultNumber(value))
                      : tj_op_is_named(op, "memref.alloc");
    return is_new && follow(trace, value, life);
}

void tj_free_temporaries(MlirModule module)
{
    MlirOperation root = mlirModuleGetOperation(module);
    /* In a nested module, a name may mean another function. */
    Buffer modules = tj_collect_ops(root, "builtin.module");
    bool is_flat = BUFFER_COUNT(modules, MlirOperation) == 1;
    tj_buffer_free(&modules);
    if (!is_flat)
        return;
    MlirSymbolTable symbols = mlirSymbolTableCreate(root);
    Buffer ops = tj_collect_ops(root, "memref.alloc func.call");
    for (size_t i = 0; i < BUFFER_COUNT(ops, MlirOperation); i++) {
        MlirOperation op = BUFFER_ITEMS(ops, MlirOperation)[i];
        for (intptr_t k = 0; k < mlirOperationGetNumResults(op); k++) {
            MlirValue buffer = mlirOperationGetResult(op, k);
            Life life;
            if (!has_one_owner(&(Trace){symbols, 0}, buffer, &life) || life.num_returns)
                continue;
            Buffer operands = {0};
            tj_buffer_add(&operands, &buffer, sizeof buffer);
            MlirOperation next = mlirOperationGetNextInBlock(life.last);
            if (mlirOperationIsNull(next))
                tj_buffer_free(&operands);
            else
                tj_insert_op(next, "memref.dealloc", operands, (Buffer){0});
        }
    }
    tj_buffer_free(&ops);
    mlirSymbolTableDestroy(symbols);
}
