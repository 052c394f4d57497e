/* The allocator. functions.h explains the rows. */
CC_FUNCTION(malloc, void *, (size_t size), (size))
CC_FUNCTION(calloc, void *, (size_t count, size_t size), (count, size))
CC_FUNCTION(realloc, void *, (void *block, size_t size), (block, size))
CC_PROCEDURE(free, (void *block), (block))
