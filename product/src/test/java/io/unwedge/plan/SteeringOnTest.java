package io.unwedge.plan;

import static io.unwedge.plan.Repairs.ANY_RISK;
import static io.unwedge.plan.Scenes.MINUTES;
import static io.unwedge.plan.Scenes.SAFE_ONLY;
import static io.unwedge.plan.Scenes.action;
import static io.unwedge.plan.Scenes.begin;
import static io.unwedge.plan.Scenes.creditedJob;
import static io.unwedge.plan.Scenes.done;
import static io.unwedge.plan.Scenes.holds;
import static io.unwedge.plan.Scenes.next;
import static io.unwedge.plan.Scenes.pod;
import static io.unwedge.plan.Scenes.propose;
import static io.unwedge.plan.Scenes.refuses;
import static io.unwedge.plan.Scenes.steerable;
import static io.unwedge.plan.Scenes.waits;
import static io.unwedge.plan.Scenes.windDown;
import static org.assertj.core.api.Assertions.assertThat;

import io.unwedge.cause.Cause;
import io.unwedge.diagnose.Scope;
import io.unwedge.fixture.DriverSketch;
import io.unwedge.fixture.World;
import io.unwedge.snapshot.AccessMode;
import io.unwedge.snapshot.NodeName;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What steering does once the first pod has been evicted. */
class SteeringOnTest {
    private static final Duration PATIENCE = Scope.EVERYTHING.stuckAfter();
    private static final String HARD = SteeringTaints.hard("r1").key();

    private World world = steerable();
    private Journal journal = begin(propose(world, Cause.ATTACH_HUNG, SAFE_ONLY, "batch-1"));

    /** The old pod and its attachment are gone, and the attach for its replacement hangs on node2. */
    private void replaced() {
        world = new World();
        world.node("node1").tainted(HARD, "NoSchedule");
        world.disk("db").attachingTo("node2", null);
        world.pod("batch-2").uses("db").ofJob("batch", 1).aged(Duration.ZERO).creatingOn("node2");
        world.kubelet("node2").counts(1, 0);
    }

    private void did(Action action, Duration ago) {
        journal = done(journal, action, ago);
    }

    private void steeredFrom(String name) {
        world.node(name).tainted(HARD, "NoSchedule");
        did(
                new Action.Retaint(
                        world.snapshot().node(new NodeName(name)).orElseThrow(),
                        List.of(SteeringTaints.hard("r1")),
                        List.of()),
                Duration.ZERO);
    }

    private String due() {
        return action(next(world, journal)).describe();
    }

    private void beginExperiment() {
        journal = begin(propose(world, world.diagnose().findings().get(0), SAFE_ONLY));
    }

    @Test
    void anExperimentMarksItsNodeOnlyOnceTheAttachHasSucceededElsewhere() {
        beginExperiment();
        replaced();
        assertThat(action(windDown(world, journal)).describe()).isEqualTo("remove Unwedge's taints from node1");

        world.pod("batch-2").runningOn("node1");
        assertThat(action(windDown(world, journal)).describe()).isEqualTo("remove Unwedge's taints from node1");

        world.pod("batch-2").runningOn("node2");
        assertThat(due()).isEqualTo("leave only an expiring PreferNoSchedule taint on node1");
    }

    @Test
    void theTaintIsOneThatTheAutoscalerIgnoresAndAnEarlierReleasesIsStillLifted() {
        assertThat(HARD).startsWith("status-taint.cluster-autoscaler.kubernetes.io/");
        world.node("node1").tainted("steer.unwedge.io/r1", "NoSchedule");

        assertThat(action(windDown(world, journal)).command()).contains("steer.unwedge.io/r1-");
    }

    @Test
    void anExperimentEndsWhenTheDriverDoesNotAnswerTheWithdrawalEither() {
        beginExperiment();
        replaced();
        DriverSketch.takenUp(world, "db", "node1", false, DriverSketch.TIMED_OUT);

        refuses(next(world, journal), "nothing shows that node1 is at fault");
    }

