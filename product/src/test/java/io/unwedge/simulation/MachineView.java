package io.unwedge.simulation;

import io.unwedge.host.BlockDevice;
import io.unwedge.host.Filesystem;
import io.unwedge.host.Holder;
import io.unwedge.host.HostProcess;
import io.unwedge.host.InspectedKubelet;
import io.unwedge.host.Inspection;
import io.unwedge.host.Machine;
import io.unwedge.host.VolumeDirectory;
import io.unwedge.host.VolumeId;
import io.unwedge.simulation.model.Drive;
import io.unwedge.simulation.model.ModelTime;
import io.unwedge.simulation.model.NodeMachine;
import io.unwedge.simulation.model.PodRow;
import io.unwedge.snapshot.NodeName;
import io.unwedge.snapshot.NodeSample;
import io.unwedge.snapshot.Uid;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** What an inspection tells of a machine: no more than a real one would. */
final class MachineView {
    private static final String ROOT = "/var/lib/kubelet";

    private final ApiView view;
    private final NodeMachine host;
    private final long now;
    private final HostProcess kubelet;

    MachineView(ApiView view, NodeMachine host, long now) {
        this.view = view;
        this.host = host;
        this.now = now;
        kubelet = new HostProcess(1, host.kubelet.started, "kubelet", "S", null);
    }

    static String folder(PodRow pod, Storage storage) {
        return ROOT + "/pods/" + pod.uid + "/volumes/"
                + directoryPlugin(storage).replace('/', '~') + "/"
                + storage.id().name();
    }

    private static String directoryPlugin(Storage storage) {
        return storage.id().csi() ? VolumeDirectory.CSI : storage.plugin();
    }

    Inspection inspection() {
        List<Drive> mounted = Stream.concat(
                        host.directories.stream().filter(each -> each.mounted).map(each -> each.drive),
                        host.mountedByHand.stream())
                .distinct()
                .toList();
        return new Inspection(
                new NodeSample.Taken(new NodeName(host.name), ModelTime.instant(now), host.name),
                new Machine(host.name, host.bootId, "", "", false),
                new InspectedKubelet(
                        "kubeadm", ROOT, List.of("kubelet"), now < host.kubelet.started ? null : kubelet, false),
                host.directories.stream()
                        .map(directory -> directory.pod)
                        .filter(Objects::nonNull)
                        .distinct()
                        .map(pod -> new Inspection.PodDirectory(
                                new Uid(pod.uid), pod.runs(), host.mountsAnyOf(pod), List.of()))
                        .toList(),
                // An in-tree plugin's staging of a raw device leaves no mount, and so does not show.
                host.directories.stream()
                        .filter(each -> each.pod != null || each.drive.csi() || !each.drive.spec.block())
                        .map(this::describe)
                        .toList(),
                mounted.stream()
                        .filter(drive -> !drive.spec.block() || host.mountedByHand.contains(drive))
                        .map(this::filesystem)
                        .toList(),
                mounted.stream()
                        .filter(drive -> drive.spec.block())
                        .map(this::blockDevice)
                        .toList(),
                List.of(),
                // A call that hangs in a CSI driver shows as no process.
                host.calls.stream()
                        .filter(call -> !call.drive().csi())
                        .map(call -> new Inspection.Operation(
                                new HostProcess(2, call.began(), "mount", "S", null), List.of()))
                        .toList(),
                List.of(),
                List.of(),
                List.of(),
                List.of(),
                Map.of());
    }

    private String path(NodeMachine.Directory directory) {
        return directory.pod == null
                ? ROOT + "/plugins/" + directory.drive.name + "/globalmount"
                : folder(directory.pod, view.storage(directory.drive)) + "/mount";
    }

    private VolumeDirectory describe(NodeMachine.Directory directory) {
        Storage storage = view.storage(directory.drive);
        VolumeId id = storage.id();
        boolean staging = directory.pod == null;
        boolean block = directory.drive.spec.block();
        return new VolumeDirectory(
                staging
                        ? (block ? VolumeDirectory.Role.STAGING_BLOCK : VolumeDirectory.Role.STAGING)
                        : (block ? VolumeDirectory.Role.POD_BLOCK : VolumeDirectory.Role.POD),
                staging ? null : new Uid(directory.pod.uid),
                directoryPlugin(storage),
                !staging || block ? id.name() : id.csi() ? id.stagingName() : id.iscsiStagingName(),
                path(directory),
                !id.csi()
                        ? VolumeDirectory.Metadata.NOT_KEPT
                        : directory.hasMetadata ? VolumeDirectory.Metadata.VALID : VolumeDirectory.Metadata.MISSING,
                staging || directory.hasMetadata ? id.driver() : "",
                directory.hasMetadata && id.csi() ? id.handle() : "",
                directory.mounted ? storage.device() : null,
                directory.mounted ? VolumeDirectory.Content.MOUNTED : VolumeDirectory.Content.EMPTY,
                List.of());
    }

    private Filesystem filesystem(Drive drive) {
        Storage storage = view.storage(drive);
        List<NodeMachine.Directory> directories = host.directories.stream()
                .filter(directory -> directory.drive == drive && directory.mounted)
                .toList();
        List<Filesystem.MountPoint> mounts = new ArrayList<>();
        directories.forEach(directory -> mounts.add(new Filesystem.MountPoint(
                path(directory), Filesystem.Place.KUBELET, 1, kubelet, directory.writer == null)));
        if (host.mountedByHand.contains(drive)) {
            mounts.add(new Filesystem.MountPoint("/mnt/rescue", Filesystem.Place.HOST, 1, kubelet, false));
        }
        boolean fuse = drive.type == Drive.Type.SHARE;
        return new Filesystem(
                storage.device(),
                !drive.sharedFileSystem() ? "ext4" : fuse ? "fuse.glusterfs" : "cifs",
                drive.name,
                !drive.sharedFileSystem()
                        ? Filesystem.Backend.DISK
                        : fuse ? Filesystem.Backend.FUSE : Filesystem.Backend.SMB,
                storage.source().server(),
                List.copyOf(mounts),
                List.of(),
                drive.silent() ? Filesystem.Health.SILENT : Filesystem.Health.ANSWERS,
                "",
                false,
                drive.sharedFileSystem() && !fuse,
                null,
                null,
                directories.stream()
                        .filter(directory -> directory.pod != null)
                        .map(directory -> new Uid(directory.pod.uid))
                        .toList());
    }

    private BlockDevice blockDevice(Drive drive) {
        String name = "sd" + (char) ('b' + drive.number);
        return new BlockDevice(
                view.storage(drive).device(),
                name,
                List.of(name),
                List.of(),
                host.containers.stream()
                        .filter(pod -> pod.uses(drive))
                        .map(pod -> new Holder(
                                new HostProcess(3, pod.lastStart, "app", "S", new Uid(pod.uid)),
                                Holder.How.OPEN_FILE,
                                "/dev/data"))
                        .toList());
    }
}
