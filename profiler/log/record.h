/* Builds one event's record. The generated cc_log_ functions call these, one for each field. */
#pragma once

#include "log/symbols.h"
#include "trace/event.h"

typedef struct cc_record {
    cc_buffer bytes;
    char storage[128]; /* enough for any event without an array or a string */
} cc_record;

/* Sets the events that the user asked for, which may be fewer than the profiler receives. */
void cc_record_only(COR_PRF_MONITOR mask);

void cc_record_begin(cc_record *record);
/* Writes the record, unless it needs one of `flags` and the user asked for none of them. */
void cc_record_end(cc_record *record, cc_event_id event, COR_PRF_MONITOR flags);

void cc_put_bool(cc_buffer *record, BOOL value);
void cc_put_status(cc_buffer *record, HRESULT status);
void cc_put_pointer(cc_buffer *record, const void *pointer);
void cc_put_guid(cc_buffer *record, const GUID *guid);
void cc_put_text(cc_buffer *record, const char *text);
void cc_put_utf16(cc_buffer *record, const WCHAR *units, size_t count);
void cc_put_utf16z(cc_buffer *record, const WCHAR *units);
void cc_put_id(cc_buffer *record, cc_id_kind kind, uintptr_t id, cc_life life);
void cc_put_method(cc_buffer *record, ModuleID module, mdMethodDef method);
void cc_put_object(cc_buffer *record, ObjectID object);
void cc_put_handle(cc_buffer *record, GCHandleID handle, cc_life life, ObjectID object);
void cc_put_code(cc_buffer *record, CodeAddress address);
