/* Prints the nanoseconds that the verifier takes for a body of COUNT try blocks, side by side or
 * nested, each with a branch in it; or for a loop of COUNT joins with a value on the stack.
 *
 * It verifies once, as the layer does. In a second round only a small body would find its memory
 * still mapped. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "il/format.h"
#include "il/verify.h"

static const uint8_t guarded[] = {CC_IL_LDC_I4_0, CC_IL_BRFALSE_S, 1, CC_IL_NOP};
static const uint8_t ending[] = {CC_IL_LEAVE_S, 1, CC_IL_ENDFINALLY};

static cc_buffer body_of(uint32_t count, bool nested)
{
    const uint32_t unit = sizeof guarded + sizeof ending;
    const uint32_t flags = CC_IL_FAT_TAG | CC_IL_FAT_HAS_SECTIONS | 3 << CC_IL_FAT_WORDS_SHIFT;
    const uint32_t header[] = {flags | 1 << 16, count * unit + 1, 0};
    cc_buffer body = {0};
    cc_buffer_append(&body, header, sizeof header);
    for (uint32_t i = 0; i < count; i++) {
        cc_buffer_append(&body, guarded, sizeof guarded);
        cc_buffer_append(&body, ending, sizeof ending);
    }
    cc_buffer_append(&body, &(uint8_t){CC_IL_RET}, 1);
    cc_buffer_extend(&body, cc_il_padding(body.size));
    uint32_t size = CC_IL_SECTION_HEADER_SIZE + count * CC_IL_FAT_CLAUSE_SIZE;
    cc_buffer_append(&body, &(uint32_t){CC_IL_SECTION_CLAUSES | CC_IL_SECTION_FAT | size << 8}, 4);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t start = nested ? 0 : i * unit, handler = (i + 1) * unit - 1;
        const uint32_t clause[] = {CC_IL_CLAUSE_FINALLY, start, handler - start, handler, 1, 0};
        cc_buffer_append(&body, clause, sizeof clause);
    }
    return body;
}

static cc_buffer joins_of(uint32_t count)
{
    static const uint8_t join[] = {CC_IL_DUP, CC_IL_BRFALSE_S, 1, CC_IL_NOT};
    const uint32_t flags = CC_IL_FAT_TAG | 3 << CC_IL_FAT_WORDS_SHIFT;
    const uint32_t size = count * (uint32_t)sizeof join + 7;
    const uint32_t header[] = {flags | 2 << 16, size, 0};
    cc_buffer body = {0};
    cc_buffer_append(&body, header, sizeof header);
    cc_buffer_append(&body, &(uint8_t){CC_IL_LDC_I4_1}, 1);
    for (uint32_t i = 0; i < count; i++)
        cc_buffer_append(&body, join, sizeof join);
    /* The value comes back wider, so that every block is visited again. */
    cc_buffer_append(&body, (const uint8_t[]){CC_IL_CONV_I, CC_IL_BR}, 2);
    cc_buffer_append(&body, &(uint32_t){1 - size}, 4);
    return body;
}

int main(int count, char **arguments)
{
    if (count != 3) {
        (void)fputs("usage: il-scaling flat|nested|joins COUNT\n", stderr);
        return 2;
    }
    uint32_t units = (uint32_t)strtoul(arguments[2], NULL, 10);
    cc_buffer body = strcmp(arguments[1], "joins") == 0
                         ? joins_of(units)
                         : body_of(units, strcmp(arguments[1], "nested") == 0);
    cc_il_report report = {0};
    clock_t start = clock();
    cc_il_verify(CC_ITEMS(&body, uint8_t), body.size, 0, NULL, &report);
    printf("%.0f\n", (double)(clock() - start) * 1e9 / CLOCKS_PER_SEC);
    size_t defects = report.defects.size;
    cc_il_report_free(&report);
    cc_buffer_free(&body);
    return defects > 0;
}
