#include "opt/passes.h"
bool tj_opt_vectorize(Graph *graph)
{
    (void)graph;
    return false;
}
