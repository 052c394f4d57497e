// The C++ that loader.c and inner.c need.
extern "C" void throw_something()
{
    throw 1;
}

extern "C" void call_and_catch(void (*function)(void *), void *argument)
{
    try {
        function(argument);
    } catch (int) {
    }
}
