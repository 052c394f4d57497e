/* How wide the vector registers are. The processor must have them, and the kernel enable them. */
#include "asm/machine.h"

enum {
    XCR0_YMM = 0x06, /* the state of SSE and AVX */
    XCR0_ZMM = 0xe6, /* also the opmasks, and both parts of the zmm registers */
};

unsigned cc_vector_bytes = 16;

unsigned cc_vector_bytes_for(uint32_t leaf_1_ecx, uint32_t leaf_7_ebx, uint32_t xcr0)
{
    if (!(leaf_1_ecx & bit_AVX) || (xcr0 & XCR0_YMM) != XCR0_YMM)
        return 16;
    return (leaf_7_ebx & bit_AVX512F) && (xcr0 & XCR0_ZMM) == XCR0_ZMM ? 64 : 32;
}

__attribute__((constructor)) static void ask_processor(void)
{
    unsigned unused, leaf_1_ecx = 0, leaf_7_ebx = 0, xcr0 = 0;
    __get_cpuid(1, &unused, &unused, &leaf_1_ecx, &unused);
    __get_cpuid_count(7, 0, &unused, &leaf_7_ebx, &unused, &unused);
    if (leaf_1_ecx & bit_OSXSAVE)
        __asm__ volatile("xgetbv" : "=a"(xcr0) : "c"(0) : "edx");
    cc_vector_bytes = cc_vector_bytes_for(leaf_1_ecx, leaf_7_ebx, xcr0);
}
