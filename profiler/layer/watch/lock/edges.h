/* The graph's edges, and the search for a cycle among them. All of it needs cc_graph_enter. */
#pragma once

#include "layer/watch/lock/overlap.h"

enum {
    CC_MOST_GATES = 6
};

/* Another lock that the thread held. Two threads cannot both be behind it. */
typedef struct cc_gate {
    cc_lock_id id;
    bool is_shared;
} cc_gate;

typedef struct cc_edge {
    cc_link link;
    cc_occasion occasion;
    cc_lock_id passed;               /* as in cc_hold */
    const _Atomic uint32_t *fellows; /* how many edges the same code has made */
    size_t gate_count;
    cc_gate gates[CC_MOST_GATES];

    uint64_t key;
    uint32_t next_by_key, next_by_lock;
    uint32_t search; /* the last one that came by */
} cc_edge;

/* Null if there is none, or no room for one. */
cc_edge *cc_find_edge(uint64_t key);
cc_edge *cc_add_edge(const cc_edge *edge);

/* Reports a cycle through the edge in which all threads could be at once, if there is one. */
void cc_search_cycle(cc_edge *through);
