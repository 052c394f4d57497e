#include "tests/subjects/observer/observer.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void see(const char *format, ...)
{
    int saved_errno = errno;
    char line[2 * NAME_ROOM];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    dprintf(STDOUT_FILENO, "%s\n", line);
    errno = saved_errno;
}

HRESULT see_result(const char *method, HRESULT result)
{
    see("%s %#x", method, (unsigned)result);
    return result;
}

uint64_t setting(const char *name, uint64_t otherwise)
{
    const char *value = getenv(name);
    return value ? strtoull(value, NULL, 0) : otherwise;
}

ascii narrow(const WCHAR *units)
{
    ascii name = {{0}};
    for (size_t i = 0; units[i] && i < NAME_ROOM - 1; i++)
        name.text[i] = (char)units[i];
    return name;
}

ModuleID find_module(const char *file_name)
{
    ICorProfilerModuleEnum *modules;
    if (CC_CALL(info, EnumModules, &modules) != S_OK)
        return 0;
    ModuleID found = 0;
    for (ModuleID module; !found && CC_CALL(modules, Next, 1, &module, NULL) == S_OK;) {
        WCHAR units[NAME_ROOM] = {0};
        CC_CALL(info, GetModuleInfo, module, NULL, NAME_ROOM, NULL, units, NULL);
        ascii path = narrow(units);
        const char *file = strrchr(path.text, '/');
        found = file && strcmp(file + 1, file_name) == 0 ? module : 0;
    }
    CC_RELEASE(modules);
    return found;
}

mdMethodDef find_method(const WCHAR *name)
{
    IMetaDataImport *import;
    mdToken type = 0, method = 0;
    if (CC_CALL(info, GetModuleMetaData, find_module("Scenarios.dll"), CC_OPEN_FOR_READ,
                &IID_IMetaDataImport, (void **)&import) != S_OK)
        return 0;
    CC_CALL(import, FindTypeDefByName, u"Harness.Observed", 0, &type);
    CC_CALL(import, FindMethod, type, name, NULL, 0, &method);
    CC_RELEASE(import);
    return method;
}

ascii name_of(FunctionID function)
{
    IMetaDataImport *import;
    mdToken method;
    WCHAR units[NAME_ROOM] = {0};
    if (CC_CALL(info, GetTokenAndMetaDataFromFunction, function, &IID_IMetaDataImport,
                (void **)&import, &method) == S_OK) {
        CC_CALL(import, GetMethodProps, method, NULL, units, NAME_ROOM, NULL, NULL, NULL, NULL,
                NULL, NULL);
        CC_RELEASE(import);
    }
    return narrow(units);
}
