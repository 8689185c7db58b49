package io.unwedge.node.inspect;

import io.unwedge.host.Inspection;
import io.unwedge.host.Inspection.Part;
import io.unwedge.node.system.BlockDevices;
import io.unwedge.node.system.Host;
import io.unwedge.node.system.KubeletDirectory;
import io.unwedge.node.system.KubeletFinder;
import io.unwedge.node.system.Processes;
import io.unwedge.node.system.ReadOnlyCover;
import io.unwedge.node.system.Superblocks;
import io.unwedge.snapshot.Mount;
import java.io.IOException;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One pass over the machine that touches no mount. {@link Inspector} adds the probes and the logs; a repair polls with it alone. */
public final class NodeScan {
    public final Map<Part, String> unseen = new EnumMap<>(Part.class);
    public final Processes processes;
    public final KubeletFinder.Found found;
    public final KubeletDirectory tree;
    public final VolumeDirectories directories;
    public final BlockDevices disks;
    public final LastUnmounts lastUnmounts;
    /** One for each device. */
    public final List<Superblocks.Alive> superblocks;

    public final Filesystems filesystems;

    /** How many more SMB and CephFS superblocks the kernel has than are mounted. Below zero if it does not show them. */
    public final long unmountedShares;

    public NodeScan(Host host) {
        Set<String> queues = new HashSet<>(Superblocks.queuesOfShares(host));
        processes = new Processes(host, unseen);
        found = KubeletFinder.find(host, processes);
        tree = new KubeletDirectory(host, found.kubelet().root(), processes.ownMounts);
        directories = new VolumeDirectories(host, tree);
        directories.failures.stream().findFirst().ifPresent(failure -> unseen.put(Part.DIRECTORIES, failure));
        disks = new BlockDevices(host);
        lastUnmounts = new LastUnmounts(host, processes, found.kubelet(), tree, directories.found, disks);
        Map<String, Superblocks.Alive> byDevice = new LinkedHashMap<>();
        Stream.concat(Superblocks.all(host).stream(), lastUnmounts.superblocks.stream())
                .forEach(alive -> byDevice.put(alive.device(), alive));
        superblocks = List.copyOf(byDevice.values());
        filesystems = new Filesystems(host, processes, tree, directories.found, disks);
        if (!found.machine().sharedKernel()) {
            superblocks.stream()
                    .filter(alive -> !filesystems.hasMount(alive))
                    .forEach(alive -> filesystems.watch(alive.device()));
        }
        // Before and after the tables, because a share that is mounted or unmounted meanwhile must not make up for one
        // that lingers.
        queues.addAll(Superblocks.queuesOfShares(host));
        unmountedShares = queues.size() - filesystems.countOfShares();
        if (unmountedShares > 0 && !found.machine().sharedKernel()) {
            unseen.put(Part.SUPERBLOCKS, "the kernel still has an SMB or CephFS file system that is mounted nowhere");
        }
        checkView();
    }

    /** From inside a container most of the node is out of sight, and nothing would say so. */
    private void checkView() {
        Processes.Entry kubelet = found.entry();
        if (kubelet == null) {
            unseen.put(Part.KUBELET, "no kubelet is running");
            if (found.machine().sharedKernel()) {
                String why = "no kubelet process is visible, and this is not the host's PID namespace";
                unseen.putIfAbsent(Part.PROCESSES, why);
                unseen.putIfAbsent(Part.MOUNTS, why);
            }
            return;
        }
        Processes.MountNamespace its = processes.namespaces.get(kubelet.namespace());
        if (its != null
                && its.id() != processes.ownNamespace
                && its.table().stream()
                        .filter(mount -> !ReadOnlyCover.is(mount))
                        .map(Mount::path)
                        .anyMatch(path -> path.startsWith(tree.root + "/pods/")
                                && tree.mountAt(path).isEmpty())) {
            unseen.put(
                    Part.DIRECTORIES,
                    "the kubelet has mounts that are hidden from here; run under nsenter --mount --target "
                            + kubelet.process().pid());
        }
    }

    /** By its processes, or by a container that has one of its files mounted. */
    public Set<String> runningPods() {
        Set<String> running = new HashSet<>();
        processes.all.stream()
                .map(entry -> entry.process().pod())
                .filter(Objects::nonNull)
                .forEach(pod -> running.add(pod.value()));
        Pattern hosts = Pattern.compile("/pods/([^/]+)/(?:etc-hosts|containers/[^/]+/[^/]+)$");
        processes.namespaces.values().stream()
                .filter(namespace -> namespace.id() != processes.ownNamespace
                        && namespace.seenBy().process().pod() == null)
                .flatMap(namespace -> namespace.table().stream())
                .forEach(mount -> hosts.matcher(mount.root()).results().forEach(match -> running.add(match.group(1))));
        return running;
    }

    /** The programs that are mounting, unmounting or preparing a volume. Their command lines are read at each call. */
    public List<Inspection.Operation> operations() {
        return MountHelpers.underWay(processes, found.kubelet());
    }

    /** The paths that they work on. */
    public Set<String> pathsInOperation() {
        return operations().stream()
                .flatMap(operation -> operation.paths().stream())
                .collect(Collectors.toSet());
    }

    /** Stops a repair whose checks would rest on something that could not be read. */
    public NodeScan require(Part... parts) throws IOException {
        for (Part part : parts) {
            if (unseen.containsKey(part)) {
                throw new IOException("the inspection is incomplete: " + unseen.get(part));
            }
        }
        return this;
    }
}
