/* The subject's library. */
#pragma once

/* Starts the layer, the first time. Null if the subject does not load. */
void *cc_open_subject(void);
void *cc_subject_handle(void);
void cc_close_subject(void);
