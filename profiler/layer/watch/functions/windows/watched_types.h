/* What the rows need. */
#pragma once

#include <stddef.h>
#include <stdint.h>
