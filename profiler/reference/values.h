/* Logs a value from the app's memory: one event for a primitive or a reference, and one for each
 * field of a struct. */
#pragma once

#include "reference/value_types.h"

typedef struct cc_value_log {
    void (*event)(FunctionID function, const char *name, const char *type, uint32_t length,
                  const WCHAR *value);
    FunctionID function;
    cc_buffer name;
} cc_value_log;

/* These are for a hook, in which no object moves. */

/* 0 if it is not known. */
uint32_t cc_value_size(cc_value_type type);
void cc_log_value(cc_value_log *log, cc_value_type type, const uint8_t *bytes, uint32_t size);
/* For a value that has no bytes to read. */
void cc_log_valueless(cc_value_log *log, const char *type);
