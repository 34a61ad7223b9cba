using System;
using static Sunder.Tests.Expect;
using static Sunder.Tests.Models;

namespace Sunder.Tests
{
    internal static class MisuseTests
    {
        public static void AnErrorCarriesTheMessageOfC()
        {
            var failure = Throws<SunderException>(() => Figure().Sever("épaule"), "épaule");
            Equal(Result.InvalidArgument, failure.Result);
            var tooRough = new FractureDesc { Roughness = 7 };
            Throws<SunderException>(() => Breakable.Fracture(Box(1, 1, 1), tooRough), "roughness");
            Throws<SunderException>(() => new Skeleton(new[] { new Bone { Name = "orphan", Parent = 4 } }), "parent");
        }

        public static void AnExceptionInACallbackReachesTheCaller()
        {
            var desc = new FractureDesc { Density = _ => { throw new FormatException("from the callback"); } };
            Throws<FormatException>(() => Breakable.Fracture(Box(1, 1, 1), desc), "from the callback");
            Near(0.5, Volume(Wall()));
        }

        public static void ShortArraysAreRefused()
        {
            SunderMesh mesh = Box(1, 1, 1);
            mesh.Normals = new Vec3[7];
            Throws<ArgumentException>(() => Breakable.Fracture(mesh), "Normals has 21 floats, but needs 24");
            Throws<ArgumentException>(() => Spine().Pose(new BonePose[2], new SunderMatrix[1]), "matrices");
            Throws<ArgumentException>(() => BonePose.Blend(null, null, -1, 0, null), "negative");
            var hills = new SurfaceDesc { Heights = new float[3], HeightColumns = 2, HeightRows = 2 };
            Throws<ArgumentException>(() => new Snow().AddSurface(hills), "Heights");
            var item = new MergeItem { Part = OnSpine(Block(0)), Removed = new bool[11] };
            Throws<ArgumentException>(() => Part.Merge(new[] { item }), "Removed");
        }

        public static void NullsAndWrongIndicesAreRefused()
        {
            Throws<ArgumentNullException>(() => new Structure(null));
            Throws<ArgumentNullException>(() => Spine().Find(null));
            Throws<ArgumentException>(() => Spine().Find("trunk\0"), "U+0000");
            Throws<ArgumentException>(() => Breakable.Fracture(new SunderMesh[1]), "element 0");
            Throws<ArgumentOutOfRangeException>(() => Wall().GetChunk(-1));
            Throws<ArgumentOutOfRangeException>(() => OnSpine(Block(0)).SampleClip(0, 0, new BonePose[2]));
            Throws<IndexOutOfRangeException>(() => Wall().GetBond(0).Outline[8].ToString());
            Throws<ArgumentException>(() => Floats.Of(new DVec3[1]), "other than floats");
        }
    }
}
