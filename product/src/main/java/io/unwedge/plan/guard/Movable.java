package io.unwedge.plan.guard;

import io.unwedge.plan.GuardResult;
import io.unwedge.plan.SteeringTaints;
import io.unwedge.schedule.Rescheduler;
import io.unwedge.schedule.VolumeTopology;
import io.unwedge.snapshot.Kind;
import io.unwedge.snapshot.Meta;
import io.unwedge.snapshot.NodeName;
import io.unwedge.snapshot.Pod;
import io.unwedge.snapshot.Query;
import io.unwedge.snapshot.Snapshot;
import io.unwedge.snapshot.Taint;
import io.unwedge.snapshot.Workload;
import io.unwedge.text.English;
import io.unwedge.trace.Disk;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;

/** A pod's replacement would go to another node, and there is one that suits it. */
public final class Movable {
    private static final Taint CORDON = new Taint(Taint.UNSCHEDULABLE, "", "NoSchedule", null);

    private Movable() {}

    public static GuardResult pastCordon(Snapshot snapshot, Pod pod) {
        return past(snapshot, pod, CORDON);
    }

    /** The snapshot covers the pod's owner. */
    public static GuardResult past(Snapshot snapshot, Pod pod, Taint barrier) {
        Meta.Owner owner = pod.owner();
        String name = pod.label();
        if (owner != null && (owner.kind().equals("DaemonSet") || owner.kind().equals("Node"))) {
            return GuardResult.refuse(name + " belongs to its node, and cannot be moved");
        }
        if (SnapshotCovers.workloadOf(snapshot, pod.meta())
                .map(Workload::pinnedNode)
                .isPresent()) {
            return GuardResult.refuse(name + " is pinned to its node by nodeName");
        }
        if (owner != null && pod.placement().tolerates(barrier)) {
            return GuardResult.refuse(name + " tolerates the taint that would keep its replacement off " + pod.node());
        }
        return GuardResult.PASS;
    }

    /** Its replacement comes to the same node, whatever the scheduler would choose. The snapshot covers the pod's owner. */
    static boolean staysOnItsNode(Snapshot snapshot, Pod pod) {
        Meta.Owner owner = pod.owner();
        return (owner != null && owner.kind().equals("DaemonSet"))
                || SnapshotCovers.workloadOf(snapshot, pod.meta())
                        .map(Workload::pinnedNode)
                        .isPresent();
    }

    /** The pod claims no volume that only its present node can reach. The snapshot covers its disks. */
    public static GuardResult withItsVolumes(Snapshot snapshot, Pod pod, NodeName node) {
        return GuardResult.each(
                pod.volumes(),
                volume -> Disk.of(snapshot, pod, volume)
                        .filter(disk -> VolumeTopology.isLocal(disk, node))
                        .flatMap(disk -> pod.claimOf(volume))
                        .<GuardResult>map(claim -> GuardResult.refuse(
                                        pod.label() + " needs claim " + claim.path() + ", which is local to " + node)
                                .with("no other node can run it, so bring " + node + " back"))
                        .orElse(GuardResult.PASS));
    }

    /** Judges labels, taints, the volumes' topology and their drivers. Free resources and pod affinity are left to the scheduler. */
    public static GuardResult elsewhere(Snapshot snapshot, Pod pod, Collection<NodeName> excluded) {
        return GuardResult.all(
                () -> SnapshotCovers.queries(snapshot, Query.all(Kind.NODE), Query.all(Kind.CSI_NODE)), () -> {
                    return new Rescheduler(snapshot)
                            .anySuitable(pod, excluded)
                            .<GuardResult>map(
                                    node -> GuardResult.proven(node.ref(), node.name() + " could take " + pod.label()))
                            .orElseGet(() -> nowhere(snapshot, pod, excluded));
                });
    }

    private static GuardResult nowhere(Snapshot snapshot, Pod pod, Collection<NodeName> excluded) {
        GuardResult.Refuse none = GuardResult.refuse("no other node can run " + pod.label() + ": apart from "
                + excluded.stream().map(NodeName::value).sorted().collect(Collectors.joining(", "))
                + ", none is Ready, schedulable for it and able to reach its volumes");
        List<String> notReady = snapshot.nodes().stream()
                .filter(node -> !node.ready() && !node.unschedulable() && !excluded.contains(node.name()))
                .map(node -> node.name().value())
                .toList();
        GuardResult.Refuse refusal = notReady.isEmpty()
                ? none
                : none.with("bring back a node that is not Ready (" + English.list(notReady, 3)
                        + "), and run the fix again");
        return snapshot.nodes().stream()
                .filter(node -> excluded.contains(node.name())
                        && !node.name().equals(pod.node())
                        && node.taints().stream()
                                .anyMatch(
                                        taint -> SteeringTaints.expiryOf(taint).isPresent()))
                .findFirst()
                .map(node -> refusal.with(
                        "if a node that Unwedge tainted after an earlier hang has been repaired, remove the taint",
                        "unwedge",
                        "undo",
                        "node/" + node.name()))
                .orElse(refusal);
    }
}
