#include "os/windows/loading/image.h"

#include <errno.h>

uintptr_t cc_image_at(uintptr_t address)
{
    int saved_errno = errno;
    MEMORY_BASIC_INFORMATION region;
    bool is_image =
        VirtualQuery((const void *)address, &region, sizeof region) && region.Type == MEM_IMAGE;
    errno = saved_errno;
    return is_image ? (uintptr_t)region.AllocationBase : 0;
}

const IMAGE_NT_HEADERS *cc_image_headers(uintptr_t base)
{
    return (const IMAGE_NT_HEADERS *)(base + (DWORD)((const IMAGE_DOS_HEADER *)base)->e_lfanew);
}

const void *cc_image_directory(uintptr_t base, unsigned which)
{
    const IMAGE_OPTIONAL_HEADER *header = &cc_image_headers(base)->OptionalHeader;
    DWORD offset =
        which < header->NumberOfRvaAndSizes ? header->DataDirectory[which].VirtualAddress : 0;
    return offset ? (const void *)(base + offset) : NULL;
}

cc_code_range cc_image_sections(uintptr_t base, DWORD flag)
{
    const IMAGE_NT_HEADERS *headers = cc_image_headers(base);
    const IMAGE_SECTION_HEADER *sections = IMAGE_FIRST_SECTION(headers);
    cc_code_range range = {0};
    for (size_t i = 0; i < headers->FileHeader.NumberOfSections; i++) {
        if (!(sections[i].Characteristics & flag))
            continue;
        uintptr_t start = base + sections[i].VirtualAddress;
        range = (cc_code_range){range.start ? range.start : start,
                                start + sections[i].Misc.VirtualSize};
    }
    return range;
}

/* An assembly for any processor has the headers of a 32-bit image. */
bool cc_image_is_managed(uintptr_t base)
{
    return cc_image_headers(base)->OptionalHeader.Magic != IMAGE_NT_OPTIONAL_HDR64_MAGIC ||
           cc_image_directory(base, IMAGE_DIRECTORY_ENTRY_COM_DESCRIPTOR);
}
