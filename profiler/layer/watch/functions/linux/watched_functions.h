/* A variadic function's row names the most integers that it takes, which is the same call on x64
 * and arm64. The allocator comes first, since looking up the others may allocate. A function that
 * musl lacks is also named in shim/musl.map. */
#include "layer/watch/functions/linux/heap.h"

#include "layer/watch/functions/linux/files.h"
#include "layer/watch/functions/linux/loader.h"
#include "layer/watch/functions/linux/locks.h"
#include "layer/watch/functions/linux/resources.h"
#include "layer/watch/functions/linux/signals.h"
