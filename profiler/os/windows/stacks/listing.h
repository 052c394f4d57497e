/* What only Windows needs of os/stacks/listing.h. */
#pragma once

#include "os/stacks/listing.h"

/* A shared C or C++ library. */
bool cc_is_languages_library(const char *path);
