/* Clears and describes the store, which takes no program and no generator. */
#include "store.h"

#include "report.h"
#include "streams.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void pass_on(void *user, const tjit_diagnostic *diagnostic)
{
    (void)user;
    report(diagnostic);
}

static bool describe(tjit_context *context)
{
    const tjit_store_info *info;
    if (tjit_context_store_info(context, &info) != TJIT_OK)
        return false;
    const struct {
        const char *name;
        uint64_t number;
    } rows[] = {{"version", info->version},
                {"records", info->num_records},
                {"of other versions", info->num_of_other_versions},
                {"damaged", info->num_damaged},
                {"bytes", info->size_bytes},
                {"limit", info->limit_bytes}};
    start_writing();
    printf("folder: %s\n", info->folder);
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        printf("%s: %" PRIu64 "\n", rows[i].name, rows[i].number);
    finish_writing(stdout, "the description");
    return true;
}

int manage_store(const Flags *flags)
{
    tjit_context_options options = {.size = sizeof options,
                                    .flags = TJIT_CONTEXT_NAME_FLAGS,
                                    .store = flags->store,
                                    .report = pass_on};
    tjit_context *context;
    bool is_done = tjit_context_create(&options, &context) == TJIT_OK &&
                   (!flags->clear_store || tjit_context_clear_store(context) == TJIT_OK) &&
                   (!flags->store_info || describe(context));
    tjit_context_free(context);
    return is_done ? EXIT_SUCCESS : EXIT_FAILURE;
}
