// The shapes that are a matter of counting: each stands at or beside a limit of the encoding.
namespace Corpus.Generator;

internal static class Sweeps
{
    public static IEnumerable<Shape> All() =>
    [
        .. Read("sizes", Enumerable.Range(55, 16).Select(size => Sized($"Size{size}", size))),
        .. Read("branches", Enumerable.Range(120, 16).SelectMany(span => (string[])[Forward(span), Backward(span)])),
        .. Read("branches", [Cascade()]),
        .. Read("large", [Sized("Body70000", 70_000), Sized("Body300000", 300_000), TryLength(255), TryLength(256)]),
        .. Read("large", [Locals(127), Locals(256), Locals(1200), Clauses(20), Clauses(21), Clauses(300)]),
        .. Read("large", [Switch(1000), Returns(500), DeepStack(300)]),
    ];

    private static IEnumerable<Shape> Read(string family, IEnumerable<string> shapes) =>
        IlText.Read(family, string.Join('\n', shapes));

    private static string Each(int count, Func<int, string> statements) =>
        string.Join(';', Enumerable.Range(0, count).Select(statements));

    // So many bytes of code, which add Sum(bytes) to the top of the stack. A lost byte changes the result.
    private static string Adding(int bytes) =>
        (bytes % 2 == 1 ? "ldc.i4.s 1; add;" : "ldc.i4.1; add;") + Each(Sum(bytes) - 1, _ => "ldc.i4.1; add");

    private static int Sum(int bytes) => bytes / 2;

    // A tiny header holds up to 63 bytes of code.
    private static string Sized(string name, int size) => $"""
        .shape {name}; .case 5 {5 + Sum(size - 2)}
        ldarg.0; {Adding(size - 2)}; ret
        """;

    // Each span holds a ret, so that code put before it makes the span longer.
    private static string Forward(int span) => $"""
        .shape Forward{span}; .case 0 {Sum(span - 2)}; .case 1 -1
        ldarg.0; {(span <= sbyte.MaxValue ? "brtrue.s" : "brtrue")} Far
        ldarg.0; {Adding(span - 2)}; ret
        Far: ldc.i4.m1; ret
        """;

    private static string Backward(int span)
    {
        bool isShort = -span >= sbyte.MinValue;
        int filler = span - (isShort ? 14 : 17);
        return $"""
            .shape Backward{span}; .case 1 {1 + (2 * Sum(filler))}; .case -1 -1
            Again: ldarg.0; ldc.i4.0; bge.s Add; ldarg.0; ret
            Add: ldarg.0; {Adding(filler)}; starg.s 0
            ldarg.0; ldc.i4.s 80; {(isShort ? "blt.s" : "blt")} Again
            ldarg.0; ret
            """;
    }

    // Both branches span 127 bytes. The first spans the second and no ret, so only widening the
    // second puts it out of reach.
    private static string Cascade() => $"""
        .shape BranchCascade; .case 0 {Sum(126)}; .case 1 {1 + Sum(123)}; .case 2 {2 + Sum(123) + Sum(126)}
        ldarg.0; ldarg.0; brfalse.s Near
        {Adding(123)}; ldarg.0; ldc.i4.1; beq.s Far
        Near: {Adding(126)}; ret
        Far: ret
        """;

    // A small clause holds a length of up to 255.
    private static string TryLength(int length) => $"""
        .shape TryLength{length}; .case 5 {6 + Sum(length - 4)}
        .locals int32; .try A B finally B C; {(length > 255 ? ".fatclauses" : "")}
        A: ldarg.0; {Adding(length - 4)}; stloc.0; leave.s C
        B: ldloc.0; ldc.i4.1; add; stloc.0; endfinally
        C: ldloc.0; ret
        """;

    // One more local makes a count of 128 two bytes long, and an index of 256 too long for stloc.s.
    private static string Locals(int count) => $"""
        .shape Locals{count}; .case 5 {5 + count - 1}
        .locals {Each(count, _ => "int32").Replace(';', ' ')}
        ldarg.0; stloc.0
        {Each(count - 1, i => $"ldloc {i}; ldc.i4.1; add; stloc {i + 1}")}
        ldloc {count - 1}; ret
        """;

    // A small section holds up to 20 clauses.
    private static string Clauses(int count) => $"""
        .shape Clauses{count}; .case 5 {5 + count}; {(count > 20 ? ".fatclauses" : "")}
        {Each(count, i => $".try T{i} F{i} finally F{i} T{i + 1}; T{i}: leave.s T{i + 1}; F{i}: ldarg.0; {Adding(2)}; starg.s 0; endfinally")}
        T{count}: ldarg.0; ret
        """;

    private static string Switch(int count) => $"""
        .shape Switch{count}; .case 0 7; .case {count - 1} {7 * count}; .case {count} -1
        ldarg.0; switch {Each(count, i => $"C{i}").Replace(';', ' ')}; ldc.i4.m1; br Done
        {Each(count, i => $"C{i}: ldc.i4 {7 * (i + 1)}; br Done")}
        Done: ret
        """;

    private static string Returns(int count) => $"""
        .shape Returns{count}; .case 0 7; .case {count - 1} {7 * count}; .case {count} -1
        {Each(count, i => $"ldarg.0; ldc.i4 {i}; bne.un.s N{i}; ldc.i4 {7 * (i + 1)}; ret; N{i}:")}
        ldc.i4.m1; ret
        """;

    private static string DeepStack(int depth) => $"""
        .shape StackDepth{depth}; .case 5 {5 * depth}; .maxstack {depth}
        {Each(depth, _ => "ldarg.0")}; {Each(depth - 1, _ => "add")}; ret
        """;
}
