/* The generator's commands that serve the runtime and manage its store. Those that return an int
 * return the exit status. A `folder` may be NULL for the user's own. */
#ifndef TJ_GEN_SERVE_SERVE_H
#define TJ_GEN_SERVE_SERVE_H

#include "gen/pack_writer.h"

/* VERSION TARGET CPU [EXTENSION...]: answers requests on standard input, which is a socket. */
int tj_serve(int argc, char **argv);

typedef struct PackRequest {
    const char *output, *target;
    const char *const *programs;
    size_t num_programs;
    Buffer flags; /* const char *: for mlir-tjit */
} PackRequest;

int tj_command_pack(const PackRequest *request);
int tj_command_store_info(const char *folder);
int tj_command_clear_store(const char *folder);

/* For listing: these add what serves the writer's CPU level. False if the records are damaged. */
bool tj_add_records(const Buffer *records, PackWriter *out);
bool tj_add_store(const char *folder, PackWriter *out);

#endif
