/* The conditions of failures.api that concern the runtime's state. */
#pragma once

#include "layer/inject/causes/table.h"

/* A test has asked for the answer by name. */
cc_condition cc_if_asked;
/* The call is in GarbageCollectionStarted or GarbageCollectionFinished. */
cc_condition cc_if_collection_starts_or_ends;

/* The runtime allows the method here and now, and the first ID is not 0. A call that it refuses
 * never gets as far as the cause. Only for a method that rejects arguments that are all 0. */
cc_condition cc_if_admitted;
/* The same call, with outputs of the layer's, succeeds. Only for a method that changes nothing. */
cc_condition cc_if_would_succeed;
/* The runtime has started, and the subject is not detaching. */
cc_condition cc_if_started;

/* Alloc or ICorProfilerFunctionControl is asked for some memory. */
cc_condition cc_if_wants_bytes;
/* A ReJIT or revert request is from the main profiler, and has methods and valid flags. */
cc_condition cc_if_names_methods;
/* The runtime has yet to make its object for the calling thread. */
cc_condition cc_if_unknown_thread;
/* The runtime may have rebuilt its table of ranges since the subject last read it. */
cc_condition cc_if_bounds_may_be_new;
/* The class is collectible, and the calling thread does nothing that keeps it alive. */
cc_condition cc_if_class_may_be_dying;

/* The new mask has COR_PRF_MONITOR_GC, and the old one does not. */
cc_condition cc_if_adds_gc_events;
/* InitializeForAttach adds that flag while background collection is on. */
cc_condition cc_if_stops_background_gc;

/* The caller may suspend the runtime, and does not have it suspended. */
cc_condition cc_if_may_suspend;
/* The runtime has started, and the mask and the flags allow DoStackSnapshot. */
cc_condition cc_if_may_walk;
/* The walk is of another thread, which the subject has stopped with SuspendRuntime. */
cc_condition cc_if_walks_stopped_thread;

/* The app's other threads may be running. */
cc_condition cc_if_app_is_running;
/* The method has code that may be called, and tiered compilation may give it more. */
cc_condition cc_if_may_tier_up;
/* The subject has requested a ReJIT that has not begun. */
cc_condition cc_if_awaits_rejit;
/* The caller is a thread that the subject started while the runtime was starting. */
cc_condition cc_if_early_thread;
