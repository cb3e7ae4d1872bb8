/* Keeps our file descriptors apart from the host's. */
#include "base/fd.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_standard(int fd)
{
    return fd >= 0 && fd <= STDERR_FILENO;
}

/* Returns `result`, with its errno. */
static int close_after(int fd, int result)
{
    int reason = errno;
    close(fd);
    errno = reason;
    return result;
}

int tj_fd_raise(int fd)
{
    return is_standard(fd) ? close_after(fd, fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)) : fd;
}

/* Another thread may already have printed into a file that got a standard number, so that file
 * only holds the place while the next is made. */
int tj_fd_memory_file(const char *name)
{
    int fd = memfd_create(name, MFD_CLOEXEC);
    return is_standard(fd) ? close_after(fd, tj_fd_memory_file(name)) : fd;
}

bool tj_fd_socket_pair(int ends[2])
{
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    int first = ends[0];
    int second = ends[1];
    if (!is_standard(first) && !is_standard(second))
        return true;
    return close_after(first, close_after(second, tj_fd_socket_pair(ends)));
}

FileId tj_file_id(int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 ? (FileId){status.st_dev, status.st_ino} : (FileId){0};
}

bool tj_fd_holds(int fd, FileId file)
{
    struct stat status;
    return fstat(fd, &status) == 0 && status.st_dev == file.device && status.st_ino == file.inode;
}

void tj_fd_close_kept(int fd, FileId file)
{
    if (tj_fd_holds(fd, file))
        close(fd);
}
