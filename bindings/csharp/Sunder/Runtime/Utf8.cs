using System.Text;

namespace Sunder
{
    internal static unsafe class Utf8
    {
        public static string Read(byte* text)
        {
            if (text == null)
                return null;
            int length = 0;
            while (text[length] != 0)
                length++;
            return Encoding.UTF8.GetString(text, length);
        }
    }
}
