package io.unwedge.plan.guard;

import io.unwedge.host.Filesystem;
import io.unwedge.host.Hazards;
import io.unwedge.host.Inspection;
import io.unwedge.host.Repair;
import io.unwedge.plan.GuardResult;
import io.unwedge.snapshot.NodeName;
import io.unwedge.snapshot.Snapshot;
import io.unwedge.snapshot.Uid;
import java.util.List;

/**
 * A file system is silent, its kind can be released, and the release hurts only pods that are on their way out.
 *
 * <p>A pod that merely waits is a bystander too: its kubelet would go on believing in the mount, and start it on the bare directory.
 */
public final class Releasable {
    private Releasable() {}

    /** The snapshot covers the node's pods. */
    public static GuardResult check(
            Snapshot snapshot, NodeName node, Inspection seen, Filesystem filesystem, Repair.ReleaseMount request) {
        return GuardResult.all(
                () -> silent(seen, filesystem),
                () -> method(node, filesystem),
                () -> harmless(snapshot, node, seen, filesystem, request));
    }

    public static String describe(Filesystem filesystem) {
        return filesystem.describe() + (filesystem.server().isEmpty() ? "" : " (server " + filesystem.server() + ")");
    }

    private static GuardResult silent(Inspection seen, Filesystem filesystem) {
        return switch (filesystem.health()) {
            case SILENT ->
                GuardResult.proven(
                        seen.taken().source(), describe(filesystem) + " does not respond: " + filesystem.detail());
            case ANSWERS ->
                GuardResult.refuse(describe(filesystem) + " responds, so nothing is forced")
                        .with(
                                filesystem.backend() == Filesystem.Backend.CEPHFS
                                        ? "only Ceph's monitors were asked: see in 'ceph health detail' whether a metadata server or an OSD is down"
                                        : "if the unmount still does not return, it hangs in the driver: restart the driver's pod on that node");
            case STALE, IO_ERROR, UNKNOWN ->
                GuardResult.doubt(describe(filesystem) + " is not proven to be unresponsive: " + filesystem.detail());
        };
    }

    private static GuardResult method(NodeName node, Filesystem filesystem) {
        if (filesystem.raw()) {
            return GuardResult.refuse(
                            describe(filesystem)
                                    + " cannot be cut off without removing it, after which the kubelet may never finish its teardown")
                    .with("bring the storage back")
                    .with(Remedies.powerOffInstead(node));
        }
        return switch (filesystem.backend()) {
            case FUSE, NFS, ISCSI, CEPHFS -> GuardResult.PASS;
            case SMB ->
                filesystem.hard()
                        ? GuardResult.refuse(
                                        "nothing can force off " + describe(filesystem)
                                                + ": with the mount option hard, the kernel keeps its writes until the server takes them")
                                .with("bring the server back")
                                .with(Remedies.powerOffInstead(node))
                                .with(
                                        "to prevent this, mount it without hard; writes then fail after three minutes of silence")
                        : GuardResult.PASS;
            case RBD ->
                GuardResult.refuse(
                                "nothing can force off the RBD device " + filesystem.source() + " while Ceph ("
                                        + filesystem.server()
                                        + ") does not respond: even a forced unmap waits for it, and its writes land when it returns")
                        .with("bring the storage back")
                        .with(Remedies.powerOffInstead(node))
                        .with(
                                "to prevent this, map images with the option osd_request_timeout, as in mapOptions: krbd:osd_request_timeout=120");
            case DISK, OTHER ->
                GuardResult.refuse("no safe way is known to force off " + describe(filesystem))
                        .with("bring the storage back")
                        .with(Remedies.powerOffInstead(node));
        };
    }

    /** On its own for a release that was cut short, after which the file system fails at once and is no longer silent. */
    public static GuardResult harmless(
            Snapshot snapshot, NodeName node, Inspection seen, Filesystem filesystem, Repair.ReleaseMount request) {
        return GuardResult.all(
                () -> GuardResult.each(filesystem.pods(), pod -> sharer(snapshot, node, filesystem, pod)), () -> {
                    List<String> hazards = Hazards.ofRelease(seen, filesystem, request);
                    return hazards.isEmpty()
                            ? GuardResult.proven(seen.taken().source(), "nothing else uses it")
                            : GuardResult.doubt(
                                            "forcing the unmount would affect something that the plan does not list: "
                                                    + String.join("; ", hazards))
                                    .with("stop or unmount that on " + node + " first")
                                    .or("name the process with --also-process in 'unwedge node repair release-mount'");
                });
    }

    private static GuardResult sharer(Snapshot snapshot, NodeName node, Filesystem filesystem, Uid uid) {
        if (PodTerminating.inApi(snapshot, node, uid) instanceof GuardResult.Proven) {
            return PodTerminating.check(snapshot, node, uid);
        }
        GuardResult.Refuse refusal = GuardResult.refuse("forcing off " + describe(filesystem) + " would affect "
                + PodTerminating.name(snapshot, node, uid) + ", which shares it and is not being deleted");
        return PodTerminating.pod(snapshot, node, uid)
                .map(pod -> refusal.with("bring the server back")
                        .or(
                                "delete that pod too, and run the fix again",
                                "kubectl",
                                "delete",
                                "pod",
                                pod.ref().name(),
                                "-n",
                                String.valueOf(pod.ref().namespace()),
                                "--wait=false"))
                .orElse(refusal);
    }
}
