/* Finds and proves the holes for a subject's immediate and displacement. */
#ifndef TJ_GEN_NUMBERS_H
#define TJ_GEN_NUMBERS_H

#include "gen/compile.h"

enum { NUM_SAMPLES = 3 };

/* The subject for one band of each of its numbers. */
typedef struct Variant {
    const Band *bands[2];       /* NULL for a number that it lacks */
    Trial samples[NUM_SAMPLES]; /* the first one's draft becomes the template */
} Variant;

typedef struct NumberSearch {
    Variant *variants, *end;
} NumberSearch;

/* Lists the variants, and gives typical numbers for choosing a plan. False if there are none. */
bool tj_numbers_start(const Arch *arch, const Subject *subject, NumberSearch *search,
                      int64_t typical[2]);
/* Three steps, with a compilation of the queue between them. The last appends the chain of
 * templates to `out`; it adds nothing if no variant was proved. */
void tj_numbers_try(NumberSearch *search, const Plan *plan, Buffer *queue);
void tj_numbers_confirm(const Compiler *compiler, NumberSearch *search, Buffer *queue);
void tj_numbers_finish(const Compiler *compiler, NumberSearch *search, Buffer *out);
void tj_numbers_free(NumberSearch *search);

#endif
