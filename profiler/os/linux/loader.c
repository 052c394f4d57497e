#include "os/loader.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/pattern.h"

void *cc_library_open(const char *path, const char **problem)
{
    /* Some profilers load only with lazy binding. Local, because we export what they export. */
    void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    *problem = library ? NULL : dlerror();
    return library;
}

/* glibc starts with the name of the file, and musl with what it was doing. */
static const char *from_troublesome_file(const char *text)
{
    static const char *const openings[] = {"Error loading shared library ", "Error relocating "};
    for (size_t i = 0; i < CC_LENGTH(openings); i++) {
        if (cc_starts_with(text, openings[i]))
            return text + strlen(openings[i]);
    }
    return text;
}

cc_load_problem cc_library_diagnose(const char *path, cc_buffer *words)
{
    const char *text = cc_buffer_text(words);
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || access(path, R_OK) != 0)
        return CC_LOAD_NO_FILE;
    if (strstr(text, "undefined symbol") || strstr(text, "symbol not found"))
        return CC_LOAD_NO_SYMBOL;
    if (strstr(text, "static TLS") || strstr(text, "initial-exec TLS"))
        return CC_LOAD_UNSUPPORTED;
    if (strstr(text, "unsupported relocation type 37")) {
        cc_buffer_puts(words, "; that is an IFUNC, which musl does not have");
        return CC_LOAD_UNSUPPORTED;
    }
    if (!cc_starts_with(from_troublesome_file(text), path) || strstr(text, "required by"))
        return CC_LOAD_NO_DEPENDENCY;
    /* glibc passes over a library for another machine, and then says that it found none.
     * musl never looks at the machine, and stumbles over its relocations. */
    if (strstr(text, "No such file") || strstr(text, "unsupported relocation")) {
        cc_buffer_truncate(words, 0);
        cc_buffer_printf(words, "%s is built for another architecture", path);
    }
    return CC_LOAD_NOT_FOR_THIS_MACHINE;
}

cc_function *cc_library_function(void *library, const char *name)
{
    return (cc_function *)(uintptr_t)dlsym(library, name);
}

void *cc_library_open_at(uintptr_t address)
{
    Dl_info found;
    return dladdr((void *)address, &found) ? dlopen(found.dli_fname, RTLD_LAZY) : NULL;
}

bool cc_library_close(void *library)
{
    return dlclose(library) == 0;
}

bool cc_library_is_loaded(const char *path)
{
    void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    if (library)
        dlclose(library);
    return library;
}

typedef struct code_search {
    const struct link_map *library;
    cc_code_range code;
} code_search;

static int note_code(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    code_search *search = context;
    if (object->dlpi_addr != search->library->l_addr)
        return 0;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
            continue;
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        search->code.start = search->code.start ? search->code.start : start;
        search->code.end = start + segment->p_memsz;
    }
    return 1;
}

cc_code_range cc_library_code(void *library)
{
    code_search search = {0};
    if (dlinfo(library, RTLD_DI_LINKMAP, &search.library) == 0)
        dl_iterate_phdr(note_code, &search);
    return search.code;
}

static int holds_code(struct dl_phdr_info *object, size_t size, void *address)
{
    (void)size;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X) &&
            (uintptr_t)address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return 1;
    }
    return 0;
}

bool cc_is_code(uintptr_t address)
{
    return dl_iterate_phdr(holds_code, (void *)address);
}

bool cc_locate(uintptr_t address, cc_place *place)
{
    Dl_info found;
    if (!dladdr((void *)address, &found) || !found.dli_fname)
        return false;
    *place = (cc_place){found.dli_fname, found.dli_sname, (uintptr_t)found.dli_fbase};
    return true;
}

bool cc_holds_loader_lock(void)
{
    return false;
}
