package io.unwedge.snapshot;

import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A pod.
 *
 * @param statusWord {@code status.reason}, or the STATUS column of a table; empty if there is none
 * @param containers the reported statuses, init containers first; empty until a kubelet has reported
 * @param started {@code status.startTime}: when a kubelet accepted the pod, not when a container ran
 * @param readOnlyVolumes the claims and inline volumes that no container mounts for writing; empty where the mounts were not seen
 * @param mounts those of every container, but for the service account's; empty where they were not seen
 * @param skipsOwnedVolumes its fsGroupChangePolicy is OnRootMismatch
 * @param statusWritten when its kubelet last changed its status, in whole seconds of the API server's clock; null without managed fields
 */
public record Pod(
        Meta meta,
        @Nullable NodeName node,
        Phase phase,
        String statusWord,
        List<PodVolume> volumes,
        List<Container> containers,
        List<Condition> conditions,
        @Nullable Instant started,
        Placement placement,
        Duration terminationGrace,
        @Nullable Long fsGroup,
        RestartPolicy restartPolicy,
        List<String> readOnlyVolumes,
        List<VolumeMount> mounts,
        boolean hostNetwork,
        boolean skipsOwnedVolumes,
        @Nullable Instant statusWritten)
        implements ApiObject {

    public Pod(
            Meta meta,
            @Nullable NodeName node,
            Phase phase,
            String statusWord,
            List<PodVolume> volumes,
            List<Container> containers,
            List<Condition> conditions,
            @Nullable Instant started,
            Placement placement,
            Duration terminationGrace,
            @Nullable Long fsGroup,
            RestartPolicy restartPolicy,
            List<String> readOnlyVolumes,
            List<VolumeMount> mounts) {
        this(
                meta,
                node,
                phase,
                statusWord,
                volumes,
                containers,
                conditions,
                started,
                placement,
                terminationGrace,
                fsGroup,
                restartPolicy,
                readOnlyVolumes,
                mounts,
                false,
                false,
                null);
    }

    public enum Phase {
        PENDING,
        RUNNING,
        SUCCEEDED,
        FAILED,
        UNKNOWN
    }

    /**
     * One container's status. Absent texts are empty.
     *
     * @param since when it started running, or finished
     * @param everRan it has a container id, a restart or an earlier run; the terminated state that a kubelet makes up
     *     for a container that never existed (ContainerStatusUnknown) does not count
     * @param lastMessage the termination message of its previous run
     */
    public record Container(
            String name,
            boolean init,
            State state,
            String reason,
            String message,
            @Nullable Instant since,
            int restarts,
            boolean everRan,
            String lastMessage) {}

    /** Where a container sees one of the pod's volumes. The subPath, which may be an expression, is empty for the whole volume. */
    public record VolumeMount(String container, String volume, String path, String subPath) {
        public boolean holds(String file) {
            String directory = path.endsWith("/") ? path : path + "/";
            return (file + "/").startsWith(directory);
        }
    }

    public enum RestartPolicy {
        ALWAYS,
        ON_FAILURE,
        NEVER
    }

    public enum State {
        WAITING,
        RUNNING,
        TERMINATED
    }

    /** Only for a pod that is known to have been scheduled. */
    public NodeName boundNode() {
        return Objects.requireNonNull(node);
    }

    public boolean finished() {
        return phase == Phase.SUCCEEDED || phase == Phase.FAILED;
    }

    /** A kubelet never runs or lists a pod that claims to mirror one of its static pods, and anyone can make one that does. */
    public boolean mirror() {
        return meta.annotations().containsKey("kubernetes.io/config.mirror");
    }

    /** What kubectl shows for a pod whose node has stopped reporting. */
    public boolean lost() {
        return statusWord.equals("Unknown") || statusWord.equals("NodeLost");
    }

    public boolean ready() {
        return Condition.find(conditions, "Ready").filter(Condition::holds).isPresent();
    }

    /** As last reported. A kubelet that is cut off may have started it since. */
    public boolean everRan() {
        return phase == Phase.RUNNING
                || phase == Phase.SUCCEEDED
                || containers.stream().anyMatch(Container::everRan);
    }

    /** Whether the pod's own spec keeps it from writing to the volume. The PersistentVolume may be read-only as well. */
    public boolean readOnly(PodVolume volume) {
        return readOnlyVolumes.contains(volume.name())
                || (volume instanceof PodVolume.FromClaim claim && claim.readOnly())
                || (volume instanceof PodVolume.Inline inline && inline.source().readOnly());
    }

    public List<ObjectRef> claims() {
        Set<ObjectRef> claims = new LinkedHashSet<>();
        for (PodVolume volume : volumes) {
            claimOf(volume).ifPresent(claims::add);
        }
        return List.copyOf(claims);
    }

    /** A generic ephemeral volume's claim is named POD-VOLUME. */
    public Optional<ObjectRef> claimOf(PodVolume volume) {
        if (volume instanceof PodVolume.FromClaim claim) {
            return Optional.of(ObjectRef.claim(ref().namespace(), claim.claimName()));
        }
        if (volume instanceof PodVolume.Ephemeral) {
            return Optional.of(ObjectRef.claim(ref().namespace(), ref().name() + "-" + volume.name()));
        }
        return Optional.empty();
    }

    /** "pod NAMESPACE/NAME", for a sentence. */
    public String label() {
        return "pod " + ref().path();
    }
}
