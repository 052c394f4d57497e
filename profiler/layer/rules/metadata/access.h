/* Whether the code of one type may use another type or a member, as the JIT decides it. What
 * cannot be told is allowed. Every token here is a definition's. */
#pragma once

#include "layer/rules/metadata/types.h"

#define CC_IGNORES_ACCESS_CHECKS u"System.Runtime.CompilerServices.IgnoresAccessChecksToAttribute"

/* If not, `barrier` gets the type that is closed to the user: `type`, or one that encloses it. */
bool cc_may_use_type(cc_resolved user, cc_resolved type, cc_resolved *barrier);
/* Of the member alone, whatever the access of its type. */
bool cc_may_use_member(cc_resolved user, cc_resolved owner, cc_access access);

cc_access cc_access_of_type(cc_resolved type);
/* As C# spells it. */
const char *cc_access_name(cc_access access);
