/* The memory that holds the heap, as the runtime and the system tell it. */
#pragma once

#include "api/api.h"
#include "base/buffer.h"

/* `ranges` holds COR_PRF_GC_GENERATION_RANGE. On failure nothing is added. */
HRESULT cc_add_collected_ranges(ICorProfilerInfo12 *info, cc_buffer *ranges);
HRESULT cc_add_frozen_ranges(ICorProfilerInfo14 *info, cc_buffer *ranges);
/* False if memory ran out. */
bool cc_write_ranges(const cc_buffer *ranges);

/* The API does not say what is committed, but the process's mappings do. */
void cc_write_mappings(void);
