package io.unwedge.plan;

import static io.unwedge.plan.Scenes.MINUTES;
import static io.unwedge.plan.Scenes.SAFE_ONLY;
import static io.unwedge.plan.Scenes.action;
import static io.unwedge.plan.Scenes.begin;
import static io.unwedge.plan.Scenes.holds;
import static io.unwedge.plan.Scenes.next;
import static io.unwedge.plan.Scenes.offer;
import static io.unwedge.plan.Scenes.refuses;
import static io.unwedge.plan.Scenes.waits;
import static org.assertj.core.api.Assertions.assertThat;

import io.unwedge.cause.Cause;
import io.unwedge.diagnose.Finding;
import io.unwedge.fixture.DriverSketch;
import io.unwedge.fixture.PodSketch;
import io.unwedge.fixture.World;
import io.unwedge.host.Filesystem;
import io.unwedge.policy.IncidentKey;
import io.unwedge.snapshot.CsiDriver;
import io.unwedge.snapshot.CsiNode;
import io.unwedge.snapshot.Kind;
import io.unwedge.snapshot.KubeletMetrics;
import io.unwedge.snapshot.NodeName;
import io.unwedge.snapshot.NodeSample;
import io.unwedge.snapshot.ObjectRef;
import io.unwedge.snapshot.PodVolume;
import io.unwedge.snapshot.Selector;
import io.unwedge.snapshot.VolumeSource;
import io.unwedge.snapshot.Workload;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RestartDriverTest {
    private static final String EBS = "ebs.csi.aws.com";
    private static final String PLUGINS = "/var/lib/kubelet/plugins/";

    private final World world = new World();

    Proposal frozenAttacher() {
        DriverSketch.controller(world, MINUTES);
        world.disk("db").attachingTo("node1", null);
        world.pod("db-0").uses("db").creatingOn("node1");
        return proposal();
    }

    private void frozenPlugin() {
        DriverSketch.plugin(world, "node1");
        world.disk("db").attachedTo("node1");
        world.pod("db-0").uses("db").creatingOn("node1");
        world.event(
                "db-0",
                "FailedMount",
                "MountVolume.MountDevice failed for volume \"db\" : rpc error: code = Unavailable desc = connection error: desc = \"transport: Error while dialing: dial unix /csi/csi.sock: connect: connection refused\"");
        world.kubelet("node1").idle();
    }

    private void frozenPluginBesideARunningPod() {
        frozenPlugin();
        world.kubelet("node1").called("NodeStageVolume", "Unavailable");
        world.disk("web").attachedTo("node1");
        world.pod("web").uses("web").runningOn("node1");
    }

    private Proposal proposal() {
        return Scenes.propose(world, world.diagnose().findings().get(0), SAFE_ONLY);
    }

    @Test
    void evictsTheControllerAndIsVerifiedOnlyOnceTheAttachIsDone() {
        Journal journal = begin(frozenAttacher());
        assertThat(journal.plan().risks()).containsExactly(Risk.DISRUPTIVE);
        assertThat(action(next(world, journal)).describe()).isEqualTo("evict pod shop/" + DriverSketch.CONTROLLER);

        world.pod(DriverSketch.CONTROLLER).terminating(Duration.ZERO);
        world.pod("control-5d8f-fghij").ofDeployment("control", "5d8f").runningOn("node2");
        waits(next(world, journal), "db-0");
        world.pod("db-0").runningOn("node1");
        waits(next(world, journal), "for the driver to finish");
        world.disk("db").attachedTo("node1");
        holds(next(world, journal));
    }

    @Test
    void leavesAControllerThatHasCaughtUp() {
        Journal journal = begin(frozenAttacher());
        world.disk("db").attachedTo("node1");

        refuses(next(world, journal), "no attach or detach waits");
    }

    @Test
    void leavesAPodThatNothingWouldRecreate() {
        frozenAttacher();
        world.add(
                new Workload(World.meta(Kind.REPLICA_SET, "control-5d8f"), 0, 0, Selector.EVERYTHING, "", null, null));

        refuses(proposal(), "nothing would recreate");
    }

    @Test
    void anEventAloneRestartsNoPlugin() {
        frozenPlugin();
        world.kubelet("node1").counts(1, 0);
        refuses(proposal(), "shows no unanswered call");

        world.kubelet("node1").called("NodeStageVolume", "Unavailable");
        assertThat(offer(proposal()).plan().title()).contains("agent-node1");
    }

    @Test
    void mountsInUseMustBeSeenToOutliveThePlugin() {
        frozenPluginBesideARunningPod();
        refuses(proposal(), "would break any FUSE mount");

        world.machine("node1").volume("web").in("web");
        Journal journal = begin(proposal());
        world.kubelet("node1").called("NodeStageVolume", "Unavailable");

        world.machine("node1")
                .volume("web")
                .backend(Filesystem.Backend.FUSE, "")
                .type("fuse.s3fs");
        refuses(proposal(), "fuse.s3fs");
        refuses(next(world, journal), "fuse.s3fs");
    }

    @Test
    void aKernelClientWouldLoseThePluginsNetwork() {
        frozenPluginBesideARunningPod();
        world.machine("node1").volume("web").in("web").backend(Filesystem.Backend.NFS, "nas");

        refuses(proposal(), "nas:/web");
    }

    /** As EFS with TLS, whose tunnel runs in the driver's pod. */
    @ParameterizedTest
    @ValueSource(strings = {"127.0.0.1", "localhost", "[::1]", "127.0.0.2:3260"})
    void aServerOnTheNodeItselfMayRunInThePlugin(String server) {
        frozenPluginBesideARunningPod();
        world.machine("node1").volume("web").in("web").backend(Filesystem.Backend.ISCSI, "127.example.com:3260");
        offer(proposal());

        world.machine("node1").volume("web").backend(Filesystem.Backend.ISCSI, server);
        refuses(proposal(), "would break what it has mounted");
    }

    /** As an encrypted RBD volume that is mapped with rbd-nbd. */
    @ParameterizedTest
    @ValueSource(strings = {"nbd0", "ublkb3"})
    void aDiskThatAProcessServesMayLieUnderAnother(String disk) {
        frozenPluginBesideARunningPod();
        world.machine("node1").volume("web").in("web").over("sdb");
        offer(proposal());

        world.machine("node1").volume("web").over(disk);
        refuses(proposal(), "would break what it has mounted");
    }

    @Test
    void leavesAPluginThatItsDaemonSetWouldNotPutBack() {
        frozenPlugin();
        world.kubelet("node1").called("NodeStageVolume", "Unavailable");
        world.node("node1").tainted("unwedge.io/avoid-until", "PreferNoSchedule");
        Journal journal = begin(proposal());

        world.node("node1").tainted("maintenance", "NoSchedule");
        refuses(proposal(), "does not tolerate the taint maintenance");
        refuses(next(world, journal), "does not tolerate the taint maintenance");
    }

    private static PodVolume hostPath(String name, String path) {
        return new PodVolume.Inline(name, new VolumeSource("hostPath", "", path, "", "", false));
    }

    private static VolumeSource csi(String driver, String handle) {
        return new VolumeSource("csi", driver, handle, "", "", false);
    }

    private void registered(String... drivers) {
        world.with(seen -> seen.add(new CsiNode(
                World.meta(Kind.CSI_NODE, "node1"),
                Stream.of(drivers)
                        .map(name -> new CsiNode.Driver(name, "node1", null))
                        .toList())));
    }

    /** The answer to a finding about db-0 that blames this pod, whatever the rules would say. */
    private Proposal blaming(String pod, List<NodeName> nodes, String... volumes) {
        Finding plain = Scenes.finding(Cause.DRIVER_UNAVAILABLE, List.of(volumes), "db-0");
        return Scenes.propose(
                world,
                new Finding(
                        plain.cause(),
                        plain.confidence(),
                        null,
                        "",
                        nodes,
                        plain.volumes(),
                        plain.pods(),
                        List.of(),
                        List.of(),
                        List.of(),
                        List.of(),
                        List.of(ObjectRef.pod(World.NAMESPACE, pod))),
                SAFE_ONLY);
    }

    private Proposal blamingThePlugin(String... volumes) {
        return blaming("agent-node1", List.of(Scenes.NODE), volumes);
    }

    private void ebsClaimAndAFuseMount() {
        registered(EBS, World.SHARE_DRIVER);
        world.disk("db").source(csi(EBS, "vol-1"), "kubernetes.io/csi/" + EBS + "^vol-1");
        world.pod("db-0").uses("db").creatingOn("node1");
        world.machine("node1").volume("bucket").share("store").in("web");
    }

    @Test
    void judgesTheDriverOfTheEvictedPodAndNotThatOfTheFirstVolume() {
        ebsClaimAndAFuseMount();
        world.pod("db-0").volume(new PodVolume.Inline("bucket", csi(World.SHARE_DRIVER, "")));
        DriverSketch.plugin(world, "agent-node1", "node1", World.SHARE_DRIVER).notReady();

        refuses(blamingThePlugin(), "store:/bucket");
    }

    @Test
    void anotherDriversFailureRestartsNoPlugin() {
        DriverSketch.plugin(world, "node1");
        world.pod("db-0")
                .volume(new PodVolume.Inline("bait", csi("made-up.example.com", "")))
                .creatingOn("node1");

        refuses(blamingThePlugin(), "serves none of the volumes");
    }

    @Test
    void anotherDriversAttachRestartsNoController() {
        frozenAttacher();
        world.disk("db").attachedTo("node1");
        world.disk("logs")
                .source(csi(EBS, "vol-1"), "kubernetes.io/csi/" + EBS + "^vol-1")
                .attachingTo("node1", null);
        world.pod("db-0").uses("logs");
        assertThat(blaming(DriverSketch.CONTROLLER, List.of(), "db")).isEqualTo(Proposal.NOT_APPLICABLE);

        refuses(blaming(DriverSketch.CONTROLLER, List.of(), "logs", "db"), "cannot tell which");
    }

    @Test
    void judgesEveryDriverThatThePodServes() {
        ebsClaimAndAFuseMount();
        PodSketch plugin =
                DriverSketch.plugin(world, "agent-node1", "node1", EBS).notReady();
        offer(blamingThePlugin("db"));

        plugin.volume(hostPath("second", "/var/lib/kubelet/csi-plugins/" + World.SHARE_DRIVER + "/"));
        refuses(blamingThePlugin("db"), "store:/bucket");
    }

    @Test
    void refusesASocketDirectoryThatNamesNoDriver() {
        ebsClaimAndAFuseMount();
        DriverSketch.plugin(world, "agent-node1", "node1", EBS)
                .volume(hostPath("second", PLUGINS + "buckets"))
                .notReady();

        refuses(blamingThePlugin("db"), "socket directory buckets");
    }

    @ParameterizedTest
    @ValueSource(strings = {"csi-disk", "csi-diskplugin"})
    void aShortenedDirectoryHasEveryDriversMountsJudged(String directory) {
        DriverSketch.plugin(world, "agent-node1", "node1", directory).notReady();
        world.disk("db").attachedTo("node1");
        world.pod("db-0").uses("db").creatingOn("node1");
        assertThat(offer(blamingThePlugin("db")).plan().title()).contains(World.DRIVER);

        world.pod("web")
                .volume(new PodVolume.Inline("other", csi(World.SHARE_DRIVER, "")))
                .runningOn("node1");
        refuses(blamingThePlugin("db"), "would break any FUSE mount");

        world.machine("node1").volume("web").in("web");
        offer(blamingThePlugin("db"));
    }

    @Test
    void aShortenedDirectoryMayHideTheDriverOfAFuseMount() {
        ebsClaimAndAFuseMount();
        DriverSketch.plugin(world, "agent-node1", "node1", EBS)
                .volume(hostPath("second", PLUGINS + "csi-ebs"))
                .notReady();

        refuses(blamingThePlugin("db"), "store:/bucket");
    }

    @Test
    void refusesAPodThatRegistersMoreDriversThanItShows() {
        ebsClaimAndAFuseMount();
        DriverSketch.plugin(world, "agent-node1", "node1", EBS)
                .initializing("disk-registrar")
                .container("bucket-registrar")
                .notReady();

        refuses(blamingThePlugin("db"), "2 registrars");
    }

    @Test
    void evictsAReadyPluginOnlyOnceAnotherCallHasGoneUnanswered() {
        frozenPlugin();
        world.kubelet("node1").called("NodeStageVolume", "Unavailable");
        Journal journal = begin(proposal());
        waits(next(world, journal), "to go unanswered");

        world.kubelet("node1").called("NodeStageVolume", "Internal");
        waits(next(world, journal), "to go unanswered");

        world.kubelet("node1").called("NodeStageVolume", "DeadlineExceeded");
        assertThat(action(next(world, journal)).describe()).isEqualTo("evict pod shop/agent-node1");
    }

    @Test
    void aCallInFlightMayBeToAnyDriver() {
        frozenPlugin();
        world.kubelet("node1").counts(1, 0).busyIn("csi.(*csiDriverClient).NodeStageVolume", Duration.ofMinutes(1));
        Journal journal = begin(blamingThePlugin("db"));
        unanswered(EBS, 9, Duration.ZERO);

        waits(next(world, journal), "to go unanswered");
    }

    private void unanswered(String driver, long calls, Duration ago) {
        world.with(seen -> seen.add(new KubeletMetrics(
                new NodeSample.Taken(Scenes.NODE, World.ago(ago), "node1 kubelet"),
                World.ago(Duration.ofDays(1)),
                Map.of(),
                Map.of(),
                List.of(),
                List.of(new KubeletMetrics.Tally(driver, "NodeStageVolume", "Unavailable", calls)),
                0,
                0)));
    }

    @Test
    void aRiseSinceAnOldSampleShowsNothingOfNow() {
        frozenPlugin();
        unanswered(World.DRIVER, 1, Duration.ofHours(1));
        Journal journal = begin(blamingThePlugin("db"));
        unanswered(World.DRIVER, 2, Duration.ZERO);

        refuses(next(world, journal), "was not seen to fail");
    }

    @Test
    void leavesAPluginThatHasRecoveredSinceThePlan() {
        frozenPlugin();
        world.kubelet("node1").called("NodeStageVolume", "Unavailable");
        world.add(new CsiDriver(World.meta(Kind.CSI_DRIVER, World.DRIVER), true, ""));
        registered();
        Journal journal = begin(blamingThePlugin("db"));
        registered(World.DRIVER);

        refuses(next(world, journal), "Ready and registered again");
    }

    @Test
    void namesWhatGoesWithThePodButForSocketsAndTheKubeletsDirectories() {
        frozenAttacher();
        world.pod(DriverSketch.CONTROLLER)
                .volume(new PodVolume.EmptyDir("cache", false))
                .volume(hostPath("state", "/var/lib/driver"))
                .volume(hostPath("root", "/var/lib/kubelet/"))
                .volume(hostPath("pods", "/var/lib/k0s/kubelet/pods"))
                .volume(hostPath("own", PLUGINS + World.DRIVER));

        assertThat(Scenes.notes(offer(proposal()).plan()))
                .filteredOn(note -> note.startsWith("pod "))
                .satisfiesExactly(
                        note -> assertThat(note).contains("emptyDir cache"),
                        note -> assertThat(note).contains("hostPath /var/lib/driver"));
    }

    @Test
    void theControllerIsNeverOfferedIt() {
        offer(frozenAttacher());
        List<Finding> shares = IncidentKey.split(
                        world.diagnose().findings(), Set.of(ObjectRef.pod(World.NAMESPACE, "db-0")))
                .values()
                .iterator()
                .next();

        assertThat(shares)
                .singleElement()
                .satisfies(share ->
                        assertThat(Scenes.propose(world, share, SAFE_ONLY)).isEqualTo(Proposal.NOT_APPLICABLE));
    }
}
