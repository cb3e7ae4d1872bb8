/* Declares each exported function in up to two ways: as it is, where C's calling convention is
 * LLVM's; and as NAME_call, which takes descriptors and goes through the packed caller. */
#include "cli/aot/header.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct Export {
    FILE *out;
    const char *name;
    char *c_name;
    const tjit_function *function;
    Type *types; /* the parameters', then the results' */
    uint32_t count;
} Export;

static const char reserved_words[] =
    " alignas alignof and asm auto bool break case catch char class const constexpr continue"
    " default delete do double else enum explicit export extern false float for friend goto if"
    " inline int long main mutable namespace new not nullptr operator or private protected public"
    " register restrict return short signed sizeof static struct switch template this throw true"
    " try typedef typeid typename typeof union unsigned using virtual void volatile while xor ";

/* `main` is reserved too, so that a program with its own can include the header. */
static char *c_name_of(const char *name)
{
    char *word = format_text(" %s ", name);
    bool needs_prefix = isdigit((unsigned char)*name) || strstr(reserved_words, word);
    char *c_name = format_text("%s%s", needs_prefix ? "mlir_" : "", name);
    for (char *at = c_name; *at; at++)
        if (!isalnum((unsigned char)*at))
            *at = '_';
    free(word);
    return c_name;
}

/* Whatever could end a comment or a string is escaped. */
static void put_escaped(FILE *out, const char *text)
{
    for (const char *at = text; *at; at++) {
        bool is_by_slash = *at == '*' && (at[1] == '/' || (at > text && at[-1] == '/'));
        if (isprint((unsigned char)*at) && !strchr("\"\\", *at) && !is_by_slash)
            putc(*at, out);
        else
            fprintf(out, "\\%03o", (unsigned char)*at);
    }
}

static void put_label(const Export *export, const char *prefix)
{
    if (strcmp(export->name, export->c_name) != 0) {
        fprintf(export->out, " __asm__(\"%s", prefix);
        put_escaped(export->out, export->name);
        fputs("\")", export->out);
    }
    fputs(";\n", export->out);
}

static void put_signature(const Export *export)
{
    const tjit_function *function = export->function;
    fputs("\n/* @", export->out);
    put_escaped(export->out, export->name);
    fputs("(", export->out);
    for (uint32_t i = 0; i < export->count; i++) {
        fputs(i == function->num_params ? ") -> (" : i ? ", " : "", export->out);
        put_escaped(export->out, function->spellings[i]);
    }
    fputs(") */\n", export->out);
}

/* C has no portable type for these, or passes its own another way. */
static bool is_odd_scalar(const Type *type)
{
    const Element *element = type->pattern.element;
    return type->form == FORM_SCALAR &&
           (element->kind == ELEMENT_COMPLEX || (!is_integer(element) && element->size_bytes == 2));
}

static bool is_direct(const Export *export)
{
    for (uint32_t i = 0; i < export->count; i++)
        if (is_odd_scalar(&export->types[i]) ||
            (i >= export->function->num_params && export->types[i].form != FORM_SCALAR))
            return false;
    return export->function->num_results <= 1;
}

static bool needs_descriptors(const Export *export)
{
    for (uint32_t i = 0; i < export->count; i++)
        if (export->types[i].form != FORM_SCALAR)
            return true;
    return !is_direct(export);
}

static void put_direct_parameter(FILE *out, const Type *type, uint32_t index)
{
    const char *element = type->pattern.element->c_name;
    if (type->form == FORM_SCALAR)
        fprintf(out, "%s arg%u", element, index);
    else if (type->form == FORM_UNRANKED)
        fprintf(out, "int64_t rank%u, void *descriptor%u", index, index);
    else
        fprintf(out, "%s *allocated%u, %s *aligned%u, int64_t offset%u", element, index, element,
                index, index);
    int rank = type->pattern.rank;
    for (int i = 0; i < 2 * rank; i++)
        fprintf(out, ", int64_t %s%u_%d", i < rank ? "size" : "stride", index, i % rank);
}

static void declare_direct(const Export *export)
{
    uint32_t num_params = export->function->num_params;
    fprintf(export->out, "%s %s(%s",
            export->count > num_params ? export->types[num_params].pattern.element->c_name : "void",
            export->c_name, num_params ? "" : "void");
    for (uint32_t i = 0; i < num_params; i++) {
        fputs(!i ? "" : needs_descriptors(export) ? ",\n    " : ", ", export->out);
        put_direct_parameter(export->out, &export->types[i], i);
    }
    fputs(export->function->flags & TJIT_FUNCTION_VARIADIC && num_params ? ", ...)" : ")",
          export->out);
    put_label(export, "");
}

/* Such as tjit_memref_2d_f32. */
static char *type_name(const Type *type)
{
    const Element *element = type->pattern.element;
    if (type->form != FORM_RANKED)
        return format_text("%s", type->form == FORM_SCALAR ? element->c_name : "tjit_unranked");
    const char *name = element->kind == ELEMENT_POINTER   ? "ptr"
                       : element->kind == ELEMENT_COMPLEX ? element->c_name + strlen("tjit_")
                                                          : element->name;
    return format_text("tjit_memref_%dd_%s", type->pattern.rank, name);
}

