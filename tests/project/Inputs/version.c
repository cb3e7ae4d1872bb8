#include <tjit.h>

#include <stdio.h>
#include <string.h>

#if TJIT_VERSION_NUMBER < 100
#error "no release is that old"
#endif

int main(void)
{
    char text[32];
    snprintf(text, sizeof text, "%d.%d.%d", TJIT_VERSION_MAJOR, TJIT_VERSION_MINOR,
             TJIT_VERSION_PATCH);
    return strcmp(text, tjit_version()) != 0;
}
