namespace Fuzz;

/// <summary>A type, as a signature has it.</summary>
internal abstract record Ty
{
    public static readonly Ty Void = Of(typeof(void)), Int32 = Of(typeof(int)), Int64 = Of(typeof(long)), IntPtr = Of(typeof(nint));
    public static readonly Ty Single = Of(typeof(float)), Double = Of(typeof(double)), Object = Of(typeof(object));
    public static readonly Ty Boolean = Of(typeof(bool)), String = Of(typeof(string)), TypedReference = Of(typeof(TypedReference));

    public bool IsValueType => this switch
    {
        Named named => named.Type.IsValueType,
        Own own => own.Type.IsValueType,
        Instance instance => instance.Definition.IsValueType,
        _ => false,
    };

    public bool IsReference => this is Named or Own or Instance or Vector or Matrix && !IsValueType;

    /// <summary>It may be boxed, and be a type argument or an array's element.</summary>
    public bool IsOrdinary => this switch
    {
        Named named => !named.Type.IsByRefLike,
        Own own => !own.Type.IsByRefLike,
        Instance instance => instance.Definition.IsOrdinary,
        _ => this is Vector or Matrix or Parameter,
    };

    /// <summary>It is not zeroed when a runtime-async method suspends.</summary>
    public bool SurvivesAwait => Unmodified.IsOrdinary || Unmodified is Pointer or FunctionPointer;

    public Ty Unmodified => this is Modified modified ? modified.Inner : this;

    public static Ty Of(Type type) => type switch
    {
        { IsByRef: true } => new Ref(Of(type.GetElementType()!)),
        { IsPointer: true } => new Pointer(Of(type.GetElementType()!)),
        { IsSZArray: true } => new Vector(Of(type.GetElementType()!)),
        { IsArray: true } => new Matrix(Of(type.GetElementType()!)),
        { IsFunctionPointer: true } => new FunctionPointer(),
        { IsGenericParameter: true } => new Parameter(type.IsGenericMethodParameter, type.GenericParameterPosition),
        { IsGenericType: true } => new Named(type.GetGenericTypeDefinition()).With([.. type.GetGenericArguments().Select(Of)]),
        _ => new Named(type),
    };

    public static Ty Generic(Type definition, Ty argument) => new Instance(new Named(definition), argument, null);

    public Ty With(Ty[] arguments) => arguments.Length == 0 ? this : new Instance(this, arguments[0], arguments.ElementAtOrDefault(1));

    public Ty Substituted(Ty[] ofType, Ty[] ofMethod) => this switch
    {
        Parameter parameter => (parameter.OfMethod ? ofMethod : ofType)[parameter.Index],
        Instance(Ty definition, Ty first, var second) =>
            new Instance(definition, first.Substituted(ofType, ofMethod), second?.Substituted(ofType, ofMethod)),
        Ref(Ty target) => new Ref(target.Substituted(ofType, ofMethod)),
        Vector(Ty element) => new Vector(element.Substituted(ofType, ofMethod)),
        Modified(Ty inner, _) => inner.Substituted(ofType, ofMethod),
        _ => this,
    };
}

/// <summary>A type of the framework's or the runner's. If it is generic, this is its definition.</summary>
internal sealed record Named(Type Type) : Ty;

/// <summary>A class of the core library that only a later runtime than the generator's may have.</summary>
internal sealed record Foreign(string Namespace, string Name) : Ty;

/// <summary>A type that the generated assembly defines.</summary>
internal sealed record Own(TypeModel Type) : Ty;

internal sealed record Instance(Ty Definition, Ty First, Ty? Second) : Ty;

internal sealed record Parameter(bool OfMethod, int Index) : Ty
{
    public static Ty[] All(bool ofMethod, int count) => [.. Enumerable.Range(0, count).Select(index => new Parameter(ofMethod, index))];
}

internal sealed record Ref(Ty Target) : Ty;

internal sealed record Pointer(Ty Target) : Ty;

internal sealed record Vector(Ty Element) : Ty;

/// <summary>An array of two dimensions.</summary>
internal sealed record Matrix(Ty Element) : Ty;

/// <summary>To a method from int32 to int32.</summary>
internal sealed record FunctionPointer : Ty;

internal sealed record Modified(Ty Inner, bool IsRequired) : Ty;

internal sealed record Pinned(Ty Inner) : Ty;
