/* Moves the channels of a convolution's result, and of what is made from it, innermost. Vectors can
 * then run along the channels, however small the image, and the filter is what they load.
 *
 * A buffer has no shape here. One that only nodes reach is taken as [outer][channels][inner], and
 * is *turned* to [outer][inner][channels] if no access carries from one of those into the next. */
#include "lower/kernel/nest.h"
#include "lower/plan/plan.h"

enum {
    CONFLICT_BYTES = 512, /* pixels this far apart would fall in a few sets of the first cache */
    MAX_SIZE = INT32_MAX,
};

/* In elements. */
typedef struct Turn {
    int64_t channels, inner, pitch;
} Turn;

typedef struct Use {
    Node *node;
    uint32_t index, next; /* among the node's accesses; and of the same buffer, plus 1 */
    Access *access;
    int64_t offset; /* in elements */
} Use;

typedef struct Buffer {
    uint32_t first_use;
    bool is_settled;
    Turn turn; /* with no channels if it stays as it is */
} Buffer;

typedef struct Layouts {
    Plan *p;
    Buffer *buffers; /* by life */
    TJ_ARRAY(Use) uses;
} Layouts;

/* 0 for a loop of one trip, and negative if it is not known. */
static int64_t stride_of(const Plan *p, const Node *node, const Access *access, uint32_t loop)
{
    return access->scalar.type || tj_known_or(p->l, node->s.trips[loop], 0) == 1
               ? 0
               : tj_known_or(p->l, access->strides[loop], -1);
}

/* In bytes from the buffer's first element; negative if it is not known. */
static int64_t offset_of(const Plan *p, Value address)
{
    for (int64_t offset = 0, step;; offset += step) {
        const Op *op = &p->f->ops[tj_unaliased(p, address)];
        if (op->code != OP_ADD || !tj_is_const(p->l, op->b, &step) || step > MAX_SIZE ||
            step < -MAX_SIZE)
            return op->code == OP_AND ? offset : -1;
        address = op->a;
    }
}

static uint32_t life_of(const Plan *p, const Access *access)
{
    uint32_t owner = access->scalar.type ? 0 : tj_owner_of(p, access->address);
    return owner == IN_CONSTANT ? 0 : owner;
}

static bool add_uses(Layouts *all, Node *node)
{
    Access *access;
    for (uint32_t i = 0; (access = tj_node_access(node, i)); i++) {
        Buffer *buffer = &all->buffers[life_of(all->p, access)];
        if (buffer->is_settled)
            continue;
        int64_t offset = offset_of(all->p, access->address);
        int64_t bytes = (int64_t)access->element->size_bytes;
        buffer->is_settled =
            offset < 0 || !bytes || offset % bytes ||
            (buffer->first_use && all->uses.at[buffer->first_use - 1].access->element->size_bytes !=
                                      access->element->size_bytes);
        Use use = {node, i, buffer->first_use, access, bytes ? offset / bytes : 0};
        if (!TJ_PUSH(&all->p->l->local, all->uses, use))
            return false;
        buffer->first_use = all->uses.count;
    }
    return true;
}

static int64_t turned(Turn turn, int64_t distance)
{
    int64_t outer = distance / turn.inner / turn.channels;
    return (outer * turn.inner + distance % turn.inner) * turn.pitch +
           distance / turn.inner % turn.channels;
}

static bool fits(const Plan *p, const Use *use, Turn turn)
{
    int64_t inner = use->offset % turn.inner, channel = use->offset / turn.inner % turn.channels;
    for (uint32_t loop = 0; loop < use->node->s.num_loops; loop++) {
        int64_t stride = stride_of(p, use->node, use->access, loop);
        int64_t trips = tj_known_or(p->l, use->node->s.trips[loop], MAX_SIZE);
        if (stride < 0 || stride > MAX_SIZE || trips > MAX_SIZE)
            return false;
        inner += stride % turn.inner * (trips ? trips - 1 : 0);
        channel += stride / turn.inner % turn.channels * (trips ? trips - 1 : 0);
        if (inner >= turn.inner || channel >= turn.channels)
            return false;
    }
    return true;
}

