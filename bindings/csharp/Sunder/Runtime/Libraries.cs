namespace Sunder.Native
{
    /// <summary>The names under which the runtime looks for the native libraries.</summary>
    internal static class Libraries
    {
#if SUNDER_STATIC || ((UNITY_IOS || UNITY_WEBGL) && !UNITY_EDITOR)
        public const string Core = "__Internal", Bullet = Core, Jolt = Core;
#else
        public const string Core = "sunder", Bullet = "sunder_bullet", Jolt = "sunder_jolt";
#endif

        private static bool isChecked;

        /// <summary>Structs differ between releases, so the library must have this binding's major and minor version.</summary>
        public static unsafe void EnsureVersion()
        {
            if (isChecked)
                return;
            string found = Utf8.Read(NativeMethods.sunder_version());
            if (!found.StartsWith(Constants.Version + ".", System.StringComparison.Ordinal))
                throw new System.NotSupportedException($"this binding is for Sunder {Constants.Version}, but the native library is {found}");
            isChecked = true;
        }
    }
}
