/* The one list of the targets. Each is a folder here, and the build reads its name from this file.
 */
#ifndef TJ_TARGET_LIST_H
#define TJ_TARGET_LIST_H

#define TJ_TARGETS(X, BETWEEN)                                                                     \
    X(x86_64) BETWEEN X(aarch64)                                                                   \
    BETWEEN X(riscv64)

/* TJ_HOST(cpus) is tj_NAME_cpus, for the machine that this code runs on. */
#if defined(__x86_64__)
#define TJ_HOST(what) tj_x86_64_##what
#define TJ_HOST_HEADER "target/x86_64/host.h"
#elif defined(__aarch64__)
#define TJ_HOST(what) tj_aarch64_##what
#define TJ_HOST_HEADER "target/aarch64/host.h"
#elif defined(__riscv) && __riscv_xlen == 64 && defined(__riscv_float_abi_double)
#define TJ_HOST(what) tj_riscv64_##what
#define TJ_HOST_HEADER "target/riscv64/host.h"
#else
#error "this machine is not one of mlir-tjit's targets"
#endif

#define TJ_QUOTE_TARGET(name) #name
/* For messages. */
#define TJ_TARGET_NAMES TJ_TARGETS(TJ_QUOTE_TARGET, " or ")

#endif
