/* A profiler that uses a function of compat.h would not load on a musl machine, so it must not load
 * here. musl binds libstdc++ and libgcc_s before it runs any constructor. After that this library
 * erases its symbols, and the loader passes over a symbol whose value is 0. */
#include <link.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
extern __attribute__((visibility("hidden"))) ElfW(Dyn) _DYNAMIC[], __ehdr_start;

static void *table(int tag)
{
    const ElfW(Dyn) *entry = _DYNAMIC;
    while (entry->d_tag != tag)
        entry++;
    return (void *)((uintptr_t)&__ehdr_start + entry->d_un.d_ptr);
}

__attribute__((constructor)) static void withdraw_symbols(void)
{
    ElfW(Sym) *symbols = table(DT_SYMTAB);
    size_t count = ((const ElfW(Word) *)table(DT_HASH))[1];
    /* The table follows the headers, in a segment that holds no code. */
    size_t size = (uintptr_t)(symbols + count) - (uintptr_t)&__ehdr_start;
    if (mprotect(&__ehdr_start, size, PROT_READ | PROT_WRITE) != 0)
        abort();
    for (size_t i = 0; i < count; i++)
        symbols[i].st_value = 0;
    mprotect(&__ehdr_start, size, PROT_READ);
}
