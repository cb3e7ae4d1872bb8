/* What became of the older syntax that is not read, for the message about it. */
#include "dialects/older/older.h"

#include <stdio.h>

enum { REACH_BYTES = 300 };

typedef struct Change {
    const char *marker;
    const char *unless; /* the line has this too */
    const char *advice;
    const char *fault; /* the error says this; for a line that may also be today's */
} Change;

#define RENUMBERED "the numbers of its kinds have changed; print it in custom form"

// clang-format off
static const Change changes[] = {
    {"linalg.init_tensor", .advice = "it is now 'tensor.empty'"},
    {"memref.tensor_store", .advice = "it is now 'bufferization.materialize_in_destination'"},
    {"scf.foreach_thread", .advice = "it is now 'scf.forall'"},
    {"sparse_tensor.encoding", "map =", .advice = "an encoding is now written 'map = (i, j) -> (i : dense, j : compressed)'"},
    {"vector.flat_transpose", .advice = "it is now 'llvm.intr.matrix.transpose'"},
    {"vector.matrix_multiply", .advice = "it is now 'llvm.intr.matrix.multiply'"},
    {"vector.reshape", .advice = "use 'vector.shape_cast'"},
    {"<minf>", .advice = "the kind is now 'minimumf' or 'minnumf'"},
    {"<maxf>", .advice = "the kind is now 'maximumf' or 'maxnumf'"},
    {"_rmw minf", .advice = "the kind is now 'minimumf' or 'minnumf'"},
    {"_rmw maxf", .advice = "the kind is now 'maximumf' or 'maxnumf'"},
    {"\"std.", .advice = "the std dialect was split into arith, cf, func and memref"},
    {"\"memref.atomic_rmw\"", .advice = RENUMBERED, .fault = "in this way"},
    {"\"affine.parallel\"", .advice = RENUMBERED, .fault = "in this way"},
    {"\"llvm.intr.vector.insert\"", .advice = "the whole vector now comes first", .fault = "outside"},
    /* These are read, but a module that MLIR must rewrite has to be in today's syntax. */
    {"arith.minf", .advice = "it is now 'arith.minimumf'"},
    {"arith.maxf", .advice = "it is now 'arith.maximumf'"},
    {"math.abs ", .advice = "it is now 'math.absf'"},
    {"llvm.mlir.null", .advice = "it is now 'llvm.mlir.zero'"},
    {"vector.splat", .advice = "it is now 'vector.broadcast'"},
    {"vector.extractelement", .advice = "it is now 'vector.extract'"},
    {"vector.insertelement", .advice = "it is now 'vector.insert'"},
    {" vector.extract ", "from", .advice = "it now ends in ': RESULT from VECTOR'"},
    {"memref.expand_shape", "output_shape", .advice = "it now needs 'output_shape [...]' before its types"},
    {", strides: [", "reinterpret_cast", .advice = "a layout is now written 'strided<[...], offset: N>'"},
    {"!llvm.vec<", .advice = "it is now 'vector<...>'"},
};
// clang-format on

static bool has(Text line, const char *marker)
{
    return marker && memmem(line.at, line.length, marker, strlen(marker));
}

static bool has_typed_pointer(Text line)
{
    const char *end = line.at + line.length;
    for (const char *at = line.at; (at = memmem(at, (size_t)(end - at), "ptr<", 4)); at += 4)
        if (at + 4 < end && !tj_char_is(at[4], CHAR_DIGIT))
            return has(line, "!llvm.");
    return false;
}

static const char *advice_for(Text line, const char *message)
{
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++)
        if (has(line, changes[i].marker) && !has(line, changes[i].unless) &&
            (!changes[i].fault || strstr(message, changes[i].fault)))
            return changes[i].advice;
    return has_typed_pointer(line)
               ? "a pointer is now '!llvm.ptr', and each op states the type that "
                 "it points to"
               : NULL;
}

void tj_explain_older_syntax(Diag *diag, const char *text, size_t length)
{
    size_t at = diag->source;
    if (at >= length || (diag->status != TJIT_ERR_INPUT && diag->status != TJIT_ERR_UNSUPPORTED &&
                         diag->status != TJIT_ERR_GENERATOR))
        return;
    size_t start = at;
    size_t end = at;
    while (start && at - start < REACH_BYTES && text[start - 1] != '\n')
        start--;
    while (end < length && end - at < REACH_BYTES && text[end] != '\n')
        end++;
    const char *advice = advice_for((Text){text + start, end - start}, diag->message);
    size_t used = strlen(diag->message);
    if (advice)
        (void)snprintf(diag->message + used, sizeof diag->message - used,
                       "; this line is for an older MLIR: %s", advice);
}
