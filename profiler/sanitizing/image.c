#include "sanitizing/image.h"

#include <link.h>
#include <string.h>

typedef struct search {
    uintptr_t address;
    const char *text;
    bool found;
} search;

static bool holds(const struct dl_phdr_info *image, uintptr_t address)
{
    for (size_t i = 0; i < image->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &image->dlpi_phdr[i];
        uintptr_t start = image->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && address - start < segment->p_memsz)
            return true;
    }
    return false;
}

/* By hand, since a sanitizer's memmem would object to the gaps between variables. */
static bool has_text(const char *start, size_t size, const char *text)
{
    size_t length = strlen(text);
    for (size_t at = 0; at + length <= size; at++) {
        size_t same = 0;
        while (same < length && start[at + same] == text[same])
            same++;
        if (same == length)
            return true;
    }
    return false;
}

static int look(struct dl_phdr_info *image, size_t size, void *context)
{
    (void)size;
    search *sought = context;
    if (!holds(image, sought->address))
        return 0;
    for (size_t i = 0; i < image->dlpi_phnum && !sought->found; i++) {
        const ElfW(Phdr) *segment = &image->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && (segment->p_flags & (PF_R | PF_W)) == PF_R)
            sought->found = has_text((const char *)(image->dlpi_addr + segment->p_vaddr),
                                     segment->p_filesz, sought->text);
    }
    return 1;
}

bool cc_image_has(uintptr_t address, const char *text)
{
    search sought = {address, text, false};
    dl_iterate_phdr(look, &sought);
    return sought.found;
}
