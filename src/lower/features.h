/* What the CPU must have for an op. Each function fails with the feature's name and a way out. */
#ifndef TJ_LOWER_FEATURES_H
#define TJ_LOWER_FEATURES_H

#include "lower/lower.h"

/* Takes FEATURE_ bits of the module's target. */
bool tj_require_features(Lowerer *l, unsigned features);
/* By LLVM's name, which may be that of a part of a level. */
bool tj_refuse_feature(Lowerer *l, const char *name);

#endif
