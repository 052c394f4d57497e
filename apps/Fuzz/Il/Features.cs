// What a generated method can have. Reports count these as covered, and name a failure's cause by one.
using System.Reflection.Emit;
using System.Text;

namespace Fuzz;

internal enum Operands
{
    LeastInt8, GreatestInt8, NegativeInt8, LeastInt32, GreatestInt32, SmallConstantInLongForm,
    LeastInt64, GreatestInt64, Int64BeyondInt32, Int64WithinInt32,
    NotANumber, NotANumberWithPayload, Infinity, NegativeZero, Denormal, DoubleBeyondSingle,
    EmptyString, StringWithNul, StringBeyondAscii, LongString,
    SmallIndexInLongForm, LocalFrom128, Local255, LocalFrom256, ArgumentFrom128, Argument255, ArgumentFrom256,
    BranchOf0, ShortBranchOf127, ShortBranchOfMinus128, LongBranchOf128, LongBranchOfMinus129, NearBranchInLongForm,
    EmptySwitch, SwitchOf256OrMoreCases,
}

internal enum Headers
{
    TinyHeader, FatHeader, FatHeaderWithoutNeed, InitLocals, LocalsWithoutInitLocals, InitLocalsWithoutLocals, MoreSections,
    CodeOf63Bytes, CodeOf64Bytes, CodeBeyond64Kilobytes, ExactMaxStack,
    MaxStackAbove8, MaxStackAbove255, GreatestMaxStack, From128Locals, PinnedLocal,
}

internal enum Flows
{
    BackwardBranch, BackwardSwitch, BranchWithValuesOnTheStack, BackwardBranchWithValuesOnTheStack, SwitchWithValuesOnTheStack,
    LeaveWithValuesOnTheStack, LeaveOutsideAnyBlock, BackwardLeave, BranchToTheStart, BranchToRet, BranchToPrefix, BranchToCall,
    BranchToBranch, IrreducibleLoop, BlockOutOfLine, UnreachableCode, SeveralReturns, CodeEndsWithoutRet, Recursion, LongLoop,
    CollectionWithValuesOnTheStack, ComparisonOfFloats,
    FailingCast, FailingUnbox, IndexOutOfRange, FailingArrayStore, CallvirtOnNull,
}

internal enum Clauses
{
    SmallSection, FatSection, FatSectionWithoutNeed, MoreThan20Clauses, BlockOf255Bytes, BlockOf256Bytes,
    SharedTry, HandlerBeforeItsTry, HandlerAwayFromItsTry, HandlerEndsTheCode, TryAtTheStart, NestedTryAtTheSameOffset,
    ClausesOutOfCodeOrder, CatchOfGenericType, LeaveThroughSeveralBlocks, LeaveFromCatchIntoItsTry, SeveralEndfinally,
    ThrowInFilter, ThrowInFinally, ThrowOfNonException,
}

internal enum Awaiting
{
    AwaitOfTask, AwaitOfValueTask, AwaitOfGeneratedMethod, CustomAwaiter, ConfigureAwait, ConfigureAwaitWithOptions,
    AwaitAfterItsCall, AwaitOfLocal, StatementsBetweenCallAndAwait, CallWithoutAwait,
    AwaitWithValuesOnTheStack, AwaitInTry, AwaitInNestedTry, AwaitInLoop,
}

internal static class Features
{
    /// <summary>Begins a feature that only helps to name a cause, and is not counted as covered.</summary>
    public const string Hint = "hints: ";

    private static readonly Dictionary<Enum, string> Names =
        new[] { typeof(Operands), typeof(Headers), typeof(Flows), typeof(Clauses), typeof(Awaiting) }
            .SelectMany(group => Enum.GetValues(group).Cast<Enum>())
            .ToDictionary(each => each, each => $"{InWords(each.GetType().Name)}: {InWords($"{each}")}");

    /// <summary>All that an ordinary body can have. The slots' traits are the rest.</summary>
    public static IEnumerable<string> OfBodies =>
    [
        .. Instruction.Opcodes.Values.Select(Of),
        .. Names.Values.Except(OfAsyncBodies),
        .. from kind in Enum.GetValues<RegionKind>()
           from outer in Enum.GetValues<RegionKind>()
           where kind > RegionKind.Filter && outer != RegionKind.Filter
           select Of(kind, outer),
    ];

    public static IEnumerable<string> OfAsyncBodies => Enum.GetValues<Awaiting>().Select(each => Of(each));

    public static string Of(Enum feature) => Names[feature];

    public static string Of(OpCode opcode) => "opcodes: " + opcode.Name;

    public static string Of(RegionKind handler, RegionKind outer) => $"clauses: {InWords($"{handler}")} within {InWords($"{outer}")}";

    /// <summary>From ShortBranchOf127 to "short branch of 127".</summary>
    public static string InWords(string name)
    {
        var words = new StringBuilder();
        for (int i = 0; i < name.Length; i++)
        {
            bool isNumber = i > 0 && char.IsDigit(name[i]) && !char.IsDigit(name[i - 1]) && !name[..i].EndsWith("Int", StringComparison.Ordinal);
            words.Append((i > 0 && char.IsUpper(name[i])) || isNumber ? " " : "").Append(char.ToLowerInvariant(name[i]));
        }

        return words.ToString();
    }
}
