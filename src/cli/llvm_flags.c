/* Lists flags by their whole names: a rule such as "print-*" would let a mistake pass too. */
#include "cli/llvm_flags.h"

#include <string.h>

/* Each is followed by a space, and before that by `=` if it needs a value. */
static const char names[] =
    /* What LLVM prints or checks. */
    "aarch64-neon-syntax= asm-show-inst color debug-pass= dwarf-version= dwarf64 filter-passes= "
    "filter-print-funcs= info-output-file= pass-remarks= pass-remarks-analysis= "
    "pass-remarks-missed= print-after= print-after-all print-after-isel print-all-options "
    "print-before= print-before-all print-changed print-isel-input print-module-scope "
    "print-on-crash print-options print-pipeline-passes stats-json time-passes "
    "time-passes-per-run track-memory verify-dom-info verify-loop-info verify-machineinstrs "
    "verify-memoryssa verify-misched verify-regalloc verify-scev x86-asm-syntax= "
    /* How it optimises. */
    "disable-basic-aa disable-licm-promotion disable-vector-combine enable-epilogue-vectorization "
    "enable-gvn-hoist enable-gvn-sink enable-if-conversion enable-interleaved-mem-accesses "
    "enable-load-pre enable-loop-distribute enable-loop-flatten enable-loopinterchange "
    "enable-matrix enable-newgvn enable-partial-inlining enable-pre enable-scoped-noalias "
    "enable-tbaa enable-unroll-and-jam force-vector-interleave= force-vector-width= fuse-matrix "
    "fuse-matrix-tile-size= fuse-matrix-use-loops inline-threshold= inlinehint-threshold= "
    "interleave-loops matrix-allow-contract scalable-vectorization= slp-threshold= "
    "slp-vectorize-hor unroll-allow-partial unroll-allow-peeling unroll-count= unroll-max-count= "
    "unroll-runtime unroll-threshold= vectorize-loops vectorize-slp vectorizer-maximize-bandwidth "
    /* How it chooses, orders and places instructions. */
    "aarch64-use-aa align-all-blocks= align-all-nofallthru-blocks= disable-block-placement "
    "disable-branch-fold disable-cgp disable-constant-hoisting disable-copyprop "
    "disable-early-ifcvt disable-early-taildup disable-lsr disable-machine-cse "
    "disable-machine-dce disable-machine-licm disable-machine-sink disable-peephole "
    "disable-post-ra disable-tail-duplicate enable-global-merge enable-ipra "
    "enable-machine-outliner enable-misched enable-pipeliner enable-post-misched "
    "enable-shrink-wrap enable-tail-merge fast-isel fast-isel-abort= global-isel "
    "global-isel-abort= misched= optimize-regalloc post-RA-scheduler pre-RA-sched= regalloc= "
    "tail-dup-size= x86-align-branch= x86-align-branch-boundary= "
    "x86-branches-within-32B-boundaries x86-cmov-converter x86-early-ifcvt x86-machine-combiner "
    "x86-use-vzeroupper ";

static const char *next_name(const char *at)
{
    return strchr(at, ' ') + 1;
}

LlvmFlag find_llvm_flag(const char *name, size_t length)
{
    for (const char *at = names; *at; at = next_name(at))
        if (strcspn(at, "= ") == length && memcmp(at, name, length) == 0)
            return at[length] == '=' ? HARMLESS_WITH_VALUE : HARMLESS_SWITCH;
    return NOT_HARMLESS;
}

void offer_llvm_flags(Nearest *nearest)
{
    for (const char *at = names; *at; at = next_name(at))
        tj_nearest_offer(nearest, at, strcspn(at, "= "));
}
