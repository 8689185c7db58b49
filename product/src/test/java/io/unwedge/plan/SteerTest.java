package io.unwedge.plan;

import static io.unwedge.plan.Scenes.MINUTES;
import static io.unwedge.plan.Scenes.NODE;
import static io.unwedge.plan.Scenes.PLUGIN;
import static io.unwedge.plan.Scenes.SAFE_ONLY;
import static io.unwedge.plan.Scenes.TAKEN;
import static io.unwedge.plan.Scenes.action;
import static io.unwedge.plan.Scenes.ask;
import static io.unwedge.plan.Scenes.begin;
import static io.unwedge.plan.Scenes.next;
import static io.unwedge.plan.Scenes.offer;
import static io.unwedge.plan.Scenes.pod;
import static io.unwedge.plan.Scenes.propose;
import static io.unwedge.plan.Scenes.refuses;
import static io.unwedge.plan.Scenes.steerable;
import static org.assertj.core.api.Assertions.assertThat;

import io.unwedge.cause.Cause;
import io.unwedge.diagnose.Advice;
import io.unwedge.fixture.World;
import io.unwedge.plan.guard.CallHangs;
import io.unwedge.snapshot.Attachment;
import io.unwedge.snapshot.Kind;
import io.unwedge.snapshot.KubeletMetrics;
import io.unwedge.snapshot.PodVolume;
import io.unwedge.snapshot.Snapshot;
import io.unwedge.snapshot.VolumeSource;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class SteerTest {
    private final World world = steerable();

    private Proposal proposal() {
        return propose(world, Cause.ATTACH_HUNG, SAFE_ONLY, "batch-1");
    }

    @Test
    void taintsCreditsEvictsWithdrawsAndSoftens() {
        Plan plan = offer(proposal()).plan();
        assertThat(plan.risks()).containsExactly(Risk.SAFE);
        assertThat(plan.steps())
                .extracting(Plan.Step::text)
                .startsWith(
                        "taint node1 NoSchedule, to keep new pods off it for now",
                        "raise the backoffLimit of job/shop/batch to 1",
                        "evict pod shop/batch-1",
                        "delete the VolumeAttachment of claim shop/db to node1")
                .endsWith("leave only an expiring PreferNoSchedule taint on node1");
    }

    @Test
    void blamesNoNodeWhileAnOldAttachmentExists() {
        world.disk("db").detachingFrom("node2", MINUTES, null);
        refuses(proposal(), "may only be waiting for that detach");
    }

    @Test
    void leavesAPodWhoseDiskARunningPodKeepsOnTheNode() {
        world.disk("shared").attachedTo("node1");
        world.pod("batch-1").uses("shared");
        world.pod("main").uses("shared").runningOn("node1");
        refuses(proposal(), "shares a single-node volume with pod shop/main");
        world.pod("main").finished();
        offer(proposal());
    }

    @Test
    void leavesAPodWhoseDiskAWaitingPodThatIsLeftOutKeepsOnTheNode() {
        world.pod("tool").uses("db").creatingOn("node1");
        refuses(
                Scenes.propose(world, Cause.ATTACH_HUNG, Scenes.SAFE_ONLY, "batch-1", "tool"),
                "shares a single-node volume");
        refuses(proposal(), "shares a single-node volume with pod shop/tool");
    }

    @Test
    void stopsWhenNoGoodNodeIsLeft() {
        world.node("node2").cordoned();
        world.node("node3").unreachable(MINUTES);
        refuses(proposal(), "no other node can run");
        assertThat(((GuardResult.Refuse) proposal()).advice())
                .extracting(Advice::text)
                .contains("bring back a node that is not Ready (node3), and run the fix again");
    }

    @Test
    void givesAYoungAttachItsTime() {
        GuardResult young =
                ask(world, snapshot -> CallHangs.check(snapshot, pod(snapshot, "batch-1"), Duration.ofHours(2)));
        assertThat(young)
                .isInstanceOfSatisfying(
                        GuardResult.Refuse.class,
                        refusal -> assertThat(refusal.mayClear()).isTrue());
    }

    @Test
    void takesAHungMountOnlyFromTheKubeletAndNeverFromAnEvent() {
        world.disk("db").attachedTo("node1");
        world.event(
                "batch-1",
                "FailedMount",
                "MountVolume.MountDevice failed for volume \"db\" : rpc error: code = DeadlineExceeded");
        world.kubelet("node1").idle().counts(1, 0);
        refuses(proposal(), "shows no hung attach or mount call");
        world.kubelet("node1").busyIn("csi.(*csiAttacher).MountDevice", MINUTES);
        offer(proposal());
    }

    @Test
    void refusesWhereNothingWouldHoldTheReplacementBack() {
        world.disk("db").attachedTo("node1").releasedBy("node1");
        world.kubelet("node1").busyIn("csi.(*csiAttacher).MountDevice", MINUTES).counts(1, 0);
        refuses(proposal(), "nothing would keep another node");
    }

    @Test
    void aTenantsOwnAddressGetsNoNodeTainted() {
        world.pod("own")
                .volume(new PodVolume.Inline("data", new VolumeSource("nfs", "", "/", "192.0.2.9", "", false)))
                .ofStatefulSet("own")
                .creatingOn("node1");
        world.kubelet("node1").busyIn("nfs.(*nfsMounter).SetUpAt", MINUTES).counts(1, 0);
        refuses(propose(world, Cause.MOUNT_HUNG, SAFE_ONLY, "own"), "uses only inline volumes");
    }

    @Test
    void aTenantsOtherHangIsNotThisVolumes() {
        world.disk("db").attachedTo("node1");
        world.kubelet("node1").busyIn("nfs.(*nfsMounter).SetUpAt", MINUTES).counts(1, 0);
        refuses(proposal(), "shows no hung attach or mount call");

        world.pod("own")
                .volume(new PodVolume.Inline("data", new VolumeSource("csi", World.DRIVER, "", "", "", false)))
                .creatingOn("node1");
        world.kubelet("node1").busyIn("csi.(*csiMountMgr).SetUpAt", MINUTES).counts(2, 1);
        refuses(proposal(), "shows no hung attach or mount call");

        world.kubelet("node1").counts(2, 0);
        offer(proposal());
    }

    @Test
    void aVolumeOfManyFilesGetsNoNodeTainted() {
        world.disk("db").attachedTo("node1");
        world.kubelet("node1")
                .busyIn("csi.(*csiMountMgr).SetUpAt.SetVolumeOwnership", MINUTES)
                .counts(1, 0);
        refuses(proposal(), "changing the owner");
    }

    @Test
    void anAttachThatFailsDoesNotHang() {
        world.disk("db").attachingTo("node1", "rpc error: code = NotFound desc = no such disk");
        refuses(proposal(), "does not hang, but fails");

        world.disk("db").attachingTo("node1", "rpc error: code = DeadlineExceeded desc = context deadline exceeded");
        offer(proposal());
    }

    @Test
    void withdrawsOnlyAnAttachmentThatWasNeverGrantedAndIsNotInUse() {
        Journal journal = begin(proposal());
        world.pod("batch-1").terminating(Duration.ZERO).finished();
        assertThat(next(world, journal)).isInstanceOf(GuardResult.Wait.class);
        world.disk("db").releasedBy("node1");
        assertThat(action(next(world, journal))).isInstanceOf(Action.Detach.class);
        world.disk("db").attachedTo("node1").releasedBy("node1");
        assertThat(next(world, journal)).isInstanceOf(GuardResult.Wait.class);
    }

    @Test
    void aMarkThatHasExpiredMakesNoNodeBad() {
        world.node("node2").cordoned();
        world.node("node3").tainted(SteeringTaints.soft(World.ago(Duration.ofDays(2))));
        offer(proposal());
    }

    @Test
    void anOldHolderCountsWithoutAnAttachmentToo() {
        world.disk("raw").iscsi().attachedTo("node2");
        world.pod("batch-1").uses("raw");
        refuses(proposal(), "raw still has an attachment to node2");
    }

    @Test
    void namesEveryVolumeAndWithdrawsNoneThatWasGranted() {
        world.disk("logs").attachedTo("node1");
        world.pod("batch-1").uses("logs");
        Plan plan = offer(proposal()).plan();
        assertThat(plan.volumes()).extracting(PlannedVolume::name).containsExactly("db", "logs");
        assertThat(plan.steps())
                .extracting(Plan.Step::text)
                .doesNotContain("delete the VolumeAttachment of claim shop/logs to node1");
    }

    @Test
    void leavesAPodThatHasStarted() {
        world.pod("batch-1").runningOn("node1");
        refuses(proposal(), "no pod of this finding is waiting");
    }

    @Test
    void aMountFromAnEarlierTimeStopsThePlanTheEvictionAndTheWithdrawal() {
        world.machine("node1").volume("other");
        Journal journal = begin(proposal());
        world.node("node1").tainted(SteeringTaints.hard("r1"));

        world.machine("node1").volume("db");

        refuses(proposal(), "yet still mounted there");
        refuses(next(world, journal), "yet still mounted there");
        world.pod("batch-1").terminating(Duration.ZERO).finished();
        world.disk("db").releasedBy("node1");
        refuses(next(world, journal), "yet still mounted there");
        world.machine("node1").volume("db").unstaged();
        assertThat(action(next(world, journal))).isInstanceOf(Action.Detach.class);
    }

    @Test
    void callsThatHaveOnlyTimedOutHangAndOnesThatFailDoNot() {
        world.disk("db").attachedTo("node1");
        world.kubelet("node1").idle();
        Consumer<List<KubeletMetrics.Tally>> calls = tallies -> world.with(builder -> builder.add(new KubeletMetrics(
                TAKEN, World.ago(World.LONG_AGO), Map.of(PLUGIN, 1L), Map.of(), List.of(), tallies, 0, 0)));
        KubeletMetrics.Tally timedOut =
                new KubeletMetrics.Tally(World.DRIVER, "NodeStageVolume", "DeadlineExceeded", 1);
        KubeletMetrics.Tally failed = new KubeletMetrics.Tally(World.DRIVER, "NodeStageVolume", "Internal", 1);

        calls.accept(List.of(
                new KubeletMetrics.Tally(World.SHARE_DRIVER, "NodeStageVolume", "DeadlineExceeded", 1),
                new KubeletMetrics.Tally(World.DRIVER, "NodeGetVolumeStats", "DeadlineExceeded", 1)));
        refuses(proposal(), "shows no hung attach or mount call");
        calls.accept(List.of(timedOut));
        assertThat(offer(proposal()).plan().steps().get(0).proof()).contains("have timed out");
        calls.accept(List.of(timedOut, failed));
        refuses(proposal(), "shows no hung attach or mount call");

        world.kubelet("node1").busyIn("csi.(*csiAttacher).MountDevice", Duration.ZERO);
        refuses(proposal(), "shows no hung attach or mount call");
    }

    @Test
    void aMountOfADiskThatWasGrantedOrThatNodesMayShareStopsNothing() {
        world.disk("logs").attachedTo("node1");
        world.disk("shared").share("192.0.2.9").attachingTo("node1", null);
        world.pod("batch-1").uses("logs").uses("shared");
        world.machine("node1").volume("logs");
        world.machine("node1").volume("shared");

        offer(proposal());
    }

    @Test
    void thePodsOwnInlineVolumeCouldBeWhatHangsAndItsSecondClaimCountsAsWell() {
        world.disk("db").attachedTo("node1");
        world.disk("logs").attachedTo("node1");
        world.pod("batch-1").uses("logs");
        world.kubelet("node1").busyIn("csi.(*csiMountMgr).SetUpAt", MINUTES).counts(2, 1);
        offer(proposal());

        world.pod("batch-1")
                .volume(new PodVolume.Inline("own", new VolumeSource("csi", World.DRIVER, "", "", "", false)));
        world.kubelet("node1").counts(3, 2);
        refuses(proposal(), "shows no hung attach or mount call");
    }

    @Test
    void anotherPodsClaimCouldBeWhatHangs() {
        world.disk("db").attachedTo("node1");
        world.disk("logs").attachedTo("node1");
        world.pod("other").uses("logs").creatingOn("node1");
        world.kubelet("node1").busyIn("csi.(*csiMountMgr).SetUpAt", MINUTES).counts(2, 1);

        refuses(proposal(), "shows no hung attach or mount call");
    }

    @Test
    void theAttachmentOfAnInlineVolumeSaysNothingOfTheNode() {
        VolumeSource source = new VolumeSource("csi", World.DRIVER, "chosen", "", "", false);
        world.pod("own").volume(new PodVolume.Inline("data", source)).creatingOn("node1");
        world.add(new Attachment(
                World.meta(Kind.ATTACHMENT, "csi-own"), World.DRIVER, NODE, null, source, false, null, null, null));
        Snapshot snapshot = world.snapshot();

        refuses(CallHangs.check(snapshot, pod(snapshot, "own"), Duration.ZERO), "uses only inline volumes");
    }
}
