/* The load rules: at which step, and why, the subject did not start. The runtime tells nobody.
 * Each says whether its step went well. Call all but the last two outside the layer's own work. */
#pragma once

#include "layer/core/call.h"

/* `problem` is the dynamic loader's complaint, or null. */
void cc_check_opened(const char *problem);
bool cc_check_dll_main(BOOL answer);
bool cc_check_entry_point(bool found);
bool cc_check_class_object(HRESULT result, const void *factory);
bool cc_check_created(HRESULT result, const void *profiler);
void cc_report_too_old_to_attach(void);

bool cc_check_initialized(const cc_call *initialize);
void cc_report_runtime_too_old(void);
