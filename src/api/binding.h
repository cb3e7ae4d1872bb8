/* For a binding that is linked with the library's own objects; see runtime/binding.h. */
#ifndef TJ_API_BINDING_H
#define TJ_API_BINDING_H

#include "runtime/binding.h"
#include "tjit.h"

/* For what the context compiles from now on. `binding` is borrowed until the next such call. */
void tj_context_bind(tjit_context *context, const Binding *binding);

/* Closes the sites of the profile that this thread is in, beyond `depth`. Returns how many remain.
 */
uint64_t tj_loaded_leave_sites(const tjit_module *loaded, uint64_t depth);

#endif
