/* The system's functions that the watch stands in front of. Define these two, then include this:
 *
 *     CC_FUNCTION(name, result, (parameters), (arguments))
 *     CC_PROCEDURE(name, (parameters), (arguments))
 *
 * The build puts functions/linux or functions/windows on the path. */
#include "watched_functions.h"

#undef CC_FUNCTION
#undef CC_PROCEDURE
