/* The callbacks that COR_PRF_MONITOR_GC adds to those of COR_PRF_HIGH_BASIC_GC. */
#pragma once

#include "api/api.h"

/* What the runtime walks the heap for. */
#define CC_HEAP_REPORTS(X)                                                                         \
    X(ObjectsAllocatedByClass)                                                                     \
    X(MovedReferences2)                                                                            \
    X(MovedReferences)                                                                             \
    X(SurvivingReferences2)                                                                        \
    X(SurvivingReferences)                                                                         \
    X(RootReferences2)                                                                             \
    X(RootReferences)                                                                              \
    X(ConditionalWeakTableElementReferences)                                                       \
    X(ObjectReferences)

/* These are cheap, but no other flag gives them. */
#define CC_GC_NOTICES(X) X(FinalizeableObjectQueued) X(HandleCreated) X(HandleDestroyed)

/* Fills a slot of a vtable with a function that takes no notice of its arguments. */
#define CC_SET_CALLBACK(vtable, name, function)                                                    \
    ((vtable).name = (__typeof__((vtable).name))(void (*)(void))(function))
