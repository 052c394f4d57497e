/* What the subject has done and been told so far, as far as that rules a cause out. The layer's own
 * calls do not count, since without the layer they would not have been made. */
#pragma once

#include "layer/core/injection.h"

/* An injector that uses conditions calls this at every point, when it has done its own work. */
void cc_history_note(cc_point point, const cc_call *call);

typedef enum cc_metadata_fact {
    CC_METADATA_OPENED = 1,
    CC_METADATA_EXTENDED = 2,
    CC_METADATA_UNAPPLIED = 4, /* it was extended after the last ApplyMetaData */
} cc_metadata_fact;

bool cc_metadata_was(ModuleID module, cc_metadata_fact fact);
/* The module whose metadata the request asks, or 0. */
ModuleID cc_module_of_scope(const cc_call *request);
/* The module whose metadata GetModuleMetaData or GetTokenAndMetaDataFromFunction opens, or 0. Call
 * it inside cc_work_begin. */
ModuleID cc_module_to_open(const cc_call *request);

/* Whether this thread knows the app's threads to be stopped. */
bool cc_app_is_stopped(void);
/* Whether this thread has had GetGenerationBounds answered since the app was stopped. */
bool cc_bounds_are_known(void);
bool cc_rejit_is_pending(void);
bool cc_subject_has_seen_compiled_code(void);
/* Whether the calling thread was there before the core library had loaded. */
bool cc_thread_is_early(void);
