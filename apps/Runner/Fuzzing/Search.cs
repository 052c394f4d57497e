using System.Globalization;

namespace Corcheck.Fuzzing;

/// <summary>Fixes all that one call draws: as `Earlier` does up to a decision, and by the seed from there on.
/// As text, "3/5:1000" is the seed 3, and the seed 1000 from the fifth decision.</summary>
internal sealed record Input(int Seed, Input? Earlier, int From)
{
    public static Input Parse(string text)
    {
        int[] numbers = Array.ConvertAll(text.Split('/', ':'), each => int.Parse(each, CultureInfo.InvariantCulture));
        var input = new Input(numbers[0], null, 0);
        for (int i = 1; i < numbers.Length; i += 2)
        {
            input = new Input(numbers[i + 1], input, numbers[i]);
        }

        return input;
    }

    /// <summary>Null unless a seed takes over at this decision.</summary>
    public int? SeedAt(int decision) => decision == From ? Seed : decision < From ? Earlier!.SeedAt(decision) : null;

    public override string ToString() => Earlier is null ? $"{Seed}" : $"{Earlier}/{From}:{Seed}";
}

/// <summary>Finds inputs for the ways that no call has taken. It repeats a call up to the branch, and tosses again.</summary>
internal sealed class Search(int ways)
{
    private const int TriesForAWay = 60;

    private readonly bool[] isTaken = new bool[ways];
    private readonly (Input? Input, int Decision)[] approaches = new (Input?, int)[ways];
    private readonly int[] tries = new int[ways];
    private int nextSeed = 1000;

    public int Taken { get; private set; }

    public void Take(int way)
    {
        Taken += isTaken[way] ? 0 : 1;
        isTaken[way] = true;
    }

    public void Reach(int firstWay, int count, Input input, int decision)
    {
        for (int way = firstWay; way < firstWay + count; way++)
        {
            approaches[way] = approaches[way].Input is null ? (input, decision) : approaches[way];
        }
    }

    public Input? Next()
    {
        for (int way = 0; way < ways; way++)
        {
            if (!isTaken[way] && approaches[way] is (Input input, int decision) && tries[way]++ < TriesForAWay)
            {
                return new Input(nextSeed++, input, decision);
            }
        }

        // Something that throws stands before the rest, so try other values from the start.
        return Taken < ways && nextSeed++ < 1000 + TriesForAWay ? new Input(nextSeed, null, 0) : null;
    }
}