    @Test
    void aReplacementGetsItsTimeBeforeItsNodeIsBlamed() {
        replaced();
        Action note = action(next(world, journal));
        assertThat(note).isInstanceOf(Action.Note.class);
        did(note, PATIENCE.minusSeconds(1));
        waits(next(world, journal), "to start on node2");
        did(note, PATIENCE);
        assertThat(due()).isEqualTo("taint node2 NoSchedule, to keep new pods off it for now");
        steeredFrom("node2");
        assertThat(due()).isEqualTo("raise the backoffLimit of job/shop/batch to 2");
        world.node("node3").tainted(SteeringTaints.soft(World.NOW));
        world.disk("other").attachingTo("node3", null);
        refuses(next(world, journal), "no other node can run");
        assertThat(Repairs.remedies(next(world, journal)))
                .contains("unwedge undo node/node3")
                .doesNotContain("node2");
    }

    @Test
    void aReplacementsMountGetsItsTimeHoweverLateTheAttachWasAskedFor() {
        replaced();
        did(action(next(world, journal)), PATIENCE);
        world.kubelet("node2")
                .busyIn("csi.(*csiAttacher).MountDevice", Duration.ZERO)
                .counts(1, 0);
        world.disk("db").attachedTo("node2", PATIENCE.minusSeconds(1));
        waits(next(world, journal), "to start on node2");
        world.disk("db").attachedTo("node2", PATIENCE);
        assertThat(due()).isEqualTo("taint node2 NoSchedule, to keep new pods off it for now");
    }

    @Test
    void aReplacementWhoseAttachFailsIsOnlyWaitedFor() {
        replaced();
        did(action(next(world, journal)), PATIENCE);
        world.disk("db").attachingTo("node2", "no such disk");
        waits(next(world, journal), "to start on node2");
    }

    @Test
    void anOlderSiblingIsNoReplacement() {
        replaced();
        world.pod("batch-2").aged(Duration.ofSeconds(1));
        world.pod("stranger").uses("db").ofJob("other", 0).aged(Duration.ZERO).creatingOn("node2");
        waits(next(world, journal), "to start on node2");
    }

    @Test
    void aStatefulSetsReplacementKeepsItsName() {
        world.pod("batch-1").ofStatefulSet("batch");
        journal = begin(propose(world, Cause.ATTACH_HUNG, SAFE_ONLY, "batch-1"));
        replaced();
        world.pod("batch-2").ofStatefulSet("batch");
        waits(next(world, journal), "to start on node2");
    }

    @Test
    void itStopsAfterFiveFurtherNodes() {
        replaced();
        did(action(next(world, journal)), PATIENCE);
        List.of("a", "b", "c", "d").forEach(this::steeredFrom);
        assertThat(due()).isEqualTo("taint node2 NoSchedule, to keep new pods off it for now");
        steeredFrom("e");
        refuses(next(world, journal), "the volume has hung on 7 nodes in a row");
    }

    @Test
    void aCallThatKeepsTheVolumeIsWaitedForAndThenNamed() {
        Action evict = new Action.Evict(pod(world.snapshot(), "batch-1"));
        replaced();
        world.disk("db").attachedTo("node1");
        did(evict, Duration.ofSeconds(150));
        waits(next(world, journal), "to be detached from node1");
        did(evict, Duration.ofSeconds(151));
        refuses(next(world, journal), "node1 still has the volume in use because its mount call hangs");
        world.disk("db").releasedBy("node1");
        waits(next(world, journal), "to be detached from node1");
    }

    @Test
    void theTaintIsSoftenedOnceThePodRunsAndTheOldAttachmentMustStillGo() {
        replaced();
        world.pod("batch-2").runningOn("node2");
        assertThat(due()).isEqualTo("leave only an expiring PreferNoSchedule taint on node1");
        assertThat(action(windDown(world, journal)).describe()).isEqualTo(due());
        world = new World();
        world.pod("batch-2").ofJob("batch", 1).runningOn("node2");
        holds(next(world, journal));
        world.disk("db").detachingFrom("node1", MINUTES, null);
        waits(next(world, journal), "to be detached from node1");
    }

    @Test
    void aPodWhoseNodeIsDeletedOrWhoseCallHasReturnedIsNotMoved() {
        world.disk("db").attachedTo("node1");
        world.kubelet("node1").idle().counts(1, 0);
        refuses(next(world, journal), "shows no hung attach or mount call");
        world.node("node1").deleted();
        refuses(next(world, journal), "has been deleted");
    }

