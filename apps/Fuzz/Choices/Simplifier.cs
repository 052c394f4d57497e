// Proposes simpler trees of choices. Each trial of the proposals costs two processes, so it proposes
// bold cuts and combinations along with the single edits that make the last result minimal.
namespace Fuzz;

internal static class Simplifier
{
    private const int Combinations = 150;

    private sealed record Edit(Part At, Func<Part, Part?> Change);

    public static IEnumerable<Part> Proposals(Part method, SplitMix random)
    {
        Edit[] edits = [.. method.Descendants().Prepend(method).SelectMany(part => EditsOf(part, part == method))];
        Part plain = method with { Picks = [], Parts = [] };
        yield return plain;
        foreach (Part part in method.Descendants().Where(part => part.Kind is "statement" or "value"))
        {
            yield return Isolated(method, part);
            if (part.Kind == "statement")
            {
                yield return plain with { Parts = [new Part("block", [], [part])] };
                yield return method with { Parts = [new Part("block", [], [part])] };
            }
        }

        foreach (Edit edit in edits)
        {
            yield return Edited(method, [edit])!;
        }

        for (int i = 0; i < Combinations && edits.Length > 1; i++)
        {
            int count = 2 + random.Below(Math.Max(2, edits.Length >> (2 + random.Below(3))));
            yield return Edited(method, [.. Enumerable.Range(0, count).Select(_ => random.Among(edits))])!;
        }
    }

    private static IEnumerable<Edit> EditsOf(Part part, bool isRoot)
    {
        if (!isRoot)
        {
            yield return new Edit(part, _ => Part.Empty(part.Kind));
            foreach (Part inner in part.Descendants().Where(inner => inner.Kind == part.Kind).Take(6))
            {
                yield return new Edit(part, _ => inner);
            }
        }

        if (part.Kind == "statement")
        {
            yield return new Edit(part, _ => null);
        }

        for (int i = 0; i < part.Picks.Count; i++)
        {
            int index = i;
            foreach (long simpler in Simpler(part.Picks[i]))
            {
                yield return new Edit(part, now => now with { Picks = [.. now.Picks.Select((pick, at) => at == index ? simpler : pick)] });
            }
        }
    }

    private static IEnumerable<long> Simpler(long pick) => pick == 0 ? [] : new[] { 0, 1, pick / 2 }.Where(each => each != pick).Distinct();

    private static Part? Edited(Part part, Edit[] edits)
    {
        Part? now = part with { Parts = [.. part.Parts.Select(inner => Edited(inner, edits)).OfType<Part>()] };
        foreach (Edit edit in edits)
        {
            now = now is not null && ReferenceEquals(edit.At, part) ? edit.Change(now) : now;
        }

        return now;
    }

    // Keeps `kept` and what encloses it, and as little else as may be.
    private static Part Isolated(Part part, Part kept)
    {
        bool Holds(Part inner) => ReferenceEquals(inner, kept) || inner.Parts.Exists(Holds);

        return ReferenceEquals(part, kept) ? part : part with
        {
            Parts = [.. part.Parts
                .Where(inner => inner.Kind != "statement" || Holds(inner))
                .Select(inner => Holds(inner) ? Isolated(inner, kept) : Part.Empty(inner.Kind))],
        };
    }
}
