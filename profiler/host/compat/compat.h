/* What a glibc machine's libstdc++ and libgcc_s need, and musl lacks. With these, the two libraries
 * serve Microsoft's musl runtime. A musl machine has its own copies, which need none of this. */
#pragma once

#include <locale.h>
#include <pthread.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

struct found_object;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the names are glibc's */
int _dl_find_object(void *address, struct found_object *result);
int __cxa_thread_atexit_impl(void (*destroy)(void *), void *object, void *library);
size_t __strftime_l(char *out, size_t room, const char *format, const struct tm *time,
                    locale_t locale);
uint32_t arc4random(void);
extern char __libc_single_threaded;

/* libgcc_s takes its locks only if this exists, and would otherwise unwind through freed tables. */
int __pthread_key_create(pthread_key_t *key, void (*destroy)(void *));

/* libgcc_s defines these two for old programs, under versions that musl's loader passes over. */
extern unsigned __cpu_model[4];
int __cpu_indicator_init(void);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
