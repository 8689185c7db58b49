package io.unwedge.plan;

import static io.unwedge.plan.Scenes.MINUTES;
import static io.unwedge.plan.Scenes.MOUNTED;
import static io.unwedge.plan.Scenes.SAFE_ONLY;
import static io.unwedge.plan.Scenes.TAKEN;
import static io.unwedge.plan.Scenes.action;
import static io.unwedge.plan.Scenes.begin;
import static io.unwedge.plan.Scenes.done;
import static io.unwedge.plan.Scenes.next;
import static io.unwedge.plan.Scenes.offer;
import static io.unwedge.plan.Scenes.propose;
import static io.unwedge.plan.Scenes.refuses;
import static io.unwedge.plan.Scenes.staleAttachment;
import static io.unwedge.plan.Scenes.waits;
import static io.unwedge.plan.Scenes.withMetrics;
import static org.assertj.core.api.Assertions.assertThat;

import io.unwedge.cause.Cause;
import io.unwedge.fixture.World;
import io.unwedge.host.Inspection;
import io.unwedge.host.VolumeDirectory;
import io.unwedge.plan.guard.KubeletMountRecord;
import io.unwedge.plan.guard.NoEarlierMount;
import io.unwedge.snapshot.BootTimeSample;
import io.unwedge.snapshot.Kind;
import io.unwedge.snapshot.Need;
import io.unwedge.snapshot.Node;
import io.unwedge.snapshot.ObjectRef;
import io.unwedge.snapshot.Query;
import io.unwedge.snapshot.VolumeName;
import io.unwedge.snapshot.VolumeSource;
import io.unwedge.trace.Disk;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Mounts that the kubelet knows nothing of: those it forgot in a restart, and those made by hand. */
class UnseenMountTest {
    private static final Duration VOLUME_AGE = Duration.ofHours(2);
    private final World world = new World();

    @BeforeEach
    void anAttachHangs() {
        world.disk("db").attachingTo("node1", null).volumeMeta().aged(VOLUME_AGE);
        world.pod("db-0").uses("db").ofStatefulSet("db").creatingOn("node1");
    }

    private Proposal steering() {
        return propose(world, Cause.ATTACH_HUNG, SAFE_ONLY, "db-0");
    }

    private void kubeletStarted(Duration ago) {
        withMetrics(world, ago, 1, List.of(MOUNTED), List.of());
    }

    @Test
    void aKubeletThatCannotBeAskedRulesNothingOut() {
        refuses(steering(), "cannot read the kubelet metrics");
    }

    @Test
    void aKubeletThatIsOlderThanTheVolumeHasForgottenNothingOfIt() {
        kubeletStarted(MINUTES);
        refuses(steering(), "can forget a mount");
        assertThat(((GuardResult.Refuse) steering()).remedy().get(0).command()).contains("--node-exec");
        kubeletStarted(VOLUME_AGE);
        offer(steering());
    }

    @Test
    void aKubeletThatStartedWithItsMachineHadNoPredecessor() {
        kubeletStarted(MINUTES);
        world.with(builder -> builder.add(new BootTimeSample(TAKEN, World.ago(MINUTES.plusSeconds(121)))));
        refuses(steering(), "can forget a mount");
        world.with(builder -> builder.add(new BootTimeSample(TAKEN, World.ago(MINUTES.plusSeconds(120)))));
        offer(steering());
    }

    @Test
    void anAttachmentAsOldAsItsVolumeHadNoPredecessor() {
        world.disk("db").volumeMeta().aged(World.LONG_AGO.plusSeconds(4));
        refuses(steering(), "cannot read the kubelet metrics");
        world.disk("db").volumeMeta().aged(World.LONG_AGO.plusSeconds(3));
        offer(steering());
    }

    @Test
    void bothProofsAskForTheVolumeThatNoPodLeadsToAnyMore() {
        PlannedVolume volume = Scenes.disk(world.snapshot());
        Node node = Scenes.node(world);
        Need itsAge = Need.of(Query.one(ObjectRef.of(new VolumeName("db"))));
        World later = new World().unseen(Kind.VOLUME);

        assertThat(Scenes.asked(later, snapshot -> KubeletMountRecord.check(snapshot, node, volume)))
                .contains(itsAge);
        assertThat(Scenes.asked(later, snapshot -> NoEarlierMount.check(snapshot, node, volume, Optional.empty())))
                .contains(itsAge);
    }