/* Guarded, since several headers may need it. `defined` has those that this one has. */
static void define_descriptor(FILE *out, const Type *type, Strings *defined)
{
    char *name = type_name(type);
    int rank = type->pattern.rank;
    const char *element = type->pattern.element->c_name;
    for (size_t i = 0; i < defined->count; i++) {
        if (strcmp(defined->at[i], name) == 0) {
            free(name);
            return;
        }
    }
    append(defined, name);
    fprintf(out, "\n#ifndef TJIT_HAS_%s\n#define TJIT_HAS_%s\ntypedef struct {\n", name, name);
    fprintf(out, "    %s *allocated;\n    %s *aligned;\n    int64_t offset;\n", element, element);
    if (rank)
        fprintf(out, "    int64_t sizes[%d], strides[%d];\n", rank, rank);
    fprintf(out, "} %s;\n#endif\n", name);
}

static void put_variable(FILE *out, const Type *type, const char *format, uint32_t index)
{
    char *name = type_name(type);
    fprintf(out, format, name, index);
    free(name);
}

static void put_addresses(FILE *out, const Type *type, uint32_t index)
{
    int rank = type->pattern.rank;
    if (type->form == FORM_SCALAR)
        fprintf(out, "        &arg%u,", index);
    else if (type->form == FORM_UNRANKED)
        fprintf(out, "        &arg%u.rank, &arg%u.descriptor,", index, index);
    else
        fprintf(out, "        &arg%u.allocated, &arg%u.aligned, &arg%u.offset,", index, index,
                index);
    for (int i = 0; i < 2 * rank; i++)
        fprintf(out, " &arg%u.%s[%d],", index, i < rank ? "sizes" : "strides", i % rank);
    putc('\n', out);
}

/* Returns the C type of the results. */
static char *define_results(const Export *export)
{
    uint32_t count = export->function->num_results;
    const Type *results = export->types + export->function->num_params;
    if (count <= 1)
        return count ? type_name(results) : format_text("void");
    fputs("typedef struct {\n", export->out);
    for (uint32_t i = 0; i < count; i++)
        put_variable(export->out, &results[i], "    %s result%u;\n", i);
    fprintf(export->out, "} %s_results;\n", export->c_name);
    return format_text("%s_results", export->c_name);
}

static void define_call(const Export *export)
{
    FILE *out = export->out;
    const tjit_function *function = export->function;
    char *results = define_results(export);
    fprintf(out, "void _mlir_%s(void **arguments)", export->c_name);
    put_label(export, "_mlir_");
    fprintf(out, "static inline %s %s_call(%s", results, export->c_name,
            function->num_params ? "" : "void");
    for (uint32_t i = 0; i < function->num_params; i++)
        put_variable(out, &export->types[i], i ? ", %s arg%u" : "%s arg%u", i);
    fputs(")\n{\n", out);
    if (function->num_results)
        fprintf(out, "    %s results;\n", results);
    fputs("    void *arguments[] = {\n", out);
    for (uint32_t i = 0; i < function->num_params; i++)
        put_addresses(out, &export->types[i], i);
    fprintf(out, "%s    };\n    _mlir_%s(arguments);\n%s}\n",
            function->num_results ? "        &results,\n" : "", export->c_name,
            function->num_results ? "    return results;\n" : "");
    free(results);
}

static void declare_function(Export *export, Strings *defined)
{
    export->count = export->function->num_params + export->function->num_results;
    export->types = resize(NULL, (export->count + 1) * sizeof(Type));
    export->c_name = c_name_of(export->name);
    bool is_known = !(export->function->flags &
                      (TJIT_FUNCTION_COPIES_STRUCTS | TJIT_FUNCTION_OTHER_CONVENTION));
    for (uint32_t i = 0; i < export->count; i++)
        is_known &= parse_type(export->function->spellings[i], &export->types[i]);
    for (uint32_t i = 0; is_known && i < export->count; i++)
        if (export->types[i].form == FORM_RANKED)
            define_descriptor(export->out, &export->types[i], defined);
    put_signature(export);
    if (!is_known)
        fputs("/* It passes a struct, a vector or the like: declare it by hand. */\n", export->out);
    if (is_known && is_direct(export))
        declare_direct(export);
    if (is_known && needs_descriptors(export))
        define_call(export);
    free(export->types);
    free(export->c_name);
}

static const char prologue[] =
    "#pragma once\n\n#include <stdbool.h>\n#include <stdint.h>\n\n"
    "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n"
    "#ifndef TJIT_HAS_COMMON_TYPES\n#define TJIT_HAS_COMMON_TYPES\n"
    "typedef struct { float real, imaginary; } tjit_complex_f32;\n"
    "typedef struct { double real, imaginary; } tjit_complex_f64;\n"
    "typedef struct { int64_t rank; void *descriptor; } tjit_unranked;\n#endif\n";

void write_header(FILE *output, const Program *program, const tjit_module *module,
                  const char *source_name)
{
    fputs(HEADER_MARK " from ", output);
    put_escaped(output, source_name);
    fprintf(output,
            ", for %s with --cpu=%s.\n * Offsets and strides count elements. An f16 or bf16 is its "
            "bits. */\n%s",
            program->machine->name, program->cpu, prologue);
    Symbols symbols = symbols_of(&program->object, ".symtab");
    Strings defined = {0};
    for (const Elf64_Sym *symbol = symbols.at; symbol < symbols.at + symbols.count; symbol++) {
        Export export = {.out = output, .name = symbols.names + symbol->st_name};
        export.function = tjit_module_function(module, export.name);
        if (export.function && symbol->st_shndx && ELF64_ST_BIND(symbol->st_info) != STB_LOCAL)
            declare_function(&export, &defined);
    }
    fputs("\n#ifdef __cplusplus\n}\n#endif\n", output);
    for (size_t i = 0; i < defined.count; i++)
        free((void *)defined.at[i]);
    free((void *)defined.at);
}
