package io.unwedge.node.repair;

import io.unwedge.host.Filesystem;
import io.unwedge.host.Filesystem.Backend;
import io.unwedge.host.Filesystem.Health;
import io.unwedge.host.Filesystem.Place;
import io.unwedge.host.Hazards;
import io.unwedge.host.HostProcess;
import io.unwedge.host.Inspection;
import io.unwedge.host.Repair;
import io.unwedge.host.RepairResult;
import io.unwedge.host.RepairResult.Outcome;
import io.unwedge.host.VolumeDirectory;
import io.unwedge.host.VolumeId;
import io.unwedge.node.inspect.Inspector;
import io.unwedge.node.inspect.NodeScan;
import io.unwedge.node.system.Host;
import io.unwedge.node.system.NfsShutdown;
import io.unwedge.node.system.Processes;
import io.unwedge.node.system.Programs;
import io.unwedge.node.system.ReadOnlyCover;
import io.unwedge.node.system.Sockets;
import io.unwedge.node.system.Superblocks;
import io.unwedge.process.Deadline;
import io.unwedge.read.object.HostJson;
import io.unwedge.snapshot.Mount;
import io.unwedge.snapshot.Uid;
import io.unwedge.text.Durations;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Releases a file system whose server is silent.
 *
 * <ol>
 *   <li>Probe afresh, and force nothing if it answers. Refuse if anyone who is not named would be hurt.
 *   <li>Note the superblock under /run, since after the unmount nothing else leads a repeat to it.
 *   <li>Cut it off from its server, kill the named pods' processes that use it, and unmount, never lazily.
 *   <li>Put a {@link ReadOnlyCover} on each mount point that is left bare.
 *   <li>It is done when the kernel no longer has the superblock, and no socket has data for the server.
 * </ol>
 */
public final class MountRelease {
    /** The kubelet may try first, because some drivers fail for ever on a path that someone else has unmounted. */
    private static final Duration KUBELETS_TURN = Duration.ofSeconds(5);

    record Intent(
            String device, Backend backend, String source, String superblock, List<Sockets.Connection> connections) {
        /** Its superblock is known to be gone only when the kernel has no more of its kind than are mounted. */
        boolean counted() {
            return backend == Backend.SMB || backend == Backend.CEPHFS;
        }

        /** An SMB client connects again at once, and may leave its writes in that socket when it gives up. */
        boolean mayHaveUsed(Sockets.Connection socket) {
            return connections.stream()
                    .anyMatch(known -> socket.sameAs(known)
                            || (backend == Backend.SMB
                                    && socket.closed()
                                    && socket.peer().equals(known.peer())));
        }
    }

    private final Host host;
    private final RepairSteps steps;
    private final Repair.ReleaseMount request;
    private final Path note;
    private String obstacle = "";
    private List<String> mountPoints = List.of();
    private String coverFailure = "";
    private @Nullable Uid newcomer;

    public MountRelease(Host host, RepairSteps steps, Repair.ReleaseMount request) {
        this.host = host;
        this.steps = steps;
        this.request = request;
        String key = new VolumeId("", "", request.pod() + "/" + request.volume().name()).stagingName();
        note = host.at("/run/unwedge/release-" + key + ".json");
    }

