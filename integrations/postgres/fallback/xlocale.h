/* The headers of a server that was built against glibc 2.25 or older, as conda-forge's is, ask for
 * this one. Later versions have its contents here. */
#include <locale.h>
