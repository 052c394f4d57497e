#include "os/stacks/listing.h"

#include <link.h>

#include "base/pattern.h"
#include "os/linux/libc.h"

static const char runtimes[] = "libcoreclr.so\nlibclrjit.so\nlibclrgc*.so\nlibhostfxr.so\n"
                               "libhostpolicy.so\nlibSystem.*.so\nld-linux*\nld-2.*\nlibgcc_s.*";
static const char layers[] = "libcorcheck_layer.so\nlibcorcheck_watch.so\nlibcorcheck_inherit.so";
/* A profiler may bring its own copy of these. */
static const char languages[] =
    "libc.so*\nld-musl-*\nlibm.so*\nlibstdc++.so*\nlibc++*\nlibunwind.so*";
static const char systems[] = "/lib/*\n/lib64/*\n/usr/lib/*\n/usr/lib64/*";

typedef struct listing {
    cc_library_visitor *visit;
    void *context;
} listing;

static int describe(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    cc_listed_library library = {object->dlpi_name, object->dlpi_addr, UINTPTR_MAX, .own = object};
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uintptr_t from = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD) {
            library.start = from < library.start ? from : library.start;
            library.end = from + segment->p_memsz;
        }
    }
    const listing *asked = context;
    asked->visit(&library, asked->context);
    return 0;
}

void cc_each_library(cc_library_visitor *visit, void *context)
{
    cc_each_object(describe, &(listing){visit, context});
}

static void expect_needed(const struct dl_phdr_info *object, const ElfW(Phdr) * segment)
{
    const ElfW(Dyn) *entries = (const ElfW(Dyn) *)(object->dlpi_addr + segment->p_vaddr);
    uintptr_t names = 0;
    for (const ElfW(Dyn) *entry = entries; entry->d_tag != DT_NULL; entry++)
        names = entry->d_tag == DT_STRTAB ? entry->d_un.d_ptr : names;
    /* The loader relocates this entry only if it can write to it. */
    names += names < object->dlpi_addr ? object->dlpi_addr : 0;
    for (const ElfW(Dyn) *entry = entries; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_NEEDED)
            cc_libraries_expect((const char *)names + entry->d_un.d_val);
    }
}

void cc_expect_dependencies(const cc_listed_library *library)
{
    const struct dl_phdr_info *object = library->own;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        if (object->dlpi_phdr[i].p_type == PT_DYNAMIC)
            expect_needed(object, &object->dlpi_phdr[i]);
    }
}

bool cc_is_runtimes_library(const char *path)
{
    return cc_patterns_match(runtimes, cc_file_name(path));
}

bool cc_is_layers_library(const char *path)
{
    return cc_patterns_match(layers, cc_file_name(path));
}

bool cc_is_shared_library(const char *path)
{
    return cc_patterns_match(languages, cc_file_name(path)) || cc_patterns_match(systems, path);
}
