using System;
using Sunder.Native;

namespace Sunder
{
    public sealed unsafe partial class FractureDesc
    {
        /// <summary>How thickly the uniform, clustered and splinter patterns sow at a point; at least 0.</summary>
        public Func<DVec3, double> Density;

        /// <summary>Called as each stage begins, on the calling thread.</summary>
        public Action<FractureStage> Progress;

        partial void AddCallbacks(Call call, RawFractureDesc* raw) => call.Listen(this, raw);
    }

    public sealed partial class Breakable
    {
        /// <summary>Repairs one mesh with the defaults, and breaks it.</summary>
        public static Breakable Fracture(SunderMesh mesh, FractureDesc desc = null) =>
            Fracture(new[] { Call.Required(mesh, nameof(mesh)) }, desc);

        /// <summary>A view of the smaller chunks that a chunk was baked to break into, or null.</summary>
        public Breakable GetChildren(int chunk) =>
            LendIfFound(new Breakable(), self => NativeMethods.sunder_breakable_get_children(self, chunk));

        /// <summary>Copies its chunks, bonds and materials, from which to make a <see cref="BondGraph"/>.</summary>
        public BondGraphDesc Describe() => new BondGraphDesc
        {
            Chunks = Collect(Info.ChunkCount, GetChunk),
            Bonds = Collect(Info.BondCount, GetBond),
            Materials = Collect(Info.MaterialCount, GetMaterial),
        };

        /// <summary>Copies the draw calls of a chunk, whose vertices are relative to its centre.</summary>
        public SunderMesh[] GetMeshes(int chunk)
        {
            Chunk found = GetChunk(chunk);
            return Collect(found.SectionCount, i => TryGetSection(found.FirstSection + i, out var mesh) ? mesh : null);
        }

        /// <summary>Copies the hulls of a chunk, whose vertices are relative to its centre.</summary>
        public SunderCollider[] GetColliders(int chunk)
        {
            Chunk found = GetChunk(chunk);
            return Collect(found.ColliderCount, i => GetCollider(found.FirstCollider + i));
        }

        private static T[] Collect<T>(int count, Func<int, T> get)
        {
            var items = new T[count];
            for (int i = 0; i < count; i++)
                items[i] = get(i);
            return items;
        }
    }
}
