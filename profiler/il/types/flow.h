/* The verifier's last pass: the types of the values on the stack. */
#pragma once

#include "il/verifier/checker.h"

/* Needs each step's effect, and which steps are reached. Also gives the report its `exits`. */
void cc_il_check_types(const cc_il_checker *checker);
