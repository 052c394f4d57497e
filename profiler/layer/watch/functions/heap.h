/* The allocator. functions.h explains the rows. */
CC_FUNCTION(malloc, void *, (size_t size), (size))
CC_FUNCTION(calloc, void *, (size_t count, size_t size), (count, size))
CC_FUNCTION(realloc, void *, (void *block, size_t size), (block, size))
CC_PROCEDURE(free, (void *block), (block))
CC_FUNCTION(malloc_usable_size, size_t, (void *block), (block))
CC_FUNCTION(memalign, void *, (size_t alignment, size_t size), (alignment, size))
CC_FUNCTION(aligned_alloc, void *, (size_t alignment, size_t size), (alignment, size))
CC_FUNCTION(posix_memalign, int, (void **block, size_t alignment, size_t size),
            (block, alignment, size))
CC_FUNCTION(valloc, void *, (size_t size), (size))
CC_FUNCTION(pvalloc, void *, (size_t size), (size))
