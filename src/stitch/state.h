/* What the stitcher's phases share while they work on one function.
 *
 *   blocks     order them and guess how often each runs
 *   select     backwards: choose templates, fuse ops, drop dead ones, link each use to the next
 *   liveness   find the values that are live into and out of each block
 *   homes      choose where those values are at each join
 *   emit       forwards: take registers from the cache, copy and patch
 *
 * Only joins have a planned state. Elsewhere the cache does as it likes, a block with one
 * predecessor inherits what it finds, and an edge into a join moves values to their homes.
 * A live value that is in no register is in its spill slot, or is floating and can be made again.
 */
#ifndef TJ_STITCH_STATE_H
#define TJ_STITCH_STATE_H

#include "ir/cfg.h"
#include "stitch/forms.h"
#include "target/glue.h"

/* Value 0 stands for the frame pointer wherever an instruction uses it. */
enum { FRAME = 0 };

enum {
    VALUE_FLOATING = 1,
    VALUE_CROSSES_CALL = 2,
    VALUE_IN_MEMORY = 4, /* stored as soon as it is made, and in no set of live values */
    VALUE_COUNTED = 8,   /* in its block's pressure */
    VALUE_LIVE_OUT = 16, /* of the block being emitted, if that block defines or reads it */
    VALUE_PASSED = 32,   /* a parameter that is used, so that edges must pass it */
};

/* A value's bit in the sets of live values. Values whose lives are far apart share one. */
typedef uint8_t Track;
typedef uint64_t TrackSet;
enum {
    NO_TRACK = 0,        /* in no set */
    CONSTANT_TRACK = 63, /* of all the floating values that hot loops keep in registers */
    NUM_TRACKS
};
#define TRACK_BIT(track) ((TrackSet)1 << (track))

/* Instructions are selected last to first, so of two the one with the higher index runs first. */
typedef struct ValueState {
    uint32_t next_use; /* index of an instruction; 0 when its block has no more */
    uint32_t global;   /* index into Stitcher.globals; 0 if it stays within one block */
    int32_t slot;      /* spill slot's offset from the frame pointer; 0 until it needs one */
    Register reg;
    Register home; /* where it will be wanted */
    uint8_t flags;
    uint8_t type;
} ValueState;

/* A register or spill slot, during a parallel move. */
typedef struct Location {
    uint32_t readers;
    uint32_t writer; /* index of a move, plus one */
} Location;

/* A value that is used outside its block, a parameter, or a floating value used in a loop. */
typedef struct Global {
    Value value;
    uint32_t def_position;
    uint32_t last_position; /* it is live in no later block; 0 if only its own block uses it */
    uint32_t next_defined;  /* list from Stitcher.first_defined, by def_position */

    uint32_t web;        /* union-find over parameters and their arguments */
    uint32_t candidate;  /* while one loop is planned */
    uint32_t slot_owner; /* the global whose spill slot and location it has, mostly itself */
    float weight;        /* loads and stores saved by having a register */
    float call_cost;     /* reloads caused by having one that calls destroy */
    Location location;
    Register web_home;
    Register home;       /* at joins outside hot loops */
    Register param_home; /* of a parameter, at its own block */
    bool keeps_slot;     /* its slot is kept valid at joins, so that giving up a register is free */
} Global;

/* A block uses a global that it does not define. */
typedef struct Read {
    Value value;
    uint32_t first_use;
} Read;

/* A value that is in a register at the start of a block, and is not one of its parameters. */
typedef struct Resident {
    Value value;
    Register reg;
    bool is_dirty; /* not in its slot too */
} Resident;

typedef struct BlockState {
    const Block *block;
    uint32_t first_insn, last_insn; /* first_insn >= last_insn, which is the terminator */
    uint32_t first_read, end_read;
    uint32_t first_resident, end_resident;
    TrackSet live_in, live_out; /* live_in leaves out the block's parameters */

    uint32_t loop;
    float frequency;
    RegisterSet clobbers;
    RegisterSet planned; /* at a join, the homes; elsewhere those of the joins that come next */
    uint8_t pressure[2]; /* the most short-lived values at once: general, then vector */
    bool is_join, has_calls, passes_args;
    bool in_hot_loop;     /* an innermost loop without calls, whose homes are planned apart */
    uint8_t upper_halves; /* see wide.h */
} BlockState;

