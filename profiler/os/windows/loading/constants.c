#include "os/windows/loading/constants.h"

#include <string.h>

#include "os/windows/loading/image.h"

bool cc_image_has_constant(uintptr_t base, const char *text)
{
    if (cc_image_at(base) != base)
        return false;
    const IMAGE_NT_HEADERS *headers = cc_image_headers(base);
    const IMAGE_SECTION_HEADER *section = IMAGE_FIRST_SECTION(headers);
    size_t size = strlen(text);
    for (size_t i = 0; i < headers->FileHeader.NumberOfSections; i++, section++) {
        if (strcmp((const char *)section->Name, ".rdata") != 0)
            continue;
        const char *start = (const char *)base + section->VirtualAddress;
        for (size_t at = 0; at + size <= section->Misc.VirtualSize; at++) {
            if (start[at] == *text && memcmp(start + at, text, size) == 0)
                return true;
        }
    }
    return false;
}
