/* When the subject's library is opened and closed, which follows what the runtime does to ours. */
#pragma once

#include <stdbool.h>

/* library.c has these. The first gives null if the subject does not load. */
void *cc_open_subject(void);
void *cc_subject_handle(void);
void cc_close_subject(void);

/* Each system has this. The runtime has just called DllGetClassObject. */
void cc_before_class_object(void);
