/* Part of tjit_mlir.h: MLIR's attributes as the builder's. Each is converted once a module. Numbers
 * go by their bits, and only what the C API cannot take apart is spelled. */
#ifndef TJIT_MLIR_ATTRS_H
#define TJIT_MLIR_ATTRS_H

#include "types.h"

static inline tjit_attr tj_mlir_attr(tj_mlir_walk *w, MlirAttribute attr);

static inline tjit_attr tj_mlir_spelled_attr(tj_mlir_walk *w, MlirAttribute attr)
{
    tj_mlir_start_text(w, tj_mlir_string(""));
    mlirAttributePrint(attr, tj_mlir_append, w);
    return tjit_build_attr(w->site.builder, tj_mlir_text(w));
}

/* 0 if it is no number. */
static inline size_t tj_mlir_bits_of(MlirType type)
{
    if (mlirTypeIsAComplex(type))
        return 2 * ((tj_mlir_bits_of(mlirComplexTypeGetElementType(type)) + 7) / 8 * 8);
    if (mlirTypeIsAInteger(type))
        return mlirIntegerTypeGetWidth(type);
    return mlirTypeIsAFloat(type) ? mlirFloatTypeGetWidth(type) : mlirTypeIsAIndex(type) ? 64 : 0;
}

/* The C API gives all of a number's bits only as those of dense elements. */
static inline tjit_attr tj_mlir_number(tj_mlir_walk *w, MlirAttribute attr)
{
    MlirType type = mlirAttributeGetType(attr);
    size_t bits = tj_mlir_bits_of(type);
    tjit_type own = tjit_mlir_type(&w->site, type);
    if (!bits)
        return tj_mlir_spelled_attr(w, attr);
    if (mlirTypeIsAIndex(type) ||
        (bits <= 64 && mlirTypeIsAInteger(type) && mlirIntegerTypeIsSignless(type)))
        return tjit_build_int_attr(w->site.builder, own, mlirIntegerAttrGetValueInt(attr));
    MlirType tensor = mlirRankedTensorTypeGet(0, NULL, type, mlirAttributeGetNull());
    const void *bytes =
        mlirDenseElementsAttrGetRawData(mlirDenseElementsAttrSplatGet(tensor, attr));
    return tjit_build_data_attr(w->site.builder, TJIT_DATA_NUMBER, own, bytes, (bits + 7) / 8);
}

static inline tjit_attr tj_mlir_dense(tj_mlir_walk *w, MlirAttribute attr)
{
    MlirType type = mlirAttributeGetType(attr);
    size_t bits = tj_mlir_bits_of(mlirShapedTypeGetElementType(type));
    size_t count =
        mlirDenseElementsAttrIsSplat(attr) ? 1 : (size_t)mlirElementsAttrGetNumElements(attr);
    if (!bits)
        return tj_mlir_spelled_attr(w, attr);
    return tjit_build_data_attr(w->site.builder, TJIT_DATA_DENSE, tj_mlir_spelled_type(w, type),
                                mlirDenseElementsAttrGetRawData(attr),
                                bits == 1 ? (count + 7) / 8 : count * ((bits + 7) / 8));
}

static inline tjit_attr tj_mlir_array(tj_mlir_walk *w, MlirAttribute attr, bool is_long)
{
    size_t count = (size_t)mlirDenseArrayGetNumElements(attr), size_bytes = is_long ? 8 : 4;
    char *bytes = (char *)tj_mlir_allocate(w, count, size_bytes);
    for (size_t i = 0; bytes && i < count; i++) {
        int64_t number = is_long ? mlirDenseI64ArrayGetElement(attr, (intptr_t)i)
                                 : mlirDenseI32ArrayGetElement(attr, (intptr_t)i);
        memcpy(bytes + i * size_bytes, &number, size_bytes);
    }
    tjit_attr array =
        tjit_build_data_attr(w->site.builder, TJIT_DATA_ARRAY,
                             is_long ? TJIT_TYPE_I64 : TJIT_TYPE_I32, bytes, count * size_bytes);
    free(bytes);
    return array;
}

static inline unsigned tj_mlir_hex_digit(char c)
{
    return (unsigned)(c <= '9' ? c - '0' : (c | 32) - 'a' + 10);
}

/* A resource's data comes in hexadecimal, after its alignment. */
static inline tjit_attr tj_mlir_printed_resource(tj_mlir_walk *w, MlirAttribute attr,
                                                 MlirOperation holder, tjit_type type)
{
    tj_mlir_start_text(w, tj_mlir_string(""));
    mlirOperationPrint(holder, tj_mlir_append, w);
    const char *section = strstr(tj_mlir_text(w), "{-#");
    const char *digits = section ? strstr(section, ": \"0x") : NULL;
    if (!digits)
        return tj_mlir_spelled_attr(w, attr);
    char *bytes = (char *)w->text.at, *end = bytes;
    for (digits += strlen(": \"0x00000000"); *digits != '"'; digits += 2)
        *end++ = (char)(tj_mlir_hex_digit(digits[0]) << 4 | tj_mlir_hex_digit(digits[1]));
    return tjit_build_data_attr(w->site.builder, TJIT_DATA_RESOURCE, type, bytes,
                                (size_t)(end - bytes));
}

typedef struct tj_mlir_blob {
    tjit_builder *builder;
    tjit_type type;
    size_t size_bytes;
    tjit_attr attr;
} tj_mlir_blob;

/* The writer of bytecode passes on a resource's data as one piece, and the rest is short. */
static inline void tj_mlir_take_blob(MlirStringRef piece, void *user)
{
    tj_mlir_blob *blob = (tj_mlir_blob *)user;
    if (piece.length == blob->size_bytes)
        blob->attr = tjit_build_data_attr(blob->builder, TJIT_DATA_RESOURCE, blob->type, piece.data,
                                          piece.length);
}

