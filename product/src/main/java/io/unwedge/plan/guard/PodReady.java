package io.unwedge.plan.guard;

import io.unwedge.plan.GuardResult;
import io.unwedge.snapshot.Condition;
import io.unwedge.snapshot.Lease;
import io.unwedge.snapshot.Node;
import io.unwedge.snapshot.NodeName;
import io.unwedge.snapshot.Pod;
import io.unwedge.snapshot.Snapshot;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A pod has completed, or is Ready and has stayed so on a node that is alive.
 *
 * <p>The Ready condition alone proves too little. A container without a readiness probe is Ready between any two crashes, and the pods
 * of a dead node stay Ready until the node controller gives up on it.
 */
public final class PodReady {
    /** A read may be ten seconds old, and the times in a status are rounded down to whole seconds. */
    private static final Duration STEADY = Duration.ofSeconds(12);

    private static final Duration STEADY_AFTER_RESTART = Duration.ofSeconds(45);

    /** The kubelet's back-off spreads these over more than two minutes, in which whatever the pod depends on can come up too. */
    private static final int MOST_RESTARTS = 5;

    /** A kubelet gives these reasons before it has tried to create the container. */
    private static final Set<String> NOT_TRIED = Set.of("", "ContainerCreating", "PodInitializing");

    private PodReady() {}

    /** A kubelet creates no sandbox and no container until all of a pod's volumes are mounted. */
    public static boolean hasMounted(Pod pod) {
        return pod.everRan()
                || Condition.find(pod.conditions(), "PodReadyToStartContainers")
                        .filter(Condition::holds)
                        .isPresent()
                || pod.containers().stream().anyMatch(container -> !NOT_TRIED.contains(container.reason()));
    }

    /**
     * @param moved whether the recovery took the pod's volumes from another node
     * @param planned when the recovery's plan was made
     */
    static GuardResult check(Snapshot snapshot, Pod pod, boolean moved, Instant planned) {
        String name = pod.label();
        NodeName node = pod.node();
        if (pod.phase() == Pod.Phase.SUCCEEDED) {
            return GuardResult.proven(pod.ref(), name + " has completed on " + node);
        }
        if (node == null || !hasMounted(pod)) {
            return notStarted(pod);
        }
        String waiting = "for " + name + " to be Ready: its volumes "
                + (moved ? "have moved to " + node + " and are mounted" : "are mounted on " + node) + ", but ";
        return obstacle(pod)
                .<GuardResult>map(obstacle -> new GuardResult.Wait(waiting + obstacle, isInCrashLoop(pod)))
                .orElseGet(() -> GuardResult.all(
                        () -> SnapshotCovers.lease(snapshot, node),
                        () -> unsteady(snapshot, pod, node, planned)
                                .<GuardResult>map(doubt -> new GuardResult.Wait(waiting + doubt))
                                .orElse(GuardResult.proven(pod.ref(), name + " runs on " + node + " and is Ready"))));
    }

    private static boolean isInCrashLoop(Pod pod) {
        return pod.containers().stream()
                .anyMatch(container -> container.restarts() >= MOST_RESTARTS && container.state() != Pod.State.RUNNING);
    }

    static GuardResult.Wait notStarted(Pod pod) {
        return new GuardResult.Wait("for " + pod.label()
                + (pod.node() == null
                        ? " to be scheduled" + messageOf(pod, "PodScheduled")
                        : " to start on " + pod.node()));
    }

    private static Optional<String> obstacle(Pod pod) {
        if (pod.phase() == Pod.Phase.FAILED) {
            return Optional.of("it has failed");
        }
        // A sidecar is an init container that goes on running, so the last one that was started is the one that holds
        // the rest up.
        boolean initializing = pod.containers().stream()
                .anyMatch(container -> !container.init() && container.reason().equals("PodInitializing"));
        Optional<Pod.Container> init = pod.containers().stream()
                .filter(container -> initializing && container.init())
                .filter(container -> container.state() == Pod.State.RUNNING
                        || !(NOT_TRIED.contains(container.reason())
                                || container.reason().equals("Completed")))
                .reduce((earlier, later) -> later);
        return init.or(() -> pod.containers().stream()
                        .filter(container -> !container.init() && container.state() != Pod.State.RUNNING)
                        .filter(container -> !isDone(pod, container))
                        .findFirst())
                .map(PodReady::describe)
                .or(() -> pod.ready() || pod.containers().stream().anyMatch(container -> isDone(pod, container))
                        ? Optional.empty()
                        : Optional.of("a readiness or startup probe, or a readiness gate, has not passed"
                                + messageOf(pod, "Ready")))
                .or(() -> pod.ready() ? Optional.empty() : Optional.of("it has not completed yet"));
    }

