// Gives each branch of a generated method operands that send it one way or the other, by the toss of a
// coin, and counts the ways that were taken. A loop gets only so many turns, so every method ends.
namespace Corcheck.Fuzzing;

public enum Relation
{
    Equal, Less, Greater, LessOrEqual, GreaterOrEqual,

    // The opposite of each, in the same order: also true of a NaN.
    NotEqual, NotLess, NotGreater, NotLessOrEqual, NotGreaterOrEqual,
}

/// <summary>Which way a branch must go when the call has had its turns.</summary>
public enum WayOut
{
    Either, False, True,
}

/// <summary>A branch, as the constant that stands before it. Its ways have the numbers from FirstWay on.</summary>
public readonly record struct Site(int FirstWay, WayOut WayOut = WayOut.Either, Relation Relation = Relation.Equal, bool Unsigned = false)
{
    public int Packed => (FirstWay << 7) | ((int)WayOut << 5) | (Unsigned ? 16 : 0) | (int)Relation;

    internal static Site Of(int packed) => new(packed >> 7, (WayOut)((packed >> 5) & 3), (Relation)(packed & 15), (packed & 16) != 0);
}

public static class Steer
{
    private const int Turns = 12;

    private static Input input = new(0, null, 0);
    private static int turnsLeft, decisions;
    private static long rightInteger;
    private static double rightFloat;
    private static object? rightObject;

    /// <summary>Set while inputs are being sought.</summary>
    internal static Search? Search { get; set; }

    // Each Left draws a pair of operands, and gives the first. The Right that follows gives the second.
    public static int LeftInt32(int site) => (int)LeftInteger(site, narrow: true);

    public static long LeftInt64(int site) => LeftInteger(site, narrow: false);

    public static nint LeftIntPtr(int site) => (nint)LeftInt64(site);

    public static float LeftSingle(int site) => (float)LeftFloat(site, narrow: true);

    public static double LeftDouble(int site) => LeftFloat(site, narrow: false);

    public static object? LeftObject(int site)
    {
        object? left = Draw.Random.OneIn(3) ? null : new object();
        rightObject = Decide(site) == (Site.Of(site).Relation == Relation.Equal) ? left : new object();
        return left;
    }

    public static int RightInt32() => (int)rightInteger;

    public static long RightInt64() => rightInteger;

    public static nint RightIntPtr() => (nint)rightInteger;

    public static float RightSingle() => (float)rightFloat;

    public static double RightDouble() => rightFloat;

    public static object? RightObject() => rightObject;

    // Each Truth gives zero or null for one way, and anything else for the other.
    public static int TruthInt32(int site) => !Decide(site) ? 0 : Draw.Int32() is not 0 and int value ? value : 1;

    public static long TruthInt64(int site) => !Decide(site) ? 0 : Draw.Int64() is not 0 and long value ? value : 1;

    public static nint TruthIntPtr(int site) => (nint)TruthInt64(site);

    public static object? TruthObject(int site) => Decide(site) ? "" : null;

    /// <summary>For endfilter, which takes only 0 and 1.</summary>
    public static int Verdict(int site) => Decide(site) ? 1 : 0;

    /// <summary>For a switch whose case N goes to target N modulo the targets. Falling through is the last way.</summary>
    public static int Case(int site, int cases, int targets)
    {
        Site branch = Site.Of(site);
        int way = IsOpen(branch, targets + 1) ? Draw.Random.Below(targets + 1) : targets;
        Search?.Take(branch.FirstWay + way);
        if (way == targets)
        {
            return Draw.Random.Among([cases, cases + 1, -1, int.MinValue, 65536]);
        }

        int rounds = (cases - way + targets - 1) / targets;
        return way + (targets * (Draw.Random.OneIn(2) ? rounds - 1 : Draw.Random.Below(rounds)));
    }

    /// <summary>For a try block, whose handlers have these ways.</summary>
    public static void MaybeThrow(int firstWay, int handlers)
    {
        if (IsOpen(new Site(firstWay), handlers) && Draw.Random.OneIn(3))
        {
            throw Draw.Exception();
        }
    }

    /// <summary>A handler has been entered, which counts as a way.</summary>
    public static void Handle(int way)
    {
        Search?.Take(way);
        Trail.Note(way);
    }

    internal static void Begin(Input given)
    {
        (input, turnsLeft, decisions) = (given, Turns, 0);
        Draw.Random = new SplitMix(given.SeedAt(0)!.Value);
    }

    /// <summary>Begins a decision. False if the branch has to take its way out.</summary>
    private static bool IsOpen(Site branch, int ways)
    {
        if (input.SeedAt(++decisions) is int seed)
        {
            Draw.Random = new SplitMix(seed);
        }

        bool isOpen = branch.WayOut == WayOut.Either || turnsLeft-- > 0;
        Search?.Reach(branch.FirstWay, isOpen ? ways : 0, input, decisions);
        return isOpen;
    }

    private static bool Decide(int site)
    {
        Site branch = Site.Of(site);
        bool holds = IsOpen(branch, 2) ? Draw.Random.OneIn(2) : branch.WayOut == WayOut.True;
        Search?.Take(branch.FirstWay + (holds ? 1 : 0));
        Trail.Say(holds ? "true" : "false");
        return holds;
    }

    private static long LeftInteger(int site, bool narrow)
    {
        (Site branch, bool wanted) = (Site.Of(site), Decide(site));
        while (true)
        {
            long left = narrow ? Draw.Int32() : Draw.Int64();
            long right = Draw.Random.OneIn(2) ? left + Draw.Random.Below(3) - 1 : Draw.Int64();
            rightInteger = right = narrow ? (int)right : right;
            if (Holds(branch.Relation, branch.Unsigned ? ((ulong)left).CompareTo((ulong)right) : left.CompareTo(right)) == wanted)
            {
                return left;
            }
        }
    }

    private static double LeftFloat(int site, bool narrow)
    {
        (Site branch, bool wanted) = (Site.Of(site), Decide(site));
        while (true)
        {
            double left = narrow ? Draw.Single() : Draw.Double();
            double right = rightFloat = Draw.Random.Below(6) switch { 0 => double.NaN, 1 or 2 => left, _ => Draw.Single() };
            if (Holds(branch.Relation, left < right ? -1 : left > right ? 1 : left == right ? 0 : null) == wanted)
            {
                return left;
            }
        }
    }

    private static bool Holds(Relation relation, int? order) => relation switch
    {
        Relation.Equal => order == 0,
        Relation.Less => order < 0,
        Relation.Greater => order > 0,
        Relation.LessOrEqual => order <= 0,
        Relation.GreaterOrEqual => order >= 0,
        _ => !Holds(relation - (int)Relation.NotEqual, order),
    };
}
