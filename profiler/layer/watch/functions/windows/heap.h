/* The heap, and what goes through a buffer. layer/watch/functions.h explains the rows. */

/* HeapAlloc and its kin lead to these, and so do malloc and its kin in every C runtime. */
CC_FUNCTION(RtlAllocateHeap, void *, (void *heap, uint32_t flags, size_t size), (heap, flags, size))
CC_FUNCTION(RtlReAllocateHeap, void *, (void *heap, uint32_t flags, void *block, size_t size),
            (heap, flags, block, size))
CC_FUNCTION(RtlFreeHeap, uint32_t, (void *heap, uint32_t flags, void *block), (heap, flags, block))
CC_FUNCTION(RtlSizeHeap, size_t, (void *heap, uint32_t flags, void *block), (heap, flags, block))
CC_FUNCTION(RtlValidateHeap, uint32_t, (void *heap, uint32_t flags, void *block),
            (heap, flags, block))
CC_FUNCTION(RtlDestroyHeap, void *, (void *heap), (heap))
CC_FUNCTION(HeapCreate, void *, (uint32_t flags, size_t size, size_t most), (flags, size, most))
/* What LocalReAlloc and LocalHandle keep beside a block. */
CC_FUNCTION(RtlSetUserValueHeap, uint32_t, (void *heap, uint32_t flags, void *block, void *value),
            (heap, flags, block, value))
CC_FUNCTION(RtlGetUserInfoHeap, uint32_t,
            (void *heap, uint32_t flags, void *block, void **value, uint32_t *marks),
            (heap, flags, block, value, marks))
/* These free a block without leaving ntdll. */
CC_PROCEDURE(RtlFreeUnicodeString, (cc_counted_text * text), (text))
CC_PROCEDURE(RtlFreeAnsiString, (cc_counted_text * text), (text))

CC_FUNCTION(LocalAlloc, void *, (uint32_t flags, size_t size), (flags, size))
CC_FUNCTION(GlobalAlloc, void *, (uint32_t flags, size_t size), (flags, size))
CC_FUNCTION(LocalFree, void *, (void *block), (block))
CC_FUNCTION(GlobalFree, void *, (void *block), (block))
CC_FUNCTION(CoTaskMemAlloc, void *, (size_t size), (size))

CC_FUNCTION(memcpy, void *, (void *to, const void *from, size_t size), (to, from, size))
CC_FUNCTION(memmove, void *, (void *to, const void *from, size_t size), (to, from, size))
CC_FUNCTION(memset, void *, (void *to, int byte, size_t size), (to, byte, size))
CC_FUNCTION(memcmp, int, (const void *one, const void *other, size_t size), (one, other, size))
CC_FUNCTION(strlen, size_t, (const char *text), (text))
CC_FUNCTION(strcpy, char *, (char *to, const char *from), (to, from))
CC_FUNCTION(ReadFile, int, (void *file, void *to, uint32_t size, uint32_t *done, void *overlapped),
            (file, to, size, done, overlapped))
CC_FUNCTION(WriteFile, int,
            (void *file, const void *from, uint32_t size, uint32_t *done, void *overlapped),
            (file, from, size, done, overlapped))

CC_FUNCTION(RtlAddVectoredExceptionHandler, void *, (uint32_t is_first, void *handler),
            (is_first, handler))
