/* The names of values and blocks in text. */
#ifndef TJ_SYNTAX_NAMES_H
#define TJ_SYNTAX_NAMES_H

#include "lower/region.h"
#include "syntax/name_ids.h"

bool tj_names_init(Parser *p, size_t text_bytes);
NameId tj_parse_name(Parser *p); /* at `%` or `^`; 0 after an error */
bool tj_define_name(Parser *p, NameId name, const char *at, const TypedValue *values,
                    uint32_t count);
uint32_t tj_parse_label(Parser *p, bool is_entry); /* 0 after an error */
/* Returns the scope to close. */
uint32_t tj_open_scope(Parser *p, RegionCall *call);
bool tj_close_scope(Parser *p, const RegionCall *call, uint32_t scope);
/* That each name which was used early has been defined since. */
bool tj_check_forwards(Parser *p);

#endif
