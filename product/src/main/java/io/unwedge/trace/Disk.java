package io.unwedge.trace;

import io.unwedge.snapshot.AccessMode;
import io.unwedge.snapshot.Attachment;
import io.unwedge.snapshot.Claim;
import io.unwedge.snapshot.CsiDriver;
import io.unwedge.snapshot.Node;
import io.unwedge.snapshot.Pod;
import io.unwedge.snapshot.PodVolume;
import io.unwedge.snapshot.Snapshot;
import io.unwedge.snapshot.UniqueVolumeName;
import io.unwedge.snapshot.Volume;
import io.unwedge.snapshot.VolumeSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One piece of storage as nodes see it, whether a PersistentVolume or a pod names it. Unlike a cloud disk it may also be a share.
 *
 * @param volume null for an inline volume
 * @param specName the PersistentVolume's name, or the pod's name for an inline volume
 */
public record Disk(@Nullable Volume volume, String specName, VolumeSource source) {
    /** These drivers detach by taking the device out of the virtual machine, after which an old mount cannot write. */
    private static final Set<String> UNPLUGGING_DRIVERS = Set.of(
            "ebs.csi.aws.com",
            "ebs.csi.eks.amazonaws.com",
            "pd.csi.storage.gke.io",
            "disk.csi.azure.com",
            "cinder.csi.openstack.org",
            "csi.vsphere.vmware.com",
            "dobs.csi.digitalocean.com",
            "csi.hetzner.cloud",
            "linodebs.csi.linode.com");

    private static final String CSI = "kubernetes.io/csi";

    /** An in-tree plugin, the CSI driver that it migrates to, and whether the attach-detach controller tracks it. */
    private record InTree(String plugin, String migratesTo, boolean attachable) {}

    private static final Map<String, InTree> IN_TREE = Map.ofEntries(
            Map.entry("iscsi", new InTree("kubernetes.io/iscsi", "", true)),
            Map.entry("fc", new InTree("kubernetes.io/fc", "", true)),
            Map.entry("rbd", new InTree("kubernetes.io/rbd", "", true)),
            Map.entry("awsElasticBlockStore", new InTree("kubernetes.io/aws-ebs", "ebs.csi.aws.com", true)),
            Map.entry("gcePersistentDisk", new InTree("kubernetes.io/gce-pd", "pd.csi.storage.gke.io", true)),
            Map.entry("azureDisk", new InTree("kubernetes.io/azure-disk", "disk.csi.azure.com", true)),
            Map.entry("cinder", new InTree("kubernetes.io/cinder", "cinder.csi.openstack.org", true)),
            Map.entry("vsphereVolume", new InTree("kubernetes.io/vsphere-volume", "csi.vsphere.vmware.com", true)),
            Map.entry("azureFile", new InTree("kubernetes.io/azure-file", "file.csi.azure.com", false)),
            Map.entry("portworxVolume", new InTree("kubernetes.io/portworx-volume", "pxd.portworx.com", false)),
            Map.entry("nfs", new InTree("kubernetes.io/nfs", "", false)),
            Map.entry("cephfs", new InTree("kubernetes.io/cephfs", "", false)),
            Map.entry("glusterfs", new InTree("kubernetes.io/glusterfs", "", false)),
            Map.entry("local", new InTree("kubernetes.io/local-volume", "", false)),
            Map.entry("hostPath", new InTree("kubernetes.io/host-path", "", false)));

    /** Words that name a network or cluster file system, in a volume's kind, its driver's name or its fsType. */
    private static final Pattern SHARED_FILESYSTEM = Pattern.compile(
            "(?<![a-z])(?:nfs|smb|cifs|cephfs|gluster|efs|fsx|azurefile|file\\.csi|filestore|lustre|beegfs|gpfs|juicefs|gfs2|ocfs2)",
            Pattern.CASE_INSENSITIVE);

    private static final Pattern BLOCK_TRANSPORT = Pattern.compile("iscsi|nvme|rbd|lvm", Pattern.CASE_INSENSITIVE);

    public static boolean unplugsOnDetach(String csiDriver) {
        return UNPLUGGING_DRIVERS.contains(csiDriver);
    }

    /** vSphere also serves NFS shares, whose handles begin with {@code file:} and whose detach does nothing. */
    public static boolean unplugsOnDetach(String csiDriver, String handle) {
        return unplugsOnDetach(csiDriver) && !handle.startsWith("file:");
    }

    public static Disk of(Volume volume) {
        return new Disk(volume, volume.ref().name(), volume.source());
    }

