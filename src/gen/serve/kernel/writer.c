/* Prints ops, and keeps the constructs that are open. */
#include "gen/serve/kernel/writer.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct Constant {
    int64_t number;
    Name name;
} Constant;

/* Blocks are numbered as values are. `index` is 0 for a branch. */
typedef struct Construct {
    Name head, exit, index;
    int64_t step;
} Construct;

void tj_writer_finish(Writer *w, Buffer *out)
{
    tj_buffer_print(out, "{\n%s%sfunc.return\n}\n", w->entry.at, w->code.at);
    for (size_t i = 0; i < BUFFER_COUNT(w->strings, char *); i++)
        free(BUFFER_ITEMS(w->strings, char *)[i]);
    Buffer *all[] = {&w->entry, &w->code, &w->constants, &w->open, &w->strings};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        tj_buffer_free(all[i]);
}

__attribute__((format(printf, 2, 0))) static const char *keep(Writer *w, const char *format,
                                                              va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        exit(EXIT_FAILURE);
    tj_buffer_add(&w->strings, (const void *)&text, sizeof text);
    return text;
}

const char *tj_string(Writer *w, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = keep(w, format, arguments);
    va_end(arguments);
    return text;
}

const char *tj_vector_type(Writer *w, const char *element, int lanes)
{
    return lanes == 1 ? element : tj_string(w, "vector<%dx%s>", lanes, element);
}

Name tj_write(Writer *w, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tj_buffer_print(&w->code, "%%%d = %s\n", ++w->last, keep(w, format, arguments));
    va_end(arguments);
    return w->last;
}

Name tj_number(Writer *w, int64_t number)
{
    const Constant *known = BUFFER_ITEMS(w->constants, Constant);
    for (size_t i = 0; i < BUFFER_COUNT(w->constants, Constant); i++)
        if (known[i].number == number)
            return known[i].name;
    Constant constant = {number, ++w->last};
    tj_buffer_add(&w->constants, &constant, sizeof constant);
    tj_buffer_print(&w->entry, "%%%d = llvm.mlir.constant(%" PRId64 " : i64) : i64\n",
                    constant.name, number);
    return constant.name;
}

Name tj_binary(Writer *w, const char *verb, Name a, Name b, const char *type)
{
    return tj_write(w, "\"llvm.%s\"(%%%d, %%%d) : (%s, %s) -> %s", verb, a, b, type, type, type);
}

Name tj_add(Writer *w, Name a, Name b)
{
    Name zero = tj_number(w, 0);
    if (a == zero || b == zero)
        return a == zero ? b : a;
    return tj_binary(w, "add", a, b, "i64");
}

Name tj_subtract(Writer *w, Name a, Name b)
{
    return tj_binary(w, "sub", a, b, "i64");
}

Name tj_multiply(Writer *w, Name a, Name b)
{
    Name zero = tj_number(w, 0);
    Name one = tj_number(w, 1);
    if (a == zero || b == zero)
        return zero;
    if (a == one || b == one)
        return a == one ? b : a;
    return tj_binary(w, "mul", a, b, "i64");
}

Name tj_least(Writer *w, Name a, Name b)
{
    return tj_binary(w, "intr.smin", a, b, "i64");
}

Name tj_greatest(Writer *w, Name a, Name b)
{
    return tj_binary(w, "intr.smax", a, b, "i64");
}

Name tj_compare(Writer *w, const char *predicate, Name a, Name b)
{
    return tj_write(w, "llvm.icmp \"%s\" %%%d, %%%d : i64", predicate, a, b);
}

Name tj_both(Writer *w, Name a, Name b)
{
    return a ? tj_binary(w, "and", a, b, "i1") : b;
}

Name tj_either(Writer *w, Name a, Name b)
{
    return a ? tj_binary(w, "or", a, b, "i1") : b;
}

Name tj_choose(Writer *w, Name condition, Name a, Name b)
{
    return a == b ? a : tj_write(w, "llvm.select %%%d, %%%d, %%%d : i1, i64", condition, a, b);
}

Name tj_splat(Writer *w, Name scalar, const char *element, int lanes)
{
    if (lanes == 1)
        return scalar;
    return tj_write(w, "vector.broadcast %%%d : %s to %s", scalar, element,
                    tj_vector_type(w, element, lanes));
}

