/* The type of an elements attribute, and how its lists nest. The numbers of a long one are checked
 * only if it is read, which saves a pass over the largest attributes. */
#include "read/verify/verify.h"

#include <inttypes.h>

typedef struct Shape {
    int64_t sizes[MAX_RANK];
    uint32_t rank;
} Shape;

/* `[[1, 2], [3, 4]]` gives 2x2. False, with no error, if its lists are ragged. */
static bool measure(const char *at, Shape *shape)
{
    int64_t counts[MAX_RANK];
    uint32_t depth = 0;
    for (;; at++) {
        at += strcspn(at, "[],(/");
        if (*at == '/') {
            at = tj_skip_space(at) - (at[1] == '/');
        } else if (*at == '(') {
            at += strcspn(at, ")") - 1;
            at += at[1] == ')';
        } else if (*at == ',') {
            counts[depth - 1]++;
        } else if (*at == '[' && depth < MAX_RANK) {
            if (depth == shape->rank)
                shape->sizes[shape->rank++] = DYNAMIC;
            counts[depth++] = *tj_skip_space(at + 1) != ']';
        } else if (*at == ']') {
            int64_t *size = &shape->sizes[--depth];
            *size = *size == DYNAMIC ? counts[depth] : *size;
            if (*size != counts[depth] || !depth)
                return *size == counts[depth];
        } else {
            return false;
        }
    }
}

/* After the colon. Returns the element type. */
static TypeRef parse_shaped_type(Reader *r, Shape *shape)
{
    const char *start = r->at;
    const char *alias = *start == '!' ? tj_find_alias(r, tj_sigil_name_at(start)) : NULL;
    if (!tj_parse_type(r))
        return NULL;
    const char *end = tj_enter_attr(r, alias ? alias : start);
    uint64_t scalable = 0;
    if (tj_eat_one_of(r, "tensor vector memref") < 0)
        tj_error_at(r, start, "elements need a tensor or vector type");
    else if (tj_expect(r, '<'))
        tj_parse_shape(r, shape->sizes, &shape->rank, &scalable);
    for (uint32_t i = 0; !tj_failed(r->diag) && i < shape->rank; i++)
        if (shape->sizes[i] == DYNAMIC)
            tj_error_at(r, start, "elements need a static shape");
    TypeRef element = tj_failed(r->diag) ? NULL : tj_parse_type(r);
    bool is_closed = element && (*r->at == ',' || tj_expect(r, '>'));
    r->at = end;
    return is_closed ? element : NULL;
}

static bool is_same_shape(const Shape *a, const int64_t *sizes, uint32_t rank)
{
    return a->rank == rank && (!rank || memcmp(a->sizes, sizes, rank * sizeof *sizes) == 0);
}

/* `list` is the inside of `dense<...>`, whose brackets are known to be right. */
static bool verify_numbers(Reader *r, const char *list, TypeRef element)
{
    enum { SHORT_BYTES = 256 };
    TypeRef type = element->kind == TYPE_COMPLEX ? element->element : element;
    if (!type->bits && type->kind != TYPE_FOREIGN && type->kind != TYPE_INTEGER && *list != '"')
        return tj_error_at(r, list, "elements cannot have the type %s", tj_type_text(r, type));
    if (r->at - list > SHORT_BYTES || *list == '"' || !type->is_native || !type->bits)
        return true;
    uint8_t bytes[MAX_INTEGER_BITS / 8];
    const char *saved = tj_enter_attr(r, list);
    while (*r->at != '>') {
        if (*r->at && strchr("[](),", *r->at))
            tj_advance(r, 1);
        else if (type->bits != 1 && tj_char_is(*r->at, CHAR_LETTER))
            return tj_expected(r, "a number");
        else if (!tj_parse_literal(r, type, bytes) ||
                 (!strchr(",])>", *r->at) && !tj_expect(r, ',')))
            return false;
    }
    r->at = saved;
    return true;
}

TypeRef tj_verify_elements_here(Reader *r, TypeRef memref)
{
    Attr attr = r->at;
    if (!tj_parse_untyped_attr(r))
        return NULL;
    Shape shape = {0};
    TypeRef element = memref ? memref->element : NULL;
    if (!memref || *r->at == ':') {
        element = tj_expect(r, ':') ? parse_shaped_type(r, &shape) : NULL;
    } else {
        shape.rank = memref->rank;
        memcpy(shape.sizes, memref->shape, shape.rank * sizeof *shape.sizes);
    }
    const char *list = tj_skip_space(tj_skip_space(attr + tj_word_at(attr).length) + 1);
    Shape written = {0};
    bool is_dense = tj_is_word(attr, "dense");
    if (!element || (is_dense && !verify_numbers(r, list, element)))
        return NULL;
    if ((!memref || is_same_shape(&shape, memref->shape, memref->rank)) &&
        (*list != '[' || !is_dense ||
         (measure(list, &written) && is_same_shape(&written, shape.sizes, shape.rank))))
        return element;
    tj_error_at(r, attr, "these elements do not have the shape of their type");
    return NULL;
}

bool tj_verify_element_count(Reader *r, Attr attr, uint64_t wanted)
{
    if (!tj_needs_verifying(r, attr))
        return true;
    Shape shape = {0};
    const char *saved = tj_enter_attr(r, attr);
    TypeRef element =
        tj_parse_untyped_attr(r) && tj_expect(r, ':') ? parse_shaped_type(r, &shape) : NULL;
    r->at = saved;
    uint64_t stated = 1;
    for (uint32_t i = 0; i < shape.rank; i++)
        stated *= (uint64_t)shape.sizes[i];
    return element &&
           (stated == wanted || tj_error_at(r, attr, "expected %" PRIu64 " elements", wanted));
}

bool tj_verify_elements(Reader *r, Attr attr, TypeRef element)
{
    if (!tj_needs_verifying(r, attr) || !r->op || !r->op->def)
        return true;
    TypeRef whole = r->op->type;
    const char *saved = tj_enter_attr(r, attr);
    TypeRef stated = tj_verify_elements_here(r, whole && whole->kind == TYPE_MEMREF ? whole : NULL);
    r->at = saved;
    bool may_convert =
        tj_is_llvm_op(r->op->def) && !r->op->successors.count && stated && tj_is_integer(stated);
    return stated && (stated == element || (may_convert && tj_is_integer(element)) ||
                      tj_error_at(r, attr, "expected elements of %s, not %s",
                                  tj_type_text(r, element), tj_type_text(r, stated)));
}
