package io.unwedge.node.inspect;

import io.unwedge.host.Filesystem;
import io.unwedge.host.Filesystem.Backend;
import io.unwedge.host.Filesystem.Health;
import io.unwedge.host.Filesystem.MountPoint;
import io.unwedge.host.Filesystem.Place;
import io.unwedge.host.Holder;
import io.unwedge.host.HostProcess;
import io.unwedge.host.Inspection.IscsiSession;
import io.unwedge.host.VolumeDirectory;
import io.unwedge.node.inspect.Probes.Verdict;
import io.unwedge.node.system.BlockDevices;
import io.unwedge.node.system.Host;
import io.unwedge.node.system.KubeletDirectory;
import io.unwedge.node.system.MountInfo;
import io.unwedge.node.system.Multipath;
import io.unwedge.node.system.NfsVolume;
import io.unwedge.node.system.PodOwners;
import io.unwedge.node.system.Processes;
import io.unwedge.node.system.Superblocks;
import io.unwedge.process.Deadline;
import io.unwedge.snapshot.Mount;
import io.unwedge.snapshot.Uid;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Groups the mounts of all namespaces by superblock, and judges each. */
public final class Filesystems {
    /** The folder of pods goes by any name where it is seen from a container, such as /host_pods in a backup agent's. */
    private static final Pattern KUBELETS = Pattern.compile(
            "/(?:" + PodOwners.UID + ")/(?:volumes|volume-subpaths|volumeDevices)/|/plugins/kubernetes\\.io/");

    private static final Pattern SYSTEM_PATH = Pattern.compile(
            "/|/(?:boot|efi|usr|etc|sysroot|snap|nix)(?:/.*)?|/(?:var|home|opt|tmp|var/log|var/lib|var/lib/(?:containerd|containers|docker|etcd|rancher))");
    /** Talos has no fstab. Elsewhere /var/mnt is where a person mounts a volume by hand. */
    private static final Pattern TALOS_VOLUME = Pattern.compile("/system/state|/var/mnt/[^/]++");

    private static final Set<String> NEVER_WRITTEN = Set.of("squashfs", "erofs", "iso9660");
    private static final Set<String> HOST_SERVICES =
            Set.of("fuse.lxcfs", "fuse.gvfsd-fuse", "fuse.portal", "fuse.snapfuse", "fuse.fuse-overlayfs");

    private static final Verdict UNPROBED = new Verdict(Health.UNKNOWN, "it has no mount on the host to probe");

    private final Host host;
    private final BlockDevices disks;
    private final List<VolumeDirectory> volumes;
    private final Map<String, Mount> examples = new LinkedHashMap<>();
    private final Map<String, List<MountPoint>> points = new HashMap<>();
    private final Set<String> btrfsSources = new HashSet<>();
    private final Map<String, Long> waiting = new HashMap<>();
    private final Map<String, String> completedBefore = new HashMap<>();
    private final Map<String, Mount> probedThrough = new HashMap<>();
    /** The directories of block volumes, by device. */
    private final Map<String, List<MountPoint>> raw = new LinkedHashMap<>();

    private Map<String, Multipath> maps = Map.of();

    /** Where namespaces without a process are bound, as snapd's are. Their tables cannot be read without entering them. */
    private final List<String> keptNamespaces;
    /** Every device that is mounted anywhere, of interest or not. */
    public final Set<String> mounted = new HashSet<>();
    /** Where to probe each file system, by device. A path through a container's root is not used, because its tenant could redirect it. */
    final Map<String, String> probePaths = new LinkedHashMap<>();