    public RepairResult run(Inspector inspector, boolean byHand) throws IOException {
        Inspection seen = inspector.finish();
        List<Filesystem> targets = targets(seen);
        Intent earlier = Files.exists(note) ? HostJson.MAPPER.readValue(Files.readString(note), Intent.class) : null;
        if (targets.size() > 1) {
            return steps.stopped(request.volume().name() + " is mounted as " + targets.size()
                    + " file systems here; release them one pod at a time");
        }
        if (targets.isEmpty() && earlier == null) {
            String absent = request.volume().name() + " is not mounted";
            return remnant(seen, inspector.scan)
                    .map(remnant -> steps.stopped(absent + ", but " + remnant))
                    .orElseGet(() -> steps.finished("", absent));
        }
        Filesystem target = targets.isEmpty() ? null : targets.get(0);
        if (earlier != null && target == null) {
            target = seen.filesystem(earlier.device())
                    .filter(each -> same(earlier, each))
                    .orElse(null);
        }
        boolean resumed = earlier != null && (target == null || same(earlier, target));
        Intent intent = resumed ? earlier : null;
        if (target != null) {
            if (target.health() == Health.ANSWERS) {
                forget();
                return steps.result(
                        Outcome.NOTHING_TO_DO,
                        target.describe()
                                + (resumed
                                        ? " answers again, so an earlier release of it goes no further"
                                        : " answers, so nothing was forced"));
            }
            MountAborter aborter = new MountAborter(host, inspector.scan, steps, target);
            boolean silent = target.health() == Health.SILENT;
            List<String> objections = new ArrayList<>(Hazards.ofRelease(seen, target, request));
            if (silent) {
                aborter.objection(seen, request).ifPresent(objections::add);
            } else if (!resumed && target.health() == Health.UNKNOWN) {
                objections.add(target.describe() + " is not proven to be unresponsive: " + target.detail());
            } else if (!resumed) {
                objections.add(target.describe() + " fails but does not hang (" + target.detail()
                        + "), so its pods can be restarted without force");
            }
            for (Uid pod : byHand && !resumed ? target.pods() : List.<Uid>of()) {
                if (request.names(pod) && !PodTermination.shown(host, inspector.scan, seen, pod)) {
                    objections.add("nothing on this node shows that pod " + pod
                            + " is being deleted, and the kubelet would start it again without its volume:"
                            + " delete the pod and try again (a kubelet that logs little takes up to five minutes to show it),"
                            + " or use 'unwedge fix', which asks the kubelet");
                }
            }
            if (!objections.isEmpty()) {
                return steps.stopped(String.join("; ", objections));
            }
            if (silent) {
                intent = remember(inspector.scan, target, aborter, intent);
                aborter.cut();
            }
        }
        if (steps.dryRun || intent == null) {
            steps.note("kill the named pods' processes that use it, and unmount it until its superblock is gone");
            return steps.finished("", "");
        }
        mountPoints = mountPoints(seen, intent);
        if (resumed) {
            // The earlier run may have died between an unmount and its cover.
            mountPoints.forEach(this::cover);
        }
        return finish(intent);
    }

    /** What may be left of a volume that has no mount. */
    private static Optional<String> remnant(Inspection seen, NodeScan scan) {
        return seen.filesystems().stream()
                .filter(each -> each.lingering()
                        || (each.health() != Health.ANSWERS
                                && !each.mountedIn(Place.KUBELET)
                                && !each.mountedIn(Place.HOST)))
                .findFirst()
                .map(each -> each.describe() + " has not been released by the kernel, and may be this volume")
                .or(() -> scan.lastUnmounts.unplaced.stream()
                        .findFirst()
                        .map(entry -> entry.process().describe() + " is still running"))
                .or(() -> Optional.ofNullable(scan.unseen.get(Inspection.Part.SUPERBLOCKS)));
    }

    /**
     * The mount points to cover, which are those that the kubelet believes to be mounted. It knows of a staging mount only through a pod's directory, and would never take
     * the cover off one that it has forgotten.
     */
    private List<String> mountPoints(Inspection seen, Intent intent) {
        List<VolumeDirectory> all = seen.volumes().stream()
                .filter(each -> each.role() == VolumeDirectory.Role.STAGING
                        || (each.role() == VolumeDirectory.Role.POD && request.names(each.pod())))
                .filter(each ->
                        intent.device().equals(each.device()) || (!each.mounted() && each.belongsTo(request.volume())))
                .filter(each -> !each.bare())
                .toList();
        return all.stream().anyMatch(each -> each.pod() != null)
                ? all.stream().map(VolumeDirectory::path).toList()
                : List.of();
    }

    /** A directory that is gone needs none: the kubelet is tearing the volume down. */
    private void cover(String path) {
        if (Processes.ownMounts(host).at(path).isPresent()
                || !Files.isDirectory(host.at(path), LinkOption.NOFOLLOW_LINKS)) {
            return;
        }
        Programs.Ended ended = run(ReadOnlyCover.command(request.volume().name(), path));
        if (ended.ok()) {
            steps.note("cover " + path + " with an empty read-only mount, which the kubelet removes");
        } else if (host.has(path)) {
            coverFailure = path + " is unmounted, but could not be made read-only: " + ended.output();
        }
    }

