/* Writes any name so that the reader of a format takes it as text. What comes out is UTF-8: a byte
 * that is no part of a character becomes U+FFFD. */
#ifndef TJ_CLI_RUN_QUOTE_H
#define TJ_CLI_RUN_QUOTE_H

#include <stdio.h>

void put_json_string(FILE *out, const char *text);
/* One cell. An apostrophe goes before what a spreadsheet would take for a formula or a number. */
void put_csv_text(FILE *out, const char *text);

#endif
