/* The heap map: at the end of each collection, every object and the memory that holds them. */
#pragma once

#include "api/api.h"

/* For Initialize. Does nothing unless CORCHECK_HEAP_MAP is set; false if its value is unknown. */
bool cc_heap_map_start(ICorProfilerCallback11 *profiler);
