/* From .NET 11 on, a frame can suspend, which calls no hook, and each resumption calls the enter
 * hook. A function's roles let the views tell these from calls and returns. Stored traces hold the
 * bits, so add only new ones. */
#pragma once

enum {
    CC_FIRST_ASYNC_RUNTIME = 11
};

enum {
    /* It is hooked only for the sake of the others. No view shows its hook events. */
    CC_ROLE_HIDDEN = 1,
    /* Its method returns a task, so this function may be the form of it that suspends. */
    CC_ROLE_AWAITABLE = 2,
    /* Of its method's functions, one is a thunk that calls another. */
    CC_ROLE_THUNKED = 4,
    /* The runtime's own, which it calls only while frames suspend. */
    CC_ROLE_SUSPENDING = 8,
};
