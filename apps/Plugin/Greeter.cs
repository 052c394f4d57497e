// A small assembly for scenarios to load, unload and load again.
namespace Plugin;

public static class Greeter
{
    public static int Answer() => new Holder<Token>(new Token()).Value.Number;
}

public sealed class Token
{
    public int Number = 42;
}

public sealed class Holder<T>(T value)
{
    public readonly T Value = value;
}
