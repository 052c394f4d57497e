namespace Hooks;

/// <summary>Travels in two registers, each of the kind that suits its half.</summary>
internal struct Pair<TFirst, TSecond>(TFirst first, TSecond second)
{
    public TFirst First = first;
    public TSecond Second = second;
}