Name tj_ramp(Writer *w, int lanes, int64_t step)
{
    const char *list = "0";
    for (int i = 1; i < lanes; i++)
        list = tj_string(w, "%s, %" PRId64, list, i * step);
    const char *type = tj_vector_type(w, "i64", lanes);
    return tj_write(w, "llvm.mlir.constant(dense<[%s]> : %s) : %s", list, type, type);
}

Name tj_shuffle(Writer *w, Name a, Name b, const char *type, const int *picks, int count)
{
    const char *list = "";
    for (int i = 0; i < count; i++)
        list = tj_string(w, "%s%s%d", list, i ? ", " : "", picks[i]);
    return tj_write(w, "llvm.shufflevector %%%d, %%%d [%s] : %s", a, b, list, type);
}

static Name allocate(Writer *w, int count, const char *type, const char *attributes)
{
    Name size = tj_number(w, count);
    tj_buffer_print(&w->entry, "%%%d = llvm.alloca %%%d x %s %s : (i64) -> !llvm.ptr\n", ++w->last,
                    size, type, attributes);
    return w->last;
}

Name tj_stack_memory(Writer *w, int size_bytes)
{
    return allocate(w, size_bytes, "i8", "{alignment = 64}");
}

Name tj_offset(Writer *w, Name address, Name bytes)
{
    if (bytes == tj_number(w, 0))
        return address;
    return tj_write(w, "llvm.getelementptr %%%d[%%%d] : (!llvm.ptr, i64) -> !llvm.ptr, i8", address,
                    bytes);
}

Name tj_read(Writer *w, Name address, const char *type)
{
    return tj_write(w, "llvm.load %%%d {alignment = 1} : !llvm.ptr -> %s", address, type);
}

void tj_put(Writer *w, Name address, Name value, const char *type)
{
    tj_buffer_print(&w->code, "llvm.store %%%d, %%%d {alignment = 1} : %s, !llvm.ptr\n", value,
                    address, type);
}

Variable tj_variable(Writer *w, const char *type, Name initial)
{
    Variable variable = {allocate(w, 1, type, ""), type};
    tj_set(w, variable, initial);
    return variable;
}

Name tj_get(Writer *w, Variable variable)
{
    return tj_read(w, variable.address, variable.type);
}

void tj_set(Writer *w, Variable variable, Name value)
{
    tj_put(w, variable.address, value, variable.type);
}

static void branch(Writer *w, Name condition, Construct construct)
{
    Name inside = ++w->last;
    tj_buffer_print(&w->code, "llvm.cond_br %%%d, ^b%d, ^b%d\n^b%d:\n", condition, inside,
                    construct.exit, inside);
    tj_buffer_add(&w->open, &construct, sizeof construct);
}

Name tj_loop(Writer *w, Name start, Name end, int64_t step)
{
    Construct loop = {w->last + 1, w->last + 2, w->last + 3, step};
    w->last += 3;
    tj_buffer_print(&w->code, "llvm.br ^b%d(%%%d : i64)\n^b%d(%%%d: i64):\n", loop.head, start,
                    loop.head, loop.index);
    branch(w, tj_compare(w, "slt", loop.index, end), loop);
    return loop.index;
}

void tj_if(Writer *w, Name condition)
{
    branch(w, condition, (Construct){.exit = ++w->last});
}

static Construct *innermost(const Writer *w)
{
    return &BUFFER_ITEMS(w->open, Construct)[BUFFER_COUNT(w->open, Construct) - 1];
}

void tj_else(Writer *w)
{
    Name otherwise = innermost(w)->exit;
    innermost(w)->exit = ++w->last;
    tj_buffer_print(&w->code, "llvm.br ^b%d\n^b%d:\n", w->last, otherwise);
}

static void end_loop(Writer *w, const Construct *loop)
{
    Name next = tj_write(w, "llvm.add %%%d, %%%d overflow<nsw> : i64", loop->index,
                         tj_number(w, loop->step));
    tj_buffer_print(&w->code,
                    "llvm.br ^b%d(%%%d : i64) "
                    "{loop_annotation = #llvm.loop_annotation<disableNonforced = true>}\n",
                    loop->head, next);
}

void tj_end(Writer *w, int count)
{
    for (; count; count--) {
        const Construct *construct = innermost(w);
        if (construct->index)
            end_loop(w, construct);
        else
            tj_buffer_print(&w->code, "llvm.br ^b%d\n", construct->exit);
        tj_buffer_print(&w->code, "^b%d:\n", construct->exit);
        w->open.size -= sizeof *construct;
    }
}
