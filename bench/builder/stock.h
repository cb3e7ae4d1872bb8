/* mlir::ExecutionEngine, whose C interface cannot choose a target machine. */
#ifndef BENCH_STOCK_H
#define BENCH_STOCK_H

#include <mlir-c/IR.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct Stock Stock;

/* Makes the host's target machine, at level None. An engine uses one up. NULL on failure. */
Stock *stock_create(void);
/* Makes the engine, with no passes and no listeners, and looks the function up. */
void *stock_compile(Stock *stock, MlirModule module, const char *name);
void stock_free(Stock *stock);

#ifdef __cplusplus
}
#endif

#endif
