/* The conditions of failures.api that concern a module's metadata. */
#pragma once

#include "layer/inject/causes/table.h"

/* The subject has not opened this module's metadata before. The runtime makes a writable copy at
 * the first opening, and from then on hands out the same object. */
cc_condition cc_if_first_opening;
/* The subject has added to the module's metadata since its last ApplyMetaData. */
cc_condition cc_if_has_new_metadata;
/* The cursor is null. Only the first call of an enumeration allocates. */
cc_condition cc_if_starts_enumeration;
/* The call stores something, and does not merely find an equal row that is there already. */
cc_condition cc_if_adds_metadata;
