package io.unwedge.plan.guard;

import io.unwedge.diagnose.Advice;
import io.unwedge.host.Filesystem;
import io.unwedge.host.Inspection;
import io.unwedge.host.VolumeDirectory;
import io.unwedge.plan.Action;
import io.unwedge.plan.GuardResult;
import io.unwedge.snapshot.Need;
import io.unwedge.snapshot.Node;
import io.unwedge.snapshot.NodeName;
import io.unwedge.snapshot.ObjectRef;
import io.unwedge.snapshot.Pod;
import io.unwedge.snapshot.Snapshot;
import io.unwedge.text.English;
import io.unwedge.trace.Disk;
import io.unwedge.trace.PluginSockets;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * No mount on the node ends with the driver's pod. A FUSE, NBD or ublk mount is served by a process, which many drivers run in that
 * pod. So is one whose server is the node itself, such as the tunnel of an EFS mount with TLS. And a kernel client keeps the network namespace that it was mounted from.
 */
public final class MountsOutliveDriver {
    private static final Set<Filesystem.Backend> KERNEL_CLIENTS =
            Set.of(Filesystem.Backend.NFS, Filesystem.Backend.SMB, Filesystem.Backend.CEPHFS, Filesystem.Backend.RBD);

    private static final Pattern LOOPBACK =
            Pattern.compile("(?:127(?:\\.[0-9]{1,3}){3}|localhost|\\[::1])(?::[0-9]{1,5})?");

    /** The drivers whose mounts are judged. */
    private record Judged(Predicate<String> includes, String words) {}

    private MountsOutliveDriver() {}

    /** For a pod that may serve any driver. */
    public static GuardResult checkAll(Snapshot snapshot, Pod plugin) {
        return check(
                snapshot,
                plugin,
                new Judged(driver -> !driver.isEmpty() && !Disk.unplugsOnDetach(driver), "any CSI driver"));
    }

    /** Judges each of the drivers, which must be all that the pod serves. */
    public static GuardResult check(Snapshot snapshot, Pod plugin, List<String> served) {
        List<String> drivers =
                served.stream().filter(driver -> !Disk.unplugsOnDetach(driver)).toList();
        if (PluginSockets.hostPaths(plugin).findAny().isEmpty() || drivers.isEmpty()) {
            return GuardResult.PASS;
        }
        return check(snapshot, plugin, new Judged(drivers::contains, English.list(drivers)));
    }

    private static GuardResult check(Snapshot snapshot, Pod plugin, Judged drivers) {
        NodeName name = plugin.boundNode();
        return GuardResult.all(
                () -> SnapshotCovers.node(snapshot, name),
                () -> NodeAlive.check(snapshot, name),
                () -> SnapshotCovers.disks(snapshot, name),
                () -> SnapshotCovers.tried(snapshot, name, Need.Probe.INSPECTION),
                () -> snapshot.latest(name, Inspection.class).isEmpty() && mountsNothing(snapshot, name, drivers)
                        ? GuardResult.proven(
                                ObjectRef.of(name),
                                "no pod on " + name + " has a volume of " + drivers.words() + " mounted")
                        : inspected(snapshot, snapshot.node(name).orElseThrow(), plugin, drivers));
    }

    /** A pod that waits for one volume may have another mounted, but nothing has written to that. */
    private static boolean mountsNothing(Snapshot snapshot, NodeName node, Judged drivers) {
        return snapshot.podsOn(node).stream()
                .filter(pod -> pod.everRan() || PodReady.hasMounted(pod))
                .flatMap(pod -> Disk.allOf(snapshot, pod).stream())
                .noneMatch(disk -> drivers.includes().test(disk.csiDriver()));
    }

    private static GuardResult inspected(Snapshot snapshot, Node node, Pod plugin, Judged drivers) {
        List<Advice> byHand = List.of(new Advice(
                "if findmnt on " + node.name() + " shows no FUSE or NBD mount of " + drivers.words()
                        + ", and the driver's pod is on the host's network, restart it yourself",
                new Action.Evict(plugin).command()));
        GuardResult seen =
                Inspected.checkOrAdvise(snapshot, node, byHand, Inspection.Part.DIRECTORIES, Inspection.Part.MOUNTS);
        if (seen instanceof GuardResult.Refuse refusal) {
            return refusal.because(
                    "restarting " + plugin.label() + " would break any FUSE mount that it serves: " + refusal.reason());
        }
        return GuardResult.all(() -> seen, () -> judge(Inspected.of(snapshot, node), node.name(), plugin, drivers));
    }

    /** A directory that has lost its metadata may be any driver's. A stale mount is broken already. */
    private static GuardResult judge(Inspection seen, NodeName node, Pod plugin, Judged drivers) {
        List<String> doomed = seen.volumes().stream()
                .filter(directory -> directory.plugin().equals(VolumeDirectory.CSI)
                        && (directory.driver().isEmpty() || drivers.includes().test(directory.driver())))
                .flatMap(VolumeDirectory::devices)
                .distinct()
                .filter(device -> endsWith(plugin, seen, device))
                .map(device -> seen.filesystem(device).map(Filesystem::describe).orElse("block device " + device))
                .toList();
        return doomed.isEmpty()
                ? GuardResult.proven(
                        seen.taken().source(),
                        "no mount of " + drivers.words() + " on " + node + " depends on the driver's pod")
                : GuardResult.refuse("restarting " + plugin.label()
                                + " would break what it has mounted through FUSE, NBD, a server on the node or its own network: "
                                + English.list(doomed))
                        .with(
                                "stop the pods that use " + drivers.words() + " on " + node + ", or reboot " + node
                                        + "; these run there",
                                "kubectl",
                                "get",
                                "pods",
                                "-A",
                                "--field-selector",
                                "spec.nodeName=" + node);
    }

    private static boolean endsWith(Pod plugin, Inspection seen, String device) {
        return seen.filesystem(device)
                .map(filesystem -> filesystem.health() != Filesystem.Health.STALE
                        && (filesystem.backend() == Filesystem.Backend.FUSE
                                || filesystem.type().startsWith("fuse")
                                || isServedByAProcess(seen, device)
                                || Stream.of(filesystem.server().split(",", -1)).anyMatch(LOOPBACK.asMatchPredicate())
                                || (!plugin.hostNetwork() && KERNEL_CLIENTS.contains(filesystem.backend()))))
                .orElseGet(() -> isServedByAProcess(seen, device));
    }

    /** NBD's major number is 43. Encryption or LVM may lie on top of the disk. */
    private static boolean isServedByAProcess(Inspection seen, String device) {
        return device.startsWith("43:")
                || seen.devices().stream()
                        .filter(each -> each.device().equals(device))
                        .flatMap(each -> each.disks().stream())
                        .anyMatch(disk -> disk.startsWith("nbd") || disk.startsWith("ublkb"));
    }
}
