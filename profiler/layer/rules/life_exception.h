/* What the rules about exceptions that leave the subject have in common. */
#pragma once

#include "layer/core/report.h"

/* "WHAT out of the callback", with the stack of the throw. */
void cc_report_escape(cc_finding finding, const char *what);
