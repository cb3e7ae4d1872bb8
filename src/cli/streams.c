/* The signals are blocked, not ignored, so that the program's own handlers stay as they are. One
 * becomes pending only with a failed write, and the command then ends with it still blocked. */
#include "cli/streams.h"

#include "cli/report.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>

static sigset_t blocked_before;

void start_writing(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &signals, &blocked_before);
    errno = 0;
}

void stop_writing(void)
{
    pthread_sigmask(SIG_SETMASK, &blocked_before, NULL);
}

void finish_writing(FILE *stream, const char *what)
{
    if (fflush(stream) != 0 || ferror(stream))
        fail("cannot write %s%s%s", what, errno ? ": " : "", errno ? strerror(errno) : "");
    stop_writing();
}

void finish_writing_if_open(FILE *stream, const char *what)
{
    if (fcntl(fileno(stream), F_GETFD) >= 0)
        finish_writing(stream, what);
    else
        stop_writing();
}
