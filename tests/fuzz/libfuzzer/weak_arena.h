/* Included before src/base/arena.c, so that faults.c can replace these. */
#pragma weak tj_arena_refill
#pragma weak tj_arena_reset
#pragma weak tj_arena_free
