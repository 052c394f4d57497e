/* The reference profiler's settings, which come from the environment or from the client that
 * attaches it. */
#pragma once

#include "api/api.h"
#include "base/buffer.h"

/* Patterns are as in base/pattern.h, and null when not set. */
typedef struct cc_setting_values {
    COR_PRF_MONITOR mask;       /* the events to log */
    const char *hooks;          /* which SetEnterLeaveFunctionHooks method to use */
    const char *include;        /* methods to hook; all if null */
    const char *exclude;        /* methods not to hook */
    const char *rewrite;        /* methods to put probes in */
    const char *wrap;           /* methods to wrap */
    const char *wrap_attribute; /* marks more of them; null if nothing is to be wrapped */
    const char *no_inline;      /* methods not to inline */
    const char *no_precompiled; /* methods to compile even if they have ReadyToRun code */
    const char *event_provider; /* an EventPipe provider to listen to */
    bool dirty_registers;       /* hooks overwrite all that a C function may */
    bool no_listings;           /* a rewrite is logged without its IL */
} cc_setting_values;

/* Does not change after cc_settings_read. */
extern cc_setting_values cc_settings;

/* For a second copy of the library in one process, which reads CORCHECK_COMPANION_NAME for each
 * CORCHECK_NAME. */
void cc_settings_be_companion(void);
/* Takes lines of CORCHECK_NAME=VALUE, which win over the environment. False for any other data. */
bool cc_settings_take(const uint8_t *data, size_t size);
void cc_settings_free(void);

/* Logs what is wrong and returns false if a value is malformed. */
bool cc_settings_read(void);
/* A variable's value; null if it is unset or empty. */
const char *cc_setting(const char *name);

/* Logs why the profiler cannot start, and returns false. */
bool cc_refuse(const char *format, ...) __attribute__((format(CC_PRINTF, 1, 2)));
/* Refuses unless `result`, which the runtime returned from `method`, is a success. */
bool cc_require(HRESULT result, const char *method);
