// A profiler's Initialize whose operator new, or malloc, takes from a pool and never gives back.
#include <stddef.h>
#include <sys/mman.h>

#ifdef OWN_MALLOC
#define ALLOCATE extern "C" void *malloc(size_t size)
#define TAKE(size) static_cast<char *>(malloc(size))
asm(".hidden malloc");
#else
#define ALLOCATE void *operator new(size_t size)
#define TAKE(size) static_cast<char *>(operator new(size))
asm(".hidden _Znwm");
#endif

__attribute__((noinline)) static char *pool()
{
#ifdef MAPPED
    void *pages =
        mmap(nullptr, 1 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return static_cast<char *>(pages);
#else
    static char bytes[1 << 20];
    return bytes;
#endif
}

ALLOCATE
{
    static char *next = pool();
    return (next += size) - size;
}

extern "C" int elsewhere()
{
    volatile char *first = TAKE(16), *second = TAKE(16);
    second[-1] = first[16] = 1;
    return 0;
}
