/* The rule signal.unsafe-call. */
#pragma once

#include "layer/watch/routes.h"

/* For cc_look_on. */
void cc_check_call_in_handler(const char *function, cc_caller caller);
