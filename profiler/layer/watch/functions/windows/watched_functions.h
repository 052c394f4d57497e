/* Windows' functions, with plain types in place of its own. */
#include "layer/watch/functions/windows/loader.h"
