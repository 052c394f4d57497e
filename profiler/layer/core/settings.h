/* The layer's settings, which come from the environment. */
#pragma once

#include <stdbool.h>

typedef struct cc_layer_setting_values {
    const char *subject;   /* its library's path */
    const char *news;      /* with a process ID added, the file that tells of detaches; or null */
    _Atomic bool log;      /* log every callback that the subject gets, as the reference would */
    bool abort_on_finding; /* at the first error */
    bool by_method;        /* keep a finding's repeats apart if they concern other methods */
    bool more_bodies;      /* give most of the room for findings to bad bodies, one each */
    unsigned slowdown;     /* how many times slower than a real machine this one is */
} cc_layer_setting_values;

extern cc_layer_setting_values cc_layer_settings;

/* False if no subject is named. */
bool cc_layer_settings_read(void);
