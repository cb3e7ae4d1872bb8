/* Follows LLVM's conventions: one dash or two, and a value after `=` or in the next word. */
#include "flags.h"

#include "report.h"
#include "store.h"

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
    const char *help; /* NULL for another spelling */
} Flag;

static void show_help(Parser *parser, void *field, const char *value);

static void show_version(Parser *parser, void *field, const char *value)
{
    (void)parser, (void)field, (void)value;
    printf("mlir-tjit %s, for MLIR 22 on %s\n", tjit_version(), tjit_host_target());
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

static char *join(const char *prefix, const char *text, size_t length)
{
    size_t size_bytes = strlen(prefix) + length + 1;
    char *copy = resize(NULL, size_bytes);
    snprintf(copy, size_bytes, "%s%.*s", prefix, (int)length, text);
    return copy;
}

static void append(Strings *strings, const char *text)
{
    strings->at = resize((void *)strings->at, (strings->count + 1) * sizeof *strings->at);
    strings->at[strings->count++] = text;
}

static void take_list(Parser *parser, void *field, const char *value)
{
    (void)parser;
    for (size_t length; *value; value += length + (value[length] == ',')) {
        length = strcspn(value, ",");
        if (length)
            append(field, join("", value, length));
    }
}

static void take_extension(Parser *parser, void *field, const char *value)
{
    char prefix[64];
    snprintf(prefix, sizeof prefix, "--%.*s=", (int)parser->name_length, parser->name);
    append(field, join(prefix, value, strlen(value)));
}

/* Of several levels, mlir-runner takes the lowest. */
static void take_level(Parser *parser, void *field, const char *value)
{
    tjit_level *level = field;
    tjit_level named = (tjit_level)(TJIT_O0 + parser->name[1] - '0');
    if (is_true(parser, value) && (!*level || named < *level))
        *level = named;
}

static void take_result(Parser *parser, void *field, const char *value)
{
    if (!is_one_of(value, strlen(value), "void i32 i64 f32 f64 exit"))
        fail("unsupported function type '%s'; use void, i32, i64, f32, f64 or exit", value);
    take_text(parser, field, value);
}

static void take_target(Parser *parser, void *field, const char *value)
{
    if (is_one_of(value, strlen(value), "x86-64 amd64"))
        value = "x86_64";
    take_text(parser, field, strcmp(value, "arm64") == 0 ? "aarch64" : value);
}

/* Templates come in whole CPU levels, so removing any feature of the higher selects the lower. */
static void take_features(Parser *parser, void *field, const char *value)
{
    (void)parser;
    for (size_t length; *value; value += length + (value[length] == ',')) {
        length = strcspn(value, ",");
        if (*value == '-' && is_one_of(value + 1, length - 1,
                                       "avx avx2 bmi bmi2 cx16 f16c fma lzcnt movbe popcnt sse3 "
                                       "sse4.1 sse4.2 ssse3 xsave"))
            *(bool *)field = true;
    }
}

static void take_dumps(Parser *parser, void *field, const char *value)
{
    if (!is_one_of(value, strlen(value), "ir asm ir,asm asm,ir"))
        fail("'%s': there is no dump '%s'; use ir or asm", parser->word, value);
    *(uint32_t *)field |=
        (strstr(value, "ir") ? TJIT_DUMP_IR : 0) | (strstr(value, "asm") ? TJIT_DUMP_ASM : 0);
}

static void take_count(Parser *parser, void *field, const char *value)
{
    char *end;
    long count = strtol(value, &end, 10);
    if (*end || count < 1)
        fail("'%s': '%s' is not a count of 1 or more", parser->word, value);
    *(long *)field = count;
}

#define FIELD(name) offsetof(Flags, name)

// clang-format off
static const Flag table[] = {
    {"e", "NAME", take_text, FIELD(entry), "the function to call (default: main)"},
    {"entry-point-result", "TYPE", take_result, FIELD(entry_result), "void, i32, i64, f32, f64, or exit (default: by signature)"},
    {"shared-libs", "A,B", take_list, FIELD(libraries), "libraries that supply external symbols"},
    {"O0", NULL, take_level, FIELD(level), "compile fastest, with no passes"},
    {"O1", NULL, take_level, FIELD(level), "run the linear-time passes (default)"},
    {"O2", NULL, take_level, FIELD(level), "run every pass"},
    {"O3", NULL, take_level, FIELD(level), "the same as -O2"},
    {"store", "DIR", take_text, FIELD(store), "where generated templates are kept"},
    {"store-info", NULL, take_switch, FIELD(store_info), "describe the store, and run nothing"},
    {"clear-store", NULL, take_switch, FIELD(clear_store), "empty the store, and run nothing"},
    {"no-generate", NULL, take_switch, FIELD(no_generate), "never start the generator"},
    {"templates", "FILE", take_list, FIELD(packs), "a pack from mlir-tjit-gen --pack, or MLIR that defines ops"},
    {"load-dialect-plugin", "FILE", take_extension, FIELD(extensions), "an MLIR dialect plug-in for the generator"},
    {"load-pass-plugin", "FILE", take_extension, FIELD(extensions), "an MLIR pass plug-in for the generator"},
    {"pass-pipeline", "PASSES", take_extension, FIELD(extensions), "the passes that lower a plug-in's dialect"},
    {"compile-only", NULL, take_switch, FIELD(compile_only), "do not run the program"},
    {"gdb", NULL, take_switch, FIELD(gdb), "give GDB function names and source lines"},
    {"perf-map", NULL, take_switch, FIELD(perf_map), "give perf function names, in /tmp/perf-PID.map"},
    {"target", "NAME", take_target, FIELD(target), "x86_64 or aarch64 (default: this machine)"},
    {"march", "NAME", take_target, FIELD(target), "the same as --target"},
    {"cpu", "NAME", take_text, FIELD(cpu), "x86-64, x86-64-v3, or generic for AArch64"},
    {"mcpu", "NAME", take_text, FIELD(cpu), NULL},
    {"mattr", "+A,-B", take_features, FIELD(wants_baseline), "removing an x86-64-v3 feature selects --cpu=x86-64"},
    {"no-implicit-module", NULL, take_switch, FIELD(no_implicit_module), "the input must be one module"},
    {"link-nested-modules", NULL, take_nothing, 0, "accepted: nested modules are always linked"},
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
    puts("Compile an MLIR program and run it.\n\nusage: mlir-tjit [FILE|-] [flags] [-- ARGS]\n");
    for (const Flag *flag = table; flag->name; flag++) {
        if (!flag->help)
            continue;
        int width = printf("  %s%s%s%s", strlen(flag->name) > 2 ? "--" : "-", flag->name,
                           flag->value_name ? "=" : "", flag->value_name ? flag->value_name : "");
        printf("%*s%s\n", 30 - width, "", flag->help);
    }
    exit(EXIT_SUCCESS);
}

/* Returns how many further words it took. */
static int take_flag(Flags *flags, char **words)
{
    Parser parser = {.word = words[0]};
    parser.name = parser.word + (parser.word[1] == '-' ? 2 : 1);
    parser.name_length = strcspn(parser.name, "=");
    const Flag *flag = table;
    while (flag->name && !is_one_of(parser.name, parser.name_length, flag->name))
        flag++;
    if (!flag->name) {
        warn("ignoring the unknown flag '%s'", parser.word);
        return 0;
    }
    const char *value =
        parser.name[parser.name_length] ? parser.name + parser.name_length + 1 : NULL;
    bool takes_next = flag->value_name && !value;
    if (takes_next && !words[1])
        fail("'%s' needs a value: %s=%s", parser.word, parser.word, flag->value_name);
    flag->take(&parser, (char *)flags + flag->field, takes_next ? words[1] : value);
    return takes_next;
}

static void settle_defaults(Flags *flags)
{
    if (!flags->file)
        flags->file = "-";
    if (!flags->target)
        flags->target = tjit_host_target();
    if (flags->wants_baseline && !flags->cpu && strcmp(flags->target, "x86_64") == 0)
        flags->cpu = "x86-64";
    if (flags->dump_object_file)
        flags->dumps |= TJIT_DUMP_OBJECT;
    if (flags->dump_object_file && !flags->object_filename)
        flags->object_filename = join(flags->file, ".o", strlen(".o"));
    if (flags->dumps && strcmp(flags->target, tjit_host_target()) != 0)
        flags->compile_only = true;
    if (!flags->entry && !flags->compile_only)
        flags->entry = "main";
}

void parse_flags(Flags *flags, int argc, char **argv)
{
    *flags = (Flags){.repeat = 1};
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
    flags->arguments = argv + (i < argc ? i : argc - 1);
    flags->num_arguments = i < argc ? argc - i - 1 : 0;
    if (flags->store_info || flags->clear_store)
        exit(manage_store(flags));
    settle_defaults(flags);
}
