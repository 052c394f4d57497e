/* A growable run of bytes, used for text, for records and for arrays of structs.
 *
 * A failed allocation is sticky: later appends do nothing, so a caller appends freely and tests
 * `failed` once at the end. A zeroed struct is an empty buffer. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* For the format attribute. MinGW's gcc takes plain printf to mean Microsoft's. */
#ifdef __clang__
#define CC_PRINTF printf
#else
#define CC_PRINTF gnu_printf
#endif

typedef struct cc_buffer {
    char *data;      /* null until the first append, then always followed by a zero byte */
    size_t size;     /* bytes in use */
    size_t capacity; /* bytes at `data`, the terminator included */
    bool borrowed;   /* `data` is the caller's storage, not the heap's */
    bool failed;
} cc_buffer;

/* An empty buffer that uses `storage` until it outgrows it. */
cc_buffer cc_buffer_over(void *storage, size_t capacity);
void cc_buffer_free(cc_buffer *buffer);

/* Adds `size` zeroed bytes and returns them, or null if memory ran out. */
void *cc_buffer_extend(cc_buffer *buffer, size_t size);
void cc_buffer_append(cc_buffer *buffer, const void *bytes, size_t size);
void cc_buffer_puts(cc_buffer *buffer, const char *text);
void cc_buffer_printf(cc_buffer *buffer, const char *format, ...)
    __attribute__((format(CC_PRINTF, 2, 3)));
/* Drops everything after the first `size` bytes. */
void cc_buffer_truncate(cc_buffer *buffer, size_t size);

/* The contents as a string; never null. */
const char *cc_buffer_text(const cc_buffer *buffer);

/* A buffer as an array of `type`. */
#define CC_ITEMS(buffer, type) ((type *)(void *)(buffer)->data)
#define CC_COUNT(buffer, type) ((buffer)->size / sizeof(type))

#define CC_LENGTH(array) (sizeof(array) / sizeof((array)[0]))
