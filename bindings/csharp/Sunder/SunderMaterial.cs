using System;
using Sunder.Native;

namespace Sunder
{
    public unsafe partial class SunderMaterial
    {
        /// <summary>How to shade one kind of inside.</summary>
        public static InteriorInfo GetInteriorInfo(TextureKind kind)
        {
            var info = (InteriorInfo*)NativeMethods.sunder_interior_get_info((int)kind);
            if (info == null)
                throw new ArgumentOutOfRangeException(nameof(kind));
            return *info;
        }
    }
}
