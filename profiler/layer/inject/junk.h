/* Junk in the registers that a direct hook may count on least. */
#pragma once

#include "api/api.h"

/* What the runtime is to call for this hook if the plan is for junk; otherwise null. */
DirectHook *cc_junk_hook(CC_HOOK_KIND kind);
