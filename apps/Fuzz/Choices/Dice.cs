namespace Fuzz;

/// <summary>Makes the generator's choices, at random or as a tree of parts has them, and records them.</summary>
internal sealed class Dice
{
    private readonly SplitMix? random;
    private Frame frame;
    private int partsLeft;

    public Dice(long seed)
    {
        random = new SplitMix(seed);
        partsLeft = random.Among([1, 2, 3, 4, 6, 9, 12, 16, 22, 44]);
        frame = new Frame(null, Made);
    }

    public Dice(Part given) => frame = new Frame(given, Made);

    public Part Made { get; } = Fuzz.Part.Empty("method");

    public int Below(int limit) => (int)Record(random?.Below(limit) ?? Math.Clamp(frame.NextPick(), 0, limit - 1));

    public T Among<T>(IReadOnlyList<T> items) => items[Below(items.Count)];

    public long Bits() => Record(random?.Next() ?? frame.NextPick());

    public bool OneIn(int chances) => Flag(random?.OneIn(chances));

    public bool AllButOneIn(int chances) => Flag(!random?.OneIn(chances));

    /// <summary>True, unless shrinking has found that the failure does not need what follows.</summary>
    public bool Keeps() => Flag(random is null ? null : true);

    /// <summary>Runs one of the forms. A weight of 0 rules a form out; the first must always be possible.
    /// Once the method is large enough, only the first `leaves` forms are drawn.</summary>
    public void Choose(int leaves, params (int Weight, Action Write)[] forms)
    {
        long index = 0;
        if (random is null)
        {
            index = frame.NextPick();
            index = index >= 0 && index < forms.Length && forms[index].Weight > 0 ? index : 0;
        }
        else
        {
            int total = 0;
            for (int i = 0; i < (partsLeft > 0 ? forms.Length : leaves); i++)
            {
                total += forms[i].Weight;
            }

            for (int left = random.Below(total); (left -= forms[index].Weight) >= 0; index++)
            {
            }
        }

        forms[Record(index)].Write();
    }

    public void Choose(params (int Weight, Action Write)[] forms) => Choose(forms.Length, forms);

    public void Part(string kind, Action write)
    {
        Frame outer = frame;
        frame = new Frame(outer.NextPart(kind), Fuzz.Part.Empty(kind));
        outer.Made.Parts.Add(frame.Made);
        partsLeft -= kind is "statement" or "value" ? 1 : 0;
        write();
        frame = outer;
    }

    /// <summary>Writes from `least` to `most` statements. Shrinking may leave fewer.</summary>
    public void Block(int least, int most, Action statement) => Part("block", () =>
    {
        int count = random is null ? frame.Given?.Parts.Count ?? 0 : least + random.Below(most - least + 1);
        for (int i = 0; i < count && (random is null || i < least || partsLeft > 0); i++)
        {
            Part("statement", statement);
        }
    });

    private bool Flag(bool? drawn) => Record(drawn ?? frame.NextPick() != 0 ? 1 : 0) != 0;

    private long Record(long pick)
    {
        frame.Made.Picks.Add(pick);
        return pick;
    }

    private sealed class Frame(Part? given, Part made)
    {
        private readonly Dictionary<string, int>? nextOfKind = given is null ? null : [];
        private int picks;

        public Part? Given => given;

        public Part Made => made;

        public long NextPick() => picks < given?.Picks.Count ? given.Picks[picks++] : 0;

        // By kind, so that the parts stay in place when an edit has changed the form that holds them.
        public Part? NextPart(string kind)
        {
            int index = given?.Parts.FindIndex(nextOfKind!.GetValueOrDefault(kind), part => part.Kind == kind) ?? -1;
            if (index < 0)
            {
                return null;
            }

            nextOfKind![kind] = index + 1;
            return given!.Parts[index];
        }
    }
}
