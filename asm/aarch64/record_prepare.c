#include "asm/record.h"

/* Every arm64 processor has the registers that the hooks keep. */
void cc_record_prepare(void)
{
}
