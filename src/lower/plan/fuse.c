/* Joins nodes. From the last on, each is the *root* of a group, which absorbs the element-wise
 * nodes whose results only it reads. The cost rule is that nothing is computed twice or stored in
 * vain:
 *
 *   - A node is absorbed only if the group reads each of its elements once. So what is broadcast or
 *     read by a window is stored, and a product's inputs are too.
 *   - An element-wise group that alone reads a sum becomes the `finish` of that sum's kernel.
 *   - A fill or a broadcast that a sum starts from becomes its `start`.
 *
 * Each op keeps its own rounding, so no bit changes. */
#include "lower/plan/chain.h"
#include "lower/plan/spaces.h"

/* Past these, a kernel would spill more than it saves. */
enum { MAX_INPUTS = 16, MAX_INPUTS_IN_MEMORY = 8, MAX_COST = 160, MAX_FINISH_COST = 48 };

typedef struct Input {
    Access access;
    uint32_t version, num_reads;
    uint8_t reg;
} Input;

typedef struct Group {
    Plan *p;
    Node *root;
    bool is_elementwise;
    uint32_t num_inputs, num_registers, cost;
    Input inputs[2 * MAX_INPUTS];
    Chain chain;
} Group;

static bool is_plain_number(TypeRef type)
{
    return (tj_is_integer(type) || type->kind == TYPE_FLOAT) && type->bits <= 64;
}

static uint32_t num_operands(const Structured *s)
{
    return s->num_inputs + s->num_outputs;
}

static bool may_join(const Node *node)
{
    const Structured *s = &node->s;
    if (node->is_absorbed || !node->reads || s->num_inputs >= MAX_INPUTS ||
        s->num_outputs > MAX_STEP_RESULTS ||
        (s->body.has_indices && MAX_INPUTS + s->num_outputs + s->num_loops > MAX_STEP_ARGS))
        return false;
    for (uint32_t i = 0; i < num_operands(s); i++)
        if (!is_plain_number(s->operands[i].element) ||
            (i >= s->num_inputs && node->reads[i] <= CONSTANT_VERSION))
            return false;
    return s->num_outputs != 0;
}

static Space output_space(const Node *node)
{
    return tj_space_of(&node->s, node->s.num_inputs);
}

static Space space_in_group(const Group *g, const Access *access)
{
    return (Space){g->root->s.num_loops, g->root->s.trips, access->strides};
}

static bool is_same_access(const Group *g, const Access *a, const Access *b)
{
    if (a->element != b->element || a->scalar.type || b->scalar.type)
        return a->scalar.type && a->scalar.type == b->scalar.type && a->scalar.one == b->scalar.one;
    return a->address == b->address && tj_same_strides(g->p, space_in_group(g, a), b->strides);
}

static uint8_t add_input(Group *g, const Access *access, uint32_t version)
{
    Input *input = g->inputs;
    while (input < g->inputs + g->num_inputs &&
           !(input->version == version && is_same_access(g, &input->access, access)))
        input++;
    if (input == g->inputs + g->num_inputs)
        g->inputs[g->num_inputs++] = (Input){*access, version, 0, (uint8_t)g->num_registers++};
    input->num_reads++;
    return input->reg;
}

static Step *add_step(Group *g, const Node *node, const Access *accesses, uint32_t count)
{
    Step *step = &g->chain.steps[g->chain.num_steps++];
    *step = (Step){
        node->s.body, node->def, node->start, node->s.operands[node->s.num_inputs].element, 0, 0,
        {0}};
    for (uint32_t i = 0; i < count; i++)
        step->args[step->num_args++] = add_input(g, &accesses[i], node->reads[i]);
    g->cost += node->s.body.cost;
    return step;
}

/* An element-wise node's old output is one more input. */
static uint32_t num_read(const Node *node)
{
    return node->s.num_inputs + node->s.body.reads_outputs;
}

