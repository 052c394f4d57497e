/* os/frames.h, from any registers. */
#pragma once

#include "os/frames.h"
#include "os/windows/system.h"

/* The stack must not change meanwhile. `registers` ends as those of the last frame. */
void cc_each_frame_from(CONTEXT *registers, cc_frame_visitor *visit, void *context);
