#include "base/buffer.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_CAPACITY = 64
};

cc_buffer cc_buffer_over(void *storage, size_t capacity)
{
    *(char *)storage = '\0';
    return (cc_buffer){.data = storage, .capacity = capacity, .borrowed = true};
}

void cc_buffer_free(cc_buffer *buffer)
{
    if (!buffer->borrowed)
        free(buffer->data);
    *buffer = (cc_buffer){0};
}

static bool grow(cc_buffer *buffer, size_t extra)
{
    if (extra > SIZE_MAX / 4 - buffer->size)
        return false;
    size_t capacity = buffer->capacity > FIRST_CAPACITY ? buffer->capacity : FIRST_CAPACITY;
    while (capacity <= buffer->size + extra)
        capacity *= 2;
    char *data = realloc(buffer->borrowed ? NULL : buffer->data, capacity);
    if (!data)
        return false;
    if (buffer->borrowed)
        memcpy(data, buffer->data, buffer->size);
    *buffer = (cc_buffer){.data = data, .size = buffer->size, .capacity = capacity};
    return true;
}

/* Adds `size` bytes that the caller fills in. */
static char *claim(cc_buffer *buffer, size_t size)
{
    if (buffer->failed || (size >= buffer->capacity - buffer->size && !grow(buffer, size))) {
        buffer->failed = true;
        return NULL;
    }
    char *start = buffer->data + buffer->size;
    buffer->size += size;
    start[size] = '\0';
    return start;
}

void *cc_buffer_extend(cc_buffer *buffer, size_t size)
{
    char *start = claim(buffer, size);
    return start ? memset(start, 0, size) : NULL;
}

void cc_buffer_append(cc_buffer *buffer, const void *bytes, size_t size)
{
    char *start = claim(buffer, size);
    if (start && size > 0)
        memcpy(start, bytes, size);
}

void cc_buffer_puts(cc_buffer *buffer, const char *text)
{
    cc_buffer_append(buffer, text, strlen(text));
}

void cc_buffer_printf(cc_buffer *buffer, const char *format, ...)
{
    char short_text[128];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(short_text, sizeof short_text, format, arguments);
    va_end(arguments);
    if (length < 0) {
        buffer->failed = true;
        return;
    }
    if ((size_t)length < sizeof short_text) {
        cc_buffer_append(buffer, short_text, (size_t)length);
        return;
    }
    char *start = claim(buffer, (size_t)length);
    if (start) {
        va_start(arguments, format);
        (void)vsnprintf(start, (size_t)length + 1, format, arguments);
        va_end(arguments);
    }
}

void cc_buffer_truncate(cc_buffer *buffer, size_t size)
{
    if (size < buffer->size) {
        buffer->size = size;
        buffer->data[size] = '\0';
    }
}

const char *cc_buffer_text(const cc_buffer *buffer)
{
    return buffer->data ? buffer->data : "";
}
