/* Two unsafe functions belong to the C++ runtime, which many programs load late or never, so a
 * preloaded library cannot stand in front of them. The subject's own imports are changed instead.
 */
#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unwind.h>

#include "layer/core/part.h"
#include "layer/watch/intercept.h"
#include "layer/watch/signal/unsafe_calls.h"
#include "os/file.h"
#include "os/stacks/libraries.h"

#if defined(__x86_64__)
#define IS_IMPORT(type) ((type) == R_X86_64_JUMP_SLOT || (type) == R_X86_64_GLOB_DAT)
#else
#define IS_IMPORT(type) ((type) == R_AARCH64_JUMP_SLOT || (type) == R_AARCH64_GLOB_DAT)
#endif

static int (*real_acquire)(void *guard);
static _Unwind_Reason_Code (*real_backtrace)(_Unwind_Trace_Fn visit, void *context);

static int watch_acquire(void *guard)
{
    cc_check_call_in_handler("__cxa_guard_acquire", CC_CALLER);
    return real_acquire(guard);
}

/* It ends in a jump, so that the walk starts at the subject's frame. */
static _Unwind_Reason_Code watch_backtrace(_Unwind_Trace_Fn visit, void *context)
{
    cc_check_call_in_handler("_Unwind_Backtrace", CC_CALLER);
    return real_backtrace(visit, context);
}

static uintptr_t replacement_for(const char *name)
{
    if (real_acquire && strcmp(name, "__cxa_guard_acquire") == 0)
        return (uintptr_t)watch_acquire;
    return real_backtrace && strcmp(name, "_Unwind_Backtrace") == 0 ? (uintptr_t)watch_backtrace
                                                                    : 0;
}

typedef struct image {
    uintptr_t base;
    const ElfW(Dyn) * entries;
    uintptr_t sealed_start, sealed_end; /* the pages that the loader has made read-only */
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

static void store(const image *in, uintptr_t slot, uintptr_t value)
{
    void *page = (void *)(slot - slot % cc_page_size());
    bool is_sealed = in->sealed_start <= slot && slot < in->sealed_end;
    if (is_sealed && mprotect(page, cc_page_size(), PROT_READ | PROT_WRITE) != 0)
        return;
    *(_Atomic uintptr_t *)slot = value;
    if (is_sealed)
        mprotect(page, cc_page_size(), PROT_READ);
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
        uintptr_t replacement = replacement_for(names + symbol->st_name);
        if (replacement && symbol->st_shndx == SHN_UNDEF)
            store(in, in->base + table[i].r_offset, replacement);
    }
}

static int replace_imports(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size, (void)unused;
    image found = {.base = object->dlpi_addr};
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uintptr_t start = found.base + segment->p_vaddr, end = start + segment->p_memsz;
        if (segment->p_type == PT_DYNAMIC)
            found.entries = (const ElfW(Dyn) *)start;
        if (segment->p_type == PT_GNU_RELRO) {
            found.sealed_start = start - start % cc_page_size();
            found.sealed_end = end - end % cc_page_size();
        }
    }
    if (found.entries &&
        cc_libraries[cc_known_library_at((uintptr_t)found.entries)].owner == CC_OWNER_SUBJECT) {
        replace_in(&found, DT_JMPREL, DT_PLTRELSZ);
        replace_in(&found, DT_RELA, DT_RELASZ);
    }
    return 0;
}

/* The program's own libraries come first in the subject's search too. */
static void start(void)
{
    void *program = cc_is_watched(CC_WATCH_SIGNAL) ? dlopen(NULL, RTLD_LAZY) : NULL;
    if (!program)
        return;
    real_acquire = (int (*)(void *))cc_library_function(program, "__cxa_guard_acquire");
    real_backtrace = (_Unwind_Reason_Code(*)(_Unwind_Trace_Fn, void *))cc_library_function(
        program, "_Unwind_Backtrace");
}

static void library_opened(const char *problem)
{
    if (problem || !cc_is_watched(CC_WATCH_SIGNAL))
        return;
    cc_libraries_refresh();
    dl_iterate_phdr(replace_imports, NULL);
}

CC_REGISTER_PART(CC_NOTHING_TO_FORGET, .start = start, .library_opened = library_opened)
