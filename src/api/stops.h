/* The function that a failed check calls, and its messages. */
#ifndef TJ_API_STOPS_H
#define TJ_API_STOPS_H

#include "base/source_map.h"
#include "lower/stop.h"

/* Call it after the passes, so that no place is sought for a check that they have removed. */
bool tj_define_stops(Module *module, const ReadResult *read, SourceMap *map, Arena *scratch);

#endif
