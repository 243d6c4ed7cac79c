/* A function of the program's that has a name of the C library's, and another meaning. */
#include "plays.h"

int getline(char *line, int size);

int read_own_line(char *line, int size)
{
    return getline(line, size);
}
