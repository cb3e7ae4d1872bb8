#include "gen/serve/suggest.h"

#include "base/nearest.h"
#include "gen/serve/beyond_c.h"

#include <string.h>

/* What follows the opening quote of the op's name; NULL for another message. */
static const char *find_name(const char *message)
{
    static const char custom[] = "custom op '";
    static const char generic[] = "unregistered operation '";
    if (strncmp(message, custom, strlen(custom)) == 0 && strstr(message, "' is unknown"))
        return message + strlen(custom);
    return strncmp(message, generic, strlen(generic)) == 0 ? message + strlen(generic) : NULL;
}

static void offer(MlirStringRef name, void *nearest)
{
    tj_nearest_offer(nearest, name.data, name.length);
}

void tj_suggest_op(MlirContext context, Buffer *message)
{
    const char *name = message->size ? find_name(message->at) : NULL;
    if (!name)
        return;
    Nearest nearest = {.word = name, .length = strcspn(name, "'")};
    tj_visit_op_names(context, offer, &nearest);
    if (nearest.distance && tj_nearest_is_close(&nearest))
        tj_buffer_print(message, "; did you mean '%.*s'?", (int)nearest.name_length, nearest.name);
}
