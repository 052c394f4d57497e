/* Wraps methods as an APM agent does: it sees a target when the runtime first needs its code, has a
 * thread of its own ask for a ReJIT, and supplies the new body when the runtime calls for it. */
#pragma once

#include "api/api.h"

/* What the mask needs: nothing, unless the settings name targets. */
COR_PRF_MONITOR cc_wrap_events(void);

/* For JITCompilationStarted. True if it gave the function a body, which is then not to be edited.
 */
bool cc_wrap_compiling(FunctionID function);
/* A target that is inlined or precompiled may never be compiled, so these two see targets too. */
bool cc_wrap_allows_inlining(FunctionID callee);
void cc_wrap_precompiled(FunctionID function);

/* For GetReJITParameters and ReJITError. */
void cc_wrap_supply(ModuleID module, mdMethodDef method, ICorProfilerFunctionControl *control);
void cc_wrap_refused(ModuleID module, mdMethodDef method, HRESULT status);

/* Call it once the module has been unloaded. */
void cc_wrap_forget(ModuleID module);
/* Call it in Shutdown, while the runtime may still be called. */
void cc_wrap_stop(void);
