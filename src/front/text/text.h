/* Ops from text, in one pass. */
#ifndef TJ_FRONT_TEXT_TEXT_H
#define TJ_FRONT_TEXT_TEXT_H

#include "syntax/check.h"

/* Makes `p`, whose `l` and `at` are set, one that reads ops. */
bool tj_begin_text(Parser *p, size_t text_bytes);
bool tj_read_op(Parser *p);
RegionReader tj_read_text_region;

#endif
