/* A program that reaches malloc only through the C library. */
#define _GNU_SOURCE
#include <string.h>

char *copy;

int main(void)
{
    copy = strdup("");
    return !copy;
}
