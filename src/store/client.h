/* The generator as a co-process: started at the first miss, and asked over a socket for each. */
#ifndef TJ_STORE_CLIENT_H
#define TJ_STORE_CLIENT_H

#include "base/fd.h"
#include "store/record.h"
#include "store/store.h"

#include <limits.h>
#include <sys/types.h>

typedef struct Client {
    const StoreOptions *options;
    const Flavour *flavour;
    pid_t pid; /* 0 when it does not run */
    pid_t parent;
    int socket;
    FileId socket_id;
    int64_t next_report_ms;
    bool has_reported;
} Client;

/* Finds one of this project's programs near the running code or on PATH. */
bool tj_find_program(const char *name, char path[PATH_MAX]);

/* The generator's path, in `found` or elsewhere; NULL if it is nowhere. */
const char *tj_generator_path(const StoreOptions *options, char found[PATH_MAX]);

/* Returns a record from malloc with the answer and the key filled in, or NULL after an error. */
Record *tj_client_ask(Client *client, const Question *question, Diag *diag);
void tj_client_stop(Client *client);

#endif
