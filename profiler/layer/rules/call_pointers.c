#include "layer/rules/call_pointers.h"

#include "layer/core/report.h"
#include "layer/core/thread.h"
#include "os/memory.h"

enum {
    SMALLEST_PAGE = 4096,
    WRITABLE = 1
};

static uintptr_t page_of(uintptr_t address)
{
    return address - address % SMALLEST_PAGE;
}

static uintptr_t *known_slot(cc_thread *thread, uintptr_t address)
{
    return &thread->known_pages[address / SMALLEST_PAGE % CC_KNOWN_PAGES];
}

static bool is_known_good(cc_thread *thread, uintptr_t address, bool for_writing)
{
    uintptr_t known = *known_slot(thread, address) | (for_writing ? 0 : WRITABLE);
    return known == (page_of(address) | WRITABLE) && address >= SMALLEST_PAGE;
}

bool cc_can_access(uintptr_t address, bool for_writing)
{
    cc_thread *thread = cc_this_thread();
    if (is_known_good(thread, address, for_writing))
        return true;
    bool accessible = for_writing ? cc_is_writable(address) : cc_is_readable(address);
    if (accessible)
        *known_slot(thread, address) = page_of(address) | (for_writing ? WRITABLE : 0);
    return accessible;
}

/* Whether another argument tells the runtime to leave this one alone. */
static bool is_unused(const cc_call *request, int index)
{
    const uintptr_t *arguments = request->arguments;
    if (request->activity == CC_API_Info_GetTokenAndMetaDataFromFunction)
        return index == 1 && arguments[2] == 0;
    if (request->activity == CC_API_Info_GetFunctionEnter3Info)
        return index == 4 && arguments[3] != 0 && *(const uint32_t *)arguments[3] == 0;
    return false;
}

static void look_closer(cc_call *request, int index)
{
    const cc_parameter *parameter = &cc_method_of(request)->parameters[index];
    uintptr_t value = request->arguments[index];
    if (is_unused(request, index))
        return;
    if (value == 0 && parameter->required)
        cc_refuse_call(request, (cc_finding){CC_RULE_call_null_argument, .detail = (uint64_t)index},
                       "%s was given null for `%s`", cc_call_name(request), parameter->name);
    else if (parameter->is_pointer && cc_value_count(request, index) > 0 &&
             !cc_can_access(value, parameter->is_output))
        cc_refuse_call(request, (cc_finding){CC_RULE_call_bad_pointer, .detail = (uint64_t)index},
                       "%s was given a pointer for `%s` that cannot be %s", cc_call_name(request),
                       parameter->name, parameter->is_output ? "written through" : "read");
}

void cc_check_pointers(cc_call *request)
{
    cc_thread *thread = cc_this_thread();
    const cc_method *method = cc_method_of(request);
    bool any = false;
    for (int i = 0; i < method->parameter_count && !request->withheld; i++) {
        const cc_parameter *parameter = &method->parameters[i];
        if (!parameter->is_pointer && !parameter->required)
            continue;
        any = true;
        if (!is_known_good(thread, request->arguments[i], parameter->is_output))
            look_closer(request, i);
    }
    if (any) {
        cc_checked(CC_RULE_call_null_argument);
        cc_checked(CC_RULE_call_bad_pointer);
    }
}
