package io.unwedge.diagnose;

import static io.unwedge.fixture.DriverSketch.CONTROLLER;
import static io.unwedge.fixture.DriverSketch.TIMED_OUT;
import static org.assertj.core.api.Assertions.assertThat;

import io.unwedge.cause.Cause;
import io.unwedge.cause.Confidence;
import io.unwedge.fixture.DriverSketch;
import io.unwedge.fixture.World;
import io.unwedge.snapshot.Kind;
import io.unwedge.snapshot.ObjectRef;
import io.unwedge.snapshot.Selector;
import io.unwedge.snapshot.Workload;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Faults of the driver that look like a node's or the storage system's. */
class DriverOutageTest {
    private static final Duration MINUTES = Duration.ofMinutes(5);

    private final World world = new World();

    private void waitsForAttach(String name, String node, @Nullable String error) {
        world.disk(name).attachingTo(node, error);
        world.pod(name + "-0").uses(name).creatingOn(node);
    }

    private Finding only(Cause cause, Confidence confidence) {
        List<Finding> findings = world.diagnose().findings();
        assertThat(findings).extracting(Finding::cause).containsExactly(cause);
        assertThat(findings.get(0).confidence()).isEqualTo(confidence);
        return findings.get(0);
    }

    private static List<String> blamed(Finding finding) {
        return finding.driverPods().stream().map(ObjectRef::name).toList();
    }

    private static String evidence(Finding finding) {
        return finding.evidence().toString();
    }

    @Test
    void aLapsedLeaseMakesOneFindingOfEveryAttachAndDetach() {
        DriverSketch.controller(world, MINUTES);
        waitsForAttach("db", "node1", null);
        waitsForAttach("web", "node2", null);
        world.disk("old").attachedTo("node2").detachingFrom("node2", MINUTES, null);

        Finding finding = only(Cause.DRIVER_UNAVAILABLE, Confidence.CONFIRMED);
        assertThat(finding.summary()).contains("pod shop/" + CONTROLLER);
        assertThat(finding.nodes()).isEmpty();
        assertThat(finding.volumes()).hasSize(3);
        assertThat(blamed(finding)).containsExactly(CONTROLLER);
        assertThat(finding.advice().toString()).contains("no node is at fault").doesNotContain("DaemonSet");
    }

    @Test
    void aControllerThatIsScaledAwayIsNamedWithTheCommandThatStartsIt() {
        DriverSketch.plugin(world, "node1");
        DriverSketch.lease(world, World.NAMESPACE, World.DRIVER, CONTROLLER, MINUTES);
        world.add(new Workload(World.meta(Kind.DEPLOYMENT, "control"), 0, 0, Selector.EVERYTHING, "", null, null));
        waitsForAttach("db", "node1", null);

        Finding finding = only(Cause.DRIVER_UNAVAILABLE, Confidence.CONFIRMED);
        assertThat(finding.summary()).endsWith("deployment/shop/control is scaled to 0");
        assertThat(finding.advice().get(0).command())
                .containsExactly("kubectl", "scale", "-n", "shop", "deployment/control", "--replicas=1");
        assertThat(blamed(finding)).isEmpty();
    }

    @Test
    void aLeaseFromAnElectionThatIsOverOrFromATenantShowsNothing() {
        DriverSketch.plugin(world, "node1");
        waitsForAttach("db", "node1", null);
        DriverSketch.lease(world, "tenant", World.DRIVER, "forged", MINUTES);
        only(Cause.ATTACH_HUNG, Confidence.LIKELY);

        DriverSketch.controller(world, Duration.ofDays(30));
        DriverSketch.takenUp(world, "db", "node1", false, null);
        only(Cause.ATTACH_HUNG, Confidence.LIKELY);
    }

    @Test
    void anAttacherOutOfSightIsKnownByTheFinalizerThatItHasNotSet() {
        waitsForAttach("db", "node1", null);
        world.disk("web").attachedTo("node2");
        world.pod("web").uses("web").runningOn("node2");
        DriverSketch.takenUp(world, "web", "node2", true, null);

        assertThat(only(Cause.DRIVER_UNAVAILABLE, Confidence.LIKELY).nodes()).isEmpty();
    }

    @Test
    void aNodeIsConfirmedOnlyByAnAttachElsewhereSince() {
        DriverSketch.controller(world, Duration.ZERO);
        waitsForAttach("db", "node1", TIMED_OUT);
        world.disk("web").attachedTo("node2", World.LONG_AGO.plus(MINUTES));
        world.pod("web").uses("web").runningOn("node2");
        assertThat(evidence(only(Cause.ATTACH_HUNG, Confidence.LIKELY)))
                .contains("look alike")
                .doesNotContain("by contrast");

        world.disk("web").attachedTo("node2", MINUTES);
        assertThat(evidence(only(Cause.ATTACH_HUNG, Confidence.CONFIRMED)))
                .contains("since attached volumes to node2")
                .doesNotContain("look alike");
    }

