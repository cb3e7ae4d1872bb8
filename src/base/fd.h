/* The process's file descriptors are the host's. Ours stay clear of 0, 1 and 2, which it may print
 * to though they are closed. And one that we keep between calls is checked before each use, since
 * the host may have closed it, and opened something else under its number. */
#ifndef TJ_BASE_FD_H
#define TJ_BASE_FD_H

#include <stdbool.h>
#include <sys/types.h>

/* Takes a descriptor that was just opened, or -1, and returns one above 2 for the same file. On
 * failure it returns -1 with errno set. */
int tj_fd_raise(int fd);
/* A new, empty file in memory, above 2 and closed on exec; or -1 with errno set. */
int tj_fd_memory_file(const char *name);
/* Likewise, two sockets that are joined. */
bool tj_fd_socket_pair(int ends[2]);

typedef struct FileId {
    dev_t device;
    ino_t inode;
} FileId;

/* All zero if `fd` is not open. */
FileId tj_file_id(int fd);
bool tj_fd_holds(int fd, FileId file);
/* Does nothing if `fd` no longer holds that file. */
void tj_fd_close_kept(int fd, FileId file);

#endif
