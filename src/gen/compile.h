/* Has LLVM compile subjects, many to a module. */
#ifndef TJ_GEN_COMPILE_H
#define TJ_GEN_COMPILE_H

#include "gen/decode.h"
#include "gen/draft.h"
#include "gen/generate.h"

#include <llvm-c/TargetMachine.h>

/* An inline trial ends by jumping to the first, or, if it is a branch, to either. */
#define NEXT_SYMBOL "tjit_next"
#define TAKEN_SYMBOL "tjit_taken"
/* Followed by the trial's index. */
#define TRIAL_PREFIX "tjit.trial."

/* Where the operands of an inline trial are. A result with an input's register is tied to it. */
typedef struct Plan {
    Register pins[MAX_INLINE_OPERANDS];
    WideSet kept; /* live across the op, so that LLVM leaves them alone */
    /* The inputs are defined in a block of their own. Otherwise LLVM's code is a little better, but
     * it may make a constant first, in a register that is about to be an input. */
    bool is_fenced;
} Plan;

/* One compilation of a subject. */
typedef struct Trial {
    const Subject *subject;
    bool is_kernel;
    Plan plan;
    int64_t numbers[2];
    Draft draft; /* the outcome: code, data and the holes that relocations show */
} Trial;

typedef struct Compiler {
    const Cpu *cpu;
    const Arch *arch;
    LLVMContextRef context;
    LLVMTargetMachineRef machine;
    LLVMModuleRef subjects;

    Scalable scalable;
    unsigned own_features; /* the FEATURE_ bits that its subjects ask for */
    bool is_widest;        /* see Arch.widest_features */
    Buffer features;       /* as LLVM spells them */
    Decoder *decoder;
    Decoder *streaming_decoder; /* knows only what is legal in streaming mode; or NULL */
    size_t capstone;            /* csh */
    Buffer error;               /* LLVM's first */
} Compiler;

/* `module` is in the llvm dialect. The compiler must be closed even if this fails. */
bool tj_compiler_open(Compiler *compiler, const GenerateOptions *options, MlirModule module,
                      unsigned features);
void tj_compiler_close(Compiler *compiler);

/* Fills in the draft of each Trial * in `queue`, and empties it. */
void tj_compile_trials(Compiler *compiler, Buffer *queue);

/* Fills in the mode and features of a finished template, and of the variants that follow it. */
void tj_compiler_note_needs(const Compiler *compiler, Template *first);

static inline void tj_queue_trial(Buffer *queue, Trial *trial)
{
    tj_buffer_add(queue, (const void *)&trial, sizeof(Trial *));
}

#endif
