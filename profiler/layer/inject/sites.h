/* A site is the place in the subject's code from which a request comes. The harness names it by its
 * library and offset, which are the same on every thread and in every process. */
#pragma once

#include "layer/core/call.h"

/* An address inside the call instruction. A tail call leaves no return address, so the callback's
 * own function stands for it; 0 if there is no callback. */
uintptr_t cc_site_of(const cc_call *request);

/* A cache for what an injector has worked out about a site; 0 if nothing. `topic` tells apart the
 * facts about one site, and is below UINT16_MAX. */
uint64_t cc_site_recall(uintptr_t site, unsigned topic);
void cc_site_remember(uintptr_t site, unsigned topic, uint64_t fact);
