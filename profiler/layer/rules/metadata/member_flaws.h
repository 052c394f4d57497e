/* What the runtime refuses in a method or a field, when it loads the type or first calls the
 * method.
 */
#pragma once

#include "layer/rules/metadata/rows.h"

/* These are like cc_flaw_of_type. */
const char *cc_flaw_of_method(cc_resolved method, cc_buffer *detail);
const char *cc_flaw_of_field(cc_resolved field, cc_buffer *detail);
