using System;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using Sunder.Native;
using static Sunder.Tests.Expect;

namespace Sunder.Tests
{
    internal static class DeclarationTests
    {
        private const BindingFlags Instance = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;

        public static void EveryStructIsBlittableAndLaidOutAsInC()
        {
            string[] rows = File.ReadAllLines(Program.LayoutsPath);
            That(rows.Length > 0, "the table of layouts is empty");
            foreach (string row in rows)
            {
                Type type = typeof(Vec3).Assembly.GetType(row.Split(' ')[0], true);
                var fields = type.GetFields(Instance).OrderBy(field => field.MetadataToken);
                var offsets = fields.Select(field => Marshal.OffsetOf(type, field.Name));
                Equal(row, $"{type.FullName} {Marshal.SizeOf(type)} {string.Join(" ", offsets)}");
                That(IsBlittable(type), $"{type} is not blittable");
            }
        }

        public static void EveryImportIsExported()
        {
            var imports = typeof(NativeMethods).GetMethods().Where(method => method.IsStatic).ToList();
            That(imports.Count > 0, "there are no imports");
            imports.Where(method => method.Name != "sunder_jolt_create").ToList().ForEach(Marshal.Prelink);
        }

        public static void CallbacksSuitAheadOfTimeCompilers()
        {
            var fields = typeof(Vec3).Assembly.GetType("Sunder.Call")
                .GetFields(BindingFlags.Static | BindingFlags.NonPublic);
            var callbacks = fields.Select(field => field.GetValue(null)).OfType<Delegate>()
                .Where(callback => callback.GetType().Namespace == "Sunder.Native").ToList();
            That(callbacks.Count > 0, "there are no callbacks");
            foreach (MethodInfo method in callbacks.Select(callback => callback.Method))
            {
                bool isMarked = method.GetCustomAttributes()
                    .Any(one => one.GetType().Name == "MonoPInvokeCallbackAttribute");
                That(method.IsStatic && isMarked, $"{method.Name} must be static and marked");
            }
        }

        public static void OptionsStartWithTheDefaultsOfC()
        {
            Equal(50, new FractureDesc().ChunkCount);
            Equal(Constants.None, new Damage().Chunk);
            Equal("limb", new CharacterAssetDesc().LimbProfile);
            Equal(Marshal.SizeOf<Bond>(), RawBondGraphDesc.Default.BondStride);
            That(SunderLibrary.GetVersion().StartsWith(Constants.Version + "."), "the versions differ");
        }

        private static bool IsBlittable(Type type)
        {
            if (type.IsPrimitive || type.IsPointer || type.IsEnum)
                return type != typeof(bool) && type != typeof(char);
            return type.IsValueType && type.GetFields(Instance).All(field => IsBlittable(field.FieldType));
        }
    }
}
