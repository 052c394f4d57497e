/* What the heap view's text and JSON are both made from. */
#pragma once

#include <stdio.h>

#include "trace/render/heap_follow.h"

typedef struct cc_heap_report {
    cc_heap_map map;
    cc_walk_choice choice;
    cc_heap_run followed;
    cc_buffer steps; /* cc_object_step; empty if no object is followed */
    cc_buffer notes; /* lines: what the figures rest on, and what is missing */
    FILE *out;
    cc_buffer text; /* not yet written */
} cc_heap_report;

/* Writes `text` out if it has grown long, all but its last byte, which JSON's commas go by. */
void cc_heap_report_drain(cc_heap_report *report);

void cc_heap_write_text(cc_heap_report *report);
void cc_heap_write_json(cc_heap_report *report);
