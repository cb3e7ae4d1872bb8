/* Follows LLVM's conventions: one dash or two, and a value after `=` or in the next word. */
#include "flags.h"

#include "cpu.h"
#include "files.h"
#include "llvm_flags.h"
#include "report.h"
#include "store.h"
#include "streams.h"
#include "strict.h"
#include "target/targets.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Parser {
    const char *word; /* the whole flag, as typed */
    const char *name;
    size_t name_length;
} Parser;

typedef struct Flag {
    const char *name;
    const char *value_name; /* NULL for a switch */
    void (*take)(Parser *parser, void *field, const char *value);
    size_t field;
    const char *help; /* NULL for one that --help leaves out */
} Flag;

static void show_help(Parser *parser, void *field, const char *value);

static void show_version(Parser *parser, void *field, const char *value)
{
    (void)parser, (void)field, (void)value;
    start_writing();
    printf("mlir-tjit %s, for MLIR 22 on %s\n", tjit_version(), tjit_host_target());
    finish_writing(stdout, "the version");
    exit(EXIT_SUCCESS);
}

static bool is_one_of(const char *text, size_t length, const char *words)
{
    for (size_t step; *words; words += step + (words[step] == ' ')) {
        step = strcspn(words, " ");
        if (step == length && memcmp(words, text, length) == 0)
            return true;
    }
    return false;
}

static bool is_true(const Parser *parser, const char *value)
{
    if (!value || is_one_of(value, strlen(value), "true True TRUE 1"))
        return true;
    if (!is_one_of(value, strlen(value), "false False FALSE 0"))
        fail("'%s': the value must be true or false", parser->word);
    return false;
}

static void take_switch(Parser *parser, void *field, const char *value)
{
    *(bool *)field = is_true(parser, value);
}

static void take_nothing(Parser *parser, void *field, const char *value)
{
    (void)field;
    is_true(parser, value);
}

static void take_text(Parser *parser, void *field, const char *value)
{
    (void)parser;
    *(const char **)field = value;
}

static void take_list(Parser *parser, void *field, const char *value)
{
    (void)parser;
    for (size_t length; *value; value += length + (value[length] == ',')) {
        length = strcspn(value, ",");
        if (length)
            append(field, format_text("%.*s", (int)length, value));
    }
}

static void take_extension(Parser *parser, void *field, const char *value)
{
    append(field, format_text("--%.*s=%s", (int)parser->name_length, parser->name, value));
}

static void take_fast_math(Parser *parser, void *field, const char *value)
{
    if (is_true(parser, value))
        append(field, "--fast-math");
}

/* Of several levels, mlir-runner takes the lowest. */
static void take_level(Parser *parser, void *field, const char *value)
{
    tjit_level *level = field;
    tjit_level named = (tjit_level)(TJIT_O0 + parser->name[1] - '0');
    if (is_true(parser, value) && (!*level || named < *level))
        *level = named;
}

static void take_target(Parser *parser, void *field, const char *value)
{
    for (const Target *const *target = tj_targets; *target; target++)
        if (is_one_of(value, strlen(value), (*target)->aliases))
            value = (*target)->name;
    take_text(parser, field, value);
}

static void take_dumps(Parser *parser, void *field, const char *value)
{
    if (!is_one_of(value, strlen(value), "ir asm ir,asm asm,ir"))
        fail("'%s': there is no dump '%s'; use ir or asm", parser->word, value);
    *(uint32_t *)field |=
        (strstr(value, "ir") ? TJIT_DUMP_IR : 0) | (strstr(value, "asm") ? TJIT_DUMP_ASM : 0);
}

static void take_emit(Parser *parser, void *field, const char *value)
{
    if (!is_one_of(value, strlen(value), "obj shared exe saved"))
        fail("'%s': cannot emit '%s'; use obj, shared, exe or saved", parser->word, value);
    Flags *flags = field;
    flags->saves = strcmp(value, "saved") == 0;
    flags->emit = flags->saves    ? EMIT_NOTHING
                  : *value == 'o' ? EMIT_OBJECT
                  : *value == 's' ? EMIT_SHARED
                                  : EMIT_EXECUTABLE;
}

