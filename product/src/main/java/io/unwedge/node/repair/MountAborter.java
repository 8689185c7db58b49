package io.unwedge.node.repair;

import io.unwedge.host.Filesystem;
import io.unwedge.host.Inspection;
import io.unwedge.host.Inspection.IscsiSession;
import io.unwedge.host.Repair;
import io.unwedge.host.VolumeDirectory;
import io.unwedge.node.inspect.MountHelpers;
import io.unwedge.node.inspect.NodeScan;
import io.unwedge.node.system.BlockDevices;
import io.unwedge.node.system.Host;
import io.unwedge.node.system.MountInfo;
import io.unwedge.node.system.NfsShutdown;
import io.unwedge.node.system.NfsVolume;
import io.unwedge.node.system.Processes;
import io.unwedge.node.system.Programs;
import io.unwedge.node.system.Sockets;
import io.unwedge.node.system.Superblocks;
import io.unwedge.snapshot.Mount;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Makes everything that waits for a silent server fail, by the one way that works for each kind of storage. */
record MountAborter(Host host, NodeScan scan, RepairSteps steps, Filesystem filesystem) {
    private static final int NFS_PORT = 2049;
    private static final String WAY_OUT = "; bring the server back, or fence the node";
    private static final String OTHER_NETWORK =
            " was mounted from another network namespace, where its connection cannot be dropped";

    Optional<String> objection(Inspection seen, Repair.ReleaseMount request) {
        String what = filesystem.describe() + (filesystem.server().isEmpty() ? "" : " on " + filesystem.server());
        if (filesystem.raw()) {
            return Optional.of(what
                    + " cannot be cut off without removing it, after which the kubelet may never finish its teardown"
                    + WAY_OUT);
        }
        return switch (filesystem.backend()) {
            case FUSE ->
                host.has(Superblocks.fuseConnection(filesystem.device()) + "/abort")
                        ? Optional.empty()
                        : Optional.of("fusectl does not show the connection of " + what);
            case NFS -> nfsObstacle().map(obstacle -> what + obstacle + WAY_OUT);
            case SMB -> smbObstacle(seen).or(this::shareObstacle).map(obstacle -> what + obstacle + WAY_OUT);
            case CEPHFS -> cephObstacle().or(this::shareObstacle).map(obstacle -> what + obstacle + WAY_OUT);
            case ISCSI -> neighbour().or(() -> rawUser(seen, request));
            case RBD ->
                Optional.of("an RBD device cannot be released while Ceph (" + filesystem.server()
                        + ") does not answer: bring Ceph back, or fence this node;"
                        + " mapping with the option osd_request_timeout prevents this");
            case DISK, OTHER ->
                Optional.of("no safe way is known to release " + what + ": bring its storage back, or fence this node");
        };
    }

    private Optional<String> nfsObstacle() {
        if (Superblocks.of(host, filesystem.device()).isEmpty()) {
            return Optional.of(OTHER_NETWORK);
        }
        return proxy();
    }

    /**
     * One connection carries all shares of a server, and without it a write to any of them fails within ten seconds. So it is not taken
     * from the others before the kernel gives it up itself.
     */
    private Optional<String> smbObstacle(Inspection seen) {
        if (filesystem.hard()) {
            return Optional.of(
                    " is mounted with the option hard, so the kernel keeps its writes until the server takes them");
        } else if (scan.filesystems.example(filesystem.device()).stream()
                .anyMatch(mount -> mount.superOptions().contains("multichannel"))) {
            return Optional.of(" has several channels, whose connections cannot all be found");
        } else if (address(filesystem).orElse("").isEmpty()) {
            return Optional.of(" has an address by which its connection cannot be found");
        }
        boolean connected =
                connections().values().stream().flatMap(List::stream).anyMatch(connection -> !connection.closed());
        if (connected && scan.unmountedShares > 0) {
            return Optional.of(" may share its connection with a share that is mounted nowhere and can still write");
        }
        return seen.filesystems().stream()
                .filter(other -> connected && other.backend() == Filesystem.Backend.SMB)
                .filter(other -> !other.device().equals(filesystem.device())
                        && address(other).equals(address(filesystem)))
                .findFirst()
                .map(other -> " shares its connection with " + other.source() + ", whose writes would fail too."
                        + " The kernel drops it after three minutes of silence, so try again then")
                .or(this::proxy);
    }

