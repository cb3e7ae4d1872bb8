/* A plain shared library. */
int counter = 40;

int bump(void)
{
    return ++counter;
}
