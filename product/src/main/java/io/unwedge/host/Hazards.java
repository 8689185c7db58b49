package io.unwedge.host;

import io.unwedge.host.Filesystem.Health;
import io.unwedge.host.Filesystem.Place;
import io.unwedge.host.Inspection.IscsiSession;
import io.unwedge.host.Inspection.Part;
import io.unwedge.host.VolumeDirectory.Role;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** What an inspection says against an action. A plan asks before it offers the action, and the node asks again before it acts. */
public final class Hazards {
    private Hazards() {}

    /** What a shutdown would hang on. */
    public static List<Filesystem> silent(Inspection seen) {
        return seen.filesystems().stream()
                .filter(each -> each.health() == Health.SILENT && !each.raw())
                .toList();
    }

    /** Raw devices that a shutdown would hang on, since their last close waits for their writes. No probe reaches these. */
    public static List<String> silentDevices(Inspection seen) {
        List<String> silent = new ArrayList<>();
        seen.filesystems().stream()
                .filter(Filesystem::raw)
                .forEach(each -> silent.add(each.source() + " is in use, and " + each.detail()));
        for (BlockDevice device : rawInUse(seen)) {
            List<IscsiSession> sessions = device.disks().stream()
                    .flatMap(disk -> seen.iscsiSessions().stream()
                            .filter(session -> session.disks().contains(disk)))
                    .toList();
            if (!sessions.isEmpty()
                    && sessions.size() == device.disks().size()
                    && sessions.stream().allMatch(IscsiSession::down)) {
                silent.add("/dev/" + device.name() + " is in use, and its iSCSI session to "
                        + sessions.get(0).target() + " at " + sessions.get(0).portal() + " is "
                        + sessions.get(0).state());
            }
        }
        return List.copyOf(silent);
    }

    /** Why it cannot be told whether a shutdown would hang. */
    public static List<String> doubtsOfShutdown(Inspection seen) {
        List<String> doubts = new ArrayList<>(unseen(seen, Part.MOUNTS, Part.PROBES, Part.SUPERBLOCKS, Part.ISCSI));
        seen.filesystems().stream()
                .filter(each -> each.health() == Health.UNKNOWN)
                .forEach(each -> doubts.add(each.describe() + " could not be probed: " + each.detail()));
        for (BlockDevice device : rawInUse(seen)) {
            device.openedBy().stream()
                    .map(Holder::process)
                    .filter(process -> seen.blocked().stream()
                            .anyMatch(blocked -> blocked.process().equals(process)))
                    .forEach(process ->
                            doubts.add(process.describe() + " is blocked, with /dev/" + device.name() + " open"));
        }
        return doubts.stream().distinct().toList();
    }

    /** Devices without a file system that are a volume or are open. Being open in multipathd does not count. */
    private static List<BlockDevice> rawInUse(Inspection seen) {
        return seen.devices().stream()
                .filter(device -> seen.filesystem(device.device()).isEmpty())
                .filter(device -> seen.volumes().stream()
                                .anyMatch(volume -> device.device().equals(volume.device()))
                        || device.openedBy().stream().anyMatch(holder -> !VolumeUse.watchesPaths(holder.process())))
                .toList();
    }

    /** Why these parts cannot be relied on; empty if they can. */
    public static List<String> unseen(Inspection seen, Part... parts) {
        return Stream.of(parts)
                .filter(part -> !seen.saw(part))
                .map(part -> "part of the node was not seen: " + seen.unseen().get(part))
                .distinct()
                .toList();
    }

    /**
     * A starting kubelet looks at every pod's mounts, and learns of volumes only from the metadata in pod directories. What it does not
     * learn of it stops reporting as in use, and that is then detached while mounted.
     */
    public static List<String> ofRestart(Inspection seen) {
        List<String> hazards = new ArrayList<>(unseen(seen, Part.DIRECTORIES, Part.MOUNTS, Part.PROBES));
        for (Filesystem filesystem : silent(seen)) {
            if (filesystem.mountedIn(Place.KUBELET)) {
                hazards.add("a restarted kubelet would hang on " + filesystem.describe() + ", which does not answer");
            }
        }
        for (VolumeDirectory directory : seen.volumes()) {
            boolean staging = directory.pod() == null;
            boolean unreadable =
                    directory.metadata().lost() || directory.metadata() == VolumeDirectory.Metadata.UNKNOWN;
            if (unreadable && directory.mounted()) {
                hazards.add("a restarted kubelet would forget " + directory.path()
                        + ", which is mounted and has no readable vol_data.json");
            } else if (staging
                    && directory.mounted()
                    && seen.volumes().stream().noneMatch(user -> leadsTo(user, directory))) {
                hazards.add("a restarted kubelet would forget " + directory.path()
                        + ", because it is mounted and no pod's directory leads to it");
            }
        }
        return List.copyOf(hazards);
    }

