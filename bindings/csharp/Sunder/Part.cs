using System;
using Sunder.Native;

namespace Sunder
{
    public sealed unsafe partial class Part
    {
        /// <summary>A view of its skeleton.</summary>
        public Skeleton Skeleton => Lend(new Skeleton(), self => NativeMethods.sunder_part_get_info(self)->Skeleton);

        /// <summary>A view of its physics asset, or null.</summary>
        public PhysicsAsset Physics =>
            LendIfFound(new PhysicsAsset(), self => NativeMethods.sunder_part_get_info(self)->Physics, true);

        public int BoneCount
        {
            get
            {
                using (var call = Call.Begin())
                    return BoneCountOf(call.Read(this));
            }
        }

        public int VertexCount => Shape.VertexCount;
        public int TriangleCount => Shape.IndexCount / 3;

        // A world sizes its buffers by a part's cloth, and points into its physics asset.
        internal override bool IsReadOnly => base.IsReadOnly || IsShared;

        private RawMesh Shape
        {
            get
            {
                using (Hold())
                    return *Info.Mesh;
            }
        }

        /// <summary>Copies all its vertices and indices.</summary>
        public SunderMesh GetMesh() => Inspect(() => Record.Read<SunderMesh>(Info.Mesh));

        /// <summary><c>Info.InfluenceCount</c> for each vertex, the heaviest first.</summary>
        public ushort[] GetJointIndices() =>
            Inspect(() => Arrays.Copy<ushort>(Info.JointIndices, Arrays.Area(VertexCount, Info.InfluenceCount)));

        /// <summary>One for each of the joint indices.</summary>
        public float[] GetWeights() =>
            Inspect(() => Arrays.Copy<float>(Info.Weights, Arrays.Area(VertexCount, Info.InfluenceCount)));

        public SunderJoint[] GetJoints() => Inspect(() => Arrays.Copy<SunderJoint>(Info.Joints, Info.JointCount));
        public Section[] GetSections() => Inspect(() => Record.ReadAll<Section>(Info.Sections, Info.SectionCount));
        public Morph[] GetMorphs() => Inspect(() => Record.ReadAll<Morph>(Info.Morphs, Info.MorphCount));
        public Clip[] GetClips() => Inspect(() => Record.ReadAll<Clip>(Info.Clips, Info.ClipCount));
        public RootMotion[] GetRootMotions() => Inspect(() => Arrays.Copy<RootMotion>(Info.RootMotions, Info.ClipCount));
        public SunderRange[] GetRanges() => Inspect(() => Record.ReadAll<SunderRange>(Info.Ranges, Info.RangeCount));

        public SunderCloth[] GetCloths() => Inspect(() =>
            Record.ReadAll<SunderCloth>(Info.Cloths, Info.ClothCount));

        /// <summary>Overwrites what one of its clips animates, so start from the rest pose.</summary>
        public void SampleClip(int clip, double time, BonePose[] pose, Floats morphWeights = default(Floats))
        {
            using (var call = Hold())
            {
                PartInfo info = Info;
                if (clip < 0 || clip >= info.ClipCount)
                    throw new ArgumentOutOfRangeException(nameof(clip), $"the part has {info.ClipCount} clips");
                int morphCount = morphWeights.IsMissing ? 0 : info.MorphCount;
                NativeMethods.sunder_clip_sample(
                    info.Clips + clip,
                    time,
                    (BonePose*)call.Pin(Arrays.AtLeast(pose, BoneCount, nameof(pose))),
                    (float*)call.Pin(morphWeights.AtLeast(morphCount, nameof(morphWeights))));
            }
        }

        internal static int BoneCountOf(IntPtr part) => part == IntPtr.Zero
            ? 0
            : NativeMethods.sunder_skeleton_get_info(NativeMethods.sunder_part_get_info(part)->Skeleton)->BoneCount;
    }
}
