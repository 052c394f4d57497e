namespace Corcheck;

/// <summary>Asks the reference profiler to wrap this method. It does nothing by itself.</summary>
[AttributeUsage(AttributeTargets.Method | AttributeTargets.Constructor, Inherited = false)]
public sealed class WrapAttribute : Attribute
{
}
