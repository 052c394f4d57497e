/* No templates here: their unique symbols would stop the library from ever being unloaded. */
#include "faults/throw.h"

#include <stdexcept>

[[noreturn]] static void look_up()
{
    throw std::out_of_range("no such entry");
}

void cc_look_up_missing_entry(bool guarded)
{
    if (!guarded)
        look_up();
    try {
        look_up();
    } catch (const std::out_of_range &) {
        return;
    }
}
