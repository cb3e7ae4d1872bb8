/* Finds where an op ends without knowing its syntax. */
#ifndef TJ_SYNTAX_EXTENT_H
#define TJ_SYNTAX_EXTENT_H

#include "syntax/lex.h"

/* The end of the token at `at`. A value takes its `#k` along, and `->` is one token. */
const char *tj_token_end(const char *at);
/* The first token after the brackets that open at `at`. */
const char *tj_after_brackets(const char *at);

/* The name of the op that starts at `at`, before or after its results, without quotes. Empty if no
 * op starts there. */
Text tj_op_name_at(const char *at);
/* The first token after the op that starts at `at`, and after its location. */
const char *tj_op_end(const char *at);

/* Whether the `{` at `at` surely opens a region, and not a dictionary. */
bool tj_opens_region(const char *at);

#endif
