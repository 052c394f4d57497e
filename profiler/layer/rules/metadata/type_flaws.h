/* What the runtime refuses in a TypeDef, when it loads the type. */
#pragma once

#include "layer/rules/metadata/rows.h"

/* The first flaw, as words that follow the definition's name; or null. It may append to `detail`.
 * Whatever depends on an assembly that is not loaded is no flaw. */
const char *cc_flaw_of_type(cc_resolved type, cc_buffer *detail);
