/* Arrays of any rank and strides, and the types that a function gives them. */
#ifndef TJ_CLI_RUN_ARRAY_H
#define TJ_CLI_RUN_ARRAY_H

#include "cli/run/element.h"

#define DYNAMIC INT64_MIN /* `?` as a size, stride or offset */

enum { MAX_RANK = 64, SHAPE_TEXT_BYTES = 160, DATA_ALIGN_BYTES = 64 };

typedef struct Array {
    const Element *element;
    int rank;
    int64_t shape[MAX_RANK];
    int64_t strides[MAX_RANK]; /* in elements */
    char *data;                /* the element whose indices are all 0 */
} Array;

typedef enum Form { FORM_SCALAR, FORM_RANKED, FORM_UNRANKED } Form;

/* Of a parameter or a result. */
typedef struct EntryType {
    Form form;
    Array pattern;  /* with no data; its sizes and strides may be DYNAMIC */
    int64_t offset; /* likewise */
} EntryType;

/* From MLIR's spelling. False for any but a scalar or memref of an Element. */
bool parse_type(const char *spelling, EntryType *type);
/* The 64-bit words of a memref's descriptor. */
size_t descriptor_words(const EntryType *type);

/* Passes `4x?x`, leaving the rank and shape in `array`. */
bool parse_shape(const char **text, Array *array);
/* As `4x?xf32`. Returns `text`. */
char *format_shape(const Array *array, char text[SHAPE_TEXT_BYTES]);

/* DYNAMIC if a size is, or if no memory could hold the array. */
int64_t count_elements(const Array *array);
void set_row_major(Array *array);
bool is_row_major(const Array *array);
/* Gives the array row-major strides and zeroed memory. */
void allocate_array(Array *array);
/* Zeroed, aligned for any vector, and never freed. */
char *allocate_data(size_t size_bytes);

/* Gives `array` the rank of `pattern`, if their shapes differ only in sizes of 1. */
bool match_shape(Array *array, const Array *pattern);

/* Visits the elements in row-major order: for (Walk w = start_walk(a); w.at; step_walk(&w)) */
typedef struct Walk {
    const Array *array;
    char *at;
    int64_t indices[MAX_RANK];
} Walk;

Walk start_walk(const Array *array);
/* Returns how many of the innermost dimensions came to their end. */
int step_walk(Walk *walk);
/* As `[1, 2]`. Returns `text`. */
char *format_indices(const Walk *walk, char text[SHAPE_TEXT_BYTES]);

/* Between arrays of one shape. Ends the command at a value that `to` cannot hold exactly; `what`
 * names the source for that message. */
void copy_array(const Array *to, const Array *from, const char *what);

#endif
