/* Turns the runtime's draft of a listing into instructions, with Capstone and LLVM. */
#include "gen/listing.h"

#include <capstone/capstone.h>
#include <ctype.h>
#include <inttypes.h>
#include <llvm-c/Disassembler.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NOTE_COLUMN = 52, WORD_BYTES = 4 };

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

static LLVMDisasmContextRef open_llvm(const Arch *arch)
{
    arch->initialize_llvm();
    LLVMDisasmContextRef llvm = LLVMCreateDisasmCPUFeatures(
        arch->triple, "generic", arch->spelling_features, NULL, 0, NULL, NULL);
    if (llvm && arch->spells_in_second_syntax)
        LLVMSetDisasmOptions(llvm, LLVMDisassembler_Option_AsmPrinterVariant);
    return llvm;
}

static size_t spell_with_llvm(const Arch *arch, const uint8_t *bytes, size_t size_bytes,
                              uint64_t offset, char *text)
{
    static LLVMDisasmContextRef llvm; /* one run of the generator serves one target */
    if (!llvm)
        llvm = open_llvm(arch);
    size_t used = llvm ? LLVMDisasmInstruction(llvm, (uint8_t *)bytes, size_bytes, offset, text,
                                               MAX_SPELLED_BYTES)
                       : 0;
    if (!used)
        return 0;
    memmove(text, text + 1, strlen(text)); /* it starts with a tab */
    for (char *tab; (tab = strchr(text, '\t'));)
        *tab = ' ';
    return used;
}

size_t tj_gen_spell(const Arch *arch, size_t capstone, const uint8_t *bytes, size_t size_bytes,
                    uint64_t offset, char text[MAX_SPELLED_BYTES])
{
    cs_insn *read = NULL;
    size_t count = capstone ? cs_disasm(capstone, bytes, size_bytes, offset, 1, &read) : 0;
    size_t used = count && !arch->capstone_misreads(read->id, bytes)
                      ? 0
                      : spell_with_llvm(arch, bytes, size_bytes, offset, text);
    if (!used && count) {
        (void)snprintf(text, MAX_SPELLED_BYTES, "%s%s%s", read->mnemonic, *read->op_str ? " " : "",
                       read->op_str);
        used = read->size;
    }
    cs_free(read, count);
    return used;
}

static void print_run(const Arch *arch, csh capstone, Run run, bool is_code)
{
    while (run.size_bytes) {
        int column = printf("%8" PRIx64 ":  ", run.offset);
        char text[MAX_SPELLED_BYTES];
        size_t used =
            is_code ? tj_gen_spell(arch, capstone, run.bytes, run.size_bytes, run.offset, text) : 0;
        run.bytes += used;
        run.size_bytes -= used;
        run.offset += used;
        column += used ? printf("%s", text)
                       : print_bytes(&run, is_code ? arch->instruction_align : WORD_BYTES);
        print_notes(&run, column);
    }
}

int tj_gen_listing(const char *target)
{
    const Arch *arch = tj_gen_arch(target);
    csh capstone;
    if (!arch || !tj_gen_open_capstone(arch, &capstone)) {
        fprintf(stderr, "mlir-tjit-gen: error: cannot disassemble for '%s'\n", target);
        return EXIT_FAILURE;
    }
    char *line = NULL;
    size_t capacity = 0;
    const size_t prefix = strlen(".code ");
    while (getline(&line, &capacity, stdin) > 0) {
        bool is_code = strncmp(line, ".code ", prefix) == 0;
        if (is_code || strncmp(line, ".data ", prefix) == 0)
            print_run(arch, capstone, parse_run(line + prefix), is_code);
        else
            fputs(line, stdout);
    }
    free(line);
    cs_close(&capstone);
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
