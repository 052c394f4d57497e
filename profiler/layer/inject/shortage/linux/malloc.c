/* One allocation of the subject's fails. operator new calls these, and then throws. */
#include "layer/inject/shortage/stacks.h"

#define ALLOCATES(...) CC_SHORTAGE(CC_SHORT_OF_MEMORY, ENOMEM, __VA_ARGS__)

/* For no bytes, null is no failure; and realloc then frees the block. */
ALLOCATES(malloc, void *, (size_t size), (size), size > 0, NULL)
ALLOCATES(calloc, void *, (size_t count, size_t size), (count, size), count > 0 && size > 0, NULL)
ALLOCATES(realloc, void *, (void *block, size_t size), (block, size), size > 0, NULL)
ALLOCATES(memalign, void *, (size_t alignment, size_t size), (alignment, size), size > 0, NULL)
ALLOCATES(aligned_alloc, void *, (size_t alignment, size_t size), (alignment, size), size > 0, NULL)
ALLOCATES(posix_memalign, int, (void **block, size_t alignment, size_t size),
          (block, alignment, size), size > 0, ENOMEM)

static void intercept(void)
{
    CC_MAY_REFUSE(malloc);
    CC_MAY_REFUSE(calloc);
    CC_MAY_REFUSE(realloc);
    CC_MAY_REFUSE(memalign);
    CC_MAY_REFUSE(aligned_alloc);
    CC_MAY_REFUSE(posix_memalign);
}

CC_REGISTER_SHORTAGE("malloc", intercept)
