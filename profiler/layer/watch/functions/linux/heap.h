/* The allocator, and what goes through a buffer. functions.h explains the rows. */

/* These come first, since any allocator may call them. */
CC_FUNCTION(dlsym, void *, (void *library, const char *name), (library, name))
CC_FUNCTION(memcpy, void *, (void *to, const void *from, size_t size), (to, from, size))
CC_FUNCTION(memmove, void *, (void *to, const void *from, size_t size), (to, from, size))
CC_FUNCTION(memset, void *, (void *to, int byte, size_t size), (to, byte, size))
CC_FUNCTION(memcmp, int, (const void *one, const void *other, size_t size), (one, other, size))
CC_FUNCTION(strlen, size_t, (const char *text), (text))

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
/* What an allocator of the subject's own may pass a block on to. */
CC_PROCEDURE(__libc_free, (void *block), (block))
CC_FUNCTION(__libc_realloc, void *, (void *block, size_t size), (block, size))

CC_FUNCTION(strcpy, char *, (char *to, const char *from), (to, from))
CC_FUNCTION(read, ssize_t, (int file, void *to, size_t size), (file, to, size))
CC_FUNCTION(write, ssize_t, (int file, const void *from, size_t size), (file, from, size))
CC_FUNCTION(pread, ssize_t, (int file, void *to, size_t size, off_t at), (file, to, size, at))
CC_FUNCTION(pread64, ssize_t, (int file, void *to, size_t size, off_t at), (file, to, size, at))
CC_FUNCTION(pwrite, ssize_t, (int file, const void *from, size_t size, off_t at),
            (file, from, size, at))
CC_FUNCTION(pwrite64, ssize_t, (int file, const void *from, size_t size, off_t at),
            (file, from, size, at))
CC_FUNCTION(recv, ssize_t, (int file, void *to, size_t size, int flags), (file, to, size, flags))
CC_FUNCTION(send, ssize_t, (int file, const void *from, size_t size, int flags),
            (file, from, size, flags))
CC_FUNCTION(fread, size_t, (void *to, size_t size, size_t count, FILE *file),
            (to, size, count, file))
CC_FUNCTION(fwrite, size_t, (const void *from, size_t size, size_t count, FILE *file),
            (from, size, count, file))

/* How C++ registers a static object's destructor. */
CC_FUNCTION(__cxa_atexit, int, (void (*destroy)(void *), void *object, void *library),
            (destroy, object, library))
