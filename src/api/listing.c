/* The runtime has no disassembler. It drafts the listing with each run of code as one line,
 *
 *     .code OFFSET BYTES <tab> OFFSET NOTE <tab> OFFSET NOTE ...        (numbers in hexadecimal)
 *
 * and `mlir-tjit-gen --listing` replaces those lines with instructions. */
#include "api/listing.h"

#include "base/fd.h"

#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_OP_BYTES = 120 };

typedef struct Label {
    uint32_t at;
    SymbolId symbol;
} Label;

typedef TJ_ARRAY(Label) Labels;

typedef struct Draft {
    FILE *file;
    Origins *origins;
    const Module *module;
    const Image *image;
    Labels functions, references; /* each in order of address */
    uint32_t next_reference;
} Draft;

static int compare_labels(const void *left, const void *right)
{
    uint32_t a = ((const Label *)left)->at;
    uint32_t b = ((const Label *)right)->at;
    return (a > b) - (a < b);
}

static void sort_labels(const Labels *labels)
{
    if (labels->count)
        qsort(labels->at, labels->count, sizeof(Label), compare_labels);
}

static bool index_module(Draft *draft, Arena *scratch)
{
    const Module *module = draft->module;
    for (SymbolId id = 1; id < module->symbols.count; id++) {
        const Symbol *symbol = &module->symbols.at[id];
        if (symbol->code_bytes)
            (void)TJ_PUSH(scratch, draft->functions, (Label){symbol->code_offset, id});
    }
    for (uint32_t i = 0; i < draft->image->relocations.count; i++) {
        const Relocation *relocation = &draft->image->relocations.at[i];
        (void)TJ_PUSH(scratch, draft->references, (Label){relocation->at, relocation->symbol});
    }
    sort_labels(&draft->functions);
    sort_labels(&draft->references);
    return !tj_failed(module->diag);
}

/* Up to the end of a line, and with nothing that the disassembler would misread. */
static void write_text(FILE *file, const char *text, size_t length)
{
    for (size_t i = 0; i < length && i < MAX_OP_BYTES && text[i] != '\n'; i++)
        fputc((unsigned char)text[i] < ' ' ? ' ' : text[i], file);
}

static void write_op(const Draft *draft, uint32_t source)
{
    SourceMap *map = &draft->origins->map;
    Text text = draft->origins->program;
    SourcePlace place = tj_find_source(map, source);
    if (!place.text_line && !place.file && !place.op_length)
        return;
    fputs("; ", draft->file);
    if (place.text_line) {
        fprintf(draft->file, "%u:%u  ", place.text_line, place.text_column);
        write_text(draft->file, text.at + source, text.length - source);
    } else {
        if (place.file) {
            const char *file = map->files.at[place.file - 1];
            write_text(draft->file, file, strlen(file));
            fprintf(draft->file, ":%u:%u  ", place.line, place.column);
        }
        write_text(draft->file, place.op, place.op_length);
    }
    fputc('\n', draft->file);
}

static void write_note(FILE *file, uint32_t at, const char *prefix, const char *note)
{
    fprintf(file, "\t%x %s", at, prefix);
    write_text(file, note, strlen(note));
}

/* `what` is NULL for data. */
static void write_run(Draft *draft, uint32_t start, uint32_t end, const char *what)
{
    fprintf(draft->file, "%s %x ", what ? ".code" : ".data", start);
    for (uint32_t at = start; at < end; at++)
        fprintf(draft->file, "%02x", draft->image->code[at]);
    if (what && *what)
        write_note(draft->file, start, "", what);
    for (; draft->next_reference < draft->references.count; draft->next_reference++) {
        const Label *reference = &draft->references.at[draft->next_reference];
        if (reference->at >= end)
            break;
        const char *name = draft->module->symbols.at[reference->symbol].name;
        write_note(draft->file, reference->at, *name ? "@" : "constant", name);
    }
    fputc('\n', draft->file);
}