// NOLINTBEGIN(bugprone-macro-parentheses): it declares `use`
#define FOR_EACH_USE(use, all, buffer)                                                             \
    for (Use *use = (buffer)->first_use ? &(all)->uses.at[(buffer)->first_use - 1] : NULL; use;    \
         use = use->next ? &(all)->uses.at[use->next - 1] : NULL)
// NOLINTEND(bugprone-macro-parentheses)

/* The least stride past `span` that is whole channels, or else the buffer's size; or 0. */
static int64_t next_span(const Layouts *all, const Buffer *buffer, int64_t inner, int64_t span,
                         int64_t size)
{
    int64_t least = size > span && size % inner == 0 ? size : 0;
    FOR_EACH_USE (use, all, buffer)
        for (uint32_t loop = 0; loop < use->node->s.num_loops; loop++) {
            int64_t stride = tj_known_or(all->p->l, use->access->strides[loop], 0);
            if (stride > span && stride % inner == 0 && (!least || stride < least))
                least = stride;
        }
    return least;
}

static bool all_fit(const Layouts *all, const Buffer *buffer, Turn turn)
{
    FOR_EACH_USE (use, all, buffer)
        if (!fits(all->p, use, turn))
            return false;
    return true;
}

static void try_turning(Layouts *all, const Access *output, int64_t inner, int64_t channels)
{
    enum { MAX_TRIES = 3 };
    Plan *p = all->p;
    uint32_t life = life_of(p, output);
    Buffer *buffer = &all->buffers[life];
    if (buffer->is_settled || inner <= 1 || inner > MAX_SIZE)
        return;
    buffer->is_settled = true;
    Value made = p->lives.at[life].buffer;
    int64_t bytes = (int64_t)output->element->size_bytes;
    int64_t size = tj_known_or(p->l, tj_list(p->f, p->f->ops[made].b).at[0], 0) / bytes;
    int64_t span = inner * (channels - 1);
    for (int tries = 0; tries < MAX_TRIES && (span = next_span(all, buffer, inner, span, size));
         tries++) {
        Turn turn = {span / inner, inner, span / inner};
        if (span > MAX_SIZE || size % span || !all_fit(all, buffer, turn))
            continue;
        if (size && turn.channels * bytes % CONFLICT_BYTES == 0) {
            turn.pitch += LINE_BYTES / bytes;
            Value more = tj_i64(p->l, size / turn.channels * turn.pitch * bytes);
            tj_put_helper_call(p->l, made, HELPER_NEW, &more);
        }
        buffer->turn = turn;
        return;
    }
}

/* The loop over a convolution's filters, or over the rows of constant weights; or -1. */
static int find_filter_loop(const Plan *p, const Node *node)
{
    const Access *operands = node->s.operands, *sums = &operands[node->s.num_inputs];
    int last = -1, best = -1;
    for (uint32_t loop = 0; loop < node->s.num_loops; loop++)
        last = stride_of(p, node, sums, loop) == 1 ? (int)loop : last;
    if (last < 0 || operands[0].scalar.type || operands[1].scalar.type)
        return -1;
    bool is_image_second = stride_of(p, node, &operands[1], (uint32_t)last) != 0;
    const Access *image = &operands[is_image_second], *filter = &operands[!is_image_second];
    uint32_t num_across = 0;
    int64_t most = p->l->module->platform.vector_bytes / (int64_t)sums->element->size_bytes / 2;
    for (uint32_t loop = 0; loop < node->s.num_loops; loop++) {
        int64_t trips = tj_known_or(p->l, node->s.trips[loop], 0);
        if (!stride_of(p, node, sums, loop))
            continue;
        num_across += !stride_of(p, node, filter, loop);
        if (!stride_of(p, node, image, loop) && trips > most) {
            best = (int)loop;
            most = trips;
        }
    }
    return !stride_of(p, node, filter, (uint32_t)last) &&
                   tj_owner_of(p, image->address) != IN_CONSTANT &&
                   (num_across > 1 || tj_owner_of(p, filter->address) == IN_CONSTANT)
               ? best
               : -1;
}

