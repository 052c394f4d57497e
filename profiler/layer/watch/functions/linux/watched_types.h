/* What the rows need. */
#pragma once

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/types.h>
#include <threads.h>
#include <time.h>
#include <unistd.h>

#include "os/linux/libc.h"

/* Before 1.2.4, musl has these as macros, which would give two rows one name. */
#undef creat64
#undef fopen64
#undef mkostemp64
#undef mkstemp64
#undef mmap64
#undef open64
#undef openat64
#undef pread64
#undef pwrite64
#undef tmpfile64

typedef void cc_plain_handler(int number);
