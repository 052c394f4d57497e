// Finds where a compiler could begin a statement in a body: the stack is empty, and no prefix comes before.
using System.Reflection.Emit;

namespace Corpus.Generator;

/// <summary>Follows the depth of the stack in the one forward pass that ECMA-335, III.1.7.5, makes enough.</summary>
internal sealed class Statements(List<string[]> body)
{
    // What is not listed is int32(int32).
    private static readonly Dictionary<string, int> CallEffects = new()
    {
        ["Expect.Equal"] = -3,
        ["Exception.ctor"] = 0,
    };

    // A catch handler, a filter and a filter's handler begin with the exception.
    private readonly Dictionary<string, int> depthAtLabel = body
        .SelectMany(words => words switch
        {
            [".try", _, _, "catch", _, string handler, _] => [handler],
            [".try", _, _, "filter", string filter, string handler, _] => [filter, handler],
            _ => Array.Empty<string>(),
        })
        .Distinct()
        .ToDictionary(label => label, _ => 1);

    private int depth;
    private bool isPrefixed;

    public bool BeginsHere => depth == 0 && !isPrefixed;

    public void PassLabel(string label) => depth = depthAtLabel.GetValueOrDefault(label, depth);

    public void Pass(OpCode opcode, string[] operands)
    {
        isPrefixed = opcode.OpCodeType == OpCodeType.Prefix;
        depth = opcode == OpCodes.Leave || opcode == OpCodes.Leave_S ? 0 : depth + Effect(opcode, operands);
        if (opcode.FlowControl is FlowControl.Branch or FlowControl.Cond_Branch)
        {
            Array.ForEach(operands, label => depthAtLabel[label] = depth);
        }

        if (opcode.FlowControl is FlowControl.Branch or FlowControl.Return or FlowControl.Throw || opcode == OpCodes.Jmp)
        {
            depth = 0;
        }
    }

    private static int Effect(OpCode opcode, string[] operands) =>
        opcode.FlowControl == FlowControl.Call
            ? CallEffects.GetValueOrDefault(operands[0]) + (opcode == OpCodes.Newobj ? 1 : 0) - (opcode == OpCodes.Calli ? 1 : 0)
            : Slots(opcode.StackBehaviourPush) - Slots(opcode.StackBehaviourPop);

    // The names list the slots, as in Popref_popi_pop1.
    private static int Slots(StackBehaviour behaviour) =>
        behaviour is StackBehaviour.Pop0 or StackBehaviour.Push0 ? 0 : behaviour.ToString().Count('_') + 1;
}
