using System;
using System.Collections.Generic;
using Sunder.Native;

namespace Sunder
{
    /// <summary>
    /// A piece that was severed or cut off, frozen in the pose of the moment. Its own space has its centre of mass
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

        private RawLimb Raw
        {
            get
            {
                using (var call = Call.Begin())
                    return *(RawLimb*)call.Read(this);
            }
        }

        public SunderMesh GetMesh() => Inspect(() => Record.Read<SunderMesh>(Raw.Mesh));
        public Section[] GetSections() => Inspect(() => Record.ReadAll<Section>(Raw.Sections, Raw.SectionCount));
        public BoneShape[] GetShapes() => Inspect(() => Record.ReadAll<BoneShape>(Raw.Shapes, Raw.ShapeCount));
        public WoundShape[] GetWounds() => Inspect(() => Arrays.Copy<WoundShape>(Raw.Wounds, Raw.WoundCount));

        /// <summary>
        /// Cuts a limb that is now at <c>transform</c>, disposes of it and returns its pieces. If the blade misses
        /// there are none, and the limb stays.
        /// </summary>
        public Limb[] Slice(SunderTransform transform, Blade blade)
        {
            using (var call = Call.Begin())
            {
                RawLimb* piece = null;
                var rawBlade = (RawBlade*)call.Write(Call.Required(blade, nameof(blade)));
                var self = (RawLimb*)call.Change(this);
                call.Check(NativeMethods.sunder_limb_slice(call.Context, self, &transform, rawBlade, &piece));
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
