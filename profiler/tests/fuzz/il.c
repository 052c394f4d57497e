/* The libFuzzer target for the parsers of IL and of signatures; ci/fuzz builds and runs it. */
#include "tests/il_module.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    il_exercise(bytes, size);
    return 0;
}
