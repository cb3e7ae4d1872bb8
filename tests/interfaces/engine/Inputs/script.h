/* Obeys the lines of a test that start with "// do ". Those that make a packed call read
 *
 *   VERB NAME SIZE ARG...    prints SIZE bytes of the result in hexadecimal, or with `i64` a number
 *
 * An argument is an i64, `x` and its bytes in hexadecimal, or `memref` for one of 1, 2 and 3. */
#ifndef SCRIPT_H
#define SCRIPT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_WORDS = 32, MAX_BYTES = 512, UNTOUCHED = 0xAA };

typedef union Cell {
    _Alignas(64) unsigned char bytes[MAX_BYTES];
    int64_t number;
    void *pointer;
} Cell;

static void read_argument(Cell *cell, const char *word)
{
    static int64_t numbers[] = {1, 2, 3};
    static struct {
        int64_t *allocated, *aligned, offset, size, stride;
    } memref = {numbers, numbers, 0, 3, 1};
    memset(cell, UNTOUCHED, sizeof *cell);
    if (strcmp(word, "memref") == 0)
        cell->pointer = &memref;
    else if (*word != 'x')
        cell->number = strtoll(word, NULL, 0);
    for (size_t i = 0; *word == 'x' && word[1 + 2 * i]; i++)
        cell->bytes[i] = strtol((char[]){word[1 + 2 * i], word[2 + 2 * i], 0}, NULL, 16);
}

static void print_result(const Cell *result, size_t size, bool is_number)
{
    if (is_number)
        printf("%ld", result->number);
    for (size_t i = 0; !is_number && i < size; i++)
        printf("%02x", result->bytes[i]);
    size_t end = size;
    while (end < MAX_BYTES && result->bytes[end] == UNTOUCHED)
        end++;
    puts(end == MAX_BYTES ? "" : " and more");
}

/* `call` returns whether it could. */
static void print_call(bool (*call)(void *engine, const char *name, void **arguments), void *engine,
                       char **words, int count)
{
    Cell cells[MAX_WORDS];
    void *addresses[MAX_WORDS];
    for (int i = 0; i < MAX_WORDS; i++) {
        read_argument(&cells[i], i + 3 < count ? words[i + 3] : "x");
        addresses[i] = &cells[i];
    }
    bool is_number = strcmp(words[2], "i64") == 0;
    size_t size = is_number ? sizeof(int64_t) : strtoul(words[2], NULL, 10);
    Cell *result = memset(&cells[count - 3], 0, size);
    bool is_called = call(engine, words[1], addresses);
    printf("%s: %s", words[1], is_called ? "" : "failed\n");
    if (is_called)
        print_result(result, size, is_number);
}

static void follow_script(const char *text, void (*obey)(void *engine, char **words, int count),
                          void *engine)
{
    static const char mark[] = "\n// do ";
    for (const char *at = strstr(text, mark); at; at = strstr(at + 1, mark)) {
        char *line = strndup(at + strlen(mark), strcspn(at + strlen(mark), "\n"));
        char *words[MAX_WORDS] = {"", "", ""};
        int count = 0;
        for (char *word = strtok(line, " "); word; word = strtok(NULL, " "))
            words[count++] = word;
        obey(engine, words, count);
        free(line);
    }
}

/* The caller frees it. */
static char *read_text(const char *path)
{
    FILE *file = path ? fopen(path, "r") : NULL;
    char *text = NULL;
    if (!file || getdelim(&text, &(size_t){0}, '\0', file) < 0 || fclose(file))
        exit(EXIT_FAILURE);
    return text;
}

#endif
