using System;
using System.Collections.Generic;
using System.Linq;

namespace Sunder.Tests
{
    /// <summary>Stands for an engine's own vector.</summary>
    public struct Vector3
    {
        public float x, y, z;
    }

    internal static class Models
    {
        private static readonly int[] boxIndices =
        {
            0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5, 0, 1, 5, 0, 5, 4, 2, 6, 7, 2, 7, 3, 0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6,
        };

        /// <summary>A box around the Y axis, whose underside is at <c>bottom</c>.</summary>
        public static SunderMesh Box(float width, float height, float depth, float bottom = 0) => new SunderMesh
        {
            Positions = Enumerable.Range(0, 8)
                .Select(i => new Vec3((i % 2 - 0.5f) * width, bottom + i / 2 % 2 * height, (i / 4 - 0.5f) * depth))
                .ToArray(),
            Indices = (int[])boxIndices.Clone(),
        };

        /// <summary>2 m wide, 1 m high and 0.25 m thick: half a cubic metre, on the ground.</summary>
        public static Breakable Wall(int chunkCount = 12) =>
            Breakable.Fracture(Box(2, 1, 0.25f), new FractureDesc { ChunkCount = chunkCount, Anchors = Anchor.Bottom });

        public static Blade LevelBlade(double height) =>
            new Blade { Point = new DVec3(0, height, 0), Normal = new DVec3(0, 1, 0) };

        /// <summary>A trunk at the origin, and a head 1 m above it whose name is not ASCII.</summary>
        public static Skeleton Spine() => new Skeleton(new[]
        {
            new Bone { Name = "trunk" },
            new Bone { Name = "tête", Parent = 0, Rest = BonePose.At(0, 1, 0) },
        });

        /// <summary>A box that is 1 m high and 0.4 m across, and stands on a bone of the spine.</summary>
        public static SkinnedMesh Block(int bone) => new SkinnedMesh
        {
            Mesh = Box(0.4f, 1, 0.4f, bone),
            Joints = new[] { new SunderJoint { Bone = bone, InverseBind = SunderMatrix.At(0, -bone, 0) } },
        };

        public static Part OnSpine(params SkinnedMesh[] meshes)
        {
            using (var skeleton = Spine())
                return new Part(skeleton, meshes);
        }

        /// <summary>Two blocks, of which the head severs. Only the character is left undisposed.</summary>
        public static Character Figure(int limbCount = 8)
        {
            var rules = new[] { new BoneRule { Bone = "tête", Severs = true, GeneratedLevels = 2 } };
            var desc = new CharacterAssetDesc { Leader = OnSpine(Block(0), Block(1)), Rules = rules };
            desc.Automatic = false;
            using (desc.Leader)
            using (var asset = new CharacterAsset(desc))
            using (var pool = new LimbPool(limbCount, 1 << 20))
                return new Character(new CharacterDesc { Asset = asset, Pool = pool });
        }

        /// <summary>A trunk on two legs of two blocks each, whose limbs stay jointed.</summary>
        public static Character JointedFigure()
        {
            var bones = new List<Bone> { new Bone { Name = "trunk", Rest = BonePose.At(0, 2, 0) } };
            var meshes = new List<SkinnedMesh> { BlockOn(0, 0) };
            foreach (float x in new[] { 0.25f, -0.25f })
            {
                bones.Add(new Bone { Name = x > 0 ? "left" : "right", Parent = 0, Rest = BonePose.At(x, 0, 0) });
                bones.Add(new Bone { Name = "shin" + bones.Count, Parent = bones.Count - 1, Rest = BonePose.At(0, -1, 0) });
                meshes.AddRange(new[] { BlockOn(bones.Count - 2, -1), BlockOn(bones.Count - 1, -1) });
            }
            using (var skeleton = new Skeleton(bones.ToArray()))
            using (var leader = new Part(skeleton, meshes.ToArray()))
            using (var asset = new CharacterAsset(new CharacterAssetDesc { Leader = leader, Jointed = true }))
                return new Character(new CharacterDesc { Asset = asset });
        }

        private static SkinnedMesh BlockOn(int bone, float bottom) => new SkinnedMesh
        {
            Mesh = Box(bone == 0 ? 0.9f : 0.4f, 1, 0.4f, 0),
            Joints = new[] { new SunderJoint { Bone = bone, InverseBind = SunderMatrix.At(0, bottom, 0) } },
        };

        /// <summary>The sum of the signed tetrahedra between the origin and each triangle.</summary>
        public static double Volume(SunderMesh mesh)
        {
            Vec3[] points = mesh.Positions.ToArray<Vec3>();
            double sum = 0;
            for (int i = 0; i < mesh.Indices.Length; i += 3)
            {
                DVec3 a = points[mesh.Indices[i]], b = points[mesh.Indices[i + 1]], c = points[mesh.Indices[i + 2]];
                sum += a.X * (b.Y * c.Z - b.Z * c.Y) + a.Y * (b.Z * c.X - b.X * c.Z) + a.Z * (b.X * c.Y - b.Y * c.X);
            }
            return sum / 6;
        }

        public static double Volume(Breakable breakable) =>
            Enumerable.Range(0, breakable.Info.ChunkCount).SelectMany(breakable.GetMeshes).Sum(Volume);

        public static void CollectGarbage()
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
    }
}
