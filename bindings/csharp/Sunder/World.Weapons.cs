using System;
using System.Collections.Generic;
using Sunder.Native;

namespace Sunder
{
    public sealed unsafe partial class World
    {
        /// <summary>Replaces what the list holds by each chunk, hit box and other body that a ray enters.</summary>
        public void ListHits(SunderRay ray, List<WorldHit> hits)
        {
            Call.Required(hits, nameof(hits)).Clear();
            using (var call = Call.Begin())
            {
                var given = (RawRay*)call.Write(Call.Required(ray, nameof(ray)));
                var info = NativeMethods.sunder_world_list_hits(call.Context, call.Change(this), given);
                call.Check(info == null ? Result.InvalidArgument : Result.Ok);
                for (long i = 0; i < info->HitCount; i++)
                    hits.Add(info->Hits[i]);
            }
        }

        /// <summary>Replaces what the list holds by what the last bullet went into, in order.</summary>
        public void GetPenetrations(List<Penetration> penetrations)
        {
            Call.Required(penetrations, nameof(penetrations)).Clear();
            using (Hold())
            {
                ShotInfo info = GetShotInfo();
                for (long i = 0; i < info.PenetrationCount; i++)
                    penetrations.Add(info.Penetrations[i]);
            }
        }

        /// <summary>A copy of the chunk's material; null if there is none, or its instance is gone.</summary>
        public SunderMaterial GetMaterial(WorldEvent told) => ReadMaterial(told.Instance, told.Material);

        /// <summary>A copy of the chunk's material; null if there is none, or its instance is gone.</summary>
        public SunderMaterial GetMaterial(WorldHit hit) => ReadMaterial(hit.Instance, hit.Material);

        /// <summary>A copy of the chunk's material; null if there is none, or its instance is gone.</summary>
        public SunderMaterial GetMaterial(Penetration layer) => ReadMaterial(layer.Instance, layer.Material);

        private SunderMaterial ReadMaterial(ulong instance, RawMaterial* material)
        {
            using (Hold())
                return material != null && GetInstance(instance) != null ? Record.Read<SunderMaterial>(material) : null;
        }
    }
}
