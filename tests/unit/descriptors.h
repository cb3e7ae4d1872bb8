/* A host that closes descriptors and reuses their numbers. */
#ifndef TJ_TESTS_DESCRIPTORS_H
#define TJ_TESTS_DESCRIPTORS_H

#include "building.h"

#include <fcntl.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FIRST_TAKEN = 3, END_TAKEN = 12 };

static bool are_standard_closed;
static ino_t taken_inodes[END_TAKEN];

static inline void start(uint64_t flags)
{
    tjit_context_options options = {.size = sizeof options, .flags = flags};
    EXPECT(tjit_context_create(&options, &context) == TJIT_OK);
    EXPECT(tjit_builder_create(context, &b) == TJIT_OK);
}

static inline void finish(void)
{
    tjit_builder_free(b);
    tjit_context_free(context);
}

static inline void in_child(void (*test)(void))
{
    pid_t child = fork();
    if (!child) {
        test();
        _exit(EXIT_SUCCESS);
    }
    int status;
    EXPECT(waitpid(child, &status, 0) == child && status == 0);
}

static inline bool is_open(int fd)
{
    return fcntl(fd, F_GETFD) >= 0;
}

static inline void close_standard_descriptors(void)
{
    closefrom(0);
    are_standard_closed = true;
}

static inline void print_to_standard_descriptors(void)
{
    for (int fd = 0; are_standard_closed && fd < FIRST_TAKEN; fd++)
        EXPECT(!is_open(fd) && write(fd, "noise", 5) < 0);
}

/* Files in memory, which look most like the library's own. */
static inline void take_all_descriptors(void)
{
    closefrom(FIRST_TAKEN);
    for (int fd = FIRST_TAKEN; fd < END_TAKEN; fd++) {
        struct stat status;
        EXPECT(memfd_create("tjit-code", MFD_CLOEXEC) == fd && fstat(fd, &status) == 0);
        taken_inodes[fd] = status.st_ino;
    }
}

static inline void expect_descriptors_untouched(void)
{
    for (int fd = FIRST_TAKEN; fd < END_TAKEN; fd++) {
        struct stat status;
        EXPECT(fstat(fd, &status) == 0 && status.st_ino == taken_inodes[fd] && !status.st_size);
    }
}

#endif
