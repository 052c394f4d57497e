namespace Oddities;

/// <summary>A method's code, written as a chain of calls.</summary>
internal sealed class Il
{
    public InstructionEncoder Encoder { get; } = new(new BlobBuilder(), new ControlFlowBuilder());

    public Il Op(ILOpCode code) => Then(() => Encoder.OpCode(code));

    public Il Op(ILOpCode code, EntityHandle token) => Op(code).Then(() => Encoder.Token(token));

    public Il Int(int value) => Then(() => Encoder.LoadConstantI4(value));

    public Il Text(UserStringHandle text) => Then(() => Encoder.LoadString(text));

    public Il Argument(int index) => Then(() => Encoder.LoadArgument(index));

    public Il Load(int local) => Then(() => Encoder.LoadLocal(local));

    public Il Store(int local) => Then(() => Encoder.StoreLocal(local));

    public Il Call(EntityHandle method) => Op(ILOpCode.Call, method);

    public Il Each(int count, Action<Il, int> write) =>
        Then(() => Enumerable.Range(0, count).ToList().ForEach(index => write(this, index)));

    /// <summary>Takes a value from the stack, and runs the code unless that is zero.</summary>
    public Il If(Action<Il> write)
    {
        LabelHandle end = Encoder.DefineLabel();
        Encoder.Branch(ILOpCode.Brfalse, end);
        write(this);
        return Then(() => Encoder.MarkLabel(end));
    }

    private Il Then(Action write)
    {
        write();
        return this;
    }
}
