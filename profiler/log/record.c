#include "log/record.h"

#include "base/unicode.h"
#include "log/visit.h"
#include "trace/writer.h"

static _Atomic COR_PRF_MONITOR wanted = UINT64_MAX;

void cc_record_only(COR_PRF_MONITOR mask)
{
    wanted = mask;
}

void cc_record_begin(cc_record *record)
{
    record->bytes = cc_buffer_over(record->storage, sizeof record->storage);
}

void cc_record_end(cc_record *record, cc_event_id event, COR_PRF_MONITOR flags)
{
    if (flags == 0 || (wanted & flags))
        cc_trace_write(event, &record->bytes);
    cc_buffer_free(&record->bytes);
}

void cc_put_bool(cc_buffer *record, BOOL value)
{
    cc_put_number(record, value != 0);
}

void cc_put_status(cc_buffer *record, HRESULT status)
{
    cc_put_number(record, (uint32_t)status);
}

void cc_put_pointer(cc_buffer *record, const void *pointer)
{
    cc_put_number(record, (uintptr_t)pointer);
}

void cc_put_guid(cc_buffer *record, const GUID *guid)
{
    cc_put_bytes(record, guid, sizeof *guid);
}

void cc_put_text(cc_buffer *record, const char *text)
{
    cc_put_bytes(record, text, strlen(text));
}

void cc_put_utf16(cc_buffer *record, const WCHAR *units, size_t count)
{
    cc_buffer text = {0};
    cc_append_utf16_as_utf8(&text, units, units ? count : 0);
    cc_put_bytes(record, text.data, text.size);
    record->failed |= text.failed;
    cc_buffer_free(&text);
}

void cc_put_utf16z(cc_buffer *record, const WCHAR *units)
{
    cc_put_utf16(record, units, units ? cc_utf16_length(units, SIZE_MAX) : 0);
}

void cc_put_id(cc_buffer *record, cc_id_kind kind, uintptr_t id, cc_life life)
{
    cc_put_number(record, cc_symbol(kind, id, life));
}

void cc_put_method(cc_buffer *record, ModuleID module, mdMethodDef method)
{
    cc_description description = {0};
    if (!cc_describe_method(module, method, &description)) {
        cc_buffer_truncate(&description.name, 0);
        cc_buffer_printf(&description.name, "0x%08x", method);
    }
    cc_put_number(record, cc_symbol_for(&description));
    cc_buffer_free(&description.name);
}

void cc_put_object(cc_buffer *record, ObjectID object)
{
    cc_put_number(record, object);
    cc_put_number(record, cc_symbol_of_object(object));
}

void cc_put_handle(cc_buffer *record, GCHandleID handle, cc_life life, ObjectID object)
{
    cc_put_number(record, handle);
    cc_put_number(record, cc_symbol_of_handle(handle, life, object));
}

void cc_put_code(cc_buffer *record, CodeAddress address)
{
    ICorProfilerInfo12 *info = cc_info();
    FunctionID function = 0;
    if (!info || FAILED(CC_CALL(info, GetFunctionFromIP, address, &function)))
        function = 0;
    cc_put_number(record, address);
    cc_put_id(record, CC_ID_FUNCTION, function, CC_LIVE);
}
