/* Takes from each node the outputs that nothing reads, such as the index that comes with the
 * maximum in Torch-MLIR's softmax. What is left can often be folded or joined. */
#include "lower/plan/plan.h"

static bool is_unused(const Plan *p, const Node *node, uint32_t operand)
{
    const Version *old = &p->versions.at[node->reads[operand]], *made = &p->versions.at[old->next];
    const Life *life = &p->lives.at[old->life];
    for (uint32_t i = 0; i < node->s.num_inputs + node->s.num_outputs; i++)
        if (i != operand && node->reads[i] == node->reads[operand])
            return false;
    return old->life && old->next && !made->num_reads && !made->next && !life->is_accessed &&
           p->lines[life->block] == p->lines[node->block] &&
           tj_is_helper_call(p, life->buffer, HELPER_NEW);
}

/* One output of each node at most, since its versions then no longer match its operands. */
static bool drop_outputs(Plan *p)
{
    bool has_dropped = false;
    for (Node *node = p->t->nodes.at; node < p->t->nodes.at + p->t->nodes.count; node++) {
        Structured *s = &node->s;
        if (s->num_outputs < 2 || !node->reads || !s->body.drop_output || s->body.is_scalar)
            continue;
        for (uint32_t i = s->num_outputs; i--;)
            if (is_unused(p, node, s->num_inputs + i) && s->body.drop_output(p->l, s, i)) {
                has_dropped = true;
                break;
            }
    }
    return has_dropped;
}

bool tj_drop_unused_outputs(Plan *p)
{
    if (!drop_outputs(p))
        return !tj_failed(p->l->diag);
    p->versions.count = 0;
    for (Life *life = p->lives.at; life < p->lives.at + p->lives.count; life++)
        life->version = 0;
    return tj_find_versions(p);
}
