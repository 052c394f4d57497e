#include "layer/rules/arguments.h"

#include <inttypes.h>

#include "layer/report.h"
#include "layer/thread.h"
#include "os/memory.h"

enum {
    SMALLEST_PAGE = 4096,
    WRITABLE = 1
};

bool cc_can_access(uintptr_t address, bool for_writing)
{
    uintptr_t page = address - address % SMALLEST_PAGE;
    uintptr_t *known = &cc_this_thread()->known_pages[page / SMALLEST_PAGE % CC_KNOWN_PAGES];
    if (page != 0 && (*known == (page | WRITABLE) || (*known == page && !for_writing)))
        return true;
    bool accessible = for_writing ? cc_is_writable(address) : cc_is_readable(address);
    if (accessible)
        *known = page | (for_writing ? WRITABLE : 0);
    return accessible;
}

static void check_pointer(cc_call *request, int index)
{
    const cc_parameter *parameter = &cc_method_of(request)->parameters[index];
    uintptr_t value = request->arguments[index];
    if (parameter->is_pointer || parameter->required)
        cc_checked(CC_RULE_call_null_argument);
    if (value == 0 && parameter->required) {
        cc_refuse_call(request, (cc_finding){CC_RULE_call_null_argument, .detail = (uint64_t)index},
                       "%s was given null for `%s`", cc_call_name(request), parameter->name);
        return;
    }
    if (!parameter->is_pointer || cc_value_count(request, index) == 0)
        return;
    cc_checked(CC_RULE_call_bad_pointer);
    if (!cc_can_access(value, parameter->is_output))
        cc_refuse_call(request, (cc_finding){CC_RULE_call_bad_pointer, .detail = (uint64_t)index},
                       "%s was given 0x%" PRIxPTR " for `%s`, which cannot be %s",
                       cc_call_name(request), value, parameter->name,
                       parameter->is_output ? "written" : "read");
}

void cc_check_pointers(cc_call *request)
{
    for (int i = 0; i < cc_method_of(request)->parameter_count && !request->withheld; i++)
        check_pointer(request, i);
}