    private Optional<String> cephObstacle() {
        if (!new ShareConnections(host, scan).knowsCephDaemons()) {
            return Optional.of(" has connections that cannot be found, because " + ShareConnections.CEPH_CLIENTS
                    + " cannot be read (is debugfs mounted?)");
        }
        return kubeletsMount().isEmpty()
                ? Optional.of(" has no mount under the kubelet's root through which to shut it down")
                : Optional.empty();
    }

    private Optional<String> shareObstacle() {
        if (scan.unmountedShares < 0) {
            return Optional.of(" is not shown in /sys/class/bdi, so its release could not be verified");
        }
        // The release finds its mounts by their source, which for CephFS is whatever each mount call named.
        if (scan.processes.ownMounts.stream()
                .filter(mount -> mount.device().equals(filesystem.device()))
                .anyMatch(mount -> !mount.source().equals(filesystem.source()))) {
            return Optional.of(" is mounted under several names, so its release could not be verified");
        }
        return Set.of("/proc/self").containsAll(connections().keySet()) ? Optional.empty() : Optional.of(OTHER_NETWORK);
    }

    /** The kubelet may have unmounted one during the probe, and its path then leads to the host's own file system. */
    private Optional<Mount> kubeletsMount() {
        MountInfo now = Processes.ownMounts(host);
        return scan.tree.unmountable(mount -> mount.device().equals(filesystem.device())).stream()
                .filter(mount -> now.at(mount.path()).filter(mount::equals).isPresent())
                .findFirst();
    }

    private Optional<String> address(Filesystem share) {
        return scan.filesystems
                .example(share.device())
                .map(mount -> Sockets.canonical(MountInfo.option(mount, "addr")));
    }

    /** As EFS has, for TLS. */
    private Optional<String> proxy() {
        return address(filesystem)
                .filter(address -> address.startsWith("127.") || address.equals("0:0:0:0:0:0:0:1"))
                .map(proxy -> " goes through a proxy on this machine, which may hold writes that cannot be dropped");
    }

    /** A pod that has the LUN, or a part of it, as a block volume or an open device. The host's own tools open every disk. */
    private Optional<String> rawUser(Inspection seen, Repair.ReleaseMount request) {
        List<String> bottom = scan.disks.bottom(scan.disks.name(filesystem.device()));
        return seen.devices().stream()
                .filter(device -> !Collections.disjoint(device.disks(), bottom))
                .flatMap(device -> Stream.concat(
                        seen.volumes().stream()
                                .filter(each -> device.device().equals(each.device()))
                                .map(VolumeDirectory::pod),
                        device.openedBy().stream()
                                .filter(holder -> !MountHelpers.helps(holder.process(), filesystem.mounts()))
                                .map(holder -> holder.process().pod())))
                .filter(pod ->
                        pod != null && !request.names(pod) && !filesystem.pods().contains(pod))
                .findFirst()
                .map(pod -> "pod " + pod + " uses the same iSCSI disk as a device, and would lose it too");
    }

    /** Another partition or logical volume on the same LUN would go with it. */
    private Optional<String> neighbour() {
        BlockDevices disks = scan.disks;
        List<String> own = disks.stack(disks.name(filesystem.device()));
        List<String> bottom = disks.bottom(disks.name(filesystem.device()));
        return host.names("/sys/class/block").stream()
                .filter(name -> !own.contains(name) && !Collections.disjoint(disks.bottom(name), bottom))
                .filter(name ->
                        !name.startsWith("sd") || scan.filesystems.mounted.contains(disks.attribute(name, "dev")))
                .findFirst()
                .map(name -> "/dev/" + name + " lies on the same iSCSI disk, and would be lost too");
    }

