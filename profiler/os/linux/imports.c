#include "os/imports.h"

#include <errno.h>
#include <link.h>
#include <sys/mman.h>

#include "os/file.h"
#include "os/memory.h"

#if defined(__x86_64__)
#define IS_IMPORT(type) ((type) == R_X86_64_JUMP_SLOT || (type) == R_X86_64_GLOB_DAT)
#else
#define IS_IMPORT(type) ((type) == R_AARCH64_JUMP_SLOT || (type) == R_AARCH64_GLOB_DAT)
#endif

typedef struct image {
    uintptr_t base;
    const ElfW(Dyn) * entries;
    bool (*is_wanted)(uintptr_t address);
    uintptr_t (*replacement_for)(const char *name);
} image;

static uintptr_t entry_of(const image *of, int tag)
{
    const ElfW(Dyn) *entry = of->entries;
    while (entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

/* The loader relocates an entry only if it can write to it. */
static const void *table_of(const image *of, int tag)
{
    uintptr_t address = entry_of(of, tag);
    return (const void *)(address < of->base ? address + of->base : address);
}

void cc_overwrite(uintptr_t *slot, uintptr_t value)
{
    if (*slot == value)
        return;
    int saved_errno = errno;
    void *page = (char *)slot - (uintptr_t)slot % cc_page_size();
    bool is_sealed = !cc_is_writable((uintptr_t)slot);
    if (!is_sealed || mprotect(page, cc_page_size(), PROT_READ | PROT_WRITE) == 0)
        *(_Atomic uintptr_t *)slot = value;
    if (is_sealed)
        mprotect(page, cc_page_size(), PROT_READ);
    errno = saved_errno;
}

static void replace_in(const image *in, int table_tag, int size_tag)
{
    const ElfW(Rela) *table = table_of(in, table_tag);
    const ElfW(Sym) *symbols = table_of(in, DT_SYMTAB);
    const char *names = table_of(in, DT_STRTAB);
    for (size_t i = 0, count = entry_of(in, size_tag) / sizeof *table; i < count; i++) {
        if (!IS_IMPORT(ELF64_R_TYPE(table[i].r_info)))
            continue;
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(table[i].r_info)];
        uintptr_t replacement = in->replacement_for(names + symbol->st_name);
        if (replacement && symbol->st_shndx == SHN_UNDEF)
            cc_overwrite((uintptr_t *)(in->base + table[i].r_offset), replacement);
    }
}

static int replace_imports(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    image found = *(const image *)context;
    found.base = object->dlpi_addr;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        if (object->dlpi_phdr[i].p_type == PT_DYNAMIC)
            found.entries = (const ElfW(Dyn) *)(found.base + object->dlpi_phdr[i].p_vaddr);
    }
    if (found.entries && found.is_wanted((uintptr_t)found.entries)) {
        replace_in(&found, DT_JMPREL, DT_PLTRELSZ);
        replace_in(&found, DT_RELA, DT_RELASZ);
    }
    return 0;
}

void cc_replace_imports(bool (*is_wanted)(uintptr_t address),
                        uintptr_t (*replacement_for)(const char *name))
{
    dl_iterate_phdr(replace_imports,
                    &(image){.is_wanted = is_wanted, .replacement_for = replacement_for});
}
