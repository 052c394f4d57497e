using System.Globalization;
using System.Text;

namespace Corcheck.Compiling;

/// <summary>Says what is about to be done, and what came of it. Nothing is buffered, so a crash loses no line.
/// pytest/corcheck/explore/job.py reads the file.</summary>
internal sealed class Journal(string path)
{
    private const int LongestText = 400;

    private readonly FileStream file = new(path, FileMode.Append, FileAccess.Write, FileShare.ReadWrite, bufferSize: 0);

    public void Write(string line) => file.Write(Encoding.UTF8.GetBytes(line.Replace('\n', ' ') + "\n"));

    public void Write(string what, int token) => Write(what + " " + token.ToString(CultureInfo.InvariantCulture));

    /// <summary>`attempt` tells a generic method's instantiations apart. The assembly itself is token 0.</summary>
    public void Failed(int token, int attempt, Exception error)
    {
        string text = error is FileNotFoundException { FileName: string missing } ? missing.Split(',')[0] : error.Message;
        text = text.Length > LongestText ? text[..LongestText] : text;
        Write(string.Create(CultureInfo.InvariantCulture, $"failed {token} {attempt} {error.GetType().Name} {text.Trim()}"));
    }
}
