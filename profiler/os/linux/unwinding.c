#include "os/unwinding.h"

_Unwind_Reason_Code cc_watch_unwinding(int version, _Unwind_Action actions,
                                       _Unwind_Exception_Class kind,
                                       struct _Unwind_Exception *exception,
                                       struct _Unwind_Context *frame)
{
    (void)version, (void)kind, (void)exception, (void)frame;
    if (actions & _UA_CLEANUP_PHASE)
        cc_frame_is_unwound();
    return _URC_CONTINUE_UNWIND;
}