    private static boolean isDone(Pod pod, Pod.Container container) {
        return !container.init()
                && pod.restartPolicy() != Pod.RestartPolicy.ALWAYS
                && container.reason().equals("Completed");
    }

    private static String describe(Pod.Container container) {
        String name = (container.init() ? "init container " : "container ") + container.name();
        String reason = container.reason();
        if (reason.contains("Image")) {
            return name + " cannot get its image (" + reason + ")";
        }
        if (container.restarts() > 0
                || container.state() == Pod.State.TERMINATED
                || reason.equals("CrashLoopBackOff")) {
            return name
                    + (container.restarts() == 0
                            ? " has crashed"
                            : " keeps crashing (restarts: " + container.restarts() + ")")
                    + "; see its log";
        }
        if (container.state() == Pod.State.RUNNING) {
            return name + " has not finished";
        }
        return name + " has not started" + (reason.isEmpty() ? "" : " (" + reason + ")");
    }

    /** The pod's times and the lease's renewal are all on the node's clock, so it does not matter if that is wrong. */
    private static Optional<String> unsteady(Snapshot snapshot, Pod pod, NodeName node, Instant planned) {
        Lease lease = snapshot.leaseOf(node).orElse(null);
        Instant renewed = lease == null ? null : lease.renewed();
        if (lease == null
                || renewed == null
                || snapshot.node(node).filter(Node::ready).isEmpty()) {
            return Optional.of(node + " is not Ready, so the pod's status is out of date");
        }
        Duration silence = Duration.between(Objects.requireNonNullElse(lease.written(), renewed), snapshot.now());
        // A replacement may have been Ready before the plan, on a node that has died since and whose lease has yet to
        // run out.
        boolean silentSinceBefore = lease.written() != null
                && lease.written().plus(NodeAlive.interval(lease)).isBefore(planned);
        if (silence.compareTo(lease.duration()) >= 0 || silentSinceBefore) {
            return Optional.of(node + " has stopped renewing its lease, so the pod's status is out of date");
        }
        Instant since = Stream.concat(
                        Condition.find(pod.conditions(), "Ready").map(Condition::changed).stream(),
                        pod.containers().stream().map(Pod.Container::since))
                .filter(Objects::nonNull)
                .max(Comparator.naturalOrder())
                .orElse(Instant.EPOCH);
        Optional<Pod.Container> restarted = pod.containers().stream()
                .filter(container -> container.state() == Pod.State.RUNNING && container.restarts() > 0)
                .findFirst();
        Duration steady = restarted.isPresent() ? STEADY_AFTER_RESTART : STEADY;
        // The status shows the pod as it was when it was read, however long the rest of the check has taken.
        Instant podRead = (silence.isNegative() ? renewed : renewed.plus(silence))
                .minus(Duration.between(snapshot.readAt(pod.ref()), snapshot.now()));
        // A node's clock can jump between a renewal and the pod's start, so the same must hold on the API server's.
        Instant reported = pod.statusWritten() == null ? pod.created() : pod.statusWritten();
        boolean oldEnough = reported == null
                || (!snapshot.readAt(pod.ref()).isBefore(reported.plus(steady))
                        && (lease.written() == null || !lease.written().isBefore(reported.plus(steady))));
        // A dead node reports no crash, so it must have renewed its lease at the end of that time.
        return !renewed.isBefore(since.plus(steady)) && !podRead.isBefore(since.plus(steady)) && oldEnough
                ? Optional.empty()
                : Optional.of(restarted
                                .map(container -> "container " + container.name() + " has crashed (restarts: "
                                        + container.restarts() + "), and ")
                                .orElse("")
                        + "it has not stayed Ready for " + steady.toSeconds() + " s yet");
    }

    private static String messageOf(Pod pod, String condition) {
        return Condition.find(pod.conditions(), condition)
                .map(Condition::message)
                .filter(text -> !text.isEmpty())
                .map(text -> " (" + text + ")")
                .orElse("");
    }
}
