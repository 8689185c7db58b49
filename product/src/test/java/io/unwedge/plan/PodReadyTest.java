package io.unwedge.plan;

import static io.unwedge.plan.Scenes.MINUTES;
import static io.unwedge.plan.Scenes.NODE_OFF;
import static io.unwedge.plan.Scenes.ask;
import static io.unwedge.plan.Scenes.deadNode;
import static io.unwedge.plan.Scenes.holds;
import static io.unwedge.plan.Scenes.offer;
import static io.unwedge.plan.Scenes.propose;
import static io.unwedge.plan.Scenes.refuses;
import static io.unwedge.plan.Scenes.waits;
import static org.assertj.core.api.Assertions.assertThat;

import io.unwedge.cause.Cause;
import io.unwedge.fixture.PodSketch;
import io.unwedge.fixture.World;
import io.unwedge.plan.guard.Replaced;
import io.unwedge.snapshot.Kind;
import io.unwedge.snapshot.Selector;
import io.unwedge.snapshot.Workload;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** When a replacement counts as Ready, and which pod is the replacement. */
class PodReadyTest {
    private final World world = new World();
    private Plan plan = failOver(deadNode());

    private static Plan failOver(World before) {
        return offer(propose(before, Cause.NODE_DOWN_HOLDING_VOLUME, NODE_OFF, "db-0"))
                .plan();
    }

    private PodSketch replacement() {
        return world.pod("db-0").ofStatefulSet("db");
    }

    private GuardResult verdict() {
        return ask(world, snapshot -> Replaced.check(snapshot, plan));
    }

    private void wants(Kind kind, String name, int replicas) {
        world.add(new Workload(World.meta(kind, name), replicas, 0, Selector.EVERYTHING, "", null, null));
    }

    @Test
    void saysThatTheVolumeMovedAndWhatThePodWaitsFor() {
        replacement().unschedulable("no room");
        waits(verdict(), "to be scheduled (no room); the volumes have moved off node1");
        replacement().creatingOn("node2");
        waits(ask(world, snapshot -> Replaced.mounted(snapshot, plan)), "to start on node2");
        replacement().waiting("ImagePullBackOff", "");
        waits(verdict(), "have moved to node2 and are mounted, but container main cannot get its image");
        holds(ask(world, snapshot -> Replaced.mounted(snapshot, plan)));
        replacement().waiting("CreateContainerConfigError", "");
        waits(verdict(), "has not started (CreateContainerConfigError)");
        replacement().runningOn("node2").notReady();
        waits(verdict(), "a readiness or startup probe");
        replacement().waiting("CrashLoopBackOff", "").restarted(2);
        waits(verdict(), "container main keeps crashing (restarts: 2)");
        replacement().initializing("sidecar").initializing("migrate");
        waits(verdict(), "init container migrate has not finished");
    }

    @Test
    void beingReadyBetweenTwoCrashesIsNotEnough() {
        world.node("node2").leaseAged(Duration.ZERO);
        replacement().runningOn("node2").readyFor(Duration.ofSeconds(11));
        waits(verdict(), "has not stayed Ready for 12 s");
        replacement().readyFor(Duration.ofSeconds(12));
        holds(verdict());
        replacement().restarted(1);
        waits(verdict(), "has crashed (restarts: 1)");
        replacement().readyFor(Duration.ofSeconds(45));
        holds(verdict());
    }

    @Test
    void onlyALongCrashLoopEndsTheWaitEarly() {
        replacement().runningOn("node2").waiting("CrashLoopBackOff", "").restarted(4);
        assertThat(((GuardResult.Wait) verdict()).futile()).isFalse();
        replacement().restarted(5);
        assertThat(((GuardResult.Wait) verdict()).futile()).isTrue();
        replacement().runningOn("node2").notReady();
        assertThat(((GuardResult.Wait) verdict()).futile()).isFalse();
    }

