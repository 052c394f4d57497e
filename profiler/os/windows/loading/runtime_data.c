#include "os/runtime_data.h"

#include "os/windows/loading/image.h"

void cc_each_runtime_data(cc_data_visitor *visit, void *context)
{
    /* A single-file app has the runtime in the program itself. */
    HMODULE library = GetModuleHandleW(L"coreclr.dll");
    uintptr_t base = (uintptr_t)(library ? library : GetModuleHandleW(NULL));
    visit(cc_image_sections(base, IMAGE_SCN_MEM_WRITE),
          cc_image_sections(base, IMAGE_SCN_MEM_EXECUTE), context);
}
