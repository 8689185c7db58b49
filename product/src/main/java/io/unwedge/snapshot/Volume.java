package io.unwedge.snapshot;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A PersistentVolume. Absent texts are empty. */
public record Volume(
        Meta meta,
        Phase phase,
        VolumeSource source,
        List<AccessMode> accessModes,
        boolean block,
        @Nullable ObjectRef claim,
        @Nullable Uid claimUid,
        String storageClass,
        @Nullable Long capacityBytes,
        String reclaimPolicy,
        List<Selector> nodeAffinity,
        String statusMessage,
        @Nullable Instant phaseChanged,
        List<String> mountOptions)
        implements ApiObject {
    public enum Phase {
        PENDING,
        AVAILABLE,
        BOUND,
        RELEASED,
        FAILED,
        UNKNOWN
    }

    public VolumeName name() {
        return new VolumeName(ref().name());
    }
}
