using System.Reflection;

namespace Wrap;

internal static class Targets
{
    private const BindingFlags Declared = BindingFlags.DeclaredOnly | BindingFlags.Public | BindingFlags.NonPublic
        | BindingFlags.Static | BindingFlags.Instance;

    /// <summary>Shows the profiler a class's methods without calling them, and waits for its requests.</summary>
    public static void Prepare(Type type)
    {
        foreach (MethodInfo method in type.GetMethods(Declared))
        {
            if (!method.ContainsGenericParameters)
            {
                RuntimeHelpers.PrepareMethod(method.MethodHandle);
            }
        }

        Wrapping.Flush();
    }
}
