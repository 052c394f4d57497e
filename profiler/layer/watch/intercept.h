/* Puts a part's own function in front of one of the C library's:
 *
 *     static cc_libc_close *next_close;
 *     static int watch_close(int file) { ...; return next_close(file); }
 *
 *     if (cc_is_watched(CC_WATCH_FD))     // in the part's `start`
 *         CC_INTERCEPT(close, CC_SUBJECT_TRACK, watch_close, &next_close);
 *
 * A wrapper runs on any thread, outside cc_work_begin, perhaps in a signal handler, in a forked
 * child, or while the thread or the process ends. It leaves errno as the real function would. */
#pragma once

#include "layer/watch/routes.h"

typedef enum cc_family {
    CC_WATCH_MEM,
    CC_WATCH_LEAK,
    CC_WATCH_FD,
    CC_WATCH_LOCK,
    CC_WATCH_SIGNAL,
    CC_WATCH_FAMILIES
} cc_family;

extern const char *const cc_family_names[];

/* A call passes these in order; one that is not the subject's starts at CC_ANYONE_CHECK.
 *
 * The layer's own calls are among anyone's. So is a call that the subject makes as the last act of
 * a callback, a handler or a thread, since such a jump leaves no frame of the subject's. */
typedef enum cc_station {
    CC_SUBJECT_CHECK,
    CC_SUBJECT_INJECT,
    CC_SUBJECT_TRACK,
    CC_SUBJECT_PROVIDE, /* may do the work itself */
    CC_ANYONE_CHECK,
    CC_ANYONE_TRACK,
    CC_ANYONE_PROVIDE,
} cc_station;

/* Whether the user asked for the family, and calls can be intercepted. */
bool cc_is_watched(cc_family family);
/* Whether the watch's library is preloaded. Without it, CC_INTERCEPT does nothing. */
bool cc_can_intercept(void);

#define CC_INTERCEPT(name, station, wrapper, next)                                                 \
    cc_intercept(CC_LIBC_##name, station, (cc_function *)(cc_libc_##name *){wrapper},              \
                 (cc_libc_##name **){next})
void cc_intercept(cc_libc_function function, cc_station station, cc_function *wrapper, void *next);

/* On Windows, CC_INTERCEPT reaches only the calls that the subject's DLLs make themselves. This one
 * changes the imports of every DLL but the layer's. What a DLL calls within itself stays unseen. */
#define CC_INTERCEPT_EVERYWHERE(name, station, wrapper, next)                                      \
    (CC_INTERCEPT(name, station, wrapper, next), cc_widen_interception(CC_LIBC_##name))
void cc_widen_interception(cc_libc_function function);
/* Between the two: the subject's DLLs, and the shared C and C++ libraries. */
#define CC_INTERCEPT_IN_LANGUAGES(name, station, wrapper, next)                                    \
    (CC_INTERCEPT(name, station, wrapper, next), cc_intercept_in_languages(CC_LIBC_##name))
void cc_intercept_in_languages(cc_libc_function function);

/* There is room for one. Only if calls can be intercepted. */
void cc_look_on(cc_onlooker *onlooker);

/* The C library's own function, past all wrappers. Only if calls can be intercepted. */
#define CC_REAL(name) ((cc_libc_##name *)cc_real_function(CC_LIBC_##name))
cc_function *cc_real_function(cc_libc_function function);