/* The C API cannot tell whether a resource has data, nor give it for every type. MLIR does write
 * it behind an op that is in no module. */
static inline tjit_attr tj_mlir_resource(tj_mlir_walk *w, MlirAttribute attr)
{
    enum { MIN_BLOB_BYTES = 1 << 14 };
    MlirType type = mlirAttributeGetType(attr);
    size_t element_bytes = (tj_mlir_bits_of(mlirShapedTypeGetElementType(type)) + 7) / 8;
    tj_mlir_blob blob = {w->site.builder, tj_mlir_spelled_type(w, type),
                         element_bytes * (size_t)mlirElementsAttrGetNumElements(attr), NULL};
    MlirOperation holder = mlirModuleGetOperation(
        mlirModuleCreateEmpty(mlirLocationUnknownGet(mlirAttributeGetContext(attr))));
    mlirOperationSetDiscardableAttributeByName(holder, tj_mlir_string("tjit.resource"), attr);
    if (blob.size_bytes >= MIN_BLOB_BYTES)
        mlirOperationWriteBytecode(holder, tj_mlir_take_blob, &blob);
    if (!blob.attr)
        blob.attr = tj_mlir_printed_resource(w, attr, holder, blob.type);
    mlirOperationDestroy(holder);
    return blob.attr;
}

/* `convert` gives each value. MLIR ends every name with a zero byte. */
static inline tjit_attr tj_mlir_entries(tj_mlir_walk *w, const MlirNamedAttribute *entries,
                                        size_t count,
                                        tjit_attr (*convert)(tj_mlir_walk *, MlirAttribute))
{
    const char **names = (const char **)tj_mlir_allocate(w, count, sizeof *names);
    tjit_attr *values = (tjit_attr *)tj_mlir_allocate(w, count, sizeof(tjit_attr));
    for (size_t i = 0; names && values && i < count; i++) {
        names[i] = mlirIdentifierStr(entries[i].name).data;
        values[i] = convert(w, entries[i].attribute);
    }
    tjit_attr dictionary = tjit_build_dictionary(w->site.builder, names, values, count);
    free((void *)names);
    free((void *)values);
    return dictionary;
}

static inline tjit_attr tj_mlir_dictionary(tj_mlir_walk *w, MlirAttribute attr)
{
    size_t count = (size_t)mlirDictionaryAttrGetNumElements(attr);
    MlirNamedAttribute *entries = (MlirNamedAttribute *)tj_mlir_allocate(w, count, sizeof *entries);
    for (size_t i = 0; entries && i < count; i++)
        entries[i] = mlirDictionaryAttrGetElement(attr, (intptr_t)i);
    tjit_attr dictionary = entries ? tj_mlir_entries(w, entries, count, tj_mlir_attr) : NULL;
    free(entries);
    return dictionary;
}

static inline tjit_attr tj_mlir_list(tj_mlir_walk *w, MlirAttribute attr)
{
    size_t count = (size_t)mlirArrayAttrGetNumElements(attr);
    tjit_attr *items = (tjit_attr *)tj_mlir_allocate(w, count, sizeof(tjit_attr));
    for (size_t i = 0; items && i < count; i++)
        items[i] = tj_mlir_attr(w, mlirArrayAttrGetElement(attr, (intptr_t)i));
    tjit_attr list = tjit_build_list_attr(w->site.builder, items, count);
    free((void *)items);
    return list;
}

static inline tjit_attr tj_mlir_convert_attr(tj_mlir_walk *w, MlirAttribute attr)
{
    tjit_builder *b = w->site.builder;
    if (mlirAttributeIsAInteger(attr) || mlirAttributeIsAFloat(attr))
        return tj_mlir_number(w, attr);
    if (mlirAttributeIsAString(attr) || mlirAttributeIsAFlatSymbolRef(attr)) {
        bool is_string = mlirAttributeIsAString(attr);
        MlirStringRef text =
            is_string ? mlirStringAttrGetValue(attr) : mlirFlatSymbolRefAttrGetValue(attr);
        return (is_string ? tjit_build_string_attr : tjit_build_symbol_attr)(b, text.data,
                                                                             text.length);
    }
    if (mlirAttributeIsAType(attr)) {
        MlirType type = mlirTypeAttrGetValue(attr);
        return tjit_build_type_attr(b, mlirTypeIsAFunction(type) ? tj_mlir_function_type(w, type)
                                                                 : tjit_mlir_type(&w->site, type));
    }
    if (mlirAttributeIsADenseI32Array(attr) || mlirAttributeIsADenseI64Array(attr))
        return tj_mlir_array(w, attr, mlirAttributeIsADenseI64Array(attr));
    if (mlirAttributeIsAArray(attr))
        return tj_mlir_list(w, attr);
    if (mlirAttributeIsADictionary(attr))
        return tj_mlir_dictionary(w, attr);
    if (mlirAttributeIsADenseElements(attr))
        return tj_mlir_dense(w, attr);
    return mlirAttributeIsADenseResourceElements(attr) ? tj_mlir_resource(w, attr)
                                                       : tj_mlir_spelled_attr(w, attr);
}

static inline tjit_attr tj_mlir_attr(tj_mlir_walk *w, MlirAttribute attr)
{
    tjit_attr found = (tjit_attr)tj_mlir_find(&w->known, attr.ptr, NULL);
    if (found || !tj_mlir_descend(w))
        return found;
    found = tj_mlir_convert_attr(w, attr);
    w->depth--;
    return (tjit_attr)tj_mlir_keep(w, &w->known, attr.ptr, NULL, found);
}

#endif
