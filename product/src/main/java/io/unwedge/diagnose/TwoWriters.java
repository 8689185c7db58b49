package io.unwedge.diagnose;

import io.unwedge.snapshot.AccessMode;
import io.unwedge.snapshot.Claim;
import io.unwedge.snapshot.Node;
import io.unwedge.snapshot.Pod;
import io.unwedge.trace.Disk;
import io.unwedge.trace.Trace;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Pods on two live nodes write to one block device's file system. Kubernetes keeps a volume to one node only if it is attachable and its
 * PersistentVolume lists no mode for many nodes; the claim's mode enforces nothing.
 */
public final class TwoWriters {
    private TwoWriters() {}

    /** The other writer. Whoever claims ReadWriteMany has chosen to have one, and a CSI driver is told to mount ReadOnlyMany for reading. */
    public static Optional<Pod> beside(Trace trace, Facts facts) {
        Claim claim = trace.claim();
        Disk disk = trace.disk();
        if (claim == null || disk == null) {
            return Optional.empty();
        }
        Pod pod = trace.pod();
        List<Pod> users = facts.snapshot().podsUsing(claim.ref());
        if (users.size() < 2
                || claim.accessModes().contains(AccessMode.READ_WRITE_MANY)
                || (disk.source().csi() && claim.accessModes().contains(AccessMode.READ_ONLY_MANY))
                || !writes(pod, disk, facts)
                || !disk.singleNodeFilesystem(facts.snapshot())) {
            return Optional.empty();
        }
        return users.stream()
                .filter(other -> !pod.boundNode().equals(other.node()) && writes(other, disk, facts))
                .findFirst();
    }

    /** The status of a pod that is being deleted, or whose node is not Ready, may be long out of date. */
    private static boolean writes(Pod pod, Disk disk, Facts facts) {
        return pod.containers().stream().anyMatch(container -> container.state() == Pod.State.RUNNING)
                && !pod.deleting()
                && Stream.ofNullable(pod.node())
                        .flatMap(node -> facts.snapshot().node(node).stream())
                        .anyMatch(Node::ready)
                && !disk.source().readOnly()
                && !(disk.volume() != null && disk.volume().mountOptions().contains("ro"))
                && !disk.usesBy(facts.snapshot(), pod).allMatch(pod::readOnly);
    }
}
