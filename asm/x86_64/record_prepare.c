#include "asm/machine.h"
#include "asm/record.h"

bool cc_record_has_xsave;

void cc_record_prepare(void)
{
    unsigned eax, ebx, ecx, edx;
    cc_record_has_xsave = __get_cpuid(1, &eax, &ebx, &ecx, &edx) && (ecx & bit_OSXSAVE);
}
