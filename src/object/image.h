/* A module's machine code, with all that is needed to link, unwind and describe it. */
#ifndef TJ_OBJECT_IMAGE_H
#define TJ_OBJECT_IMAGE_H

#include "ir/module.h"
#include "target/glue.h"

/* A hole that waits for an address: the symbol's, or that of a slot holding it, plus the addend.
 * Without `through_slot`, an external symbol is a function and its stub will do. */
typedef struct Relocation {
    uint32_t at;
    SymbolId symbol;
    int32_t addend;
    uint8_t kind; /* index into Target.hole_kinds */
    bool through_slot;
} Relocation;

/* The code from `at` to the next mark comes from one op. */
typedef struct CodeMark {
    uint32_t at;
    uint32_t source;
    const char *what; /* the template's key or the opcode's name; NULL for a jump table's data */
} CodeMark;

/* An exception from the call that returns to `at` goes to `landing`. */
typedef struct CallSite {
    uint32_t at, landing;
    PadId pad;
} CallSite;

typedef struct FrameRecord {
    SymbolId symbol;
    uint32_t body; /* where the prologue has been run */
    Frame frame;
    uint32_t first_site, end_site; /* in Image.call_sites, by address */
    uint32_t catch_table_at;       /* if it has any: where in Image.catch_tables its own starts */
    const FrameRules *rules;       /* in place of `frame`, for saved code */
} FrameRecord;

/* Symbol.code_offset says where each function starts. */
typedef struct Image {
    uint8_t *code;
    uint32_t code_bytes;
    uint32_t align_bytes; /* of where it is loaded */
    TJ_ARRAY(Relocation) relocations;
    TJ_ARRAY(CodeMark) marks;
    TJ_ARRAY(FrameRecord) frames; /* one for each function */
    TJ_ARRAY(CallSite) call_sites;
    SymbolId catch_tables; /* 0 if no function has call sites */
} Image;

/* 0 for a function that catches nothing. */
static inline SymbolId tj_personality_of(const Module *module, const Image *image,
                                         const FrameRecord *record)
{
    if (record->first_site == record->end_site)
        return 0;
    return module->exceptions.pads.at[image->call_sites.at[record->first_site].pad].personality;
}

#endif
