/* The phases of a call through the layer, in the order in which they come.
 *
 * An observer runs inside cc_work_begin unless its phase says otherwise. Within a phase, observers
 * run in the order of their files' paths, and then as each file lists them. Do not rely on that
 * order between files: if one observer needs another's work, give them different phases. */
#pragma once

typedef enum cc_phase {
    /* A request is a call from the subject to the runtime. Once an observer has withheld a request,
     * no other observer sees it. */
    CC_CHECK_BLOCKS,     /* a freed block that a pointer leads to is opened again */
    CC_CHECK_POINTERS,   /* early, because the other checks read through them */
    CC_CHECK_ATTACHMENT, /* whether the subject may still call the runtime at all */
    CC_CHECK_CONTEXT,    /* whether it may make this call here and now */
    CC_CHECK_REFERENCES, /* whether it holds the object that it calls */
    CC_CHECK_IDS,
    /* An injector may withhold the request here. */
    CC_CHECK_CONTENT, /* what the runtime will keep, such as a method body */
    CC_FORWARD,       /* the request will go ahead: note it, or replace its arguments */
    CC_ANSWER,        /* outside cc_work_begin: set `answered` to reply in the runtime's place */
    /* The runtime has the request. */
    CC_NOTE_RESULT, /* output interfaces are still the runtime's own */
    CC_WRAP_RESULT, /* for the core */
    CC_CHECK_RESULT,
    CC_PUBLISH_RESULT, /* tell the app or the harness, now that the rules have reported */

    /* A callback is a call from the runtime to the subject. Observers also see the callbacks that
     * are withheld from the subject. */
    CC_FILTER,   /* outside cc_work_begin: set `withheld` to hide the callback from the subject */
    CC_CATCH_UP, /* for the core, as are the next two */
    CC_OPEN,
    CC_LEND,
    CC_NOTE_CALLBACK,
    CC_CHECK_CALLBACK,
    /* The subject has the callback. */
    CC_SUBJECT_RETURNED, /* not for a withheld callback; it is still the current callback */
    CC_CHECK_EFFECTS,    /* an ID that the callback ends is still alive */
    CC_NOTE_EFFECTS,
    CC_CONCLUDE, /* judge the whole attachment, at Shutdown for example */
    CC_CLOSE,    /* for the core: after this the runtime may be out of reach */

    CC_PHASE_COUNT
} cc_phase;
