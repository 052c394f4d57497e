#include "os/linux/musl/image.h"

/* What the loader tells debuggers. */
extern const volatile struct r_debug *const loader_state __asm__("_dl_debug_addr");

static void read_tables(cc_musl_image *image, const ElfW(Dyn) * entry)
{
    for (; entry->d_tag != DT_NULL; entry++) {
        const void *table = (const void *)(image->base + entry->d_un.d_ptr);
        if (entry->d_tag == DT_SYMTAB)
            image->symbols = table;
        else if (entry->d_tag == DT_STRTAB)
            image->names = table;
        else if (entry->d_tag == DT_HASH)
            image->symbol_count = ((const ElfW(Word) *)table)[1];
    }
}

cc_musl_image cc_musl(void)
{
    cc_musl_image image = {.base = loader_state->r_ldbase};
    const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)image.base;
    const ElfW(Phdr) *segments = (const ElfW(Phdr) *)(image.base + header->e_phoff);
    for (const ElfW(Phdr) *each = segments; each < segments + header->e_phnum; each++) {
        const void *start = (const void *)(image.base + each->p_vaddr);
        if (each->p_type == PT_DYNAMIC)
            read_tables(&image, start);
        if (each->p_type == PT_LOAD && each->p_flags & PF_X) {
            image.code = start;
            image.code_size = each->p_memsz;
        }
    }
    return image;
}

static bool are_equal(const char *one, const char *other)
{
    while (*one && *one == *other)
        one++, other++;
    return *one == *other;
}

uintptr_t cc_musl_function(const char *name)
{
    cc_musl_image image = cc_musl();
    if (!image.names)
        return 0;
    for (const ElfW(Sym) *each = image.symbols; each < image.symbols + image.symbol_count; each++) {
        if (each->st_shndx != SHN_UNDEF && are_equal(image.names + each->st_name, name))
            return image.base + each->st_value;
    }
    return 0;
}

bool cc_musl_is_loading(void)
{
    return loader_state->r_state != RT_CONSISTENT;
}
