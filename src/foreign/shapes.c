/* A kernel for any shape was verified without sizes, so their check is made here, by the rules of
 * MLIR's verifier for structured ops. src/gen/serve/linalg.h gives the form of the rules. */
#include "foreign/foreign.h"

#include <stdlib.h>

enum { MAX_LOOPS = 64 };

/* One dimension of one operand. Its subscript is the constant plus each factor times its index. */
typedef struct Rule {
    int64_t size, constant;
    int64_t factors[MAX_LOOPS];
    int only_loop; /* the subscript is just this loop's index; else -1 */
} Rule;

static int64_t next_number(const char **at)
{
    char *end;
    int64_t number = strtoll(*at, &end, 10);
    *at = end == *at ? "" : end;
    return number;
}

static void next_rule(const Spelling *spelling, const char **at, int num_loops, Rule *rule)
{
    uint64_t operand = (uint64_t)next_number(at);
    uint64_t dimension = (uint64_t)next_number(at);
    TypeRef type = operand < spelling->operands.count ? spelling->operands.at[operand].type : NULL;
    rule->size = type && dimension < type->rank ? type->shape[dimension] : DYNAMIC;
    rule->constant = next_number(at);
    int num_terms = rule->constant != 0;
    rule->only_loop = -1;
    for (int loop = 0; loop < num_loops; loop++) {
        rule->factors[loop] = next_number(at);
        num_terms += rule->factors[loop] != 0;
        if (rule->factors[loop] == 1)
            rule->only_loop = loop;
    }
    if (num_terms != 1)
        rule->only_loop = -1;
}

static bool stays_inside(const Rule *rule, const int64_t *trips, int num_loops)
{
    __int128 lowest = rule->constant;
    __int128 highest = rule->constant;
    for (int loop = 0; loop < num_loops; loop++) {
        if (trips[loop] == 0 || trips[loop] == DYNAMIC)
            return true;
        __int128 span = (__int128)rule->factors[loop] * (trips[loop] - 1);
        *(span < 0 ? &lowest : &highest) += span;
    }
    return lowest >= 0 && highest < rule->size;
}

bool tj_shapes_agree(const Spelling *spelling, const char *rules)
{
    int64_t count = next_number(&rules);
    if (count < 0 || count > MAX_LOOPS)
        return false;
    int num_loops = (int)count;
    int64_t trips[MAX_LOOPS];
    for (int loop = 0; loop < num_loops; loop++)
        trips[loop] = DYNAMIC;
    Rule rule;
    for (const char *at = rules; *at;) {
        next_rule(spelling, &at, num_loops, &rule);
        if (rule.only_loop < 0 || rule.size == DYNAMIC)
            continue;
        if (trips[rule.only_loop] != DYNAMIC && trips[rule.only_loop] != rule.size)
            return false;
        trips[rule.only_loop] = rule.size;
    }
    for (const char *at = rules; *at;) {
        next_rule(spelling, &at, num_loops, &rule);
        if (rule.size != DYNAMIC && !stays_inside(&rule, trips, num_loops))
            return false;
    }
    return true;
}