    @Test
    void aNodesClockNeitherShortensNorLengthensTheWait() {
        world.node("node2").leaseAged(MINUTES).leaseWritten(Duration.ZERO);
        replacement().runningOn("node2").readyFor(MINUTES.plusSeconds(1));
        waits(verdict(), "has not stayed Ready");

        world.node("node2").leaseAged(MINUTES.negated());
        replacement().readyFor(MINUTES.negated().plusSeconds(12));
        holds(verdict());
    }

    @Test
    void norDoesAClockThatJumpsAsAnOldPodStarts() {
        world.node("node2").leaseAged(Duration.ZERO).leaseWritten(Duration.ZERO);
        replacement().runningOn("node2").readyFor(MINUTES).statusWritten(Duration.ofSeconds(1));
        waits(verdict(), "has not stayed Ready");
        replacement().statusWritten(Duration.ofSeconds(12));
        holds(verdict());
    }

    @Test
    void aNodeWhoseClockIsAheadMustHaveLivedThroughTheWaitToo() {
        Plan.Draft earlier = new Plan.Draft();
        earlier.pods.addAll(plan.pods());
        earlier.replacements.addAll(plan.replacements());
        plan = earlier.plan(plan.procedure(), plan.cause(), plan.title(), World.NOW.minus(MINUTES), plan.nodes());
        world.node("node2").leaseAged(MINUTES.negated()).leaseWritten(Duration.ofSeconds(9));
        replacement().runningOn("node2").readyFor(MINUTES).statusWritten(Duration.ofSeconds(12));
        waits(verdict(), "has not stayed Ready");
        world.node("node2").leaseWritten(Duration.ZERO);
        holds(verdict());
    }

    @Test
    void theReadyConditionOfAPodOnADeadNodeIsOutOfDate() {
        replacement().runningOn("node2").readyFor(Duration.ofSeconds(20));
        world.node("node2").leaseAged(Duration.ofSeconds(9));
        waits(verdict(), "has not stayed Ready");
        world.node("node2").leaseAged(Duration.ofSeconds(8));
        holds(verdict());
        world.node("node2").leaseAged(Duration.ofSeconds(40));
        waits(verdict(), "node2 has stopped renewing its lease");
        world.node("node2").unreachable(MINUTES);
        waits(verdict(), "node2 is not Ready");
        world.unseen(Kind.LEASE);
        refuses(verdict(), "cannot read");
    }

    @Test
    void aStatefulSetsOtherPodsNeitherStandInNorHoldItUp() {
        wants(Kind.STATEFUL_SET, "db", 2);
        world.pod("db-1").ofStatefulSet("db").aged(Duration.ZERO).runningOn("node3");
        waits(verdict(), "to create a replacement");
        replacement().runningOn("node2").notReady();
        waits(verdict(), "pod shop/db-0 to be Ready");

        replacement().runningOn("node2");
        world.pod("db-1").waiting("CrashLoopBackOff", "");
        holds(verdict());
    }

    @Test
    void norDoADeploymentsOtherPods() {
        World before = deadNode();
        before.pod("db-0").ofDeployment("app", "a");
        before.pod("older").ofDeployment("app", "a").creatingOn("node3");
        plan = failOver(before);
        wants(Kind.REPLICA_SET, "app-a", 2);
        world.pod("older").ofDeployment("app", "a").runningOn("node3");
        waits(verdict(), "to create a replacement");
        world.pod("new")
                .ofDeployment("app", "a")
                .aged(Duration.ZERO)
                .runningOn("node2")
                .notReady();
        world.pod("added").ofDeployment("app", "a").aged(Duration.ZERO).runningOn("node3");
        waits(verdict(), "pod shop/new to be Ready");

        world.pod("new").runningOn("node2");
        world.pod("older").notReady();
        waits(verdict(), "has not stayed Ready for 12 s yet");
        world.pod("new").aged(Duration.ofSeconds(12));
        world.pod("added").aged(Duration.ofSeconds(12));
        holds(verdict());
    }
}