    /** The connections that may hold this file system's writes, by the process whose network namespace they are in. */
    Map<String, List<Sockets.Connection>> connections() {
        Map<String, List<Sockets.Connection>> found = new TreeMap<>();
        Mount mount = scan.filesystems.example(filesystem.device()).orElse(null);
        if (filesystem.backend() == Filesystem.Backend.NFS && mount != null) {
            // One connection carries all exports of a server. The others' requests are sent again on the next one.
            String address = Sockets.canonical(MountInfo.option(mount, "addr"));
            long port = Host.number(MountInfo.option(mount, "port"), 0);

            Set<String> addresses = new HashSet<>(Set.of(address));
            Set<Long> ports = new HashSet<>(Set.of(port == 0 ? NFS_PORT : port));
            NfsVolume.of(host, filesystem.device()).ifPresent(volume -> {
                addresses.add(volume.address());
                ports.add((long) volume.port());
            });
            found.put(
                    "/proc/self",
                    Sockets.of(host, "/proc/self").stream()
                            .filter(each -> addresses.contains(each.address()) && ports.contains((long) each.port()))
                            .toList());
        } else if (filesystem.backend() == Filesystem.Backend.SMB && mount != null) {
            found.putAll(new ShareConnections(host, scan).ofSmb(mount));
        } else if (filesystem.backend() == Filesystem.Backend.CEPHFS) {
            found.putAll(new ShareConnections(host, scan).ofCeph());
        } else if (filesystem.backend() == Filesystem.Backend.ISCSI) {
            found.put("/proc/self", iscsiConnections());
        } else if (filesystem.backend() == Filesystem.Backend.FUSE) {
            Set<String> paths = filesystem.mounts().stream()
                    .filter(point -> point.place() != Filesystem.Place.CONTAINER)
                    .map(Filesystem.MountPoint::path)
                    .collect(Collectors.toSet());
            scan.processes
                    .arguments(entry -> Processes.openFiles(host, entry).contains("/dev/fuse"))
                    .forEach((entry, words) -> {
                        if (words.stream().anyMatch(paths::contains)) {
                            Set<String> open = Processes.openFiles(host, entry);
                            boolean ownNetwork =
                                    host.link(entry.directory() + "/ns/net").equals(host.link("/proc/self/ns/net"));
                            List<Sockets.Connection> own = Sockets.of(host, entry.directory()).stream()
                                    .filter(each -> open.contains("socket:[" + each.inode() + "]"))
                                    .toList();
                            found.computeIfAbsent(
                                            ownNetwork ? "/proc/self" : entry.directory(), none -> new ArrayList<>())
                                    .addAll(own);
                        }
                    });
        }
        return found;
    }

    /**
     * A session that has not noticed the silence yet is closed politely at logout, with its writes still queued. A shared session
     * logs in again, and sends the other disks' requests anew.
     */
    private List<Sockets.Connection> iscsiConnections() {
        List<Sockets.Connection> open = Sockets.of(host, "/proc/self");
        return scan.disks.sessionsOf(scan.disks.bottom(scan.disks.name(filesystem.device()))).stream()
                .map(session -> "/sys/class/iscsi_connection/connection" + session.id() + ":0/")
                .flatMap(link -> open.stream()
                        .filter(each -> each.localPort() == Host.number(host.value(link + "local_port"), -1)
                                && each.address().equals(Sockets.canonical(host.value(link + "address")))))
                .distinct()
                .toList();
    }

    void cut() throws IOException {
        switch (filesystem.backend()) {
            case FUSE -> {
                // First, while the daemon is alive to say which sockets are its own.
                dropConnections();
                write("abort the FUSE connection", Superblocks.fuseConnection(filesystem.device()) + "/abort");
            }
            case NFS -> {
                if (NfsShutdown.isSafe(host, filesystem.device())) {
                    write("shut the NFS client down", NfsShutdown.control(filesystem.device()));
                }
                dropConnections();
            }
            case ISCSI -> {
                dropConnections();
                cutIscsi();
            }
            // A client without a connection fails each request after ten seconds, and drops its data.
            case SMB -> dropConnections();
            case CEPHFS -> {
                // For CephFS one MNT_FORCE is final: it aborts every request, and the client takes no new one.
                removeSpare();
                Mount mount = kubeletsMount()
                        .orElseThrow(() -> new IOException(filesystem.describe() + " has just been unmounted"));
                steps.take("shut the CephFS client down with umount -f", () -> {
                    if (!failRequests(host, mount, host.probeDeadline().multipliedBy(3))) {
                        throw new IOException("umount -f did not shut down " + filesystem.describe());
                    }
                });
                dropConnections();
            }
            case RBD, DISK, OTHER -> throw new IllegalStateException("no way to cut " + filesystem.backend());
        }
    }