static void begin_group(Group *g, Plan *p, Node *root)
{
    const Structured *s = &root->s;
    g->p = p;
    g->root = root;
    g->is_elementwise = s->num_outputs == 1 && tj_is_one_to_one(p, output_space(root));
    g->num_inputs = g->num_registers = g->cost = g->chain.num_steps = 0;
    Step *step = add_step(g, root, s->operands, g->is_elementwise ? num_read(root) : s->num_inputs);
    while (step->num_args < num_operands(s) + (s->body.has_indices ? s->num_loops : 0))
        step->args[step->num_args++] = (uint8_t)g->num_registers++;
}

/* The node that made the version, if `num_reads` are all that want it and it could run at `root`.
 */
static Node *sole_writer(const Plan *p, uint32_t id, uint32_t num_reads, const Access *access,
                         const Node *root)
{
    const Version *version = &p->versions.at[id];
    Node *writer = version->writer;
    if (!writer || version->is_needed || version->num_reads != num_reads ||
        p->lives.at[version->life].is_used_early || writer->stretch != root->stretch ||
        !may_join(writer))
        return NULL;
    const Access *output = &writer->s.operands[writer->s.num_inputs];
    return output->address == access->address && output->element == access->element ? writer : NULL;
}

/* Whether what a node read is still there when the root runs. The root itself may replace it only
 * if the caller knows that to be harmless. */
static bool lasts(const Plan *p, const Node *reader, uint32_t operand, const Node *root,
                  bool may_be_replaced)
{
    uint32_t id = reader->reads[operand];
    const Version *version = &p->versions.at[id];
    /* A node that is absorbed writes nothing. */
    Value replaced_at = version->replaced_at;
    while (replaced_at < root->slot && version->next && p->versions.at[version->next].writer &&
           (p->versions.at[version->next].writer == reader ||
            p->versions.at[version->next].writer->is_absorbed)) {
        version = &p->versions.at[version->next];
        replaced_at = version->replaced_at;
    }
    return id && !p->lives.at[version->life].is_used_early &&
           (replaced_at > root->slot || (replaced_at == root->slot && may_be_replaced));
}

static bool has_room_for(const Group *g, const Node *node)
{
    uint32_t in_memory = 0;
    for (uint32_t i = 0; i < g->num_inputs; i++)
        in_memory += !g->inputs[i].access.scalar.type;
    for (uint32_t i = 0; i < num_read(node); i++)
        in_memory += !node->s.operands[i].scalar.type;
    return g->chain.num_steps < MAX_STEPS && g->cost + node->s.body.cost <= MAX_COST &&
           g->num_inputs - 1 + num_read(node) <= MAX_INPUTS &&
           in_memory - 1 <= MAX_INPUTS_IN_MEMORY &&
           g->num_registers + num_read(node) <= MAX_REGISTERS;
}

static bool absorb(Group *g, uint32_t index)
{
    Plan *p = g->p;
    const Input input = g->inputs[index];
    Node *node = sole_writer(p, input.version, input.num_reads, &input.access, g->root);
    if (!node || node->s.body.has_indices || node->s.body.is_scalar != g->root->s.body.is_scalar ||
        !has_room_for(g, node))
        return false;
    Space made = output_space(node), read = space_in_group(g, &input.access);
    Access accesses[MAX_INPUTS];
    uint32_t count = num_read(node);
    memcpy(accesses, node->s.operands, count * sizeof *accesses);
    if (!tj_is_one_to_one(p, made) || !tj_same_count(p, made, read, false) ||
        !tj_translate(p, made, read, accesses, count))
        return false;
    const Access *output = &g->root->s.operands[g->root->s.num_inputs];
    for (uint32_t i = 0; i < count; i++)
        if (!lasts(p, node, i, g->root,
                   g->is_elementwise && is_same_access(g, &accesses[i], output)))
            return false;
    g->inputs[index] = g->inputs[--g->num_inputs];
    Step *step = add_step(g, node, accesses, count);
    step->result = input.reg;
    if (count == node->s.num_inputs)
        step->args[step->num_args++] = NO_VALUE;
    node->is_absorbed = true;
    return true;
}

