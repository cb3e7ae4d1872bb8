/* Which attributes suit which of a function's parameters and results. */
#include "mlir/verify.h"

static const char of_pointers[] =
    "noalias readonly readnone writeonly nest nocapture nofree nonnull "
    "sret byval byref inalloca preallocated align dereferenceable "
    "dereferenceable_or_null allocptr";
static const char of_integers[] = "signext zeroext allocalign";
static const char of_inputs[] = "allocalign allocptr byval byref inalloca nest nocapture nofree "
                                "preallocated readnone readonly returned alignstack sret writeonly";

static bool verify_name(Lowerer *l, Text whole, TypeRef type, bool is_result)
{
    const size_t prefix = strlen("llvm.");
    if (!memchr(whole.at, '.', whole.length))
        return tj_op_error(l, "needs a dialect before the parameter attribute '%.*s'",
                           (int)whole.length, whole.at);
    if (whole.length <= prefix || memcmp(whole.at, "llvm.", prefix) != 0)
        return true;
    Text name = {whole.at + prefix, whole.length - prefix};
    bool suits = !type->is_llvm_compatible ||
                 ((type->kind == TYPE_POINTER || tj_word_index(name, of_pointers) < 0) &&
                  (type->kind == TYPE_INTEGER || tj_word_index(name, of_integers) < 0));
    return (suits && !(is_result && tj_word_index(name, of_inputs) >= 0)) ||
           tj_op_error(l, "cannot have '%.*s' on %s of type %s", (int)whole.length, whole.at,
                       is_result ? "a result" : "a parameter", tj_type_text(l, type));
}

static bool verify_names(Lowerer *l, Attr dictionary, TypeRef type, bool is_result)
{
    for (AttrWalk walk = tj_attr_walk(l, dictionary); tj_attr_next(l, &walk);)
        if (!verify_name(l, walk.name, type, is_result))
            return false;
    return !tj_failed(l->diag);
}

bool tj_verify_parameter(Lowerer *l, Text dictionary, TypeRef type, bool is_result)
{
    if (!tj_needs_verifying(l, dictionary.at))
        return true;
    Verifier *verifier = tj_verifier(l);
    if (!verifier)
        return false;
    Passed passed = {dictionary.at, (const char *)type + is_result, dictionary.length};
    Passed *entry = tj_unless_passed(verifier, &passed);
    if (entry && !verify_names(l, tj_text_attr(dictionary.at), type, is_result))
        return false;
    if (entry)
        *entry = passed;
    return true;
}

static bool verify_item(Lowerer *l, Attr dictionary, TypeRef type, bool is_result)
{
    const AttrRecord *record = tj_attr_record(dictionary);
    if (!record || !record->count)
        return verify_names(l, dictionary, type, is_result) && tj_verify_entries(l, dictionary);
    /* Many parameters share a record, whose items stand for its text. */
    Verifier *verifier = tj_verifier(l);
    if (!verifier)
        return false;
    Passed passed = {(const char *)record->items, (const char *)type + is_result,
                     record->count * sizeof *record->items};
    Passed *entry = tj_unless_passed(verifier, &passed);
    if (entry &&
        !(verify_names(l, dictionary, type, is_result) && tj_verify_entries(l, dictionary)))
        return false;
    if (entry)
        *entry = passed;
    return true;
}

static bool verify_list(Lowerer *l, const Operation *op, bool of_results)
{
    const char *name = of_results ? "res_attrs" : "arg_attrs";
    Attr list = tj_find_attr(op, name);
    uint32_t first = of_results ? op->type->num_inputs : 0;
    uint32_t count = of_results ? tj_num_results(op->type) : op->type->num_inputs;
    if (list && tj_attr_length(l, list) != count)
        return tj_op_error(l, "needs %u entries in '%s'", count, name);
    for (AttrWalk walk = tj_attr_walk(l, list); tj_attr_next(l, &walk); first++)
        if (!verify_item(l, walk.value, op->type->members[first].type, of_results))
            return false;
    return true;
}

bool tj_verify_parameter_lists(Lowerer *l, const Operation *op)
{
    return verify_list(l, op, false) && verify_list(l, op, true);
}
