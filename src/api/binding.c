#include "api/binding.h"

#include "api/context.h"
#include "api/module.h"
#include "runtime/profile.h"

void tj_context_bind(tjit_context *context, const Binding *binding)
{
    context->binding = binding;
}

uint64_t tj_loaded_leave_sites(const tjit_module *loaded, uint64_t depth)
{
    Profile *profile = loaded->profile;
    return profile ? tj_profile_unwind(profile, depth, profile->read_ticks()) : 0;
}
