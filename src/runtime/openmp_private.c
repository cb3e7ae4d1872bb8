/* The copies of a `threadprivate` global. The first thread that asks, of those that OpenMP did not
 * start, gets the global itself. Any other gets a copy of its first value. */
#include "runtime/openmp.h"
#include "runtime/pool.h"

#include <stdlib.h>
#include <string.h>

typedef struct Copy {
    struct Copy *next;
    uint64_t thread;
    void *data;
} Copy;

typedef struct Variable {
    struct Variable *next;
    void *global;
    bool is_global_taken;
    Copy *_Atomic copies; /* read without the lock */
    char first_value[];
} Variable;

/* By the global's address, since each module that uses it has a cache of its own. */
static Variable *_Atomic variables;

static Variable *find_or_add_variable(void *global, size_t size_bytes)
{
    Variable *variable = variables;
    while (variable && variable->global != global)
        variable = variable->next;
    if (variable)
        return variable;
    variable = tj_openmp_allocate(sizeof *variable + size_bytes);
    variable->next = variables;
    variable->global = global;
    memcpy(variable->first_value, global, size_bytes);
    variables = variable;
    return variable;
}

static bool is_worker(void)
{
    const Member *member = tj_openmp_self();
    while (member && member->number == 0)
        member = member->team->parent;
    return member != NULL;
}

/* As aligned as the global, up to a page. */
static void *make_copy(const Variable *variable, size_t size_bytes)
{
    size_t align_bytes = (size_t)1 << __builtin_ctzll((uintptr_t)variable->global | 4096);
    void *data = aligned_alloc(align_bytes, (size_bytes | (align_bytes - 1)) + 1);
    if (!data)
        __builtin_trap();
    return memcpy(data, variable->first_value, size_bytes);
}

static void *add_copy(Variable *variable, size_t size_bytes)
{
    bool takes_global = !variable->is_global_taken && !is_worker();
    variable->is_global_taken |= takes_global;
    Copy *copy = tj_openmp_allocate(sizeof *copy);
    *copy = (Copy){variable->copies, tj_pool_thread_id(),
                   takes_global ? variable->global : make_copy(variable, size_bytes)};
    variable->copies = copy;
    return copy->data;
}

static void *find_copy(const Variable *variable)
{
    uint64_t thread = tj_pool_thread_id();
    for (const Copy *copy = variable->copies; copy; copy = copy->next)
        if (copy->thread == thread)
            return copy->data;
    return NULL;
}

static void *own_copy(Location *at, int32_t id, void *global, size_t size_bytes,
                      Variable *_Atomic *cache)
{
    (void)at, (void)id;
    if (!*cache) {
        tj_pool_lock();
        *cache = find_or_add_variable(global, size_bytes);
        tj_pool_unlock();
    }
    void *data = find_copy(*cache);
    if (!data) {
        tj_pool_lock();
        data = add_copy(*cache, size_bytes);
        tj_pool_unlock();
    }
    return data;
}

static void free_variable(Variable *variable)
{
    for (Copy *copy; (copy = variable->copies); free(copy)) {
        variable->copies = copy->next;
        if (copy->data != variable->global)
            free(copy->data);
    }
    free(variable);
}

void tj_support_free_private_copies(const void *globals, size_t size_bytes)
{
    if (!variables)
        return;
    tj_pool_lock();
    Variable *first = variables;
    for (Variable **link = &first, *variable; (variable = *link);) {
        if ((uintptr_t)variable->global - (uintptr_t)globals < size_bytes) {
            *link = variable->next;
            free_variable(variable);
        } else {
            link = &variable->next;
        }
    }
    variables = first;
    tj_pool_unlock();
}

const SupportSymbol tj_support_openmp_private[] = {
    KMPC("threadprivate_cached", own_copy),
    {0},
};
