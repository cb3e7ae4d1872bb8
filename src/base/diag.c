/* Records the first error. */
#include "base/diag.h"

#include <stdarg.h>
#include <stdio.h>

bool tj_fail(Diag *diag, tjit_status status, uint32_t source, const char *format, ...)
{
    if (tj_failed(diag))
        return false;
    diag->status = status;
    diag->source = source;
    va_list args;
    va_start(args, format);
    (void)vsnprintf(diag->message, sizeof diag->message, format, args);
    va_end(args);
    return false;
}
