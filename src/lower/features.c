/* Notes the features that a module's code needs, and refuses those that its CPU lacks. */
#include "lower/features.h"

#include "store/store.h"

bool tj_refuse_feature(Lowerer *l, const char *name)
{
    const Cpu *level = tj_level_with(l->module->target->cpus, name, strlen(name));
    l->result->is_final |= !tj_failed(l->diag);
    return tj_unsupported(l,
                          "needs the CPU feature '%s', which this CPU lacks: to compile for one "
                          "that has it, use %s%s%s%s",
                          name, tj_option(l->diag, OPTION_CPU_IS),
                          (level ? level : l->module->cpu)->name, level ? "" : "+",
                          level ? "" : name);
}

bool tj_require_features(Lowerer *l, unsigned features)
{
    unsigned missing = features & ~tj_store_features(l->module->store);
    if (missing)
        return tj_refuse_feature(l, tj_chief_feature_name(l->module->target->cpus, missing));
    l->module->features |= features;
    return true;
}
