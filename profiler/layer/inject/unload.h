#pragma once

#include "layer/core/call.h"

/* The collectible module with which one of the request's IDs will die, or 0. Call it outside
 * cc_work_begin. */
ModuleID cc_module_at_risk(const cc_call *request);
