using System.Reflection;
using System.Runtime.Loader;

namespace Arguments;

// New strings are passed while another thread keeps moving them.
public static class Moving
{
    private static volatile bool done;

    public static void Run()
    {
        var collector = new Thread(() =>
        {
            while (!done)
            {
                GC.Collect(0, GCCollectionMode.Forced, blocking: true, compacting: true);
                Thread.Yield();
            }
        });
        collector.Start();
        for (int i = 0; i < 100; i++)
        {
            for (int seen = GC.CollectionCount(0); GC.CollectionCount(0) == seen;)
            {
                Thread.Yield();
            }

            Expect.Equal("mmmm", Take(new() { A = new string('m', 4), B = new string('n', 4) }));
        }

        done = true;
        collector.Join();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static string Take(Two<string, string> two) => two.A;
}

// One struct's name is given to a class that can unload, and then to one that cannot.
public static class Collectible
{
    public static void Run()
    {
        var context = new AssemblyLoadContext("copy", isCollectible: true);
        Assembly copy = context.LoadFromAssemblyPath(typeof(Collectible).Assembly.Location);
        Expect.Equal(3, copy.GetType("Arguments.Collectible")!.GetMethod(nameof(Call))!.CreateDelegate<Func<int>>()());
        context.Unload();
        Expect.Equal(3, Call());
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Call() => Take(new() { X = 1, Y = 2 });

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Take(Point point) => point.X + point.Y;
}