/* The loop that runs along the channels of an input that is turned; or -1. */
static int find_inherited_loop(const Layouts *all, const Node *node)
{
    for (const Access *input = node->s.operands; input < node->s.operands + node->s.num_inputs;
         input++) {
        Turn turn = all->buffers[life_of(all->p, input)].turn;
        for (uint32_t loop = 0; turn.channels && loop < node->s.num_loops; loop++)
            if (stride_of(all->p, node, input, loop) == turn.inner)
                return (int)loop;
    }
    return -1;
}

static void choose(Layouts *all, const Node *node)
{
    const Structured *s = &node->s;
    const Plan *p = all->p;
    int loop = s->body.is_product ? find_filter_loop(p, node) : -1;
    if (loop < 0 && (loop = find_inherited_loop(all, node)) < 0)
        return;
    int64_t channels = tj_known_or(p->l, s->trips[loop], 0);
    const Access *outputs = s->operands + s->num_inputs;
    for (uint32_t i = 0; channels && i < s->num_outputs; i++)
        try_turning(all, &outputs[i], stride_of(p, node, &outputs[i], (uint32_t)loop), channels);
    if (!s->finish || !all->buffers[life_of(p, outputs)].turn.channels)
        return;
    const Access *result = &s->finish->operands[s->finish->num_inputs];
    try_turning(all, result, stride_of(p, node, result, (uint32_t)loop), channels);
}

static bool turn_use(Plan *p, const Use *use, Turn turn)
{
    Node *node = use->node;
    Value *strides = tj_new_values(p->l, node->s.num_loops);
    for (uint32_t loop = 0; loop < node->s.num_loops; loop++)
        strides[loop] = tj_i64(p->l, turned(turn, stride_of(p, node, use->access, loop)));
    use->access->strides = strides;
    int64_t shift = turned(turn, use->offset) - use->offset;
    if (shift && !node->shifts)
        node->shifts = TJ_NEW_ZEROED(&p->l->local, int64_t, tj_num_node_accesses(node));
    if (shift && node->shifts)
        node->shifts[use->index] = shift * (int64_t)use->access->element->size_bytes;
    return !tj_failed(p->l->diag);
}

bool tj_choose_layouts(Plan *p)
{
    Node *nodes = p->t->nodes.at, *end = nodes + p->t->nodes.count, *seed = nodes;
    while (seed < end &&
           (seed->is_absorbed || !seed->s.body.is_product || find_filter_loop(p, seed) < 0))
        seed++;
    if (seed == end || !p->l->module->platform.vector_bytes)
        return true;
    Layouts all = {.p = p, .buffers = TJ_NEW_ZEROED(&p->l->local, Buffer, p->lives.count)};
    for (uint32_t i = 0; all.buffers && i < p->lives.count; i++)
        all.buffers[i].is_settled = !i || p->lives.at[i].is_accessed ||
                                    !tj_is_helper_call(p, p->lives.at[i].buffer, HELPER_NEW);
    for (Node *node = nodes; node < end; node++)
        if (!all.buffers || (!node->is_absorbed && node->reads && !add_uses(&all, node)))
            return false;
    for (const Node *node = seed; node < end; node++)
        if (!node->is_absorbed && node->reads)
            choose(&all, node);
    for (const Buffer *buffer = all.buffers; buffer < all.buffers + p->lives.count; buffer++)
        FOR_EACH_USE (use, &all, buffer)
            if (buffer->turn.channels && !turn_use(p, use, buffer->turn))
                return false;
    return !tj_failed(p->l->diag);
}
