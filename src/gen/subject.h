/* A function that is to become a template: what its source says, then what its LLVM IR shows. */
#ifndef TJ_GEN_SUBJECT_H
#define TJ_GEN_SUBJECT_H

#include "gen/boundary.h"
#include "gen/util.h"
#include "ir/ir.h"
#include "target/gen/arch.h"

#include <llvm-c/Core.h>
#include <mlir-c/IR.h>

enum { MAX_OPERANDS = 64, MAX_INLINE_INSTRUCTIONS = 48, NO_ARGUMENT = -1 };

/* An argument that becomes a hole. */
typedef struct NumberArgument {
    int index; /* or NO_ARGUMENT */
    unsigned type_bits;
    int64_t min, max;
} NumberArgument;

typedef struct Subject {
    Buffer key;
    Buffer result_types; /* in MLIR's syntax */
    char symbol[24];     /* its name in LLVM, where a key might mean something else */
    const char *error;   /* why it gets no template */
    bool is_reference, is_branch, is_optional, must_be_inline, must_be_kernel;
    unsigned max_instructions;
    Buffer feature_names;      /* of `tjit.features` */
    NumberArgument numbers[2]; /* by HoleSource */
    int accumulator;           /* the argument best overwritten by the result, or NO_ARGUMENT */
    unsigned num_arguments, num_returned;
    uint8_t descriptor_words[MAX_OPERANDS]; /* of each argument that is a memref; else 0 */

    Boundary boundary;
    WideSet declared_clobbers; /* by its inline assembly */
    bool by_address;
    uint8_t widest; /* the widest vector Type among its operands, or else V128 */
    uint8_t effects;
    uint8_t num_inputs, num_results;
    uint8_t accumulator_input;
    uint8_t base_input;          /* the first pointer, or else 0 */
    uint8_t types[MAX_OPERANDS]; /* Type: inputs, then results */
} Subject;

/* Adds a Subject for each public function with a body, and renames the function. */
void tj_gen_collect_subjects(MlirModule module, Buffer *subjects);
void tj_gen_make_reference(Subject *subject);
/* Fills in the second half. */
void tj_gen_inspect_subject(Subject *subject, LLVMValueRef function, const Arch *arch,
                            Boundary boundary);
void tj_gen_make_by_address(Subject *subject);

/* The HoleSource of an argument that is a number; else NO_ARGUMENT. */
static inline int tj_gen_number_of_argument(const Subject *subject, unsigned argument)
{
    for (int source = HOLE_IMMEDIATE; source <= HOLE_DISPLACEMENT; source++)
        if (subject->numbers[source].index == (int)argument)
            return source;
    return NO_ARGUMENT;
}

static inline bool tj_gen_has_numbers(const Subject *subject)
{
    return subject->numbers[0].index != NO_ARGUMENT || subject->numbers[1].index != NO_ARGUMENT;
}

#endif
