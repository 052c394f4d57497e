/* Makes a method's body with a wrapper that reports to the helper. */
#pragma once

#include "api/api.h"
#include "reference/probes.h"
#include "reference/wrap_helper.h"

/* Fills in the site too. Start with a zeroed `out`, and free it whatever the result. */
bool cc_make_wrapped_body(ModuleID module, mdMethodDef method, cc_wrap_site *site,
                          cc_probed_body *out);
