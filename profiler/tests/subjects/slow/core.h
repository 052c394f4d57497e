#pragma once

/* For the calling thread, and those that it starts later. */
void keep_to_one_core(void);
