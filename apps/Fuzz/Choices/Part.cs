namespace Fuzz;

/// <summary>The choices that made one statement or expression, and its own parts. Any tree of these
/// gives a valid method, and zero is always the simplest choice, so a method is shrunk by editing its tree.</summary>
internal sealed record Part(string Kind, List<long> Picks, List<Part> Parts)
{
    public static Part Empty(string kind) => new(kind, [], []);

    public IEnumerable<Part> Descendants() => Parts.SelectMany(part => part.Descendants().Prepend(part));
}
