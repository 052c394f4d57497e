#include "os/environment.h"

#include <stdlib.h>

const char *cc_variable(const char *name)
{
    return getenv(name);
}

void cc_set_variable(const char *name, const char *value)
{
    setenv(name, value, 1);
}
