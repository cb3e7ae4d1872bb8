/* What the runtime asks the generator, and what it gets back. The store keeps each answer under
 * the request's key, whose first line says what is wanted; gen/serve/serve.c lists the requests.
 *
 *   request:  Request | key | detail
 *   answer:   Answer | templates | Place... | text | at least ANSWER_PADDING zeros, to 8
 *
 * MLIR does not tell where an op lay in bytecode. So the text of an answer about such a program
 * ends with ANSWER_PADDING zeros and then *labels*: a line for each of its ops, as in
 * `linalg.matmul loc("query.sql":42:9)`. Offsets "in the program" are then offsets in the labels.
 */
#ifndef TJ_STORE_ANSWER_H
#define TJ_STORE_ANSWER_H

#include "base/options.h"
#include "template/template.h"

#include <string.h>

enum { ANSWER_PADDING = 64 };

/* A whole program's key is one of these, then flags, each with its NUL, another NUL, and the text.
 * The number is raised when stored rewritings would be wrong, which spares all other records. The
 * first keys had none, and no program starts with a digit. */
#define MODULE_KEY "module 2 "
#define LLVM_MODULE_KEY "llvm-" MODULE_KEY
/* For one that may have tensors, which answers under the keys above have bufferized. */
#define TENSOR_MODULE_KEY "module 3 "
#define LLVM_TENSOR_MODULE_KEY "llvm-" TENSOR_MODULE_KEY
/* Starts the key of an op that stands for a target's own instructions. The answer is the same for
 * every CPU of a level: templates, each with the features that it needs; or else ANSWER_TEXT with
 * the name of a feature that only a later level can have. */
#define MACHINE_KEY "machine "
#define PASSES_FLAG "--pass-pipeline="
#define STRICT_FLAG "--strict"

/* The detail helps to make the answer and does not change it, so it is no part of the key. */
typedef struct Request {
    uint32_t key_bytes, detail_bytes;
} Request;

typedef enum AnswerKind {
    ANSWER_TEMPLATE, /* a template; the text says how to call it */
    ANSWER_TEXT,     /* MLIR that stands for what was asked */
    ANSWER_DECLINED, /* this way cannot work, for the reason in the text: try a more general one */
    ANSWER_INVALID,  /* MLIR's diagnostic. This kind and the next are never kept */
    ANSWER_FAILED,
} AnswerKind;

/* The op at `rewritten` in the answer's text comes from the one at `original` in the program. */
typedef struct Place {
    uint32_t rewritten, original;
} Place;

typedef struct Answer {
    uint32_t size_bytes;
    uint16_t kind;   /* AnswerKind */
    uint16_t option; /* the Option that ends an error's text, for the runtime to put in its words */
    uint32_t template_bytes, num_places, text_bytes;
    uint32_t source; /* of an error: its offset in the program, or TJ_NO_SOURCE */
} Answer;
_Static_assert(sizeof(Answer) == 24, "stored format");

static inline const Template *tj_answer_template(const Answer *answer)
{
    return (const Template *)(answer + 1);
}

static inline const Place *tj_answer_places(const Answer *answer)
{
    return (const Place *)((const char *)(answer + 1) + answer->template_bytes);
}

static inline const char *tj_answer_text(const Answer *answer)
{
    return (const char *)(tj_answer_places(answer) + answer->num_places);
}

/* Of the text before any labels. */
static inline size_t tj_answer_text_length(const Answer *answer)
{
    return strlen(tj_answer_text(answer));
}

static inline uint64_t tj_answer_size(const Answer *answer)
{
    uint64_t size = sizeof *answer + (uint64_t)answer->template_bytes +
                    (uint64_t)answer->num_places * sizeof(Place) + answer->text_bytes;
    return (size + ANSWER_PADDING + 7) & ~(uint64_t)7;
}

#endif