static bool use_in(Plan *p, const Node *node, uint32_t version)
{
    uint32_t life = p->versions.at[version].life;
    return !life || tj_add_event(p, EVENT_USES_IN_NODE, p->lives.at[life].buffer, node);
}

/* The group as one structured op, with its inputs in their order. */
static bool end_group(Group *g, Structured *s)
{
    const Structured root = g->root->s;
    Access *operands = TJ_NEW(&g->p->l->local, Access, g->num_inputs + root.num_outputs);
    if (!operands)
        return false;
    Chain *chain = &g->chain;
    chain->num_args = 0;
    for (uint32_t i = 0; i < g->num_inputs; i++) {
        operands[i] = g->inputs[i].access;
        chain->args[chain->num_args++] = g->inputs[i].reg;
        use_in(g->p, g->root, g->inputs[i].version);
    }
    memcpy(operands + g->num_inputs, root.operands + root.num_inputs,
           root.num_outputs * sizeof *operands);
    bool was_input = g->is_elementwise && root.body.reads_outputs;
    for (uint32_t i = root.num_inputs; i < chain->steps[0].num_args; i++)
        chain->args[chain->num_args++] =
            was_input && i == root.num_inputs ? NO_VALUE : chain->steps[0].args[i];
    *s = root;
    s->operands = operands;
    s->num_inputs = g->num_inputs;
    if (!tj_chain_body(g->p->l, chain, &s->body))
        return false;
    s->body.reads_outputs &= !g->is_elementwise;
    return true;
}

static bool is_sum(const Plan *p, const Node *node)
{
    return node->s.num_outputs == 1 && node->s.body.reads_outputs &&
           tj_is_reduction(p, output_space(node));
}

/* `sum` is to run at `root`, where `s` stands for it. */
static bool absorb_start(Plan *p, const Node *sum, const Node *root, Structured *s)
{
    uint32_t output = sum->s.num_inputs;
    Node *node = sole_writer(p, sum->reads[output], 1, &sum->s.operands[output], root);
    if (!node || node->s.body.build != tj_copying_body().build || node->s.num_inputs != 1)
        return true;
    Access start = node->s.operands[0];
    Space made = output_space(node);
    if (start.element != node->s.operands[1].element || !lasts(p, node, 0, root, false) ||
        !tj_is_one_to_one(p, made) ||
        p->versions.at[node->reads[0]].life == p->versions.at[sum->reads[output]].life ||
        !tj_translate(p, made, output_space(sum), &start, 1))
        return true;
    node->is_absorbed = true;
    s->start = tj_arena_copy(&p->l->local, &start, sizeof start);
    return s->start && use_in(p, root, node->reads[0]);
}

static bool reads_life(const Group *g, const Node *sum, uint32_t life)
{
    for (uint32_t i = 0; i < sum->s.num_inputs; i++)
        if (g->p->versions.at[sum->reads[i]].life == life)
            return true;
    return false;
}

/* The sums may as well be made where the results go, if nothing else there is still to be read. */
static bool may_sum_in_output(const Group *g, const Structured *s)
{
    const Plan *p = g->p;
    const Access *sums = &s->operands[s->num_inputs],
                 *output = &s->finish->operands[s->finish->num_inputs];
    uint32_t life = p->versions.at[g->root->reads[g->root->s.num_inputs]].life;
    for (uint32_t i = 1; i < g->num_inputs; i++)
        if (p->versions.at[g->inputs[i].version].life == life)
            return false;
    return s->start && sums->element == output->element &&
           tj_same_strides(p, tj_space_of(s, s->num_inputs), output->strides);
}

