/* The rejit rules, before and after a request. */
#pragma once

#include "layer/core/call.h"

void cc_check_rejit_request(cc_call *request);
void cc_check_rejit_result(const cc_call *request);
