#include "os/exceptions.h"

#include "base/pattern.h"

_Unwind_Reason_Code cc_watch_exception(int version, _Unwind_Action actions,
                                       _Unwind_Exception_Class kind,
                                       struct _Unwind_Exception *exception,
                                       struct _Unwind_Context *frame)
{
    (void)version, (void)kind, (void)exception, (void)frame;
    cc_exception_passes(CC_CXX_EXCEPTION, !(actions & _UA_SEARCH_PHASE));
    return _URC_CONTINUE_UNWIND;
}

bool cc_is_throwing_library(const char *file)
{
    return cc_patterns_match("libgcc_s.*\nlibstdc++.*\nlibc++*\nlibunwind.*", file);
}
