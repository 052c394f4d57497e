/* When the subject's library is opened and closed, which follows what the runtime does to ours. */
#pragma once

/* Each system has this. The runtime has just called DllGetClassObject. */
void cc_before_class_object(void);