    /** An earlier release may have left it. A mount on top of it would spread to every mount of that release's volume. */
    private void removeSpare() throws IOException {
        if (Processes.ownMounts(host).at(Host.FORCE_POINT).isPresent()) {
            steps.take("unmount " + Host.FORCE_POINT, () -> {
                host.run(List.of("umount", "-c", "-i", Host.FORCE_POINT), host.probeDeadline());
                if (Processes.ownMounts(host).at(Host.FORCE_POINT).isPresent()) {
                    throw new IOException("an earlier release has left " + Host.FORCE_POINT + " mounted: unmount it");
                }
            });
        }
    }

    /** MNT_FORCE is aimed at a spare bind mount, since it would also take away the last mount through which it can be repeated. */
    static boolean failRequests(Host host, Mount mount, Duration time) {
        String bind = "mkdir -p \"$1\" && exec mount -c -i --bind \"$0\" \"$1\"";
        return Stream.of(
                        List.of("sh", "-c", bind, mount.path(), Host.FORCE_POINT),
                        List.of("umount", "-c", "-i", "-f", Host.FORCE_POINT))
                .allMatch(command ->
                        host.run(command, time).filter(Programs.Ended::ok).isPresent());
    }

    private void dropConnections() throws IOException {
        for (Map.Entry<String, List<Sockets.Connection>> each : connections().entrySet()) {
            for (Sockets.Connection connection : each.getValue()) {
                steps.take(
                        "destroy the connection to " + connection.peer(),
                        () -> Sockets.destroy(host, each.getKey(), connection));
            }
        }
    }

    private void cutIscsi() throws IOException {
        BlockDevices disks = scan.disks;
        String name = disks.name(filesystem.device());
        List<String> maps = disks.maps(name).stream()
                .map(layer -> disks.attribute(layer, "dm/name"))
                .toList();
        List<String> bottom = disks.bottom(name);
        List<IscsiSession> sessions = disks.sessionsOf(bottom);
        for (String map : maps) {
            steps.take("make the multipath map " + map + " fail every request", () -> wipe(map));
        }
        for (IscsiSession session : new LinkedHashSet<>(sessions)) {
            if (bottom.containsAll(session.disks())) {
                steps.take(
                        "log out of " + session.target() + " at " + session.portal(),
                        () -> run(List.of(
                                "iscsiadm", "--mode", "session", "--sid", String.valueOf(session.id()), "--logout")));
            }
            // Disks remain if the session is shared or the logout failed. They are listed afresh, because the name of
            // one
            // that is gone may already belong to another.
            List<String> left = new BlockDevices(host)
                    .sessions.stream()
                            .filter(each -> each.id() == session.id())
                            .flatMap(each -> each.disks().stream())
                            .filter(bottom::contains)
                            .toList();
            for (String disk : left) {
                write("delete the device " + disk, "/sys/class/block/" + disk + "/device/delete");
            }
        }
        for (String map : maps) {
            // If it stayed, the next login to this disk would be given the dead map.
            steps.take("remove " + map + " once it is unmounted", () -> {
                wipe(map);
                run(List.of("dmsetup", "remove", "--deferred", "--noudevsync", map));
            });
        }
    }

    /**
     * Turning queueing off is not enough, because multipathd turns it on again with each path that it removes. It leaves a map alone that
     * has no multipath table, but may have been loading one just then.
     */
    private void wipe(String map) {
        run(List.of("dmsetup", "wipe_table", "--noflush", "--nolockfs", "--noudevsync", map));
    }

    /** From a child, since such a write can block. It is left running if it does, and the release waits for the effect. */
    private void write(String step, String control) throws IOException {
        steps.take(step, () -> {
            Optional<Programs.Ended> ended = run(List.of("sh", "-c", "echo 1 >\"$0\"", control));
            if (ended.isPresent() && !ended.get().ok() && host.has(control)) {
                throw new IOException(
                        "cannot write to " + control + ": " + ended.get().output());
            }
        });
    }

    /** Empty if it has not ended in time, or if an earlier release's is still blocked, beside which no other is started. */
    private Optional<Programs.Ended> run(List<String> command) {
        if (scan.processes.runsOf(command.get(0)).values().stream()
                .anyMatch(words -> Collections.indexOfSubList(words, command.subList(1, command.size())) == 1)) {
            return Optional.empty();
        }
        return host.deadlineIn(host.probeDeadline().multipliedBy(3))
                .await(host.programs().start(command).end());
    }
}
