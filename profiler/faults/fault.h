/* The misbehaving profiler is the reference plus one fault. The .ini files describe them. */
#pragma once

#include "api/api.h"

struct cc_forgery;

/* Every member but the name may be left out. */
typedef struct cc_fault {
    const char *name;       /* null ends a list */
    COR_PRF_MONITOR events; /* added to the mask */
    /* Takes the place of DllGetClassObject. */
    HRESULT (*get_class_object)(const GUID *clsid, const GUID *iid, void **object);
    /* Changes the reference's settings or parts before it starts. Returns false, having logged
     * why, if the fault's own settings are wrong. */
    bool (*install)(void);
    /* The part of Initialize before the reference starts, which a failure prevents. */
    HRESULT (*begin)(void);
    /* The end of Initialize, once the reference has started. */
    HRESULT (*finish)(void);
    /* Writes a body in place of the reference's rewriter; see faults/forgery.h. */
    void (*forge)(struct cc_forgery *forgery);
    /* Callbacks. Each takes the place of the handler in the reference, if there is one. */
    ICorProfilerCallback11Vtbl on;
} cc_fault;

typedef struct cc_fault_list {
    const cc_fault *faults;
    struct cc_fault_list *next;
} cc_fault_list;

void cc_add_faults(cc_fault_list *list);

/* Makes a file's array of faults known when the library loads. */
#define CC_REGISTER_FAULTS(array)                                                                  \
    __attribute__((constructor)) static void register_faults(void)                                 \
    {                                                                                              \
        static cc_fault_list list = {array, NULL};                                                 \
        cc_add_faults(&list);                                                                      \
    }

extern const GUID cc_faults_clsid;
/* Set for the fault's legal twin. */
extern bool cc_near_miss;
/* Set in Initialize. Unlike cc_info(), it can be used on any thread and at any time. */
extern ICorProfilerInfo13 *cc_runtime;

/* DllGetClassObject, with the fault that CORCHECK_FAULT names. */
HRESULT cc_faulty_class_object(const GUID *clsid, const GUID *iid, void **object);

/* Logs, the first time, that the fault has struck. A run in which it never does tests nothing. */
void cc_fault_fires(void);

/* How many times slower than a real machine this one is, as under QEMU. */
unsigned cc_fault_slowdown(void);

/* For `install`: has the reference register hooks of one kind, with a mask that fits. */
void cc_use_direct_hooks(void);
void cc_use_hooks_with_info(void);

/* Runs `work` on a new thread, which the runtime does not know, and waits for it. */
void cc_on_own_thread(void *(*work)(void *), void *argument);

/* For a callback: fires and returns true, unless Shutdown has come and it must call nothing. */
bool cc_fault_strikes(void);
/* For a fault's Shutdown, which must end with this. */
HRESULT cc_reference_shutdown(ICorProfilerCallback11 *self);
