using System;
using System.Linq;
using static Sunder.Tests.Expect;
using static Sunder.Tests.Models;

namespace Sunder.Tests
{
    internal static class PartTests
    {
        public static void AClipMovesTheSkinOfItsBone()
        {
            Part head = OnSpine(Block(1));
            var rise = new Track { Times = new float[] { 0, 2 }, Values = new float[] { 0, 1, 0, 0, 3, 0 }, Width = 3 };
            var channel = new ClipChannel { Target = 1, Property = Property.Translation, Track = rise };
            var clip = new Clip { Name = "rise", Duration = 2, Channels = new[] { channel } };
            head.AddClip(clip);
            BonePose[] pose = head.Skeleton.GetRestPose();
            head.SampleClip(0, 1, pose);
            Near(3, Skinned(head, pose).Max(vertex => vertex.y));
            Same(rise.Values, head.Clone().GetClips()[0].Channels[0].Track.Values);
            BonePose.Blend(pose, head.Skeleton.GetRestPose(), 2, 0.5f, pose);
            Near(1.5, pose[1].Translation.Y);
            rise.Interpolation = Interpolation.Cubic;
            Throws<ArgumentException>(() => head.AddClip(clip), "needs 18");
        }

        public static void WeightsAndMorphsShapeTheSkin()
        {
            SkinnedMesh mesh = Block(0);
            mesh.Joints = mesh.Joints.Concat(Block(1).Joints).ToArray();
            mesh.JointIndices = EachCorner(0, 1, 0, 0);
            mesh.Weights = EachCorner(0.75f, 0.25f, 0, 0);
            mesh.Morphs = new[] { new MorphSource { Name = "lean", Weight = 0.5f, Positions = EachCorner(2, 0, 0) } };
            Part part = OnSpine(mesh);
            Vector3[] skin = Skinned(part, new[] { BonePose.Identity, BonePose.At(0, 5, 0) });
            Near(2, skin.Max(vertex => vertex.y));
            Near(1.2, skin.Max(vertex => vertex.x));
            Equal("lean", part.GetMorphs()[0].Name);
            Near(0.75, part.GetWeights()[0]);
            Equal(1, part.GetJoints()[part.GetJointIndices()[1]].Bone);
        }

        public static void MergingJoinsWhatIsNotRemoved()
        {
            var trunk = new MergeItem { Part = OnSpine(Block(0)) };
            var head = new MergeItem { Part = OnSpine(Block(1)) };
            Part merged = Part.Merge(new[] { trunk, head });
            Near(0.32, Volume(merged.GetMesh()));
            Equal(72, merged.GetSections().Single().IndexCount);
            head.Removed = new bool[12];
            SunderMesh.FindInside(head.Part.GetMesh(), Box(1, 3, 1), head.Removed);
            Equal(12, Part.Merge(new[] { trunk, head }).TriangleCount);
        }

        public static void AFollowerTakesItsLeadersMatrices()
        {
            Skeleton leader = Spine(), follower = Spine();
            var links = new BoneLink[2];
            var matrices = new SunderMatrix[2];
            follower.Link(leader, links);
            follower.Follow(links, new[] { SunderMatrix.Identity, SunderMatrix.At(3, 1, 0) }, matrices);
            Near(3, matrices[follower.Find("tête")].Columns[12]);
            Throws<ArgumentException>(() => follower.Follow(links, new SunderMatrix[1], matrices), "leaderMatrices");
        }

        public static void GeneratedBodiesShareTheMassAndMakeANewAsset()
        {
            Part body = OnSpine(Block(0), Block(1));
            That(body.Physics == null, "it has physics already");
            body.GeneratePhysics(80);
            PhysicsAssetDesc desc = new PhysicsAsset(body.Physics.GetDesc()).GetDesc();
            Same(new[] { "trunk", "tête" }, desc.Bodies.Select(one => one.Bone));
            Near(80, desc.Bodies.Sum(one => one.Mass), 0.01);
        }

        private static float[] EachCorner(params float[] values) =>
            Enumerable.Repeat(values, 8).SelectMany(corner => corner).ToArray();

        private static Vector3[] Skinned(Part part, BonePose[] pose)
        {
            var matrices = new SunderMatrix[part.BoneCount];
            var palette = new SunderMatrix[part.Info.JointCount];
            var positions = new Vector3[part.VertexCount];
            part.Skeleton.Pose(pose, matrices);
            part.Palette(matrices, palette);
            part.Skin(palette, Floats.Of(positions));
            return positions;
        }
    }
}
