/* The runtime's version. */
#pragma once

/* 8 for .NET 8; 0 until Initialize. */
unsigned cc_runtime_major(void);
