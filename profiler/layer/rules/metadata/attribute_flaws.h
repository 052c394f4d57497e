/* What reflection refuses in a custom attribute. */
#pragma once

#include "layer/rules/metadata/rows.h"

/* This is like cc_flaw_of_type. */
const char *cc_flaw_of_attribute(cc_resolved attribute, cc_buffer *detail);
