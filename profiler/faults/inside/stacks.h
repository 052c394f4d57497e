#pragma once

/* Blocks all signals on the calling thread, where there are any. */
void cc_deafen_worker(void);
