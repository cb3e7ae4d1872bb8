/* A check that ends the test and says where. */
#ifndef TJ_TESTS_EXPECT_H
#define TJ_TESTS_EXPECT_H

#include <stdio.h>
#include <stdlib.h>

#define EXPECT(condition)                                                                          \
    ((condition) ? (void)0                                                                         \
                 : (fprintf(stderr, "%s:%d: expected %s\n", __FILE__, __LINE__, #condition),       \
                    exit(EXIT_FAILURE)))

#endif
