/* A part is one file's tracker or rules. It registers itself, and the core calls it without knowing
 * its name:
 *
 *     static const cc_observer observers[] = {
 *         {CC_CHECK_RESULT, check_suspension, CC_ONLY(CC_API_Info_SuspendRuntime)},
 *         {0},
 *     };
 *     CC_REGISTER_PART(forget, .observers = observers)
 */
#pragma once

#include "layer/core/call.h"
#include "layer/core/phase.h"

typedef struct cc_observer {
    cc_phase phase;
    void (*observe)(cc_call *call); /* null ends a list */
    /* The calls that it sees; set them with one of the three macros below. */
    const cc_activity *only;
    bool (*wants)(cc_activity activity);
} cc_observer;

#define CC_ONLY(...) .only = ((const cc_activity[]){__VA_ARGS__, CC_METHOD_COUNT})
/* The predicate is asked once for each method, when the layer starts, so it costs a call nothing.
 */
#define CC_WHERE(predicate) .wants = (predicate)
#define CC_EVERY_CALL .wants = NULL

#define CC_ON_EITHER_INITIALIZE CC_ON_Initialize, CC_ON_InitializeForAttach

/* Every member may be null. The functions run outside cc_work_begin, unless they say otherwise. */
typedef struct cc_part {
    /* The layer stays loaded between two attachments of the subject, while IDs die unseen and the
     * subject's library moves. This clears what the part knew of the last one. It runs inside
     * cc_work_begin, as the next Initialize or InitializeForAttach arrives. */
    void (*forget)(void);
    const cc_observer *observers;

    /* Once, before the subject is first loaded. */
    void (*start)(void);

    /* The steps of a load. `problem` is the dynamic loader's complaint, or null. */
    void (*library_opening)(void);
    void (*library_opened)(const char *problem);
    void (*dll_main_returned)(BOOL answer);
    void (*entry_point_sought)(bool found);
    void (*factory_returned)(HRESULT result, const void *factory);
    void (*profiler_created)(HRESULT result, const void *profiler);
    /* The subject has answered the runtime's QueryInterface for a callback interface. */
    void (*query_answered)(const GUID *iid, HRESULT result, const void *answer);

    /* For each module that was loaded before an attach; inside cc_work_begin. */
    void (*module_found)(const cc_call *attach_complete, ModuleID module);
    /* An injector has answered a request, which no further observer sees; inside cc_work_begin. */
    void (*request_intercepted)(const cc_call *request);
    /* An inner library's function has run for a time that the stopwatch could see; inside
     * cc_work_begin. */
    void (*turn_took)(cc_call *callback, uintptr_t function, uint64_t nanoseconds);
    /* An exception has reached one of the layer's frames. os/exceptions.h has the code. */
    void (*exception_escaping)(uint32_t code);

    /* The steps of an unload. The last comes only after a detach, and inside cc_work_begin. */
    void (*library_closing)(void *library);
    void (*library_closed)(bool still_mapped);
    void (*detach_finished)(bool still_mapped);

    const char *file;
    struct cc_part *next;
} cc_part;

/* The first argument is the part's `forget`, or CC_NOTHING_TO_FORGET; the rest set other members.
 * A test holds that `forget` names every static variable of the file, apart from its locks and the
 * variables that are marked CC_LASTING. */
#define CC_REGISTER_PART(...)                                                                      \
    __attribute__((constructor)) static void register_part(void)                                   \
    {                                                                                              \
        static cc_part part = {.file = __FILE__, .forget = __VA_ARGS__};                           \
        cc_add_part(&part);                                                                        \
    }
#define CC_NOTHING_TO_FORGET NULL
/* Marks a static variable that is meant to outlast an attachment. */
#define CC_LASTING

void cc_add_part(cc_part *part);

/* For the core. */

extern cc_part *cc_parts; /* in the order of their files' paths */

/* Calls one member of each part that has it. */
#define CC_TELL_PARTS(member, ...)                                                                 \
    do {                                                                                           \
        for (const cc_part *part = cc_parts; part; part = part->next) {                            \
            if (part->member)                                                                      \
                part->member(__VA_ARGS__);                                                         \
        }                                                                                          \
    } while (0)
