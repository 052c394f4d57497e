/* Pieces of the summary's JSON. Each adds one item, after a comma if it needs one. */
#pragma once

#include "trace/reader.h"

void cc_json_next(cc_buffer *json);
/* Starts an object in an array. */
void cc_json_open(cc_buffer *json);
void cc_json_flag(cc_buffer *json, const char *key, bool value);
void cc_json_number(cc_buffer *json, const char *key, uint64_t number);
void cc_json_text(cc_buffer *json, const char *key, cc_text text);
/* Null in place of an empty text. */
void cc_json_text_or_null(cc_buffer *json, const char *key, cc_text text);
/* "thread": "t3:name" */
void cc_json_thread(cc_buffer *json, const cc_trace *trace, uint32_t thread);