static void take_matrix_layout(Parser *parser, void *field, const char *value)
{
    (void)field;
    if (strcmp(value, "column-major") != 0)
        fail("'%s': LLVM's matrix intrinsics are always column-major here; for row-major data, "
             "swap rows with columns, and the operands of each product",
             parser->word);
}

static void take_count(Parser *parser, void *field, const char *value)
{
    char *end;
    long count = strtol(value, &end, 10);
    if (*end || count < 1)
        fail("'%s': '%s' is not a count of 1 or more", parser->word, value);
    *(long *)field = count;
}

static void take_seed(Parser *parser, void *field, const char *value)
{
    char *end;
    errno = 0;
    *(uint64_t *)field = strtoull(value, &end, 10);
    if (*end || errno || *value < '0' || *value > '9')
        fail("'%s': '%s' is not a whole number of up to 64 bits", parser->word, value);
}

#define FIELD(name) offsetof(Flags, name)

// clang-format off
static const Flag table[] = {
    {"e", "NAME", take_text, FIELD(entry), "the function to call (default: main)"},
    {"entry-point-result", "TYPE", take_text, FIELD(entry_result), "void, i32, i64, f32, f64, or exit (default: by signature)"},
    {"shared-libs", "A,B", take_list, FIELD(libraries), "libraries that supply external symbols"},
    {"O0", NULL, take_level, FIELD(level), "compile fastest, with no passes"},
    {"O1", NULL, take_level, FIELD(level), "run the linear-time passes (default)"},
    {"O2", NULL, take_level, FIELD(level), "run every pass"},
    {"O3", NULL, take_level, FIELD(level), "the same as -O2"},
    {"fast-math", NULL, take_fast_math, FIELD(extensions), "approximate math functions; let kernels and bf16 contractions reorder sums and fuse"},
    {"fill-elided", NULL, take_switch, FIELD(fill_elided), "make up values for dense_resource<__elided__>"},
    {"elided-seed", "N", take_seed, FIELD(seed), "the seed of those values (default: 0)"},
    {"store", "DIR", take_text, FIELD(store), "where generated templates are kept"},
    {"store-info", NULL, take_switch, FIELD(store_info), "describe the store, and run nothing"},
    {"clear-store", NULL, take_switch, FIELD(clear_store), "empty the store, and run nothing"},
    {"no-generate", NULL, take_switch, FIELD(no_generate), "never start the generator"},
    {"templates", "FILE", take_list, FIELD(packs), "a pack from mlir-tjit-gen --pack, or MLIR that defines ops"},
    {"load-dialect-plugin", "FILE", take_extension, FIELD(extensions), "an MLIR dialect plug-in for the generator"},
    {"load-pass-plugin", "FILE", take_extension, FIELD(extensions), "an MLIR pass plug-in for the generator"},
    {"pass-pipeline", "PASSES", take_extension, FIELD(extensions), "MLIR passes to run first, or those that lower a plug-in's dialect"},
    {"o", "FILE", take_text, FIELD(output_file), "write the compiled program, and do not run it"},
    {"emit", "KIND", take_emit, 0, "what -o writes: obj, shared, saved or exe (default: by .o, .so or .tjit)"},
    {"header", "FILE", take_text, FIELD(header), "the C header of -o (default: beside an object or library)"},
    {"compile-only", NULL, take_switch, FIELD(compile_only), "do not run the program"},
    {"check", NULL, take_switch, FIELD(check), "stop at any memref or tensor access or view that is out of bounds"},
    {"gdb", NULL, take_switch, FIELD(gdb), "give GDB function names and source lines"},
    {"perf-map", NULL, take_switch, FIELD(perf_map), "give perf function names, in /tmp/perf-PID.map"},
    {"target", "NAME", take_target, FIELD(target), TJ_TARGET_NAMES "; another machine's runs under QEMU"},
    {"march", "NAME", take_target, FIELD(target), "the same as --target"},
    {"cpu", "NAME", take_text, FIELD(cpu), "a level and any +FEATURE, listed below (default: this machine)"},
    {"mcpu", "NAME", take_text, FIELD(cpu), NULL},
    {"mattr", "+A,-B", take_list, FIELD(features), "add features to that CPU, or take them away"},
    {"strict", NULL, take_switch, FIELD(strict), "refuse what mlir-runner would, such as an op that is not lowered"},
    {"no-implicit-module", NULL, take_switch, FIELD(no_implicit_module), "the input must be one module"},
    {"link-nested-modules", NULL, take_nothing, 0, "accepted: nested modules are always linked"},
    {"matrix-default-layout", "column-major", take_matrix_layout, 0, NULL},
    {"dump-object-file", NULL, take_switch, FIELD(dump_object_file), "write a relocatable ELF object"},
    {"object-filename", "FILE", take_text, FIELD(object_filename), "its name (default: the input's, plus .o)"},
    {"dump", "ir|asm", take_dumps, FIELD(dumps), "print the IR as passes change it, or the code"},
    {"stats", NULL, take_switch, FIELD(stats), "end standard error with a line of JSON"},
    {"repeat", "N", take_count, FIELD(repeat), "compile N times and report the fastest"},
    {"disable", "A,B", take_text, FIELD(disable), "switch off passes or stitcher features"},
    {"help", NULL, show_help, 0, "show this text"},
    {"help-hidden", NULL, show_help, 0, NULL},
    {"h", NULL, show_help, 0, NULL},
    {"version", NULL, show_version, 0, "show the version"},
    {0},
};
// clang-format on

