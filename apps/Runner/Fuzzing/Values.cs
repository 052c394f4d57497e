// Each Make method adds its result's type to those that generated methods take, return and keep.
// A type that cannot be boxed needs a Note method as well.
using System.Globalization;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Corcheck.Fuzzing;

public static unsafe class Values
{
    private const int ArenaLength = 16;

    // Pointers lead here, so that they can be noted as offsets, which are the same in every run.
    private static readonly int* Arena = (int*)NativeMemory.AllocZeroed(ArenaLength, sizeof(int));

    public static object MakeObject(long seed) => (seed & 3) switch { 0 => MakeString(seed), 1 => seed, 2 => MakePair(seed), _ => MakeArray(seed) };

    public static string MakeString(long seed) => seed.ToString("x", CultureInfo.InvariantCulture);

    public static int[] MakeArray(long seed) => [(int)seed, (int)(seed >> 32)];

    public static string[][] MakeJaggedArray(long seed) => [[MakeString(seed)]];

    public static long[,] MakeMatrix(long seed) => new[,] { { seed, 1 } };

    public static IEnumerable<int> MakeSequence(long seed) => MakeArray(seed);

    public static Task MakeTask(long seed) => MakeTaskWithResult(seed);

    public static Task<int> MakeTaskWithResult(long seed) => Task.FromResult(seed.GetHashCode());

    public static ValueTask<int> MakeValueTask(long seed) => new(seed.GetHashCode());

    public static Pair MakePair(long seed) => new((int)seed, (short)(seed >> 32));

    public static Large MakeLarge(long seed) => new(seed, MakeString(seed), ~seed, 3);

    public static decimal MakeDecimal(long seed) => seed;

    public static long? MakeNullable(long seed) => seed == 1 ? null : seed;

    public static KeyValuePair<long, string> MakeKeyValuePair(long seed) => new(seed, MakeString(seed));

    public static Span<int> MakeSpan(long seed) => MakeArray(seed);

    public static ReadOnlySpan<char> MakeReadOnlySpan(long seed) => MakeString(seed);

    public static Span<int>.Enumerator MakeNestedRefStruct(long seed) => MakeSpan(seed).GetEnumerator();

    public static Cursor MakeCursor(long seed) => new(ref Trail.Keep(seed));

    public static int* MakePointer(long seed) => Arena + ((uint)seed.GetHashCode() % ArenaLength);

    public static void* MakeVoidPointer(long seed) => MakePointer(seed);

    public static delegate*<int, int> MakeFunctionPointer(long seed) => (seed & 1) == 0 ? &Math.Sign : &int.LeadingZeroCount;

    /// <summary>For the types that stand for a generic parameter.</summary>
    public static T Any<T>(long seed) =>
        (T)(typeof(T) == typeof(long) ? seed
            : typeof(T) == typeof(byte) ? (byte)seed
            : typeof(T) == typeof(Large) ? MakeLarge(seed)
            : typeof(T) == typeof(string) ? MakeString(seed)
            : MakeObject(seed));

    public static ref T Nowhere<T>() => ref Unsafe.NullRef<T>();

    public static void Note(ValueTask<int> task) => Trail.Note(task.AsTask());

    public static void Note(Span<int> span) => Trail.Note(span.ToArray());

    public static void Note(ReadOnlySpan<char> span) => Trail.Note(span.ToString());

    public static void Note(Span<int>.Enumerator items)
    {
        Trail.Say("items");
        while (items.MoveNext())
        {
            Trail.Note(items.Current);
        }
    }

    public static void Note(Cursor cursor) => Trail.NotePlace(ref cursor.Place);

    public static void Note(int* pointer) => Trail.Note(pointer == null ? -1 : pointer - Arena);

    public static void Note(void* pointer) => Note((int*)pointer);

    public static void Note(delegate*<int, int> function) => Trail.Note(function == null ? -1 : function(5));

    public static void Note(TypedReference reference) => Trail.Note(TypedReference.ToObject(reference));

    public static void Note(RuntimeTypeHandle handle) => Trail.Note(Type.GetTypeFromHandle(handle)!.Name);

    public static void Note(RuntimeMethodHandle handle) => Trail.Note(System.Reflection.MethodBase.GetMethodFromHandle(handle)!.Name);

    public static void Note(RuntimeFieldHandle handle) => Trail.Note(System.Reflection.FieldInfo.GetFieldFromHandle(handle).Name);
}