    Filesystems(
            Host host, Processes processes, KubeletDirectory tree, List<VolumeDirectory> volumes, BlockDevices disks) {
        this.host = host;
        this.disks = disks;
        this.volumes = volumes;
        keptNamespaces = processes.ownMounts.stream()
                .filter(mount -> mount.type().equals("nsfs") && mount.root().startsWith("mnt:"))
                .filter(mount -> !processes.namespaces.containsKey(Processes.namespace(mount.root())))
                .map(Mount::path)
                .toList();
        Set<String> ofVolumes =
                volumes.stream().flatMap(VolumeDirectory::devices).collect(Collectors.toSet());
        Set<String> system = systemDevices(processes.ownMounts, tree.root);
        for (Processes.MountNamespace namespace : processes.namespaces.values()) {
            for (Mount mount : namespace.table().mounts()) {
                mounted.add(mount.device());
                if (mount.type().equals("btrfs")) {
                    btrfsSources.add(mount.source());
                    // Such as /dev/disk/by-id/..., which leads to ../../sdb.
                    btrfsSources.add("/dev/"
                            + Host.lastName(mount.source().startsWith("/dev/") ? host.link(mount.source()) : ""));
                }
                boolean storage = (onDisk(mount) || backend(mount) != Backend.OTHER)
                        && !NEVER_WRITTEN.contains(mount.type())
                        && !HOST_SERVICES.contains(mount.type());
                if (ofVolumes.contains(mount.device())
                        || (storage && !(onDisk(mount) && system.contains(mount.device())))) {
                    examples.putIfAbsent(mount.device(), mount);
                    HostProcess seenBy = namespace.seenBy().process();
                    Place place = place(mount.path(), tree.root, namespace.id() == processes.ownNamespace, seenBy);
                    boolean readOnly = mount.options().contains("ro");
                    points.computeIfAbsent(mount.device(), none -> new ArrayList<>())
                            .add(new MountPoint(mount.path(), place, namespace.id(), seenBy, readOnly));
                }
            }
        }
        Map<String, Mount> topmost = new HashMap<>();
        processes.ownMounts.stream().forEach(mount -> topmost.put(mount.path(), mount));
        topmost.values().stream()
                .filter(mount -> examples.containsKey(mount.device()))
                .sorted(Comparator.comparing(
                                (Mount mount) -> above(mount, topmost).isPresent())
                        .thenComparingInt(mount -> mount.path().length())
                        .thenComparing(Mount::path))
                .forEach(mount -> {
                    if (probePaths.putIfAbsent(mount.device(), mount.path()) == null) {
                        above(mount, topmost).ifPresent(outer -> probedThrough.put(mount.device(), outer));
                    }
                });
        examples.forEach((device, mount) -> {
            if (backend(mount) == Backend.FUSE) {
                // Before the probes, which would count too.
                countWaiting(device);
            } else {
                watch(device);
            }
        });
        Processes.MountNamespace own = processes.namespaces.get(processes.ownNamespace);
        for (VolumeDirectory volume : volumes) {
            String device = volume.device();
            boolean block = volume.role() == VolumeDirectory.Role.POD_BLOCK
                    || volume.role() == VolumeDirectory.Role.STAGING_BLOCK;
            if (block && own != null && device != null && !mounted.contains(device)) {
                watch(device);
                raw.computeIfAbsent(device, none -> new ArrayList<>())
                        .add(new MountPoint(
                                volume.path(),
                                Place.KUBELET,
                                own.id(),
                                own.seenBy().process(),
                                false));
            }
        }
    }

    private void countWaiting(String device) {
        long count = Host.number(host.value(Superblocks.fuseConnection(device) + "/waiting"), -1);
        if (count >= 0) {
            waiting.put(device, count);
        }
    }

    /** Call it before the probes start, so that a disk has a whole deadline to complete a request. */
    void watch(String device) {
        disks.stack(disks.name(device)).stream()
                .filter(name -> disks.inFlight(name) > 0)
                .forEach(name -> completedBefore.put(name, disks.completed(name)));
    }

    /** The nearest other file system of interest that a look-up of its path passes through. */
    private Optional<Mount> above(Mount mount, Map<String, Mount> topmost) {
        return Stream.iterate(Host.parent(mount.path()), path -> !path.isEmpty(), Host::parent)
                .map(topmost::get)
                .filter(outer -> outer != null
                        && examples.containsKey(outer.device())
                        && !outer.device().equals(mount.device()))
                .findFirst();
    }

