using System;
using System.Collections.Generic;
using Sunder.Native;

namespace Sunder
{
    /// <summary>
    /// A piece that was severed or cut off, with its mesh in the pose of the moment. Its own space has its centre of mass
    /// for an origin. Disposing of it gives it back to its pool.
    /// </summary>
    public sealed unsafe class Limb : SunderObject
    {
        private bool wasReplaced;

        internal Limb() { }

        internal Limb(RawLimb* limb, LimbPool pool)
        {
            Own((IntPtr)limb);
            Keep(pool, 0);
        }

        /// <summary>Counts its pool's limbs from 1.</summary>
        public ulong Serial => Raw.Serial;
        public int Bone => Raw.Bone;
        /// <summary>Which of an artist's limbs it is, or Constants.None if it was cut from the mesh.</summary>
        public int Model => Raw.Model;
        /// <summary>Whether a blade or a wound made it.</summary>
        public bool IsPiece => Raw.IsPiece;
        /// <summary>Into the world as it came off, with the character's scale.</summary>
        public SunderTransform Transform => Raw.Transform;
        public MassProperties Mass => Raw.Mass;
        public Vec3 Velocity => Raw.Velocity;
        public Vec3 AngularVelocity => Raw.AngularVelocity;

        /// <summary>0 unless it is jointed. <see cref="CopyPart"/> gives its skin and its ragdoll.</summary>
        public int BoneCount => Raw.BoneCount;
        public int ClothVertexCount => Raw.ClothVertexCount;

        private RawLimb Raw
        {
            get
            {
                using (var call = Call.Begin())
                    return *(RawLimb*)call.Read(this);
            }
        }

        public SunderMesh GetMesh() => Inspect(() => Record.Read<SunderMesh>(Raw.Mesh));
        /// <summary>For each of its bones, the character's bone that it was.</summary>
        public int[] GetBones() => Inspect(() => Arrays.Copy<int>(Raw.Bones, Raw.BoneCount));
        public Section[] GetSections() => Inspect(() => Record.ReadAll<Section>(Raw.Sections, Raw.SectionCount));
        public BoneShape[] GetShapes() => Inspect(() => Record.ReadAll<BoneShape>(Raw.Shapes, Raw.ShapeCount));
        public WoundShape[] GetWounds() => Inspect(() => Arrays.Copy<WoundShape>(Raw.Wounds, Raw.WoundCount));

        /// <summary>Writes its wounds for a pose of its bones, and returns how many there are.</summary>
        public int GetWounds(WoundShape[] wounds, Floats matrices)
        {
            using (var call = Call.Begin())
            {
                var shapes = (WoundShape*)call.Pin(Arrays.AtLeast(wounds, 16, nameof(wounds)));
                return NativeMethods.sunder_limb_get_wounds((RawLimb*)call.Read(this), Pose(call, matrices), shapes);
            }
        }

        /// <summary>Copies it into a plain part in its own space, with its bones, bodies, joints and cloth.</summary>
        public Part CopyPart()
        {
            using (var call = Call.Begin())
            {
                var part = default(IntPtr);
                Result status = NativeMethods.sunder_limb_copy_part(call.Context, (RawLimb*)call.Read(this), &part);
                return call.Adopt(status, new Part(), part);
            }
        }

        private SunderMatrix* Pose(Call call, Floats matrices) =>
            matrices.IsMissing ? null : (SunderMatrix*)call.Pin(matrices.AtLeast(16L * BoneCount, nameof(matrices)));

        /// <summary>
        /// Cuts a limb that is now at <c>transform</c>, disposes of it and returns its pieces. If the blade misses
        /// there are none, and the limb stays. A jointed limb that has moved needs a matrix for each of its bones.
        /// </summary>
        public Limb[] Slice(SunderTransform transform, Blade blade, Floats matrices = default(Floats))
        {
            using (var call = Call.Begin())
            {
                RawLimb* piece = null;
                var rawBlade = (RawBlade*)call.Write(Call.Required(blade, nameof(blade)));
                var pose = Pose(call, matrices);
                var self = (RawLimb*)call.Change(this);
                call.Check(NativeMethods.sunder_limb_slice_posed(call.Context, self, &transform, pose, rawBlade, &piece));
                wasReplaced = piece != null;
                var pieces = new List<Limb>();
                for (; piece != null; piece = piece->Next)
                    pieces.Add(new Limb(piece, FindKept<LimbPool>()));
                if (wasReplaced)
                    Dispose();
                return pieces.ToArray();
            }
        }

        internal override void Destroy(IntPtr self)
        {
            if (!wasReplaced)
                NativeMethods.sunder_limb_release((RawLimb*)self);
        }
    }
}
