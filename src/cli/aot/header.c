/* Declares each exported function in up to two ways: as it is, where C's calling convention is
 * LLVM's; and as NAME_call, which takes descriptors and goes through the packed caller. */
#include "cli/aot/header.h"

#include "cli/aot/aliases.h"
#include "cli/aot/c_names.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct Export {
    FILE *out;
    const char *name;
    const tjit_function *function;
    EntryType *types; /* the parameters', then the results' */
    uint32_t count;
    bool is_known; /* C has all of its types */
    /* Its identifiers. The others are made from the stem. */
    const char *stem, *direct, *call, *results;
    const char *packed; /* NULL if the packed caller's symbol serves */
} Export;

/* Whatever could end a comment, or start a trigraph, is escaped. */
static void put_escaped(FILE *out, const char *text)
{
    for (const char *at = text; *at; at++) {
        bool is_by_slash = *at == '*' && (at[1] == '/' || (at > text && at[-1] == '/'));
        bool is_doubled = *at == '?' && at[1] == '?';
        if (isprint((unsigned char)*at) && *at != '\\' && !is_by_slash && !is_doubled)
            putc(*at, out);
        else
            fprintf(out, "\\%03o", (unsigned char)*at);
    }
}

static void end_declaration(FILE *out, const char *identifier, const char *symbol)
{
    char *label = assembler_name(symbol);
    if (strcmp(identifier, label) != 0)
        fprintf(out, " __asm__(\"%s\")", label);
    fputs(";\n", out);
    free(label);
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
static bool is_odd_scalar(const EntryType *type)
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

static void put_direct_parameter(FILE *out, const EntryType *type, uint32_t index)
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
            export->direct, num_params ? "" : "void");
    for (uint32_t i = 0; i < num_params; i++) {
        fputs(!i ? "" : needs_descriptors(export) ? ",\n    " : ", ", export->out);
        put_direct_parameter(export->out, &export->types[i], i);
    }
    fputs(export->function->flags & TJIT_FUNCTION_VARIADIC && num_params ? ", ...)" : ")",
          export->out);
    end_declaration(export->out, export->direct, export->name);
    /* Declared under its own name, a call might become the compiler's idea of that function. */
    if (export->direct != export->stem)
        fprintf(export->out, "#undef %s\n#define %s(...) %s(__VA_ARGS__)\n", export->stem,
                export->stem, export->direct);
}

/* Such as tjit_memref_2d_f32. */
static char *type_name(const EntryType *type)
{
    const Element *element = type->pattern.element;
    if (type->form != FORM_RANKED)
        return format_text("%s", type->form == FORM_SCALAR ? element->c_name : "tjit_unranked");
    const char *name = element->kind == ELEMENT_POINTER   ? "ptr"
                       : element->kind == ELEMENT_COMPLEX ? element->c_name + strlen("tjit_")
                                                          : element->name;
    return format_text("tjit_memref_%dd_%s", type->pattern.rank, name);
}

/* Guarded, since several headers may need it. */
static void define_descriptor(FILE *out, const EntryType *type, Names *names)
{
    char *name = type_name(type);
    int rank = type->pattern.rank;
    const char *element = type->pattern.element->c_name;
    if (take_name(names, name)) {
        fprintf(out, "\n#ifndef TJIT_HAS_%s\n#define TJIT_HAS_%s\ntypedef struct {\n", name, name);
        fprintf(out, "    %s *allocated;\n    %s *aligned;\n    int64_t offset;\n", element,
                element);
        if (rank)
            fprintf(out, "    int64_t sizes[%d], strides[%d];\n", rank, rank);
        fprintf(out, "} %s;\n#endif\n", name);
    }
    free(name);
}

static void put_variable(FILE *out, const EntryType *type, const char *format, uint32_t index)
{
    char *name = type_name(type);
    fprintf(out, format, name, index);
    free(name);
}

static void put_addresses(FILE *out, const EntryType *type, uint32_t index)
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
    const EntryType *results = export->types + export->function->num_params;
    if (count <= 1)
        return count ? type_name(results) : format_text("void");
    fputs("typedef struct {\n", export->out);
    for (uint32_t i = 0; i < count; i++)
        put_variable(export->out, &results[i], "    %s result%u;\n", i);
    fprintf(export->out, "} %s;\n", export->results);
    return format_text("%s", export->results);
}

static void define_call(const Export *export)
{
    FILE *out = export->out;
    const tjit_function *function = export->function;
    char *results = define_results(export);
    char *caller = format_text("_mlir_%s", export->name);
    const char *packed = export->packed ? export->packed : caller;
    fprintf(out, "void %s(void **arguments)", packed);
    end_declaration(out, packed, caller);
    fprintf(out, "static inline %s %s(%s", results, export->call,
            function->num_params ? "" : "void");
    for (uint32_t i = 0; i < function->num_params; i++)
        put_variable(out, &export->types[i], i ? ", %s arg%u" : "%s arg%u", i);
    fputs(")\n{\n", out);
    if (function->num_results)
        fprintf(out, "    %s results;\n", results);
    fputs("    void *arguments[] = {\n", out);
    for (uint32_t i = 0; i < function->num_params; i++)
        put_addresses(out, &export->types[i], i);
    fprintf(out, "%s    };\n    %s(arguments);\n%s}\n",
            function->num_results ? "        &results,\n" : "", packed,
            function->num_results ? "    return results;\n" : "");
    free(results);
    free(caller);
}