    @Test
    void callsThatTimeOutForThreeNodesAreThePluginsFault() {
        DriverSketch.controller(world, Duration.ZERO);
        waitsForAttach("db", "node1", TIMED_OUT);
        waitsForAttach("web", "node2", TIMED_OUT);
        only(Cause.ATTACH_HUNG, Confidence.LIKELY);

        waitsForAttach("queue", "node3", TIMED_OUT);
        assertThat(blamed(only(Cause.DRIVER_UNAVAILABLE, Confidence.LIKELY))).containsExactly(CONTROLLER);
    }

    @Test
    void butNotWhereThePluginItselfAnswersThatItsStorageIsLate() {
        DriverSketch.controller(world, Duration.ZERO);
        for (String node : List.of("node1", "node2", "node3")) {
            waitsForAttach(
                    "db-" + node,
                    node,
                    "rpc error: code = DeadlineExceeded desc = volume v failed to attach to node " + node
                            + " with attachmentID csi-1");
        }

        assertThat(blamed(only(Cause.ATTACH_HUNG, Confidence.LIKELY))).isEmpty();
    }

    @Test
    void anAttachWhoseWithdrawalGetsNoAnswerEitherIsThePluginsFault() {
        DriverSketch.controller(world, Duration.ZERO);
        world.disk("db");
        world.pod("db-0").uses("db").creatingOn("node2");
        DriverSketch.takenUp(world, "db", "node1", false, TIMED_OUT);
        assertThat(blamed(only(Cause.DRIVER_UNAVAILABLE, Confidence.LIKELY))).containsExactly(CONTROLLER);

        DriverSketch.takenUp(world, "db", "node1", false, "rpc error: code = Aborted desc = busy");
        assertThat(world.diagnose().findings()).extracting(Finding::cause).doesNotContain(Cause.DRIVER_UNAVAILABLE);
    }

    @Test
    void aReadyControllerOfAnotherDriverHidesNothing() {
        DriverSketch.controller(world, Duration.ZERO).waiting("CrashLoopBackOff", "");
        world.pod("disk-example-7c9d-fghij")
                .container("csi-attacher")
                .ofDeployment("disk-example", "7c9d")
                .runningOn("node2");
        DriverSketch.lease(world, World.NAMESPACE, World.SHARE_DRIVER, "disk-example-7c9d-fghij", Duration.ZERO);
        waitsForAttach("db", "node1", null);

        assertThat(blamed(only(Cause.DRIVER_UNAVAILABLE, Confidence.LIKELY))).containsExactly(CONTROLLER);
    }

    @ParameterizedTest
    @CsvSource({"disk.example.com, true", "csi-disk, true", "share.example.com, false", "csi-share, false"})
    void aPluginIsKnownByItsSocketAndNotByItsName(String directory, boolean ours) {
        DriverSketch.plugin(world, "disk-example-csi-x", "node1", directory);
        world.node("node1").withoutDrivers();
        Cases.mounting(world);

        assertThat(blamed(only(Cause.DRIVER_UNAVAILABLE, Confidence.LIKELY))).hasSize(ours ? 1 : 0);
    }

    private void unpublishHangs() {
        DriverSketch.plugin(world, "node1");
        Cases.running(world).finished().terminating(MINUTES);
        world.kubelet("node1").busyIn("csi.(*csiDriverClient).NodeUnpublishVolume", MINUTES);
    }

    @Test
    void aHungUnpublishOnADiskThatAnswersIsTheDriversFault() {
        unpublishHangs();
        only(Cause.UNMOUNT_HUNG, Confidence.CONFIRMED);

        world.machine("node1").volume("db").in("db-0");
        assertThat(blamed(only(Cause.DRIVER_UNAVAILABLE, Confidence.LIKELY))).containsExactly("agent-node1");
    }

    @Test
    void butNotWhileAnUnmountWaitsInTheKernel() {
        unpublishHangs();
        String path = world.machine("node1").volume("db").in("db-0").pathIn("db-0");
        world.machine("node1").helper("umount", path);

        only(Cause.UNMOUNT_HUNG, Confidence.CONFIRMED);
    }

    @Test
    void aPluginThatNeverGreetsTheKubeletIsFrozen() {
        DriverSketch.plugin(world, "node1");
        Cases.running(world).finished().terminating(MINUTES);
        world.kubelet("node1")
                .busyWith(
                        "google.golang.org/grpc.(*pickerWrapper).pick",
                        "k8s.io/kubernetes/pkg/volume/csi.(*csiDriverClient).NodeUnpublishVolume");
        only(Cause.UNMOUNT_HUNG, Confidence.LIKELY);

        world.kubelet("node1").called("NodeUnpublishVolume", "Unavailable");
        assertThat(blamed(only(Cause.DRIVER_UNAVAILABLE, Confidence.LIKELY))).containsExactly("agent-node1");
    }
}
