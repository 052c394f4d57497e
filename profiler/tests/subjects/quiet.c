/* A profiler that asks for no events, so no scenario can say anything of it. */
#include "minimal/subject.h"

void subject_define(subject_definition *subject, const GUID *clsid)
{
    (void)subject, (void)clsid;
}
