package io.unwedge.canary;

import io.unwedge.cause.Cause;
import io.unwedge.schedule.Load;
import io.unwedge.schedule.Rescheduler;
import io.unwedge.snapshot.CsiNode;
import io.unwedge.snapshot.Meta;
import io.unwedge.snapshot.Node;
import io.unwedge.snapshot.ObjectRef;
import io.unwedge.snapshot.Query;
import io.unwedge.snapshot.Snapshot;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Keeps the canary off a node where the scheduler would make room for it by preempting a pod. A pod cannot waive that right, since
 * admission takes it from the priority class. The canary requests no resource, so only these three things can be in its way.
 */
final class Room {
    /** The API server gives a Job's pod four labels of its own. */
    private static final Map<String, String> LABELS = Stream.of(
                    ScratchJob.LABEL,
                    "job-name",
                    "controller-uid",
                    "batch.kubernetes.io/job-name",
                    "batch.kubernetes.io/controller-uid")
            .collect(Collectors.toUnmodifiableMap(key -> key, key -> "unwedge-canary"));

    private static final Meta CANARY = new Meta(
            ObjectRef.pod("", ScratchJob.CONTAINER),
            Meta.Detail.FULL,
            null,
            null,
            null,
            null,
            List.of(),
            LABELS,
            Map.of(),
            null);

    private Room() {}

    /**
     * Why no pod is started on the node, if none is.
     *
     * @param seen the node's pods with their volumes, its attachments and its CSINode
     */
    static Optional<NodeResult.Ending> lacking(Snapshot seen, Node node, String driver) {
        if (!seen.covers(Query.podsOn(node.name()))) {
            return Optional.of(new NodeResult.Untested("its pods could not be read, so the canary might preempt one"));
        }
        Load load = new Rescheduler(seen).load(node);
        Integer slots = seen.csiNode(node.name())
                .flatMap(registered -> registered.driver(driver))
                .map(CsiNode.Driver::attachLimit)
                .orElse(null);
        if (slots != null && load.slotsTaken(driver) >= slots) {
            return Optional.of(new NodeResult.Failed(
                    null,
                    Cause.ATTACH_LIMIT_REACHED,
                    node.name() + " has no attach slot left for " + driver + ", so no pod was started there",
                    null));
        }
        if (load.isAtItsPodLimit()) {
            return Optional.of(
                    new NodeResult.Untested("it has as many pods as it may, and the canary might preempt one"));
        }
        return seen.podsOn(node.name()).stream()
                .filter(pod -> !pod.finished()
                        && pod.placement().antiAffinity().stream()
                                .anyMatch(term -> term.selector().matches(CANARY)))
                .findFirst()
                .map(pod -> new NodeResult.Untested(
                        "the anti-affinity of " + pod.label() + " keeps the canary off, which might preempt it"));
    }
}
