/* Windows' functions, with plain types in place of its own. */
#include "layer/watch/functions/windows/loader.h"

#include "layer/watch/functions/windows/handlers.h"
#include "layer/watch/functions/windows/handles.h"
#include "layer/watch/functions/windows/heap.h"
#include "layer/watch/functions/windows/locks.h"
#include "layer/watch/functions/windows/resources.h"
#include "layer/watch/functions/windows/waits.h"
