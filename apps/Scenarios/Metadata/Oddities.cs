// Legal shapes that a profiler may not expect.
using System.Reflection;
using Classes;
using Loader;

namespace Metadata;

public static class Counts
{
    public static void Run() => Generated.RunSteps(Generated.Load("Counts"));
}

public static class Cycles
{
    public static void Run()
    {
        _ = Generated.Load("Partner");
        Generated.RunSteps(Generated.Load("Cycles"));
        var ring = new Link();
        ring.Next = new Link { Next = ring };
        GC.Collect();
        Expect.True(ring.Next.Next == ring);
    }

    private sealed class Link
    {
        public Link? Next;
    }
}

public static class Depth
{
    private const int Frames = 1100;
    private const int LinuxStackSize = 8 << 20;

    public static void Run()
    {
        // .NET 11 itself overflows Windows' usual 1.5 MB when it loads these types.
        if (OperatingSystem.IsWindows())
        {
            var roomy = new Thread(() => Generated.RunSteps(Generated.Load("Depth")), LinuxStackSize) { Name = "roomy" };
            roomy.Start();
            roomy.Join();
        }
        else
        {
            Generated.RunSteps(Generated.Load("Depth"));
        }

        int reached = 0;
        try
        {
            _ = Descend(1);
        }
        catch (Bottom bottom)
        {
            reached = bottom.Frames;
        }

        Expect.Equal(Frames, reached);
    }

    // The deepest frame allocates, collects and throws, each of which may have a profiler walk the stack.
    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.NoOptimization)]
    private static int Descend(int frames)
    {
        if (frames < Frames)
        {
            return Descend(frames + 1) + 1;
        }

        GC.Collect();
        throw new Bottom(frames);
    }

    private sealed class Bottom(int frames) : Exception
    {
        public int Frames => frames;
    }
}

public static class Empty
{
    public static void Run()
    {
        Expect.Equal(0, Assembly.Load(File.ReadAllBytes(Generated.PathOf("NoTypes.dll"))).GetTypes().Length);
        Expect.Equal(Plugins.Answer, Generated.Call(Generated.Load("NoReferences").ManifestModule.GetMethod("Run")!));
        Generated.RunSteps(Generated.Load("Empty"));
        Emitter.CallDynamicMethod("");

        var worker = new Thread(LoseName);
        worker.Start();
        worker.Join();
    }

    private static void LoseName()
    {
        Thread.CurrentThread.Name = "";
        Thread.CurrentThread.Name = null;
        Thread.CurrentThread.Name = "nameless";
    }
}