    private List<Filesystem> targets(Inspection seen) {
        List<VolumeDirectory> all = seen.directoriesOf(request.volume());
        List<VolumeDirectory> own = all.stream()
                .filter(each -> each.pod() != null && each.pod().equals(request.pod()))
                .toList();
        List<Filesystem> found = filesystems(seen, own);
        if (!found.isEmpty()) {
            return found;
        }
        // By handle only, where there is one: an inline volume's name is the tenant's choice.
        VolumeId staged = request.volume();
        return filesystems(
                seen,
                all.stream()
                        .filter(each -> each.pod() == null
                                && (!staged.csi()
                                        || each.handle().isEmpty()
                                        || each.handle().equals(staged.handle())))
                        .toList());
    }

    private static List<Filesystem> filesystems(Inspection seen, List<VolumeDirectory> directories) {
        return directories.stream()
                .flatMap(VolumeDirectory::devices)
                .distinct()
                .flatMap(device -> seen.filesystem(device).stream())
                .toList();
    }

    /** Device numbers are used again at once, so the number alone does not say that it is the same one. */
    private boolean same(Intent intent, Filesystem filesystem) {
        return filesystem.device().equals(intent.device())
                && (intent.superblock().isEmpty() ? filesystem.source().equals(intent.source()) : alive(intent));
    }

    private boolean alive(Intent intent) {
        return Superblocks.alive(host, intent.superblock());
    }

    /** Before the cut, while its connections can still be told from others. */
    private Intent remember(NodeScan scan, Filesystem target, MountAborter aborter, @Nullable Intent earlier)
            throws IOException {
        String superblock = scan.superblocks.stream()
                .filter(each -> each.device().equals(target.device()))
                .map(Superblocks.Alive::identity)
                .findFirst()
                .orElse("");
        List<Sockets.Connection> connections =
                new ArrayList<>(aborter.connections().getOrDefault("/proc/self", List.of()));
        // An SMB client that is between two connections has none to note, so its server is noted with no local port.
        scan.filesystems.example(target.device()).filter(mount -> target.backend() == Backend.SMB).stream()
                .flatMap(mount -> ShareConnections.smbServer(mount).stream())
                .forEach(peer -> connections.add(new Sockets.Connection(0, peer.address(), (int) peer.port(), "", 0)));
        connections.addAll(earlier == null ? List.of() : earlier.connections());
        Intent intent = new Intent(target.device(), target.backend(), target.source(), superblock, connections);
        if (!steps.dryRun) {
            Path draft =
                    Files.writeString(note.resolveSibling("release.draft"), HostJson.MAPPER.writeValueAsString(intent));
            Files.move(draft, note, StandardCopyOption.ATOMIC_MOVE);
        }
        return intent;
    }

    private void forget() throws IOException {
        if (!steps.dryRun) {
            if (Processes.ownMounts(host).at(Host.FORCE_POINT).isPresent()) {
                run(List.of("umount", "-c", "-i", Host.FORCE_POINT));
            }
            Files.deleteIfExists(note);
        }
    }

    private RepairResult finish(Intent intent) throws IOException {
        Deadline kubeletsTurn = host.deadlineIn(
                KUBELETS_TURN.compareTo(host.probeDeadline()) < 0 ? KUBELETS_TURN : host.probeDeadline());
        Deadline deadline = host.deadlineIn(host.patience());
        boolean ended = deadline.poll(() -> round(intent, kubeletsTurn.passed()));
        if (newcomer != null) {
            return steps.unverified(
                    "pod " + newcomer + " has begun to use " + intent.source() + ", so the release stopped");
        } else if (!ended) {
            return steps.unverified("after " + Durations.write(host.patience()) + " " + obstacle);
        }
        if (!deadline.poll(() -> drained(intent))) {
            return steps.unverified(
                    "it is unmounted, but a socket still holds data that would land if the server returned (this needs ss, and CONFIG_INET_DIAG_DESTROY)");
        }
        if (!coverFailure.isEmpty()) {
            return steps.unverified(coverFailure);
        }
        forget();
        return intent.superblock().isEmpty() && !intent.counted()
                ? steps.unverified(intent.source()
                        + " is in no mount table, but the kernel does not show whether its superblock is gone")
                : steps.result(Outcome.DONE, intent.source() + " is unmounted, and its superblock is gone");
    }

