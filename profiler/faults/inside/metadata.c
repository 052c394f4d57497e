/* Readers of metadata that work on ordinary modules, and fail on those of the metadata scenarios.
 */
#include "faults/fault.h"
#include "log/modules.h"
#include "os/file.h"
#include "os/guard.h"
#include "os/memory.h"

enum {
    LDSTR = 0x72,
    TINY_HEADER = 2,
    TINY_HEADER_MASK = 3,
};

static __attribute__((noinline)) void write_to_log(const void *bytes, size_t size)
{
    for (const volatile uint8_t *each = bytes; size > 0; size--)
        (void)*each++; // NOLINT(clang-analyzer-core.NullDereference): this is a fault
}

/* A buffer that ends where its mapping does, so that an overrun has one outcome. */
static void *buffer_before_gap(size_t size)
{
    size_t page = cc_page_size();
    uint8_t *pages = cc_pages_take(2 * page);
    if (pages)
        cc_guard_close(pages + page, page);
    return pages ? pages + page - size : NULL;
}

static void free_buffer(void *buffer, size_t size)
{
    size_t page = cc_page_size();
    cc_unmap((uint8_t *)buffer + size - page, 2 * page);
}

static IMetaDataImport2 *metadata_of(FunctionID function, ModuleID *module, mdToken *method)
{
    bool known = cc_fault_strikes() &&
                 SUCCEEDED(CC_CALL(cc_runtime, GetFunctionInfo, function, NULL, module, method));
    return known ? cc_module_metadata(*module) : NULL;
}

static HRESULT log_first_literal(ICorProfilerCallback11 *self, FunctionID function, BOOL safe)
{
    (void)self, (void)safe;
    ModuleID module;
    mdToken token;
    const uint8_t *body;
    uint32_t length;
    IMetaDataImport2 *metadata = metadata_of(function, &module, &token);
    if (!metadata ||
        FAILED(CC_CALL(cc_runtime, GetILFunctionBody, module, token, &body, &length)) ||
        (body[0] & TINY_HEADER_MASK) != TINY_HEADER || body[1] != LDSTR)
        return S_OK;
    memcpy(&token, body + 2, sizeof token);
    WCHAR text[1024];
    if (SUCCEEDED(CC_CALL(metadata, GetUserString, token, text, CC_LENGTH(text), &length)))
        write_to_log(text,
                     cc_near_miss && length > CC_LENGTH(text) ? sizeof text : 2 * (size_t)length);
    return S_OK;
}

static HRESULT log_path(ICorProfilerCallback11 *self, ModuleID module, HRESULT status)
{
    (void)self;
    const uint32_t room = 1024;
    uint32_t length = 0;
    WCHAR *path =
        SUCCEEDED(status) && cc_fault_strikes() ? buffer_before_gap(room * sizeof *path) : NULL;
    if (!path)
        return S_OK;
    HRESULT result = CC_CALL(cc_runtime, GetModuleInfo, module, NULL, room, &length, path, NULL);
    if (!cc_near_miss || SUCCEEDED(result))
        write_to_log(path, length * sizeof *path);
    free_buffer(path, room * sizeof *path);
    return S_OK;
}

static HRESULT copy_signature(ICorProfilerCallback11 *self, FunctionID function, BOOL safe)
{
    (void)self, (void)safe;
    const size_t room = 1000;
    ModuleID module;
    mdToken method;
    const uint8_t *signature;
    uint32_t size;
    IMetaDataImport2 *metadata = metadata_of(function, &module, &method);
    if (!metadata || FAILED(CC_CALL(metadata, GetMethodProps, method, NULL, NULL, 0, NULL, NULL,
                                    &signature, &size, NULL, NULL)))
        return S_OK;
    volatile uint8_t *copy = cc_near_miss && size > room ? NULL : buffer_before_gap(room);
    if (!copy)
        return S_OK;
    for (uint32_t i = 0; i < size; i++)
        copy[i] = signature[i];
    free_buffer((void *)copy, room);
    return S_OK;
}

static unsigned count_relatives(IMetaDataImport2 *metadata, mdToken type, unsigned depth)
{
    if (CC_TOKEN_TABLE(type) != CC_TABLE_TYPE_DEF || CC_TOKEN_ROW(type) == 0 ||
        (cc_near_miss && depth > 8))
        return 0;
    mdToken base = 0, outer = 0;
    CC_CALL(metadata, GetTypeDefProps, type, NULL, 0, NULL, NULL, &base);
    CC_CALL(metadata, GetNestedClassProps, type, &outer);
    volatile unsigned count = count_relatives(metadata, base, depth + 1);
    return 1 + count_relatives(metadata, outer, depth + 1) + count;
}

static HRESULT describe_type(ICorProfilerCallback11 *self, FunctionID function, BOOL safe)
{
    (void)self, (void)safe;
    ModuleID module;
    mdToken token;
    IMetaDataImport2 *metadata = metadata_of(function, &module, &token);
    if (metadata && SUCCEEDED(CC_CALL(metadata, GetMethodProps, token, &token, NULL, 0, NULL, NULL,
                                      NULL, NULL, NULL, NULL)))
        count_relatives(metadata, token, 0);
    return S_OK;
}

static HRESULT find_core_reference(ICorProfilerCallback11 *self, ModuleID id, HRESULT status)
{
    (void)self;
    const mdToken first_reference = 0x23000001;
    const cc_module *module = SUCCEEDED(status) && cc_fault_strikes() ? cc_module_of(id) : NULL;
    IMetaDataImport2 *metadata = module && module->app ? cc_module_metadata(id) : NULL;
    if (!metadata)
        return S_OK;
    const mdToken *found =
        CC_CALL(metadata, IsValidToken, first_reference) ? &first_reference : NULL;
    if (!cc_near_miss || found)
        write_to_log(found, sizeof *found);
    return S_OK;
}

static const cc_fault faults[] = {
    {"literal-overread", COR_PRF_MONITOR_JIT_COMPILATION,
     .on.JITCompilationStarted = log_first_literal},
    {"path-overread", COR_PRF_MONITOR_MODULE_LOADS, .on.ModuleLoadFinished = log_path},
    {"signature-overruns-buffer", COR_PRF_MONITOR_JIT_COMPILATION,
     .on.JITCompilationStarted = copy_signature},
    {"type-walk-never-ends", COR_PRF_MONITOR_JIT_COMPILATION,
     .on.JITCompilationStarted = describe_type},
    {"assembly-reference-assumed", COR_PRF_MONITOR_MODULE_LOADS,
     .on.ModuleLoadFinished = find_core_reference},
    {0},
};
CC_REGISTER_FAULTS(faults)
