/* A scenario may ask for an exit that leaves its other threads time to run. */
#pragma once

/* Call it once every other library's destructors have run. */
void cc_linger_if_wished(void);
