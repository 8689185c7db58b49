package io.unwedge.plan;

import static io.unwedge.plan.Repairs.verified;
import static io.unwedge.plan.Scenes.MINUTES;
import static io.unwedge.plan.Scenes.NODE;
import static io.unwedge.plan.Scenes.NODE_OFF;
import static io.unwedge.plan.Scenes.ask;
import static io.unwedge.plan.Scenes.deadNode;
import static io.unwedge.plan.Scenes.holds;
import static io.unwedge.plan.Scenes.job;
import static io.unwedge.plan.Scenes.offer;
import static io.unwedge.plan.Scenes.pod;
import static io.unwedge.plan.Scenes.propose;
import static io.unwedge.plan.Scenes.refuses;
import static io.unwedge.plan.Scenes.waits;
import static org.assertj.core.api.Assertions.assertThat;

import io.unwedge.cause.Cause;
import io.unwedge.fixture.MetaSketch;
import io.unwedge.fixture.World;
import io.unwedge.plan.guard.Detached;
import io.unwedge.plan.guard.Replaced;
import io.unwedge.snapshot.Kind;
import io.unwedge.snapshot.Meta;
import io.unwedge.snapshot.Selector;
import io.unwedge.snapshot.Workload;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Fixed means that the pods run and that the old attachment is gone. */
class VerificationTest {
    private static GuardResult detached(World world, PlannedVolume volume) {
        return ask(world, snapshot -> Detached.check(snapshot, NODE, List.of(volume)));
    }

    private static GuardResult replaced(World world, Plan plan) {
        return ask(world, snapshot -> Replaced.check(snapshot, plan));
    }

    @Test
    void anAttachmentMustBeGoneAndNotMerelyDeleted() {
        World world = deadNode();
        PlannedVolume volume = ask(world, Scenes::disk);
        waits(detached(world, volume), "still lists it as in use");
        world.disk("db").releasedBy("node1");
        waits(detached(world, volume), "kube-controller-manager may have stopped receiving updates");
        world.disk("db").detachingFrom("node1", MINUTES, "the disk is busy");
        waits(detached(world, volume), "the disk is busy");
        refuses(detached(new World().unseen(Kind.ATTACHMENT), volume), "cannot read");
        holds(detached(new World(), volume));
    }

    @Test
    void aVolumeWithoutAnAttachmentMustLeaveTheNodesList() {
        World world = new World();
        world.disk("db").iscsi().attachedTo("node1");
        PlannedVolume volume = ask(world, Scenes::disk);
        waits(detached(world, volume), "to be detached");
        holds(detached(new World(), volume));
    }

    @Test
    void aReplacementMustRun() {
        World world = deadNode();
        Plan plan = offer(propose(world, Cause.NODE_DOWN_HOLDING_VOLUME, NODE_OFF, "db-0"))
                .plan();
        world.pod("db-0").terminating(MINUTES);
        waits(replaced(world, plan), "kube-controller-manager may have stopped receiving updates");
        world.pod("db-1").ofStatefulSet("db").creatingOn("node2");
        waits(replaced(world, plan), "to start on node2");
        world.pod("db-1").runningOn("node2");
        holds(replaced(world, plan));
    }

    @Test
    void aWaitingPodThatIsDeletedHasNotRun() {
        World world = new World();
        world.disk("db").attachedTo("node1");
        world.pod("app-1").uses("db").ofDeployment("app", "a").creatingOn("node2");
        Plan.Draft draft = new Plan.Draft();
        draft.waiting.add(PlannedPod.of(pod(world.snapshot(), "app-1"), List.of(Risk.SAFE)));
        Plan plan = draft.plan("any", Cause.STALE_ATTACHMENT, "", World.NOW, List.of(NODE));
        world.pod("app-1").terminating(Duration.ZERO);
        world.pod("app-2").uses("db").ofDeployment("app", "a").creatingOn("node2");
        waits(replaced(world, plan), "pod shop/app-2 to start");
        world.pod("app-2").runningOn("node2");
        holds(replaced(world, plan));
    }

    private static Plan failOver(World world) {
        return offer(propose(world, Cause.NODE_DOWN_HOLDING_VOLUME, NODE_OFF, "db-0"))
                .plan();
    }

    @Test
    void aSiblingThatRanAllAlongIsNoReplacementUnlessFewerAreWantedNow() {
        World world = deadNode();
        world.pod("db-1").ofStatefulSet("db").runningOn("node2");
        Plan plan = failOver(world);
        world.pod("db-0").terminating(MINUTES);
        holds(replaced(world, plan));

        world.add(new Workload(World.meta(Kind.STATEFUL_SET, "db"), 2, 0, Selector.EVERYTHING, "", null, null));
        waits(replaced(world, plan), "to create a replacement");
        world.pod("db-2").ofStatefulSet("db").unschedulable("no room");
        waits(replaced(world, plan), "to be scheduled (no room)");
    }