    private static boolean leadsTo(VolumeDirectory user, VolumeDirectory staging) {
        if (user.pod() == null) {
            return false;
        }
        if (staging.role() == Role.STAGING_BLOCK) {
            return user.role() == Role.POD_BLOCK && user.name().equals(staging.name());
        }
        if (staging.plugin().equals(VolumeDirectory.CSI)) {
            return user.metadata() == VolumeDirectory.Metadata.VALID
                    && staging.belongsTo(new VolumeId(user.name(), user.driver(), user.handle()));
        }
        return Objects.equals(staging.device(), user.device());
    }

    /** Whom a release of this file system would hurt beyond those that the request names. */
    public static List<String> ofRelease(Inspection seen, Filesystem filesystem, Repair.ReleaseMount request) {
        List<String> hazards = new ArrayList<>(unseen(seen, Part.DIRECTORIES, Part.MOUNTS, Part.PROCESSES));
        filesystem.pods().stream()
                .filter(pod -> !request.names(pod))
                .forEach(pod -> hazards.add("pod " + pod + " also uses " + filesystem.describe()));
        filesystem.holders().stream()
                .map(Holder::process)
                .filter(process -> process.pod() == null && !request.processes().contains(process.pid()))
                .filter(process -> !seen.isKubeletOrHelper(process))
                .forEach(process -> hazards.add(process.describe() + " also uses " + filesystem.describe()));
        filesystem.mounts().stream()
                .filter(mount -> mount.place() == Place.HOST)
                .forEach(mount ->
                        hazards.add(filesystem.describe() + " is also mounted on the host, at " + mount.path()));
        return hazards.stream().distinct().toList();
    }

    /** The file systems at a volume's directories. There is one, unless it is a raw device or a share that each pod mounts anew. */
    public static List<Filesystem> mountedAs(Inspection seen, VolumeId volume) {
        return seen.directoriesOf(volume).stream()
                .filter(each -> each.mounted() && (each.role() == Role.POD || each.role() == Role.STAGING))
                .flatMap(each -> seen.filesystem(each.device()).stream())
                .distinct()
                .toList();
    }

    /** Why it is not safe simply to unmount all the kubelet's mounts of a file system. */
    public static List<String> ofUnmount(Inspection seen, Filesystem filesystem) {
        List<String> hazards =
                new ArrayList<>(unseen(seen, Part.DIRECTORIES, Part.MOUNTS, Part.PROCESSES, Part.SUPERBLOCKS));
        if (filesystem.health() == Health.SILENT || filesystem.health() == Health.UNKNOWN) {
            hazards.add(filesystem.describe() + " does not answer: " + filesystem.detail());
        }
        seen.pods().stream()
                .filter(pod -> pod.running() && filesystem.pods().contains(pod.pod()))
                .forEach(pod -> hazards.add("pod " + pod.pod() + " has it mounted and is still running"));
        filesystem.holders().forEach(holder -> hazards.add(holder.process().describe() + " holds " + holder.path()));
        for (Filesystem.MountPoint mount : filesystem.mounts()) {
            if (mount.place() == Place.HOST || mount.place() == Place.CONTAINER) {
                hazards.add("it is also mounted at " + mount.path() + " for "
                        + mount.seenBy().describe());
            }
            seen.operations().stream()
                    .filter(operation -> operation.paths().contains(mount.path()))
                    .forEach(operation ->
                            hazards.add(operation.process().describe() + " is still mounting or unmounting it"));
        }
        return hazards.stream().distinct().toList();
    }
}
