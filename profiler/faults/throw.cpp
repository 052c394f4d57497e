/* No templates here: their unique symbols would stop the library from ever being unloaded. */
#include "faults/throw.h"

namespace
{

struct MissingEntry {
};

[[noreturn]] void look_up()
{
    throw MissingEntry();
}

} // namespace

void cc_look_up_missing_entry(bool guarded)
{
    if (!guarded)
        look_up();
    try {
        look_up();
    } catch (const MissingEntry &) {
        return;
    }
}
