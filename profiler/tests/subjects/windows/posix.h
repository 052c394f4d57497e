/* What the tests' subjects use of POSIX, and MinGW lacks. Each is compiled with this first. */
#pragma once

#include <fcntl.h>
#include <io.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define pipe(ends) _pipe(ends, 4096, O_BINARY)
#define mkdir(path, mode) mkdir(path)
#define strdupa(text) strcpy(__builtin_alloca(strlen(text) + 1), text)

static inline int vdprintf(int file, const char *format, va_list values)
{
    char *text;
    int size = vasprintf(&text, format, values);
    if (size < 0)
        return size;
    size = write(file, text, (unsigned)size);
    free(text);
    return size;
}

static inline int dprintf(int file, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    int size = vdprintf(file, format, values);
    va_end(values);
    return size;
}

static inline char *strsep(char **rest, const char *separators)
{
    char *first = *rest, *end = first ? strpbrk(first, separators) : NULL;
    if (end)
        *end++ = '\0';
    *rest = end;
    return first;
}

static inline void pause(void)
{
    for (;;)
        sleep(1000);
}
