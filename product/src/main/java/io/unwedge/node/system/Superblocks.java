package io.unwedge.node.system;

import io.unwedge.host.HostProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The superblocks that the kernel has, mounted or not. One that has left every mount table can still write. */
public final class Superblocks {
    private static final String UNMOUNT = "umount ";
    private static final String FUSE = "/sys/fs/fuse/connections";

    /** The identity tells it from a later one that is given the same device number, where the kernel allows that. */
    public record Alive(String device, String type, String source, String identity) {
        /** Its last unmount returns only when it is gone. */
        public Alive unmountedBy(HostProcess unmount) {
            return new Alive(device, type, source, UNMOUNT + unmount.pid() + " " + unmount.started());
        }
    }

    private Superblocks() {}

    public static List<Alive> all(Host host) {
        List<Alive> alive = new ArrayList<>();
        for (String type : List.of("ext4", "xfs", "f2fs", "nilfs2")) {
            for (String name : host.names("/sys/fs/" + type)) {
                if (!Set.of("features", "stats", "debug", "extra", "tuning").contains(name)) {
                    alive.add(onDisk(host, type, name, "/sys/fs/" + type + "/" + name));
                }
            }
        }
        for (String id : host.names("/sys/fs/btrfs")) {
            String folder = "/sys/fs/btrfs/" + id;
            host.names(folder + "/devices").stream()
                    .findFirst()
                    .ifPresent(name -> alive.add(onDisk(host, "btrfs", name, folder)));
        }
        for (String name : host.names(FUSE)) {
            long number = Host.number(name, 0);
            alive.add(new Alive(
                    (number >> 20) + ":" + (number & 0xfffff), "fuse", "", identity(host, FUSE + "/" + name)));
        }
        for (NfsVolume volume : NfsVolume.all(host)) {
            String identity = String.join(" ", "nfs", volume.address(), volume.device(), volume.fileSystemId());
            alive.add(new Alive(volume.device(), "nfs", "", identity));
        }
        return alive;
    }

    private static Alive onDisk(Host host, String type, String name, String folder) {
        String device = host.value("/sys/class/block/" + name + "/dev");
        return new Alive(device.isEmpty() ? name : device, type, "/dev/" + name, identity(host, folder));
    }

    public static Optional<Alive> of(Host host, String device) {
        return all(host).stream().filter(alive -> alive.device().equals(device)).findFirst();
    }

    /**
     * The kernel lists no SMB or CephFS superblocks, but each has a write-back queue of its own, named after its type, until it has
     * stopped writing. Nothing leads from a queue to its mounts, so they can only be counted.
     */
    public static List<String> queuesOfShares(Host host) {
        return host.names("/sys/class/bdi").stream()
                .filter(name -> name.matches("(?:cifs|smb3|ceph)-[0-9]++"))
                .toList();
    }

    /** The names under which a mount table may give one of the disks of a btrfs, whose mounts have a device number of their own. */
    public static Set<String> sourcesOfBtrfs(Host host, Alive alive) {
        Set<String> sources = new HashSet<>();
        for (String name : host.names(alive.identity().split(" ", 2)[0] + "/devices")) {
            sources.add("/dev/" + name);
            sources.add("/dev/mapper/" + host.value("/sys/class/block/" + name + "/dm/name"));
        }
        return sources;
    }

    public static boolean alive(Host host, String identity) {
        String[] words = identity.split(" ", -1);
        return identity.startsWith(UNMOUNT)
                ? Processes.alive(
                        host,
                        new HostProcess((int) Host.number(words[1], 0), Host.number(words[2], 0), "umount", "D", null))
                : all(host).stream().anyMatch(each -> each.identity().equals(identity));
    }

    /** Why a FUSE connection would not be listed, if so. */
    public static Optional<String> blindSpot(Host host, MountInfo table) {
        return host.has(FUSE) && table.stream().noneMatch(mount -> mount.type().equals("fusectl"))
                ? Optional.of("fusectl is not mounted on " + FUSE)
                : Optional.empty();
    }

    /** Named by the kernel's own encoding of the device number. */
    public static String fuseConnection(String device) {
        String[] parts = device.split(":", 2);
        return FUSE + "/" + ((Host.number(parts[0], 0) << 20) | Host.number(parts[parts.length - 1], 0));
    }

    private static String identity(Host host, String path) {
        try {
            return path + " "
                    + Files.readAttributes(host.at(path), BasicFileAttributes.class)
                            .fileKey();
        } catch (IOException gone) {
            return path;
        }
    }
}
