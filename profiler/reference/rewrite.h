/* Puts probes in the methods that the settings name, when each is first compiled. */
#pragma once

#include "api/api.h"

bool cc_rewrite_wants(FunctionID function);
/* Call it in JITCompilationStarted. It rewrites a method once, however often it is compiled. */
void cc_rewrite(FunctionID function);
/* Call it once the module has been unloaded. */
void cc_rewrite_forget(ModuleID module);