static void write_function(Draft *draft, uint32_t start, uint32_t end, uint32_t *next_mark)
{
    const CodeMark *marks = draft->image->marks.at;
    uint32_t num_marks = draft->image->marks.count;
    CodeMark mark = {start, TJ_NO_SOURCE, ""};
    uint32_t shown = TJ_NO_SOURCE;
    for (uint32_t at = start; at < end;) {
        for (; *next_mark < num_marks && marks[*next_mark].at <= at; ++*next_mark)
            if (marks[*next_mark].at == at)
                mark = marks[*next_mark];
        uint32_t stop =
            *next_mark < num_marks && marks[*next_mark].at < end ? marks[*next_mark].at : end;
        if (mark.source != shown)
            write_op(draft, shown = mark.source);
        write_run(draft, at, stop, mark.what);
        at = stop;
    }
}

static void write_draft(Draft *draft)
{
    uint32_t next_mark = 0;
    for (uint32_t i = 0; i < draft->functions.count; i++) {
        const Label *function = &draft->functions.at[i];
        const Symbol *symbol = &draft->module->symbols.at[function->symbol];
        fputs(i ? "\n" : "", draft->file);
        write_text(draft->file, symbol->name, symbol->name_length);
        fputs(":\n", draft->file);
        write_function(draft, function->at, function->at + symbol->code_bytes, &next_mark);
    }
}

static FILE *open_temporary(void)
{
    int descriptor = tj_fd_memory_file("tjit-listing");
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w+");
    if (!file && descriptor >= 0)
        close(descriptor);
    return file;
}

static bool disassemble(tjit_context *context, FILE *draft, FILE *listing)
{
    const char *path = tj_store_generator_path(context->store, &context->diag);
    posix_spawn_file_actions_t actions;
    if (!path)
        return false;
    char *const arguments[] = {(char *)path, "--listing", (char *)context->target->name, NULL};
    pid_t process;
    posix_spawn_file_actions_init(&actions);
    int error = posix_spawn_file_actions_adddup2(&actions, fileno(draft), STDIN_FILENO);
    if (!error)
        error = posix_spawn_file_actions_adddup2(&actions, fileno(listing), STDOUT_FILENO);
    if (!error)
        error = posix_spawn(&process, path, &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    int status = 0;
    while (!error && waitpid(process, &status, 0) < 0 && errno == EINTR)
        ;
    return (!error && !status) ||
           tj_fail(&context->diag, TJIT_ERR_GENERATOR, TJ_NO_SOURCE,
                   "%s did not disassemble the code (%s); check that it is installed", path,
                   error ? strerror(error) : "it failed");
}

static bool cannot_write(tjit_context *context)
{
    return tj_fail(&context->diag, TJIT_ERR_SYSTEM, TJ_NO_SOURCE, "cannot write the listing: %m");
}

static bool deliver(tjit_context *context, FILE *draft, FILE *listing, PrintSink *sink, void *user)
{
    if (!context->may_generate) {
        tj_context_warn(context,
                        "only the generator can disassemble, so the code is left as bytes");
        listing = draft;
    } else if (!disassemble(context, draft, listing)) {
        return false;
    }
    if (fseek(listing, 0, SEEK_SET) != 0)
        return cannot_write(context);
    char buffer[4096];
    for (size_t length; (length = fread(buffer, 1, sizeof buffer, listing));)
        sink(user, buffer, length);
    return true;
}

bool tj_write_listing(tjit_context *context, Origins *origins, const Module *module,
                      const Image *image, PrintSink *sink, void *user)
{
    Draft draft = {.origins = origins, .module = module, .image = image};
    if (!index_module(&draft, &context->scratch))
        return false;
    draft.file = open_temporary();
    FILE *listing = open_temporary();
    if (draft.file && listing)
        write_draft(&draft);
    bool done = draft.file && listing && !tj_failed(module->diag) && fflush(draft.file) == 0 &&
                        fseek(draft.file, 0, SEEK_SET) == 0
                    ? deliver(context, draft.file, listing, sink, user)
                    : cannot_write(context);
    if (draft.file)
        fclose(draft.file);
    if (listing)
        fclose(listing);
    return done;
}
