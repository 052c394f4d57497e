namespace Corpus;

// The smallest body: a ret.
public static class Empty
{
    public static void Run()
    {
        Shape();
        Expect.True(true, "it returned");
    }

    public static void Shape()
    {
    }
}

public static class SeveralReturns
{
    public static void Run() => Expect.Equal("negative zero small large", $"{Shape(-1)} {Shape(0)} {Shape(5)} {Shape(50)}");

    public static string Shape(int value)
    {
        if (value < 0) return "negative";
        if (value == 0) return "zero";
        if (value < 10) return "small";
        return "large";
    }
}

public static class SeveralVoidReturns
{
    public static void Run()
    {
        int value = 0;
        for (int i = 0; i < 4; i++) Shape(ref value);
        Expect.Equal(12, value);
    }

    public static void Shape(ref int value)
    {
        if (value == 0) { value = 1; return; }
        if (value > 10) return;
        value *= 12;
    }
}

public static class Switch
{
    public static void Run() => Expect.Equal("3 5 8 13 -1", $"{Shape(0)} {Shape(1)} {Shape(2)} {Shape(3)} {Shape(4)}");

    public static int Shape(int value)
    {
        switch (value)
        {
            case 0: return 3;
            case 1: return 5;
            case 2: return 8;
            case 3: return 13;
            default: return -1;
        }
    }
}

public static class SwitchOnString
{
    public static void Run() => Expect.Equal(1 + 70 + 0, Shape("one") + 10 * Shape("seven") + Shape("none"));

    public static int Shape(string word) => word switch
    {
        "one" => 1, "two" => 2, "three" => 3, "four" => 4, "five" => 5, "six" => 6, "seven" => 7, "eight" => 8, _ => 0,
    };
}

// There is no ret at all.
public static class OnlyThrows
{
    public static void Run()
    {
        try { Expect.Fail($"it returned {Shape("thrown")}"); }
        catch (InvalidOperationException thrown) { Expect.Equal("thrown", thrown.Message); }
    }

    public static int Shape(string message) => throw new InvalidOperationException(message);
}

public static class Recursion
{
    public static void Run() => Expect.Equal(8, Shape(6));

    public static int Shape(int n) => n < 2 ? n : Shape(n - 1) + Shape(n - 2);
}
