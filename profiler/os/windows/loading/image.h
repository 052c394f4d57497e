/* A DLL or a program, as it lies in memory. */
#pragma once

#include "os/loader.h"
#include "os/windows/system.h"

/* The start of the image that has this address, or 0. It takes no lock of the loader's. */
uintptr_t cc_image_at(uintptr_t address);

const IMAGE_NT_HEADERS *cc_image_headers(uintptr_t base);
/* Such as IMAGE_DIRECTORY_ENTRY_IMPORT; null if the image has none. */
const void *cc_image_directory(uintptr_t base, unsigned which);
/* From the first to the last of the sections that have this IMAGE_SCN_ flag. */
cc_code_range cc_image_sections(uintptr_t base, DWORD flag);
/* Whether it is a .NET assembly, which the runtime loads as a DLL too. */
bool cc_image_is_managed(uintptr_t base);
