/* An app's own .exe: own_host.exe APP.dll ARGUMENTS... It runs the app on the runtime of
 * DOTNET_ROOT, and then ends with EXIT_CODE if that is set. */
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

int wmain(int count, wchar_t **words)
{
    static wchar_t resolver[4096], host[4096], sdk[4096];
    const wchar_t *root = _wgetenv(L"DOTNET_ROOT"), *code = _wgetenv(L"EXIT_CODE");
    WIN32_FIND_DATAW version;
    _snwprintf(resolver, 4095, L"%ls\\host\\fxr\\*.*.*", root);
    HANDLE versions = FindFirstFileW(resolver, &version);
    while (version.cFileName[0] == L'.' && FindNextFileW(versions, &version))
        continue;
    _snwprintf(resolver, 4095, L"%ls\\host\\fxr\\%ls\\hostfxr.dll", root, version.cFileName);
    _snwprintf(host, 4095, L"%ls\\dotnet.exe", root);
    _snwprintf(sdk, 4095, L"%ls\\dotnet.dll", root);
    int (*start)(int, wchar_t **, const wchar_t *, const wchar_t *, const wchar_t *) =
        (void *)GetProcAddress(LoadLibraryW(resolver), "hostfxr_main_startupinfo");
    int status = start(count, words, host, root, sdk);
    return code ? (int)wcstoul(code, NULL, 0) : status;
}
