/* What libmlir_arm_runner_utils offers: setting this thread's vector lengths, for tests. */
#include "runtime/support.h"

#include <stdio.h>
#include <sys/prctl.h>

/* Linux's PR_SVE_SET_VL and PR_SME_SET_VL, which older headers lack. */
enum { SET_ORDINARY_LENGTH = 50, SET_STREAMING_LENGTH = 63 };

static void set_length(int which, uint32_t bits)
{
    if (bits >= 128 && bits <= 2048 && !(bits & (bits - 1)) && prctl(which, bits / 8, 0, 0, 0) >= 0)
        return;
    fprintf(stderr, "error: this CPU cannot have %svectors of %u bits\n",
            which == SET_STREAMING_LENGTH ? "streaming " : "", bits);
    __builtin_trap(); /* the program's own fault, as a failed cf.assert is */
}

static void set_ordinary_length(uint32_t bits)
{
    set_length(SET_ORDINARY_LENGTH, bits);
}

static void set_streaming_length(uint32_t bits)
{
    set_length(SET_STREAMING_LENGTH, bits);
}

const SupportSymbol tj_support_vector_length[] = {
    TJ_SUPPORT("setArmVLBits", set_ordinary_length),
    TJ_SUPPORT("setArmSVLBits", set_streaming_length),
    {0},
};
