/* The id rules about ObjectIDs, which are addresses that a collection may change. */
#pragma once

#include "layer/state/objects.h"

/* `object` is the request's ObjectID as it was issued; null if the layer did not see that. */
void cc_check_object(cc_call *request, const cc_object_entry *object);
