#include "tests/stacks/frames.h"

#include <stdlib.h>

#define FRAME __attribute__((noinline)) static

typedef struct descent {
    const char *path;
    size_t alloca_size;
    frames_visitor *visit;
} descent;

FRAME void descend(descent rest);

/* Work after a call keeps it from becoming a jump. */
static volatile char returns;

FRAME void large(descent rest)
{
    volatile char buffer[10000];
    buffer[0] = 1;
    descend(rest);
    returns = buffer[0];
}

FRAME void varying(descent rest)
{
    volatile char buffer[rest.alloca_size];
    buffer[0] = 1;
    descend(rest);
    returns = buffer[0];
}

static int compare(const void *one, const void *other)
{
    (void)other;
    descend(*(const descent *)one);
    return returns;
}

FRAME void descend(descent rest)
{
    char shape = *rest.path++;
    if (shape == 'p')
        descend(rest);
    else if (shape == 'l')
        large(rest);
    else if (shape == 'a')
        varying(rest);
    else if (shape == 'q')
        qsort((descent[]){rest, rest}, 2, sizeof rest, compare);
    else
        rest.visit();
    returns = shape;
}

void frames_descend(const char *path, size_t alloca_size, frames_visitor *visit)
{
    descend((descent){path, alloca_size, visit});
    returns = 0;
}
