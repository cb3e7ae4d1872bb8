/* Spells a type as MLIR does. */
#include "mlir/type.h"

/* Aliases can make a type exponentially longer than its text, so printing gives up. */
enum { MAX_LENGTH = 1 << 22, MAX_NESTING = 2048 };

typedef struct Printer {
    char *buffer;
    size_t size_bytes, length;
    unsigned depth;
} Printer;

static void put(Printer *p, const char *text)
{
    for (; *text; text++, p->length++)
        if (p->length + 1 < p->size_bytes)
            p->buffer[p->length] = *text;
}

/* Without snprintf, since the keys of templates are spelled here. */
static void put_number(Printer *p, const char *before, int64_t number, const char *after)
{
    char digits[24] = "";
    char *at = digits + sizeof digits - 1;
    uint64_t rest = number < 0 ? 0 - (uint64_t)number : (uint64_t)number;
    do
        *--at = (char)('0' + rest % 10);
    while (rest /= 10);
    if (number < 0)
        *--at = '-';
    put(p, before);
    put(p, number == DYNAMIC ? "?" : at);
    put(p, after);
}

static void put_quoted(Printer *p, const char *text)
{
    static const char hex[] = "0123456789ABCDEF";
    put(p, "\"");
    for (; *text; text++) {
        unsigned char c = (unsigned char)*text;
        bool is_plain = c >= ' ' && c <= '~' && c != '"' && c != '\\';
        put(p, is_plain ? (char[]){*text, 0} : (char[]){'\\', hex[c >> 4], hex[c & 15], 0});
    }
    put(p, "\"");
}

static void put_type(Printer *p, TypeRef type, bool is_in_llvm);

static void put_members(Printer *p, const Member *members, uint32_t count, bool is_in_llvm)
{
    for (uint32_t i = 0; i < count; i++) {
        put(p, i ? ", " : "");
        put_type(p, members[i].type, is_in_llvm);
    }
}

static void put_function(Printer *p, TypeRef type)
{
    uint32_t num_results = tj_num_results(type);
    if (type->is_llvm) {
        put(p, num_results ? "func<" : "func<void");
        if (num_results)
            put_type(p, tj_function_result(type, 0), true);
        put(p, " ");
    }
    put(p, "(");
    put_members(p, type->members, type->num_inputs, type->is_llvm);
    put(p, !type->is_variadic ? "" : type->num_inputs ? ", ..." : "...");
    put(p, type->is_llvm ? ")>" : ") -> ");
    if (type->is_llvm)
        return;
    bool is_bare = num_results == 1 && tj_function_result(type, 0)->kind != TYPE_FUNCTION;
    put(p, is_bare ? "" : "(");
    if (num_results)
        put_members(p, type->members + type->num_inputs, num_results, false);
    put(p, is_bare ? "" : ")");
}

static void put_struct(Printer *p, TypeRef type)
{
    put(p, "struct<");
    if (type->name) {
        put_quoted(p, type->name);
        put(p, ", ");
    }
    put(p, type->is_opaque ? "opaque" : type->is_packed ? "packed (" : "(");
    put_members(p, type->members, type->num_members, true);
    put(p, type->is_opaque ? ">" : ")>");
}

static void put_shaped(Printer *p, TypeRef type)
{
    static const char *const openers[] = {[TYPE_VECTOR] = "vector<",
                                          [TYPE_MEMREF] = "memref<",
                                          [TYPE_UNRANKED] = "memref<*x",
                                          [TYPE_TENSOR] = "tensor<",
                                          [TYPE_UNRANKED_TENSOR] = "tensor<*x"};
    put(p, openers[type->kind]);
    for (uint32_t i = 0; i < type->rank; i++) {
        bool is_scalable = type->scalable >> i & 1;
        put_number(p, is_scalable ? "[" : "", type->shape[i], is_scalable ? "]x" : "x");
    }
    put_type(p, type->element, false);
    if (type->is_mapped) {
        put(p, ", ");
        put(p, type->map->spelling);
    } else if (type->has_layout) {
        put(p, ", strided<[");
        for (uint32_t i = 0; i < type->rank; i++)
            put_number(p, i ? ", " : "", type->strides[i], "");
        put(p, "]");
        if (type->offset)
            put_number(p, ", offset: ", type->offset, "");
        put(p, ">");
    }
    if (type->memory_space)
        put_number(p, ", ", type->memory_space, "");
    put(p, type->name ? ", " : "");
    put(p, type->name ? type->name : "");
    put(p, ">");
}

static void put_type(Printer *p, TypeRef type, bool is_in_llvm)
{
    static const char floats[][5] = {"f16", "bf16", "f32", "f64", "f80", "f128"};
    static const char integers[][3] = {"i", "si", "ui"};
    if (p->length > MAX_LENGTH || p->depth > MAX_NESTING)
        return;
    p->depth++;
    if (!is_in_llvm && (type->is_llvm || type->kind == TYPE_POINTER || type->kind == TYPE_STRUCT ||
                        type->kind == TYPE_ARRAY))
        put(p, "!llvm.");
    switch ((TypeKind)type->kind) {
    case TYPE_NONE: put(p, type->is_llvm ? "void" : "none"); break;
    case TYPE_INTEGER: put_number(p, integers[type->signedness], type->bits, ""); break;
    case TYPE_INDEX: put(p, "index"); break;
    case TYPE_FLOAT: put(p, type->name ? type->name : floats[type->format]); break;
    case TYPE_POINTER:
        put(p, "ptr");
        if (type->memory_space)
            put_number(p, "<", type->memory_space, ">");
        break;
    case TYPE_FUNCTION: put_function(p, type); break;
    case TYPE_STRUCT: put_struct(p, type); break;
    case TYPE_ARRAY:
        put_number(p, "array<", (int64_t)type->count, " x ");
        put_type(p, type->element, true);
        put(p, ">");
        break;
    case TYPE_COMPLEX:
    case TYPE_TUPLE:
        put(p, type->element ? "complex<" : "tuple<");
        put_members(p, type->members, type->element ? 1 : type->num_members, false);
        put(p, ">");
        break;
    case TYPE_VECTOR:
    case TYPE_MEMREF:
    case TYPE_UNRANKED:
    case TYPE_TENSOR:
    case TYPE_UNRANKED_TENSOR: put_shaped(p, type); break;
    case TYPE_FOREIGN: put(p, type->name); break;
    }
    p->depth--;
}

size_t tj_type_print(TypeRef type, char *buffer, size_t size_bytes)
{
    Printer printer = {buffer, size_bytes, 0, 0};
    put_type(&printer, type, false);
    if (size_bytes)
        buffer[printer.length < size_bytes ? printer.length : size_bytes - 1] = 0;
    return printer.length;
}

bool tj_append_type(Arena *arena, Chars *chars, TypeRef type)
{
    char none[1];
    size_t length = tj_type_print(type, none, sizeof none);
    if (!TJ_RESERVE(arena, *chars, length + TEXT_PADDING))
        return false;
    chars->count += (uint32_t)tj_type_print(type, chars->at + chars->count, length + 1);
    memset(chars->at + chars->count, 0, TEXT_PADDING);
    return true;
}
