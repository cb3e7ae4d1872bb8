/* The tables in which a personality routine finds a function's landing pads. */
#ifndef TJ_OBJECT_CATCH_TABLES_H
#define TJ_OBJECT_CATCH_TABLES_H

#include "object/image.h"

/* Sets Image.catch_tables, if there are call sites, and each FrameRecord.catch_table_at. */
bool tj_add_catch_tables(Module *module, Image *image, Arena *scratch);

#endif
