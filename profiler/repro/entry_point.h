/* Finding a program's Main without its metadata, which the runtime would make slower to read. */
#pragma once

#include "api/api.h"

bool is_entry_point(ICorProfilerInfo3 *info, FunctionID function);
