using System;
using Sunder.Native;

namespace Sunder
{
    public sealed partial class Bone
    {
        partial void SetDefaults()
        {
            Parent = Constants.None;
            Rest = BonePose.Identity;
        }
    }

    public sealed partial class BoneShape
    {
        partial void SetDefaults() => Rotation = Quat.Identity;
    }

    public sealed unsafe partial class Skeleton
    {
        public Bone[] GetBones() => Inspect(() => Record.ReadAll<Bone>(Info.Bones, Info.BoneCount));

        public BonePose[] GetRestPose() => Inspect(() => Arrays.Copy<BonePose>(Info.RestPose, Info.BoneCount));

        /// <summary>In the model's space.</summary>
        public SunderMatrix[] GetRestMatrices() =>
            Inspect(() => Arrays.Copy<SunderMatrix>(Info.RestMatrices, Info.BoneCount));

        /// <summary>
        /// Leader pose: writes this skeleton's matrices from the leader's. Bones that only it has take their places
        /// from <c>pose</c>, or with null stay at rest.
        /// </summary>
        public void Follow(BoneLink[] links, Floats leaderMatrices, Floats matrices, BonePose[] pose = null)
        {
            int count = Info.BoneCount;
            Arrays.AtLeast(links, count, nameof(links));
            long leaderCount = 0;
            for (int i = 0; i < count; i++)
                leaderCount = Math.Max(leaderCount, unchecked((uint)(links[i].Bone + 1)));
            using (var call = Call.Begin())
            {
                NativeMethods.sunder_skeleton_follow(
                    call.Read(this),
                    (BoneLink*)call.Pin(links),
                    (SunderMatrix*)call.Pin(leaderMatrices.AtLeast(16 * leaderCount, nameof(leaderMatrices))),
                    (BonePose*)call.Pin(Arrays.AtLeast(pose, pose == null ? 0 : count, nameof(pose))),
                    (SunderMatrix*)call.Pin(matrices.AtLeast(16L * count, nameof(matrices))));
            }
        }
    }
}
