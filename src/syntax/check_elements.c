/* The type of an elements attribute, and how its lists nest. The numbers of a long one are checked
 * only if it is read, which saves a pass over the largest attributes. */
#include "syntax/check.h"

#include <inttypes.h>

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
static TypeRef parse_shaped_type(Parser *p, Shape *shape)
{
    const char *start = p->at;
    TypeRef type = tj_parse_type(p);
    if (!type)
        return NULL;
    if (type->kind != TYPE_TENSOR && type->kind != TYPE_VECTOR && type->kind != TYPE_MEMREF)
        tj_error_at(p->l, start, "elements need a tensor or vector type");
    for (shape->rank = 0; shape->rank < type->rank; shape->rank++)
        if ((shape->sizes[shape->rank] = type->shape[shape->rank]) == DYNAMIC)
            tj_error_at(p->l, start, "elements need a static shape");
    return tj_failed(p->l->diag) ? NULL : type->element;
}

static bool is_same_shape(const Shape *a, const int64_t *sizes, uint32_t rank)
{
    return a->rank == rank && (!rank || memcmp(a->sizes, sizes, rank * sizeof *sizes) == 0);
}

/* `list` is the inside of `dense<...>`, whose brackets are known to be right. */
static bool verify_numbers(Parser *p, const char *list, TypeRef element)
{
    enum { SHORT_BYTES = 256 };
    TypeRef type = element->kind == TYPE_COMPLEX ? element->element : element;
    if (!type->bits && type->kind != TYPE_FOREIGN && type->kind != TYPE_INTEGER && *list != '"')
        return tj_error_at(p->l, list, "elements cannot have the type %s",
                           tj_type_text(p->l, type));
    if (p->at - list > SHORT_BYTES || *list == '"' || !type->is_native || !type->bits)
        return true;
    uint8_t bytes[MAX_INTEGER_BITS / 8];
    p = TJ_PARSER_AT(p->l, list);
    while (*p->at != '>') {
        if (*p->at && strchr("[](),", *p->at))
            tj_advance(p, 1);
        else if (type->bits != 1 && tj_char_is(*p->at, CHAR_LETTER))
            return tj_expected(p, "a number");
        else if (!tj_parse_literal(p, type, bytes) ||
                 (!strchr(",])>", *p->at) && !tj_expect(p, ',')))
            return false;
    }

    return true;
}

TypeRef tj_verify_elements_here(Parser *p, TypeRef memref, Shape *shape)
{
    const char *attr = p->at;
    if (!tj_parse_untyped_attr(p))
        return NULL;
    TypeRef element = memref ? memref->element : NULL;
    if (!memref || *p->at == ':') {
        element = tj_expect(p, ':') ? parse_shaped_type(p, shape) : NULL;
    } else {
        shape->rank = memref->rank;
        memcpy(shape->sizes, memref->shape, shape->rank * sizeof *shape->sizes);
    }
    const char *list = tj_skip_space(tj_skip_space(attr + tj_word_at(attr).length) + 1);
    Shape written = {0};
    bool is_dense = tj_is_word(attr, "dense");
    if (!element || (is_dense && !verify_numbers(p, list, element)))
        return NULL;
    if ((!memref || is_same_shape(shape, memref->shape, memref->rank)) &&
        (*list != '[' || !is_dense ||
         (measure(list, &written) && is_same_shape(&written, shape->sizes, shape->rank))))
        return element;
    tj_error_at(p->l, attr, "these elements do not have the shape of their type");
    return NULL;
}

TypeRef tj_text_elements_type(Lowerer *l, const char *at, TypeRef memref, Shape *shape)
{
    return tj_verify_elements_here(TJ_PARSER_AT(l, at), memref, shape);
}
