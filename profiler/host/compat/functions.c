/* The parts of compat.h that musl has under another name, or that need to do nothing. */
#include <sys/random.h>

#include "host/compat/compat.h"

char __libc_single_threaded;
unsigned __cpu_model[4];

int __cpu_indicator_init(void)
{
    return 0;
}

int __pthread_key_create(pthread_key_t *key, void (*destroy)(void *))
{
    return pthread_key_create(key, destroy);
}

size_t __strftime_l(char *out, size_t room, const char *format, const struct tm *time,
                    locale_t locale)
{
    return strftime_l(out, room, format, time, locale);
}

uint32_t arc4random(void)
{
    uint32_t value = 0;
    (void)getrandom(&value, sizeof value, 0);
    return value;
}
