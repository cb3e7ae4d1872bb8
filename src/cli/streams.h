/* Makes a failed write of a result an error, with status 1. */
#ifndef TJ_CLI_STREAMS_H
#define TJ_CLI_STREAMS_H

#include <stdio.h>

/* Until one of the functions below, a pipe with no reader or a limit on file size makes this
 * thread's write fail, instead of ending the process by a signal. */
void start_writing(void);
void stop_writing(void);
/* Also flushes the stream, and ends the command if any write to it has failed. */
void finish_writing(FILE *stream, const char *what);
/* The same, but it takes a closed descriptor to mean that nobody wants the text. */
void finish_writing_if_open(FILE *stream, const char *what);

#endif