static void declare_function(const Export *export, Names *descriptors)
{
    for (uint32_t i = 0; export->is_known && i < export->count; i++)
        if (export->types[i].form == FORM_RANKED)
            define_descriptor(export->out, &export->types[i], descriptors);
    put_signature(export);
    if (!export->is_known)
        fputs("/* It passes a struct, a vector or the like: declare it by hand. */\n", export->out);
    if (export->direct)
        declare_direct(export);
    if (export->call)
        define_call(export);
}

static void parse_signature(Export *export)
{
    export->count = export->function->num_params + export->function->num_results;
    export->types = resize(NULL, (export->count + 1) * sizeof(EntryType));
    export->is_known = !(export->function->flags &
                         (TJIT_FUNCTION_COPIES_STRUCTS | TJIT_FUNCTION_OTHER_CONVENTION));
    for (uint32_t i = 0; i < export->count; i++)
        export->is_known &= parse_type(export->function->spellings[i], &export->types[i]);
}

static void derive_names(Export *export, Names *names)
{
    const char *stem = export->stem;
    if (!export->is_known)
        return;
    if (is_direct(export))
        export->direct = is_library_function(stem) ? take_name_like(names, "mlir_%s", stem) : stem;
    if (!needs_descriptors(export))
        return;
    export->call = take_name_like(names, "%s_call", stem);
    if (export->function->num_results > 1)
        export->results = take_name_like(names, "%s_results", stem);
    if (stem != export->name)
        export->packed = take_name_like(names, "_mlir_%s", stem);
}

/* A symbol that C can spell keeps its name, and such a function has first choice of the rest. */
static void name_exports(Export *exports, size_t count, Names *names)
{
    for (Export *export = exports; export < exports + count; export++) {
        char *spelling = c_spelling(export->name);
        if (strcmp(spelling, export->name) == 0) {
            export->stem = export->name;
            derive_names(export, names);
        }
        free(spelling);
    }
    for (Export *export = exports; export < exports + count; export++) {
        if (export->stem)
            continue;
        char *spelling = c_spelling(export->name);
        export->stem = take_name_like(names, "%s", spelling);
        derive_names(export, names);
        free(spelling);
    }
}

/* Also takes the name of each symbol that the host may use or define. */
static size_t find_exports(Export *exports, ElfSymbols symbols, const tjit_module *module,
                           Names *names)
{
    size_t count = 0;
    for (const Elf64_Sym *symbol = symbols.at; symbol < symbols.at + symbols.count; symbol++) {
        const char *name = symbols.names + symbol->st_name;
        if (ELF64_ST_BIND(symbol->st_info) == STB_LOCAL || !take_name(names, name))
            continue;
        exports[count] = (Export){.name = name, .function = tjit_module_function(module, name)};
        if (exports[count].function && symbol->st_shndx)
            parse_signature(&exports[count++]);
    }
    return count;
}

static const char prologue[] =
    "#pragma once\n\n#include <stdbool.h>\n#include <stdint.h>\n\n"
    "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n"
    "#ifndef TJIT_HAS_COMMON_TYPES\n#define TJIT_HAS_COMMON_TYPES\n"
    "typedef struct { float real, imaginary; } tjit_complex_f32;\n"
    "typedef struct { double real, imaginary; } tjit_complex_f64;\n"
    "typedef struct { int64_t rank; void *descriptor; } tjit_unranked;\n#endif\n";

void write_header(FILE *output, const CompiledProgram *program, const tjit_module *module,
                  const char *source_name)
{
    fputs(HEADER_MARK " from ", output);
    put_escaped(output, source_name);
    fprintf(output,
            ", for %s with --cpu=%s.\n * Offsets and strides count elements. An f16 or bf16 is its "
            "bits. */\n%s",
            program->target->name, program->cpu, prologue);
    ElfSymbols symbols = tj_elf_symbols(&program->object, ".symtab");
    Export *exports = resize(NULL, symbols.count * sizeof *exports);
    Names names = {0};
    Names descriptors = {0};
    size_t count = find_exports(exports, symbols, module, &names);
    name_exports(exports, count, &names);
    for (Export *export = exports; export < exports + count; export++) {
        export->out = output;
        declare_function(export, &descriptors);
        free(export->types);
    }
    fputs("\n#ifdef __cplusplus\n}\n#endif\n", output);
    free_names(&names);
    free_names(&descriptors);
    free(exports);
}
