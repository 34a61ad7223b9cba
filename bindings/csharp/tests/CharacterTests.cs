using System;
using System.Collections.Generic;
using System.Linq;
using static Sunder.Tests.Expect;
using static Sunder.Tests.Models;

namespace Sunder.Tests
{
    internal static class CharacterTests
    {
        public static void ASeveredHeadLeavesWithItsKick()
        {
            Character figure = Figure();
            figure.SetPose(SunderTransform.At(10, 0, 0), 0);
            That(figure.Sever("tête", new Kick { Linear = new Vec3(0, 0, 2) }), "nothing came off");
            Limb head = Listed<CharacterEvent>(figure.TakeEvents).Single().Limb;
            Near(new DVec3(10, 1.5, 0), head.Transform.Position, 0.02);
            Near(new DVec3(0, 0, 2), head.Velocity);
            Near(0.16, Volume(head.GetMesh()), 0.005);
            Near(0.16, ShownVolume(figure), 0.005);
            That(figure.IsGone(1) && !figure.Sever("tête"), "the head is still there");
        }

        public static void ASnapshotBringsLevelsBack()
        {
            Character figure = Figure();
            figure.Degrade("tête");
            byte[] snapshot = figure.Save();
            figure.Reset(1);
            Equal(0, figure.GetLevel("tête"));
            figure.Restore(snapshot);
            Equal(1, figure.GetLevel("tête"));
        }

        public static void AHitTakesHealth()
        {
            Character figure = Figure();
            Equal(1, figure.Hit(new Hit { Point = new DVec3(0, 1.5, 2), Reach = new DVec3(0, 0, -4), Amount = 30 }));
            Near(70, figure.GetHealth(1));
        }

        public static void ASliceTakesOffWhatIsAboveAndThatSlicesAgain()
        {
            Character figure = Figure();
            That(figure.Slice(LevelBlade(1.75)), "the blade missed");
            Limb crown = Listed<CharacterEvent>(figure.TakeEvents).Single().Limb;
            Near(0.04, Volume(crown.GetMesh()), 0.001);
            Near(0.28, ShownVolume(figure), 0.001);
            Equal(0, crown.Slice(crown.Transform, LevelBlade(5)).Length);
            Limb[] halves = crown.Slice(crown.Transform, LevelBlade(1.875));
            Equal(2, halves.Length);
            Near(0.02, Volume(halves[1].GetMesh()), 0.001);
            Throws<ObjectDisposedException>(() => crown.GetMesh());
        }

        public static void AWoundIsCentredOnTheSkin()
        {
            Character figure = Figure();
            That(figure.Wound(new Wound { Point = new DVec3(0, 0.5, 2), Reach = new DVec3(0, 0, -4) }), "it missed");
            var wounds = new WoundShape[Constants.MaxWounds];
            Equal(1, figure.GetWounds(wounds));
            FloatArray12 map = wounds[0].FromRest;
            for (int row = 0; row < 12; row += 4)
                Near(0, map[row + 1] * 0.5 + map[row + 2] * 0.2 + map[row + 3], 0.01);
            Throws<ArgumentException>(() => figure.GetWounds(new WoundShape[1]), "needs 16");
        }

        public static void AFullPoolWarnsUntilALimbIsDisposed()
        {
            Character figure = Figure(limbCount: 1);
            var warnings = new List<string>();
            SunderLibrary.Warning += warnings.Add;
            Limb first = Behead(figure);
            That(Behead(figure) == null, "a full pool gave a limb");
            first.Dispose();
            That(Behead(figure) != null, "the limb did not go back");
            SunderLibrary.Warning -= warnings.Add;
            That(warnings.Single().Contains("pool"), warnings.Single());
        }

        internal static Limb Behead(Character figure)
        {
            figure.Reset(0);
            figure.Sever("tête");
            return Listed<CharacterEvent>(figure.TakeEvents).Single().Limb;
        }

        private static double ShownVolume(Character figure)
        {
            SunderMesh mesh = figure.Part.GetMesh();
            int count = figure.Gather(mesh.Indices).Sum(section => section.IndexCount);
            Equal(count, figure.GetRanges().Sum(range => range.IndexCount));
            Array.Resize(ref mesh.Indices, count);
            return Volume(mesh);
        }
    }
}
