/* The call rules about pointers. */
#pragma once

#include "layer/core/call.h"

void cc_check_pointers(cc_call *request);

/* A cached test of an address: a page that was once good is taken to be good still. */
bool cc_can_access(uintptr_t address, bool for_writing);
