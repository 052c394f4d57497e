namespace Corpus;

public static class Catch
{
    public static void Run() => Expect.Equal((5, -1), (Shape(2), Shape(0)));

    public static int Shape(int divisor)
    {
        try { return 10 / divisor; }
        catch (DivideByZeroException) { return -1; }
    }
}

// The result is taken before the finally changes the variable.
public static class ReturnThroughFinally
{
    public static void Run()
    {
        int value = 1;
        Expect.Equal((1, 111), (Shape(ref value), value));
    }

    public static int Shape(ref int value)
    {
        try
        {
            try { return value; }
            finally { value += 10; }
        }
        finally { value += 100; }
    }
}

public static class Filter
{
    public static void Run() => Expect.Equal((1, 2), (Shape("first"), Shape("second")));

    public static int Shape(string message)
    {
        try { throw new InvalidOperationException(message); }
        catch (Exception thrown) when (thrown.Message == "first") { return 1; }
        catch (Exception thrown) when (thrown.Message == "second") { return 2; }
    }
}

// A filter that throws counts as false.
public static class FilterThrows
{
    public static void Run() => Expect.Equal(2, Shape(0));

    public static int Shape(int divisor)
    {
        try { throw new InvalidOperationException(); }
        catch (Exception) when (10 / divisor > 0) { return 1; }
        catch (InvalidOperationException) { return 2; }
    }
}

// Handlers inside a try, a catch and a finally.
public static class NestedHandlers
{
    public static void Run() => Expect.Equal("abcdef", Shape());

    public static string Shape()
    {
        string path = "";
        try
        {
            try
            {
                try { throw new ArgumentException(); }
                finally { path += "a"; }
            }
            catch (ArgumentException)
            {
                try { throw new FormatException(); }
                catch (FormatException) { path += "b"; }
                finally { path += "c"; }
            }
        }
        finally
        {
            try { path += "d"; throw new FormatException(); }
            catch (FormatException) { path += "e"; }
        }

        return path + "f";
    }
}

// The caller must get the very exception that was thrown.
public static class Rethrow
{
    public static void Run()
    {
        var sent = new FormatException();
        try { Shape(sent); Expect.Fail("it returned"); }
        catch (FormatException thrown) { Expect.True(thrown == sent && thrown.Source == "handler"); }
    }

    public static void Shape(Exception sent)
    {
        try { throw sent; }
        catch (FormatException) { sent.Source = "handler"; throw; }
    }
}

public static class ThrowFromFinally
{
    public static void Run()
    {
        try { Shape(); Expect.Fail("it returned"); }
        catch (Exception thrown) { Expect.Equal("second", thrown.Message); }
    }

    public static void Shape()
    {
        try { throw new FormatException("first"); }
        finally { throw new FormatException("second"); }
    }
}

// The clause's token is a type parameter.
public static class GenericCatch
{
    public static void Run() => Expect.Equal((1, 2), (Shape<FormatException>(), Shape<ArgumentException>()));

    public static int Shape<T>() where T : Exception
    {
        try { throw new FormatException(); }
        catch (T) { return 1; }
        catch (Exception) { return 2; }
    }
}

public static class LockAndForeach
{
    public static void Run() => Expect.Equal((4, -1), (Shape([1, 4, 6]), Shape([1])));

    public static int Shape(List<int> values)
    {
        lock (values)
        {
            foreach (int value in values)
            {
                if (value % 2 == 0) return value;
            }
        }

        return -1;
    }
}

// The runtime wraps this in a try of its own.
public static class Synchronized
{
    public static void Run() => Expect.True(Shape());

    [MethodImpl(MethodImplOptions.Synchronized)]
    public static bool Shape() => System.Threading.Monitor.IsEntered(typeof(Synchronized));
}
