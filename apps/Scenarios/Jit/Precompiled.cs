using System.Reflection;

namespace Jit;

// Calls a method that has ReadyToRun code.
public static class Precompiled
{
    public static unsafe void Run()
    {
        MethodInfo createMask = FrameworkCopy.Load("System.Collections.Specialized.dll")
            .GetType("System.Collections.Specialized.BitVector32")!
            .GetMethod("CreateMask", [typeof(int)])!;
        Expect.Equal(8, ((delegate*<int, int>)createMask.MethodHandle.GetFunctionPointer())(4));
    }
}
