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
    }
}
