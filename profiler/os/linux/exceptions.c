#include "os/exceptions.h"

_Unwind_Reason_Code cc_watch_exception(int version, _Unwind_Action actions,
                                       _Unwind_Exception_Class kind,
                                       struct _Unwind_Exception *exception,
                                       struct _Unwind_Context *frame)
{
    (void)version, (void)kind, (void)exception, (void)frame;
    cc_exception_passes(!(actions & _UA_SEARCH_PHASE));
    return _URC_CONTINUE_UNWIND;
}
