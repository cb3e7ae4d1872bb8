/* What every target's calling conventions have in common. */
#include "ir/module.h"
#include "target/target.h"

static bool is_general(const AbiValue *param)
{
    return tj_type_is_int(param->type) && !(param->flags & ABI_BY_VALUE);
}

/* Integers have registers of their own there, and the rest is placed as if they were absent. */
TJ_APART static bool place_preserving_none(Module *module, Signature *signature)
{
    const Target *target = module->target;
    Signature rest = *signature;
    rest.params = TJ_NEW(module->arena, AbiValue, signature->num_params);
    rest.num_params = 0;
    if (!rest.params)
        return false;
    for (uint32_t i = 0; i < signature->num_params; i++)
        if (!is_general(&signature->params[i]))
            rest.params[rest.num_params++] = signature->params[i];
    if (signature->num_params - rest.num_params > target->num_preserve_none_args)
        return tj_fail(module->diag, TJIT_ERR_UNSUPPORTED, TJ_NO_SOURCE,
                       "'preserve_nonecc' passes at most %u integers and pointers on %s",
                       target->num_preserve_none_args, target->name);
    target->place(&rest);
    const Register *next = target->preserve_none_args;
    for (AbiValue *param = signature->params; param < signature->params + signature->num_params;
         param++) {
        if (is_general(param))
            param->reg = *next++;
        else
            *param = *rest.params++;
    }
    signature->stack_bytes = rest.stack_bytes;
    signature->stack_align_bytes = rest.stack_align_bytes;
    return true;
}

bool tj_place_signature(Module *module, Signature *signature)
{
    module->target->place(signature);
    return signature->convention != CONVENTION_PRESERVE_NONE || signature->is_variadic ||
           place_preserving_none(module, signature);
}