    @ParameterizedTest
    @CsvSource({
        "ebs.csi.aws.com, vol-1, true",
        "ebs.csi.eks.amazonaws.com, vol-1, true",
        "csi.vsphere.vmware.com, 1a2b, true",
        "csi.vsphere.vmware.com, file:1a2b, false"
    })
    void aCloudDiskTakesItsOldMountsWithItAndAShareDoesNot(String driver, String handle, boolean unplugged) {
        world.disk("ebs")
                .source(
                        new VolumeSource("csi", driver, handle, "", "ext4", false),
                        "kubernetes.io/csi/" + driver + "^" + handle)
                .attachingTo("node1", null)
                .volumeMeta()
                .aged(VOLUME_AGE);
        world.pod("cloud").uses("ebs").ofStatefulSet("cloud").creatingOn("node1");
        GuardResult verdict = Scenes.ask(
                world,
                snapshot -> NoEarlierMount.check(
                        snapshot,
                        snapshot.node(Scenes.NODE).orElseThrow(),
                        PlannedVolume.heldBy(
                                        snapshot,
                                        Scenes.NODE,
                                        Disk.allOf(snapshot, Scenes.pod(snapshot, "cloud"))
                                                .get(0))
                                .orElseThrow(),
                        Optional.empty()));
        assertThat(verdict).isInstanceOf(unplugged ? GuardResult.Proven.class : GuardResult.Refuse.class);
    }

    @Test
    void aFailedUnstageOrARunningPodMayHaveLeftItMounted() {
        world.kubelet("node1").failed("volume_mount");
        offer(steering());
        world.pod("other").uses("db").runningOn("node1");
        refuses(steering(), "pod shop/other may have claim shop/db mounted");
        world.pod("other").finished();
        world.kubelet("node1").failed("unmount_device");
        refuses(steering(), "has failed to unmount");
    }

    @Test
    void anInspectionMustBeWholeAndOfThatMachine() {
        kubeletStarted(MINUTES);
        world.machine("node1");
        offer(steering());
        world.machine("node1").unseen(Inspection.Part.MOUNTS);
        refuses(steering(), "incomplete");
        world.machine("node1").bootId("another");
        refuses(steering(), "is not node1");
    }

    @Test
    void aStagingDirectoryMayBeThatOfACallFromBeforeTheRestart() {
        world.machine("node1").volume("db").staged(VolumeDirectory.Metadata.VALID, VolumeDirectory.Content.EMPTY);
        kubeletStarted(MINUTES);
        refuses(steering(), "may still hang");
        kubeletStarted(VOLUME_AGE);
        offer(steering());
    }

    @Test
    void aFailedUnstageDoesNotCountAgainstAnInspectionThatShowsOnlyAnEmptyDirectory() {
        world.machine("node1").volume("db").staged(VolumeDirectory.Metadata.VALID, VolumeDirectory.Content.EMPTY);
        world.kubelet("node1").failed("unmount_device");
        offer(steering());
        world.machine("node1").unseen(Inspection.Part.MOUNTS);
        refuses(steering(), "incomplete");
    }

    @Test
    void aPodThatRanBeforeARebootIsSteeredAndItsAttachmentWithdrawn() {
        kubeletStarted(MINUTES);
        world.pod("db-0").runningOn("node1").creatingOn("node1");
        assertThat(Scenes.pod(world.snapshot(), "db-0").everRan()).isTrue();
        Journal journal = begin(steering());
        world.node("node1").tainted(SteeringTaints.hard("r1"));
        assertThat(action(next(world, journal))).isInstanceOf(Action.Evict.class);

        world.pod("db-0").terminating(Duration.ZERO).finished();
        world.disk("db").releasedBy("node1");
        assertThat(action(next(world, journal))).isInstanceOf(Action.Detach.class);

        kubeletStarted(Duration.ofSeconds(-5));
        refuses(next(world, journal), "can forget a mount");
    }

    @Test
    void aStaleAttachmentIsDetachedOnlyWithAnInspection() {
        Journal journal = begin(propose(staleAttachment(), Cause.STALE_ATTACHMENT, SAFE_ONLY, "db-0"));
        World blind = new World();
        blind.disk("db").attachedTo("node1").releasedBy("node1");
        blind.pod("db-0").uses("db").ofStatefulSet("db").creatingOn("node2");
        blind.kubelet("node1").idle().knows();
        withMetrics(blind, Duration.ofDays(1), 0, List.of(MOUNTED), List.of());

        refuses(propose(blind, Cause.STALE_ATTACHMENT, SAFE_ONLY, "db-0"), "by hand");
        refuses(next(blind, journal), "by hand");

        Action release = new Action.Release(Scenes.node(blind), journal.plan().volumes());
        // The kubelet listed it until this recovery released it, so Kubernetes itself detaches it.
        waits(next(blind, done(journal, release, MINUTES)), "to be detached");
    }

    @Test
    void aMarkedNodeIsTriedAgainUnlessAnAttachStillHangsThere() {
        kubeletStarted(VOLUME_AGE);
        world.node("node2").tainted(SteeringTaints.soft(World.ago(MINUTES)));
        world.node("node3").cordoned();
        world.disk("other").attachingTo("node2", null);
        refuses(steering(), "no other node can run");
        world.disk("other").attachedTo("node2");
        offer(steering());
    }
}
