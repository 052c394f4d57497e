/* Some callers reach the C library's own free past the watch: managed code with DllImport("libc"),
 * and a subject's wrapper of malloc. It would choke on a watched block. */
#pragma once

void cc_detours_start(void);
