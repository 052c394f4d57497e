/* Where each watched call goes. On Linux, the preloaded libcorcheck_watch.so shares this. */
#pragma once

#include <stdatomic.h>

#include "os/loader.h"
#include "os/stacks/unwinder.h"
#include "watched_types.h"

/* The type of each function, such as cc_libc_malloc. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define CC_FUNCTION(name, result, parameters, arguments) typedef result cc_libc_##name parameters;
#define CC_PROCEDURE(name, parameters, arguments) typedef void cc_libc_##name parameters;
// NOLINTEND(bugprone-macro-parentheses)
#include "layer/watch/functions.h"

typedef enum cc_libc_function {
#define CC_FUNCTION(name, ...) CC_LIBC_##name,
#define CC_PROCEDURE(name, ...) CC_LIBC_##name,
#include "layer/watch/functions.h"
    CC_LIBC_COUNT
} cc_libc_function;

typedef struct cc_route {
    cc_function *_Atomic of_subject; /* null if the subject's calls go where all others do */
    cc_function *_Atomic of_anyone;
    cc_function *real;    /* on Windows, null until its DLL has loaded */
    bool is_in_languages; /* on Windows, the C and C++ libraries have their imports changed */
    bool is_everywhere;   /* on Windows, other DLLs than the subject's have their imports changed */
} cc_route;

/* Sees each call, whoever makes it, before it is routed. It keeps errno. */
typedef void cc_onlooker(const char *function, cc_caller caller);

typedef struct cc_routes {
    cc_onlooker *_Atomic onlooker;
    bool (*is_subjects_call)(cc_caller caller);
    void (*found_late)(cc_libc_function function); /* is called once `real` is set */
    cc_route of[CC_LIBC_COUNT];
} cc_routes;

/* Null if calls cannot be intercepted. Call it once. */
cc_routes *cc_find_routes(void);
