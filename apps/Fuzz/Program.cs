// The generator of `corcheck fuzz`. pytest/corcheck/fuzz starts it, and runs what it writes.
using System.Globalization;
using System.Text.Json;

namespace Fuzz;

internal static class Program
{
    private const int CandidatesOnAPage = 100;

    private const string Usage = """
        usage: Corcheck.Fuzz program DIRECTORY SEED [async]         a whole program, or one with runtime-async methods too
               Corcheck.Fuzz alone DIRECTORY SEED SLOT...           some of its methods, each in an assembly by itself
               Corcheck.Fuzz simpler DIRECTORY CHOICES.json PAGE    simpler versions of one of those, the simplest first
               Corcheck.Fuzz serve                                  each line of input is one of those, as a JSON array
        """;

    private static int Main(string[] args)
    {
        if (args is not ["serve"])
        {
            return Obey(args);
        }

        // A process that lasts has its code compiled once, and optimised.
        while (Console.ReadLine() is string request)
        {
            Console.WriteLine(Obey(JsonSerializer.Deserialize<string[]>(request)!));
        }

        return 0;
    }

    private static int Obey(string[] args)
    {
        var plan = new Plan(args.ElementAtOrDefault(1) ?? "");
        switch (args)
        {
            case ["program", _, string seed, .. [] or ["async"]]:
                AddAll(plan, Number(seed), withAsync: args.Length > 3);
                break;
            case ["alone", _, string seed, .. string[] slots]:
                AddAlone(plan, Number(seed), slots.Select(slot => (int)Number(slot)));
                break;
            case ["simpler", _, string choices, string page]:
                AddSimpler(plan, JsonSerializer.Deserialize<Recipe>(File.ReadAllBytes(choices), Recipe.Json)!, (int)Number(page));
                break;
            default:
                Console.Error.WriteLine(Usage);
                return 2;
        }

        plan.Save();
        return 0;
    }

    private static long Number(string text) => long.Parse(text, CultureInfo.InvariantCulture);

    private static Method Generate(Slot slot, long seed) => new(slot, new Dice(SplitMix.Mixed(seed, slot.Number)));

    private static void AddAll(Plan plan, long seed, bool withAsync)
    {
        plan.Expect(Features.OfBodies.Concat(withAsync ? Features.OfAsyncBodies : []));
        foreach (Unit unit in Enumerable.Range(0, withAsync ? Unit.Count : Unit.OrdinaryCount).Select(Unit.Of))
        {
            plan.Add(unit, [.. unit.Offered.Select(slot => Generate(slot, seed))]);
        }
    }

    private static void AddAlone(Plan plan, long seed, IEnumerable<int> slots)
    {
        foreach (int slot in slots)
        {
            Unit unit = Unit.Of(slot / Unit.Slots);
            plan.AddAlone(unit, Generate(unit.Offered[slot % Unit.Slots], seed));
        }
    }

    // Each page has some of every size, since the boldest cuts seldom keep the failure.
    private static void AddSimpler(Plan plan, Recipe recipe, int page)
    {
        Unit unit = Unit.Of(recipe.Slot / Unit.Slots);
        Slot slot = unit.Offered[recipe.Slot % Unit.Slots];
        var current = SizeOf(new Method(slot, new Dice(recipe.Choices)));
        Method[] simpler =
        [
            .. Simplifier.Proposals(recipe.Choices, new SplitMix(current.Bytes))
                .Select(choices => new Method(slot, new Dice(choices)))
                .Where(method => SizeOf(method).CompareTo(current) < 0)
                .DistinctBy(method => string.Join(' ', PicksOf(method)))
                .OrderBy(SizeOf),
        ];
        int pages = (simpler.Length + CandidatesOnAPage - 1) / CandidatesOnAPage;
        foreach (Method method in simpler.Where((_, index) => index % pages == page))
        {
            plan.AddAlone(unit, method);
        }
    }

    private static IEnumerable<long> PicksOf(Method method) =>
        method.Dice.Made.Descendants().Prepend(method.Dice.Made).SelectMany(part => part.Picks);

    private static (int Parts, int Bytes, long Oddness) SizeOf(Method method) => (
        method.Code.Instructions.Count(each => each.Opcode is not null) + method.Code.Locals.Count,
        method.Layout.Size,
        PicksOf(method).Sum(pick => 64 - long.LeadingZeroCount(pick)));
}
