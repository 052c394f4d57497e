// The messages of this process's own diagnostics port.
using System.Text;

namespace Corcheck;

internal static class DiagnosticsPort
{
    private const int HeaderSize = 20;
    private const byte ProfilerCommands = 3;
    private const byte AttachCommand = 1;
    private const int MillisecondsForBackgroundGc = 10_000;

    /// <summary>Returns the runtime's HRESULT, once ProfilerAttachComplete has returned.</summary>
    public static int AttachProfiler(Guid clsid, string library, byte[] data)
    {
        var body = new MemoryStream();
        var writer = new BinaryWriter(body);
        writer.Write(MillisecondsForBackgroundGc);
        writer.Write(clsid.ToByteArray());
        writer.Write(library.Length + 1);
        writer.Write(Encoding.Unicode.GetBytes(library + '\0'));
        writer.Write(data.Length);
        writer.Write(data);

        if (HeaderSize + body.Length > ushort.MaxValue)
        {
            throw new IOException($"{data.Length} bytes of data do not fit the port's 64 KiB message");
        }

        byte[] size = BitConverter.GetBytes((ushort)(HeaderSize + body.Length));
        byte[] request = [.. "DOTNET_IPC_V1\0"u8, .. size, ProfilerCommands, AttachCommand, 0, 0, .. body.ToArray()];
        var reply = new byte[HeaderSize + sizeof(int)];
        Host.Current.Command(request, reply);
        return BitConverter.ToInt32(reply, HeaderSize);
    }
}
