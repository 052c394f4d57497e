/* Checks the buffers of read, write, open and their kin. */
#pragma once

void cc_buffers_start(void);
