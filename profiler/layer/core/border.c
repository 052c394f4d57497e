#include "layer/core/border.h"

void (*cc_border_guard)(cc_crossing crossing, cc_call *call);