typedef struct Use {
    Value value;
    uint32_t next; /* what the value's next_use becomes */
} Use;

typedef struct Insn {
    const Template *template; /* NULL for glue, which goes by the op's opcode */
    const Stencil *stencil;   /* of a form */
    int64_t immediate;
    int32_t displacement;
    Form form;
    Value op;
    uint32_t first_use;
    uint32_t num_uses;
    uint8_t shape; /* as Stencil.shape */
    bool commutes;
    bool far_base;    /* the displacement is too long for the template, and is added beforehand */
    uint8_t base_use; /* which use that concerns */
} Insn;

/* One end of a move: a register, or where a value is when it is in none. */
typedef struct MoveEnd {
    Value value;
    Register reg;
} MoveEnd;

typedef struct Move {
    MoveEnd to, from;
    bool is_done;
} Move;

/* The moves of an edge that is taken by a branch, kept for after the last block. */
typedef struct Detour {
    uint32_t first_move, num_moves;
    uint32_t position;
    Value op;
} Detour;

/* Labels are block positions, then detours. */
typedef struct Fixup {
    uint32_t at;
    uint32_t label;
    int32_t addend;
    uint8_t kind;
    bool is_table_entry; /* eight bytes that get label + addend */
} Fixup;

typedef struct Modes Modes;

enum { NUM_REPEATED = 16 };

typedef struct Stitcher {
    Module *module;
    const Target *target;
    const Glue *glue;
    FormCache *forms;
    Image *image;
    StitchOptions options;
    RegisterSet allocatable;
    RegisterSet classes[NUM_TYPES]; /* the registers that can hold each type */
    uint8_t *at, *limit, *end;      /* within image->code; the limit is lower for an island */
    Type word;                      /* whose templates compare, select and mask an I32 */
    bool has_far_data;              /* some may lie beyond the reach of a relative address */
    uint8_t far_reach_log2;         /* branches that reach no further than this go through a jump */
    Location registers[NUM_REGISTERS];
    Value owner[NUM_REGISTERS];
    Glue wide_glue;
    struct Repeated {
        int64_t bits;
        SymbolId data;
    } repeated[NUM_REPEATED]; /* the module's recent constants in memory */

    /* From here on, all starts at zero for each function. */
    Arena *arena;
    const Function *function;
    const Op *ops;
    Modes *modes;         /* see modes.h */
    uint32_t types;       /* a bit for each that the function has */
    const WideGlue *wide; /* NULL unless some of them need it; see wide.h */
    Cfg cfg;
    BlockState *blocks; /* by position in cfg.order */
    ValueState *values;
    int32_t *slot_offsets; /* by IR slot; 0 until used */
    Insn *insns;
    Use *uses;
    uint32_t num_insns, num_uses;
    TJ_ARRAY(Global) globals; /* entry 0 is unused */
    uint32_t first_defined;
    Track *tracks; /* by value */
    TJ_ARRAY(Read) reads;
    TJ_ARRAY(Resident) residents;
    Frame frame;
    bool needs_varargs, returns_twice;
    bool is_tiled;          /* as its symbol */
    bool rewrites_incoming; /* a tail call has stack arguments */
    bool passes_on_stack;
    int32_t varargs_offset;
    int32_t incoming_slot; /* then it holds Glue.incoming_base */

    uint32_t position;     /* of the block being selected or emitted */
    uint32_t last_call;    /* while selecting: the nearest call ahead, or 0 */
    uint32_t *outer_loops; /* while selecting: for each loop, one that is known to lie around it */
    uint32_t pressure[2];

    bool is_cache_inherited; /* the next block starts with the cache as it is */
    RegisterSet occupied, dirty;
    RegisterSet touched;                              /* ever written */
    RegisterSet avoid;                                /* homes at the coming joins */
    TJ_ARRAY(int32_t) free_slots[NUM_TYPES - TY_F64]; /* of 8 bytes, then for each wider type */
    TJ_ARRAY(Move) moves;
    uint32_t first_move; /* those before belong to detours */
    TJ_ARRAY(Detour) detours;
    TJ_ARRAY(Fixup) fixups;
    TJ_ARRAY(uint32_t) exits[2]; /* where room is left for an epilogue: returns, then tail calls */
    uint32_t *labels;
    uint32_t first_waiting; /* see islands.c: the oldest fix-up that may need one, plus one; or 0 */
} Stitcher;