    /** Empty for configuration and scratch volumes, and where the claim is unbound or it or its volume was not seen. */
    public static Optional<Disk> of(Snapshot snapshot, Pod pod, PodVolume podVolume) {
        if (podVolume instanceof PodVolume.Inline inline) {
            return Optional.of(new Disk(null, inline.name(), inline.source()));
        }
        return pod.claimOf(podVolume)
                .flatMap(snapshot::claim)
                .map(Claim::volume)
                .flatMap(snapshot::volume)
                .map(Disk::of);
    }

    public static List<Disk> allOf(Snapshot snapshot, Pod pod) {
        // A pod has few, and comparing them is cheaper than hashing a whole PersistentVolume.
        List<Disk> disks = new ArrayList<>();
        for (PodVolume volume : pod.volumes()) {
            of(snapshot, pod, volume).filter(disk -> !disks.contains(disk)).ifPresent(disks::add);
        }
        return List.copyOf(disks);
    }

    /** The name alone, since hashing a whole PersistentVolume is slow. */
    @Override
    public int hashCode() {
        return specName.hashCode();
    }

    /** The CSI driver that serves it, or would once migrated; empty if there is none. */
    public String csiDriver() {
        InTree inTree = IN_TREE.get(source.type());
        return source.csi() ? source.driver() : inTree == null ? "" : inTree.migratesTo();
    }

    /** What serves it, for people: its CSI or FlexVolume driver, or else its kind. */
    public String driver() {
        return source.driver().isEmpty() ? source.type() : source.driver();
    }

    /** It is a part of one node, and can be used nowhere else. */
    public boolean nodeLocal() {
        return source.type().equals("local") || source.type().equals("hostPath");
    }

    /** The names under which a kubelet's metrics may count it. */
    public List<String> plugins() {
        List<String> plugins = new ArrayList<>();
        if (!csiDriver().isEmpty()) {
            plugins.add(CSI + ":" + csiDriver());
        }
        ownPlugin().ifPresent(plugins::add);
        return plugins;
    }

    private Optional<String> ownPlugin() {
        if (source.type().equals("flexVolume")) {
            return Optional.of(source.driver());
        }
        return Optional.ofNullable(IN_TREE.get(source.type())).map(InTree::plugin);
    }

    /** Whether this entry of a Node's volume lists is this disk. */
    public boolean isNamed(UniqueVolumeName name) {
        String text = name.value();
        // FlexVolume ignores what its driver calls a volume and uses the spec's name.
        String handle = source.type().equals("flexVolume") ? specName : source.handle();
        if (handle.isEmpty()) {
            return false;
        }
        // Early releases put "flexvolume-" before the driver's name.
        if (ownPlugin()
                .filter(plugin ->
                        text.equals(plugin + "/" + handle) || text.equals("flexvolume-" + plugin + "/" + handle))
                .isPresent()) {
            return true;
        }
        String prefix = CSI + "/" + csiDriver() + "^";
        if (csiDriver().isEmpty() || !text.startsWith(prefix)) {
            return false;
        }
        String csiHandle = text.substring(prefix.length());
        // Migration strips the zone from an EBS id, and puts the project and zone before a GCE disk's name.
        return csiHandle.equals(handle)
                || switch (source.type()) {
                    case "awsElasticBlockStore" -> handle.endsWith("/" + csiHandle);
                    case "gcePersistentDisk" -> csiHandle.endsWith("/disks/" + handle);
                    case "azureDisk" -> csiHandle.equalsIgnoreCase(handle);
                    default -> false;
                };
    }

    /** Its entry in a Node's volume lists, if it is a CSI volume by birth and not by migration. */
    public Optional<UniqueVolumeName> csiName() {
        return source.csi()
                ? Optional.of(new UniqueVolumeName(CSI + "/" + source.driver() + "^" + source.handle()))
                : Optional.empty();
    }

    public Optional<UniqueVolumeName> attachedTo(Node node) {
        return node.volumesAttached().stream().filter(this::isNamed).findFirst();
    }

    public Optional<UniqueVolumeName> inUseOn(Node node) {
        return node.volumesInUse().stream().filter(this::isNamed).findFirst();
    }

    /** Its VolumeAttachments. In-tree iSCSI, Fibre Channel and FlexVolume never have one. */
    public List<Attachment> attachments(Snapshot snapshot) {
        if (volume != null) {
            return snapshot.attachmentsOf(volume.name());
        }
        return snapshot.attachments().stream().filter(this::isInlineOf).toList();
    }

    private boolean isInlineOf(Attachment attachment) {
        VolumeSource inline = attachment.inline();
        return inline != null && isNamed(new UniqueVolumeName(CSI + "/" + inline.driver() + "^" + inline.handle()));
    }

