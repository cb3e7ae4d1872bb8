// There may be more thread-locals than keys, and they outlive the program's own key destructors.
// RUN: %compare-forms %s -O0
// RUN: %compare-forms %s -O2
#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define TEN(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7) X(n##8) X(n##9)
#define FIFTY(X, a, b, c, d, e) TEN(X, a) TEN(X, b) TEN(X, c) TEN(X, d) TEN(X, e)
#define HUNDRED(X, n) FIFTY(X, n##0, n##1, n##2, n##3, n##4) FIFTY(X, n##5, n##6, n##7, n##8, n##9)
#define FOUR_HUNDRED(X, n) HUNDRED(X, n##0) HUNDRED(X, n##1) HUNDRED(X, n##2) HUNDRED(X, n##3)
#define ALL(X) FOUR_HUNDRED(X, 1) FOUR_HUNDRED(X, 2) FOUR_HUNDRED(X, 3)
#define DEFINE(n) _Thread_local int v##n = n;
#define BUMP(n) sum += v##n++;

ALL(DEFINE)
_Thread_local _Alignas(256) char zeros[3000];
_Thread_local const char *word = "first";
extern _Thread_local const char *same_word __attribute__((alias("word")));
static pthread_key_t key;

// NOLINTNEXTLINE(readability-function-size)
__attribute__((noinline)) static long bump_all(void)
{
    long sum = 0;
    ALL(BUMP)
    return sum;
}

static void end_thread(void *rounds)
{
    printf("%s %d\n", word, zeros[7]++);
    if ((uintptr_t)rounds > 1)
        pthread_setspecific(key, (char *)rounds - 1);
}

static void *work(void *name)
{
    errno = 42;
    long first = bump_all();
    printf("%d %ld %s %d\n", errno, first, word, (int)((uintptr_t)zeros % 256));
    same_word = name;
    pthread_setspecific(key, (void *)3);
    return NULL;
}

int main(void)
{
    long first = bump_all();
    pthread_key_create(&key, end_thread);
    for (int i = 0; i < 5; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, work, i % 2 ? "odd" : "even");
        pthread_join(thread, NULL);
    }
    fflush(stdout);
    if (fork() == 0)
        _exit(bump_all() - first == 1200);
    int status;
    wait(&status);
    printf("%s %ld %d\n", word, bump_all() - first, WEXITSTATUS(status));
}
