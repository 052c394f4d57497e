/* The profiler's side of Corcheck.Helper.dll, the managed code to which wrappers report.
 *
 * The helper has one method that returns null, its gate. The profiler gives that a body which
 * returns a table of its own functions, and the helper hands back the addresses of its methods.
 * Wrappers call those by address, so a target needs no reference to the helper's assembly. */
#pragma once

#include "api/api.h"
#include "log/modules.h"
#include "reference/methods.h"

/* Managed methods, as in apps/Helper/Calls.cs. */
typedef struct cc_helper_methods {
    const void *enter, *exit, *exit_with_result;
} cc_helper_methods;

/* A wrapper holds this by address, so it must last as long as the method's code. */
typedef struct cc_wrap_site {
    const void *enter, *exit; /* of the helper's methods; the IL loads them */
    bool returns_reference;
    uint32_t method; /* its symbol */
} cc_wrap_site;

/* Set before the first ReJIT is requested. */
const cc_helper_methods *cc_helper(void);

/* Call it in JITCompilationStarted. Returns whether the method is the gate. */
bool cc_helper_open_gate(const cc_definition *method);
/* Whether the helper runs any of this module's code. */
bool cc_helper_depends_on(const cc_module *module);
