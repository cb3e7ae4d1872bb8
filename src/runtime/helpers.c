/* What a C program gets from static libraries, where dlsym cannot find it: the routines that LLVM
 * calls for operations without an instruction, and what says which CPU this is. */
#include "runtime/support.h"
#include "target/host.h"

// clang-format off
#define COMMON_HELPERS(X)                                                                          \
    X(__clear_cache)                                                                               \
    X(__multi3) X(__divti3) X(__modti3) X(__udivti3) X(__umodti3)                                  \
    X(__ashlti3) X(__ashrti3) X(__lshrti3)                                                         \
    X(__powisf2) X(__powidf2) X(__powitf2)                                                         \
    X(__mulsc3) X(__muldc3) X(__multc3) X(__divsc3) X(__divdc3) X(__divtc3)                        \
    X(__fixsfti) X(__fixdfti) X(__fixunssfti) X(__fixunsdfti)                                      \
    X(__floattisf) X(__floattidf) X(__floatuntisf) X(__floatuntidf)                                \
    X(__addtf3) X(__subtf3) X(__multf3) X(__divtf3) X(__negtf2)                                    \
    X(__eqtf2) X(__netf2) X(__getf2) X(__gttf2) X(__letf2) X(__lttf2) X(__unordtf2)                \
    X(__fixtfsi) X(__fixtfdi) X(__fixtfti) X(__fixunstfsi) X(__fixunstfdi) X(__fixunstfti)         \
    X(__floatsitf) X(__floatditf) X(__floattitf)                                                   \
    X(__floatunsitf) X(__floatunditf) X(__floatuntitf)                                             \
    X(__extendsftf2) X(__extenddftf2) X(__trunctfsf2) X(__trunctfdf2)                              \
    HALF_HELPERS(X)

#ifdef HOST_LACKS_HALVES
#define HALF_HELPERS(X)
#else
#define HALF_HELPERS(X)                                                                            \
    X(__fixhfti) X(__fixunshfti) X(__floattihf) X(__floatuntihf) X(__extendhftf2) X(__trunctfhf2)
#endif
// clang-format on

/* Only their addresses are needed. Another C name keeps the compiler from checking their types. */
#define DECLARE(name) extern void tj_helper##name(void) __asm__(#name);
COMMON_HELPERS(DECLARE)
HOST_HELPERS(DECLARE)

#define ROW(name) TJ_SUPPORT(#name, tj_helper##name),
const SupportSymbol tj_support_helpers[] = {COMMON_HELPERS(ROW) HOST_HELPERS(ROW){0}};
