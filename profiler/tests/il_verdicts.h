/* What the verifier's tests share: bodies for il_module from a few bytes, and reports as text. */
#pragma once

#include "il/verify.h"
#include "il_module.h"
#include "il_support.h"

#define OP(name) CC_IL_##name
#define LONG(name) CC_IL_ESCAPE, (uint8_t)CC_IL_##name
#define FINALLY(a, b, c, d) 2, a, (b) - (a), c, (d) - (c), 0
#define CATCH(a, b, c, d) 0, a, (b) - (a), c, (d) - (c), T_CLASS
#define FILTER(a, b, filter, c, d) 1, a, (b) - (a), c, (d) - (c), filter
#define CLAUSES(...) (const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__})
/* Ends a method, whatever is on the stack. */
#define END OP(LDNULL), OP(THROW)

/* A body with a fat header. `clauses` may be null. */
cc_buffer il_assemble(uint32_t locals, const uint8_t *code, size_t size, const uint32_t *clauses,
                      size_t clauses_size);
cc_il_report il_report_on(uint32_t method, const uint8_t *bytes, size_t size);
/* "kind@offset" for each defect, after "?" if it is tolerated and "~" if it is unreachable. Frees
 * the report. */
void il_assert_report(cc_il_report *report, const char *expected);
