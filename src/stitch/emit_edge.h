/* Takes the register cache along an edge, into the state that its target starts with. */
#ifndef TJ_STITCH_EMIT_EDGE_H
#define TJ_STITCH_EMIT_EDGE_H

#include "stitch/emit.h"

/* Lists the moves that the edge needs, and returns its target's position. */
uint32_t tj_edge_collect(Stitcher *s, const Edge *edge);
/* The label to branch to: `position`, or a detour that makes the listed moves first. */
uint32_t tj_edge_label(Stitcher *s, uint32_t position, Value op);
/* Makes the listed moves at once, if the cache can keep every value for the block's other edge. */
bool tj_edge_move_now(Stitcher *s);
/* Writes the moves of the block's last edge, and a jump if it needs one. */
void tj_edge_follow(Stitcher *s, const Edge *edge);

#endif