    /**
     * Whether it passes through the attach stage. A CSI driver without a CSIDriver object does; inline CSI volumes never do. For
     * FlexVolume only the nodes' lists tell.
     */
    public boolean attachable(Snapshot snapshot) {
        if (source.csi()) {
            return volume != null
                    && snapshot.csiDriver(source.driver())
                            .map(CsiDriver::attachRequired)
                            .orElse(true);
        }
        if (source.type().equals("flexVolume")) {
            return snapshot.nodes().stream()
                    .anyMatch(node ->
                            attachedTo(node).isPresent() || inUseOn(node).isPresent());
        }
        InTree inTree = IN_TREE.get(source.type());
        return inTree != null && inTree.attachable();
    }

    /**
     * Whether the attach-detach controller refuses to attach it to a second node, as upstream's {@code IsMultiAttachAllowed} decides. It
     * judges by the volume's modes and not the claim's. An inline volume has no modes unless CSI migration gives it some. A disk that is
     * not exclusive may still be unsafe on two nodes: see {@link #shareable}.
     */
    public boolean exclusive() {
        if (volume == null) {
            InTree inTree = IN_TREE.get(source.type());
            boolean migratedDisk = inTree != null
                    && inTree.attachable()
                    && !inTree.migratesTo().isEmpty();
            return migratedDisk && !(source.type().equals("gcePersistentDisk") && source.readOnly());
        }
        return Collections.disjoint(
                volume.accessModes(), List.of(AccessMode.READ_WRITE_MANY, AccessMode.READ_ONLY_MANY));
    }

    /**
     * Whether it holds a file system that is made to be mounted on several nodes. ReadWriteMany does not show that, since anyone can write
     * it on an iSCSI disk with ext4.
     */
    public boolean sharedFilesystem(Snapshot snapshot) {
        if (volume != null && volume.block()) {
            return false;
        }
        // The driver's name outranks fsType, which a provisioner may fill with its default of ext4.
        if (SHARED_FILESYSTEM.matcher(driver()).find()
                || SHARED_FILESYSTEM.matcher(source.fsType()).find()) {
            return true;
        }
        return volume != null
                && volume.accessModes().contains(AccessMode.READ_WRITE_MANY)
                && source.csi()
                && source.fsType().isEmpty()
                && !BLOCK_TRANSPORT.matcher(driver()).find()
                && !attachable(snapshot);
    }

    /** Whether it is known to be a block device with a file system for one node. A driver that serves shares as well does not tell. */
    public boolean singleNodeFilesystem(Snapshot snapshot) {
        return (source.type().equals("fc")
                        || unplugsOnDetach(csiDriver(), source.handle())
                        || BLOCK_TRANSPORT.matcher(driver()).find())
                && !(volume != null && volume.block())
                && !sharedFilesystem(snapshot);
    }

    /**
     * Whether this pod and its replacement may use it on two nodes at once: nobody writes to it, or it is a shared file system and the claim
     * asks for several writers. The snapshot covers the pods of the namespace.
     */
    public boolean shareable(Snapshot snapshot, Pod pod) {
        List<Claim> claims = usesBy(snapshot, pod)
                .flatMap(use -> pod.claimOf(use).flatMap(snapshot::claim).stream())
                .toList();
        boolean onlyRead = Stream.concat(
                        Stream.of(pod),
                        claims.stream()
                                .flatMap(claim -> snapshot.podsUsing(claim.ref()).stream())
                                .filter(user -> !user.finished()))
                .allMatch(user -> usesBy(snapshot, user).allMatch(use -> onlyReads(snapshot, user, use)));
        return source.readOnly()
                || onlyRead
                || (sharedFilesystem(snapshot)
                        && claims.stream().allMatch(claim -> claim.accessModes().contains(AccessMode.READ_WRITE_MANY)));
    }

    /** Two pods or two PersistentVolumes can name one disk differently. */
    public boolean sameStorage(Disk other) {
        return equals(other)
                || (!source.handle().isEmpty()
                        && source.handle().equals(other.source.handle())
                        && driver().equals(other.driver())
                        && (source.csi() || source.server().equals(other.source.server())));
    }

    /** Whether the pod cannot write to it. */
    public boolean onlyReadBy(Snapshot snapshot, Pod pod) {
        return source.readOnly() || usesBy(snapshot, pod).allMatch(use -> onlyReads(snapshot, pod, use));
    }

    /** A disk that only the containers mount read-only is still published for writing, and the kubelet changes its files' owner. */
    private boolean onlyReads(Snapshot snapshot, Pod pod, PodVolume use) {
        return (use instanceof PodVolume.FromClaim claim && claim.readOnly())
                || (pod.readOnly(use) && sharedFilesystem(snapshot));
    }

    /** The entries of the pod's {@code spec.volumes} that stand for it. */
    public Stream<PodVolume> usesBy(Snapshot snapshot, Pod pod) {
        return pod.volumes().stream()
                .filter(use -> of(snapshot, pod, use).filter(this::equals).isPresent());
    }
}