static void show_help(Parser *parser, void *field, const char *value)
{
    (void)parser, (void)field, (void)value;
    start_writing();
    puts("Compile an MLIR program and run it.\n\nusage: mlir-tjit [FILE|-] [flags] [-- ARGS]\n");
    for (const Flag *flag = table; flag->name; flag++) {
        if (!flag->help)
            continue;
        int width = printf("  %s%s%s%s", strlen(flag->name) > 2 ? "--" : "-", flag->name,
                           flag->value_name ? "=" : "", flag->value_name ? flag->value_name : "");
        printf("%*s%s\n", 30 - width, "", flag->help);
    }
    show_run_flags();
    show_cpus();
    finish_writing(stdout, "the help");
    exit(EXIT_SUCCESS);
}

static noreturn void refuse_flag(const Parser *parser)
{
    Nearest nearest = {.word = parser->name, .length = parser->name_length};
    offer_run_flags(&nearest);
    for (const Flag *flag = table; flag->name; flag++)
        tj_nearest_offer(&nearest, flag->name, strlen(flag->name));
    offer_llvm_flags(&nearest);
    fail_unknown_flag(parser->word, &nearest);
}

static void ignore_llvm_flag(Parser *parser, void *field, const char *value)
{
    (void)field, (void)value;
    warn("ignoring '%s', a flag of LLVM's that cannot change a result", parser->word);
}

static const Flag *find_flag(const Parser *parser)
{
    static const Flag llvm_flags[] = {
        [HARMLESS_SWITCH] = {.take = ignore_llvm_flag},
        [HARMLESS_WITH_VALUE] = {.value_name = "VALUE", .take = ignore_llvm_flag}};
    for (const Flag *flag = table; flag->name; flag++)
        if (is_one_of(parser->name, parser->name_length, flag->name))
            return flag;
    LlvmFlag kind = find_llvm_flag(parser->name, parser->name_length);
    if (kind == NOT_HARMLESS)
        refuse_flag(parser);
    return &llvm_flags[kind];
}

