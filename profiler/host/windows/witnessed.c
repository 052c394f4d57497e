/* Windows preloads nothing, so our `dotnet` loads the witness itself. */
#include "os/windows/process/outset.h"

__attribute__((constructor)) static void start(void)
{
    cc_admit_witness();
}
