/* Shows and clears a context's store. */
#include "api/context.h"

tjit_status tjit_context_store_info(tjit_context *context, const tjit_store_info **out)
{
    if (out)
        *out = NULL;
    if (!context)
        return TJIT_ERR_ARGUMENT;
    tj_context_begin_call(context);
    if (out)
        *out = tj_store_describe(context->store, &context->diag);
    else
        tj_fail(&context->diag, TJIT_ERR_ARGUMENT, TJ_NO_SOURCE,
                "tjit_context_store_info needs a place for the description");
    return tj_context_end_call(context, NULL);
}

tjit_status tjit_context_clear_store(tjit_context *context)
{
    if (!context)
        return TJIT_ERR_ARGUMENT;
    tj_context_begin_call(context);
    tj_store_clear(context->store, &context->diag);
    return tj_context_end_call(context, NULL);
}
