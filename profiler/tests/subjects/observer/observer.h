/* The observer uses the API correctly and prints all that it sees, but for addresses, so that a run
 * under the layer can be compared with one without. Its app is Harness.Observed. */
#pragma once

#include "base/buffer.h"
#include "minimal/subject.h"

/* One area of the API; OBSERVE names it. Each member may be null. */
typedef struct topic {
    const char *name;
    COR_PRF_MONITOR mask;
    void (*define)(ICorProfilerCallback11Vtbl *callbacks);
    void (*initialize)(void);
    void (*visit)(void); /* on a thread of the observer's own, while the app waits */
    void (*shutdown)(void);
} topic;

extern const topic enumerators_topic, eventpipe_topic, heap_topic, hooks_topic, masks_topic,
    metadata_topic, rejit_topic, reuse_topic, snapshot_topic;

extern ICorProfilerInfo15 *info;
extern ThreadID visitor; /* the app's waiting thread */

/* Prints one line. */
__attribute__((format(CC_PRINTF, 1, 2))) void see(const char *format, ...);
/* Calls a method and prints its result. */
#define SEE(object, method, ...) see_result(#method, CC_CALL(object, method, __VA_ARGS__))
#define SEE_BARE(object, method) see_result(#method, (object)->vtbl->method(object))
HRESULT see_result(const char *method, HRESULT result);

/* A variable as a number, or `otherwise` if it is not set. */
uint64_t setting(const char *name, uint64_t otherwise);

enum {
    NAME_ROOM = 512
};
typedef struct ascii {
    char text[NAME_ROOM];
} ascii;
ascii narrow(const WCHAR *units);

/* The loaded module with this file name, or 0. */
ModuleID find_module(const char *file_name);
/* A method of Harness.Observed. */
mdMethodDef find_method(const WCHAR *name);
ascii name_of(FunctionID function);
