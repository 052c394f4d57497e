/* The parts of the summary that come from the layer's events. */
#pragma once

#include "trace/reader.h"

/* An item of "findings", unless the finding was withdrawn. */
void cc_add_finding(cc_buffer *json, const cc_trace *trace, const cc_event *finding);
/* An item of "related", one of "clues", and one of "unwatched". */
void cc_add_related(cc_buffer *json, const cc_event *related);
void cc_add_clues(cc_buffer *json, const cc_event *clues);
void cc_add_unwatched(cc_buffer *json, const cc_event *unwatched);
/* An item of "rewrites", unless `seen` shows that it is there already. */
void cc_add_rewrite(cc_buffer *json, cc_map *seen, const cc_event *reached);