    /** Whether it is gone, or must now be left alone. Otherwise does the next thing that is due. */
    private boolean round(Intent intent, boolean mayUnmount) {
        if (!intent.superblock().isEmpty() && !alive(intent)) {
            return true;
        }
        NodeScan scan = new NodeScan(host);
        Predicate<Mount> isIt = mount ->
                mount.device().equals(intent.device()) && mount.source().equals(intent.source());

        Map<Long, Processes.MountNamespace> keeping = new HashMap<>(scan.processes.namespaces);
        keeping.values().removeIf(namespace -> namespace.table().stream().noneMatch(isIt));
        if (intent.superblock().isEmpty() && keeping.isEmpty() && (!intent.counted() || scan.unmountedShares == 0)) {
            return true;
        }
        // A new mount of an NFS export joins the old superblock, or is given its number. If it were unmounted behind
        // the kubelet's back, its pod would start on the bare directory.
        newcomer = scan.directories.found.stream()
                .filter(each -> each.pod() != null && !request.names(each.pod()))
                .filter(each -> scan.tree.mountAt(each.path()).filter(isIt).isPresent())
                .findFirst()
                .map(VolumeDirectory::pod)
                .orElse(null);
        if (newcomer != null) {
            return true;
        }
        // A process that is exiting has left its namespace, and may still be flushing.
        List<HostProcess> victims = scan.processes.all.stream()
                .filter(entry -> request.names(entry.process().pod()))
                .filter(entry -> entry.namespace() == 0 || keeping.containsKey(entry.namespace()))
                .map(Processes.Entry::process)
                .filter(process -> Processes.alive(host, process))
                .toList();
        for (HostProcess victim : victims) {
            host.programs().signal(victim.pid(), true);
            steps.note("kill the processes of pod " + victim.pod() + " that use it");
        }
        List<Mount> mounts = scan.tree.unmountable(isIt);
        if (!victims.isEmpty()) {
            obstacle = victims.get(0).describe() + " has not ended";
        } else if (!keeping.isEmpty() && mounts.isEmpty()) {
            Processes.Entry keeper = keeping.values().iterator().next().seenBy();
            obstacle = "it is still mounted for " + keeper.process().describe();
        } else {
            obstacle = "the kernel had not released it: its superblock is still alive";
        }
        Set<String> unmounting = scan.pathsInOperation();
        boolean byForce = intent.backend() == Backend.NFS && !NfsShutdown.isSafe(host, intent.device());
        Optional<Mount> spare = scan.processes.ownMounts.at(Host.FORCE_POINT);
        if (spare.isPresent()) {
            // One that another release left behind may lead to a server that is back.
            unmount(Host.FORCE_POINT, isIt.test(spare.get()));
        } else if (byForce
                && !mounts.isEmpty()
                && (!victims.isEmpty()
                        || !mayUnmount
                        || mounts.stream().anyMatch(mount -> unmounting.contains(mount.path())))) {
            // It fails only the requests of that moment, and a dying writer makes new ones.
            if (MountAborter.failRequests(host, mounts.get(0), host.probeDeadline())) {
                steps.note("abort its pending requests with umount -f");
            }
        }
        if (victims.isEmpty() && mayUnmount) {
            mounts.stream()
                    .filter(mount -> !unmounting.contains(mount.path()))
                    .forEach(mount -> unmount(mount.path(), intent.backend() == Backend.NFS));
        }
        return false;
    }

    private void unmount(String path, boolean force) {
        Programs.Ended ended =
                run(force ? List.of("umount", "-c", "-i", "-f", path) : List.of("umount", "-c", "-i", path));
        if (ended.ok()) {
            steps.note("unmount " + path);
        } else {
            obstacle = "it cannot be unmounted: " + ended.output();
        }
        // An unmount that hangs may have left the table all the same.
        if (mountPoints.contains(path)) {
            cover(path);
        }
    }

    /** Whether none of the connections that it had still has data to send. */
    private boolean drained(Intent intent) {
        List<Sockets.Connection> loaded = Sockets.of(host, "/proc/self").stream()
                .filter(open -> open.queued() > 0 && intent.mayHaveUsed(open))
                .toList();
        loaded.forEach(connection -> Sockets.destroy(host, "/proc/self", connection));
        return loaded.isEmpty();
    }

    private Programs.Ended run(List<String> command) {
        return host.run(command, host.probeDeadline()).orElse(Programs.Ended.TIMED_OUT);
    }
}