/* Returns how many further words it took. */
static int take_flag(Flags *flags, char **words)
{
    int num_taken = take_run_flag(&flags->run, words);
    if (num_taken)
        return num_taken - 1;
    Parser parser = {.word = words[0]};
    parser.name = parser.word + (parser.word[1] == '-' ? 2 : 1);
    parser.name_length = strcspn(parser.name, "=");
    const Flag *flag = find_flag(&parser);
    const char *value =
        parser.name[parser.name_length] ? parser.name + parser.name_length + 1 : NULL;
    bool takes_next = flag->value_name && !value;
    if (takes_next && !words[1])
        fail("'%s' needs a value: %s=%s", parser.word, parser.word, flag->value_name);
    flag->take(&parser, (char *)flags + flag->field, takes_next ? words[1] : value);
    return takes_next;
}

/* Its symbols are sought when it is loaded. */
static void settle_saving(Flags *flags)
{
    if (flags->header)
        fail("a saved module has no header; leave out --header");
    flags->dumps |= TJIT_DUMP_SAVED;
    flags->compile_only = true;
}

static void settle_output(Flags *flags)
{
    const char *path = flags->output_file;
    if (!path && (flags->emit || flags->saves || flags->header))
        fail("--emit and --header need -o FILE");
    if (path && (wants_data(&flags->run) || flags->run.num_arguments))
        fail("-o runs nothing; give ARGS, --input, --output, --expect and --benchmark to the "
             "executable");
    flags->saves |= path && !flags->emit && has_suffix(path, ".tjit");
    if (flags->saves)
        settle_saving(flags);
    else if (path && !flags->emit)
        flags->emit = has_suffix(path, ".o")                            ? EMIT_OBJECT
                      : has_suffix(path, ".so") || strstr(path, ".so.") ? EMIT_SHARED
                                                                        : EMIT_EXECUTABLE;
    if (path && strcmp(path, "-") == 0)
        flags->output_file = "/dev/stdout";
    if (!path && flags->is_foreign && !flags->compile_only)
        flags->emit = EMIT_EXECUTABLE;
    if (!flags->emit)
        return;
    flags->dumps |= TJIT_DUMP_OBJECT;
    flags->compile_only = flags->emit != EMIT_EXECUTABLE;
    if (flags->run.profile && flags->compile_only)
        fail("only an executable can report a profile; use --emit=exe, or leave out --profile");
}

static void settle_result(Flags *flags)
{
    const char *type = flags->entry_result;
    if (flags->strict)
        flags->entry_result = strict_result_type(type);
    else if (type && !is_one_of(type, strlen(type), "void i32 i64 f32 f64 exit"))
        fail("unsupported function type '%s'; use void, i32, i64, f32, f64 or exit", type);
}

static void settle_defaults(Flags *flags)
{
    settle_result(flags);
    if (!flags->file)
        flags->file = "-";
    if (!flags->target)
        flags->target = tjit_host_target();
    settle_cpu(flags);
    if (flags->dump_object_file)
        flags->dumps |= TJIT_DUMP_OBJECT;
    if (flags->dump_object_file && !flags->object_filename)
        flags->object_filename = format_text("%s.o", flags->file);
    flags->is_foreign = strcmp(flags->target, tjit_host_target()) != 0;
    if (flags->dumps && flags->is_foreign)
        flags->compile_only = true;
    settle_output(flags);
    settle_threads(&flags->run);
    if (!flags->entry && !flags->compile_only)
        flags->entry = "main";
}

void parse_flags(Flags *flags, int argc, char **argv)
{
    *flags = (Flags){.run = DEFAULT_RUN_OPTIONS, .repeat = 1};
    int i = 1;
    for (; i < argc && strcmp(argv[i], "--") != 0; i++) {
        if (argv[i][0] == '-' && argv[i][1])
            i += take_flag(flags, argv + i);
        else if (flags->file)
            fail("two input files, '%s' and '%s'; the program's arguments go after '--'",
                 flags->file, argv[i]);
        else
            flags->file = argv[i];
    }
    flags->run.arguments = argv + (i < argc ? i : argc - 1);
    flags->run.num_arguments = i < argc ? argc - i - 1 : 0;
    if (flags->store_info || flags->clear_store)
        exit(manage_store(flags));
    settle_defaults(flags);
}