/* The sum whose `finish` the group can be, through its input `index`; which gets the others'
 * strides. */
static Node *find_sum(const Group *g, uint32_t index, Access *accesses)
{
    Plan *p = g->p;
    const Input *input = &g->inputs[index];
    Node *sum = sole_writer(p, input->version, input->num_reads, &input->access, g->root);
    if (!sum || !is_sum(p, sum) || sum->s.body.is_scalar != g->root->s.body.is_scalar)
        return NULL;
    uint32_t life = p->versions.at[input->version].life;
    for (uint32_t i = 0; i < g->num_inputs; i++) {
        accesses[i == index ? 0 : i ? i : index] = g->inputs[i].access;
        if (i != index && p->versions.at[g->inputs[i].version].life == life)
            return NULL;
    }
    accesses[g->num_inputs] = g->root->s.operands[g->root->s.num_inputs];
    for (uint32_t i = 0; i < sum->s.num_inputs; i++)
        if (!lasts(p, sum, i, g->root, false))
            return NULL;
    /* The sums must stay until they are finished, unless each is replaced by its own result. */
    if (p->versions.at[g->root->reads[g->root->s.num_inputs]].life == life &&
        !is_same_access(g, &input->access, &accesses[g->num_inputs]))
        return NULL;
    Space read = space_in_group(g, &input->access), made = output_space(sum);
    return !reads_life(g, sum, life) && tj_is_one_to_one(p, read) &&
                   tj_same_count(p, made, read, true) &&
                   tj_translate(p, read, made, accesses + 1, g->num_inputs)
               ? sum
               : NULL;
}

static bool become_finish(Group *g, uint32_t index, Node *sum, const Access *accesses)
{
    Plan *p = g->p;
    Node *root = g->root;
    Input first = g->inputs[0];
    g->inputs[0] = g->inputs[index];
    g->inputs[index] = first;
    Structured group, s = sum->s;
    if (!end_group(g, &group))
        return false;
    Finish finish = {group.body, g->num_inputs - 1,
                     tj_arena_copy(&p->l->local, accesses + 1, g->num_inputs * sizeof *accesses)};
    if (!finish.operands || !(s.finish = tj_arena_copy(&p->l->local, &finish, sizeof finish)) ||
        !absorb_start(p, sum, root, &s))
        return false;
    for (uint32_t i = 0; i < s.num_inputs; i++)
        use_in(p, root, sum->reads[i]);
    if (may_sum_in_output(g, &s))
        ((Access *)s.operands)[s.num_inputs] = finish.operands[finish.num_inputs];
    sum->is_absorbed = true;
    root->s = s;
    root->def = sum->def;
    p->f->sources[root->slot] = p->f->sources[sum->slot];
    return true;
}

static bool fuse_into(Plan *p, Node *root, Group *g)
{
    if (is_sum(p, root) && !absorb_start(p, root, root, &root->s))
        return false;
    if (root->s.body.is_product)
        return true;
    begin_group(g, p, root);
    for (uint32_t i = 0; i < g->num_inputs;)
        i = absorb(g, i) ? 0 : i + 1;
    bool may_finish = g->is_elementwise && !root->s.body.has_indices && g->cost <= MAX_FINISH_COST;
    for (uint32_t i = 0; may_finish && i < g->num_inputs; i++) {
        Access accesses[MAX_INPUTS + 1];
        Node *sum = find_sum(g, i, accesses);
        if (sum)
            return become_finish(g, i, sum, accesses);
    }
    return g->chain.num_steps == 1 || end_group(g, &root->s);
}

bool tj_fuse(Plan *p)
{
    Group *group = TJ_NEW(&p->l->local, Group, 1);
    for (uint32_t i = p->t->nodes.count; group && i--;)
        if (may_join(&p->t->nodes.at[i]) && !fuse_into(p, &p->t->nodes.at[i], group))
            return false;
    return !tj_failed(p->l->diag);
}
