/* Turns the runtime's draft of a listing into instructions, with Capstone. */
#include "gen/listing.h"

#include <capstone/capstone.h>
#include <ctype.h>
#include <inttypes.h>
#include <llvm-c/Disassembler.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NOTE_COLUMN = 52, WORD_BYTES = 4 };

typedef struct Decoder {
    const Arch *arch;
    csh capstone;
    cs_insn *instruction;
} Decoder;

/* What is left of one line. */
typedef struct Run {
    const uint8_t *bytes;
    size_t size_bytes;
    uint64_t offset;
    const char *notes;
} Run;

/* Decodes the bytes over their own digits. */
static Run parse_run(char *text)
{
    char *at;
    Run run = {.offset = strtoull(text, &at, 16), .bytes = (uint8_t *)text};
    for (at += *at == ' '; isxdigit((unsigned char)at[0]) && at[1]; at += 2)
        text[run.size_bytes++] = (char)strtoul((char[]){at[0], at[1], '\0'}, NULL, 16);
    run.notes = at;
    return run;
}

/* Ends the line with the notes for everything before the run's offset. */
static void print_notes(Run *run, int column)
{
    for (const char *mark = "; "; *run->notes == '\t'; mark = "", column = NOTE_COLUMN) {
        char *note;
        if (strtoull(run->notes + 1, &note, 16) >= run->offset)
            break;
        note += *note == ' ';
        int length = (int)strcspn(note, "\t\n");
        printf("%*s%s%.*s", column < NOTE_COLUMN ? NOTE_COLUMN - column : 1, "", mark, length,
               note);
        run->notes = note + length;
    }
    putchar('\n');
}

static int print_bytes(Run *run, size_t limit)
{
    int width = printf(".byte");
    for (size_t i = 0; i < limit && run->size_bytes; i++, run->size_bytes--, run->offset++)
        width += printf("%s 0x%02x", i ? "," : "", *run->bytes++);
    return width;
}

bool tj_gen_spell(const Arch *arch, const uint8_t *instruction, char text[MAX_SPELLED_BYTES])
{
    static LLVMDisasmContextRef llvm; /* one run of the generator serves one target */
    if (!llvm && arch->spelling_features) {
        arch->initialize_llvm();
        llvm = LLVMCreateDisasmCPUFeatures(arch->triple, "generic", arch->spelling_features, NULL,
                                           0, NULL, NULL);
    }
    if (!llvm || !LLVMDisasmInstruction(llvm, (uint8_t *)instruction, arch->instruction_align, 0,
                                        text, MAX_SPELLED_BYTES))
        return false;
    memmove(text, text + 1, strlen(text)); /* it starts with a tab */
    for (char *tab; (tab = strchr(text, '\t'));)
        *tab = ' ';
    return true;
}

static bool is_for_llvm(const Decoder *decoder, Run run)
{
    const Arch *arch = decoder->arch;
    return arch->spelling_features && run.size_bytes >= arch->instruction_align &&
           (!cs_disasm_iter(decoder->capstone, &run.bytes, &run.size_bytes, &run.offset,
                            decoder->instruction) ||
            arch->capstone_misreads(decoder->instruction->id));
}

static int print_spelled(const Arch *arch, Run *run, const char *text)
{
    run->bytes += arch->instruction_align;
    run->size_bytes -= arch->instruction_align;
    run->offset += arch->instruction_align;
    return printf("%s", text);
}

static void print_run(const Decoder *decoder, Run run, bool is_code)
{
    const cs_insn *instruction = decoder->instruction;
    while (run.size_bytes) {
        int column = printf("%8" PRIx64 ":  ", run.offset);
        char text[MAX_SPELLED_BYTES];
        if (is_code && is_for_llvm(decoder, run) && tj_gen_spell(decoder->arch, run.bytes, text))
            column += print_spelled(decoder->arch, &run, text);
        else if (is_code && cs_disasm_iter(decoder->capstone, &run.bytes, &run.size_bytes,
                                           &run.offset, decoder->instruction))
            column += printf("%s%s%s", instruction->mnemonic, *instruction->op_str ? " " : "",
                             instruction->op_str);
        else
            column += print_bytes(&run, is_code ? decoder->arch->instruction_align : WORD_BYTES);
        print_notes(&run, column);
    }
}

int tj_gen_listing(const char *target)
{
    const Arch *arch = tj_gen_arch(target);
    Decoder decoder = {.arch = arch};
    if (!arch || cs_open((cs_arch)arch->capstone_arch, (cs_mode)arch->capstone_mode,
                         &decoder.capstone) != CS_ERR_OK) {
        fprintf(stderr, "mlir-tjit-gen: error: cannot disassemble for '%s'\n", target);
        return EXIT_FAILURE;
    }
    decoder.instruction = cs_malloc(decoder.capstone);
    char *line = NULL;
    size_t capacity = 0;
    const size_t prefix = strlen(".code ");
    while (getline(&line, &capacity, stdin) > 0) {
        bool is_code = strncmp(line, ".code ", prefix) == 0;
        if (is_code || strncmp(line, ".data ", prefix) == 0)
            print_run(&decoder, parse_run(line + prefix), is_code);
        else
            fputs(line, stdout);
    }
    free(line);
    cs_free(decoder.instruction, 1);
    cs_close(&decoder.capstone);
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
