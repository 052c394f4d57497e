#include "layer/inherit/linux/runtime.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

#include "base/pattern.h"

static _Atomic uintptr_t code_start, code_size;

static int is_runtime(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size, (void)unused;
    return strcmp(cc_file_name(object->dlpi_name), "libcoreclr.so") == 0;
}

bool cc_runtime_is_loaded(void)
{
    /* A single-file app has the runtime linked in. */
    return dl_iterate_phdr(is_runtime, NULL) || dlsym(RTLD_DEFAULT, "DotNetRuntimeInfo");
}

static int look_for(struct dl_phdr_info *object, size_t size, void *function)
{
    (void)size;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && (uintptr_t)function - start < segment->p_memsz) {
            code_start = start;
            code_size = segment->p_memsz;
            return 1;
        }
    }
    return 0;
}

void cc_runtime_locate(uintptr_t function)
{
    dl_iterate_phdr(look_for, (void *)function);
}

bool cc_runtime_is_located(void)
{
    return code_size > 0;
}

bool cc_runtime_has(uintptr_t function)
{
    return function - code_start < code_size;
}