    @Test
    void aStrimziBrokerIsReplacedOnlyByItsNamesake() {
        World world = deadNode();
        world.pod("db-0").meta().ownedBy("StrimziPodSet", "db");
        world.pod("db-0").terminating(MINUTES);
        world.pod("db-1").creatingOn("node2").meta().ownedBy("StrimziPodSet", "db");
        Plan plan = failOver(world);
        world.pod("db-1").runningOn("node2");
        waits(replaced(world, plan), "for strimzipodset/shop/db to create a replacement");
        World later = new World();
        later.pod("db-0").runningOn("node2").meta().ownedBy("StrimziPodSet", "db");
        holds(replaced(later, plan));
    }

    @Test
    void aDeletedOwnerNeedsNoReplacementAndAJobThatEndedHasNone() {
        assertThat(verified(replaced(new World(), failOver(deadNode()))))
                .contains("statefulset/shop/db has been deleted");

        World world = deadNode();
        world.pod("db-0").ofJob("batch", 1);
        Plan plan = failOver(world);
        World later = new World().add(job(new Workload.Retries(1, false, 0, false, false, true, false)));
        waits(replaced(later, plan), "for a pod of job/shop/batch to complete: the Job has ended or was suspended");
        assertThat(((GuardResult.Wait) replaced(later, plan)).futile()).isTrue();
        later.pod("db-1").ofJob("batch", 1).runningOn("node2").finished();
        assertThat(verified(replaced(later, plan))).contains("has completed on node2");
    }

    @Test
    void anOwnerThatCannotBeReadIsNotOneThatIsDeleted() {
        Plan plan = failOver(deadNode());
        refuses(replaced(new World().unseen(Kind.STATEFUL_SET), plan), "cannot read");

        Meta leaving = new MetaSketch(Kind.STATEFUL_SET, "db")
                .deleted(MINUTES, Duration.ZERO)
                .build();
        holds(replaced(new World().add(new Workload(leaving, 1, 0, Selector.EVERYTHING, "", null, null)), plan));
    }

    @Test
    void aJobNeedsItsReplacementHoweverManyOfItsPodsHaveCompleted() {
        World world = deadNode();
        world.pod("db-0").ofJob("batch", 1);
        world.pod("done").ofJob("batch", 1).runningOn("node2").finished();
        Plan plan = failOver(world);
        world.pod("db-0").terminating(MINUTES);
        world.pod("db-1").ofJob("batch", 1);

        assertThat(((GuardResult.Wait) replaced(world, plan)).reason()).isEqualTo("for pod shop/db-1 to be scheduled");
    }

    @Test
    void aPodWaitsForTheNodeThatKarpenterWillLaunch() {
        Plan plan = failOver(deadNode());
        World later = new World();
        later.node("node1").meta().label("karpenter.sh/nodepool", "default");
        later.pod("db-0").ofStatefulSet("db").turnedDown("no room").meta().aged(Duration.ofMinutes(4));
        waits(replaced(later, plan), "to be scheduled (no room)");

        later.pod("db-0").meta().aged(Duration.ofMinutes(5));
        waits(replaced(later, plan), "has no node to go to");
    }

    @Test
    void noPodIsGivenUpOnWhileAnotherIsOnItsWay() {
        World world = deadNode();
        world.disk("web").attachedTo("node1");
        world.pod("web-0").uses("web").ofStatefulSet("web").runningOn("node1");
        Plan plan = failOver(world);
        World later = new World();
        later.pod("db-0").ofStatefulSet("db").turnedDown("no room");
        later.pod("web-0").ofStatefulSet("web").creatingOn("node2");

        GuardResult.Wait starting = (GuardResult.Wait) replaced(later, plan);
        assertThat(starting.outlook()).isEqualTo(GuardResult.Wait.Outlook.EXPECTED);
        assertThat(starting.pods())
                .extracting(PodState::text)
                .containsExactly(
                        "pod shop/db-0 has no node to go to (no room)",
                        "waiting for pod shop/web-0 to start on node2; the volumes have moved off node1");

        later.pod("web-0").runningOn("node2");
        GuardResult.Wait ended = (GuardResult.Wait) replaced(later, plan);
        assertThat(ended.outlook()).isEqualTo(GuardResult.Wait.Outlook.UNPLACED);
        assertThat(ended.pods()).extracting(PodState::done).containsExactly(false, true);

        later.pod("db-0").meta().aged(Duration.ofSeconds(59));
        waits(replaced(later, plan), "for pod shop/db-0 to be scheduled (no room)");
    }
}
