#include "os/loader.h"

#include <errno.h>
#include <string.h>

#include "os/thread.h"
#include "os/windows/loading/image.h"

enum {
    PROBLEM_SIZE = 256
};

/* Of the last library that this thread could not open. */
static CC_THREAD_LOCAL DWORD load_error;

static const char *describe(DWORD error)
{
    static CC_THREAD_LOCAL char words[PROBLEM_SIZE];
    wchar_t units[PROBLEM_SIZE] = L"";
    const DWORD one_line = FORMAT_MESSAGE_MAX_WIDTH_MASK;
    FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | one_line, NULL,
                   error, 0, units, PROBLEM_SIZE, NULL);
    cc_buffer text = {0};
    cc_buffer_printf(&text, "LoadLibrary failed with error %lu: ", error);
    cc_append_wide(&text, units);
    while (text.size > 0 && strchr(" .:", cc_buffer_text(&text)[text.size - 1]))
        cc_buffer_truncate(&text, text.size - 1);
    strncpy(words, cc_buffer_text(&text), PROBLEM_SIZE - 1);
    cc_buffer_free(&text);
    return words;
}

void *cc_library_open(const char *path, const char **problem)
{
    cc_buffer room = {0};
    const wchar_t *name = cc_wide(&room, path);
    /* The flag has Windows look for the library's dependencies in its folder. */
    HMODULE library = name ? LoadLibraryExW(name, NULL, LOAD_WITH_ALTERED_SEARCH_PATH) : NULL;
    load_error = name ? GetLastError() : ERROR_NOT_ENOUGH_MEMORY;
    *problem = library ? NULL : describe(load_error);
    cc_buffer_free(&room);
    return library;
}

/* What LoadLibrary makes of an exception's code. One that it does not know is passed on or lost. */
static bool is_from_exception(DWORD error)
{
    return error == ERROR_NOACCESS || error == ERROR_STACK_OVERFLOW ||
           error == ERROR_ARITHMETIC_OVERFLOW || error == ERROR_MR_MID_NOT_FOUND ||
           error > UINT16_MAX;
}

cc_load_problem cc_library_diagnose(const char *path, cc_buffer *words)
{
    cc_buffer room = {0};
    const wchar_t *name = cc_wide(&room, path);
    DWORD attributes = name ? GetFileAttributesW(name) : INVALID_FILE_ATTRIBUTES;
    cc_buffer_free(&room);
    if (attributes == INVALID_FILE_ATTRIBUTES || attributes & FILE_ATTRIBUTE_DIRECTORY)
        return CC_LOAD_NO_FILE;
    switch (load_error) {
    case ERROR_ACCESS_DENIED:
        return CC_LOAD_NO_FILE;
    case ERROR_MOD_NOT_FOUND:
        return CC_LOAD_NO_DEPENDENCY;
    case ERROR_PROC_NOT_FOUND:
    case ERROR_INVALID_ORDINAL:
        return CC_LOAD_NO_SYMBOL;
    case ERROR_DLL_INIT_FAILED:
        cc_buffer_puts(words, "; its DllMain, or a dependency's, returned FALSE");
        return CC_LOAD_REFUSED;
    default:
        if (is_from_exception(load_error)) {
            cc_buffer_puts(words, "; its DllMain, or a dependency's, crashed");
            return CC_LOAD_CRASHED;
        }
        return CC_LOAD_NOT_FOR_THIS_MACHINE;
    }
}

cc_function *cc_library_function(void *library, const char *name)
{
    return (cc_function *)GetProcAddress(library, name);
}

void *cc_library_open_at(uintptr_t address)
{
    HMODULE library = NULL;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, (const wchar_t *)address, &library);
    return library;
}

bool cc_library_close(void *library)
{
    return FreeLibrary(library);
}

bool cc_library_is_loaded(const char *path)
{
    cc_buffer room = {0};
    const wchar_t *name = cc_wide(&room, path);
    bool is_loaded = name && GetModuleHandleW(name);
    cc_buffer_free(&room);
    return is_loaded;
}

cc_code_range cc_library_code(void *library)
{
    return cc_image_sections((uintptr_t)library, IMAGE_SCN_MEM_EXECUTE);
}

bool cc_is_code(uintptr_t address)
{
    uintptr_t base = cc_image_at(address);
    if (!base || cc_image_is_managed(base))
        return false;
    cc_code_range code = cc_library_code((void *)base);
    return code.start <= address && address < code.end;
}