bool tj_stitch_order_blocks(Stitcher *s);
void tj_stitch_select(Stitcher *s);
void tj_stitch_find_liveness(Stitcher *s);
void tj_stitch_plan_homes(Stitcher *s);
void tj_stitch_emit_blocks(Stitcher *s);

/* Sets the glue, and the registers that go with it. `masks` are taken from the vector class. */
void tj_stitch_use_glue(Stitcher *s, const Glue *glue, RegisterSet masks);
/* Returns an offset from the frame pointer, which is never 0. */
int32_t tj_stitch_frame_space(Stitcher *s, uint32_t size_bytes, uint32_t align_bytes);
/* Spill slots from here on lie above the stack pointer instead: see Frame.aligned_bytes. */
enum { ALIGNED_SLOTS = 1 << 30 };
/* Returns a spill slot for a wide vector. */
int32_t tj_stitch_aligned_space(Stitcher *s, uint32_t size_bytes);
/* Where an OP_SLOT points. */
int64_t tj_stitch_slot_offset(Stitcher *s, const Op *op);

/* A truncation shares its operand's register. */
static inline Value tj_stitch_resolve(const Stitcher *s, Value value)
{
    while (s->ops[value].code == OP_TRUNC)
        value = s->ops[value].a;
    return value;
}

/* Entry 0 for a value that is no global. */
static inline Global *tj_stitch_slot_owner(const Stitcher *s, Value value)
{
    return &s->globals.at[s->globals.at[s->values[value].global].slot_owner];
}

static inline uint32_t tj_stitch_position(const Stitcher *s, const Edge *edge)
{
    return s->cfg.blocks[edge->target].position;
}

/* A tail call's is longer, since sharing one jump would spoil its prediction. */
static inline uint32_t tj_stitch_exit_bytes(const Stitcher *s, bool is_tail_call)
{
    return (uint32_t)s->glue->epilogue_bytes << is_tail_call;
}

static inline bool tj_stitch_is_param(const Stitcher *s, Value value)
{
    return s->ops[value].code == OP_PARAM;
}

static inline const Edge *tj_stitch_edges(const Stitcher *s, const BlockState *block)
{
    return s->function->edges + block->block->first_edge;
}

static inline bool tj_type_is_vector_class(Type type)
{
    return type >= TY_F32;
}

static inline RegisterSet tj_registers_for(const Stitcher *s, Type type)
{
    return s->classes[type];
}

/* The registers that keep a value of this type across a call. */
static inline RegisterSet tj_stitch_preserved(const Stitcher *s, Type type)
{
    return type >= TY_V128 ? 0 : s->glue->callee_saved;
}

/* A result that is tied to an input reaches its home without a copy only if that input is made
 * there too. */
static inline void tj_stitch_pass_home_back(Stitcher *s, const Insn *insn)
{
    const Template *t = insn->template;
    if (!t->num_results || t->operands[t->num_inputs].tied == NOT_TIED)
        return;
    const Use *tied = &s->uses[insn->first_use + t->operands[t->num_inputs].tied];
    ValueState *input = &s->values[tied->value];
    if (!tied->next && !input->global && input->home == NO_REGISTER)
        input->home = s->values[insn->op].home;
}

/* NO_REGISTER gives the empty set. */
static inline RegisterSet tj_register_set(Register reg)
{
    return (RegisterSet)(reg < NUM_REGISTERS) << (reg % NUM_REGISTERS);
}

#endif
