/* Memory that the guarded heap does not serve. */
#pragma once

#include <stdbool.h>

/* Whether the app has put an allocator in front of the watch, by LD_PRELOAD or in its program. */
bool cc_is_malloc_replaced(void);