    @Test
    void aKubeletWhoseCallHangsMustHear() {
        world.disk("db").attachedTo("node1");
        world.kubelet("node1").busyIn("csi.(*csiAttacher).MountDevice", MINUTES).counts(1, 0);
        Action probe = action(next(world, journal));
        assertThat(probe).isInstanceOf(Action.Probe.class);
        did(probe, MINUTES);
        assertThat(due()).isEqualTo("taint node1 NoSchedule, to keep new pods off it for now");
        world.node("node1").osImage("Linux (unwedge probe)");
        refuses(next(world, journal), "its kubelet has also stopped receiving updates");
        assertThat(action(windDown(world, journal)).verb()).isEqualTo(Action.Probe.CLEAR);
    }

    @Test
    void aRetryIsTakenBackOnlyForAPodThatStays() {
        steeredFrom("node1");
        did(action(next(world, journal)), Duration.ZERO);
        assertThat(action(windDown(world, journal))).isInstanceOf(Action.Retaint.class);
        world.add(creditedJob(World.uidOf("batch-1").value()));
        assertThat(action(windDown(world, journal)).describe())
                .isEqualTo("lower the backoffLimit of job/shop/batch to 1");
        world.pod("batch-1").terminating(Duration.ZERO);
        assertThat(action(windDown(world, journal))).isInstanceOf(Action.Retaint.class);
    }

    @Test
    void aPodWithoutAReplacementIsNotDoneWhileItAndItsAttachmentAreThere() {
        world.pod("bare").uses("db").creatingOn("node1");
        world.pod("batch-1").finished();
        journal = begin(propose(world, Cause.ATTACH_HUNG, ANY_RISK, "bare"));
        world.pod("bare").terminating(Duration.ZERO);
        waits(next(world, journal), "to finish deleting pod shop/bare");
        world.pod("bare").finished();
        waits(next(world, journal), "to be detached");
    }

    @Test
    void aReplacementMayBeUnscheduledOrRunOnTheOldNodeAfterAll() {
        world = new World();
        world.disk("db").attachedTo("node1");
        world.pod("batch-2").uses("db").ofJob("batch", 1).aged(Duration.ZERO);
        waits(next(world, journal), "to be scheduled");
        world.pod("batch-2").runningOn("node1").aged(Duration.ofSeconds(12));
        holds(next(world, journal));
    }

    @Test
    void anAttachToAnotherNodeBuysTheReplacementNoTime() {
        replaced();
        did(action(next(world, journal)), PATIENCE);
        world.disk("shared").mode(AccessMode.READ_WRITE_MANY).attachedTo("node3", Duration.ZERO);
        world.pod("batch-2").uses("shared");

        assertThat(due()).isEqualTo("taint node2 NoSchedule, to keep new pods off it for now");
    }

    @Test
    void warnsAgainstAKubeletRestartOnlyWhileACallMayHangOnTheNode() {
        String warning = "do not restart the kubelet of node1 while the call hangs";
        assertThat(journal.plan().notes()).noneMatch(note -> note.text().contains(warning));
        world.disk("db").attachedTo("node1");
        world.kubelet("node1").busyIn("csi.(*csiAttacher).MountDevice", MINUTES).counts(1, 0);
        journal = begin(propose(world, Cause.MOUNT_HUNG, SAFE_ONLY, "batch-1"));
        assertThat(journal.plan().notes()).anyMatch(note -> note.text().contains(warning));
        Action evict = new Action.Evict(pod(world.snapshot(), "batch-1"));
        world.node("node2").tainted("dedicated", "NoSchedule");
        world.node("node3").tainted("dedicated", "NoSchedule");
        refuses(propose(world, Cause.MOUNT_HUNG, SAFE_ONLY, "batch-1"), warning);

        replaced();
        world.disk("db").attachedTo("node1");
        waits(next(world, journal), warning);
        did(evict, Duration.ofSeconds(151));
        refuses(next(world, journal), warning);
        world.disk("db").releasedBy("node1");
        assertThat(((GuardResult.Wait) next(world, journal)).reason()).doesNotContain(warning);
    }
}
