/* For a DLL that must never be unloaded, as -z nodelete has it on Linux.
 * Link it with --undefined=cc_nodelete. */
#include "os/windows/system.h"

void cc_nodelete(void);

__attribute__((constructor)) void cc_nodelete(void)
{
    static const wchar_t inside;
    HMODULE own;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                       &inside, &own);
}
