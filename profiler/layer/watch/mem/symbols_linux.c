#include "layer/watch/mem/symbols.h"

#include <link.h>

#include "os/file.h"

static bool holds(const cc_file_view *file, size_t offset, size_t size)
{
    return offset <= file->size && size <= file->size - offset;
}

static const void *table_at(const cc_file_view *file, size_t offset, size_t size)
{
    return holds(file, offset, size) && offset % sizeof(size_t) == 0 ? file->bytes + offset : NULL;
}

/* The loader never looks at sections, so a library may load though these are nonsense. */
static void visit_symbols(const cc_file_view *file, cc_symbol_visitor *visit, void *context)
{
    const ElfW(Ehdr) *header = table_at(file, 0, sizeof *header);
    const ElfW(Shdr) *table = NULL, *sections = NULL;
    if (header)
        sections = table_at(file, header->e_shoff, header->e_shnum * sizeof *sections);
    for (size_t i = 0; sections && i < header->e_shnum; i++) {
        if (sections[i].sh_type == SHT_SYMTAB || (sections[i].sh_type == SHT_DYNSYM && !table))
            table = &sections[i];
    }
    if (!table || table->sh_link >= header->e_shnum)
        return;
    const ElfW(Shdr) *names = &sections[table->sh_link];
    const ElfW(Sym) *symbols = table_at(file, table->sh_offset, table->sh_size);
    if (!symbols || names->sh_size == 0 || !holds(file, names->sh_offset, names->sh_size) ||
        file->bytes[names->sh_offset + names->sh_size - 1] != '\0')
        return;
    for (const ElfW(Sym) *each = symbols; each < symbols + table->sh_size / sizeof *each; each++) {
        if (each->st_shndx == SHN_UNDEF || each->st_name >= names->sh_size)
            continue;
        const char *name = (const char *)file->bytes + names->sh_offset + each->st_name;
        bool is_variable = ELF64_ST_TYPE(each->st_info) == STT_OBJECT;
        visit(context, (cc_defined){name, each->st_value, is_variable ? each->st_size : 0});
    }
}

void cc_each_symbol(const cc_library *library, cc_symbol_visitor *visit, void *context)
{
    cc_file_view file;
    if (cc_file_view_open(&file, library->path) != NULL || !file.bytes)
        return;
    visit_symbols(&file, visit, context);
    cc_unmap(file.bytes, file.size);
}