    private static Place place(String path, String root, boolean ownNamespace, HostProcess seenBy) {
        if (ownNamespace && path.startsWith(root + "/")) {
            return Place.KUBELET;
        } else if (KUBELETS.matcher(path).find()
                || path.contains(root + "/plugins/")
                || path.endsWith(Host.FORCE_POINT)) {
            return Place.COPY;
        }
        return ownNamespace || seenBy.pod() == null ? Place.HOST : Place.CONTAINER;
    }

    /** The host's own disks. Any other that is mounted on it could be a volume that someone bound elsewhere. */
    private Set<String> systemDevices(MountInfo table, String root) {
        Set<String> declared = host.value("/etc/fstab")
                .lines()
                .map(line -> line.strip().split("\\s+", -1))
                .filter(fields -> fields.length > 1 && !fields[0].startsWith("#"))
                .map(fields -> fields[1])
                .collect(Collectors.toSet());
        boolean talos = host.value("/etc/os-release").lines().anyMatch("ID=talos"::equals);
        return table.stream()
                .filter(Filesystems::onDisk)
                .filter(mount -> !KUBELETS.matcher(mount.path()).find())
                .filter(mount -> SYSTEM_PATH.matcher(mount.path()).matches()
                        || declared.contains(mount.path())
                        || hasMountUnit(mount.path())
                        || (talos && TALOS_VOLUME.matcher(mount.path()).matches())
                        || MountInfo.within(root + "/pods", mount.path()))
                .map(Mount::device)
                .collect(Collectors.toSet());
    }

    /** As Bottlerocket and Flatcar declare theirs. A mount by hand gets a unit too, but no file. */
    private boolean hasMountUnit(String path) {
        String unit = path.replaceFirst("^/", "").replace("-", "\\x2d").replace('/', '-') + ".mount";
        return unit.length() < 256
                && Stream.of("/etc/systemd/system/", "/usr/lib/systemd/system/")
                        .anyMatch(folder -> host.has(folder + unit));
    }

    private static boolean onDisk(Mount mount) {
        return !mount.device().startsWith("0:") || mount.type().equals("btrfs");
    }

    private Backend backend(Mount mount) {
        String type = mount.type();
        if (type.equals("fuse") || type.equals("fuseblk") || type.startsWith("fuse.")) {
            return Backend.FUSE;
        }
        return switch (type) {
            case "nfs", "nfs4" -> Backend.NFS;
            case "cifs", "smb3" -> Backend.SMB;
            case "ceph" -> Backend.CEPHFS;
            default -> onDisk(mount) ? Backend.DISK : Backend.OTHER;
        };
    }

    List<Filesystem> judge(Map<String, Verdict> verdicts, OpenFiles holders, Deadline deadline) {
        // A disk's file system answers statfs from memory. So a disk is silent if none of its requests completes.
        deadline.poll(() -> {
            completedBefore
                    .entrySet()
                    .removeIf(disk -> disks.inFlight(disk.getKey()) == 0
                            || !disks.completed(disk.getKey()).equals(disk.getValue()));
            return completedBefore.isEmpty();
        });
        if (host.names("/sys/class/block").stream()
                .anyMatch(name -> name.startsWith("dm-") && !disks.maps(name).isEmpty())) {
            maps = Multipath.all(host);
        }
        return Stream.concat(
                        examples.values().stream()
                                .map(mount -> describe(mount, verdictOf(mount.device(), verdicts), holders)),
                        raw.keySet().stream()
                                .map(device -> new Mount(
                                        device,
                                        "",
                                        "",
                                        Filesystem.RAW,
                                        "/dev/" + disks.name(device),
                                        List.of(),
                                        List.of()))
                                .map(device -> describe(device, UNPROBED, holders))
                                .filter(device -> device.health() == Health.SILENT))
                .toList();
    }

    long countOfShares() {
        return examples.values().stream()
                .map(this::backend)
                .filter(backend -> backend == Backend.SMB || backend == Backend.CEPHFS)
                .count();
    }

