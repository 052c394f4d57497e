/* The functions that a subject passes to one API call, for the runtime to call back. */
#pragma once

#include "layer/core/call.h"

/* Puts a function of the layer's in the place of any among the arguments. */
void cc_functions_substitute(cc_call *request);
