/* The sampler's thread, for faults that collect addresses in a way of their system's. */
#pragma once

#include "faults/fault.h"

/* Safe in a signal handler. */
void cc_faulty_sampler_note_address(uintptr_t address);
HRESULT cc_faulty_sampler_start_naming_addresses(void);
HRESULT cc_faulty_sampler_note_unload(ICorProfilerCallback11 *self, ModuleID module);
HRESULT cc_faulty_sampler_stop(ICorProfilerCallback11 *self);

#define CC_SAMPLER(start, stop)                                                                    \
    COR_PRF_ENABLE_STACK_SNAPSHOT, .finish = (start), .on.Shutdown = (stop),                       \
                                   .on.ModuleUnloadStarted = cc_faulty_sampler_note_unload