    /** A probe that had to pass through a failing file system may have told of that one. */
    private Verdict verdictOf(String device, Map<String, Verdict> verdicts) {
        Verdict own = verdicts.getOrDefault(device, UNPROBED);
        Mount outer = probedThrough.get(device);
        return own.health() != Health.ANSWERS
                        && outer != null
                        && verdicts.getOrDefault(outer.device(), UNPROBED).health() != Health.ANSWERS
                ? new Verdict(Health.UNKNOWN, "it lies in " + outer.path() + ", which does not answer")
                : own;
    }

    /** Call it after {@link #judge}. */
    Filesystem lingering(Superblocks.Alive alive, OpenFiles holders) {
        Mount mount = new Mount(alive.device(), "", "", alive.type(), alive.source(), List.of(), List.of());
        waiting.remove(alive.device());
        if (alive.type().equals("fuse")) {
            countWaiting(alive.device());
        }
        String suspects = keptNamespaces.isEmpty()
                ? ""
                : "; it may be in a mount namespace that has no process: " + String.join(", ", keptNamespaces);
        String detail = "it is unmounted everywhere, but the kernel has not released it" + suspects;
        return describe(mount, new Verdict(Health.UNKNOWN, detail), holders);
    }

    /** A device that was removed while mounted has lost its number in /sys, and is known only by its name. */
    boolean hasMount(Superblocks.Alive alive) {
        return mounted.contains(alive.device())
                || (alive.type().equals("btrfs")
                        && !Collections.disjoint(btrfsSources, Superblocks.sourcesOfBtrfs(host, alive)))
                || examples.values().stream().anyMatch(mount -> mount.source().equals("/dev/" + alive.device()));
    }

    private Filesystem describe(Mount mount, Verdict probed, OpenFiles holders) {
        String device = mount.device();
        Backend backend = backend(mount);
        String server = server(mount, backend);
        if (backend == Backend.NFS && server.isEmpty()) {
            server = NfsVolume.of(host, device).map(NfsVolume::address).orElse("");
        }
        Verdict verdict = probed;
        Long pending = waiting.get(device);
        if (backend == Backend.DISK && !device.startsWith("0:")) {
            String name = disks.name(device);
            List<String> bottom = disks.bottom(name);
            List<IscsiSession> sessions = disks.sessionsOf(bottom);
            if (!sessions.isEmpty() && sessions.size() == bottom.size()) {
                backend = Backend.ISCSI;
                server = sessions.stream().map(IscsiSession::portal).distinct().collect(Collectors.joining(","));
            } else if (bottom.size() == 1 && bottom.get(0).matches("rbd[0-9]+")) {
                backend = Backend.RBD;
                server = disks.monitors(bottom.get(0));
                pending = disks.inFlight(name);
            }
            List<IscsiSession> transport = backend == Backend.ISCSI ? sessions : List.of();
            verdict = disks.maps(name).stream()
                    .flatMap(map -> ofMap(map, bottom).stream())
                    .findFirst()
                    .or(() -> ofDisk(name, bottom, transport))
                    .or(() -> shutDown(mount))
                    .orElse(probed);
        }
        List<MountPoint> mounts = points.getOrDefault(device, raw.getOrDefault(device, List.of()));
        List<Holder> holding =
                raw.containsKey(device) ? holders.byBlockDevice.getOrDefault(device, List.of()) : holders.of(device);
        List<Uid> pods = Stream.of(
                        volumes.stream()
                                .filter(volume -> volume.devices().anyMatch(device::equals))
                                .map(VolumeDirectory::pod),
                        mounts.stream()
                                .filter(point -> point.place() == Place.CONTAINER)
                                .map(point -> point.seenBy().pod()),
                        holding.stream()
                                .filter(holder -> !MountHelpers.helps(holder.process(), mounts))
                                .map(holder -> holder.process().pod()))
                .flatMap(Function.identity())
                .filter(Objects::nonNull)
                .distinct()
                .sorted()
                .toList();
        boolean readOnly =
                mount.superOptions().contains("ro") || mount.superOptions().contains("emergency_ro");
        return new Filesystem(
                device,
                mount.type(),
                mount.source(),
                backend,
                server,
                mounts,
                holding,
                verdict.health(),
                verdict.detail(),
                readOnly,
                backend == Backend.SMB && mount.superOptions().contains("hard"),
                verdict.space(),
                pending,
                pods);
    }

