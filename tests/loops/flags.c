/* Each function is compiled differently under some flag, which the pragma must not undo. Those
 * that come before the header are only ever inlined. */
static inline int before(int a)
{
    return a * 3;
}

static inline __attribute__((always_inline)) int forced(int a)
{
    return a * 5;
}

#include <lull.h>

void elsewhere(void);
int inlines(int a);
void zeroes(int *array, int count);
int aliases(int *whole, float *real);
int wraps(int a);
int checks_for_null(const int *pointer);
void has_a_frame(void);
float rounds(float a, float b, float c);
int chooses(int a);

static int after(int a)
{
    return before(a) + forced(a);
}

int inlines(int a)
{
    return after(a);
}

void zeroes(int *array, int count)
{
    for (int i = 0; i < count; i++)
        array[i] = 0;
}

int aliases(int *whole, float *real)
{
    *whole = 1;
    *real = 2;
    return *whole;
}

int wraps(int a)
{
    return a + 1 > a;
}

int checks_for_null(const int *pointer)
{
    const int value = *pointer;
    return pointer ? value : 1;
}

void has_a_frame(void)
{
    elsewhere();
    elsewhere();
}

float rounds(float a, float b, float c)
{
    return a * b + c + 0.0F;
}

int chooses(int a)
{
    switch (a) {
    case 0:
        elsewhere();
        return 7;
    case 1:
        return wraps(a);
    case 2:
        has_a_frame();
        return 1;
    case 3:
        return 9;
    case 4:
        return 2;
    default:
        return a;
    }
}
