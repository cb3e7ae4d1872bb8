/* Finds templates by key, for one target and CPU level. */
#ifndef TJ_STORE_STORE_H
#define TJ_STORE_STORE_H

#include "store/template.h"

typedef struct Store Store;

/* The first template of `key`, or NULL. It lasts as long as the store. Starts no generator. */
const Template *tj_store_find(Store *store, const char *key, size_t length);

#endif
