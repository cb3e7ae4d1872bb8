/* How many threads to use. */
#ifndef TJ_RUNTIME_THREADS_H
#define TJ_RUNTIME_THREADS_H

#include <stdint.h>

enum { MAX_THREADS = 1024 };

#define BAD_THREADS_VARIABLE "TJIT_THREADS must be a count from 1 to 1024"

int32_t tj_num_cpus(void);    /* that this thread may run on, up to MAX_THREADS */
int32_t tj_usable_cpus(void); /* the same, within a container's quota; this reads a file */

/* -1 unless it is a count from 1 to MAX_THREADS. */
int32_t tj_parse_threads(const char *text);
/* The same of $TJIT_THREADS, or 0 if that is empty or not set. */
int32_t tj_threads_variable(void);

/* For a process that the command or an executable owns. 0 sets no limit. */
void tj_limit_threads(int32_t count);
/* With no limit, shared work then keeps to $TJIT_THREADS or else the usable CPUs, which are found
 * when it first comes. The code may have been compiled on another machine. */
void tj_fit_threads_to_machine(void);
/* For OpenMP and `async`: the limit, or else $TJIT_THREADS, or else the number of CPUs. */
int32_t tj_default_threads(void);
/* How many may share work that was compiled for `wanted`. */
int32_t tj_allowed_threads(int32_t wanted);

#endif
