package io.unwedge.host;

import io.unwedge.snapshot.Uid;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One superblock. Whatever is done to it hits all of its mounts.
 *
 * @param device MAJOR:MINOR
 * @param server the NFS, SMB or GlusterFS server, the iSCSI portal or the Ceph monitors; empty if there is none
 * @param mounts in every namespace; empty if it was unmounted lazily or its unmount hangs, and it can still write
 * @param detail what the health rests on, such as the probe's error
 * @param readOnly the superblock is, as after errors; a mount that was only asked to be read-only says so itself
 * @param hard it is an SMB share with that mount option, whose client sends a write again until the server takes it
 * @param space null unless it answered
 * @param pending requests that wait for the server (FUSE, RBD); null where the kernel does not tell
 * @param pods those with a directory on it, a mount of their own or an open file, but not those that merely see the kubelet's mounts
 */
public record Filesystem(
        String device,
        String type,
        String source,
        Backend backend,
        String server,
        List<MountPoint> mounts,
        List<Holder> holders,
        Health health,
        String detail,
        boolean readOnly,
        boolean hard,
        @Nullable Space space,
        @Nullable Long pending,
        List<Uid> pods) {

    /** The type of a block volume's device. It is listed among the file systems only while it is silent. */
    public static final String RAW = "raw device";

    public enum Backend {
        FUSE,
        NFS,
        SMB,
        CEPHFS,
        ISCSI,
        RBD,
        /** Any other block device. */
        DISK,
        OTHER
    }

    public enum Health {
        ANSWERS,
        /** A probe got no answer in time, or the transport under it is down. */
        SILENT,
        /** It fails at once with a stale handle or a lost connection. */
        STALE,
        IO_ERROR,
        UNKNOWN
    }

    /**
     * One mount of it.
     *
     * @param namespace the number of its mount namespace
     * @param seenBy a process in that namespace
     */
    public record MountPoint(String path, Place place, long namespace, HostProcess seenBy, boolean readOnly) {}

    public enum Place {
        /** In the kubelet's namespace, below its root. */
        KUBELET,
        /** One of the kubelet's mounts as seen elsewhere, as by a CSI driver or a monitor that mounts the host's root. */
        COPY,
        /** Elsewhere on the host, or in the namespace of a process that is no pod's. */
        HOST,
        /** A container's own mount. */
        CONTAINER
    }

    public record Space(long bytes, long freeBytes, long inodes, long freeInodes) {
        /** A file system that does not count its inodes reports none at all. */
        public boolean full() {
            return (bytes > 0 && freeBytes == 0) || (inodes > 0 && freeInodes == 0);
        }
    }

    /** It lies on a block device, where nothing keeps two machines consistent. */
    public boolean onDisk() {
        return !device.startsWith("0:") || backend == Backend.DISK || type.equals("zfs");
    }

    public boolean raw() {
        return type.equals(RAW);
    }

    public boolean mountedIn(Place place) {
        return mounts.stream().anyMatch(mount -> mount.place() == place);
    }

    public boolean lingering() {
        return mounts.isEmpty();
    }

    public String describe() {
        return type + " " + (source.isEmpty() ? device : source);
    }
}
