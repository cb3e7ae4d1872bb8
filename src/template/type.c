/* The names of the machine types, as keys and dumps spell them. */
#include "template/type.h"

const char *tj_type_name(Type type)
{
    static const char names[NUM_TYPES][5] = {"void", "i1",   "i8", "i16",  "i32",  "i64",  "f32",
                                             "f64",  "v128", "sv", "mask", "v256", "v512", "bits"};
    return names[type];
}
