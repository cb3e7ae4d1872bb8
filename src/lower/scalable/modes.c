/* What the CPU must have, and how each function stands to streaming mode and ZA state. */
#include "lower/features.h"
#include "lower/scalable/scalable.h"
#include "target/glue.h"
#include "target/targets.h"

bool tj_has_scalable_feature(const Lowerer *l, unsigned feature)
{
    return feature & l->module->target->cpus->scalable_features &
           tj_store_features(l->module->store);
}

bool tj_require_scalable_feature(Lowerer *l, unsigned feature)
{
    if (l->module->target->cpus->scalable_features)
        return tj_require_features(l, feature);
    const Target *owner = tj_scalable_target();
    l->result->is_final |= !tj_failed(l->diag);
    return tj_unsupported(l, "needs the %s CPU feature '%s', which %s lacks: use %s%s",
                          owner->title, tj_feature_name(owner->cpus, feature),
                          l->module->target->name, tj_option(l->diag, OPTION_TARGET_IS),
                          owner->name);
}

unsigned tj_function_mode(const Lowerer *l)
{
    return l->module->symbols.at[l->function].mode;
}

bool tj_may_be_streaming(const Lowerer *l)
{
    return tj_function_mode(l) & (MODE_STREAMING | MODE_LOCALLY_STREAMING | MODE_COMPATIBLE);
}

bool tj_require_scalable(Lowerer *l)
{
    if (l->function)
        l->module->symbols.at[l->function].mode |= MODE_SCALABLE;
    bool is_streaming = tj_function_mode(l) & (MODE_STREAMING | MODE_LOCALLY_STREAMING);
    return tj_require_scalable_feature(l, is_streaming ? FEATURE_SME : FEATURE_SVE);
}

void tj_prefer_scalable_moves(Lowerer *l)
{
    if (tj_has_scalable_feature(l, FEATURE_SVE))
        l->module->features |= FEATURE_SVE;
}

static unsigned mode_named(Text name)
{
    static const uint8_t modes[] = {MODE_STREAMING, MODE_COMPATIBLE, MODE_LOCALLY_STREAMING,
                                    MODE_NEW_ZA};
    if (name.length > strlen("llvm.") && memcmp(name.at, "llvm.", strlen("llvm.")) == 0)
        name = (Text){name.at + strlen("llvm."), name.length - strlen("llvm.")};
    int index = name.length < strlen("arm_") || memcmp(name.at, "arm_", strlen("arm_")) != 0
                    ? -1
                    : tj_word_index(name, "arm_streaming arm_streaming_compatible "
                                          "arm_locally_streaming arm_new_za arm_in_za arm_out_za "
                                          "arm_inout_za arm_preserves_za");
    return index < 0 ? 0 : index < (int)sizeof modes ? modes[index] : MODE_SHARES_ZA;
}

bool tj_read_function_mode(Lowerer *l, const Operation *op, SymbolId symbol)
{
    unsigned mode = 0;
    for (uint32_t i = 0; i < op->attrs.count; i++)
        mode |= mode_named((Text){op->attrs.at[i].name, op->attrs.at[i].length});
    /* Of two that disagree, the one wins that MLIR's translation takes. */
    if (mode & MODE_STREAMING)
        mode &= ~(unsigned)MODE_LOCALLY_STREAMING;
    if (mode & MODE_NEW_ZA)
        mode &= ~(unsigned)MODE_SHARES_ZA;
    if (mode & (MODE_STREAMING | MODE_LOCALLY_STREAMING))
        mode &= ~(unsigned)MODE_COMPATIBLE;
    l->module->symbols.at[symbol].mode =
        (uint8_t)(mode | (op->type->passes_scalable ? MODE_SCALABLE : 0));
    /* It asks which mode it is in, on a CPU that has more than one. */
    if (mode & MODE_COMPATIBLE && tj_has_scalable_feature(l, FEATURE_SME)) {
        tj_prefer_scalable_moves(l);
        l->module->features |= FEATURE_SME;
    }
    return !(mode & ~(unsigned)MODE_COMPATIBLE) || tj_require_scalable_feature(l, FEATURE_SME);
}
