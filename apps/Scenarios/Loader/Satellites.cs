using System.Globalization;
using System.Resources;

namespace Loader;

public static class Satellites
{
    public static void Run()
    {
        var greetings = new ResourceManager("Loader.Greetings", typeof(Satellites).Assembly);
        Expect.Equal("bonjour", greetings.GetString("Hello", new CultureInfo("fr")));
        Expect.Equal("こんにちは", greetings.GetString("Hello", new CultureInfo("ja")));

        // There is no such satellite, so the load fails and the main assembly answers.
        Expect.Equal("hello", greetings.GetString("Hello", new CultureInfo("de")));
    }
}
