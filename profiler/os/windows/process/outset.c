#include "os/windows/process/outset.h"

#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>

#include "os/environment.h"
#include "os/loader.h"
#include "os/windows/system.h"

enum {
    FAILED_TO_START = 126
};

void cc_each_variable(void (*visit)(const char *variable))
{
    wchar_t *block = GetEnvironmentStringsW();
    for (const wchar_t *each = block; each && *each; each += wcslen(each) + 1) {
        cc_buffer text = {0};
        cc_append_wide(&text, each);
        visit(cc_buffer_text(&text));
        cc_buffer_free(&text);
    }
    FreeEnvironmentStringsW(block);
}

void cc_remove_variable(const char *name)
{
    cc_buffer room = {0};
    const wchar_t *wide_name = cc_wide(&room, name);
    if (wide_name)
        SetEnvironmentVariableW(wide_name, NULL);
    cc_buffer_free(&room);
}

bool cc_program_is_runtime(void)
{
    return cc_function_of(NULL, "DotNetRuntimeInfo");
}

void cc_admit_witness(void)
{
    const char *library = cc_variable("CORCHECK_WITNESS_LIBRARY"), *problem;
    if (library && !cc_library_open(library, &problem)) {
        (void)fprintf(stderr, "corcheck: cannot load %s: %s\n", library, problem);
        exit(FAILED_TO_START);
    }
}
