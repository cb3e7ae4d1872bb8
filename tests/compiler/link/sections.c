// Sections that a linker gives a meaning to, and the order of what runs at the start and the end.
// RUN: %compare-forms %s -O0
// RUN: %compare-forms %s -O2
#include <stdio.h>
#include <stdlib.h>

#define IN(name) __attribute__((section(name), used))
#define SAY(name)                                                                                  \
    static void name(void)                                                                         \
    {                                                                                              \
        puts(#name);                                                                               \
    }

SAY(before_all)
SAY(early)
SAY(listed_first)
SAY(listed_second)
SAY(last_of_all)
SAY(at_the_end)
SAY(exit_handler)

static void with_arguments(int argc, char **argv, char **environment)
{
    printf("%d %d %d\n", argc, argv[0] && !argv[1], environment != NULL);
}

__attribute__((constructor(300))) SAY(constructor) __attribute__((destructor(300))) SAY(destructor)

    IN(".init_array") static void (*listed[2])(void)
        __attribute__((aligned(8))) = {listed_first, listed_second};
IN(".init_array.00400") static void (*argued)(int, char **, char **) = with_arguments;
IN(".init_array.00200") static void (*sooner)(void) = early;
IN(".init_array.00101") static void (*soonest)(void) = before_all;
IN(".fini_array.00200") static void (*later)(void) = last_of_all;
IN(".fini_array") static void (*ending)(void) = at_the_end;

typedef struct Command {
    const char *name;
    long cost;
} Command;

IN("commands") static Command walk = {"walk", 1};
IN("commands") Command run = {"run", 20};
IN("commands") static Command rest = {"rest", 300};
extern Command __start_commands[], __stop_commands[];
extern char __start_nothing[] __attribute__((weak));

int main(void)
{
    long total = 0;
    run.cost *= 2;
    for (const Command *command = __start_commands; command != __stop_commands; command++)
        total += command->cost * *command->name;
    printf("%ld %d\n", total, __start_nothing == NULL);
    return atexit(exit_handler);
}
