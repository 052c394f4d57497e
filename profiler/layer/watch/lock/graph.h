/* The order of the subject's locks: an edge leads from a lock that a thread held to one that it
 * then waited for. Safe in a signal handler; all of it keeps errno. */
#pragma once

#include "layer/watch/lock/holder.h"

/* Adds the edges to `wanted`, and reports a cycle that they close. `own` is busy. Edges that are
 * known already cost no lock. */
void cc_note_order(cc_holder *own, const cc_setting *setting, const cc_claim *wanted);
/* Adds the one edge. */
void cc_note_edge(cc_holder *own, const cc_setting *setting, const cc_claim *held,
                  const cc_claim *wanted);
