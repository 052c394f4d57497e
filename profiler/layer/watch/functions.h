/* The C library's functions that the watch stands in front of. Define these two, then include this:
 *
 *     CC_FUNCTION(name, result, (parameters), (arguments))
 *     CC_PROCEDURE(name, (parameters), (arguments))
 *
 * A variadic function's row names the most integers that it takes, which is the same call on x64
 * and arm64. The allocator comes first, since looking up the others may allocate. A function that
 * musl lacks is also named in shim/musl.map. */
#include "layer/watch/functions/heap.h"

#include "layer/watch/functions/files.h"
#include "layer/watch/functions/loader.h"
#include "layer/watch/functions/locks.h"
#include "layer/watch/functions/resources.h"
#include "layer/watch/functions/signals.h"

#undef CC_FUNCTION
#undef CC_PROCEDURE
