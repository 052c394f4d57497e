using System.Reflection;

namespace Corcheck.Compiling;

/// <summary>Backtracks over the candidates for some type parameters, whose constraints may name each other.</summary>
internal sealed class Search(Type[] parameters, Candidates candidates, bool prefersValues)
{
    private const int MostTries = 2000;

    private readonly Type?[] chosen = new Type?[parameters.Length];
    private readonly Type[][] constraints = Array.ConvertAll(parameters, each => each.GetGenericParameterConstraints());
    private readonly int ofType = Array.FindAll(parameters, each => each.IsGenericTypeParameter).Length;
    private int tries;

    public Type[]? Run() => Extend() ? Array.ConvertAll(chosen, each => each!) : null;

    private bool Extend()
    {
        int next = Next();
        if (next < 0)
        {
            return true;
        }

        Type[] wanted = Array.ConvertAll(constraints[next], each => Bound(each) ?? each);
        foreach (Type candidate in candidates.For(wanted, chosen, prefersValues))
        {
            if (!HasRightKind(parameters[next], candidate))
            {
                continue;
            }

            if (++tries > MostTries)
            {
                break;
            }

            chosen[next] = candidate;
            if (IsConsistent() && Extend())
            {
                return true;
            }
        }

        chosen[next] = null;
        return false;
    }

    // The one whose constraints wait for the fewest others, or -1 when all are chosen.
    private int Next()
    {
        int best = -1, fewest = int.MaxValue;
        for (int i = 0; i < chosen.Length; i++)
        {
            int awaited = Array.FindAll(constraints[i], each => Awaits(each, except: i)).Length;
            if (chosen[i] is null && awaited < fewest)
            {
                (best, fewest) = (i, awaited);
            }
        }

        return best;
    }

    private static bool HasRightKind(Type parameter, Type candidate)
    {
        GenericParameterAttributes needs = parameter.GenericParameterAttributes;
        if (candidate.IsValueType)
        {
            return (needs & GenericParameterAttributes.ReferenceTypeConstraint) == 0;
        }

        return (needs & GenericParameterAttributes.NotNullableValueTypeConstraint) == 0
            && ((needs & GenericParameterAttributes.DefaultConstructorConstraint) == 0
                || (!candidate.IsAbstract && candidate.GetConstructor(Type.EmptyTypes) is not null));
    }

    private bool IsConsistent()
    {
        for (int i = 0; i < chosen.Length; i++)
        {
            foreach (Type constraint in chosen[i] is null ? [] : constraints[i])
            {
                if (!Awaits(constraint, except: -1) && Bound(constraint)?.IsAssignableFrom(chosen[i]) != true)
                {
                    return false;
                }
            }
        }

        return true;
    }

    private int IndexOf(Type parameter) => parameter.GenericParameterPosition + (parameter.IsGenericTypeParameter ? 0 : ofType);

    private bool Awaits(Type type, int except) =>
        type.IsGenericParameter ? IndexOf(type) != except && chosen[IndexOf(type)] is null
        : type.HasElementType ? Awaits(type.GetElementType()!, except)
        : Array.Exists(type.GetGenericArguments(), each => Awaits(each, except));

    // With the choices in place of the parameters. Null if one is not made yet, or if they make no valid type.
    private Type? Bound(Type type)
    {
        if (!type.ContainsGenericParameters || type.IsGenericParameter)
        {
            return type.IsGenericParameter ? chosen[IndexOf(type)] : type;
        }

        if (type.IsArray)
        {
            Type? element = Bound(type.GetElementType()!);
            return type.IsSZArray ? element?.MakeArrayType() : element?.MakeArrayType(type.GetArrayRank());
        }

        return Candidates.Instantiated(type.GetGenericTypeDefinition(), Array.ConvertAll(type.GetGenericArguments(), Bound));
    }
}
