/* Windows refuses a DLL with an import that nothing exports. Wine loads it, and a call of that
 * import raises an exception. So does a call of a function that Wine has not implemented. */
#pragma once

#define CC_UNRESOLVED_CALL 0x80000100U

/* DLL.FUNCTION, from the last such exception that reached a watching frame of this thread. */
const char *cc_unresolved_function(void);
