/* The id rules. An ID that the layer has not seen is not thereby wrong: a subject can get one from
 * managed code, or out of an object's fields. */
#pragma once

#include "layer/core/call.h"

void cc_check_ids(cc_call *request);
/* After a request that may have returned a COR_PRF_FRAME_INFO. */
void cc_note_frame_info(const cc_call *request);