    /** An ext4 that has shut down still answers statfs. Recent kernels show it among the options. */
    private static Optional<Verdict> shutDown(Mount mount) {
        return mount.superOptions().contains("shutdown")
                ? Optional.of(new Verdict(Health.IO_ERROR, "the kernel has shut it down"))
                : Optional.empty();
    }

    /** A request waits on a dead path until that path times out, which can take minutes, and only then goes to another. */
    private Optional<Verdict> ofMap(String name, List<String> allDisks) {
        Multipath map = maps.get(disks.attribute(name, "dm/name"));
        // A mirror outlives one of its maps.
        if (map != null && map.activePaths().isEmpty() && disks.bottom(name).containsAll(allDisks)) {
            String lost = "the multipath map " + name + " has lost every path";
            return Optional.of(
                    map.queues()
                            ? new Verdict(Health.SILENT, lost + ", and holds requests until one returns")
                            : new Verdict(Health.IO_ERROR, lost));
        }
        return disks.bottom(name).stream()
                .filter(path -> completedBefore.containsKey(name) && !completedBefore.containsKey(path))
                .filter(path -> map == null || map.activePaths().contains(disks.attribute(path, "dev")))
                .filter(path -> disks.states(List.of(path)).noneMatch(state -> state.matches(".*(blocked|offline)")))
                .filter(path -> disks.sessionsOf(List.of(path)).stream().noneMatch(IscsiSession::down))
                .findFirst()
                .map(path -> new Verdict(
                        Health.UNKNOWN,
                        "one path of " + name + " does not answer, and " + path + " may yet take over"));
    }

    private Optional<Verdict> ofDisk(String name, List<String> bottom, List<IscsiSession> sessions) {
        if (name.isEmpty()) {
            return host.has("/sys/dev/block")
                    ? Optional.of(new Verdict(Health.IO_ERROR, "its device is gone"))
                    : Optional.empty();
        } else if (completedBefore.containsKey(name)) {
            return Optional.of(new Verdict(
                    Health.SILENT,
                    disks.inFlight(name) + " requests to " + name + " are in flight, and none completes"));
        } else if (disks.states(bottom).allMatch(state -> state.endsWith("offline"))) {
            return Optional.of(new Verdict(
                    !disks.maps(name).isEmpty() && !sessions.isEmpty() ? Health.SILENT : Health.IO_ERROR,
                    String.join(", ", bottom) + " is offline"));
        } else if (!sessions.isEmpty() && sessions.stream().allMatch(IscsiSession::down)) {
            return Optional.of(new Verdict(
                    Health.SILENT,
                    "the iSCSI session to " + sessions.get(0).target() + " is "
                            + sessions.get(0).state()));
        } else if (!sessions.isEmpty() && disks.states(bottom).allMatch("blocked"::equals)) {
            // A session that fails during the inspection takes its requests back, which looks as if they had completed.
            return Optional.of(new Verdict(
                    Health.SILENT,
                    String.join(", ", bottom) + " is blocked until its iSCSI session to "
                            + sessions.get(0).target() + " recovers"));
        }
        return Optional.empty();
    }

    private static String server(Mount mount, Backend backend) {
        String source = mount.source();
        return switch (backend) {
            case NFS, CEPHFS, FUSE -> {
                String monitors = MountInfo.option(mount, "mon_addr");
                int end = source.contains(":/")
                        ? source.indexOf(":/")
                        : mount.type().equals("fuse.glusterfs") ? source.lastIndexOf(':') : -1;
                yield !monitors.isEmpty() ? monitors : end > 0 ? source.substring(0, end) : "";
            }
            case SMB -> source.replace('\\', '/').replaceFirst("^/+", "").split("/", 2)[0];
            case ISCSI, RBD, DISK, OTHER -> "";
        };
    }

    public Optional<Mount> example(String device) {
        return Optional.ofNullable(examples.get(device));
    }
}
