/* The dominator tree, after Cooper, Harvey and Kennedy. One sweep in the Cfg's order settles
 * reducible flow. Skew-binary jump pointers keep the search for a common ancestor short. */
#include "ir/cfg.h"

/* Indexed by position in the order, and holding positions. */
typedef struct TreeNode {
    uint32_t parent, jump, depth;
} TreeNode;

static uint32_t common_ancestor(const TreeNode *tree, uint32_t a, uint32_t b)
{
    while (a != b) {
        if (a > b)
            a = tree[a].jump >= b ? tree[a].jump : tree[a].parent;
        else
            b = tree[b].jump >= a ? tree[b].jump : tree[b].parent;
    }
    return a;
}

/* The first sweep ignores edges that go backwards. Returns whether a parent changed. */
static bool sweep(TreeNode *tree, const Cfg *cfg, bool is_first)
{
    bool changed = false;
    for (uint32_t position = 1; position < cfg->num_ordered; position++) {
        const CfgBlock *block = &cfg->blocks[cfg->order[position]];
        uint32_t before = is_first ? UNREACHABLE : tree[position].parent;
        uint32_t parent = before;
        for (uint32_t i = block->num_preds; i--;) {
            uint32_t pred = cfg->blocks[cfg->preds[block->first_pred + i]].position;
            if (pred < position || !is_first)
                parent = parent == UNREACHABLE ? pred : common_ancestor(tree, parent, pred);
        }
        const TreeNode *above = &tree[parent];
        const TreeNode *far = &tree[above->jump];
        bool doubles = above->depth - far->depth == far->depth - tree[far->jump].depth;
        tree[position] = (TreeNode){parent, doubles ? far->jump : parent, above->depth + 1};
        changed |= parent != before;
    }
    return changed;
}

/* `exit` first holds the size of each subtree, then where its next child goes. */
static void number_tree(const Dominators *dominators, const Cfg *cfg, const TreeNode *tree)
{
    for (uint32_t position = cfg->num_ordered; --position;) {
        BlockId block = cfg->order[position];
        BlockId parent = cfg->order[tree[position].parent];
        dominators->parent[block] = parent;
        dominators->exit[parent] += ++dominators->exit[block];
    }
    dominators->exit[ENTRY_BLOCK] = 1;
    for (uint32_t position = 1; position < cfg->num_ordered; position++) {
        BlockId block = cfg->order[position];
        uint32_t *next = &dominators->exit[dominators->parent[block]];
        dominators->enter[block] = *next;
        *next += dominators->exit[block];
        dominators->exit[block] = dominators->enter[block] + 1;
    }
}

bool tj_dominators_compute(Dominators *dominators, const Cfg *cfg, const Function *function,
                           Arena *arena)
{
    size_t num_blocks = function->num_blocks;
    uint32_t *words = TJ_NEW_ZEROED(arena, uint32_t, 3 * num_blocks);
    TreeNode *tree = TJ_NEW(arena, TreeNode, cfg->num_ordered);
    if (!words || !tree)
        return false;
    *dominators = (Dominators){words, words + num_blocks, words + 2 * num_blocks};
    tree[0] = (TreeNode){0};
    sweep(tree, cfg, true);
    bool unsettled = false;
    for (uint32_t loop = 1; loop < cfg->num_loops; loop++)
        unsettled |= cfg->loops[loop].is_irreducible;
    while (unsettled)
        unsettled = sweep(tree, cfg, false);
    number_tree(dominators, cfg, tree);
    return true;
}
