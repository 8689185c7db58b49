package io.unwedge.simulation.promise;

import io.unwedge.simulation.model.Cluster;
import io.unwedge.simulation.model.Manifest;
import io.unwedge.simulation.model.ModelTime;
import io.unwedge.simulation.model.NodeMachine;
import io.unwedge.simulation.model.NodeRow;
import io.unwedge.simulation.model.PodRow;
import io.unwedge.simulation.model.Scheduler;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A pod with volumes that is stuck, or something that Unwedge has left half done.
 *
 * @param hosts the machines whose state can be the reason
 */
public record Leftover(
        String text, List<NodeMachine> hosts, @Nullable PodRow pod) {
    public static List<Leftover> in(Cluster cluster) {
        List<Leftover> left = new ArrayList<>();
        for (PodRow pod : cluster.api.pods) {
            boolean keptByFinalizer = pod.deleting() && pod.grace == 0 && pod.finished();
            if (!pod.mounts.isEmpty()
                    && (pod.deleting() ? !keptByFinalizer : !pod.finished() && !pod.runs() && !pod.completed)) {
                left.add(new Leftover(
                        "pod " + pod + " is stuck",
                        cluster.hosts.stream()
                                .filter(host -> waitsFor(cluster, pod, host))
                                .toList(),
                        pod));
            }
            if (pod.annotations.keySet().stream().anyMatch(key -> !key.equals(Manifest.OPT_OUT))) {
                left.add(new Leftover("pod " + pod + " keeps a probe", List.of(pod.host), null));
            }
        }
        for (NodeRow node : cluster.api.nodes) {
            if (node.host.reachable() && cluster.fenceDevice.revocations.containsKey(node.host)) {
                left.add(new Leftover(node + " keeps a revocation", List.of(node.host), null));
            }
            if (node.unschedulable && node.mark == null && node.cordonedByPerson == ModelTime.NEVER) {
                left.add(new Leftover(node + " keeps a cordon that has lost its marks", List.of(), null));
            }
            // A Node whose kubelet died before its first status has no image, and so no probe in it.
            if (node.placeholder()
                    || !(node.osImage.isEmpty() || node.osImage.equals(NodeRow.OS_IMAGE))
                    || node.hasTaint(taint -> taint.unwedges() && !taint.soft())) {
                left.add(new Leftover(
                        node + " is a placeholder, or keeps a probe or a taint", List.of(node.host), null));
            }
        }
        return left;
    }

    /** A pod waits for its own node, for one that holds its volume, and while it has no node, for those that could take it. */
    private static boolean waitsFor(Cluster cluster, PodRow pod, NodeMachine host) {
        return (pod.host == null ? Scheduler.fits(pod, host) : pod.host == host)
                || pod.drives()
                        .anyMatch(drive -> (!drive.sharedFileSystem() || !drive.multiAttach())
                                && (cluster.attachDetach.holds(drive, host) || host.mounts(drive)))
                || (pod.host == null
                        && pod.workload.pods.stream()
                                .anyMatch(old -> old.host == host && !old.gone && !old.finished()));
    }

    @Override
    public String toString() {
        return text;
    }
}
